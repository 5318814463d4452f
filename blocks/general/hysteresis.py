"""Nonlinearities that remember. A NaN sample gives NaN, and leaves the memory as it was."""

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from ..block import Discrete, Event
from ..maths import unless_missing
from ..parameters import Limit, NonNegative, Values, Vector
from ..ports import Signal


def _unless_nan(value: Signal, fallback: Signal) -> Signal:
    return np.where(np.isnan(value), fallback, value)


class RateLimiter(Discrete):
    """out = in, but changing by at most `rising` and `falling` times the period from one sample to the next."""

    transparent: ClassVar[bool] = True
    holds_nan: ClassVar[bool] = True
    rising: Limit
    """Greatest slope, per second."""
    falling: Limit | None = None
    """Least slope, which is negative. Left out, minus `rising`."""
    initial: Values = 0.0
    """The output before the first sample. With `nan` it starts at the input."""

    @model_validator(mode="after")
    def _can_stand_still(self) -> Self:
        if np.any(self.rising < 0) or (self.falling is not None and np.any(self.falling > 0)):
            raise ValueError("rising must not be negative, and falling must not be positive")
        return self

    def initial_output(self) -> Signal:
        return self.initial

    def output(self, x: Signal, u: Signal, dt: float) -> Signal:
        last, falling = _unless_nan(x, u), -self.rising if self.falling is None else self.falling
        return np.clip(u, last + falling * dt, last + self.rising * dt)

    def update(self, x: Signal, u: Signal, dt: float) -> Signal:
        return _unless_nan(self.output(x, u, dt), x)


class Backlash(Discrete):
    """out = its last value, moved just enough to be within width / 2 of in: the play in a gear."""

    width: NonNegative
    """The whole play."""
    initial: Vector = 0.0
    """The output before the first sample."""

    def initial_output(self) -> Signal:
        return self.initial

    def output(self, x: Signal, u: Signal) -> Signal:
        return np.clip(x, u - self.width / 2, u + self.width / 2)

    def update(self, x: Signal, u: Signal) -> Signal:
        return _unless_nan(self.output(x, u), x)


class Relay(Discrete):
    """out = `on_value` from when in reaches `switch_on` until it falls to `switch_off`, and `off_value` otherwise.

    With no `period` and a continuous input, it switches at the very moment.
    """

    switch_on: Vector = 0.0
    """The input at or above which it turns on."""
    switch_off: Vector = 0.0
    """The input at or below which it turns off, unless that turns it on."""
    on_value: Vector = 1.0
    """The output while it is on."""
    off_value: Vector = 0.0
    """The output while it is off."""
    initially_on: bool = False
    """Whether it is on before the first sample."""

    @model_validator(mode="after")
    def _points_in_order(self) -> Self:
        if np.any(self.switch_off > self.switch_on):
            raise ValueError("switch_off must not be above switch_on; for a thermostat, swap on_value and off_value")
        return self

    def initial_state(self) -> Signal:
        return float(self.initially_on)

    def initial_output(self) -> Signal:
        return self.on_value if self.initially_on else self.off_value

    def update(self, x: Signal, u: Signal) -> Signal:
        return np.where(u >= self.switch_on, 1.0, np.where(u <= self.switch_off, 0.0, x))

    def output(self, x: Signal, u: Signal) -> Signal:
        return unless_missing(np.where(self.update(x, u), self.on_value, self.off_value), u)

    def between_ticks(self, x: Signal, u: Signal) -> Signal:
        return self.output(x, u)

    def state_events(self, u: Signal) -> list[Event]:
        return [Event(u <= self.switch_off, np.zeros_like(u)), Event(u >= self.switch_on, np.ones_like(u))]


class Unwrap(Discrete):
    """out = in, plus the whole turns that keep it within pi of its last value."""

    holds_nan: ClassVar[bool] = True

    def initial_state(self) -> Signal:
        return np.nan

    def output(self, x: Signal, u: Signal) -> Signal:
        return u + 2 * np.pi * np.rint((_unless_nan(x, u) - u) / (2 * np.pi))

    def update(self, x: Signal, u: Signal) -> Signal:
        return _unless_nan(self.output(x, u), x)
