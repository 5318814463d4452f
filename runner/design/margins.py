"""A loop's stability margins, from its frequency response.

python-control finds them from polynomials, which lose their digits when sampling is fast or a delay adds many states.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

_NOISE = 1e-12


class Margins(NamedTuple):
    """Where a loop crosses over several times, the smallest of each. With no crossing, infinity at NaN rad/s."""

    gain: float
    """The factor on the loop's gain that brings it to the edge of stability."""
    phase: float
    """In degrees."""
    phase_crossover: float
    """Where the phase is -180 degrees, in rad/s."""
    gain_crossover: float
    """Where the gain is 1, in rad/s."""
    delay: float
    """The added delay, in seconds, that brings the loop to the edge of stability; zero if it is past that."""
    is_stable: bool
    """Whether no pole of the closed loop grows. If one does, the margins say little."""


def _roots(function: Callable[[Any], Any], grid: np.ndarray, values: np.ndarray) -> list[float]:
    changes = np.flatnonzero((values[:-1] * values[1:] <= 0) & (np.abs(values[:-1] - values[1:]) > _NOISE))
    return [float(brentq(function, grid[i], grid[i + 1], xtol=1e-300, rtol=1e-14, disp=False)) for i in changes]  # pyright: ignore[reportArgumentType]


def find_margins(response: Callable[[Any], Any], grid: np.ndarray, dt: float, is_stable: bool) -> Margins:
    gains = response(grid)
    unity = np.array(_roots(lambda omega: np.abs(response(omega)) - 1, grid, np.abs(gains) - 1))
    phases = np.remainder(np.angle(response(unity), deg=True), 360) - 180
    delay = (np.radians(np.remainder(phases, 360)) / unity).min(initial=np.inf)

    # The response is real at both ends of the range. A pole there makes it infinite, and gives no margin.
    ends = [0.0] * bool(np.abs(response(0.0)) < 2 * np.abs(gains[0])) + ([np.pi / dt] if dt else [])
    real = np.array([*ends, *_roots(lambda omega: np.sin(np.angle(response(omega))), grid, np.sin(np.angle(gains)))])
    there = response(real)
    opposed = (there.real < -_NOISE) & (np.abs(there.imag) < 1e-6 * np.abs(there)) & (np.abs(there) < 1 / _NOISE)
    factors = 1 / np.abs(there[opposed])

    gain, phase_crossover = _least(factors, real[opposed], np.abs(np.log(factors)))
    phase, gain_crossover = _least(phases, unity, np.abs(phases))
    return Margins(gain, phase, phase_crossover, gain_crossover, float(delay) if is_stable else 0.0, is_stable)


def _least(margins: np.ndarray, frequencies: np.ndarray, sizes: np.ndarray) -> tuple[float, float]:
    return (float(margins[sizes.argmin()]), float(frequencies[sizes.argmin()])) if len(sizes) else (np.inf, np.nan)
