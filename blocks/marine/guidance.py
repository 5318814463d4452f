"""Where a vehicle should be, and where it should head."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from ..block import TICK_TOLERANCE
from ..maths import lookup, wrap_angle
from ..ports import Signal
from ..quantities import Metres, Position, Radians, WorldAcceleration, WorldVelocity
from .route import Route


class Reference(NamedTuple):
    setpoint: Position
    velocity: WorldVelocity
    acceleration: WorldAcceleration
    heading: Radians
    done: Signal


class Leg(NamedTuple):
    """One row of the timetable: a turn on the spot, then a run from rest to rest."""

    turns_at: Signal
    leaves_at: Signal
    arrives_at: Signal
    top_speed: Signal
    heading: Signal
    turn: Signal


class Waypoints(Route):
    """setpoint = a point that runs from waypoint to waypoint, within limits of speed and acceleration.

    It comes to rest at each. With `turn_rate` it turns there, to face along the next leg that is not vertical.
    It counts its own samples, so in an enabled subsystem it waits, or starts afresh, with the subsystem.
    """

    speed: PositiveFloat
    """The highest speed, in m/s."""
    acceleration: PositiveFloat
    """When speeding up and slowing down, in m/s²."""
    heading: float = 0.0
    """The heading at the start."""
    turn_rate: PositiveFloat | None = None
    """In rad/s. Left out, the heading never changes."""
    dwell: NonNegativeFloat = 0.0
    """Seconds of rest before each leg."""

    @cached_property
    def _timetable(self) -> Signal:
        rows, clock, heading = [], 0.0, self.heading
        for (north, east, _), length in zip(self.legs, self.lengths, strict=True):
            turn, turning = 0.0, 0.0
            if self.turn_rate is not None:
                turn = np.where(np.hypot(north, east) > 0, wrap_angle(np.arctan2(east, north) - heading), 0.0)
                turning = np.abs(turn) / self.turn_rate
            top_speed = np.minimum(self.speed, np.sqrt(length * self.acceleration))
            leaves_at = clock + turning + self.dwell
            arrives_at = leaves_at + length / top_speed + top_speed / self.acceleration
            rows.append(np.hstack(Leg(clock, leaves_at, arrives_at, top_speed, heading, turn)))
            clock, heading = arrives_at, heading + turn
        return np.stack(rows)

    def update(self, x: Signal) -> Signal:
        return x + 1

    def output(self, x: Signal, t: Signal, dt: float) -> Reference:
        running = self.offset + x * dt
        # Until it misses a sample the two differ only by rounding, and t keeps it in step with other sources.
        return self._reference(np.where(np.abs(t - running) < TICK_TOLERANCE * dt, t, running))

    def _reference(self, t: Signal) -> Reference:
        index = np.sum(np.where(t >= self._timetable[:, 0], 1.0, 0.0)) - 1
        leg, direction = Leg(*lookup(self._timetable, index)), lookup(self.legs / self.lengths[:, None], index)
        duration, ramp = leg.arrives_at - leg.leaves_at, leg.top_speed / self.acceleration
        elapsed = np.clip(t - leg.leaves_at, 0.0, duration)
        rising, braking = np.minimum(elapsed, ramp), np.maximum(elapsed - (duration - ramp), 0.0)
        distance = self.acceleration * (rising**2 - braking**2) / 2 + leg.top_speed * (elapsed - rising)
        push = np.where(elapsed < ramp, 1.0, np.where(braking > 0, -1.0, 0.0))
        is_moving = (t >= leg.leaves_at) & (t < leg.arrives_at)
        turned = (t - leg.turns_at) * (0.0 if self.turn_rate is None else self.turn_rate)
        return Reference(
            setpoint=lookup(self.waypoints, index) + distance * direction,
            velocity=self.acceleration * (rising - braking) * direction,
            acceleration=np.where(is_moving, push * self.acceleration, 0.0) * direction,
            heading=wrap_angle(leg.heading + np.clip(leg.turn, -turned, turned)),
            done=t >= leg.arrives_at,
        )


class Progress(NamedTuple):
    leg: Signal = 0.0
    integral: Signal = 0.0


class Steering(NamedTuple):
    heading: Radians
    depth: Metres
    cross_track: Metres
    leg: Signal
    done: Signal


class LineOfSight(Route):
    """heading = the leg's course - atan((cross_track + I) / lookahead), for a vehicle that steers by its bow.

    I integrates the cross-track error, and so finds the crab angle for a current. `depth` is the leg's own, abreast of
    the vehicle. A leg ends when less than `radius` of it is left, seen from above, so a vertical one ends at once.
    """

    lookahead: PositiveFloat
    """How far along the leg it aims, in m."""
    radius: NonNegativeFloat = 1.0
    """How far before a waypoint it turns to the next, in m."""
    ki: NonNegativeFloat = 0.0
    """Rate of I for each metre off track, per second. Far from the track I grows ever more slowly."""

    def _abreast(self, index: Signal, position: Signal) -> tuple[Signal, Signal, Signal, Signal]:
        """A leg's course and level length, and how far the vehicle is along it and to the right of it."""
        north, east = self.legs[:, 0], self.legs[:, 1]
        course, length = lookup(np.stack([np.arctan2(east, north), np.hypot(north, east)], axis=1), index)
        offset = position - lookup(self.waypoints[:-1], index)
        cos, sin = np.cos(course), np.sin(course)
        return course, length, offset[0] * cos + offset[1] * sin, offset[1] * cos - offset[0] * sin

    def _leg(self, x: Progress, position: Signal) -> Signal:
        _, length, along, _ = self._abreast(x.leg, position)
        has_ended = (along >= length - self.radius) | (length == 0)
        return np.minimum(x.leg + np.where(has_ended, 1.0, 0.0), len(self.legs))

    def initial_state(self) -> Progress:
        return Progress()

    def update(self, x: Progress, dt: float, position: Position) -> Progress:
        leg = self._leg(x, position)
        across = self._abreast(leg, position)[3]
        growth = self.ki * dt * across / (1 + ((across + x.integral) / self.lookahead) ** 2)
        # The crab angle of one leg is wrong for the next, and a lost position teaches nothing.
        return Progress(leg, np.where(leg == x.leg, x.integral + np.nan_to_num(growth), 0.0))

    def output(self, x: Progress, position: Position) -> Steering:
        leg = self._leg(x, position)
        course, length, along, across = self._abreast(leg, position)
        share = np.clip(along / np.maximum(length, 1e-9), 0.0, 1.0)
        return Steering(
            heading=wrap_angle(course - np.arctan((across + x.integral) / self.lookahead)),
            depth=lookup(self.waypoints[:-1, 2], leg) + share * lookup(self.legs[:, 2], leg),
            cross_track=across,
            leg=np.minimum(leg, len(self.legs) - 1),
            done=leg >= len(self.legs),
        )
