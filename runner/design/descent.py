"""Tuning along the exact gradient, by SciPy's L-BFGS-B."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..gradients.gradient import Differentiable, NoGradient
from .parameters import split_by_name

_INSET = 1e-9
"""Of each range. On a bound such as zero, a block's equations may have another form."""


class Descent(NamedTuple):
    x: np.ndarray
    runs: int
    converged: bool


def descend(
    function: Differentiable,
    sign: float,
    shapes: Mapping[str, tuple[int, ...]],
    start: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    iterations: int,
    progress: Callable[[float], None] | None,
) -> Descent:
    """It works on each number as a share of its range, and on the value as a multiple of the first."""
    (low, high), done = bounds, count(1)
    ranges = high - low

    def measured(shares: np.ndarray) -> tuple[float, np.ndarray]:
        found = function(split_by_name(low + shares * ranges, shapes))
        return sign * found.value, sign * ranges * np.hstack([np.ravel(each) for each in found.gradient.values()])

    first = np.clip((start - low) / np.where(ranges > 0, ranges, 1.0), _INSET, 1 - _INSET)
    first_value, first_slopes = measured(first)
    scale = abs(first_value) or float(np.abs(first_slopes).max()) or 1.0

    def scaled(shares: np.ndarray) -> tuple[float, np.ndarray]:
        """Past the first value it grows as a logarithm, so that an unstable loop does not end the line search."""
        try:
            value, slopes = measured(shares)
        except NoGradient:
            return first_value / scale + 1000, np.zeros(len(shares))
        excess = max(value - first_value, 0.0) / scale
        return min(value, first_value) / scale + np.log1p(excess), slopes / scale / (1 + excess)

    options: dict[str, Any] = {"jac": True, "method": "L-BFGS-B", "bounds": [(_INSET, 1 - _INSET)] * len(first)}
    options["options"] = {"maxiter": iterations, "ftol": 1e-12, "gtol": 1e-9}
    found = minimize(scaled, first, callback=lambda _: progress and progress(next(done)), **options)
    # A line search that fails has met a kink or a jump, or the rounding of the value: more iterations would not help.
    return Descent(low + found.x * ranges, (found.nfev + 1) * len(function.cases), found.status != 1)
