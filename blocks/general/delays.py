"""Holds and delays."""

from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from ..block import Block, Discrete
from ..parameters import Values
from ..ports import Signal
from ..streams import Stream


class _Hold(Discrete):
    transparent: ClassVar[bool] = True
    holds_nan: ClassVar[bool] = True
    initial: Values = 0.0
    """The output until there is a sample to give."""

    def initial_output(self) -> Signal:
        return self.initial


class ZeroOrderHold(_Hold):
    """out = in, sampled and held."""

    def output(self, u: Signal) -> Signal:
        return u


class UnitDelay(_Hold):
    """out = in, one sample late."""

    def output(self, x: Signal) -> Signal:
        return x

    def update(self, u: Signal) -> Signal:
        return u


class _DelayLine(Block):
    transparent: ClassVar[bool] = True

    def stop(self, u: Signal) -> Signal:
        return np.isinf(u)  # the line is this block's state, and a loop through it can diverge

    def stop_failure(self) -> str:
        return "its state became infinite"


class Delay(_DelayLine):
    """out(t) = in(t - by). A continuous input is as accurate as the solver, and a held input stays held."""

    by: NonNegativeFloat
    """In seconds: zero, or at least one step."""
    initial: Values = 0.0
    """The output until t = `by`."""

    def output_delay(self) -> float:
        return self.by

    def output(self, u: Stream) -> Signal:
        return u.delayed(self.by, self.initial)


class VariableDelay(_DelayLine):
    """out(t) = in(t - by), where `by` is an input, in seconds, that is kept between one step and `longest`.

    A continuous input is as accurate as the solver, and a held input stays held.
    """

    longest: PositiveFloat
    """The greatest delay, in seconds."""
    initial: Values = 0.0
    """The output while t is less than the delay."""

    def output_delay(self) -> float:
        return np.nan

    def output(self, u: Stream, by: Signal) -> Signal:
        return u.delayed(by, self.initial, self.longest)
