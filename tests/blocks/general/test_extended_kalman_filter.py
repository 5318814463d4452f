import numpy as np
import pytest
from numpy.testing import assert_allclose

from seablocks.blocks.maths import jacobian
from seablocks.runner import DiagramError, load

EKF = {"type": "ExtendedKalmanFilter"}


def test_it_agrees_with_the_textbooks_filter_on_derivatives_taken_by_hand(driven):
    """A unicycle, with a range at every third sample and a bearing that crosses pi and is sometimes lost."""
    random, count = np.random.default_rng(0), 30
    speed = 1 + random.random(count)
    bearings = np.angle(np.exp(1j * (np.pi + 0.1 * random.normal(size=count))))
    bearings[[4, 9]] = np.nan
    block = EKF | {
        "discrete": True,
        "inputs": ["speed"],
        "equations": {"p'": "p + 0.1 * speed * way", "a'": "a", "way": "[cos(a), sin(a)]"},
        "measurements": {"range": "norm(p)", "bearing": "atan2(p[1], p[0])"},
        "angles": ["bearing"],
        "initial": {"p": [-5, 0.1], "a": 1},
        "initial_covariance": {"p": [[2, 0.5], [0.5, 1]]},
        "Q": {"p": [0.01, 0.02], "a": 0.003},
        "R": {"range": 0.5, "bearing": 0.01},
    }
    slow = {"type": "Noise", "std": 1, "mean": 5, "period": 0.03}
    result = driven(block | {"period": 0.01}, speed=speed, range=slow, bearing=bearings).run()
    ranges = result["range_source"].values

    x, p = np.array([-5, 0.1, 1]), np.array([[2, 0.5, 0], [0.5, 1, 0], [0, 0, 1]])
    for k in range(count):
        r, seen = np.hypot(*x[:2]), np.array([k % 3 == 0, not np.isnan(bearings[k])])
        h = np.array([[x[0] / r, x[1] / r, 0], [-x[1] / r**2, x[0] / r**2, 0]])[seen]
        turn = (bearings[k] - np.arctan2(x[1], x[0]) + np.pi) % (2 * np.pi) - np.pi
        gain = p @ h.T @ np.linalg.inv(h @ p @ h.T + np.diag(np.array([0.5, 0.01])[seen]))
        x, p = x + gain @ np.array([ranges[k // 3] - r, turn])[seen], p - gain @ h @ p
        assert_allclose([*result["block.p"].values[k], result["block.a"].values[k]], x, rtol=1e-10)
        assert_allclose(result["block.covariance"].values[k], p, atol=1e-12)
        north, east = 0.1 * speed[k] * np.array([np.cos(x[2]), np.sin(x[2])])
        f = np.array([[1, 0, -east], [0, 1, north], [0, 0, 1]])
        x, p = x + np.array([north, east, 0]), f @ p @ f.T + np.diag([0.01, 0.02, 0.003])


def test_prediction_follows_the_closed_forms_of_mean_and_variance(driven):
    """y' = -y^2 from 1, and an Ornstein-Uhlenbeck process. The silent sensor has no slope where the state is."""
    block = EKF | {
        "equations": {"y'": "-y^2", "z'": "-2 * z"},
        "measurements": {"silent": "sqrt(z)"},
        "initial": {"y": 1},
        "initial_covariance": {"z": 0},
        "Q": {"z": 3},
        "R": {"silent": 1},
    }
    result = driven(block, silent="nan * t").run()
    t = result["block.y"].time
    assert_allclose(result["block.y"].values, 1 / (1 + t), rtol=1e-8)
    assert_allclose(result["block.std"].values[:, 0], 1 / (1 + t) ** 2, rtol=1e-7)
    assert_allclose(result["block.std"].values[:, 1] ** 2, 0.75 * (1 - np.exp(-4 * t)), rtol=2e-4)


def test_a_jacobian_on_plain_numbers():
    found = jacobian(lambda x: np.stack([x[0] * x[1], np.sin(x[1]), x[0]]), np.array([200.0, 0.5]))
    assert_allclose(found, [[0.5, 200], [0, np.cos(0.5)], [1, 0]], rtol=1e-8)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"R": {}}, "R lacks the noise of the measurement z"),
        ({"R": {"z": 0}}, "positive definite"),
        ({"R": {"z": [1, 2]}}, "R of z must be a number, a diagonal of 1"),
        ({"Q": {"yy": 1}}, "Did you mean 'y'"),
        ({"Q": {"y": -1}}, "positive semidefinite"),
        ({"angles": ["y"]}, "'y' is not a measurement"),
        ({"measurements": {"z": "w"}}, "in measurements, 'w' is not defined"),
        ({"measurements": {"z": "[y, y]"}}, "has 1 values, but the formula for it gives 2"),
        ({"equations": {"y'": "w"}}, "in the equation for y', 'w' is not defined"),
        ({"equations": {"y'": "[1, 2]"}}, "its entry under initial"),
        ({"equations": {"y'": 0, "std'": 0}}, "cannot be called std"),
    ],
)
def test_mistakes(driven, changes, words):
    with pytest.raises(DiagramError, match=words):
        driven(EKF | {"equations": {"y'": 0}, "measurements": {"z": "y"}, "R": {"z": 1}} | changes, z="1")


def test_the_quadrotor_flies_its_circle_and_knows_its_error():
    result = load("quadrotor").run()
    estimate, std = result["ekf.position"], result["ekf.std[:3]"].values
    truth = result["body.position"].values[::2]
    assert np.mean(((estimate.values - truth) / std) ** 2) == pytest.approx(1, abs=0.4)
    assert result.report["position_error"] < 0.3 / 2  # half of the GPS's own
    assert np.linalg.norm(truth - result["goal"].values[::2], axis=1).max() < 2.5
