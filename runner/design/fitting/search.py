"""The search for the least squares, and the slopes that it follows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from ...errors import UsageError
from .comparison import Comparison

_CHANGE = 3e-3
"""The share by which a finite difference is to move the signals. It is far above a solver's error, which changes with
the steps that it chooses, and small enough to leave curvature at a millionth."""
_LONGEST_STEP = 1e-2
_MOST_EVALUATIONS = 200
_MOST_WEIGHINGS = 8
_LEAST_NOISE = 1e-6
"""Beside a signal's size. One that fits better than this gets no more weight for it."""


class Solution(NamedTuple):
    point: np.ndarray
    converged: bool


class Search:
    """`low` and `high` bound each number. A signal's samples are weighed by the spread of its residuals."""

    def __init__(self, comparisons: Sequence[Comparison], start: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        self.comparisons, self.low, self.high = comparisons, low, high
        self.series = [each for comparison in comparisons for each in comparison.series]
        names = [each.name for each in self.series]
        self._signal = np.repeat([names.index(name) for name in names], [len(each.time) for each in self.series])
        logged = np.hstack([each.values for each in self.series])
        spread = self._rms(logged - self._mean(logged))
        sizes = np.where(spread > 0, spread, np.abs(logged))
        self._sizes = np.where(sizes > 0, sizes, sizes.max() or 1.0)
        self.noise = self._sizes
        """For each sample, what its residual is divided by."""
        self._units = np.where(start == 0, np.minimum(high - low, 1.0), np.abs(start))
        inset = 1e-6 * np.minimum(self._units, high - low)  # on a bound, SciPy's first steps are tiny
        self.start = np.clip(start, low + inset, high - inset)
        self._steps = 1e-4 * self._units

    def _mean(self, values: np.ndarray) -> np.ndarray:
        """For each sample, the mean over all those of its signal."""
        return np.bincount(self._signal, values)[self._signal] / np.bincount(self._signal)[self._signal]

    def _rms(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(self._mean(values**2))

    def residuals(self, points: np.ndarray) -> np.ndarray:
        return np.hstack([each.residuals(points) for each in self.comparisons])

    def differences(self, point: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The residuals' Jacobian by central differences, from one study; one-sided at a bound or a failed run."""
        up, down = np.minimum(point + steps, self.high), np.maximum(point - steps, self.low)
        own = np.eye(len(point), dtype=bool)
        found = self.residuals(np.vstack([point, np.where(own, up, point), np.where(own, down, point)]))
        sides = np.split(found[1:], 2)
        for side, end in zip(sides, (up, down), strict=True):
            failed = ~np.isfinite(side).all(axis=1)
            side[failed], end[failed] = found[0], point[failed]
        for index in np.flatnonzero(up == down):
            cause = next((each.failure for each in self.comparisons if each.failure), "the model turns NaN")
            name = self.comparisons[0].runner.names[index]
            raise UsageError(f"'{name}' cannot be varied smoothly about {point[index]:g}: {cause.rstrip('.')}.")
        return (sides[0] - sides[1]).T / (up - down)

    def jacobian(self, point: np.ndarray) -> np.ndarray:
        """The slopes of the residuals, with each step fitted to its parameter's effect."""
        longest = _LONGEST_STEP * np.maximum(np.abs(point), np.where(self.start * point > 0, 1e-3, 1) * self._units)
        for _ in range(3):
            slopes = self.differences(point, steps := np.minimum(self._steps, longest))
            effects = np.sqrt(np.mean((slopes / self._sizes[:, None]) ** 2, axis=0))
            self._steps = np.clip(_CHANGE / np.maximum(effects, 1e-300), 1e-10 * np.abs(point), longest)
            if (np.abs(np.log10(self._steps / steps)) < 1).all():
                break
        return slopes  # pyright: ignore[reportPossiblyUnboundVariable]

    def checked_jacobian(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The slopes by Richardson's extrapolation, and a bound on their errors."""
        self.jacobian(point)
        short, long = (self.differences(point, factor * self._steps) for factor in (0.5, 1))
        return (4 * short - long) / 3, (short - long) / 3

    def solve(self, progress: Callable[[], None]) -> Solution:
        point = self.start
        for _ in range(_MOST_WEIGHINGS):
            point, converged = self._least_squares(point, progress)
            noise = np.maximum(self._rms(self.residuals(point[None])[0]), _LEAST_NOISE * self._sizes)
            change, self.noise = noise / self.noise, noise
            if change.max() < 1.02 * change.min():
                break
        return Solution(point, converged)  # pyright: ignore[reportPossiblyUnboundVariable]

    def _least_squares(self, start: np.ndarray, progress: Callable[[], None]) -> Solution:
        # With the start as the origin, and residuals of about 1, the first step may be as long as it needs to be.
        units, divisors = self._units, self.noise * np.sqrt(len(self.noise))

        def point(moved: np.ndarray) -> np.ndarray:
            return np.clip(start + moved * units, self.low, self.high)

        def residuals(moved: np.ndarray) -> np.ndarray:
            progress()
            return self.residuals(point(moved)[None])[0] / divisors

        found = least_squares(
            residuals,
            np.zeros(len(start)),
            lambda moved: self.jacobian(point(moved)) * units / divisors[:, None],  # pyright: ignore[reportArgumentType]
            ((self.low - start) / units, (self.high - start) / units),
            x_scale="jac",  # pyright: ignore[reportArgumentType]
            ftol=1e-10,
            gtol=1e-14,
            max_nfev=_MOST_EVALUATIONS,
        )
        return Solution(point(found.x), bool(found.success))
