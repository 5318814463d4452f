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
    """Integrals since the last sample, and how far the biases have drifted."""

    accel: Signal = 0.0
    gyro: Signal = 0.0
    seconds: Signal = 0.0
    accel_walk: Signal = 0.0
    gyro_walk: Signal = 0.0


class Readings(NamedTuple):
    accel: Acceleration
    gyro: Rates


class IMU(Discrete):
    """The mean specific force and rates at the sensor over the period just ended, with errors.

    It therefore closes no algebraic loop, and at t = 0 it reads NaN.
    """

    holds_nan: ClassVar[bool] = True
    least_slopes: ClassVar[tuple[float, ...]] = (10.0, 0.05)  # by default 1 µg and 0.01 °/h, as of navigation grade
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
    accel_density: NonNegative = 0.0
    """More white noise, given in m/s² per root Hz, so that a sample has density / sqrt(period)."""
    gyro_density: NonNegative = 0.0
    """More white noise, given in rad/s per root Hz."""
    accel_drift: NonNegative = 0.0
    """Random walk of the bias, in m/s² per root second."""
    gyro_drift: NonNegative = 0.0
    """Random walk of the bias, in rad/s per root second."""

    def sample_noise(self, period: Signal) -> tuple[Signal, Signal]:
        """The standard deviation of a sample of `accel` and of `gyro`, from both kinds of white noise."""
        accel, gyro = (
            np.sqrt(noise**2 + density**2 / period) if np.any(density > 0) else noise
            for noise, density in ((self.accel_noise, self.accel_density), (self.gyro_noise, self.gyro_density))
        )
        return accel, gyro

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

    def update(self, x: Totals, random: Random) -> Totals:
        def walked(name: str, walk: Signal, drift: Signal) -> Signal:
            return walk + drift * np.sqrt(x.seconds) * random.normal(name, 3) if np.any(drift > 0) else 0.0

        return Totals(
            accel_walk=walked("accel drift", x.accel_walk, self.accel_drift),
            gyro_walk=walked("gyro drift", x.gyro_walk, self.gyro_drift),
        )

    def output(self, x: Totals, random: Random) -> Readings:
        per_second = np.divide(1.0, x.seconds)
        accel_noise, gyro_noise = self.sample_noise(x.seconds)
        return Readings(
            x.accel * per_second + self.accel_bias + x.accel_walk + accel_noise * random.normal("accel", 3),
            x.gyro * per_second + self.gyro_bias + x.gyro_walk + gyro_noise * random.normal("gyro", 3),
        )
