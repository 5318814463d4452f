"""The optional inputs of the controllers and integrators, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seablocks.runner import DiagramError, SimulationError

T = np.linspace(0, 1, 101)
BOTH = pytest.mark.parametrize("kind", ["PID", "ContinuousPID"])
ALL = pytest.mark.parametrize("kind", ["PID", "ContinuousPID", "AFC", "NNPID", "ANN", "ANFIS"])


def between(start, end, inside=1, outside=0):
    """A held signal."""
    return np.where((start - 1e-9 <= T) & (end - 1e-9 > T), inside, outside)


@BOTH
def test_feedforward_counts_towards_the_limit_and_the_windup(respond, kind):
    block, feedforward = {"type": kind, "kp": 1, "ki": 2, "upper": 4.5}, between(0, 0.6, 3)
    values = respond(block, setpoint="1", measurement="0", feedforward=feedforward)
    assert_allclose(values, np.where(feedforward, np.minimum(4 + 2 * T, 4.5), 1.5 + 2 * (T - 0.6)), atol=0.021)


@BOTH
def test_reset_empties_the_integral(respond, kind):
    values = respond({"type": kind, "kp": 1, "ki": 2}, setpoint="1", measurement="0", reset=between(0.3, 0.5))
    assert_allclose(values, 1 + 2 * np.where(T < 0.295, T, np.maximum(T - 0.5, 0)))


@BOTH
def test_scheduled_gains(respond, kind):
    inputs = {"setpoint": "2", "measurement": "0", "kp": "1 + t", "ki": between(0, 0.5, 1, 3)}
    assert_allclose(respond({"type": kind}, **inputs), 2 * (1 + T) + 2 * (T + 2 * np.maximum(T - 0.5, 0)))


@ALL
def test_gains_as_inputs_act_as_the_parameters_do(respond, kind):
    gains, block = {"kp": 900, "ki": 150, "kd": 100}, {"type": kind, "filter": 0.1}
    inputs = {"setpoint": "0.2", "measurement": "0.1 * sin(3 * t)"}
    wanted = respond(block | gains, **inputs)
    assert_allclose(respond(block, **inputs, **{name: str(gain) for name, gain in gains.items()}), wanted)


@ALL
def test_transfer_from_manual_is_bumpless(build, kind):
    blocks = {
        "goal": {"type": "Constant", "value": 0.1},
        "seen": {"type": "Constant", "value": 0},
        "pid": {"type": kind, "kp": 1000, "ki": 200},
        "drive": {"type": "Expression", "inputs": ["pid"], "value": "30 if t < 0.495 else pid"},
    }
    wires = ["goal -> pid.setpoint", "seen -> pid.measurement", "pid -> drive"]
    assert np.diff(build(blocks, wires).run()["drive"].values).max() > 50
    drive = build(blocks, [*wires, "drive -> pid.track"]).run()["drive"].values
    assert np.abs(np.diff(drive)).max() < 0.6
    assert drive[-1] == pytest.approx(30 + 200 * 0.1 * 0.5, abs=3 if kind in ("ANN", "ANFIS") else 0.5)


def test_tracking_has_its_time_constant_and_ends_at_nan(respond):
    block, track = {"type": "ContinuousPID", "kp": 1, "tracking_time": 0.2}, between(0, 0.5, 4, np.nan)
    values = respond(block, setpoint="0", measurement="0", track=track)
    assert_allclose(values, 4 * (1 - np.exp(-np.minimum(T, 0.5) / 0.2)), atol=1e-5)


@ALL
def test_the_output_holds_through_a_gap_in_one_component(respond, kind):
    block = {"type": kind, "kp": 1000, "ki": 200, "kd": 100, "filter": 0.05, "hold_on_nan": True}
    measurement = np.column_stack([0.1 * T + between(0.3, 0.6, np.nan), 0.1 * T])
    values = respond(block, setpoint="0.2", measurement=measurement)
    whole = respond(block | {"hold_on_nan": False}, setpoint="0.2", measurement=measurement[:, [1, 1]])
    assert_array_equal(values[:, 1], whole[:, 1])
    assert_array_equal(values[:30], whole[:30])
    assert_array_equal(values[30:60, 0], values[29, 0])
    # What is left is the integral that was missed, and at most d itself: a kick would be several times that.
    assert_allclose(values[60:, 0], whole[60:, 0] - 200 * 0.155 * 0.3, atol=12)


def test_d_after_a_gap_is_the_mean_slope_across_it(respond):
    block, measurement = {"type": "PID", "kp": 0, "kd": 1, "hold_on_nan": True}, [np.nan, 1, 2, np.nan, np.nan, 8]
    assert_allclose(respond(block, step=1, setpoint="0", measurement=measurement), [0, 0, -1, -1, -1, -2])


@BOTH
def test_nan_fails_the_run_unless_it_is_to_hold(respond, kind):
    with pytest.raises(SimulationError):
        respond({"type": kind, "kp": 1, "ki": 1}, setpoint="0", measurement=between(0.3, 0.6, np.nan))


def test_a_tracker_that_is_told_the_true_force_is_not_misled(respond):
    """At rest with no force, it should ask for what it first did. Untold, it takes the stillness for a current."""
    block, inputs = {"type": "ModelTracker", "preset": "rrc_rov_ii"}, {"setpoint": "[0.1, 0, 0]", "measurement": "0"}
    told, untold = respond(block, stop=5, track="0", **inputs), respond(block, stop=5, **inputs)
    assert_allclose(told[-1], told[0], atol=1e-9)
    assert untold[-1, 0] > 2 * untold[0, 0]


@pytest.mark.parametrize(("kind", "last"), [("Integrator", 4 * 0.51), ("DiscreteIntegrator", 4 * 0.5)])
def test_an_integrator_resets_to_an_input_within_its_limits(respond, kind, last):
    values = respond({"type": kind, "upper": 5}, "-1", reset=between(0.5, 0.51), reset_to="[4 * t, 9]")
    assert_allclose(values[[50, 51, 100]], [[-0.5, -0.5], [last, 5], [last - 0.49, 4.51]])


@pytest.mark.parametrize(
    ("block", "inputs", "words"),
    [
        ({"type": "PID"}, "setpoint measurement", "needs the parameter 'kp'"),
        ({"type": "ContinuousPID", "kp": 1}, "setpoint measurement kd", "needs a filter"),
        ({"type": "ANN", "integral": False}, "setpoint measurement track", "cannot follow"),
        ({"type": "Integrator"}, "in reset_to", "without a wire to reset"),
    ],
)
def test_mistakes(driven, block, inputs, words):
    with pytest.raises(DiagramError, match=words):
        driven(block, **dict.fromkeys(inputs.split(), "1"))


def test_a_gain_that_an_input_overrules_is_pointed_out(driven):
    (note,) = driven({"type": "PID", "kp": 1}, setpoint="1", measurement="0", kp="2").notes
    assert "kp has no effect" in str(note)
