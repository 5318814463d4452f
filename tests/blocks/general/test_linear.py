"""Linear systems, controllers and the Kalman filter, against python-control and SciPy."""

import control
import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose
from scipy import signal

from seablocks.runner import DiagramError

STEP = 0.001
T = np.linspace(0, 1, 1001)
SAMPLES = np.random.default_rng(0).normal(size=(200, 2))
s = control.tf("s")
W = 2 * np.pi

A, B, C = np.array([[0, 1], [2, -0.5]]), np.array([[0], [1.0]]), np.array([[1.0, 0]])
PLANT = {"A": A.tolist(), "B": [0, 1]}


def analog(design, *arguments, **options):
    return control.tf(*design(*arguments, analog=True, **options))


CONTINUOUS = [
    ({"type": "TransferFunction", "num": [2, 0, 1], "den": [0, 2, 3, 40]}, (2 * s**2 + 1) / (2 * s**2 + 3 * s + 40)),
    ({"type": "StateSpace", **PLANT, "C": [1, 2], "D": 0.5}, control.ss(A, B, [1, 2], 0.5)),
    (
        {"type": "ZeroPoleGain", "zeros": ["-pi"], "poles": [-4, "-1+2j", "-1 - 2i"], "gain": 3},
        control.zpk([-np.pi], [-4, -1 + 2j, -1 - 2j], 3),
    ),
    ({"type": "Derivative", "filter": 0.05}, s / (0.05 * s + 1)),
    ({"type": "LeadLag", "lead": 0.5, "lag": 0.1, "gain": 2}, (s + 2) / (0.1 * s + 1)),
    ({"type": "Notch", "frequency": 3, "quality": 2}, (s**2 + (3 * W) ** 2) / (s**2 + 1.5 * W * s + (3 * W) ** 2)),
    ({"type": "LowPass", "cutoff": 2, "order": 3}, analog(signal.butter, 3, 2 * W)),
    ({"type": "LowPass", "cutoff": 2, "design": "bessel"}, analog(signal.bessel, 2, 2 * W, norm="mag")),
    ({"type": "HighPass", "cutoff": 1, "order": 3, "design": "chebyshev"}, analog(signal.cheby1, 3, 1, W, "high")),
    ({"type": "BandPass", "low": 1, "high": 3}, analog(signal.butter, 2, [W, 3 * W], "bandpass")),
    ({"type": "BandStop", "low": 1, "high": 3}, analog(signal.butter, 2, [W, 3 * W], "bandstop")),
]


@pytest.mark.parametrize(("block", "system"), CONTINUOUS, ids=[block["type"] for block, _ in CONTINUOUS])
def test_continuous_response(respond, block, system):
    assert_allclose(respond(block, "1 - 3 * t", STEP), control.forced_response(system, T, 1 - 3 * T).outputs, atol=1e-6)


SAMPLED = [
    ({"type": "TransferFunction", "num": [1, 0.5], "den": [2, -1, 0.3]}, ([0, 1, 0.5], [2, -1, 0.3])),
    ({"type": "ZeroPoleGain", "zeros": [0.2], "poles": [0.5], "gain": 2}, ([2, -0.4], [1, -0.5])),
    ({"type": "Derivative", "filter": 0.05}, signal.bilinear([1, 0], [0.05, 1], 100)),
    ({"type": "LeadLag", "lead": 0.5, "lag": 0.1}, signal.bilinear([0.5, 1], [0.1, 1], 100)),
    ({"type": "Notch", "frequency": 10, "quality": 3}, signal.iirnotch(10, 3, 100)),
    ({"type": "LowPass", "cutoff": 10, "order": 3}, signal.butter(3, 10, fs=100)),
    ({"type": "HighPass", "cutoff": 10}, signal.butter(2, 10, "high", fs=100)),
    ({"type": "BandPass", "low": 5, "high": 20}, signal.butter(2, [5, 20], "bandpass", fs=100)),
    ({"type": "BandStop", "low": 5, "high": 20}, signal.butter(2, [5, 20], "bandstop", fs=100)),
]


@pytest.mark.parametrize(("block", "ratio"), SAMPLED, ids=[block["type"] for block, _ in SAMPLED])
def test_sampled_response_of_each_component(respond, block, ratio):
    assert_allclose(respond(block | {"period": 0.01}, SAMPLES), signal.lfilter(*ratio, SAMPLES, axis=0), atol=1e-10)


def test_a_steep_filter_far_below_the_sampling_rate_keeps_its_accuracy(respond):
    values = respond({"type": "LowPass", "cutoff": 0.1, "order": 12, "period": 0.01}, "1", stop=60)
    assert_allclose(values, signal.sosfilt(signal.butter(12, 0.1, fs=100, output="sos"), np.ones(6001)), atol=1e-9)


@pytest.mark.parametrize("period", [None, 0.01])
@pytest.mark.parametrize(
    ("block", "gain"), [({"type": "LowPass", "cutoff": 2, "order": 5}, 1), ({"type": "Derivative", "filter": 0.1}, 0)]
)
def test_a_filter_starts_settled_at_its_initial_input(respond, block, gain, period):
    values = respond(block | {"initial_input": [20, -3], "period": period}, "[20, -3]")
    assert_allclose(values - gain * np.array([20, -3]), 0, atol=1e-9)


def test_sampled_state_space_with_several_inputs_and_outputs(respond):
    a, b, c, d = np.random.default_rng(1).uniform(-0.5, 0.5, size=(4, 2, 2))
    block = {"type": "StateSpace", "A": a, "B": b, "C": c, "D": d, "initial": [1, 2], "period": 0.01}
    assert_allclose(respond(block, SAMPLES), signal.dlsim((a, b, c, d, 0.01), SAMPLES, x0=[1, 2])[1])


def test_pid(respond):
    setpoint, measurement = SAMPLES.T - SAMPLES[:1].T
    z = control.tf([1, 0], 1, 0.01)
    on_error, on_measurement = 2 + 3 * 0.01 / (z - 1), 0.1 * (z - 1) / (0.05 * z - 0.04)
    expected = control.forced_response(on_error, inputs=setpoint - measurement).outputs
    expected -= control.forced_response(on_measurement, inputs=measurement).outputs
    block = {"type": "PID", "kp": 2, "ki": 3, "kd": 0.1, "filter": 0.04}
    assert_allclose(respond(block, setpoint=setpoint, measurement=measurement), expected, atol=1e-12)


@pytest.mark.parametrize("derivative_of", ["measurement", "error"])
def test_continuous_pid_in_a_loop(build, derivative_of):
    pid = {"type": "ContinuousPID", "kp": 30, "ki": 20, "kd": 5, "filter": 0.02, "derivative_of": derivative_of}
    blocks = {"goal": {"type": "Step"}, "pid": pid, "plant": {"type": "StateSpace", **PLANT, "C": [1, 0]}}
    result = build(blocks, ["goal -> pid.setpoint", "plant -> pid.measurement", "pid -> plant"], STEP).run()
    pi, d = 30 + 20 / s, 5 * s / (0.02 * s + 1)
    loop = control.feedback(control.tf(control.ss(A, B, C, 0)), pi + d) * (pi + d if derivative_of == "error" else pi)
    assert_allclose(result["plant"].values, control.step_response(loop, T).outputs, atol=1e-6)


@pytest.mark.parametrize("kind", ["PID", "ContinuousPID"])
def test_the_integral_does_not_wind_up(respond, kind):
    setpoint = {"type": "Step", "at": 0.8, "before": 1, "after": -1}
    values = respond({"type": kind, "kp": 1, "ki": 2, "upper": 1.5}, step=STEP, setpoint=setpoint, measurement="0")
    assert_allclose(values, np.where(T < 0.7995, np.minimum(1 + 2 * T, 1.5), -0.5 - 2 * (T - 0.8)), atol=2.1 * STEP)


@pytest.mark.parametrize("kind", ["PID", "ContinuousPID"])
def test_a_wrapped_pid_sees_no_jump_at_pi(respond, kind):
    block = {"type": kind, "kp": 1, "kd": 1, "filter": 0.02, "wrap": True}
    block |= {"initial_measurement": 3} if kind == "ContinuousPID" else {}
    values = respond(block, step=STEP, setpoint="-3", measurement="wrap(3 + t)")
    assert_allclose(values, 2 * np.pi - 6 - T - (1 - np.exp(-T / 0.02)), atol=0.01)


HELD = control.c2d(control.ss(A, B, C, 0), 0.01)


@pytest.mark.parametrize(
    ("options", "gain"),
    [
        ({}, control.lqr(A, B, np.diag([10, 1]), 0.1)[0]),
        ({"period": 0.01, "discretize": True}, control.dlqr(HELD, np.diag([10, 1]), 0.1)[0]),
        ({"period": 0.01, "A": HELD.A, "B": HELD.B}, control.dlqr(HELD, np.diag([10, 1]), 0.1)[0]),
    ],
)
def test_lqr(respond, options, gain):
    block = {"type": "LQR", **PLANT, "Q": [10, 1], "R": 0.1, "upper": 5} | options
    assert_allclose(respond(block, state=SAMPLES), np.minimum(-SAMPLES @ gain[0], 5))
    assert_allclose(respond(block, state=SAMPLES, setpoint="[1, 0]"), np.minimum(([1, 0] - SAMPLES) @ gain[0], 5))


def test_kalman_filter_gives_the_batch_least_squares_estimate_from_whatever_was_measured(driven):
    a, b, c, d = np.array([[1, 0.1], [-0.2, 0.9]]), np.array([0, 0.1]), np.array([[1, 0], [1, 1]]), np.array([0, 0.5])
    q, r, prior = np.array([[0.02, 0.01], [0.01, 0.03]]), np.array([[0.5, 0.2], [0.2, 0.4]]), np.array([1, -1])
    u, measured = SAMPLES[20:30, 0], SAMPLES[:10].copy()
    measured[2, 0] = measured[5] = measured[9, 1] = np.nan
    block = {"type": "KalmanFilter", "A": a, "B": b, "C": c, "D": d, "Q": q, "R": r}
    result = driven(block | {"initial": prior, "initial_covariance": 4}, u, measurement=measured).run()

    # All ten states are unknowns, and each equation is weighted by its inverse covariance.
    at = np.eye(20).reshape(10, 2, 20)
    equations = [(at[0], prior, 4 * np.eye(2))] + [(at[k + 1] - a @ at[k], b * u[k], q) for k in range(9)]
    for k, seen in enumerate(~np.isnan(measured)):
        equations.append(((c @ at[k])[seen], (measured[k] - d * u[k])[seen], r[seen][:, seen]))
    covariance = np.linalg.inv(sum(h.T @ np.linalg.inv(noise) @ h for h, _, noise in equations))
    state = (covariance @ sum(h.T @ np.linalg.inv(noise) @ y for h, y, noise in equations))[-2:]
    assert_allclose(result["block.state"].values[-1], state)
    assert_allclose(result["block.std"].values[-1], np.sqrt(np.diag(covariance)[-2:]))
    assert_allclose(result["block.filtered"].values[-1], c @ state + d * u[-1])


def test_a_discretized_kalman_filter_settles_at_the_riccati_solution(driven):
    block = {"type": "KalmanFilter", "A": [[0, 1], [0, 0]], "C": [1, 0], "Q": [0, 3], "R": 0.2, "discretize": True}
    result = driven(block | {"period": 0.1}, stop=20, measurement="2 * t").run()
    noise = 3 * np.array([[0.1**3 / 3, 0.1**2 / 2], [0.1**2 / 2, 0.1]])
    predicted = control.dlqe([[1, 0.1], [0, 1]], np.eye(2), C, noise, 0.2)[1]
    corrected = np.linalg.inv(np.linalg.inv(predicted) + C.T @ C / 0.2)
    assert_allclose(result["block.std"].values[-1], np.sqrt(np.diag(corrected)))
    assert_allclose(result["block.state"].values[-1], [40, 2])


def test_a_kalman_filter_takes_a_slow_sample_once(driven):
    block = {"type": "KalmanFilter", "A": 1, "C": 1, "Q": 0, "R": 1, "period": 0.01}
    result = driven(block, measurement={"type": "Noise", "std": 1, "period": 0.25}).run()
    assert result["block.state"].values[-1] == pytest.approx(result["measurement_source"].values.sum() / 6)


def test_lqr_and_kalman_filter_close_a_loop_with_no_delay_between_them(build):
    blocks = {
        "plant": {"type": "StateSpace", **PLANT, "C": [1, 0], "initial": [1, 0]},
        "filter": {"type": "KalmanFilter", **PLANT, "C": [1, 0], "Q": 1, "R": 1, "discretize": True, "period": 0.05},
        "lqr": {"type": "LQR", **PLANT},
    }
    result = build(blocks, ["plant -> filter.measurement", "filter -> lqr", "lqr -> plant, filter.in"], stop=30).run()
    assert abs(result["plant"].values[-1]) < 1e-6


@pytest.mark.parametrize("fastest", [1, 1e4])
def test_a_large_or_stiff_kalman_filter_gathers_noise_as_lyapunovs_equation_says(driven, fastest):
    generator = np.random.default_rng(0)
    a, density = generator.normal(size=(60, 60)) / 50 - np.diag(np.geomspace(1, fastest, 60)), generator.random(60)
    block = {"type": "KalmanFilter", "A": a.tolist(), "C": [1] * 60, "Q": density.tolist(), "R": 1, "discretize": True}
    diagram = driven(block | {"period": 0.5, "initial_covariance": 0}, stop=0.5, measurement="nan * t")
    settled, step = scipy.linalg.solve_continuous_lyapunov(a, -np.diag(density)), scipy.linalg.expm(a * 0.5)
    assert_allclose(diagram.run()["block.std"].values[-1] ** 2, np.diag(settled - step @ settled @ step.T), rtol=1e-9)


DESIGNS = {"butterworth": "butter", "bessel": "bessel_mag", "chebyshev": "cheby1"}
EDGES = {"LowPass": [7], "HighPass": [7], "BandPass": [0.5, 49], "BandStop": [9, 11]}


@pytest.mark.parametrize("kind", EDGES)
def test_every_design_and_order_is_scipys(build, kind):
    edges = dict(zip(["cutoff"] if len(EDGES[kind]) == 1 else ["low", "high"], EDGES[kind], strict=True))
    filters = {
        f"{design}{order}": {"type": kind, "design": design, "order": order, "ripple": 2, "period": 0.01, **edges}
        for design in DESIGNS
        for order in (1, 4, 7)
    }
    result = build(filters | {"u": {"type": "Noise", "std": 1}}, [f"u -> {', '.join(filters)}"], stop=3).run()
    for name, block in filters.items():
        options = {"rp": 2, "btype": kind.lower(), "ftype": DESIGNS[block["design"]], "fs": 100, "output": "sos"}
        sections = signal.iirfilter(block["order"], np.squeeze(EDGES[kind]), **options)
        assert_allclose(result[name].values, signal.sosfilt(sections, result["u"].values), atol=1e-9, err_msg=name)


RETUNED = [
    ({"type": "LowPass", "cutoff": 0.5, "order": 5}, {"cutoff": 2, "design": "bessel"}, 1),
    ({"type": "HighPass", "cutoff": 0.5, "order": 3}, {"cutoff": 2, "design": "chebyshev", "ripple": 3}, 0),
    ({"type": "BandPass", "low": 1, "high": 2, "order": 3}, {"low": 0.3, "high": 4, "design": "bessel"}, 0),
    ({"type": "BandStop", "low": 1, "high": 2, "order": 3}, {"low": 0.3, "high": 4, "design": "bessel"}, 1),
    ({"type": "Notch", "frequency": 1}, {"frequency": 3, "quality": 4}, 1),
    ({"type": "LeadLag", "lead": 1, "lag": 0.2}, {"lead": 0.1, "lag": 0.5}, 1),
    ({"type": "Derivative", "filter": 0.1}, {"filter": 0.5}, 0),
]


@pytest.mark.parametrize("period", [None, 0.001])
@pytest.mark.parametrize(("block", "changes", "gain"), RETUNED, ids=[block["type"] for block, *_ in RETUNED])
def test_retuning_a_running_filter_gives_no_jump(driven, block, changes, gain, period):
    """One component is settled and must stay so. The other moves, and must go on from where it is."""
    diagram = driven(block | {"initial_input": [5, 0], "period": period}, "[5, sin(4 * t)]", STEP, stop=3)
    settings = [(1 + 0.5 * index, f"block.{name}", value) for index, (name, value) in enumerate(changes.items())]
    settled, moving = diagram.run(changes=settings)["block"].values.T
    assert_allclose(settled, 5 * gain, atol=1e-12)
    if block["type"] not in ("LeadLag", "Derivative"):  # theirs is a new gain straight from input to output
        assert np.abs(np.diff(moving)).max() < 0.02 < np.ptp(moving)


def test_coefficients_in_powers_of_one_over_z_get_a_hint(build):
    with pytest.raises(DiagramError, match=r"powers of 1/z.*FIR"):
        build({"f": {"type": "TransferFunction", "num": [0.5, 0.5], "den": 1, "period": 0.01}})


@pytest.mark.parametrize("taps", [[2.0], [0, 1, -3], signal.firwin(501, 0.2)], ids=["one", "late", "long"])
def test_fir(respond, taps):
    before = np.tile([1, -2], (len(taps), 1))
    wanted = signal.lfilter(taps, 1, np.vstack([before, SAMPLES]), axis=0)[len(taps) :]
    block = {"type": "FIR", "coefficients": taps, "initial_input": [1, -2]}
    assert_allclose(respond(block, SAMPLES), wanted, atol=1e-12)


def test_a_missing_sample_passes_through_a_fir_filter(respond):
    values = respond({"type": "FIR", "coefficients": [1, 2]}, [1, np.nan, 3, 4, 5])
    assert_allclose(values, [1, np.nan, np.nan, 10, 13])
