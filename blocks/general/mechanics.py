"""Mechanical parts that lock or strike."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from ..block import Block, Event
from ..parameters import NonNegative, Positive
from ..ports import Signal
from .nonlinear import Limited


class HardStop(Limited):
    """out = stiffness (how far `position` lies beyond a limit) + damping velocity there, and 0 between the limits.

    The output is the force to subtract. A stop pushes, and never pulls.
    """

    stiffness: Positive
    """Force for each unit of penetration."""
    damping: NonNegative = 0.0
    """Force for each unit of `velocity`, while in contact."""

    def output(self, position: Signal, velocity: Signal = None) -> Signal:
        if velocity is None and np.any(self.damping):
            raise ValueError("its damping needs a wire to velocity")
        force = self.stiffness * (position - self.limit(position))
        force = force if velocity is None else force + self.damping * velocity
        # Between the limits there is nothing for a solver to locate.
        into_upper, into_lower = (
            np.where(position > self.upper, force, 0.0),
            np.where(position < self.lower, force, 0.0),
        )
        return np.maximum(into_upper, 0.0) + np.minimum(into_lower, 0.0) + 0.0 * force


class Shafts(NamedTuple):
    speed1: Signal
    speed2: Signal
    direction: Signal
    """Of the slip: 1 while the first shaft is the faster, -1 while the second is, and 0 while they are locked."""


class Coupling(NamedTuple):
    speed1: Signal
    speed2: Signal
    torque: Signal
    locked: Signal


class Clutch(Block):
    """Two shafts, J1 dw1/dt = torque1 - b1 w1 - T and J2 dw2/dt = torque2 - b2 w2 + T, joined by friction.

    While they slip, T = capacity sign(w1 - w2). They lock when their speeds meet, and turn as one until that would take
    more than `static_ratio` times the input `capacity`.
    """

    inertia1: PositiveFloat
    """J1, in kg m²."""
    inertia2: PositiveFloat
    """J2, in kg m²."""
    damping1: NonNegativeFloat = 0.0
    """b1, in N m s."""
    damping2: NonNegativeFloat = 0.0
    """b2, in N m s."""
    static_ratio: float = 1.0
    """Static over sliding friction."""
    initial_speed1: float = 0.0
    """In rad/s."""
    initial_speed2: float = 0.0
    """In rad/s."""

    @model_validator(mode="after")
    def _holds_at_least_as_much(self) -> Self:
        if self.static_ratio < 1:
            raise ValueError("static_ratio must be at least 1")
        return self

    def initial_state(self) -> Shafts:
        return Shafts(self.initial_speed1, self.initial_speed2, np.sign(self.initial_speed1 - self.initial_speed2))

    def _net(self, x: Shafts, torque1: Signal, torque2: Signal) -> tuple[Signal, Signal, Signal]:
        """The torques on the shafts apart from friction, and the friction that would keep them together."""
        first, second = torque1 - self.damping1 * x.speed1, torque2 - self.damping2 * x.speed2
        return first, second, (self.inertia2 * first - self.inertia1 * second) / (self.inertia1 + self.inertia2)

    def _direction(self, x: Shafts, capacity: Signal, torque1: Signal, torque2: Signal) -> Signal:
        needed = self._net(x, torque1, torque2)[2]
        held = np.where(x.direction == 0, needed, 0.0)
        most = self.static_ratio * np.maximum(capacity, 0.0)
        return np.where(held > most, 1.0, np.where(held < -most, -1.0, x.direction))

    def update(self, x: Shafts, capacity: Signal, torque1: Signal = 0.0, torque2: Signal = 0.0) -> Shafts:
        return x._replace(direction=self._direction(x, capacity, torque1, torque2))

    def output(self, x: Shafts, capacity: Signal, torque1: Signal = 0.0, torque2: Signal = 0.0) -> Coupling:
        direction = self._direction(x, capacity, torque1, torque2)
        torque = np.where(direction == 0, self._net(x, torque1, torque2)[2], direction * np.maximum(capacity, 0.0))
        return Coupling(x.speed1, x.speed2, torque + 0.0 * capacity, direction == 0)

    def derivative(self, x: Shafts, capacity: Signal, torque1: Signal = 0.0, torque2: Signal = 0.0) -> Shafts:
        (first, second, _), friction = self._net(x, torque1, torque2), self.output(x, capacity, torque1, torque2).torque
        is_locked = self._direction(x, capacity, torque1, torque2) == 0
        slope = (first - friction) / self.inertia1
        return Shafts(slope, np.where(is_locked, slope, (second + friction) / self.inertia2), 0.0)

    def state_events(self, x: Shafts, capacity: Signal, torque1: Signal = 0.0, torque2: Signal = 0.0) -> list[Event]:
        momentum = self.inertia1 * x.speed1 + self.inertia2 * x.speed2
        common, broken = momentum / (self.inertia1 + self.inertia2), self.update(x, capacity, torque1, torque2)
        return [
            Event(x.direction * (x.speed1 - x.speed2) < 0, Shafts(common, common, 0.0)),
            Event(broken.direction != x.direction, broken),
        ]
