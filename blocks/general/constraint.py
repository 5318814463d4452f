"""Equations to be solved."""

import numpy as np

from ..block import Block
from ..parameters import Vector
from ..ports import Signal


class AlgebraicConstraint(Block):
    """out = the value that makes in zero. The output must feed through to the input."""

    initial: Vector = 0.0
    """Where the first search starts. Later ones start from the last solution."""

    def output(self, u: Signal) -> Signal:
        return u + np.zeros(np.shape(self.initial))  # the residual, which gives the output its width
