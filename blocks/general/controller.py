"""What the PID controllers, and those that swap for them, have in common: limits, tracking, reset and holding."""

from abc import abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from ..block import Discrete, Surroundings
from ..maths import chosen, unless_missing, wrap_angle
from ..ports import Signal
from .nonlinear import Limited

GAINS = ("kp", "ki", "kd")


class Memory(NamedTuple):
    """What a controller keeps from one sample to the next."""

    integral: Signal = 0.0
    measurement: Signal = 0.0
    slope: Signal = 0.0
    weight: Signal = 0.0
    """1 over the samples since that measurement, or 0 if there has been none."""
    held: tuple[Signal, ...] = ()
    """With `hold_on_nan`, the last output."""


class Supervised(Limited):
    """Base of the controllers with the optional inputs `feedforward`, `track`, `reset`, `kp`, `ki` and `kd`."""

    hold_on_nan: bool = False
    """While the measurement is NaN, keep the last output and the integral. Without it, NaN fails the run."""
    tracking_time: PositiveFloat | None = None
    """Time constant with which the output follows the input `track`. Left out, one period or step."""

    def connect(self, surroundings: Surroundings) -> Self:
        for name in GAINS:
            if surroundings.is_connected(name) and name in self.model_fields_set:
                surroundings.note(f"its parameter {name} has no effect, as the input {name} is connected")
        return self

    def with_inputs(self, feedforward: Signal, *gains: Signal) -> Self:
        """The controller with any gains that are inputs, and with the limits that feedforward leaves to feedback."""
        changes = {name: gain for name, gain in zip(GAINS, gains, strict=True) if gain is not None}
        if feedforward is not None:
            changes |= {"lower": self.lower - feedforward, "upper": self.upper - feedforward}
        return self.replace(**changes) if changes else self

    def total(self, feedback: Signal, feedforward: Signal) -> Signal:
        return self.limit(feedback if feedforward is None else feedback + feedforward)


def unless_reset(value: Signal, reset: Signal) -> Signal:
    return value if reset is None else unless_missing(np.where(reset, 0.0, value), reset)


def tracking_error(track: Signal, output: Signal) -> Signal:
    return np.where(np.isnan(track), 0.0, track - output)


class Controller(Supervised, Discrete):
    """Base of the sampled controllers with the ports `setpoint` and `measurement`."""

    wrap: bool = False
    """Wrap the error and the change of measurement to +-pi, for angles."""
    filter: NonNegativeFloat | None = None
    """Time constant of a low-pass filter on d."""

    @abstractmethod
    def feedback(self, x: Any, setpoint: Signal, measurement: Signal, dt: float) -> Signal:
        """The output before feedforward and the limits."""

    @abstractmethod
    def following(self, x: Any, setpoint: Signal, measurement: Signal, dt: float) -> Any:
        """The state after a sample, before any tracking or reset."""

    def memory_in(self, x: Any) -> Memory:
        """Override this and `with_memory` where the state holds more than a `Memory`."""
        return x

    def with_memory(self, x: Any, **changes: Any) -> Any:
        return x._replace(**changes)

    def integral_for(self, change: Signal) -> Signal:
        """The growth of the integral that changes the output by so much."""
        return change

    def initial_state(self) -> Any:
        return Memory(held=(self.limit(0.0),) if self.hold_on_nan else ())

    def errors(self, memory: Memory, setpoint: Signal, measurement: Signal, dt: float) -> tuple[Signal, Signal]:
        """The error e, and d: minus the measurement's slope, so that a new setpoint gives no kick."""
        error, fall = setpoint - measurement, memory.measurement - measurement
        if self.wrap:
            error, fall = wrap_angle(error), wrap_angle(fall)
        slope = fall * (memory.weight * (1 / dt))
        if self.filter is not None:
            slope = memory.slope + dt / (self.filter + dt) * (slope - memory.slope)
        return error, slope

    def remember(self, memory: Memory, measurement: Signal, slope: Signal, wanted: Signal, growth: Signal) -> Memory:
        """The next memory. The integral grows unless the output is clipped and that would push it further."""
        integral = memory.integral + self.without_windup(wanted, growth)
        return Memory(integral, measurement, 0.0 if self.filter is None else slope, 1.0, memory.held)

    def _usable(self, measurement: Signal) -> Signal:
        """What is computed from a missing measurement is dropped, but NaN in it would still spoil a gradient."""
        return np.where(np.isnan(measurement), 0.0, measurement) if self.hold_on_nan else measurement

    def _after_reset(self, x: Any, reset: Signal) -> Any:
        return self.with_memory(x, integral=unless_reset(self.memory_in(x).integral, reset))

    def output(
        self,
        x: Any,
        setpoint: Signal,
        measurement: Signal,
        dt: float,
        feedforward: Signal = None,
        reset: Signal = None,
        kp: Signal = None,
        ki: Signal = None,
        kd: Signal = None,
    ) -> Signal:
        tuned, x = self.with_inputs(feedforward, kp, ki, kd), self._after_reset(x, reset)
        out = self.total(tuned.feedback(x, setpoint, self._usable(measurement), dt), feedforward)
        return np.where(np.isnan(measurement), self.memory_in(x).held[0], out) if self.hold_on_nan else out

    def update(
        self,
        x: Any,
        setpoint: Signal,
        measurement: Signal,
        dt: float,
        feedforward: Signal = None,
        reset: Signal = None,
        kp: Signal = None,
        ki: Signal = None,
        kd: Signal = None,
        track: Signal = None,
    ) -> Any:
        tuned, x = self.with_inputs(feedforward, kp, ki, kd), self._after_reset(x, reset)
        after = tuned.following(x, setpoint, self._usable(measurement), dt)
        if self.hold_on_nan:
            weight = self.memory_in(x).weight  # so that d after a gap is the mean slope across it, and no kick
            after = chosen(np.isnan(measurement), self.with_memory(x, weight=weight / (1 + weight)), after)
        if self.hold_on_nan or track is not None:
            out = self.output(x, setpoint, measurement, dt, feedforward, None, kp, ki, kd)
            if track is not None:
                share = 1.0 if self.tracking_time is None else np.minimum(dt / self.tracking_time, 1.0)
                pull = share * tracking_error(track, out)
                integral = self.memory_in(after).integral + tuned.integral_for(pull)
                after, out = self.with_memory(after, integral=integral), self.limit(out + pull)
            after = self.with_memory(after, held=(out,) if self.hold_on_nan else ())
        return self._after_reset(after, reset)
