"""Position and attitude from a velocity estimate and the other sensors."""

from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import PositiveFloat

from ..block import Discrete, Surroundings
from ..maths import cross, linear, wrap_angle
from ..parameters import Vector3
from ..ports import Port, Signal
from ..quantities import Acceleration, Attitude, BodyVelocity, Position, Quaternion, Rates
from ..rotations import euler_from_quaternion, quaternion_from_euler, quaternion_rate, rotation_matrix
from .sensors import DepthSensor

_Depth = Annotated[Signal, Port(1, "m")]
_Heading = Annotated[Signal, Port(1, "rad")]


class State(NamedTuple):
    position: Signal
    quaternion: Signal
    gyro_bias: Signal


class Pose(NamedTuple):
    position: Position
    attitude: Attitude
    quaternion: Quaternion


class DeadReckoning(Discrete):
    """d(position)/dt = R velocity, with the attitude R from a complementary filter that runs at the IMU's rate.

    The gyro turns R. Gravity pulls its tilt, and `heading` its yaw, towards what they show, and those pulls teach it
    the gyro's bias. `depth` pulls the depth. Nothing corrects north and east. An input that is NaN is skipped.
    """

    initial_position: Vector3 = np.zeros(3)
    """North, east, down."""
    initial_attitude: Vector3 = np.zeros(3)
    """Roll, pitch, yaw."""
    attitude_time: PositiveFloat = 5.0
    """Time constant of the pulls on the attitude, in seconds."""
    depth_time: PositiveFloat = 1.0
    """Time constant of the pull on the depth, in seconds."""
    depth_position: Vector3 | None = None
    """Where the depth sensor sits, in the body frame. Left out, as the DepthSensor that feeds it has it."""

    def connect(self, surroundings: Surroundings) -> Self:
        if self.depth_position is None and (sensor := surroundings.upstream("depth", DepthSensor)):
            return self.replace(depth_position=sensor.lever_arm)
        return self

    def main_input(self) -> str:
        return "gyro"

    def initial_state(self) -> State:
        return State(self.initial_position, quaternion_from_euler(self.initial_attitude), np.zeros(3))

    def update(
        self,
        x: State,
        dt: float,
        velocity: BodyVelocity,
        accel: Acceleration,
        gyro: Rates,
        depth: _Depth,
        heading: _Heading,
    ) -> State:
        rotation = rotation_matrix(x.quaternion)
        down = rotation[2]
        tilt_error = cross(down, accel / np.linalg.norm(accel))
        yaw_error = wrap_angle(heading - np.arctan2(rotation[1, 0], rotation[0, 0]))
        pull = (np.nan_to_num(tilt_error) + np.nan_to_num(yaw_error) * down) / self.attitude_time
        quaternion = x.quaternion + dt * quaternion_rate(x.quaternion, np.nan_to_num(gyro - x.gyro_bias) + pull)
        if self.depth_position is not None:
            depth = depth - linear(self.depth_position, down)
        sinking = np.nan_to_num(depth - x.position[2]) / self.depth_time
        return State(
            x.position + dt * (np.nan_to_num(rotation @ velocity) + np.hstack([0.0, 0.0, sinking])),
            quaternion / np.linalg.norm(quaternion),
            x.gyro_bias - pull * (dt / (4 * self.attitude_time)),  # critically damped
        )

    def output(self, x: State) -> Pose:
        return Pose(x.position, euler_from_quaternion(x.quaternion), x.quaternion)
