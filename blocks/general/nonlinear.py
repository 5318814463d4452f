"""Limits and other nonlinearities that have no memory."""

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from ..block import Block
from ..parameters import Limit, NonNegative, Positive
from ..ports import Signal


class Limited(Block):
    """Base of the blocks that have a lower and an upper limit."""

    lower: Limit = -np.inf
    """Lower limit."""
    upper: Limit = np.inf
    """Upper limit."""

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if np.any(self.lower > self.upper):
            raise ValueError("lower must not be above upper")
        return self

    def limit(self, value: Signal) -> Signal:
        return np.clip(value, self.lower, self.upper)

    def without_windup(self, wanted: Signal, growth: Signal) -> Signal:
        """An integral's growth, or zero where it would push a clipped output further."""
        return np.where((wanted - self.limit(wanted)) * growth > 0, 0.0, growth)


class Saturation(Limited):
    """out = in, kept between `lower` and `upper`."""

    transparent: ClassVar[bool] = True

    def output(self, u: Signal) -> Signal:
        return self.limit(u)


class DeadZone(Limited):
    """out = how far in lies beyond `lower` or `upper`, and 0 between them."""

    lower: Limit = -0.5
    """Start of the dead zone."""
    upper: Limit = 0.5
    """End of the dead zone."""

    def output(self, u: Signal) -> Signal:
        return u - self.limit(u)


class Quantizer(Block):
    """out = interval round(in / interval), with halves rounded away from zero."""

    transparent: ClassVar[bool] = True
    interval: Positive
    """Distance between neighbouring values of the output."""

    def output(self, u: Signal) -> Signal:
        return self.interval * np.sign(u) * np.floor(abs(u) / self.interval + 0.5)


class Friction(Block):
    """out = (coulomb + (static - coulomb) exp(-(in / stribeck_velocity)^2)) sign(in) + viscous in

    The input is a velocity, and the output the force to subtract. A body that is pushed by less than `static` sticks,
    and the output then balances the push. Under a named solver it chatters or creeps instead.
    """

    coulomb: NonNegative = 0.0
    """Force of sliding friction."""
    viscous: NonNegative = 0.0
    """Force per unit of velocity."""
    static: NonNegative | None = None
    """Force at breakaway. Left out, the same as `coulomb`."""
    stribeck_velocity: Positive | None = None
    """Velocity over which the force falls from `static` to `coulomb`."""
    smoothing: Positive | None = None
    """Use tanh(in / smoothing) for sign(in), which is smooth, and so never sticks."""

    @model_validator(mode="after")
    def _stribeck_is_whole(self) -> Self:
        if (self.static is None) != (self.stribeck_velocity is None):
            raise ValueError("give both static and stribeck_velocity, or neither")
        return self

    def output(self, u: Signal) -> Signal:
        dry = self.coulomb
        if self.static is not None:
            dry = dry + (self.static - dry) * np.exp(-((u / self.stribeck_velocity) ** 2))
        return dry * (np.sign(u) if self.smoothing is None else np.tanh(u / self.smoothing)) + self.viscous * u
