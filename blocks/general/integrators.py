"""Integrals and means over time."""

from typing import ClassVar, Literal, NamedTuple, Self, cast

import numpy as np
from pydantic import Field

from ..block import Discrete, Event, Surroundings
from ..maths import unless_missing
from ..parameters import Matrix, Vector
from ..ports import Signal
from ..streams import Stream
from .nonlinear import Limited


class _Integral(Limited):
    initial: Matrix = 0.0
    """The state at t = 0."""

    def initial_state(self) -> Signal:
        return self.limit(self.initial)

    def connect(self, surroundings: Surroundings) -> Self:
        if surroundings.is_connected("reset_to") and not surroundings.is_connected("reset"):
            raise ValueError("its input reset_to does nothing without a wire to reset")
        return self

    def after_reset(self, reset_to: Signal) -> Signal:
        return self.initial_state() if reset_to is None else self.limit(reset_to)


class Integrator(_Integral):
    """d out/dt = in, with the limits binding the state.

    While `reset` is not zero, the state is at `initial`, or at the input `reset_to` if that is connected. Under a named
    solver it goes there only at ticks. A `reset_to` that depends on an integrator with a `reset`, as a bounce's does,
    is read when `reset` comes on and at ticks.
    """

    def connect(self, surroundings: Surroundings) -> Self:
        block = super().connect(surroundings)
        is_watched = surroundings.solver == "auto" and surroundings.is_connected("reset")
        return (
            cast(Self, _ResetAtAnyTime.model_construct(self.model_fields_set, **dict(block))) if is_watched else block
        )

    def output(self, x: Signal) -> Signal:
        return self.limit(x)

    def derivative(self, u: Signal, reset: Signal = None) -> Signal:
        return u if reset is None else np.where(reset, 0.0 * reset, u)

    def update(self, x: Signal, reset: Signal = None, reset_to: Signal = None) -> Signal:
        return x if reset is None else np.where(reset, self.after_reset(reset_to), x)

    def constrain(self, x: Signal) -> Signal:
        return self.limit(x)


class _ResetAtAnyTime(Integrator):
    has_lasting_events: ClassVar[bool] = True

    def state_events(self, reset: Signal = None, reset_to: Signal = None) -> list[Event]:
        return [Event(reset, self.after_reset(reset_to))]


class DiscreteIntegrator(_Integral, Discrete):
    """next x = x + gain period in, with the limits binding the state; out = x.

    After a sample at which `reset` is not zero, the state goes back to `initial`, or to the input `reset_to` if that
    is connected.
    """

    gain: Vector = 1.0
    """Factor on the input."""
    method: Literal["forward", "backward", "trapezoidal"] = "forward"
    """`backward` adds the present sample's share to the output at once, and `trapezoidal` half of it."""

    def initial_output(self) -> Signal:
        return self.initial_state()

    def output(self, x: Signal, u: Signal, dt: float) -> Signal:
        if self.method == "forward":
            return x
        return self.limit(x + self.gain * (dt if self.method == "backward" else dt / 2) * u)

    def update(self, x: Signal, u: Signal, dt: float, reset: Signal = None, reset_to: Signal = None) -> Signal:
        following = self.limit(x + self.gain * dt * u)
        if reset is None:
            return following
        return unless_missing(np.where(reset, self.after_reset(reset_to), following), reset)


class Window(NamedTuple):
    total: Signal = 0.0
    missing: Signal = 0.0
    """How many of its samples are not finite, and so are not in the total."""
    recent: Signal = 0.0
    """The total since `taken` was last a multiple of the length. Taking it over keeps rounding from building up."""
    taken: Signal = 0.0
    time: Signal = 0.0


class MovingAverage(Discrete):
    """out = the mean of the last `length` samples of in, or of all so far while there are fewer.

    It is NaN while one of them is not finite. A step takes the same time at any length.
    """

    transparent: ClassVar[bool] = True
    length: int = Field(ge=1)
    """Number of samples."""
    skip_nan: bool = False
    """Give the mean of those that are finite, if any are."""

    def initial_state(self) -> Window:
        return Window()

    def given_state(self, values: Signal, size: int) -> Signal:
        """One that was taken during a run starts afresh, as the samples in its total are no longer the input's past."""
        return np.where(values[-1] > 0, 0.0, values)

    def update(self, x: Window, u: Stream, t: float, dt: float) -> Window:
        # After a pause in an enabled subsystem, the input's past is no longer what was added up.
        x = Window(*(np.where(t - x.time < 1.5 * dt, part, 0.0) for part in x))
        oldest = np.where(x.taken >= self.length, u.delayed(self.length * dt), 0.0)
        entering, leaving = (np.where(np.isfinite(each), each, 0.0) for each in (u.value, oldest))
        missing = x.missing + np.where(np.isfinite(u.value), 0, 1) - np.where(np.isfinite(oldest), 0, 1)
        recent, taken = x.recent + entering, x.taken + 1
        is_round = taken == self.length * np.rint(taken / self.length)
        total = np.where(is_round, recent, x.total + (entering - leaving))
        return Window(total, missing, np.where(is_round, 0.0, recent), taken, t)

    def output(self, x: Window, u: Stream, t: float, dt: float) -> Signal:
        window = self.update(x, u, t, dt)
        count = np.minimum(window.taken, self.length) - window.missing
        return np.where(count > 0 if self.skip_nan else window.missing == 0, window.total / count, np.nan)
