"""A filter's state from the numbers of its canonical form, which is how stored diagrams may give it."""

from collections.abc import Sequence

import numpy as np

from ..maths import linear
from ..ports import Signal
from .linear_systems import SectionsInSeries
from .rational import Ratio, Rational


class _Cascade(Rational):
    """Some ratios in observable canonical form."""

    ratios: Signal

    def factors(self) -> Sequence[Ratio]:
        return self.ratios


def _sizes(system: SectionsInSeries) -> list[int]:
    return [np.shape(state)[-1] for state in system.initial_state()]


def matrices(system: SectionsInSeries) -> tuple[Signal, Signal, Signal, Signal]:
    """A, B, C and D of one channel, found by feeding it a channel for each state and one for the input."""
    ends = np.cumsum(_sizes(system))
    *x, u = np.split(np.eye(ends[-1] + 1), ends, axis=1)
    change = np.array(np.hstack(system.advance(tuple(x), u[:, 0])), dtype=float).T
    output = np.array(system.output(tuple(x), u[:, 0]), dtype=float)
    return change[:, :-1], change[:, -1:], output[:-1], output[-1]


def _free_responses(a: Signal, c: Signal, points: np.ndarray) -> np.ndarray:
    """The transform of the output at some values of s or z, from each state in turn: real parts, then imaginary."""
    responses = np.array([np.linalg.solve(point * np.eye(len(a)) - a.T, c) for point in points])
    return np.vstack([np.real(responses), np.imag(responses)])


def converted(values: Signal, factors: list[Ratio], system: SectionsInSeries, channels: int) -> Signal:
    """The state of `system` that gives the same output from now on. Both list a section for all channels at a time.

    Numbers that do not fit the canonical form are returned as they are.
    """
    canonical = _Cascade(ratios=factors, period=system.period)
    sizes = _sizes(canonical)
    if len(values) != channels * sum(sizes):
        return values
    (a, _, c, _), (canonical_a, _, canonical_c, _) = matrices(system), matrices(canonical)
    poles = np.linalg.eigvals(a).astype(complex)
    outwards = -np.real(poles) if system.period is None else (1 - abs(poles)) * np.exp(1j * np.angle(poles))
    points = np.hstack([poles + 2 * outwards, poles + 3 * outwards])  # a pole shows best at its mirror image
    ours, theirs = _free_responses(a, c, points), _free_responses(canonical_a, canonical_c, points)
    scales = np.maximum(np.linalg.norm(ours, axis=0), 1e-300)
    change = np.linalg.lstsq(ours / scales, theirs, rcond=None)[0] / scales[:, None]
    given = np.hstack([part.reshape(channels, -1) for part in np.split(values, channels * np.cumsum(sizes)[:-1])])
    found = np.split(linear(given, change.T), np.cumsum(_sizes(system))[:-1], axis=1)
    return np.hstack([part.ravel() for part in found])
