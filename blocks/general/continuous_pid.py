"""The PID controller of the textbooks, in continuous time."""

from typing import Literal, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from ..block import Surroundings
from ..maths import wrap_angle
from ..parameters import Vector
from ..ports import Signal
from .linear_systems import check_solvable
from .nonlinear import Limited
from .pid import Gains


class ContinuousPID(Gains, Limited):
    """out = clip(kp e + I + kd d), with e = setpoint - measurement, dI/dt = ki e, d = -s / (filter s + 1) measurement.

    It is elementwise. I stands still while the output is clipped and it would push it further.
    """

    filter: PositiveFloat | None = None
    """Time constant of the low-pass filter on d, which `kd` needs. Simulink's N is 1 / filter."""
    derivative_of: Literal["measurement", "error"] = "measurement"
    """With `error`, d = s / (filter s + 1) e, so that a new setpoint gives a kick."""
    initial_measurement: Vector = 0.0
    """The measurement before t = 0, from which d starts."""
    wrap: bool = False
    """Wrap the error and the change of measurement to +-pi, for angles."""

    @model_validator(mode="after")
    def _derivative_is_filtered(self) -> Self:
        if self.filter is None and np.any(self.kd):
            raise ValueError("kd needs a filter: a time constant of a few steps or more")
        return self

    def connect(self, surroundings: Surroundings) -> Self:
        if self.filter is not None:
            check_solvable(1 / self.filter, surroundings.step)
        return self

    def initial_state(self) -> tuple[Signal, ...]:
        """The integral and, with a filter, its state."""
        return (0.0,) if self.filter is None else (0.0, -self.initial_measurement)

    def _wrapped(self, difference: Signal) -> Signal:
        return wrap_angle(difference) if self.wrap else difference

    def _terms(self, x: tuple[Signal, ...], setpoint: Signal, measurement: Signal) -> tuple[Signal, Signal, Signal]:
        """The output before clipping, e and d."""
        error, slope = self._wrapped(setpoint - measurement), 0.0
        if self.filter is not None:
            slope = self._wrapped((error if self.derivative_of == "error" else -measurement) - x[1]) / self.filter
        return self.weighted(error, x[0], slope), error, slope

    def output(self, x: tuple[Signal, ...], setpoint: Signal, measurement: Signal) -> Signal:
        return self.limit(self._terms(x, setpoint, measurement)[0])

    def derivative(self, x: tuple[Signal, ...], setpoint: Signal, measurement: Signal) -> tuple[Signal, ...]:
        wanted, error, slope = self._terms(x, setpoint, measurement)
        return (self.without_windup(wanted, self.ki * error), slope)[: len(x)]
