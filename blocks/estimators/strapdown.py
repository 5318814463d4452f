"""Inertial navigation between fixes, and how its errors grow."""

from typing import NamedTuple

import numpy as np

from ..maths import cross, linear, skew
from ..ports import Signal
from ..rotations import quaternion_rate, rotation_matrix

# The parts of the error vector: truth minus estimate. The attitude error is a small turn about the world's axes.
# The velocity error is that of the velocity as the DVL sees it, so a ping says nothing false about the calibration.
POSITION, VELOCITY, ATTITUDE, ACCEL_BIAS, GYRO_BIAS = (slice(start, start + 3) for start in range(0, 15, 3))
CALIBRATION = slice(15, 19)  # the DVL's scale factor, and its misalignment about the body's axes
ERRORS = 19

EARTH_RATE = 7.292115e-5  # rad/s


class Earth(NamedTuple):
    """North, east and down, on a plane that turns with the earth."""

    gravity: Signal
    rotation: Signal


def earth_rotation(latitude: Signal) -> Signal:
    return EARTH_RATE * np.hstack([np.cos(latitude), 0.0, -np.sin(latitude)])


def normal_gravity(latitude: Signal) -> Signal:
    """At sea level, by Somigliana's formula for WGS 84."""
    sine_squared = np.sin(latitude) ** 2
    return 9.7803253359 * (1 + 0.00193185265241 * sine_squared) / np.sqrt(1 - 0.00669437999014 * sine_squared)


class Solution(NamedTuple):
    """The estimate at the IMU. With the velocity in the body frame, a DVL says nothing false about the heading."""

    position: Signal
    velocity: Signal
    quaternion: Signal
    accel_bias: Signal
    gyro_bias: Signal
    calibration: Signal


def turned(quaternion: Signal, angles: Signal) -> Signal:
    """The attitude after a small turn about the body's axes."""
    moved = quaternion + quaternion_rate(quaternion, angles * (1 + angles @ angles / 12))  # tan(a / 2), to third order
    return moved / np.linalg.norm(moved)


def position_of(solution: Solution, arm: Signal) -> Signal:
    """Where a point of the vehicle is that lies at `arm` from the IMU."""
    return solution.position + linear(rotation_matrix(solution.quaternion), arm)


def world_velocity(solution: Solution) -> Signal:
    return rotation_matrix(solution.quaternion) @ solution.velocity


def miscalibration(velocity: Signal) -> Signal:
    """The matrix from the DVL's calibration to what that adds to a velocity."""
    return np.hstack([velocity[:, None], skew(velocity)])


def body_rates(solution: Solution, gyro: Signal, earth: Earth) -> Signal:
    """The rates against the earth. A gyro also feels the earth's own."""
    return gyro - solution.gyro_bias - linear(earth.rotation, rotation_matrix(solution.quaternion))


def advance(before: Solution, accel: Signal, gyro: Signal, earth: Earth, seconds: Signal) -> Solution:
    """The solution after an interval with the given mean readings."""
    quaternion = turned(before.quaternion, body_rates(before, gyro, earth) * seconds)
    old, new = rotation_matrix(before.quaternion), rotation_matrix(quaternion)
    velocity = old @ before.velocity
    coriolis = -2 * cross(earth.rotation, velocity)
    change = ((old + new) / 2 @ (accel - before.accel_bias) + earth.gravity + coriolis) * seconds
    position = before.position + (velocity + change / 2) * seconds
    return before._replace(position=position, velocity=new.T @ (velocity + change), quaternion=quaternion)


def error_transition(solution: Solution, gyro: Signal, earth: Earth, seconds: Signal) -> Signal:
    """The matrix that carries the errors over a short interval. The Coriolis force on them is neglected."""
    rotation = rotation_matrix(solution.quaternion)
    transition = np.zeros_like(rotation, shape=(ERRORS, ERRORS)) + np.eye(ERRORS)
    transition[POSITION, VELOCITY] = rotation * seconds
    transition[POSITION, CALIBRATION] = linear(rotation * -seconds, miscalibration(solution.velocity))
    transition[POSITION, ATTITUDE] = skew(rotation @ solution.velocity * -seconds)
    transition[VELOCITY, VELOCITY] = np.eye(3) + skew((solution.gyro_bias - gyro) * seconds)
    transition[VELOCITY, ATTITUDE] = linear(rotation.T * seconds, skew(earth.gravity))
    transition[VELOCITY, ACCEL_BIAS] = np.diag(np.ones(3) * -seconds)
    transition[VELOCITY, GYRO_BIAS] = skew(solution.velocity * -seconds)
    transition[ATTITUDE, ATTITUDE] = np.eye(3) - skew(earth.rotation * seconds)
    transition[ATTITUDE, GYRO_BIAS] = rotation * -seconds
    return transition


def calibration_transition(before: Solution, after: Solution) -> Signal:
    """How a wrong calibration shows in the velocity error when the velocity changes."""
    turn = rotation_matrix(after.quaternion).T @ rotation_matrix(before.quaternion)
    return miscalibration(after.velocity) - linear(turn, miscalibration(before.velocity))


def true_velocity_rows(solution: Solution) -> Signal:
    """The matrix from the errors to that of the true velocity."""
    unit = np.eye(ERRORS)
    return unit[VELOCITY] - linear(miscalibration(solution.velocity), unit[CALIBRATION])


def corrected(solution: Solution, errors: Signal) -> Solution:
    return Solution(
        solution.position + errors[POSITION],
        solution.velocity + linear(true_velocity_rows(solution), errors),
        turned(solution.quaternion, errors[ATTITUDE] @ rotation_matrix(solution.quaternion)),
        solution.accel_bias + errors[ACCEL_BIAS],
        solution.gyro_bias + errors[GYRO_BIAS],
        solution.calibration + errors[CALIBRATION],
    )


def euler_sensitivity(quaternion: Signal) -> Signal:
    """The matrix from a small turn about the world's axes to the changes in roll, pitch and yaw."""
    north, east, down = rotation_matrix(quaternion)[:, 0]  # where the bow points
    level = np.maximum(north**2 + east**2, 1e-12)  # zero when it points straight up or down
    roll = np.hstack([north / level, east / level, 0.0])
    pitch = np.hstack([-east / np.sqrt(level), north / np.sqrt(level), 0.0])
    return np.stack([roll, pitch, np.hstack([-down * roll[:2], 1.0])])
