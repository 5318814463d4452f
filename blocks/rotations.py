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
    w, x, y, z = quaternion
    # a + ib turns by (yaw + roll) / 2, and c + id by (yaw - roll) / 2. One of them vanishes at the lock. Near it, its
    # rounding moves yaw and roll alike, so that together they still give the rotation.
    a, b, c, d = w - y, x + z, w + y, z - x
    is_locked = (abs(a) + abs(b)) * (abs(c) + abs(d)) < 1e-12
    roll = np.where(is_locked, 0.0, np.arctan2(b * c - a * d, a * c + b * d))
    pitch = np.arctan2(2 * (w * y - x * z), np.sqrt((a * a + b * b) * (c * c + d * d)))
    r = rotation_matrix(quaternion)
    east = np.where(is_locked, -r[0, 1], multiply_add(a, d, b * c))
    north = np.where(is_locked, r[1, 1], multiply_add(a, c, -b * d))
    return np.stack([roll, pitch, np.arctan2(east, north)])


def quaternion_rate(quaternion: Signal, rates: Signal) -> Signal:
    """How fast a quaternion changes at the given body rates."""
    p, q, r = 0.5 * rates
    turn = np.hstack([0.0, -p, -q, -r, p, 0.0, r, -q, q, -r, 0.0, p, r, q, -p, 0.0]).reshape(4, 4)
    return linear(turn, quaternion)
