"""Gradients under the solver `auto`, against closed forms."""

import numpy as np
import pytest

from seablocks.runner import DiagramError


@pytest.fixture
def ode(diagram_from):
    def ode(parameters, block, step=0.1, stop=1):
        return diagram_from(f"""
            time: {{step: {step}, stop: {stop}}}
            parameters: {parameters}
            blocks:
              plant: {{type: ODE, {block}}}
            report: {{x: plant.x}}
        """)

    return ode


def slopes_of(formula, values):
    """By the complex step, which is exact."""
    return {name: formula(**values | {name: value + 1e-30j}).imag * 1e30 for name, value in values.items()}


def test_an_oscillator_at_a_long_step(ode, agree):
    values = {"w": 20.0, "a": 0.5}
    diagram = ode(values, "equations: {x': v, v': -w^2 * x}, initial: {x: a}", step=0.5)
    agree(diagram.gradient("x", list(values)).gradient, slopes_of(lambda w, a: a * np.cos(w), values))


@pytest.mark.parametrize(("rate", "tolerance"), [(3000.0, 1e-6), (30.0, 1e-10)])
def test_a_lag_that_has_come_to_rest(rate, tolerance, ode):
    """Its slope in the rate is then only rounding, which no step is short enough to follow."""
    diagram = ode({"k": rate}, "equations: {z': k * (0.7 - z), x': z}", step=0.05, stop=4)
    slope = diagram.gradient("x", ["k"], parameters={"time.tolerance": tolerance}).gradient["k"]
    assert slope == pytest.approx(0.7 / rate**2, rel=10 * tolerance, abs=0)


def test_a_stiff_model(ode, agree):
    def solution(k, a):
        return a * (k * k * np.cos(1) + k * np.sin(1)) / (k * k + 1)

    values = {"k": 1e5, "a": 2.0}
    diagram = ode(values, "equations: {x': k * (a * cos(t) - x)}")
    assert diagram.run().effort.stiff_seconds > 0.5
    agree(diagram.gradient("x", list(values)).gradient, slopes_of(solution, values))


@pytest.mark.parametrize("rate", [30, 1e7])
def test_a_model_at_rest_whose_slopes_are_not(ode, agree, rate):
    diagram = ode({"u": 0}, f"equations: {{y': {rate} * (u - y), x': y}}")
    agree(diagram.gradient("x", "u").gradient, {"u": 1 - (1 - np.exp(-rate)) / rate})


@pytest.mark.parametrize("step", [0.01, 2])
def test_a_bouncing_ball(ode, agree, step):
    def height(h, g, e):
        fall = np.sqrt(2 * h / g)
        since = 2 - fall * (1 + 2 * e + 2 * e * e)
        return e**3 * g * fall * since - g * since**2 / 2

    values = {"h": 1.0, "g": 9.81, "e": 0.8}
    block = "equations: {x': v, v': -g}, initial: {x: h}, events: [{when: x < 0, set: {x: 0, v: -e * v}}]"
    found = ode(values, block, step, stop=2).gradient("x", list(values))
    assert found.value == pytest.approx(height(**values))
    agree(found.gradient, slopes_of(height, values), 1e-7)


def test_events_at_the_same_moment_keep_their_own_times(ode, agree):
    events = "[{when: p < 0, set: {p: 0, u: -0.5 * u}}, {when: q < 0, set: {q: 0, v: -0.25 * v}}]"
    equations = "{p': u, q': v, u': 0, v': 0, x: p + q}, outputs: [x], initial: {p: a, q: b, u: -1, v: -1}"
    diagram = ode({"a": 0.55, "b": 0.55}, f"equations: {equations}, events: {events}")
    agree(diagram.gradient("x", ["a", "b"]).gradient, {"a": -0.5, "b": -0.25}, 1e-9)


@pytest.mark.parametrize("level", [0.5, 0.537])
def test_a_switch_on_a_state_whether_at_a_tick_or_between(ode, agree, level):
    values = {"level": level, "a": 1.0, "b": 3.0}
    diagram = ode(values, """equations: {x': "where(x < level, a, b)"}""", step=0.125)
    agree(
        diagram.gradient("x", list(values)).gradient, slopes_of(lambda level, a, b: level + b * (1 - level / a), values)
    )


@pytest.mark.parametrize("at", [0.3, 0.5, 0.537])
def test_the_time_of_a_step_into_a_limited_integrator(diagram_from, agree, at):
    diagram = diagram_from(f"""
        time: {{step: 0.1, stop: 2}}
        blocks:
          step: {{type: Step, at: {at}, after: 2}}
          limited: {{type: Integrator, upper: 1.1}}
          area: {{type: Integrator}}
        connections: [step -> limited, limited -> area]
        report: {{area: area}}
    """)
    expected = slopes_of(lambda at, a, top: top * (2 - at) - top**2 / (2 * a), {"at": at, "a": 2.0, "top": 1.1})
    names = ["step.at", "step.after", "limited.upper"]
    agree(diagram.gradient("area", names).gradient, dict(zip(names, expected.values(), strict=True)))


def test_the_duty_of_a_pwm(diagram_from, agree):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 0.9}
        blocks:
          duty: {type: Constant, value: 0.37}
          pwm: {type: PWM, period: 0.03}
          area: {type: Integrator}
        connections: [duty -> pwm, pwm -> area]
        report: {area: area}
    """)
    agree(diagram.gradient("area", "duty.value").gradient, {"duty.value": 0.9})


@pytest.mark.parametrize("solver", ["auto", "rk4"])
def test_an_algebraic_loop(diagram_from, agree, solver):
    """y^3 = a x, and x' = y."""
    diagram = diagram_from(f"""
        time: {{step: 0.05, stop: 1, solver: {solver}}}
        parameters: {{a: 2, start: 1}}
        blocks:
          residual: {{type: Expression, inputs: [x, y], value: y^3 - a * x}}
          root: {{type: AlgebraicConstraint, initial: 1}}
          x: {{type: Integrator, initial: start}}
        connections: [residual -> root, root -> x, x -> residual.x, root -> residual.y]
        report: {{y: root}}
    """)

    def solution(a, start):
        return a ** (1 / 3) * np.sqrt(start ** (2 / 3) + 2 / 3 * a ** (1 / 3))

    agree(diagram.gradient("y", ["a", "start"]).gradient, slopes_of(solution, {"a": 2.0, "start": 1.0}))


DELAYED = """
time: {{step: {step}, stop: 2.5, solver: {solver}}}
parameters: {{k: 0.8, a: 1.5}}
blocks:
  x: {{type: Integrator, initial: a}}
  late: {{type: Delay, by: {by}, initial: a}}
  gain: {{type: Gain, gain: -k}}
connections: [x -> late, late -> gain, gain -> x]
report: {{x: x, late: late}}
"""


@pytest.mark.parametrize(
    ("step", "by", "solver"), [(0.1, 1, "auto"), (0.5, 0.93, "auto"), (0.001, 1, "auto"), (0.001, 1, "rk4")]
)
def test_a_delay_equation(diagram_from, agree, step, by, solver):
    def solution(t):  # by the method of steps
        return lambda k, a: a * sum((-k * max(t - n * by, 0)) ** (n + 1) / [1, 2, 6][n] for n in range(3)) + a

    diagram = diagram_from(DELAYED.format(step=step, by=by, solver=solver))
    for name, time in (("x", 2.5), ("late", 2.5 - by)):
        agree(diagram.gradient(name, ["k", "a"]).gradient, slopes_of(solution(time), {"k": 0.8, "a": 1.5}))


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("equations: {x': -a * sign(x)}, initial: {x: 0.5}", "slides"),
        ("equations: {x': v, v': -50 * a}, initial: {x: 0.1}, events: [{when: x < 0, set: {x: 0, v: -v / 2}}]", "rest"),
    ],
)
def test_sliding_and_resting_are_refused_by_name(ode, block, words):
    with pytest.raises(DiagramError, match=rf"case.yaml:\d+: plant: no gradient, as .*{words}"):
        ode({"a": 1}, block).gradient("x", "a")


def test_a_delayed_jump_whose_time_moves_is_refused(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 2}
        blocks:
          step: {type: Step, at: 0.35}
          late: {type: Delay, by: 0.5}
          area: {type: Integrator}
        connections: [step -> late, late -> area]
        report: {area: area}
    """)
    assert diagram.gradient("area", "step.after").gradient["step.after"] == pytest.approx(1.15)
    with pytest.raises(DiagramError, match="late: no gradient, as it delays a signal that may jump"):
        diagram.gradient("area", "step.at")


def test_a_delayed_signal_with_kinks(diagram_from, differences, agree):
    diagram = diagram_from("""
        time: {step: 0.05, stop: 3}
        parameters: {k: 4, top: 0.3}
        blocks:
          plant: {type: ODE, inputs: [u], equations: {x': v, v': u - k * x - 0.2 * v}, initial: {x: 1}}
          limit: {type: Saturation, lower: -0.4, upper: top}
          late: {type: Delay, by: 0.33}
        connections: [plant.x -> limit, limit -> late, late -> plant.u]
        report: {x: plant.x}
    """)
    expected = differences(diagram, "x", {"k": 4, "top": 0.3}, parameters={"time.tolerance": 1e-12})
    agree(diagram.gradient("x", ["k", "top"]).gradient, expected)


def test_the_fast_jumps_of_a_relaxation_oscillator(ode, differences, agree):
    diagram = ode({"a": 2}, "equations: {x': v, v': 4000 * ((1 - x^2) * v - x)}, initial: {x: a}", step=0.05, stop=3)
    expected = differences(diagram, "x", {"a": 2}, parameters={"time.tolerance": 1e-12})
    agree(diagram.gradient("x", "a").gradient, expected)


def test_a_delay_that_the_report_does_not_need(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 1}
        parameters: {k: 2}
        blocks:
          plant: {type: ODE, equations: {x': -k * x}, initial: {x: 1}}
          shown: {type: Delay, by: 0.137}
        connections: [plant.x -> shown]
        report: {x: plant.x}
    """)
    assert diagram.gradient("x", ["k"]).gradient["k"] == pytest.approx(-np.exp(-2), rel=1e-5)
