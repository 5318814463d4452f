"""Settings for the classical baseline, so that it learns from the same missions as the networks."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import lfilter

from ...blocks.marine.dvl import DVL
from ...blocks.marine.snapir_data import load_mission

_CORRELATION_TIMES = np.geomspace(0.5, 500, 61)


def fit_kalman(missions: Sequence[int]) -> dict[str, list[float]]:
    """BeamKalman's parameters: the missions' mean and spread, and the correlation times that give the least error."""
    velocity, dvl = (
        np.stack([load_mission(number).velocity for number in missions]),
        DVL.model_validate({"preset": "snapir"}),
    )
    mean, spread = velocity.mean(axis=(0, 1)), velocity.std(axis=(0, 1))
    noise = dvl.noise * np.linalg.norm(np.linalg.pinv(dvl.directions), axis=1)
    times = [
        min(_CORRELATION_TIMES, key=lambda time: _square_error((velocity - mean)[..., axis], noise[axis], time))
        for axis in range(3)
    ]
    return {"mean": mean.tolist(), "spread": spread.tolist(), "correlation_time": np.array(times).tolist()}


def _square_error(excursions: np.ndarray, noise: float, correlation_time: float) -> float:
    """That of the settled filter on one axis at 1 Hz: its lag behind the truth, plus the noise that it lets through."""
    kept = np.exp(-1 / correlation_time)
    growth = (1 - kept**2) * excursions.var()
    half = (growth - (1 - kept**2) * noise**2) / 2
    predicted = half + np.sqrt(half**2 + growth * noise**2)  # the root of the Riccati equation
    gain = predicted / (predicted + noise**2)
    pole = (1 - gain) * kept
    lag = lfilter([gain], [1, -pole], excursions, axis=1) - excursions
    return float(np.mean(lag**2) + (gain * noise) ** 2 / (1 - pole**2))
