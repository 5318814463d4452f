"""Random sources. Each holds its sample through the solver's stages."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..block import Discrete
from ..parameters import NonNegative, Positive, Vector
from ..ports import Signal
from ..streams import Random


class _Noise(Discrete):
    size: int = Field(1, ge=1, le=100_000)
    """Width of the output, where the other parameters do not give it."""

    def shape(self, *parameters: Signal) -> tuple[int, ...]:
        return np.broadcast_shapes(*map(np.shape, parameters), () if self.size == 1 else (self.size,))


class Noise(_Noise):
    """out = mean + std w, with w white Gaussian noise, independent from one component and sample to the next."""

    std: NonNegative | None = None
    """Standard deviation of a sample. Give this or `density`."""
    density: NonNegative | None = None
    """Amplitude per square root of Hz: std = density / sqrt(period)."""
    mean: Vector = 0.0
    """Mean of a sample."""

    @model_validator(mode="after")
    def _one_strength(self) -> Self:
        if (self.std is None) == (self.density is None):
            raise ValueError("give either std or density")
        return self

    def output(self, random: Random, dt: float) -> Signal:
        std: Signal = self.std if self.density is None else self.density / np.sqrt(dt)
        return self.mean + std * random.normal("noise", *self.shape(self.mean, std))


class UniformNoise(_Noise):
    """out = lower + (upper - lower) r, with r white noise spread evenly between 0 and 1."""

    lower: Vector = -1.0
    """Least value."""
    upper: Vector = 1.0
    """Greatest value."""

    @model_validator(mode="after")
    def _bounds_in_order(self) -> Self:
        if np.any(self.lower > self.upper):
            raise ValueError("lower must not be above upper")
        return self

    def output(self, random: Random) -> Signal:
        return self.lower + (self.upper - self.lower) * random.uniform("noise", *self.shape(self.lower, self.upper))


def wandered(deviation: Signal, std: Signal, time_constant: Signal, dt: float, draw: Signal) -> Signal:
    """A first-order Gauss-Markov process `dt` later, given a standard normal draw. Exact at any `dt`."""
    return np.exp(-dt / time_constant) * deviation + std * np.sqrt(-np.expm1(-2 * dt / time_constant)) * draw


class GaussMarkov(_Noise):
    """out = mean + x, with next x = a x + std sqrt(1 - a^2) w, a = exp(-period / time_constant) and w white noise.

    It wanders, as a sensor's bias or a gust does, with the same spread and correlation at any period.
    """

    std: NonNegative
    """Standard deviation in the long run."""
    time_constant: Positive
    """Seconds over which the correlation falls to 1/e."""
    mean: Vector = 0.0
    """Mean in the long run."""
    initial: Vector | None = None
    """The first sample. Left out, it is drawn from the long-run spread."""

    def _draw(self, random: Random) -> Signal:
        return random.normal("noise", *self.shape(self.mean, self.std, self.time_constant, self.initial))

    def initial_state(self, random: Random) -> Signal:
        return self.std * self._draw(random) if self.initial is None else self.initial - self.mean

    def output(self, x: Signal) -> Signal:
        return self.mean + x

    def update(self, x: Signal, random: Random, dt: float) -> Signal:
        return wandered(x, self.std, self.time_constant, dt, self._draw(random))
