"""Products and lengths of vectors."""

from typing import Literal

import numpy as np

from ..block import Block
from ..ports import Signal
from .frames import Triple


class Norm(Block):
    """out = sqrt(sum(in^2)), the length of a vector."""

    kind: Literal["euclidean", "sum", "max"] = "euclidean"
    """`sum` gives the sum of the components' magnitudes, and `max` the greatest of them."""

    def output(self, u: Signal) -> Signal:
        return np.linalg.norm(np.ravel(u), {"euclidean": 2, "sum": 1, "max": np.inf}[self.kind])


class DotProduct(Block):
    """out = sum(in1 in2)"""

    def output(self, in1: Signal, in2: Signal) -> Signal:
        return np.sum(in1 * in2)


class CrossProduct(Block):
    """out = in1 x in2"""

    def output(self, in1: Triple, in2: Triple) -> Triple:
        return np.cross(in1, in2)
