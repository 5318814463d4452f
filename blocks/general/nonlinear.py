"""Limits and other nonlinearities."""

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from ..block import Block
from ..parameters import Limit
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
