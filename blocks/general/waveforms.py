"""Test signals: ramps, pulses, sweeps and sequences."""

from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from ..block import EVERY_STEP, TICK_TOLERANCE, Block, Discrete, Event, Sampling, Surroundings
from ..maths import chosen, lookup, unless_missing
from ..parameters import NonNegative, Positive, Vector
from ..ports import Signal
from .lookups import Breakpoints, Rows, check_table, interpolated, row_at


class Ramp(Block):
    """out = initial + slope (t - at) from t = `at` on, and `initial` until then."""

    slope: Vector = 1.0
    """Rise per second."""
    at: Vector = 0.0
    """Time at which the rise starts."""
    initial: Vector = 0.0
    """Value until then."""

    def output(self, t: float) -> Signal:
        return self.initial + self.slope * np.maximum(t - self.at, 0.0)


def _check_period(period: Signal, surroundings: Surroundings) -> None:
    if surroundings.solver != "auto" and np.any(period < (2 - TICK_TOLERANCE) * surroundings.step):
        raise ValueError(
            f"under {surroundings.solver} its period must be at least two steps; "
            f"use the solver auto, or a step of {np.min(period) / 2:g} s"
        )


class Pulse(Block):
    """out = bias + amplitude for the first `duty` of each period from t = `at` on, and `bias` otherwise.

    Continuous states feel each edge at its true time.
    """

    period: Positive
    """Seconds from one rising edge to the next."""
    duty: NonNegative = 0.5
    """The fraction of a period that the pulse lasts, from 0 to 1."""
    amplitude: Vector = 1.0
    """Height of the pulse."""
    bias: Vector = 0.0
    """Value between pulses."""
    at: Vector = 0.0
    """Time of the first rising edge."""

    @model_validator(mode="after")
    def _duty_is_a_fraction(self) -> Self:
        if np.any(self.duty > 1):
            raise ValueError("duty must be a fraction from 0 to 1, not a percentage")
        return self

    def sampling(self) -> Sampling:
        return EVERY_STEP

    def connect(self, surroundings: Surroundings) -> Self:
        _check_period(self.period, surroundings)
        return self

    def between_ticks(self, t: float) -> Signal:
        return self.output(t, 0.0)

    def output(self, t: float, dt: float) -> Signal:
        cycles = (t - self.at + TICK_TOLERANCE * dt) / self.period
        return self.bias + np.where((cycles >= 0) & (cycles - np.floor(cycles) < self.duty), self.amplitude, 0.0)


class Cycle(NamedTuple):
    number: Signal = -1.0
    start: Signal = 0.0
    duty: Signal = 0.0


class PWM(Block):
    """out = 1 for the first share of each period, and 0 for the rest. That share, the duty, is the input.

    It is read at the start of each period. Continuous states feel each edge at its true time, so the period may be as
    short as the step, or shorter.
    """

    holds_nan: ClassVar[bool] = True
    period: PositiveFloat
    """In seconds."""

    def sampling(self) -> Sampling:
        return EVERY_STEP

    def connect(self, surroundings: Surroundings) -> Self:
        _check_period(self.period, surroundings)
        return self

    def initial_state(self) -> Cycle:
        return Cycle()

    def update(self, x: Cycle, u: Signal, t: float, dt: float) -> Cycle:
        number = np.floor((t + TICK_TOLERANCE * dt) / self.period)
        fresh = Cycle(number, number * self.period, u)
        return chosen(number != x.number, fresh, x)

    def state_events(self, x: Cycle, u: Signal, t: float, dt: float) -> list[Event]:
        # A period that starts on a tick is left to `update`, which sees the duty of that tick.
        return [Event(t - TICK_TOLERANCE * dt >= (x.number + 1) * self.period, Cycle(x.number + 1, t, u))]

    def between_ticks(self, x: Cycle, t: float) -> Signal:
        return unless_missing((t - x.start < x.duty * self.period) & (x.duty > 0) | (x.duty >= 1), x.duty)

    def output(self, x: Cycle, u: Signal, t: float, dt: float) -> Signal:
        return self.between_ticks(self.update(x, u, t, dt), t + TICK_TOLERANCE * dt)


class Chirp(Block):
    """out = amplitude sin(2 pi (the integral of f) + phase), where the frequency f sweeps on without end."""

    start_frequency: NonNegative
    """In Hz, at t = 0."""
    end_frequency: NonNegative
    """In Hz, at t = `duration`."""
    duration: Positive
    """Seconds that the sweep takes to reach `end_frequency`."""
    amplitude: Vector = 1.0
    """Peak value."""
    phase: Vector = 0.0
    """In radians, at t = 0."""
    sweep: Literal["linear", "logarithmic"] = "linear"
    """A logarithmic sweep spends the same time in each octave."""

    @model_validator(mode="after")
    def _has_octaves(self) -> Self:
        start, end = self.start_frequency, self.end_frequency
        if self.sweep == "logarithmic" and np.any((start * end == 0) | (start == end)):
            raise ValueError("a logarithmic sweep needs two different frequencies above zero")
        return self

    def output(self, t: float) -> Signal:
        start, end = self.start_frequency, self.end_frequency
        if self.sweep == "linear":
            cycles = t * (start + (end - start) / (2 * self.duration) * t)
        else:
            growth = np.log(end / start) / self.duration
            cycles = start / growth * (np.exp(growth * t) - 1)
        return self.amplitude * np.sin(2 * np.pi * cycles + self.phase)


class Table(Block):
    """out = `values` at `times`, joined by straight lines. Before the first time and after the last, it holds."""

    times: Breakpoints
    """In seconds, each later than the one before."""
    values: Rows
    """A number for each time, or a row for each to give a vector."""
    interpolate: bool = True
    """If false, each value is held until the next."""
    repeat: bool = False
    """Start again from the first time at the last."""

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        check_table("times", self.times, len(self.values))
        if self.repeat and self.interpolate and np.any(self.values[0] != self.values[-1]):
            raise ValueError("to repeat, values must end as they start; for a sawtooth, add a short last segment")
        return self

    def sampling(self) -> Sampling | None:
        return None if self.interpolate else EVERY_STEP

    def output(self, t: float, dt: float) -> Signal:
        now = t if self.interpolate else t + TICK_TOLERANCE * dt
        if self.repeat:
            span = self.times[-1] - self.times[0]
            now = now - span * np.floor(np.maximum(now - self.times[0], 0.0) / span)
        return (interpolated if self.interpolate else row_at)(self.times, self.values, now)

    def between_ticks(self, t: float) -> Signal:
        return self.output(t, 0.0)


class PRBS(Discrete):
    """out = bias +- amplitude, by a maximum-length binary sequence that repeats after 2^order - 1 samples.

    It is the same in every run, and its spectrum is flat like that of white noise.
    """

    order: int = Field(10, ge=2, le=20)
    """Length of the shift register."""
    amplitude: Vector = 1.0
    """Half the distance between the two values."""
    bias: Vector = 0.0
    """The middle between the two values."""

    @cached_property
    def _signs(self) -> np.ndarray:
        from scipy.signal import max_len_seq

        return 2.0 * max_len_seq(self.order)[0] - 1

    def output(self, x: Signal) -> Signal:
        return self.bias + self.amplitude * lookup(self._signs, x)

    def update(self, x: Signal) -> Signal:
        return np.where(x + 1 < len(self._signs), x + 1, 0.0)
