"""A state-space model's matrices, and the linear algebra on them that must not depend on the units of the states."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigvals, matrix_balance, schur, solve_triangular

from .jacobians import reached

_FAINT = 1e-15
_SAME_RESPONSE = 1e-12
_CANCELLED = 1e-12
"""A sum that is this much smaller than its terms is zero."""


def balanced(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A similar matrix whose rows and columns are alike in size, and the power of two that scales each variable."""
    if not matrix.size:
        return matrix, np.ones(0)
    with np.errstate(invalid="ignore"):  # SciPy casts the scales to integers, for a permutation that is not used
        even, (scales, _) = matrix_balance(matrix, permute=False, separate=True)
    return even, scales


class Matrices(NamedTuple):
    A: np.ndarray
    B: np.ndarray
    C: np.ndarray
    D: np.ndarray
    states: list[str]

    def negated(self) -> "Matrices":
        return self._replace(C=-self.C, D=-self.D)

    def pruned(self) -> "Matrices":
        """Without the states that no input reaches or no output sees.

        Rounding, as in sin(pi), links states too. Those are left out only if the response shows that they add nothing.
        """
        exact = self._only(self._linked(self.A, self.B, self.C))
        a, c = (np.abs(each) >= _FAINT * np.abs(each).max(axis=1, initial=0)[:, None] for each in (exact.A, exact.C))
        b = np.abs(exact.B) >= _FAINT * np.abs(exact.B).max(axis=0, initial=0)
        smaller = exact._only(self._linked(a * exact.A, b * exact.B, c * exact.C))
        if len(smaller.A) == len(exact.A) or not exact.D.size:
            return exact
        poles = np.linalg.eigvals(exact.A)
        points = np.hstack([_around(0.0, poles), _around(1.0, poles)])  # slow modes are at s = 0, or at z = 1
        is_same = np.allclose(Transfer(smaller)(points), Transfer(exact)(points), rtol=_SAME_RESPONSE, atol=0)
        return smaller if is_same else exact

    @staticmethod
    def _linked(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
        links = a != 0
        moved = reached(links, b.any(axis=1)) if b.shape[1] else True
        seen = reached(links.T, c.any(axis=0)) if len(c) else np.ones(len(links), dtype=bool)
        return np.flatnonzero(moved & seen)

    def _only(self, kept: np.ndarray) -> "Matrices":
        return Matrices(
            self.A[np.ix_(kept, kept)], self.B[kept], self.C[:, kept], self.D, [self.states[i] for i in kept]
        )

    def zeros(self) -> np.ndarray:
        """The finite zeros of a model with one input and one output."""
        system = balanced(np.block([[self.A, self.B], [self.C, self.D]]))[0]
        while system[-1, -1] == 0:
            if not system[:, -1].any():
                return np.array([])
            system = _without_an_infinite_zero(system)
        roots = np.asarray(eigvals(balanced(system)[0], np.diag([1.0] * (len(system) - 1) + [0.0])))
        roots = roots[np.argsort(np.abs(roots))[:-1]]  # one is still infinite
        return roots[np.isfinite(roots)]


class Transfer:
    """A model's gain at some values of s, or of z, with the outputs and the inputs as the last two axes.

    The `triangular` form is quicker for many states, but loses a gain that is as small as rounding.
    """

    def __init__(self, matrices: Matrices, triangular: bool = False) -> None:
        a, scales = balanced(matrices.A)
        b, c = matrices.B / scales[:, None], matrices.C * scales
        if triangular:
            a, basis = schur(a, output="complex")[:2]
            b, c = basis.conj().T @ b, c @ basis
        self._matrices, self._solve = (a, b, c, matrices.D), solve_triangular if triangular else np.linalg.solve

    def __call__(self, points: Any) -> np.ndarray:
        (a, b, c, d), points = self._matrices, np.asarray(points)
        gains, shifted = np.full((points.size, *d.shape), np.nan, dtype=complex), -a.astype(complex)
        for index, point in enumerate(points.flat):
            np.fill_diagonal(shifted, point - a.diagonal())
            try:
                gains[index] = c @ self._solve(shifted, b) + d
            except np.linalg.LinAlgError:  # exactly on a pole
                continue
        return gains.reshape(points.shape + d.shape)


def _around(centre: float, poles: np.ndarray) -> np.ndarray:
    """A point in each decade of the poles' distances from a centre."""
    distances = np.abs(poles - centre)
    decades = np.unique(np.rint(np.log10(distances[distances > 0])))
    return centre + np.exp(1j) * 10 ** np.append(decades, 0)


def _without_an_infinite_zero(system: np.ndarray) -> np.ndarray:
    """[[A, B], [C, 0]] with one state fewer, and the same finite zeros.

    Elimination leaves the input one state to drive, and that state becomes the input.
    """
    pivot = np.abs(system[:, -1]).argmax()
    weights = system[:, -1] / system[pivot, -1]
    rest = np.delete(np.arange(len(system)), pivot)

    def plus(first: np.ndarray, second: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return np.where(np.abs(first + second) > _CANCELLED * (np.abs(first) + sizes), first + second, 0.0)

    removed = np.outer(weights[rest], system[pivot])
    rows = plus(system[rest], -removed, np.abs(removed))
    return np.column_stack(
        [rows[:, rest[:-1]], plus(np.zeros(len(rest)), rows @ weights, np.abs(rows) @ np.abs(weights))]
    )
