"""Tuning along the exact gradient, by SciPy's L-BFGS-B."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..gradients.gradient import Differentiable, NoGradient
from .parameters import SearchSpace, split_by_name

_INSET = 1e-9
"""Of each range. On a bound such as zero, a block's equations may have another form."""
_HOPS, _LEAST_GAIN = (1e-3, 3e-3, 1e-2, 3e-2, 1e-1), 1e-9


class Descent(NamedTuple):
    x: np.ndarray
    runs: int
    converged: bool


def descend(
    function: Differentiable, sign: float, space: SearchSpace, iterations: int, progress: Callable[[float], None] | None
) -> Descent:
    """It works on each number as a share of its range, and on the value as a multiple of the first."""
    (shapes, start, low, high), done, evaluations = space, 0, 0
    ranges = high - low

    def measured(shares: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal evaluations
        evaluations += 1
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

    def count_iteration(_shares: np.ndarray) -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done)

    options: dict[str, Any] = {"jac": True, "method": "L-BFGS-B", "bounds": [(_INSET, 1 - _INSET)] * len(first)}
    shares, is_settled = first, False
    while done < iterations and not is_settled:
        limits = {"maxiter": iterations - done, "ftol": 1e-12, "gtol": 1e-9}
        found = minimize(scaled, shares, callback=count_iteration, options=limits, **options)
        # A line search also ends at a jump in the value, beyond which the way may lead on down.
        downhill = -np.sign(found.jac)
        hops = [np.clip(found.x + hop * downhill, _INSET, 1 - _INSET) for hop in _HOPS]
        values = [scaled(each)[0] for each in hops]
        is_better = min(values) < found.fun - _LEAST_GAIN
        shares, is_settled = hops[np.argmin(values)] if is_better else found.x, not is_better and found.status != 1
        count_iteration(shares)
    return Descent(low + shares * ranges, evaluations * len(function.cases), is_settled)
