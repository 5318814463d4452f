"""Blocks with no input."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from ..block import EVERY_STEP, Block, Discrete, Sampling
from ..parameters import NonNegative, Values, Vector
from ..ports import Port, Signal
from ..streams import Random

TICK_TOLERANCE = 1e-6
"""A time within this fraction of a step of a tick is on that tick."""


class Constant(Block):
    """out = value"""

    value: Values
    """A number or a vector."""

    def output(self) -> Signal:
        return self.value


class Clock(Block):
    """out = t"""

    def output(self, t: float) -> Annotated[Signal, Port(unit="s")]:
        return t


class Step(Block):
    """out = `after` from t = `at` on, and `before` until then. A jump between ticks happens at the next tick."""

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


class Noise(Discrete):
    """White Gaussian noise, independent from one component and sample to the next."""

    std: NonNegative | None = None
    """Standard deviation of a sample. Give this or `density`."""
    density: NonNegative | None = None
    """Amplitude per square root of Hz: std = density / sqrt(period)."""
    mean: Vector = 0.0
    """Mean of a sample."""
    size: int = Field(1, ge=1, le=100_000)
    """Width of the output, where the other parameters do not give it."""

    @model_validator(mode="after")
    def _one_strength(self) -> Self:
        if (self.std is None) == (self.density is None):
            raise ValueError("give either std or density")
        return self

    def output(self, random: Random, dt: float) -> Signal:
        std: Signal = self.std if self.density is None else self.density / np.sqrt(dt)
        shape = np.broadcast_shapes(np.shape(self.mean + std), () if self.size == 1 else (self.size,))
        return self.mean + std * random.normal("noise", *shape)
