"""Made-up motions, from which VelocityNet learns when not to rely on its vehicle's habits."""

import numpy as np
from scipy.signal import lfilter

from .batches import Sensor, Track

_WAVE_COMPONENTS = 8


def make_unfamiliar(windows: Track, sensor: Sensor, random: np.random.Generator) -> Track:
    """The windows with another speed and direction, and with waves and other changes added by chance."""
    count, pings, _ = windows.velocity.shape

    def sometimes(chance: float) -> np.ndarray:
        return random.random((count, 1, 1)) < chance

    def size() -> np.ndarray:
        """From below the noise up to 0.8 m/s, and differing by axis."""
        smallest = min(sensor.usual_noise / 2, 0.1)
        return _log_uniform(smallest, 0.8, (count, 1, 1), random) * random.lognormal(0, 0.4, (count, 1, 3))

    recorded = np.nan_to_num(windows.velocity)
    fastest = max(1.5 * np.abs(recorded).max(), 2.0)
    steady = fastest * random.random((count, 1, 1)) ** 2 * random.normal(0, [0.6, 0.5, 0.15], (count, 1, 3))
    turn = random.uniform(-np.pi, np.pi, (count, 1)) * sometimes(0.7)[..., 0]
    is_recorded = sometimes(0.35)
    velocity = np.where(is_recorded, _turned(windows.velocity, turn), steady * sometimes(0.8))
    waves = sometimes(0.5) * size() * _waves(count, pings, sensor.period, random)
    wander = sometimes(0.45) * size() * [1, 1, 0.6] * _wander(count, pings, sensor.period, random)
    steps = sometimes(0.3) * size() * [2, 1, 0.5] * _steps(count, pings, sensor.period, random)
    weaving = sometimes(0.25) * size() * [1, 1, 0.4] * _weaving(count, pings, sensor.period, random)
    added = waves + wander + steps + weaving

    # The IMU may or may not agree with the beams: it can be mounted otherwise, and a steady one may stand in for it.
    imu = windows.imu.copy()
    if imu.size:
        at_rest = np.nanmedian(imu, axis=(0, 1, 2)) * [0, 0, 1, 0, 0, 0]
        imu = at_rest + (imu - at_rest) * np.where(is_recorded | sometimes(0.4), 1.0, 0.0)[..., None]
        felt = sometimes(0.7) * np.diff(added, axis=1, prepend=added[:, :1]) / sensor.period
        imu[..., :3] += felt[:, :, None]
        # Rolling, pitching and yawing, in radians, about a list and a trim. Gravity then shows on the level axes.
        sway = _waves(count, pings, sensor.period, random) + random.standard_normal((count, 1, 3))
        angles = sometimes(0.5) * _log_uniform(0.01, 0.25, (count, 1, 3), random) * sway
        imu[..., :2] += (at_rest[2] * angles[..., 1::-1] * [-1, 1])[:, :, None]
        imu[..., 3:] += np.diff(angles, axis=1, prepend=angles[:, :1])[:, :, None] / sensor.period
        imu[..., 5] += sometimes(0.2) * random.normal(0, 0.2, (count, 1, 1))
    return windows._replace(velocity=velocity + added, imu=imu)


def _log_uniform(low: float, high: float, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    return np.exp(random.uniform(np.log(low), np.log(high), shape))


def _turned(velocity: np.ndarray, angles: np.ndarray) -> np.ndarray:
    level = (velocity[..., 0] + 1j * velocity[..., 1]) * np.exp(1j * angles)
    return np.stack([level.real, level.imag, velocity[..., 2]], axis=2)


def _waves(count: int, pings: int, period: float, random: np.random.Generator) -> np.ndarray:
    """Circles in a vertical plane, of unit size, from a regular swell to a broad spectrum."""
    peak = 2 * np.pi / _log_uniform(2.5, 20, (count, 1, 1), random)
    rates = peak * random.lognormal(0, 0.35 * random.random((count, 1, 1)) ** 2, (count, 1, _WAVE_COMPONENTS))
    phases = rates * period * np.arange(pings)[:, None] + random.uniform(0, 2 * np.pi, rates.shape)
    orbit = np.exp(1j * phases).sum(axis=2) / np.sqrt(_WAVE_COMPONENTS)
    lags = np.exp(1j * random.normal([0, 0, np.pi / 2], 0.7, (count, 1, 3)))
    along = (orbit[..., None] * lags).real * np.where(random.random((count, 1, 1)) < 0.8, [1, 1, 1], [1, 1, 0.1])
    heading = random.uniform(0, 2 * np.pi, (count, 1))
    return _turned(along * [1.3, 0.5, 1], heading)


def _weaving(count: int, pings: int, period: float, random: np.random.Generator) -> np.ndarray:
    """A slow sine of its own on each axis."""
    rates = 2 * np.pi / _log_uniform(10, 120, (count, 1, 3), random)
    return np.sin(rates * period * np.arange(pings)[:, None] + random.uniform(0, 2 * np.pi, rates.shape))


def _eased(inputs: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Each window through a first-order lag of its own."""
    return np.stack([lfilter([1 - each], [1, -each], rows, axis=0) for rows, each in zip(inputs, kept, strict=True)])


def _wander(count: int, pings: int, period: float, random: np.random.Generator) -> np.ndarray:
    """A Gauss-Markov process of unit size, rough or smooth."""
    kept = np.exp(-period / _log_uniform(2, 100, (count,), random))
    shocks = random.standard_normal((count, pings, 3)) * np.sqrt((1 + kept) / (1 - kept))[:, None, None]
    return _eased(_eased(shocks, kept), kept ** _log_uniform(1, 1000, (count,), random))


def _steps(count: int, pings: int, period: float, random: np.random.Generator) -> np.ndarray:
    """A few changes of about unit size, each over some seconds."""
    jumps = (random.random((count, pings, 1)) < 2 / pings) * random.standard_normal((count, pings, 3))
    return _eased(np.cumsum(jumps, axis=1), np.exp(-period / _log_uniform(0.3, 15, (count,), random)))
