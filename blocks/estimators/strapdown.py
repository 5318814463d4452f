"""Inertial navigation between fixes, and how its errors grow."""

from typing import NamedTuple

import numpy as np

from ..maths import linear, skew
from ..ports import Signal
from ..rotations import quaternion_rate, rotation_matrix

# The parts of the error vector: truth minus estimate. The attitude error is a small turn about the world's axes.
POSITION, VELOCITY, ATTITUDE, ACCEL_BIAS, GYRO_BIAS = (slice(start, start + 3) for start in range(0, 15, 3))
SCALE_FACTOR = 15
ERRORS = 16


class Solution(NamedTuple):
    """The estimate at the IMU. With the velocity in the body frame, a DVL says nothing false about the heading."""

    position: Signal
    velocity: Signal
    quaternion: Signal
    accel_bias: Signal
    gyro_bias: Signal
    scale_factor: Signal


def turned(quaternion: Signal, angles: Signal) -> Signal:
    """The attitude after a small turn about the body's axes."""
    moved = quaternion + quaternion_rate(quaternion, angles * (1 + angles @ angles / 12))  # tan(a / 2), to third order
    return moved / np.linalg.norm(moved)


def advance(before: Solution, accel: Signal, gyro: Signal, gravity: Signal, seconds: Signal) -> Solution:
    """The solution after an interval with the given mean readings."""
    quaternion = turned(before.quaternion, (gyro - before.gyro_bias) * seconds)
    old, new = rotation_matrix(before.quaternion), rotation_matrix(quaternion)
    velocity = old @ before.velocity
    change = ((old + new) / 2 @ (accel - before.accel_bias) + gravity) * seconds
    position = before.position + (velocity + change / 2) * seconds
    return before._replace(position=position, velocity=new.T @ (velocity + change), quaternion=quaternion)


def error_transition(solution: Solution, gyro: Signal, gravity: Signal, seconds: Signal) -> Signal:
    """The matrix that carries the errors over a short interval."""
    rotation = rotation_matrix(solution.quaternion)
    transition = np.zeros_like(rotation, shape=(ERRORS, ERRORS)) + np.eye(ERRORS)
    transition[POSITION, VELOCITY] = rotation * seconds
    transition[POSITION, ATTITUDE] = skew(rotation @ solution.velocity * -seconds)
    transition[VELOCITY, VELOCITY] = np.eye(3) + skew((solution.gyro_bias - gyro) * seconds)
    transition[VELOCITY, ATTITUDE] = linear(rotation.T * seconds, skew(gravity))
    transition[VELOCITY, ACCEL_BIAS] = np.diag(np.ones(3) * -seconds)
    transition[VELOCITY, GYRO_BIAS] = skew(solution.velocity * -seconds)
    transition[ATTITUDE, GYRO_BIAS] = rotation * -seconds
    return transition


def corrected(solution: Solution, errors: Signal) -> Solution:
    return Solution(
        solution.position + errors[POSITION],
        solution.velocity + errors[VELOCITY],
        turned(solution.quaternion, errors[ATTITUDE] @ rotation_matrix(solution.quaternion)),
        solution.accel_bias + errors[ACCEL_BIAS],
        solution.gyro_bias + errors[GYRO_BIAS],
        solution.scale_factor + errors[SCALE_FACTOR],
    )


def euler_sensitivity(quaternion: Signal) -> Signal:
    """The matrix from a small turn about the world's axes to the changes in roll, pitch and yaw."""
    north, east, down = rotation_matrix(quaternion)[:, 0]  # where the bow points
    level = np.maximum(north**2 + east**2, 1e-12)  # zero when it points straight up or down
    roll = np.hstack([north / level, east / level, 0.0])
    pitch = np.hstack([-east / np.sqrt(level), north / np.sqrt(level), 0.0])
    return np.stack([roll, pitch, np.hstack([-down * roll[:2], 1.0])])
