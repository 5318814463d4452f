import numpy as np
import pytest

from seablocks.runner import DiagramError, UsageError, load

CRUISE = """
    time: {step: 0.01, stop: 5}
    blocks:
      thrust: {type: Constant, value: [0, 0, 0, 0, 0, 0]}
      current: {type: Current, speed: 0.3, alpha: pi}
      rov: {type: ROV, preset: rrc_rov_ii, initial_attitude: [0, 0, 0]}
    connections: [thrust -> rov.force, current -> rov.current]
    report: {speed: "rov.velocity[0]"}
"""


def drag(speed):
    return 253 * speed + 423.8 * speed**2


def test_the_thrust_that_holds_a_speed_in_a_current(diagram_from):
    diagram = diagram_from(CRUISE)
    trim = diagram.trim({"rov.velocity": [0.5, 0, 0]}, free="thrust.value")
    np.testing.assert_allclose(trim.parameters["thrust.value"], [drag(0.8), 0, 0, 0, 0, 0], atol=1e-8)
    np.testing.assert_allclose(trim["rov.attitude"], 0, atol=1e-9)
    assert trim.moving == ["rov.position[0]"]
    velocity = diagram.run(trim.overrides)["rov.velocity"].values
    np.testing.assert_allclose(velocity - [0.5, 0, 0], 0, atol=1e-9)


def test_surge_stands_alone_in_the_linear_model_of_that_trim(diagram_from):
    diagram = diagram_from(CRUISE)
    trim = diagram.trim({"rov.velocity": [0.5, 0, 0]}, free="thrust.value")
    model = diagram.linearize("thrust[0]", "rov.velocity[0]", at=trim)
    assert model.A.item() == pytest.approx(-(253 + 2 * 423.8 * 0.8) / (113.2 + 21.14)) and not model.notes


def test_a_plain_python_block_in_the_way_is_named(diagram_from):
    own = "from seablocks.blocks import PythonBlock\nclass Own(PythonBlock):\n def output(self, u): return -u"
    text = """
        python: [own.py]
        time: {step: 0.1, stop: 1}
        blocks: {own: {type: Own}, x: {type: Integrator}}
        connections: [x -> own, own -> x]
    """
    with pytest.raises(DiagramError, match="own: it cannot be trimmed, as it runs as plain Python"):
        diagram_from(text, {"own.py": own}).trim()


def test_the_heading_stays_where_the_free_parameters_allow(diagram_from):
    trim = diagram_from(CRUISE).trim(
        {"rov.velocity": [0.5, 0, 0]}, "thrust.value", parameters={"rov.initial_attitude[2]": 1}
    )
    np.testing.assert_allclose(trim["rov.attitude"], [0, 0, 1], atol=1e-6)


def test_a_speed_is_found_from_a_thrust(diagram_from):
    trim = diagram_from(CRUISE).trim(parameters={"thrust.value[0]": drag(0.8)})
    assert trim["rov.velocity[0]"] == pytest.approx(0.5, rel=1e-9)


def test_a_steady_turn_needs_its_quaternion_to_move(diagram_from):
    diagram, hold = diagram_from(CRUISE), {"rov.rates": [0, 0, 0.2], "rov.velocity": 0}
    with pytest.raises(DiagramError, match="no steady condition"):
        diagram.trim(hold, "thrust.value")
    trim = diagram.trim(hold, "thrust.value", moving="rov.quaternion", parameters={"current.speed": 0})
    assert trim.parameters["thrust.value"][5] == pytest.approx(71.11 * 0.2 + 62.3 * 0.2**2)


def test_a_closed_loop_that_starts_clipped_is_trimmed():
    diagram = load("depth_hold", {"rov.buoyancy": 113.2 * 9.81 + 30, "target.before": 5})
    trim = diagram.trim()
    assert (trim["rov.position[2]"], trim.states["pid.integral"]) == pytest.approx((5, 30))
    np.testing.assert_allclose(diagram.run(trim.overrides)["rov.position[2]"].values, 5, atol=1e-9)
    study = diagram.batch(vary={"kp": [100, 900]}, parameters=trim.overrides | {"time.stop": 1})
    np.testing.assert_allclose(study.table["final_depth"], 5, atol=1e-9)


def test_a_running_score_does_not_prevent_a_trim():
    trim = load("dc_motor").trim(at=1)
    current = (1e-4 * 200 + 0.1) / 0.05
    assert trim.moving == ["error"]
    assert (trim["motor.current"], trim["pid"]) == pytest.approx((current, 1.2 * current + 0.05 * 200))


def test_delays_start_full(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.01, stop: 2}
        blocks:
          u: {type: Constant, value: 3}
          error: {type: Sum, signs: +-}
          lag: {type: TransferFunction, num: 2, den: [1, 1]}
          late: {type: Delay, by: 0.2}
          held: {type: ZeroOrderHold, period: 0.1, offset: 0.05}
        connections: [u -> error.in1, error -> lag, lag -> late, late -> held, held -> error.in2]
    """)
    np.testing.assert_allclose(diagram.run(diagram.trim().overrides)["lag"].values, 2, atol=1e-12)


def test_a_square_law_is_solved_from_zero(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 1}
        parameters: {n: 0}
        blocks:
          boat: {type: ODE, equations: {v': n * abs(n) - 4 * v * abs(v)}}
    """)
    assert diagram.trim({"boat.v": -3}, "n").parameters["n"] == pytest.approx(-6)


def test_a_run_gives_a_better_guess_where_newton_is_lost(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 200}
        blocks:
          far: {type: ODE, equations: {x': tanh(100 - x)}}
    """)
    assert diagram.trim()["far.x"] == pytest.approx(100)


def test_an_integrator_at_its_limit_is_steady(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 1}
        blocks:
          x: {type: Integrator, upper: 2}
          pull: {type: Expression, inputs: [a], value: 5 - a}
        connections: [x -> pull, pull -> x]
    """)
    trim = diagram.trim()
    assert trim["x"] == pytest.approx(2)
    assert diagram.linearize(at=trim).states == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parameters": {"rov.buoyancy": 2000}}, "no steady condition was found: at best"),
        ({"free": "kq"}, "no parameter 'kq'"),
        ({"free": "pid.period"}, "shapes the diagram"),
        ({"free": "rov.preset"}, "does not hold a number"),
        ({"free": "rov.added_mass[6]"}, "no element"),
        ({"moving": "rov.postion"}, "Did you mean 'rov.position'"),
        ({"hold": {"rov.velocity": [1, 2]}}, "list of 3 numbers"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises((DiagramError, UsageError), match=message):
        load("depth_hold").trim(**arguments)


def test_an_initial_state_must_fit():
    with pytest.raises(DiagramError, match="holds 13 numbers, but initial_state gives 2"):
        load("depth_hold", {"rov.initial_state": [1, 2]})


def test_a_run_starts_from_a_trim_on_the_command_line(command, write):
    write("cruise.yaml", CRUISE)
    done = command("trim", "cruise.yaml", "--hold", "rov.velocity[0]=1/2", "--free", "thrust.value[0]", "-o", "t.yaml")
    assert f"{drag(0.8):.10g}" in done.stdout
    assert command("run", "cruise.yaml", "--from", "t.yaml", "--set", "time.stop=0.1").stdout == "speed  0.5\n"
    assert command("trim", "cruise.yaml", "-o", "cruise.yaml").returncode == 2


def test_the_height_of_a_body_that_has_just_been_dropped_is_moving(diagram_from):
    text = "time: {step: 0.1, stop: 1}\nblocks: {ball: {type: ODE, equations: {height': speed, speed': -10}}}"
    assert diagram_from(text).trim().moving == ["ball.height", "ball.speed"]
