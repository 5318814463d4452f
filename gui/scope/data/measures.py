"""Statistics and spectra of a stretch of samples. NaN is no measurement, and is left out."""

from typing import NamedTuple

import numpy as np

MOST_IN_SPECTRUM = 2**20
_FEWEST_IN_SPECTRUM = 8


class Statistics(NamedTuple):
    lowest: float = np.nan
    highest: float = np.nan
    mean: float = np.nan
    rms: float = np.nan
    deviation: float = np.nan


def statistics(values: np.ndarray) -> Statistics:
    values = values[~np.isnan(values)]
    if not len(values):
        return Statistics()
    with np.errstate(all="ignore"):
        mean, deviation = values.mean(), values.std()
        return Statistics(values.min(), values.max(), mean, np.hypot(mean, deviation), deviation)


def spectrum(time: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies above zero, and the amplitude of a sine at each, through a Hann window.

    Gaps and uneven times are interpolated onto an even grid.
    """
    time, values = time[-MOST_IN_SPECTRUM:], values[-MOST_IN_SPECTRUM:]
    is_known = np.isfinite(values)
    if is_known.sum() < _FEWEST_IN_SPECTRUM:
        return np.empty(0), np.empty(0)
    grid, step = np.linspace(time[0], time[-1], len(time), retstep=True)
    even, window = np.interp(grid, time[is_known], values[is_known]), np.hanning(len(grid))
    with np.errstate(all="ignore"):
        amplitudes = np.abs(np.fft.rfft((even - np.average(even, weights=window)) * window)) * 2 / window.sum()
    return np.fft.rfftfreq(len(grid), float(step))[1:], amplitudes[1:]
