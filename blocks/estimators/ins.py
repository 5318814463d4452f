"""The aided inertial navigation system."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from ..block import Surroundings
from ..marine.dvl import DVL, BeamReader
from ..marine.imu import IMU
from ..marine.sensors import Compass, DepthSensor
from ..maths import cross, linear, wrap_angle
from ..parameters import NonNegative3, Positive, Vector3
from ..ports import Port, Signal
from ..quantities import Acceleration, Attitude, BodyVelocity, Position, Quaternion, Rates
from ..rotations import euler_from_quaternion, quaternion_from_euler, rotation_matrix
from ..streams import Stream
from .kalman import SMALLEST_BEAM_NOISE, Belief, fuse, pack, sigmas, unpack, with_defaults
from .strapdown import (
    ATTITUDE,
    ERRORS,
    POSITION,
    VELOCITY,
    Solution,
    advance,
    corrected,
    error_transition,
    euler_sensitivity,
)

_Depth = Annotated[Stream | None, Port(1, "m")]
_Heading = Annotated[Stream | None, Port(1, "rad")]
_ZERO3 = np.zeros(3)


class State(NamedTuple):
    solution: Solution
    covariance: Signal
    accel: Signal  # the latest readings, which stand in for a missing one
    gyro: Signal
    time: Signal


class Navigation(NamedTuple):
    position: Position
    velocity: BodyVelocity
    attitude: Attitude
    quaternion: Quaternion
    rates: Rates
    position_sigma: Position
    velocity_sigma: BodyVelocity
    attitude_sigma: Attitude


class INS(BeamReader):
    """An error-state Kalman filter that integrates the IMU, and corrects it with DVL beams, depth and heading.

    It runs at the IMU's rate, fuses each new sample of the other inputs once, and skips any that is NaN. It also
    learns the IMU's biases and the DVL's scale factor. The outputs are those of the body's origin, as an ROV's are.
    """

    initial_position: Vector3 = _ZERO3
    """North, east, down."""
    initial_velocity: Vector3 = _ZERO3
    """In the body frame."""
    initial_attitude: Vector3 = _ZERO3
    """Roll, pitch, yaw."""
    initial_position_sigma: NonNegative3 = np.full(3, 0.1)
    """In m."""
    initial_velocity_sigma: NonNegative3 = np.full(3, 0.5)
    """In m/s."""
    initial_attitude_sigma: NonNegative3 = np.full(3, 0.05)
    """In radians."""
    accel_noise: NonNegative3 = np.full(3, 0.02)
    """Standard deviation of a sample, in m/s². Left out, that of the IMU that feeds it, if there is one."""
    gyro_noise: NonNegative3 = np.full(3, 0.002)
    """Standard deviation of a sample, in rad/s. Left out, the IMU's."""
    accel_bias_sigma: NonNegative3 = np.full(3, 0.05)
    """How large the accelerometer's bias may be at the start, in m/s²."""
    gyro_bias_sigma: NonNegative3 = np.full(3, 0.002)
    """How large the gyro's bias may be at the start, in rad/s."""
    accel_drift: NonNegative3 = np.full(3, 1e-4)
    """Random walk of the accelerometer's bias, in m/s² per root second. Left out, the IMU's."""
    gyro_drift: NonNegative3 = np.full(3, 1e-6)
    """Random walk of the gyro's bias, in rad/s per root second. Left out, the IMU's."""
    imu_position: Vector3 = _ZERO3
    """In the body frame. Left out, the IMU's."""
    beam_noise: Positive = 0.01
    """Standard deviation of a beam, in m/s. Left out, that of the DVL that feeds it, if there is one."""
    scale_factor_sigma: NonNegativeFloat = 0.01
    """How large the DVL's relative error may be."""
    dvl_position: Vector3 = _ZERO3
    """In the body frame. Left out, the DVL's."""
    depth_noise: PositiveFloat = 0.02
    """Standard deviation of a sample of `depth`, in m. Left out, that of the DepthSensor that feeds it."""
    heading_noise: PositiveFloat = 0.02
    """Standard deviation of a sample of `heading`, in radians. Left out, that of the Compass that feeds it."""
    gate: PositiveFloat = 5.0
    """A measurement more than this many sigmas off counts for less."""
    gravity: NonNegativeFloat = 9.81
    """In m/s²."""

    def main_input(self) -> str:
        return "accel"

    def connect(self, surroundings: Surroundings) -> Self:
        block = super().connect(surroundings)
        if dvl := surroundings.upstream("beams", DVL):
            noise = np.maximum(dvl.noise, SMALLEST_BEAM_NOISE)
            block = with_defaults(block, beam_noise=noise, dvl_position=dvl.position)
        if imu := surroundings.upstream("accel", IMU):
            # The floors stand for the errors of integrating in steps, which even a perfect IMU leaves.
            accel, gyro = imu.sample_noise(surroundings.period("accel") or surroundings.step)
            block = with_defaults(
                block,
                accel_noise=np.maximum(accel, np.full(3, 1e-3)),
                gyro_noise=np.maximum(gyro, np.full(3, 1e-4)),
                accel_drift=imu.accel_drift + _ZERO3,
                gyro_drift=imu.gyro_drift + _ZERO3,
                imu_position=imu.position,
            )
        for port, kind in (("depth", DepthSensor), ("heading", Compass)):
            if surroundings.is_connected(port) and (sensor := surroundings.upstream(port, kind)):
                block = with_defaults(block, **{f"{port}_noise": np.maximum(sensor.noise, 1e-3)})
        return block

    def initial_state(self) -> State:
        quaternion = quaternion_from_euler(self.initial_attitude)
        rotation = rotation_matrix(quaternion)
        motion = [self.initial_position_sigma, self.initial_velocity_sigma, self.initial_attitude_sigma]
        sensors = [self.accel_bias_sigma, self.gyro_bias_sigma, self.scale_factor_sigma]
        covariance = pack(np.diag(np.hstack([*motion, *sensors]) ** 2))
        position, at_rest = self.initial_position + rotation @ self.imu_position, -self.gravity * rotation[2]
        solution = Solution(position, self.initial_velocity, quaternion, _ZERO3, _ZERO3, 0.0)
        return State(solution, covariance, at_rest, _ZERO3, 0.0)

    def update(
        self,
        x: State,
        t: Signal,
        accel: Acceleration,
        gyro: Rates,
        beams: Stream,
        depth: _Depth = None,
        heading: _Heading = None,
    ) -> State:
        accel, gyro = np.where(np.isfinite(accel), accel, x.accel), np.where(np.isfinite(gyro), gyro, x.gyro)
        seconds, gravity = t - x.time, np.hstack([0.0, 0.0, self.gravity])
        solution = advance(x.solution, accel, gyro, gravity, seconds)
        transition = error_transition(solution, gyro, gravity, seconds)
        noise = np.hstack([self.accel_noise, self.gyro_noise]) * seconds
        drift = np.hstack([self.accel_drift, self.gyro_drift])
        growth = np.diag(np.hstack([_ZERO3, noise**2, drift**2 * seconds, 0.0]))
        belief = Belief(np.zeros(ERRORS), linear(linear(transition, unpack(x.covariance)), transition.T) + growth)
        for measurement in self._measurements(solution, gyro, beams, depth, heading):
            belief = fuse(belief, *measurement, self.gate)
        return State(corrected(solution, belief.mean), pack(belief.covariance), accel, gyro, t)

    def _measurements(
        self, solution: Solution, gyro: Signal, beams: Stream, depth: Stream | None, heading: Stream | None
    ) -> Iterator[tuple[Signal, Signal, Signal, Signal]]:
        """For each: how it depends on the errors, what the solution leaves unexplained, its variance, if it is new."""
        arm, scale = self.dvl_position - self.imu_position, 1 + solution.scale_factor
        at_dvl = solution.velocity - cross(arm, gyro - solution.gyro_bias)
        variances = np.ones(len(self.azimuths)) * self.beam_noise**2
        for direction, beam, variance in zip(self.directions, beams.value, variances, strict=True):
            lever, along = cross(arm, direction), direction @ at_dvl
            row = np.hstack([_ZERO3, scale * direction, _ZERO3, _ZERO3, -lever, along])
            yield row, beam - scale * along, variance + np.sum((lever * self.gyro_noise) ** 2), beams.is_new
        if depth is not None:
            expected = self._origin(solution.position, solution.quaternion)[2]
            yield np.eye(ERRORS)[POSITION][2], np.sum(depth.value) - expected, self.depth_noise**2, depth.is_new
        if heading is not None:
            row = linear(euler_sensitivity(solution.quaternion)[2], np.eye(ERRORS)[ATTITUDE])
            unexplained = wrap_angle(np.sum(heading.value) - euler_from_quaternion(solution.quaternion)[2])
            yield row, unexplained, self.heading_noise**2, heading.is_new

    def _origin(self, imu_position: Signal, quaternion: Signal) -> Signal:
        return imu_position - linear(rotation_matrix(quaternion), self.imu_position)

    def output(
        self,
        x: State,
        t: Signal,
        accel: Acceleration,
        gyro: Rates,
        beams: Stream,
        depth: _Depth = None,
        heading: _Heading = None,
    ) -> Navigation:
        state = self.update(x, t, accel, gyro, beams, depth, heading)
        now = state.solution
        covariance, rates = unpack(state.covariance), state.gyro - now.gyro_bias
        to_euler = euler_sensitivity(now.quaternion)
        return Navigation(
            self._origin(now.position, now.quaternion),
            now.velocity + cross(self.imu_position, rates),
            euler_from_quaternion(now.quaternion),
            now.quaternion,
            rates,
            sigmas(covariance[POSITION, POSITION]),
            sigmas(covariance[VELOCITY, VELOCITY]),
            sigmas(to_euler @ covariance[ATTITUDE, ATTITUDE] @ to_euler.T),
        )
