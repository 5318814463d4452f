"""Mamdani inference. A set is a triangle that rises from the peak before its own and falls to the one after it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from ..ports import Signal

Sets = Mapping[str, float]
"""Each set's peak, in rising order."""

Firing = Iterable[tuple[str, Signal]]
"""Each rule's conclusion and strength."""


def memberships(value: Signal, sets: Sets) -> list[Signal]:
    """How far a value belongs to each set. The outer sets reach outwards without end."""
    passed = [np.clip((value - low) * (1 / (high - low)), 0.0, 1.0) for low, high in pairwise(sets.values())]
    return [before - after for before, after in pairwise([1.0, *passed, 0.0])]


def fire(rules: Sequence[str], rows: list[Signal], columns: list[Signal]) -> Firing:
    return [
        (conclusion, np.minimum(row, column))
        for line, row in zip(rules, rows, strict=True)
        for conclusion, column in zip(line.split(), columns, strict=True)
    ]


def weighted_average(firing: Firing, sets: Sets) -> Signal:
    """The peaks of the rules' conclusions, weighted by their strengths."""
    return sum(sets[name] * strength for name, strength in firing) / sum(strength for _, strength in firing)


def centroid(firing: Firing, sets: Sets) -> Signal:
    """The exact centre of the area under the conclusions, each cut off at the strength of its strongest rule."""
    cuts = [reduce(np.maximum, (strength for name, strength in firing if name == each), 0.0) for each in sets]
    area: Signal = 0.0
    moment: Signal = 0.0
    for (low, high), (left, right) in zip(pairwise(sets.values()), pairwise(cuts), strict=True):
        # Between two peaks, at s from 0 to 1, the outline is min(left, 1 - s) + min(right, s) less their overlap.
        shared = np.minimum(np.minimum(left, right), 0.5)
        falling, rising, overlap = left - left**2 / 2, right - right**2 / 2, shared * (1 - shared)
        piece = falling + rising - overlap
        piece_moment = falling - (left / 2 - left**3 / 6) + (right / 2 - right**3 / 6) - overlap / 2
        area = area + (high - low) * piece
        moment = moment + (high - low) * (low * piece + (high - low) * piece_moment)
    return moment / area
