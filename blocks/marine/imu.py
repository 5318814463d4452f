"""The inertial measurement unit."""

from typing import ClassVar, NamedTuple

import numpy as np

from ..block import Discrete
from ..maths import cross
from ..parameters import NonNegative, Vector3
from ..ports import Signal
from ..quantities import Acceleration, AngularAcceleration, Rates
from ..streams import Random

_ZERO3 = np.zeros(3)


class Totals(NamedTuple):
    """Integrals since the last sample."""

    accel: Signal = 0.0
    gyro: Signal = 0.0
    seconds: Signal = 0.0


class Readings(NamedTuple):
    accel: Acceleration
    gyro: Rates


class IMU(Discrete):
    """The mean specific force and rates at the sensor over the period just ended, with errors.

    It therefore closes no algebraic loop, and at t = 0 it reads NaN.
    """

    holds_nan: ClassVar[bool] = True
    position: Vector3 = _ZERO3
    """Where the instrument sits, in the body frame."""
    accel_bias: Vector3 = _ZERO3
    """In m/s²."""
    gyro_bias: Vector3 = _ZERO3
    """In rad/s."""
    accel_noise: NonNegative = 0.0
    """Standard deviation of a sample, in m/s²."""
    gyro_noise: NonNegative = 0.0
    """Standard deviation of a sample, in rad/s."""

    def initial_state(self) -> Totals:
        return Totals(_ZERO3, _ZERO3)

    def initial_output(self) -> Signal:
        return np.nan

    def derivative(
        self, specific_force: Acceleration, rates: Rates, angular_acceleration: AngularAcceleration = _ZERO3
    ) -> Totals:
        tangential = cross(self.position, angular_acceleration)
        centripetal = cross(cross(self.position, rates), rates)
        return Totals(specific_force - tangential + centripetal, rates, 1.0)

    def update(self) -> Totals:
        return Totals()

    def output(self, x: Totals, random: Random) -> Readings:
        per_second = np.divide(1.0, x.seconds)
        return Readings(
            x.accel * per_second + self.accel_bias + self.accel_noise * random.normal("accel", 3),
            x.gyro * per_second + self.gyro_bias + self.gyro_noise * random.normal("gyro", 3),
        )
