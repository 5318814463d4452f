"""Newton's method for equations that may be too few or too many.

SciPy's solvers leave it to chance which of many solutions they find. A trim needs the one that moves the free
parameters and leaves the states, such as a vehicle's heading, where they were.
"""

from typing import Protocol

import numpy as np
from scipy.linalg import lstsq, null_space

_MOST_STEPS = 100
_MOST_HALVINGS = 40
_RANK_TOLERANCE = 1e-12


class Equations(Protocol):
    def residuals(self, point: np.ndarray) -> np.ndarray: ...

    def jacobian(self, point: np.ndarray) -> np.ndarray: ...


def solve(equations: Equations, start: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The point with the least residual that damped steps reach. Unknowns with small `weights` move first."""
    point, residual, share = start, equations.residuals(start), 1.0
    for _ in range(_MOST_STEPS):
        slopes = equations.jacobian(point)
        if not (residual.any() and slopes.size and np.isfinite(slopes).all() and np.isfinite(residual).all()):
            break
        sizes = np.linalg.norm(slopes, axis=1)
        sizes[sizes < _RANK_TOLERANCE * sizes.max()] = sizes.max()
        if not sizes.any():
            break
        step = _step(slopes / sizes[:, None], residual / sizes, weights)
        # The whole step is tried first. If it is too long, the share that served last time is the best guess.
        shorter = 0.5 ** np.arange(1, _MOST_HALVINGS)
        shares = [1.0, *shorter[shorter <= 4 * share]]
        for share in shares:
            if np.array_equal(point + share * step, point):
                return point
            trial = equations.residuals(point + share * step)
            if np.linalg.norm(trial / sizes) < np.linalg.norm(residual / sizes):
                break
        else:
            break
        point, residual = point + share * step, trial
    return point


def _least_squares(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    return lstsq(matrix, right, cond=_RANK_TOLERANCE)[0]  # pyright: ignore[reportOptionalSubscript]


def _step(slopes: np.ndarray, residual: np.ndarray, weights: np.ndarray) -> np.ndarray:
    step, freedom = _least_squares(slopes, -residual), null_space(slopes, _RANK_TOLERANCE)
    if freedom.size:
        step = step - freedom @ _least_squares(weights[:, None] * freedom, weights * step)
    return step
