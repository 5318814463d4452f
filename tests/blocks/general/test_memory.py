"""Holds, delays, sums, hysteresis and scores, against values worked out by hand or by NumPy and SciPy."""

import numpy as np
import pandas as pd
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import cumulative_trapezoid

from seablocks.runner.codegen.program import Request

T = np.linspace(0, 1, 101)
A, B = np.random.default_rng(0).normal(size=(2, 60, 2))
RELAY = {"type": "Relay", "switch_on": 1, "switch_off": -1, "on_value": 5, "off_value": -5}


@pytest.mark.parametrize(
    ("block", "u", "expected"),
    [
        ({"type": "UnitDelay", "initial": 9}, [1, nan, 3, 4], [9, 1, nan, 3]),
        ({"type": "ZeroOrderHold", "period": 2, "offset": 1}, [1, 2, 3, nan, 5, 6], [2, nan, 6]),
        ({"type": "RateLimiter", "rising": 2, "falling": -1}, [5, 5, nan, 5, 0, 3.5], [2, 4, nan, 5, 4, 3.5]),
        ({"type": "RateLimiter", "rising": 2, "initial": "nan"}, [nan, 50, 0, 0], [nan, 50, 48, 46]),
        ({"type": "Backlash", "width": 2}, [0.5, 3, 2, nan, 1, 0, -4], [0, 2, 2, nan, 2, 1, -3]),
        (RELAY, [0, 1, 0, nan, 0, -1, nan, 0.9], [-5, 5, 5, nan, 5, -5, nan, -5]),
        (RELAY | {"initially_on": True}, [0, -2], [5, -5]),
        ({"type": "Unwrap"}, [nan, 3, nan, -3], [nan, 3, nan, 2 * np.pi - 3]),
        ({"type": "Unwrap"}, 4 * A, np.unwrap(4 * A, axis=0)),
        ({"type": "DiscreteIntegrator", "gain": 2, "initial": 1, "upper": 6}, [1, 2, 3, -1, 0], [1, 3, 6, 6, 4]),
        ({"type": "DiscreteIntegrator", "method": "backward"}, A, A.cumsum(axis=0)),
        (
            {"type": "DiscreteIntegrator", "method": "trapezoidal"},
            A,
            cumulative_trapezoid(np.vstack([[0, 0], A]), axis=0),
        ),
        ({"type": "MovingAverage", "length": 1}, A, A),
        ({"type": "MovingAverage", "length": 7}, A, pd.DataFrame(A).rolling(7, min_periods=1).mean()),
        ({"type": "MovingAverage", "length": 2}, [2, 4, nan, 6, 8, inf, 1, 3], [2, 3, nan, nan, 7, nan, nan, 2]),
        ({"type": "MovingAverage", "length": 2, "skip_nan": True}, [nan, 4, nan, nan, 8, 2], [nan, 4, 4, nan, 8, 5]),
        ({"type": "MovingAverage", "length": 2, "period": 2, "offset": 1}, range(8), [1, 2, 4, 6]),
    ],
)
def test_samples(respond, block, u, expected):
    assert_allclose(respond(block, u, step=1), expected, atol=1e-13)


def test_a_moving_average_forgets_the_rounding_of_a_spike(respond):
    assert_array_equal(respond({"type": "MovingAverage", "length": 3}, [1, 1e20, *[1] * 10])[6:], 1)


def test_a_long_window_or_table_compiles_to_little_more_code_than_a_short_one(driven):
    def lines(block, overrides):
        plan = driven(block, "sin(t)").planner.plan(overrides)
        return plan.program(Request(plan.model.record, {})).source.text.count("\n")

    def table(size):
        points = np.arange(size, dtype=float)
        return lines({"type": "Lookup", "breakpoints": points, "values": points}, {"block.values": -points})

    short, long = (lines({"type": "MovingAverage", "length": length}, {}) for length in (10, 100_000))
    assert long == short
    assert table(900) < 1.5 * table(90)


def test_integrator_with_limits(respond):
    values = respond(
        {"type": "Integrator", "initial": 1, "upper": 1.5}, {"type": "Step", "at": 0.6, "before": 2, "after": -1}
    )
    assert_allclose(values, np.interp(T, [0, 0.25, 0.6, 1], [1, 1.5, 1.5, 1.1]))


@pytest.mark.parametrize("kind", ["Integrator", "DiscreteIntegrator"])
def test_reset(respond, kind):
    values = respond({"type": kind, "initial": 1}, [2] * 6, step=1, reset=[0, 0, 1, 0, 0, 0])
    assert_allclose(values, [1, 3, 5, 1, 3, 5])


def test_delay(respond):
    assert_allclose(respond({"type": "Delay", "by": 0.255, "initial": -1}, "t"), np.where(T > 0.255, T - 0.255, -1))
    assert_array_equal(respond({"type": "Delay", "by": 0.02}, [1, nan, 3, 4, 5])[-3:], [1, nan, 3])


def test_variable_delay_of_a_continuous_signal(respond):
    by = np.clip(T**2, 0.01, 0.5)
    values = respond({"type": "VariableDelay", "longest": 0.5, "initial": -1}, "3 * t", by="t^2")
    assert_allclose(values, np.where(by <= T, 3 * (T - by), -1), atol=1e-12)


def test_variable_delay_moves_a_held_signals_jumps_to_other_ticks(respond):
    counter = {"type": "PRBS", "order": 2, "period": 3}  # 1, 1, -1
    values = respond({"type": "VariableDelay", "longest": 4}, counter, step=1, stop=11, by="nan if t == 11 else 1.5")
    assert_array_equal(values, [0, 0, 1, 1, 1, 1, 1, 1, -1, -1, -1, nan])


@pytest.mark.parametrize(
    ("kind", "score"),
    [
        ("RMSE", lambda error, truth, axis: np.sqrt(np.nanmean(error**2, axis))),
        ("MAE", lambda error, truth, axis: np.nanmean(abs(error), axis)),
        ("R2", lambda error, truth, axis: 1 - np.nanmean(error**2, axis) / np.nanvar(truth, axis)),
        ("VAF", lambda error, truth, axis: 100 * (1 - np.nanvar(error, axis) / np.nanvar(truth, axis))),
    ],
)
@pytest.mark.parametrize("pooled", [True, False])
def test_scores_leave_out_nan(respond, kind, score, pooled):
    estimate = np.where(B > 1, nan, A + B / 3 + 0.2)
    expected = score(estimate - A, np.where(B > 1, nan, A), None if pooled else 0)
    assert_allclose(respond({"type": kind, "pooled": pooled}, estimate=estimate, truth=A)[-1], expected)
