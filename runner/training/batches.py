"""From recorded tracks to the arrays a network is trained and scored on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...blocks.estimators.pings import complete_ping
from .settings import Augmentation

SMALLEST_SCALE = 1e-3  # keeps a channel that never moves in the training data from being divided by zero


class Track(NamedTuple):
    """One mission, log or run: a row a ping. A batch is a Track with a leading axis of windows."""

    velocity: np.ndarray  # (pings, 3), the truth; NaN where unknown
    imu: np.ndarray  # (pings, bins, 6)
    beam_errors: np.ndarray | None = None  # (pings, 4), of measured beams; without them, errors are drawn


class Sensor(NamedTuple):
    directions: np.ndarray
    period: float
    bias: np.ndarray | float
    scale_factor: np.ndarray | float
    noise: np.ndarray | float

    @property
    def usual_noise(self) -> float:
        return max(float(np.mean(self.noise)), SMALLEST_SCALE)


class Batch(NamedTuple):
    beams: np.ndarray
    usable: np.ndarray
    imu: np.ndarray
    velocity: np.ndarray  # NaN where a ping is not to be scored


def draw_windows(tracks: Sequence[Track], windows: int, pings: int, pace: float, random: np.random.Generator) -> Track:
    lengths = np.array([len(track.velocity) for track in tracks])
    pings = min(pings, lengths.min())
    chosen = random.choice(len(tracks), windows, p=lengths / lengths.sum())
    strides = np.minimum(random.lognormal(0, pace * _every_other(windows)), (lengths[chosen] - 1) / (pings - 1))
    # Starts are drawn beyond both ends and clipped, or a track's first and last pings would seldom be seen.
    last = np.floor(lengths[chosen] - 1 - strides * (pings - 1) + 1e-9)
    starts = random.integers(-(pings // 4), last + pings // 4 + 1).clip(0, last)
    times = starts[:, None] + strides[:, None] * np.arange(pings)

    def cut(field: str, rows: np.ndarray) -> np.ndarray:
        pairs = zip(chosen, rows.astype(int), strict=True)
        return np.stack([getattr(tracks[index], field).take(row, axis=0, mode="clip") for index, row in pairs])

    velocity, imu = cut("velocity", times), cut("imu", times)
    if pace:
        velocity += (times % 1)[..., None] * (cut("velocity", times + 1) - velocity)
        imu += (times % 1)[..., None, None] * (cut("imu", times + 1) - imu)
        imu[..., 3:] *= strides[:, None, None, None]
    imu[:, 0] = np.nan  # every window is a cold start, at which the IMU has no history
    return Track(velocity, imu, None if tracks[0].beam_errors is None else cut("beam_errors", times))


def joined(first: Track, second: Track) -> Track:
    """Two batches of windows as one."""
    pairs = zip(first, second, strict=True)
    return Track._make(None if a is None or b is None else np.concatenate([a, b]) for a, b in pairs)


def vary_motion(windows: Track, changes: Augmentation, period: float, random: np.random.Generator) -> Track:
    velocity, imu, count = windows.velocity, windows.imu.copy(), len(windows.velocity)
    if changes.mirror:
        side = random.choice([-1.0, 1.0], (count, 1, 1))
        velocity = velocity * np.where([0, 1, 0], side, 1)
        imu[..., 1::2] *= side[..., None]  # sway, roll and yaw
    if changes.amplitude:
        usual = np.median(np.nan_to_num(velocity), axis=1, keepdims=True)
        velocity = usual + (velocity - usual) * random.lognormal(
            0, changes.amplitude * _every_other(count)[:, None, None], (count, 1, 3)
        )
    velocity = velocity + random.normal(0, changes.offset, (count, 1, 3))
    if changes.current and imu.size:
        heading = np.nancumsum(imu[..., 5].mean(axis=2), axis=1) * period + random.uniform(0, 2 * np.pi, (count, 1))
        direction = np.stack([np.cos(heading), -np.sin(heading), np.zeros_like(heading)], axis=2)
        velocity = velocity + random.normal(0, changes.current, (count, 1, 1)) * direction
    imu[..., :3] += random.normal(0, changes.accel_bias, (count, 1, 1, 3))
    return windows._replace(velocity=velocity, imu=imu)


def measure(windows: Track, sensor: Sensor, changes: Augmentation, random: np.random.Generator) -> np.ndarray:
    """The beams of each window, with errors, outliers and losses."""
    beams = windows.velocity @ sensor.directions.T
    count, pings, _ = beams.shape
    if windows.beam_errors is None:
        noise = sensor.noise * changes.noise_factor ** (random.random((count, 1, 1)) ** 2)
        beams = beams * (1 + sensor.scale_factor) + sensor.bias + noise * random.standard_normal(beams.shape)
    else:
        beams = beams + windows.beam_errors

    def struck(probability: float) -> np.ndarray:
        return random.random(beams.shape) < probability * (random.random((count, 1, 1)) < 0.25)

    if changes.outliers:
        beams += struck(changes.outliers) * random.uniform(-1, 1, beams.shape)
    if changes.lost_beams:
        beams[struck(changes.lost_beams)] = np.nan
    for window in np.flatnonzero(random.random(count) < changes.outages):
        start = random.integers(pings)
        beams[window, start : start + random.integers(pings // 3 + 1)] = np.nan
    return beams


def present(windows: Track, beams: np.ndarray, directions: np.ndarray, coasts: bool) -> Batch:
    """What the block would show its network."""
    beams, usable = complete_ping(beams, directions)
    if coasts or usable.all():
        return Batch(beams, usable, windows.imu, windows.velocity)
    # The block skips unusable pings, so here they move to the end of their window, unscored.
    order = np.arange(len(beams))[:, None], np.argsort(-usable[..., 0], axis=1, kind="stable")
    return Batch(*(array[order] for array in (beams, usable, windows.imu, np.where(usable, windows.velocity, np.nan))))


def _every_other(windows: int) -> np.ndarray:
    """Distortions that no vehicle would quite produce leave half of the windows as they were recorded."""
    return np.arange(windows) % 2
