"""Sensors of depth, heading and position."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from ..block import Discrete, Surroundings
from ..maths import cross, linear, wrap_angle
from ..parameters import NonNegative3, Probability, Vector3
from ..ports import Signal
from ..quantities import Attitude, Metres, Position, Quaternion, Radians
from ..rotations import rotation_matrix
from ..streams import Random


class Depth(NamedTuple):
    depth: Metres


class Heading(NamedTuple):
    heading: Radians


class Fix(NamedTuple):
    fix: Position


class _Sensor(Discrete):
    def initial_output(self) -> Signal:
        return np.nan


class DepthSensor(_Sensor):
    """depth = (position + R lever_arm)[2] (1 + scale_factor) + bias + noise, rounded to `resolution`."""

    bias: float = 0.0
    """In m."""
    scale_factor: float = 0.0
    """Relative error, as from taking salt water for fresh."""
    noise: NonNegativeFloat = 0.0
    """Standard deviation of a sample, in m."""
    resolution: PositiveFloat | None = None
    """The smallest change that it shows, in m."""
    lever_arm: Vector3 = np.zeros(3)
    """Where it sits, in the body frame. It needs the input `quaternion`."""

    def connect(self, surroundings: Surroundings) -> Self:
        if not surroundings.is_connected("quaternion") and np.any(self.lever_arm != 0):
            raise ValueError("with a lever_arm it needs the input quaternion. Add a wire such as `rov -> pressure`")
        return self

    def output(self, random: Random, position: Position, quaternion: Quaternion = None) -> Depth:
        if quaternion is not None:
            position = position + linear(rotation_matrix(quaternion), self.lever_arm)
        depth = position[2] * (1 + self.scale_factor) + self.bias + self.noise * random.normal("noise")
        return Depth(depth if self.resolution is None else np.rint(depth / self.resolution) * self.resolution)


class Compass(_Sensor):
    """heading = yaw + bias + deviation sin(yaw - deviation_heading) + noise, between -pi and pi."""

    bias: float = 0.0
    """In radians."""
    deviation: float = 0.0
    """The largest error that the vehicle's own magnetism causes, in radians."""
    deviation_heading: float = 0.0
    """The heading at which that error rises through zero."""
    noise: NonNegativeFloat = 0.0
    """Standard deviation of a sample, in radians."""

    def output(self, random: Random, attitude: Attitude) -> Heading:
        yaw = attitude[2]
        error = self.bias + self.deviation * np.sin(yaw - self.deviation_heading) + self.noise * random.normal("noise")
        return Heading(wrap_angle(yaw + error))


class USBL(_Sensor):
    """fix = position + errors along and across the line from an acoustic transceiver. A lost fix reads NaN."""

    period: PositiveFloat | None = 1.0
    """Seconds between fixes."""
    transceiver: Vector3 = np.zeros(3)
    """Where it hangs: north, east, down."""
    noise: NonNegative3 = np.zeros(3)
    """Standard deviation of each coordinate at any range, in m."""
    range_noise: NonNegativeFloat = 0.0
    """Standard deviation along the line, as a share of the range."""
    bearing_noise: NonNegativeFloat = 0.0
    """Standard deviation of the line's direction about each axis, in radians."""
    max_range: PositiveFloat | None = None
    """Beyond this there is no fix, in m."""
    dropout: Probability = 0.0
    """Chance that a fix is lost."""

    def output(self, random: Random, position: Position) -> Fix:
        line, fix = position - self.transceiver, position + self.noise * random.normal("noise", 3)
        if self.range_noise > 0:
            fix = fix + line * (self.range_noise * random.normal("range"))
        if self.bearing_noise > 0:
            fix = fix + cross(line, self.bearing_noise * random.normal("bearing", 3))
        if self.max_range is not None:
            fix = np.where(line @ line > self.max_range**2, np.nan, fix)
        if self.dropout > 0:
            fix = np.where(random.uniform("dropout") < self.dropout, np.nan, fix)
        return Fix(fix)
