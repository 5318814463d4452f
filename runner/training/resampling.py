"""From signals at their own times to a row a ping."""

import numpy as np

from ...blocks.estimators.pings import pool_imu
from .batches import Track
from .sources import WIDTHS, Recording

_SLACK = 1e-6  # of a period, as in the simulator's clock
_JITTER = 0.1  # by which a log's usual interval may exceed the period


def _samples(recording: Recording, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A signal without its empty rows, of which a log with mixed rates has many."""
    if name not in recording.signals:
        raise ValueError(f"the network needs `{name}`, and the recipe does not say where to find it")
    times, values = recording.signals[name]
    values = values.reshape(len(times), -1)
    if values.shape[1] != WIDTHS[name]:
        raise ValueError(f"{recording.name}: {name} must have {WIDTHS[name]} columns, not {values.shape[1]}")
    values = np.where(np.isfinite(values), values, np.nan)
    filled = ~np.isnan(values).all(axis=1)
    if len(np.unique(times[filled])) < 2:
        raise ValueError(f"{recording.name}: {name} has fewer than two samples")
    return times[filled], values[filled]


def usual_interval(recording: Recording, name: str) -> float:
    return float(np.median(np.diff(np.unique(_samples(recording, name)[0]))))


def _latest(times: np.ndarray, values: np.ndarray, at: np.ndarray, lifetime: float) -> np.ndarray:
    """The latest row at each time, or NaN where that is `lifetime` old: a gap is not filled with stale data."""
    at = at + _SLACK * lifetime
    rows = np.searchsorted(times, at, side="right") - 1
    return np.where(((rows >= 0) & (at - times[rows] < lifetime))[..., None], values[rows], np.nan)


def to_track(recording: Recording, directions: np.ndarray, period: float, imu_seconds: float, imu_bins: int) -> Track:
    leader = "beams" if "beams" in recording.signals else "velocity"
    if (interval := usual_interval(recording, leader)) > period * (1 + _JITTER):
        raise ValueError(f"{recording.name}: {leader} comes every {interval:g} s, but the dvl's period is {period:g} s")
    times, _ = _samples(recording, leader)
    grid = times[0] + period * np.arange(int((times[-1] - times[0]) / period + _SLACK) + 1)
    # Every signal is read at the moment of the ping itself, which in a log is seldom on the grid.
    stamps = _latest(times, times[:, None], grid, period)[:, 0]
    pings = np.where(np.isnan(stamps), grid, stamps)

    def pooled(name: str) -> np.ndarray:
        step = usual_interval(recording, name)
        count = imu_bins * max(round(imu_seconds / step / imu_bins), 1)
        ages = np.arange(count)[::-1] * imu_seconds / count
        return pool_imu(_latest(*_samples(recording, name), pings[:, None] - ages, 2 * step), imu_bins)

    imu = np.concatenate([pooled("accel"), pooled("gyro")], axis=2) if imu_bins else np.empty((len(pings), 0, 6))
    velocity = _latest(*_samples(recording, "velocity"), pings, period)
    if not np.isfinite(velocity).all(axis=1).any():
        raise ValueError(f"{recording.name}: no ping has a velocity")
    if leader == "velocity":
        return Track(velocity, imu)
    return Track(velocity, imu, _latest(*_samples(recording, "beams"), pings, period) - velocity @ directions.T)
