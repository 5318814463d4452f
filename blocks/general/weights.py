"""The square matrices of optimal control and estimation: costs and covariances."""

import numpy as np

from ..maths import as_matrix, is_positive_definite
from ..ports import Signal

_ROUNDING = 1e-12


def square(value: Signal, size: int) -> Signal:
    """A matrix that was given in full, as its diagonal, or as one number for the whole diagonal."""
    return as_matrix(value if np.ndim(value) else np.broadcast_to(value, size))


def check_weight(name: str, value: Signal, size: int, definite: bool = False) -> None:
    matrix = square(value, size)
    if matrix.shape != (size, size):
        raise ValueError(f"{name} must be a number, a diagonal of {size}, or a {size} x {size} matrix")
    tolerance = _ROUNDING * np.abs(matrix).max() + np.finfo(float).tiny
    raised = matrix if definite else matrix + tolerance * np.eye(size)
    if np.abs(matrix - matrix.T).max() > tolerance or not is_positive_definite(raised):
        raise ValueError(f"{name} must be symmetric and positive {'definite' if definite else 'semidefinite'}")
