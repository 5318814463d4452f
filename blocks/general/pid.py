"""The discrete PID controller. The controllers that swap for it share its bases."""

from typing import NamedTuple

from pydantic import NonNegativeFloat

from ..block import Block, Discrete
from ..maths import multiply_add, wrap_angle
from ..parameters import Vector
from ..ports import Signal
from .nonlinear import Limited


class Memory(NamedTuple):
    """What a controller keeps from one sample to the next."""

    integral: Signal = 0.0
    measurement: Signal = 0.0
    slope: Signal = 0.0
    started: Signal = 0.0


class Controller(Limited, Discrete):
    """Base of the controllers with the ports `setpoint` and `measurement`."""

    wrap: bool = False
    """Wrap the error and the change of measurement to +-pi, for angles."""
    filter: NonNegativeFloat | None = None
    """Time constant of a low-pass filter on d."""

    def errors(self, memory: Memory, setpoint: Signal, measurement: Signal, dt: float) -> tuple[Signal, Signal]:
        """The error e, and d: minus the measurement's slope, so that a new setpoint gives no kick."""
        error, fall = setpoint - measurement, memory.measurement - measurement
        if self.wrap:
            error, fall = wrap_angle(error), wrap_angle(fall)
        slope = fall * (memory.started * (1 / dt))
        if self.filter is not None:
            slope = memory.slope + dt / (self.filter + dt) * (slope - memory.slope)
        return error, slope

    def remember(self, memory: Memory, measurement: Signal, slope: Signal, wanted: Signal, growth: Signal) -> Memory:
        """The next memory. The integral grows unless the output is clipped and that would push it further."""
        integral = memory.integral + self.without_windup(wanted, growth)
        return Memory(integral, measurement, 0.0 if self.filter is None else slope, 1.0)


class Gains(Block):
    """Base of the controllers that weigh an error, its integral and its slope."""

    kp: Vector
    """Proportional gain."""
    ki: Vector = 0.0
    """Integral gain, per second."""
    kd: Vector = 0.0
    """Derivative gain, in seconds."""

    def weighted(self, error: Signal, integral: Signal, slope: Signal) -> Signal:
        return multiply_add(self.kd, slope, multiply_add(self.kp, error, integral))


class PID(Gains, Controller):
    """out = clip(kp e + I + kd d), elementwise, with e = setpoint - measurement and d = -(its change) / period.

    After each sample I grows by ki period e, unless the output is clipped and that would push it further.
    """

    def initial_state(self) -> Memory:
        return Memory()

    def _wanted(self, x: Memory, error: Signal, slope: Signal) -> Signal:
        return self.weighted(error, x.integral, slope)

    def output(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Signal:
        return self.limit(self._wanted(x, *self.errors(x, setpoint, measurement, dt)))

    def update(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Memory:
        error, slope = self.errors(x, setpoint, measurement, dt)
        return self.remember(x, measurement, slope, self._wanted(x, error, slope), self.ki * dt * error)
