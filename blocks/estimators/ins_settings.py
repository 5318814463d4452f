"""What an INS is told about its start and its sensors."""

from typing import Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from ..block import AnyBlock, Surroundings
from ..marine.dvl import DVL, BeamReader
from ..marine.imu import IMU
from ..marine.sensors import USBL, Compass, DepthSensor
from ..parameters import NonNegative3, Positive, Positive3, Vector3
from .kalman import SMALLEST_BEAM_NOISE, with_defaults
from .strapdown import normal_gravity

_ZERO3 = np.zeros(3)


class INSSettings(BeamReader):
    """The parameters of the INS, and those that it takes from the sensors that feed it."""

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
    velocity_noise: Positive3 = np.full(3, 0.02)
    """Standard deviation of a sample of `dvl_velocity`, the input for a DVL that gives no beams, in m/s."""
    scale_factor_sigma: NonNegativeFloat = 0.01
    """How large the DVL's relative error may be."""
    alignment_sigma: NonNegative3 = np.full(3, 0.003)
    """How far the DVL may be turned from its stated mounting, in radians. Left out, 0 if an IMU block feeds it."""
    synchronized: bool = False
    """Whether the DVL's and the IMU's clocks agree to milliseconds. Left out, true if an IMU block feeds it.

    Only then does it learn the DVL's errors from the IMU, as well as from depth and fixes."""
    dvl_position: Vector3 = _ZERO3
    """In the body frame. Left out, the DVL's."""
    depth_noise: PositiveFloat = 0.02
    """Standard deviation of a sample of `depth`, in m. Left out, that of the DepthSensor that feeds it."""
    depth_position: Vector3 = _ZERO3
    """In the body frame. Left out, the DepthSensor's."""
    heading_noise: PositiveFloat = 0.02
    """Standard deviation of a sample of `heading`, in radians. Left out, that of the Compass that feeds it."""
    fix_noise: Positive3 = np.ones(3)
    """Standard deviation of a `fix`, in m. Left out, that of the USBL that feeds it, unless that grows with range."""
    fix_latency: NonNegativeFloat = 0.0
    """Seconds between the moment that a `fix` describes and its arrival."""
    fix_position: Vector3 = _ZERO3
    """Where the transponder or antenna sits, in the body frame."""
    gate: PositiveFloat = 5.0
    """A measurement more than this many sigmas off is rejected: it counts for less, the further off it is."""
    latitude: float | None = Field(None, ge=-np.pi / 2, le=np.pi / 2)
    """In radians, north positive. With it the earth turns, as real gyros feel; without it, not."""
    gravity: NonNegativeFloat = 9.81
    """In m/s². Left out, that of the `latitude`, if there is one."""

    def connect(self, surroundings: Surroundings) -> Self:
        def upstream(port: str, kind: type[AnyBlock]) -> AnyBlock | None:
            return surroundings.upstream(port, kind) if surroundings.is_connected(port) else None

        if not any(map(surroundings.is_connected, ("beams", "dvl_velocity", "fix"))):
            raise ValueError("on the IMU alone it would drift ever faster. Connect beams, dvl_velocity or fix")
        if surroundings.is_connected("beams") and surroundings.is_connected("dvl_velocity"):
            raise ValueError("beams and dvl_velocity would count the one DVL twice. Connect only one of them")
        block = super().connect(surroundings) if surroundings.is_connected("beams") else self
        if self.latitude is not None:
            block = with_defaults(block, gravity=normal_gravity(self.latitude))
        if dvl := upstream("beams", DVL):
            noise = np.maximum(dvl.noise, SMALLEST_BEAM_NOISE)
            block = with_defaults(block, beam_noise=noise, dvl_position=dvl.position)
        if imu := surroundings.upstream("accel", IMU):
            if self.latitude is not None:
                surroundings.note("it has a latitude, but an IMU block feels no turning earth unless its `rates` do")
            # The floors stand for the errors of integrating in steps, which even a perfect IMU leaves.
            accel, gyro = imu.sample_noise(surroundings.period("accel") or surroundings.step)
            block = with_defaults(
                block,
                accel_noise=np.maximum(accel, np.full(3, 1e-3)),
                gyro_noise=np.maximum(gyro, np.full(3, 1e-4)),
                accel_drift=imu.accel_drift + _ZERO3,
                gyro_drift=imu.gyro_drift + _ZERO3,
                imu_position=imu.position,
                alignment_sigma=_ZERO3,
                synchronized=True,
            )
        if sensor := upstream("depth", DepthSensor):
            block = with_defaults(block, depth_noise=np.maximum(sensor.noise, 1e-3), depth_position=sensor.lever_arm)
        if compass := upstream("heading", Compass):
            block = with_defaults(block, heading_noise=np.maximum(compass.noise, 1e-3))
        if (usbl := upstream("fix", USBL)) and usbl.range_noise == 0 and usbl.bearing_noise == 0:
            block = with_defaults(block, fix_noise=np.maximum(usbl.noise, 1e-3))
        return block
