"""Plain equivalents of the blocks whose fast equations keep books, and so have no fixed slopes."""

import numpy as np

from ...blocks import Block, Discrete, Signal
from ...blocks.general.integrators import MovingAverage

MOST_IN_WINDOW = 2000


class _Average(Discrete):
    """A moving average as a shift register, where the library's keeps a running sum."""

    length: int

    def initial_state(self) -> tuple[Signal, ...]:
        return (0.0,) * self.length

    def update(self, x: tuple[Signal, ...], u: Signal) -> tuple[Signal, ...]:
        return tuple(each + np.zeros(np.shape(u)) for each in (u, *x[:-1]))

    def output(self, x: tuple[Signal, ...], u: Signal) -> Signal:
        return sum(x[:-1], u) / self.length


def stand_in(block: Block) -> Block:
    if type(block) is MovingAverage and block.length <= MOST_IN_WINDOW:
        return _Average(length=block.length)
    return block
