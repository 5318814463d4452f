"""What the Kalman filters share. Measurements are fused one number at a time, so any of them may be missing."""

from typing import NamedTuple

import numpy as np

from ..block import AnyBlock
from ..maths import linear
from ..ports import Signal

SMALLEST_BEAM_NOISE = 1e-3
"""A filter that trusted a perfect sensor fully would divide by zero."""


class Belief(NamedTuple):
    mean: Signal
    covariance: Signal


def fuse(belief: Belief, row: Signal, measured: Signal, variance: Signal, is_new: Signal, gate: Signal) -> Belief:
    """The belief after measuring row @ state, unchanged if that measurement is NaN or has been seen before.

    A measurement more than `gate` sigmas off counts as noisy enough to be just at the gate. Unlike dropping it, that
    cannot lock out a filter that has gone astray.
    """
    usable = np.isfinite(measured) & is_new
    innovation = np.where(usable, measured - linear(row, belief.mean), 0.0)
    shared = linear(belief.covariance, row)
    weight = np.where(usable, 1 / np.maximum(linear(row, shared) + variance, (innovation / gate) ** 2), 0.0)
    gain = weight * shared
    return Belief(belief.mean + gain * innovation, unpack(pack(belief.covariance - gain[:, None] * shared)))


def pack(symmetric: Signal) -> Signal:
    """The upper triangle. Keeping only that halves the work, and rounding cannot make the matrix lopsided."""
    return symmetric[np.triu_indices(len(symmetric))]


def unpack(triangle: Signal) -> Signal:
    size = int(np.sqrt(2 * len(triangle)))
    places = np.zeros((size, size), dtype=int)
    places[np.triu_indices(size)] = np.arange(len(triangle))
    return triangle[np.maximum(places, places.T)]


def sigmas(covariance: Signal) -> Signal:
    return np.sqrt(np.maximum(covariance[np.diag_indices(len(covariance))], 0.0))


def with_defaults(block: AnyBlock, **values: Signal) -> AnyBlock:
    """The block with these values for whichever of the parameters the diagram left out."""
    return block.replace(**{name: value for name, value in values.items() if name not in block.model_fields_set})
