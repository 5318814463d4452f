"""The discrete PID controller."""

from typing import Self

from ..block import Surroundings
from ..maths import multiply_add
from ..parameters import Vector
from ..ports import Signal
from .controller import Controller, Memory, Supervised


class Gains(Supervised):
    """Base of the controllers that weigh an error, its integral and its slope."""

    kp: Vector | None = None
    """Proportional gain. It must be given, unless the input `kp` is connected."""
    ki: Vector = 0.0
    """Integral gain, per second."""
    kd: Vector = 0.0
    """Derivative gain, in seconds."""

    def connect(self, surroundings: Surroundings) -> Self:
        if self.kp is None and not surroundings.is_connected("kp"):
            raise ValueError(f"{type(self).__name__} needs the parameter 'kp', or a wire to its input kp")
        return super().connect(surroundings)

    def weighted(self, error: Signal, integral: Signal, slope: Signal) -> Signal:
        return multiply_add(self.kd, slope, multiply_add(self.kp, error, integral))


class PID(Gains, Controller):
    """out = clip(kp e + I + kd d + feedforward), with e = setpoint - measurement and d = -(its change) / period.

    It is elementwise. After each sample I grows by ki period e, unless the output is clipped and that would push it
    further (anti-windup). While `reset` is not zero, I is zero. For bumpless transfer, wire what the actuator is really
    given to `track`: I then moves so that the output follows that, except while it is NaN. For gain scheduling, the
    inputs `kp`, `ki` and `kd` take the place of the parameters.
    """

    def feedback(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Signal:
        error, slope = self.errors(x, setpoint, measurement, dt)
        return self.weighted(error, x.integral, slope)

    def following(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Memory:
        error, slope = self.errors(x, setpoint, measurement, dt)
        return self.remember(x, measurement, slope, self.weighted(error, x.integral, slope), self.ki * dt * error)
