"""Sliding modes, events, delays and algebraic loops, against closed forms."""

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid, solve_ivp
from scipy.optimize import brentq
from scipy.special import lambertw

from seablocks.runner import SimulationError

BODY = """
    time: {step: 0.1, stop: 10}
    parameters: {slope: 0.3}
    blocks:
      push: {type: Ramp, slope: slope}
      friction: {type: Friction, coulomb: 1}
      net: {type: Sum, signs: +-}
      v: {type: Integrator}
    connections: [push -> net.in1, friction -> net.in2, net -> v, v -> friction]
    report: {v: v}
"""
BALL = """
    time: {step: 0.1, stop: 20}
    parameters: {bounce: 0.5, lift: 0}
    blocks:
      ball:
        type: ODE
        equations: {height': speed, speed': lift * t - 10}
        initial: {height: 5}
        events: [{when: height < 0, set: {height: 0, speed: -bounce * speed}}]
    report: {height: ball.height}
"""


def test_friction_balances_the_push_until_it_breaks_away(diagram_from):
    result = diagram_from(BODY).run()
    time = result["v"].time
    np.testing.assert_allclose(result["v"].values, 0.15 * np.maximum(time - 1 / 0.3, 0) ** 2, atol=1e-6)
    np.testing.assert_allclose(result["friction"].values, np.minimum(0.3 * time, 1), atol=1e-5)
    assert result.effort.steps < 3 * result.effort.ticks


@pytest.mark.parametrize("step", [0.01, 1])
def test_a_body_breaks_away_at_the_moment_of_a_jump(step, diagram_from):
    text = BODY.replace("Ramp, slope: slope", "Step, at: 1, before: 0.5, after: 3")
    assert diagram_from(text).run({"time.step": step, "time.stop": 2}).report["v"] == pytest.approx(2, abs=1e-6)


@pytest.mark.parametrize("power", [2, 4])
def test_friction_that_grows_from_nothing_holds(power, diagram_from):
    text = (
        f"time: {{step: 0.01, stop: 2}}\nblocks: {{o: {{type: ODE, equations: {{v': t^{power} * (0.5 - sign(v))}}}}}}"
    )
    assert np.abs(diagram_from(text).run()["o.v"].values).max() < 1e-8


@pytest.mark.parametrize("friction", ["(1e6 if t < 1 else 2)", "(2 + 1e6 * exp(-20 * t))"])
def test_friction_that_falls_far_still_holds(friction, diagram_from):
    block = f"{{type: ODE, equations: {{x': v, v': 1 - {friction} * sign(v)}}}}"
    result = diagram_from("time: {step: 0.1, stop: 20}\nblocks:\n  o: " + block).run()
    assert np.abs(result["o.x"].values).max() < 1e-7
    assert result.effort.steps < 1000


def test_an_amplifier_of_high_gain_clips(diagram_from):
    result = diagram_from("""
        time: {step: 0.01, stop: 2}
        blocks:
          u: {type: Sine, amplitude: 3, frequency: 1}
          error: {type: Sum, signs: +-}
          gain: {type: Gain, gain: 1e5}
          out: {type: Saturation, lower: -1, upper: 1}
          area: {type: Integrator}
        connections: [u -> error.in1, error -> gain, gain -> out, "out -> error.in2, area"]
    """).run()
    np.testing.assert_allclose(result["out"].values, np.clip(result["u"].values / (1 + 1e-5), -1, 1), atol=1e-9)
    assert result["area"].values[-1] == pytest.approx(0, abs=1e-6)


def test_a_very_fast_lag_never_overshoots_between_ticks(diagram_from):
    result = diagram_from("""
        time: {step: 0.1, stop: 2}
        blocks:
          u: {type: Pulse, period: 0.4}
          o:
            type: ODE
            inputs: [u]
            equations: {x': 1e11 * (u - x), high': x > 0.9, n': 0}
            events: [{when: x > 1.01, set: {n: n + 1}}]
        connections: [u -> o]
    """).run()
    assert [result["o.high"].values[-1], result["o.n"].values[-1]] == pytest.approx([1, 0], abs=1e-6)


def test_a_relay_slides_when_its_hysteresis_is_set_to_zero(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 2}
        blocks: {r: {type: Relay, switch_on: 0.1, on_value: -1, off_value: 1}, x: {type: Integrator, initial: 0.55}}
        connections: [x -> r, r -> x]
    """)
    assert diagram.run({"r.switch_on": 0.0})["x"].values[-1] == pytest.approx(0, abs=1e-8)


def test_setting_a_parameter_keeps_a_delays_history_and_a_pwm_going(diagram_from):
    result = diagram_from("""
        time: {step: 0.01, stop: 2}
        blocks:
          clock: {type: Clock}
          late: {type: Delay, by: 0.3}
          half: {type: Constant, value: 0.5}
          gate: {type: PWM, period: 0.004}
          both: {type: Mux}
          area: {type: Integrator}
        connections: [clock -> late, half -> gate, late -> both.in1, gate -> both.in2, both -> area]
    """).run(changes=[(1, "gate.period", 0.008)])
    np.testing.assert_allclose(result["area"].values[-1], [1.7**2 / 2, 1], atol=1e-5)


def test_two_contacts_stick_and_slip_each_by_itself(diagram_from):
    """A box on a cart: both stand until t = 1, move as one until t = 5, and then the box slips."""
    result = diagram_from("""
        time: {step: 0.25, stop: 8}
        blocks:
          o: {type: ODE, equations: {cart': t - sign(cart) - 2 * sign(cart - box), box': 2 * sign(cart - box)}}
    """).run()
    t = result["o.box"].time
    box = np.where(t < 5, np.maximum(t - 1, 0) ** 2 / 4, 4 + 2 * (t - 5))
    np.testing.assert_allclose(result["o.box"].values, box, atol=1e-5)
    np.testing.assert_allclose(result["o.cart"].values, np.maximum(t - 1, 0) ** 2 / 2 - box, atol=1e-5)
    assert result.effort.steps < 500


@pytest.mark.parametrize(("offset", "size"), [(0, 1), (1e4, 1), (0, 1e-9), (0, 1e9)])
@pytest.mark.parametrize(
    "switch",
    ["{type: Relay, switch_on: LEVEL, switch_off: LEVEL}", "{type: Compare, to: LEVEL}"],
    ids=["relay", "compare"],
)
def test_a_switch_with_no_hysteresis_holds_its_level(switch, offset, size, diagram_from):
    result = diagram_from(f"""
        time: {{step: 0.5, stop: 50}}
        blocks:
          hot: {switch.replace("LEVEL", str(offset + 0.25 * size))}
          room:
            type: ODE
            inputs: [hot]
            equations: {{T': {size} * (1 - hot) - (T - {offset}), used': 1 - hot}}
            initial: {{T: {offset}}}
        connections: [room.T -> hot, hot -> room]
    """).run()
    reached = np.log(4 / 3)
    assert (result["room.T"].values[-1] - offset) / size == pytest.approx(0.25, abs=1e-4)
    assert result["room.used"].values[-1] == pytest.approx(reached + 0.25 * (50 - reached), rel=2e-4)
    assert result.effort.steps < 1000


def test_a_loop_rests_on_the_edge_of_a_quantizer(diagram_from):
    result = diagram_from("""
        time: {step: 0.5, stop: 20}
        blocks: {o: {type: ODE, equations: {x': 2.3 - floor(x)}}}
    """).run()
    assert result["o.x"].values[-1] == pytest.approx(3, abs=1e-6)
    assert result.effort.steps < 200


def test_anti_windup_slides_along_its_limit(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 10}
        blocks:
          goal: {type: Step}
          pid: {type: ContinuousPID, kp: 1, ki: 5, upper: 1.2}
          plant: {type: TransferFunction, num: 1, den: [1, 1]}
        connections: [goal -> pid.setpoint, plant -> pid.measurement, pid -> plant]
    """)
    result, fine = diagram.run(), diagram.run({"time.step": 1e-5, "time.solver": "rk4", "time.record_every": 0.1})
    np.testing.assert_allclose(result["plant"].values, fine["plant"].values, atol=2e-5)
    assert result.effort.steps < 400


def test_anti_windup_leaves_its_limit_gently(diagram_from):
    """The slide ends where its margin is mere rounding. Some of these gains took millions of steps there."""
    diagram = diagram_from("""
        time: {step: 0.05, stop: 1}
        blocks:
          goal: {type: Step}
          lag: {type: ODE, equations: {z': 0.4 * sin(3 * t) - z}}
          pid: {type: ContinuousPID, kp: 1, ki: 1, upper: 0.76}
        connections: [goal -> pid.setpoint, lag -> pid.measurement]
    """)
    t = np.linspace(0, 1, 200_001)
    error = 1 - 0.04 * (np.sin(3 * t) - 3 * np.cos(3 * t) + 3 * np.exp(-t))
    area = cumulative_trapezoid(error, t, initial=0)
    for kp in np.arange(0.2, 0.7, 0.01):
        simulation = diagram.start({"pid.kp": kp})
        simulation.advance(1)
        # The integral follows the limit up, and holds when that falls.
        wanted = min(area[-1], np.max(np.minimum(area, 0.76 - kp * error)))
        assert simulation.state["pid"] == pytest.approx([wanted], abs=1e-5)
        assert simulation.result().effort.steps < 200


def test_a_body_sticks_at_the_limit_of_its_position(diagram_from):
    """It creeps away from the limit by less than the position's rounding."""
    diagram = diagram_from("""
        time: {step: 0.05, stop: 2}
        blocks:
          push: {type: Sine, frequency: 0.686, amplitude: 1.21}
          friction: {type: Friction, coulomb: 0.789}
          net: {type: Sum, signs: +--}
          v: {type: Integrator}
          x: {type: Integrator, lower: -0.11, upper: 0.0368}
        connections: [push -> net.in1, friction -> net.in2, x -> net.in3, net -> v, v -> friction, v -> x]
    """)
    result, fine = diagram.run(), diagram.run({"time.step": 1e-5, "time.solver": "rk4", "time.record_every": 0.05})
    np.testing.assert_allclose(result["x"].values, fine["x"].values, atol=2e-5)
    assert result["x"].values.max() == pytest.approx(0.0368, abs=1e-10)
    assert result.effort.steps < 400


@pytest.mark.parametrize("push", [0, 0.4])
def test_bang_bang_control_comes_to_rest(push, diagram_from):
    """The switch is crossed ever faster and ever more gently: sliding of the second order."""
    result = diagram_from(f"""
        time: {{step: 0.01, stop: 100}}
        blocks: {{o: {{type: ODE, equations: {{x': v, v': {push} - sign(x) - 2 * v}}, initial: {{x: 1}}}}}}
    """).run()
    assert np.abs(result["o.x"].values[5000:]).max() < 1e-6
    assert np.abs(result["o.v"].values[5000:]).max() < 1e-6
    assert result.effort.steps < 1_000_000


def test_an_integrator_leaves_its_limit_when_its_input_turns(diagram_from):
    result = diagram_from("""
        time: {step: 0.7, stop: 4.2}
        blocks: {u: {type: Expression, value: sin(t)}, x: {type: Integrator, upper: 1}}
        connections: [u -> x]
    """).run()
    t = result["x"].time
    np.testing.assert_allclose(
        result["x"].values, np.where(t < np.pi, np.minimum(1 - np.cos(t), 1), -np.cos(t)), atol=2e-6
    )


@pytest.mark.parametrize("bounce", [0, 1e-3, 0.5, 0.6])
def test_a_ball_comes_to_rest_and_lifts_off_again(bounce, diagram_from):
    result = diagram_from(BALL).run({"bounce": bounce, "lift": 0.77})
    assert result["ball.height"].values.min() >= 0
    assert result.report["height"] == pytest.approx(0.77 * (20 - 10 / 0.77) ** 3 / 6, rel=1e-5)
    assert result.effort.steps < 2000


@pytest.mark.parametrize(
    "event",
    [
        "when: height < 0, set: {speed: 0}",
        "when: height <= 0, set: {height: 0, speed: 0}",
        "when: not height >= 0 and t < 99, set: {speed: -1e-7 * speed}",
    ],
)
def test_a_plastic_impact_does_not_slip_through(event, diagram_from):
    text = BALL.replace("when: height < 0, set: {height: 0, speed: -bounce * speed}", event)
    result = diagram_from(text).run({"lift": 0.77})
    assert result["ball.height"].values.min() > -1e-9
    assert result.report["height"] == pytest.approx(0.77 * (20 - 10 / 0.77) ** 3 / 6, rel=1e-6)
    assert result.effort.steps < 300


@pytest.mark.parametrize(
    ("event", "height"),
    [("when: height < 0, set: {speed: speed / 2}", -10), ("when: height < 0 and t < 1.5, set: {speed: 0}", -1.25)],
    ids=["into water", "off a ledge"],
)
def test_an_event_holds_no_more_than_it_says(event, height, diagram_from):
    text = BALL.replace("when: height < 0, set: {height: 0, speed: -bounce * speed}", event)
    assert diagram_from(text).run({"time.stop": 2}).report["height"] == pytest.approx(height)


def test_a_body_leaves_one_wall_as_the_force_turns_and_rests_at_the_other(diagram_from):
    block = "{type: ODE, equations: {x': v, v': 3 * sin(t)}, events: [{when: abs(x) > 1, set: {v: 0}}]}"
    x = diagram_from("time: {step: 0.1, stop: 6.2}\nblocks:\n  o: " + block).run()["o.x"]
    free = 3 * (x.time % np.pi - np.sin(x.time % np.pi))
    np.testing.assert_allclose(x.values, np.clip(np.where(x.time < np.pi, free, 1 - free), -1, 1), atol=2e-6)


def test_a_floor_that_jumps_lifts_a_ball_at_rest(diagram_from):
    text = BALL.replace("height < 0, set: {height: 0", "height < level, set: {height: level")
    diagram = diagram_from(text.replace("lift: 0", "lift: 0, level: 0"))
    assert diagram.run(changes=[(10, "level", 0.5)]).report["height"] == pytest.approx(0.5)


def test_a_vector_of_conditions_is_an_event_for_each_element(diagram_from):
    result = diagram_from(BALL.replace("height: 5", "height: [5, 20]")).run({"time.stop": 1.5})
    np.testing.assert_allclose(result.report["height"], [1.25, 20 - 5 * 1.5**2], atol=1e-9)


def test_an_event_on_an_equality_that_is_never_met_is_refused(refusal):
    assert "use >= or <=" in refusal(BALL.replace("height < 0", "height == 0"))


def test_a_named_solver_fires_events_at_ticks(diagram_from):
    result = diagram_from(BALL).run({"time.solver": "rk4", "time.step": 0.3, "time.stop": 1.5})
    np.testing.assert_allclose(result["ball.speed"].values, [0, -3, -6, -9, 6, 3], atol=1e-12)


def test_a_jump_of_an_input_fires_an_event(diagram_from):
    text = """
        time: {step: 0.1, stop: 1}
        blocks:
          u: {type: Pulse, period: 0.4, at: 0.1}
          held: {type: ZeroOrderHold}
          o: {type: ODE, inputs: [u], equations: {n': 0}, events: [{when: u > 0.5, set: {n: n + 1}}]}
        connections: [u -> held, held -> o]
    """
    for solver in ("auto", "euler"):
        assert diagram_from(text).run({"time.solver": solver})["o.n"].values[-1] == 3


def test_an_own_block_has_events(diagram_from):
    code = """
        from seablocks.blocks import Block, Event

        class Sawtooth(Block):
            def output(self, x):
                return x

            def derivative(self, x):
                return 1.0

            def state_events(self, x):
                return [Event(x > 0.37, x - 0.37)]
    """
    text = "python: [own.py]\ntime: {step: 1, stop: 9}\nblocks: {saw: {type: Sawtooth}}"
    np.testing.assert_allclose(
        diagram_from(text, {"own.py": code}).run()["saw"].values, np.arange(10) % 0.37, atol=1e-9
    )


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("{type: ODE, equations: {x': -1 / x}, initial: {x: 1}}", "tolerance at t = 0.5"),
        ("{type: ODE, equations: {v': 0.5 - v / (abs(v) + 1e-300)}, initial: {v: 0.3}}", "with sign"),
        (
            "{type: ODE, equations: {a': u, u': 1, b': w, w': 0}, initial: {b: 1e-9}, "
            "events: [{when: a > b, set: {u: (u + 3 * w) / 4, w: (3 * u + w) / 4}}]}",
            "pile up",
        ),
        (
            "{type: ODE, equations: {h': v, v': -9.81, u': 1}, initial: {h: 0.1}, "
            "events: [{when: h < 0, set: {h: 0, v: -v / 2, u: u + v / 10}}]}",
            "pile up",
        ),
        ("{type: ODE, equations: {x': tan(t)}}", "at t = 1.5707"),
        ("{type: ODE, equations: {x': 1 / (t - 1.0031)}}", "at t = 1.003"),
        ("{type: ODE, equations: {x': 0.3 * sin(t), y': sqrt(0.01 - x)}}", "at t = 0.(258|3 )"),
        ("{type: ODE, equations: {x': 1 / (t - 0.45)^2}}", "at t = 0.45"),
        (
            "{type: ODE, equations: {x': 1}, events: [{when: x > 0.5, set: {x: -1}}, {when: x < 0, set: {x: 1}}]}",
            "pile",
        ),
        (
            "{type: ODE, equations: {x': v, v': -9}, initial: {x: 0.01}, events: [{when: x < t^2, set: {v: 2 * t}}]}",
            "pile up",
        ),
        (
            "{type: ODE, equations: {x': v, v': -9}, initial: {x: 0.01}, "
            "events: [{when: x < t^2, set: {x: t^2, v: 2 * t - (v - 2 * t) / 2}}]}",
            "pile up",
        ),
    ],
)
def test_what_cannot_be_solved_fails_by_name(block, words, diagram_from):
    with pytest.raises(SimulationError, match=f"case.yaml:3: bad: .*{words}"):
        diagram_from(f"time: {{step: 0.3, stop: 3}}\nblocks:\n  bad: {block}").run()


@pytest.mark.parametrize("period", [0.03, 0.1, 0.25, 0.4])
def test_pwm_reads_its_duty_at_the_start_of_each_period(period, diagram_from):
    result = diagram_from(f"""
        time: {{step: 0.1, stop: 6}}
        blocks:
          duty: {{type: Ramp, slope: 0.25, initial: -0.2}}
          gate: {{type: PWM, period: {period}}}
          on: {{type: Integrator}}
        connections: [duty -> gate, gate -> on]
    """).run()
    duties = np.clip(0.25 * period * np.arange(round(6 / period)) - 0.2, 0, 1)
    assert result["on"].values[-1] == pytest.approx(period * duties.sum(), abs=1e-5)


@pytest.mark.parametrize("by", [0.5, 0.73, 2])
def test_a_delay_is_as_accurate_as_the_solver(by, diagram_from):
    """The sine turns twice in a step, and the edge falls between ticks."""
    result = diagram_from(f"""
        time: {{step: 0.5, stop: 10}}
        blocks:
          wave: {{type: Sine, frequency: 4.1}}
          edge: {{type: Step, at: 1.2}}
          both: {{type: Mux}}
          late: {{type: Delay, by: {by}}}
          area: {{type: Integrator}}
        connections: [wave -> both.in1, edge -> both.in2, both -> late, late -> area]
    """).run()
    t, rate = np.maximum(result["late"].time - by, 0), 2 * np.pi * 4.1
    np.testing.assert_allclose(result["late"].values, np.column_stack([np.sin(rate * t), t >= 1.2]), atol=2e-6)
    areas = np.column_stack([(1 - np.cos(rate * t)) / rate, np.maximum(t - 1.2, 0)])
    np.testing.assert_allclose(result["area"].values, areas, atol=2e-6)


def test_a_delay_equation_decays_as_lamberts_function_says(diagram_from):
    """A stiff lag in the loop is too short to matter."""
    x = (
        diagram_from("""
        time: {step: 0.25, stop: 30}
        blocks:
          x: {type: Integrator, initial: 1}
          late: {type: Delay, by: 1.1}
          lag: {type: TransferFunction, num: -0.3, den: [1e-7, 1]}
        connections: [x -> late, late -> lag, lag -> x]
    """)
        .run()["x"]
        .values
    )
    assert np.log(x[-1] / x[-5]) == pytest.approx(lambertw(-0.33).real / 1.1, rel=1e-3)


def test_a_delay_keeps_many_edges_a_tick(diagram_from):
    result = diagram_from("""
        time: {step: 0.01, stop: 1}
        blocks: {u: {type: Pulse, period: 1e-4, duty: 0.1}, late: {type: Delay, by: 0.5}, area: {type: Integrator}}
        connections: [u -> late, late -> area]
    """).run()
    assert result["area"].values[-1] == pytest.approx(0.05, rel=1e-6)


def test_a_delay_that_varies_follows_a_smooth_input(diagram_from):
    late = diagram_from("""
        time: {step: 0.5, stop: 10}
        blocks:
          u: {type: Expression, value: cos(3 * t)}
          by: {type: Expression, value: 1 + 0.4 * sin(t)}
          late: {type: VariableDelay, longest: 2, initial: 7}
        connections: [u -> late.in, by -> late.by]
    """).run()["late"]
    then = late.time - 1 - 0.4 * np.sin(late.time)
    np.testing.assert_allclose(late.values, np.where(then < 0, 7, np.cos(3 * then)), atol=2e-6)


@pytest.mark.parametrize("solver", ["auto", "rk4"])
@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_a_nonlinear_loop_drives_a_state(solver, size, diagram_from):
    result = diagram_from(f"""
        time: {{step: 0.02, stop: 2, solver: {solver}}}
        blocks:
          y: {{type: Expression, inputs: [x, z], value: {size} * (x - (z / {size})^3)}}
          z: {{type: Saturation, upper: 0.8 * {size}}}
          x: {{type: ODE, inputs: [z], equations: {{x': -z / {size}}}, initial: {{x: 2}}}}
        connections: [x -> y.x, y -> z, "z -> y.z, x"]
    """).run()

    def slope(_, x):
        return [-min(brentq(lambda z: z + z**3 - x[0], -2, 2, xtol=1e-14), 0.8)]

    wanted = solve_ivp(slope, (0, 2), [2], rtol=1e-11, atol=1e-12).y[0, -1]
    assert result["x.x"].values[-1] == pytest.approx(wanted, abs=2e-6 if solver == "auto" else 1e-5)


def test_constraints_follow_their_own_branch_from_the_first_guess(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 3}
        blocks:
          p: {type: AlgebraicConstraint, initial: [-1, 0.1]}
          rest: {type: Expression, inputs: [p], value: ["norm(p) - 2", "p[0] * sin(t) - p[1] * cos(t)"]}
        connections: [p -> rest, rest -> p]
    """)
    found = diagram.run()["p"]
    np.testing.assert_allclose(found.values, -2 * np.column_stack([np.cos(found.time), np.sin(found.time)]), atol=1e-12)
    assert "algebraic loop through rest, p" in str(diagram.notes[0])


@pytest.mark.parametrize("feeds", ["", ", z -> x"])
def test_a_loop_that_loses_its_solution_fails_then(feeds, refusal):
    message = refusal(f"""
        time: {{step: 0.4, stop: 4}}
        blocks:
          z: {{type: AlgebraicConstraint}}
          rest: {{type: Expression, inputs: [z], value: z^2 + t - 1}}
          x: {{type: {"Integrator" if feeds else "Clock"}}}
        connections: [z -> rest, rest -> z{feeds}]
    """)
    assert "rest -> z -> rest: the algebraic loop has no solution" in message
    assert f"at t = {1 if feeds else 1.2} s" in message


@pytest.mark.parametrize(
    ("residual", "root"),
    [("z + sign(z) + 3 - t / 9", -17 / 9), ("z^3 - (t - 1)", 0), ("sign(z) * sqrt(abs(z)) + z - (t - 1)", 0)],
)
def test_a_root_is_found_past_a_jump_and_where_it_is_not_simple(residual, root, diagram_from):
    z = diagram_from(f"""
        time: {{step: 0.25, stop: 2}}
        blocks: {{z: {{type: AlgebraicConstraint}}, rest: {{type: Expression, inputs: [z], value: {residual}}}}}
        connections: [z -> rest, rest -> z]
    """).run()["z"]
    assert z.values[4] == pytest.approx(root, abs=1e-12)


def test_a_loop_needs_no_solution_while_its_subsystem_is_disabled(diagram_from):
    part = """
        inputs: [u]
        outputs: {root: z}
        blocks:
          gate: {type: Enable}
          z: {type: AlgebraicConstraint, initial: 1}
          rest: {type: Expression, inputs: [z, u], value: z^2 - u}
        connections: ["u -> gate, rest.u", z -> rest.z, rest -> z]
    """
    text = "time: {step: 1, stop: 3}\nblocks: {u: {type: Ramp, initial: 4, slope: -3}, part: {type: part.yaml}}"
    result = diagram_from(text + "\nconnections: [u -> part]", {"part.yaml": part}).run()
    np.testing.assert_allclose(result["part.root"].values, [2, 1, 1, 1])


def test_two_switches_in_one_condition_slide_each_on_its_own_surface(diagram_from):
    equations = '{a\': "where(a < 0 and b < 0, 1, -0.2)", b\': "where(b < 0, 1, -3)"}'
    block = f"{{type: ODE, equations: {equations}, initial: {{a: -0.1, b: -0.2}}}}"
    result = diagram_from("time: {step: 0.1, stop: 2}\nblocks:\n  o: " + block).run()
    assert [result["o.a"].values[-1], result["o.b"].values[-1]] == pytest.approx([0, 0], abs=1e-6)


def test_kinks_come_round_a_loop_of_delays(diagram_from):
    y = diagram_from("""
        time: {step: 0.01, stop: 0.5}
        blocks:
          y: {type: Expression, inputs: [late], value: sin(2 * pi * t) - 0.9 * late}
          late: {type: Delay, by: 0.013}
        connections: [y -> late, late -> y]
    """).run()["y"]
    wanted = sum((-0.9) ** k * np.sin(2 * np.pi * np.maximum(y.time - 0.013 * k, 0)) for k in range(40))
    np.testing.assert_allclose(y.values, wanted, atol=2e-6)


def test_a_reset_between_ticks_is_felt(diagram_from):
    x = diagram_from("""
        time: {step: 0.1, stop: 0.8}
        blocks:
          one: {type: Constant, value: 1}
          p: {type: Pulse, at: 0.52, period: 1, duty: 0.01}
          x: {type: Integrator}
        connections: [one -> x.in, p -> x.reset]
    """).run()["x"]
    assert x.values[-1] == pytest.approx(0.27)


def test_a_constraint_on_a_state_is_refused(refusal):
    text = "time: {step: 1, stop: 1}\nblocks: {z: {type: AlgebraicConstraint}, x: {type: Integrator}}"
    assert "z: its output does not feed through" in refusal(text + "\nconnections: [z -> x, x -> z]")


def test_edges_and_events_wait_while_their_subsystem_is_disabled(diagram_from):
    part = """
        inputs: [go]
        outputs: {area: area, count: o.n}
        blocks:
          gate: {type: Enable}
          pulse: {type: Pulse, period: 0.25, duty: 0.3}
          area: {type: Integrator}
          o: {type: ODE, equations: {n': 0}, events: [{when: sin(20 * t) > 0.5, set: {n: n + 1}}]}
        connections: [go -> gate, pulse -> area]
    """
    text = """
        time: {step: 0.5, stop: 3}
        blocks: {go: {type: Step, at: 1, before: 1, after: 0}, part: {type: part.yaml}}
        connections: [go -> part]
        record: [part.area, part.o]
    """
    result = diagram_from(text, {"part.yaml": part}).run(record="all")
    assert result["part.o.n"].values[-1] == 4
    assert diagram_from(text.replace("at: 1", "at: 9"), {"part.yaml": part}).run()["part.area"].values[
        -1
    ] == pytest.approx(0.9)


PAUSED = """
    time: {step: 0.25, stop: 5.5}
    blocks: {go: {type: Pulse, period: 4}, part: {type: part.yaml}}
    connections: [go -> part]
"""
"""It is enabled for 3.5 s in all, and for the last 1.5 s of those without a break."""


@pytest.mark.parametrize("states", ["hold", "reset"])
def test_a_ball_at_rest_can_be_disabled(states, diagram_from):
    part = f"""
        inputs: [go]
        outputs: {{area: o.area}}
        blocks:
          gate: {{type: Enable, states: {states}}}
          o:
            type: ODE
            equations: {{h': v, v': -10, area': h}}
            initial: {{h: 1.25}}
            events: [{{when: h < 0, set: {{h: 0, v: -v / 4}}}}]
        connections: [go -> gate]
    """
    area = diagram_from(PAUSED, {"part.yaml": part}).run()["part.area"]
    assert area.values[-1] == pytest.approx(1.25 / 3 * (1 + 2 / 63))


def test_a_relay_switches_in_an_enabled_subsystem(diagram_from):
    part = """
        inputs: [go]
        outputs: {x: x}
        blocks:
          gate: {type: Enable}
          relay: {type: Relay, switch_on: 0.3, switch_off: -0.3, on_value: -1, off_value: 1}
          x: {type: Integrator}
        connections: [go -> gate, x -> relay, relay -> x]
    """
    assert diagram_from(PAUSED, {"part.yaml": part}).run()["part.x"].values[-1] == pytest.approx(-0.1)


STIFF_LOOP = """
    time: {step: 0.1, stop: 5}
    parameters: {k: 1}
    blocks:
      z: {type: AlgebraicConstraint}
      rest: {type: Expression, inputs: [z, x], value: z + z^3 - x}
      late: {type: Delay, by: 0.33}
      o: {type: ODE, inputs: [z, late], equations: {x': 10^k * (sin(3 * t) - z - late / 2)}}
    connections: ["z -> rest.z, o.z, late", o -> rest.x, rest -> z, late -> o.late]
    report: {x: o}
"""


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        (BODY, "slope", np.linspace(-0.5, 0.5, 11)),
        (BALL, "bounce", np.linspace(0, 0.95, 11)),
        (BALL.replace("height: 0, speed: -bounce * speed", "speed: 0"), "lift", np.linspace(0, 2, 11)),
        (STIFF_LOOP, "k", np.linspace(-1, 5, 11)),
    ],
    ids=["sliding", "events", "contact", "stiff"],
)
def test_each_row_of_a_study_is_its_run_alone(text, name, values, diagram_from):
    diagram = diagram_from(text)
    (column,) = diagram.model.report
    rows = diagram.batch(vary={name: values.tolist()}, workers=1).table[column]
    assert rows.tolist() == [diagram.run({name: value}, record=[]).report[column] for value in values]
    assert len(diagram.planner.plan({name: 0.5}).model.overrides.cells) == 1


def test_stepping_and_setting_give_the_bits_of_a_whole_run(diagram_from):
    diagram = diagram_from(BODY)
    simulation = diagram.start({"slope": 0.3})
    for _ in range(100):
        simulation.advance()
        simulation.set("slope", 0.3)
        assert np.isfinite(simulation["friction"])
    assert simulation.result().report == diagram.run({"slope": 0.3}).report


def test_a_very_slow_run_shows_progress_and_can_be_interrupted(diagram_from):
    diagram = diagram_from("""
        time: {step: 1, stop: 9}
        blocks:
          slow: {type: ODE, equations: {x': 1}}
          fast: {type: ODE, equations: {x': v, v': -1e10 * x}, initial: {x: 1}}
    """)
    simulation, times = diagram.start(), []

    def progress(time):
        times.append(time)
        simulation._machine.interrupted = time > 0.05

    with pytest.raises(KeyboardInterrupt) as caught:
        simulation.advance(9, progress)
    assert 0.05 < times[-1] < 1
    assert caught.value.result["fast.x"].time.tolist() == [0]
    assert next(iter(caught.value.result.effort.short_steps)) == "fast"
    assert simulation["slow"] == pytest.approx(1)
