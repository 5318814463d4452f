"""A slow signal in a table of faster rows, where each sample is repeated until the next."""

import numpy as np

_ROWS_COMPARED = 100_000
_FEWEST_EVEN, _FEWEST_UNEVEN = 3, 10
_TOLERANCE = 1e-6


def changes(values: np.ndarray) -> np.ndarray:
    """The rows that differ from the one before."""
    return (
        np.flatnonzero(((values[1:] != values[:-1]) & ~(np.isnan(values[1:]) & np.isnan(values[:-1]))).any(axis=1)) + 1
    )


def held_period(times: np.ndarray, values: np.ndarray) -> float | None:
    """The interval at which held values change, which is NaN if it is uneven. None if they do not look held."""
    rows = changes(values[:_ROWS_COMPARED])
    count = np.isfinite(values[rows]).any(axis=1).sum()
    if count < _FEWEST_EVEN or np.median(np.diff(rows)) < 2:
        return None
    gaps = np.diff(times[rows])
    if (period := gaps.min()) > 0 and np.allclose(gaps / period, np.rint(gaps / period), rtol=0, atol=1e-4):
        # A coarse sensor also repeats itself, but now and then it changes from one row to the next.
        spans_rows = (np.diff(rows)[gaps < 1.5 * period] > 1).any()
        if spans_rows and np.median(gaps) < 1.5 * period:
            return float(period)
    return np.nan if count >= _FEWEST_UNEVEN and np.diff(rows).min() > 1 else None


def rows_every(period: float, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The first row of each period. The periods are in step with the first change."""
    phase = times[next(iter(changes(values)), 0)]
    return np.unique(np.floor((times - phase) / period + _TOLERANCE), return_index=True)[1]
