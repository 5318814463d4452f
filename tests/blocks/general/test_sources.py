import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats

T = np.linspace(0, 1, 101)
TICKS = np.arange(101)


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ({"type": "Clock"}, T),
        ({"type": "Step", "at": 0.07, "before": -1, "after": 2}, np.where(TICKS >= 7, 2, -1)),
        ({"type": "Step", "at": 0.071}, TICKS >= 8),
        ({"type": "Sine", "frequency": 2, "amplitude": 3, "phase": "pi / 2"}, 3 * np.cos(4 * np.pi * T)),
        ({"type": "Ramp", "slope": 2, "at": 0.25, "initial": 1}, np.interp(T, [0.25, 1], [1, 2.5])),
        ({"type": "Pulse", "period": 0.1, "duty": 0.3, "at": 0.15}, (TICKS >= 15) & ((TICKS - 15) % 10 < 3)),
        ({"type": "Pulse", "period": 0.025, "amplitude": 2, "bias": -1}, np.resize([1, 1, -1, 1, -1], 101)),
        ({"type": "Pulse", "period": 0.1, "duty": 1}, np.ones(101)),
        ({"type": "Table", "times": [0.1, 0.5, 0.7], "values": [1, 3, 0]}, np.interp(T, [0.1, 0.5, 0.7], [1, 3, 0])),
        (
            {"type": "Table", "times": [0, 0.1, 0.4], "values": [-1, 1, -1], "repeat": True},
            signal.sawtooth(2 * np.pi * T / 0.4, 0.25),
        ),
        (
            {"type": "Table", "times": [0, 0.07, 0.1], "values": [4, 5, 6], "interpolate": False, "repeat": True},
            np.where(TICKS % 10 < 7, 4, 5),
        ),
        ({"type": "Table", "times": [0, 1], "values": [[0, 1], [2, 0]]}, np.column_stack([2 * T, 1 - T])),
    ],
)
def test_waveforms(respond, block, expected):
    assert_allclose(respond(block), expected, atol=1e-12)


def test_constant(respond):
    assert_array_equal(respond({"type": "Constant", "value": [1, "nan"]})[-1], [1, np.nan])


@pytest.mark.parametrize("sweep", ["linear", "logarithmic"])
def test_chirp(respond, sweep):
    block = {"type": "Chirp", "start_frequency": 1, "end_frequency": 9, "duration": 0.8, "sweep": sweep}
    assert_allclose(respond(block), signal.chirp(T, 1, 0.8, 9, sweep, phi=-90), atol=1e-12)


def test_prbs_has_the_autocorrelation_of_a_maximum_length_sequence(respond):
    values = respond({"type": "PRBS", "order": 5, "amplitude": 2, "bias": 1, "period": 0.02}, stop=1.22)
    signs = (values[:31] - 1) / 2
    assert_array_equal([signs @ np.roll(signs, shift) for shift in range(31)], [31] + [-1] * 30)
    assert_array_equal(values[31:], values[:31])


@pytest.mark.parametrize(
    ("block", "law"),
    [
        ({"type": "Noise", "std": 2, "mean": 1}, stats.norm(1, 2)),
        ({"type": "Noise", "density": 0.3}, stats.norm(0, 3)),
        ({"type": "UniformNoise", "lower": 2, "upper": 5}, stats.uniform(2, 3)),
    ],
)
def test_white_noise(respond, block, law):
    first, second = respond(block | {"size": 2}, stop=200).T
    assert stats.kstest(first, law.cdf).pvalue > 1e-3
    assert abs(np.corrcoef([first[1:], first[:-1], second[1:]]) - np.eye(3)).max() < 0.03


@pytest.mark.parametrize("period", [0.01, 0.1])
def test_gauss_markov_has_its_spread_and_correlation_at_any_period(respond, period):
    block = {"type": "GaussMarkov", "std": 2, "time_constant": 0.2, "mean": 5, "period": period}
    values, apart = respond(block, stop=4000), round(0.2 / period)
    assert (values.mean(), values.std()) == pytest.approx((5, 2), rel=0.02)
    assert np.corrcoef(values[apart:], values[:-apart])[0, 1] == pytest.approx(np.exp(-1), abs=0.02)


def test_gauss_markov_starts_from_its_long_run_spread_unless_told(respond, driven):
    block = {"type": "GaussMarkov", "std": 2, "time_constant": 100}
    starts = driven(block, stop=0, sections={"report": {"y": "block"}}).batch(runs=2000).table["y"]
    assert stats.kstest(starts, stats.norm(0, 2).cdf).pvalue > 1e-3
    assert_allclose(respond(block | {"std": 0, "initial": 3, "mean": 1}), 1 + 2 * np.exp(-T / 100))


@pytest.mark.parametrize(
    "block",
    [
        {"type": "Step", "at": 0.5},
        {"type": "Pulse", "period": 0.1, "duty": 0.35},
        {"type": "PRBS"},
        {"type": "Noise", "std": 1},
        {"type": "UniformNoise"},
        {"type": "GaussMarkov", "std": 1, "time_constant": 1},
        {"type": "Table", "times": [0, 0.333], "values": [1, 2], "interpolate": False},
    ],
)
def test_jumps_are_held_through_a_named_solvers_stages(driven, block):
    result = driven({"type": "Integrator"}, block).run({"time.solver": "rk4"})
    assert_allclose(np.diff(result["block"].values), 0.01 * result["in_source"].values[:-1], atol=1e-14)


def test_smooth_sources_are_read_at_each_stage(respond):
    assert_allclose(respond({"type": "Integrator"}, {"type": "Ramp"}), T**2 / 2, atol=1e-14)
    assert_allclose(respond({"type": "Integrator"}, {"type": "Table", "times": [0, 1], "values": [0, 1]}), T**2 / 2)


def test_replay_holds_or_interpolates(respond, tmp_path):
    (tmp_path / "log.csv").write_text("time,y\n0,1\n0.25,3\n1,\n")
    block = {"type": "Replay", "file": "log.csv", "columns": "y"}
    assert_array_equal(respond(block), [1, 3, np.nan])
    assert_allclose(respond(block | {"interpolate": True})[:26], 1 + 8 * T[:26])
