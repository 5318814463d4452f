"""How far a least-squares answer can be trusted, whether or not its residuals are independent."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

_EVIDENCE = 3.0
"""How many standard deviations a correlation must stand from zero, to be taken as real."""
_MOST_LAGS = 30
_INVOLVED = 0.03
"""A parameter's share in a combination that the residuals do not feel, above which it is not determined."""


class Stretch(NamedTuple):
    """One series: its residuals in units of their own spread, and their slopes."""

    residuals: np.ndarray
    slopes: np.ndarray
    samples: Hashable
    """The same for series that were sampled together."""


class Uncertainty(NamedTuple):
    covariance: np.ndarray
    """Among the combinations of parameters that the residuals feel."""
    is_unresolved: np.ndarray
    """For each parameter, whether it is part of a combination that they do not."""
    freedom: float
    """The degrees of freedom of the estimate of the noise."""
    is_correlated: list[bool]
    """For each series."""


def _autoregression(residuals: np.ndarray) -> tuple[np.ndarray, float]:
    """The filter that whitens a series, by Yule and Walker, and the share of its variance that is left."""
    count, lags = len(residuals), min(_MOST_LAGS, len(residuals) // 5)
    products = np.array([residuals[lag:] @ residuals[: count - lag] for lag in range(lags + 1)])
    best, least = (np.ones(1), 1.0), 0.0
    for order in range(1, lags + 1) if products[0] else ():
        weights = solve_toeplitz(products[:order], products[1 : order + 1])
        left = 1 - weights @ products[1 : order + 1] / products[0]
        if (score := count * np.log(left) + order * max(_EVIDENCE**2, np.log(count))) < least:
            best, least = (np.append(1, -weights), left), score
    return best


def _spread_of_gradient(stretches: Sequence[Stretch]) -> tuple[np.ndarray, list[bool]]:
    """The covariance of J'r, if each series is white noise through the filter that its residuals show."""
    carried, innovations, is_correlated = [], [], []
    for residuals, slopes, _ in stretches:
        whitening, left = _autoregression(residuals)
        backwards = np.vstack([slopes[::-1], np.zeros_like(slopes)])  # noise from before the log lingers too
        carried.append(np.asarray(lfilter([np.sqrt(left)], whitening, backwards, axis=0)))
        innovations.append(np.asarray(lfilter(whitening, [1.0], residuals)))
        is_correlated.append(len(whitening) > 1)
    spread = np.sum([each.T @ each for each in carried], axis=0)
    for i, j in combinations(range(len(stretches)), 2):
        if stretches[i].samples == stretches[j].samples:
            product, sizes = innovations[i] @ innovations[j], np.linalg.norm([innovations[i], innovations[j]], axis=1)
            if abs(product) * np.sqrt(len(innovations[i])) > _EVIDENCE * sizes.prod():
                shared = product / sizes.prod() * carried[i].T @ carried[j]
                spread, is_correlated[i], is_correlated[j] = spread + shared + shared.T, True, True
    return spread, is_correlated


def estimate(stretches: Sequence[Stretch], slope_errors: np.ndarray) -> Uncertainty:
    """With independent residuals it is s² (J'J)⁻¹, and otherwise the sandwich estimate, where that is larger.

    `slope_errors` are those of the finite differences. A combination whose effect is no larger is not felt.
    """
    slopes, residuals = (
        np.vstack([each.slopes for each in stretches]),
        np.hstack([each.residuals for each in stretches]),
    )
    sizes = np.linalg.norm(slopes, axis=0)
    sizes[sizes == 0] = 1
    _, strengths, directions = np.linalg.svd(slopes / sizes, full_matrices=False)
    is_felt = strengths > np.maximum(3 * np.linalg.norm(slope_errors / sizes @ directions.T, axis=0), 1e-9)
    root = directions[is_felt].T / strengths[is_felt] / sizes[:, None]
    inverse, (spread, is_correlated) = root @ root.T, _spread_of_gradient(stretches)
    # The fit absorbs some of the noise: one sample's worth for each parameter, and more if neighbours are alike.
    count, absorbed = len(residuals), max(np.trace(inverse @ spread), is_felt.sum())
    variance = residuals @ residuals / max(count - absorbed, min(count - is_felt.sum(), count / 4))
    covariance = inverse @ spread @ inverse
    own = np.diag(covariance)
    raised = np.sqrt(np.maximum(np.diag(inverse) / np.where(own > 0, own, np.inf), 1))
    # Neighbours that are alike count as fewer samples.
    return Uncertainty(
        variance * covariance * np.outer(raised, raised),
        np.linalg.norm(directions[~is_felt], axis=0) > _INVOLVED,
        max(count * is_felt.sum() / absorbed - is_felt.sum(), min(count - is_felt.sum(), 4)) if absorbed else count,
        is_correlated,
    )
