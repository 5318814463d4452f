"""What the controllers that work on e, de and an integral have in common."""

from typing import NamedTuple

from pydantic import PositiveFloat

from ..general.controller import Controller, Memory
from ..parameters import NonNegative, Positive
from ..ports import Signal


class Errors(NamedTuple):
    error: Signal
    rate: Signal
    integral: Signal


class ErrorController(Controller):
    """Base of the controllers whose de is the rate of the error itself, so that it is zero along a moving setpoint."""

    def observe(self, memory: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Errors:
        return Errors(*self.errors(memory, 0.0, measurement - setpoint, dt), memory.integral)

    def memory_after(self, memory: Memory, seen: Errors, wanted: Signal, growth: Signal) -> Memory:
        return self.remember(memory, -seen.error, seen.rate, wanted, growth)


class AdaptivePID(ErrorController):
    """Base of the PIDs whose gains move about `kp`, `ki` and `kd`. The defaults suit the RRC ROV II's position."""

    kp: Positive = 1000.0
    """The middle of the proportional gain's range."""
    ki: NonNegative = 200.0
    """The middle of the integral gain's range, per second."""
    kd: NonNegative = 200.0
    """The middle of the derivative gain's range, in seconds."""
    error_range: PositiveFloat = 1.0
    """The error that counts as large."""
    rate_range: PositiveFloat = 1.0
    """The rate of the error that counts as large."""

    def law(self, seen: Errors, factors: list[Signal], dt: float) -> tuple[Signal, Signal]:
        """The output before its limits, and the integral's growth, with each of the three gains times a factor."""
        kp, ki, kd = (gain * factor for gain, factor in zip((self.kp, self.ki, self.kd), factors, strict=True))
        return kp * seen.error + seen.integral + kd * seen.rate, ki * dt * seen.error
