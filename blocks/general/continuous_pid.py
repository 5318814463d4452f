"""The PID controller of the textbooks, in continuous time."""

from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from ..block import Surroundings
from ..maths import wrap_angle
from ..parameters import Vector
from ..ports import Signal
from .controller import tracking_error, unless_reset
from .linear_systems import check_solvable
from .pid import Gains

_UNFILTERED = "kd needs a filter: a time constant of a few steps or more"


class State(NamedTuple):
    """Each tuple is empty where the controller has no need of it."""

    integral: Signal
    filtered: tuple[Signal, ...]
    held: tuple[Signal, ...]
    """With `hold_on_nan`, the output at the last tick, and whether the measurement was missing then."""


class ContinuousPID(Gains):
    """out = clip(kp e + I + kd d + feedforward), with e = setpoint - measurement and dI/dt = ki e.

    It is elementwise, and d = -s / (filter s + 1) measurement. I stands still while the output is clipped and it would
    push it further (anti-windup). `reset`, `kp`, `ki` and `kd` are as for `PID`, and `track` adds (track - out) /
    tracking_time to dI/dt.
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
            raise ValueError(_UNFILTERED)
        return self

    def connect(self, surroundings: Surroundings) -> Self:
        if self.filter is not None:
            check_solvable(-1 / self.filter, surroundings)
        elif surroundings.is_connected("kd"):
            raise ValueError(_UNFILTERED)
        connected = super().connect(surroundings)
        if surroundings.is_connected("track") and self.tracking_time is None:
            return connected.replace(tracking_time=surroundings.step)
        return connected

    def initial_state(self) -> State:
        filtered = () if self.filter is None else (-self.initial_measurement,)
        return State(0.0, filtered, (self.limit(0.0), 0.0) if self.hold_on_nan else ())

    def without_windup(self, wanted: Signal, growth: Signal) -> Signal:
        """Each comparison has a surface of its own, along which the output can slide."""
        return np.where((wanted > self.upper) & (growth > 0) | (wanted < self.lower) & (growth < 0), 0.0, growth)

    def _wrapped(self, difference: Signal) -> Signal:
        return wrap_angle(difference) if self.wrap else difference

    def _errors(self, setpoint: Signal, measurement: Signal) -> tuple[Signal, Signal]:
        """e, which is 0 while it holds, and the signal whose slope is d."""
        if self.hold_on_nan:
            measurement = np.where(np.isnan(measurement), setpoint, measurement)
        error = self._wrapped(setpoint - measurement)
        return error, error if self.derivative_of == "error" else -measurement

    def _terms(self, x: State, setpoint: Signal, measurement: Signal, reset: Signal) -> tuple[Signal, Signal, Signal]:
        """The output before feedforward and the limits, e and d."""
        (error, followed), slope = self._errors(setpoint, measurement), 0.0
        if self.filter is not None:
            slope = self._wrapped(followed - x.filtered[0]) / self.filter
            if self.hold_on_nan:
                slope = np.where(np.isnan(measurement) | (x.held[1] != 0), 0.0, slope)
        return self.weighted(error, unless_reset(x.integral, reset), slope), error, slope

    def output(
        self,
        x: State,
        setpoint: Signal,
        measurement: Signal,
        feedforward: Signal = None,
        reset: Signal = None,
        kp: Signal = None,
        ki: Signal = None,
        kd: Signal = None,
    ) -> Signal:
        tuned = self.with_inputs(feedforward, kp, ki, kd)
        out = self.total(tuned._terms(x, setpoint, measurement, reset)[0], feedforward)
        return np.where(np.isnan(measurement), self.limit(x.held[0]), out) if self.hold_on_nan else out

    def derivative(
        self,
        x: State,
        setpoint: Signal,
        measurement: Signal,
        feedforward: Signal = None,
        reset: Signal = None,
        kp: Signal = None,
        ki: Signal = None,
        kd: Signal = None,
        track: Signal = None,
    ) -> State:
        tuned = self.with_inputs(feedforward, kp, ki, kd)
        wanted, error, slope = tuned._terms(x, setpoint, measurement, reset)
        growth, pull = tuned.without_windup(wanted, tuned.ki * error), 0.0
        if track is not None:
            out = self.output(x, setpoint, measurement, feedforward, reset, kp, ki, kd)
            pull = tracking_error(track, out) / self.tracking_time
            growth = growth + pull
        return State(unless_reset(growth, reset), (slope,)[: len(x.filtered)], (pull, 0.0)[: len(x.held)])

    def update(
        self,
        x: State,
        setpoint: Signal,
        measurement: Signal,
        feedforward: Signal = None,
        reset: Signal = None,
        kp: Signal = None,
        ki: Signal = None,
        kd: Signal = None,
    ) -> State:
        after = x._replace(integral=unless_reset(x.integral, reset))
        if not self.hold_on_nan:
            return after
        # After a gap the filter starts afresh, or what changed meanwhile would give a kick.
        followed = self._errors(setpoint, measurement)[1]
        filtered = tuple(np.where(x.held[1], followed, each) for each in x.filtered)
        out = self.output(x, setpoint, measurement, feedforward, reset, kp, ki, kd)
        return after._replace(filtered=filtered, held=(out, np.where(np.isnan(measurement), 1.0, 0.0)))
