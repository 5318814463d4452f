"""Linear models and trims of diagrams with algebraic loops, switches and events."""

import numpy as np
import pytest

from seablocks.runner import DiagramError


@pytest.fixture
def case(diagram_from):
    def made(wires, **blocks):
        lines = "".join(f"\n  {name}: {{type: {text}}}" for name, text in blocks.items())
        return diagram_from(f"time: {{step: 0.01, stop: 5}}\nblocks:{lines}\nconnections: [{wires}]")

    return made


@pytest.mark.parametrize("gain", [0.5, 3, -3])
def test_a_linear_algebraic_loop(case, gain):
    diagram = case(
        "u -> e.in1, k -> e.in2, e -> k, k -> lag",
        u="Constant, value: 2",
        e="Sum, signs: +-",
        k=f"Gain, gain: {gain}",
        lag="TransferFunction, num: 1, den: [1, 1]",
    )
    assert diagram.linearize("u", "lag").response(1).item() == pytest.approx(gain / (1 + gain) / (1 + 1j))
    assert diagram.linearize(loop="k").D.item() == pytest.approx(gain)
    assert diagram.trim({"lag": 6}, "u.value").parameters["u.value"] == pytest.approx(6 * (1 + gain) / gain)


@pytest.mark.parametrize("scale", [1, 1e-14])
def test_a_constraint_has_the_slope_of_its_root(case, scale):
    diagram = case(
        "u -> m.u, m.x -> r.x, z -> r.z, r -> z, z -> m.z",
        u="Constant, value: 2",
        m="ODE, inputs: [u, z], equations: {x': u - z}",
        r=f"Expression, inputs: [x, z], value: {scale} * (z^3 + z - x)",
        z="AlgebraicConstraint",
    )
    trim = diagram.trim()
    assert (trim["m.x"], trim["z"]) == pytest.approx((10, 2))
    model = diagram.linearize("u", "z", at=trim)
    assert (model.A.item(), model.C.item()) == pytest.approx((-1 / 13, 1 / 13)) and not model.notes
    with pytest.raises(DiagramError, match="z: its output cannot be opened"):
        diagram.linearize(loop="z")


def test_a_time_in_a_run_has_the_root_that_the_run_followed(case):
    diagram = case(
        "u -> r.u, z -> r.z, r -> z, z -> square.z",
        u="Ramp, slope: 2",
        r="Expression, inputs: [u, z], value: sin(z - u)",
        z="AlgebraicConstraint",
        square="Expression, inputs: [z], value: z^2",
    )
    assert diagram.linearize("u", "square", at=4).D.item() == pytest.approx(2 * 8)


def body(case, push, friction="coulomb: 1, viscous: 2", initial=0):
    return case(
        "u -> net.in1, drag -> net.in2, net -> v, v -> drag",
        u=f"Constant, value: {push}",
        net="Sum, signs: +-",
        v=f"Integrator, initial: {initial}",
        drag=f"Friction, {friction}",
    )


def test_a_sliding_body_has_its_viscous_pole(case):
    diagram = body(case, 5)
    trim = diagram.trim()
    assert trim["v"] == pytest.approx(2) and diagram.linearize("u", "v", at=trim).poles == pytest.approx([-2])
    assert body(case, 0, "coulomb: 1, smoothing: 0.001").linearize("u", "v").poles == pytest.approx([-1000])


@pytest.mark.parametrize(("initial", "at"), [(0, 0), (1, 4)])
def test_a_body_that_sticks_is_refused(case, initial, at):
    diagram = body(case, 0.5, initial=initial)
    with pytest.raises(DiagramError, match="drag: it cannot be linearised, as the rate of v jumps"):
        diagram.linearize("u", "v", at=at)
    with pytest.raises(DiagramError, match="drag: it cannot be trimmed"):
        diagram.trim()


def test_pwm_is_refused_and_the_plant_behind_it_is_not(case):
    diagram = case(
        "u -> pwm, pwm -> lag",
        u="Constant, value: 0.3",
        pwm="PWM, period: 0.1",
        lag="TransferFunction, num: 1, den: [1, 4]",
    )
    for attempt in (diagram.trim, lambda: diagram.linearize("u", "lag")):
        with pytest.raises(DiagramError, match=r"pwm: it cannot be .* never stops switching"):
            attempt()
    assert diagram.linearize("pwm", "lag", opened="pwm").poles == pytest.approx([-4])


def test_a_ball_has_a_model_in_flight_and_none_at_rest(case):
    events = "[{when: h < 0, set: {h: 0, v: -0.5 * v}}]"
    ball = f"ODE, inputs: [u], equations: {{h': v, v': u - 9.81}}, initial: {{h: 1}}, events: {events}"
    diagram = case("u -> ball.u", u="Constant, value: 0", ball=ball)
    assert diagram.linearize("u", "ball.h", at=0.6).response(2).item() == pytest.approx(-1 / 4)
    with pytest.raises(DiagramError, match=r"ball: it cannot be linearised, .* edge of one of its events"):
        diagram.linearize("u", "ball.h", at=4)


def test_a_steady_state_must_lie_short_of_an_event(case):
    diagram = case(
        "u -> m.u",
        u="Constant, value: 0.5",
        m="ODE, inputs: [u], equations: {x': u - x}, events: [{when: x > 1, set: {x: 0}}]",
    )
    assert diagram.trim()["m.x"] == pytest.approx(0.5)
    with pytest.raises(DiagramError, match=r"m: .* beyond one of its events"):
        diagram.trim(parameters={"u.value": 2})


@pytest.mark.parametrize(("capacity", "inertia", "damping"), [(100, 1 + 3, 2 + 5), (0.1, 1, 2)])
def test_a_clutch_is_linearised_as_it_stands_and_is_not_trimmed(case, capacity, inertia, damping):
    diagram = case(
        "u -> clutch.torque1, grip -> clutch.capacity",
        u="Constant, value: 4",
        grip=f"Constant, value: {capacity}",
        clutch="Clutch, inertia1: 1, inertia2: 3, damping1: 2, damping2: 5",
    )
    model = diagram.linearize("u", "clutch.speed1", at=1)
    assert model.dt == 0 and model.response(1).item() == pytest.approx(1 / (inertia * 1j + damping))
    with pytest.raises(DiagramError, match="clutch: it cannot be trimmed"):
        diagram.trim()


def test_a_relay_passes_nothing_and_is_trimmed_as_it_stands(case):
    diagram = case(
        "u -> relay, relay -> lag",
        u="Constant, value: 1",
        relay="Relay, on_value: 3",
        lag="TransferFunction, num: 1, den: [1, 2]",
    )
    assert diagram.trim()["lag"] == pytest.approx(1.5)
    assert not np.any(diagram.linearize("u", "lag").response(1))


def test_a_state_machine_is_steady_only_in_a_state_that_it_does_not_leave(case):
    states = "{one: {set: {g: 2 * a}, to: {two: after(1)}}, two: {set: {g: 3 * a}}}"
    machine = f"StateMachine, period: 0.1, inputs: [a], outputs: {{g: 0}}, states: {states}"
    diagram = case("u -> s.a, s.g -> p", u="Step", s=machine, p="TransferFunction, num: 1, den: [1, 1]")
    assert [diagram.linearize("u", "s.g", at=time).D.item() for time in (0, 2)] == [2, 3]
    assert diagram.trim(parameters={"time.stop": 0.5})["p"] == pytest.approx(2)
    trim = diagram.trim()
    assert (trim["p"], trim["s.state"], trim.moving) == (pytest.approx(3), 1, ["s.age"])
    assert diagram.run(trim.overrides)["p"].values == pytest.approx(3)
    assert diagram.linearize("u", "p", at=trim).notes == []


@pytest.mark.parametrize("condition", ["after(1)", "'lasted(a > 0, 1)'", "a > 0"])
def test_a_state_machine_that_goes_round_has_no_steady_state(case, condition):
    states = f"{{one: {{set: {{g: a}}, to: {{two: {condition}}}}}, two: {{to: {{one: {condition}}}}}}}"
    machine = f"StateMachine, period: 0.1, inputs: [a], outputs: {{g: 0}}, states: {states}"
    diagram = case("u -> s.a, s.g -> p", u="Step", s=machine, p="TransferFunction, num: 1, den: [1, 1]")
    with pytest.raises(DiagramError, match=r"does not last|no st"):
        diagram.trim()


def test_a_matrix_is_held_and_fitted(diagram_from):
    """dP/dt = A P + P A' + Q rests where Q = -(A P + P A'). With A = -a I, P = Q (1 - exp(-2 a t)) / (2 a)."""
    text = """
        time: {step: 0.1, stop: 1}
        parameters: {A: [[-1, 2], [0, -3]], Q: [[1, 2], [3, 4]]}
        blocks:
          p: {type: Integrator, initial: [[0, 0], [0, 0]]}
          f: {type: Expression, inputs: [p], value: A @ p + p @ transpose(A) + Q}
          logged: {type: Expression, value: "[[5, 6], [7, 8]] * (1 - exp(-4 * t)) / 4"}
        connections: [p -> f, f -> p]
    """
    diagram = diagram_from(text)
    assert diagram.trim({"p": [[2, 1], [0, 1]]}, "Q").parameters["Q"] == pytest.approx(np.array([[2, 2], [-2, 6]]))
    found = diagram.fit({"p": "logged"}, "Q", parameters={"A": -2 * np.eye(2)}, workers=1)
    assert found.parameters["Q"] == pytest.approx(np.array([[5, 6], [7, 8]]), rel=1e-4)
