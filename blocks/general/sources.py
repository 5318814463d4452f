"""Blocks with no input."""

import numpy as np

from ..block import EVERY_STEP, TICK_TOLERANCE, Block, Sampling
from ..parameters import Values, Vector
from ..ports import Signal
from ..quantities import Seconds


class Constant(Block):
    """out = value"""

    value: Values
    """A number or a vector."""

    def output(self) -> Signal:
        return self.value


class Clock(Block):
    """out = t"""

    def output(self, t: float) -> Seconds:
        return t


class Step(Block):
    """out = `after` from t = `at` on, and `before` until then. Continuous states feel it at its true time."""

    at: Vector = 0.0
    """Time of the jump."""
    before: Values = 0.0
    """Value until the jump."""
    after: Values = 1.0
    """Value from the jump on."""

    def sampling(self) -> Sampling:
        return EVERY_STEP

    def output(self, t: float, dt: float) -> Signal:
        return np.where(t >= self.at - TICK_TOLERANCE * dt, self.after, self.before)

    def between_ticks(self, t: float) -> Signal:
        return self.output(t, 0.0)


class Sine(Block):
    """out = amplitude sin(2 pi frequency t + phase)"""

    frequency: Vector
    """In Hz."""
    amplitude: Vector = 1.0
    """Peak value."""
    phase: Vector = 0.0
    """In radians."""

    def output(self, t: float) -> Signal:
        return self.amplitude * np.sin(2 * np.pi * self.frequency * t + self.phase)
