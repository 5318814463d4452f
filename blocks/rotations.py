"""Attitude: quaternions (w, x, y, z) from body to world, and roll, pitch, yaw in Z-Y-X order."""

import numpy as np

from .maths import linear, multiply_add
from .ports import Signal


def rotation_matrix(quaternion: Signal) -> Signal:
    """The matrix that turns body vectors into world vectors, for a unit quaternion."""
    w, x, y, z = quaternion
    x2, y2, z2 = x + x, y + y, z + z
    wx, wy, wz = w * x2, w * y2, w * z2
    less_xx, less_yy = multiply_add(-x, x2, 1.0), multiply_add(-y, y2, 1.0)
    rows = [
        (multiply_add(-z, z2, less_yy), multiply_add(x, y2, -wz), multiply_add(x, z2, wy)),
        (multiply_add(x, y2, wz), multiply_add(-z, z2, less_xx), multiply_add(y, z2, -wx)),
        (multiply_add(x, z2, -wy), multiply_add(y, z2, wx), multiply_add(-y, y2, less_xx)),
    ]
    return np.stack([np.stack(row) for row in rows])


def quaternion_from_euler(attitude: Signal) -> Signal:
    (cr, cp, cy), (sr, sp, sy) = np.cos(attitude / 2), np.sin(attitude / 2)
    return np.stack(
        [
            cr * cp * cy + sr * sp * sy,
            sr * cp * cy - cr * sp * sy,
            cr * sp * cy + sr * cp * sy,
            cr * cp * sy - sr * sp * cy,
        ]
    )


def euler_from_quaternion(quaternion: Signal) -> Signal:
    """At a pitch of +-90 degrees (gimbal lock), roll is 0 and yaw holds the whole turn about the vertical."""
    r = rotation_matrix(quaternion)
    squared = r[2, 1] ** 2 + r[2, 2] ** 2  # the cosine of the pitch, squared
    is_locked, is_near = squared < 1e-24, squared < 1e-6
    sine, cosine = np.where(is_locked, 0.0, r[2, 1]), np.where(is_locked, 1.0, r[2, 2])
    # Near the lock, rounding decides the roll, so the yaw is taken from what that roll leaves of the rotation.
    east = np.where(is_near, sine * r[0, 2] - cosine * r[0, 1], r[1, 0])
    north = np.where(is_near, cosine * r[1, 1] - sine * r[1, 2], r[0, 0])
    return np.stack([np.arctan2(sine, cosine), np.arctan2(-r[2, 0], np.sqrt(squared)), np.arctan2(east, north)])


def quaternion_rate(quaternion: Signal, rates: Signal) -> Signal:
    """How fast a quaternion changes at the given body rates."""
    p, q, r = 0.5 * rates
    turn = np.hstack([0.0, -p, -q, -r, p, 0.0, r, -q, q, -r, 0.0, p, r, q, -p, 0.0]).reshape(4, 4)
    return linear(turn, quaternion)
