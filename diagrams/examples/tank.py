"""A block is a class: its fields are its parameters, and its methods are its equations, in NumPy."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from seablocks.blocks import Block, Signal


class Tank(Block):
    """area dh/dt = in - outlet sqrt(2 g h), and out = h."""

    area: PositiveFloat
    """Of the water's surface, in m²."""
    outlet: PositiveFloat
    """Area of the hole in the bottom, in m²."""
    initial: NonNegativeFloat = 0.0
    """The level at t = 0."""

    def output(self, x: Signal) -> Signal:  # x is the state
        return x

    def derivative(self, x: Signal, u: Signal) -> Signal:  # u is the input
        return (u - self.outlet * np.sqrt(2 * 9.81 * np.maximum(x, 0))) / self.area
