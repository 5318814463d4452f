"""What each aiding sensor says about the errors of an inertial solution, and how that is fused."""

from typing import NamedTuple

import numpy as np

from ..maths import cross, linear, skew, wrap_angle
from ..ports import Signal
from ..rotations import euler_from_quaternion, rotation_matrix
from ..streams import Stream
from .kalman import Belief, fuse
from .monitor import Monitor, watch
from .strapdown import (
    ATTITUDE,
    ERRORS,
    GYRO_BIAS,
    POSITION,
    VELOCITY,
    Solution,
    euler_sensitivity,
    miscalibration,
    position_of,
    true_velocity_rows,
)

_UNIT = np.eye(ERRORS)
_IMU_BLAME = 4.0  # times the DVL's excess variance is added to the velocity's, so that the DVL leads where they differ
_TILT_PER_SPEED = 0.03  # rad per m/s: the tilt through which gravity would build up a speed in about 3 s


class Measurement(NamedTuple):
    """One sample of a sensor, with a row or an entry for each number that it measures."""

    rows: Signal  # how each depends on the errors
    residuals: Signal  # what the solution leaves unexplained
    variances: Signal
    is_new: Signal
    culprits: Signal  # the errors that would explain a residual of 1, were the filter astray
    shifts: Signal | None = None  # for a velocity: how those would move the position in a second


def doppler(
    speeds: Stream,
    noise: Signal,
    solution: Solution,
    arm: Signal,
    directions: Signal,
    rates: Signal,
    gyro_noise: Signal,
) -> Measurement:
    """The DVL's speeds along its beams, or along the body's axes."""
    velocity, levers = solution.velocity - cross(arm, rates), linear(directions, skew(arm).T)
    expected = linear(directions, velocity + linear(miscalibration(velocity), solution.calibration))
    rows = linear(directions, _UNIT[VELOCITY]) - linear(levers, _UNIT[GYRO_BIAS])
    variances = noise**2 + np.sum((levers * gyro_noise) ** 2, axis=1)
    # The ridge serves a DVL of fewer than three beams.
    to_velocity = directions @ np.linalg.inv(directions.T @ directions + 1e-6 * np.eye(3))
    culprits = linear(to_velocity, _UNIT[VELOCITY])
    shifts = linear(linear(to_velocity, rotation_matrix(solution.quaternion).T), _UNIT[POSITION])
    return Measurement(rows, speeds.value - expected, variances, speeds.is_new, culprits, shifts)


def depth(sample: Stream, noise: Signal, solution: Solution, arm: Signal) -> Measurement:
    residual = np.ravel(sample.value) - position_of(solution, arm)[2]
    rows = _position_rows(solution, arm)[2:]
    return Measurement(rows, residual, np.ravel(noise**2), sample.is_new, _UNIT[POSITION][2:])


def heading(sample: Stream, noise: Signal, solution: Solution) -> Measurement:
    rows = linear(euler_sensitivity(solution.quaternion)[2:], _UNIT[ATTITUDE])
    residual = wrap_angle(np.ravel(sample.value) - euler_from_quaternion(solution.quaternion)[2])
    return Measurement(rows, residual, np.ravel(noise**2), sample.is_new, _UNIT[ATTITUDE][2:])


def fix(sample: Stream, noise: Signal, solution: Solution, arm: Signal) -> Measurement:
    residuals = sample.value - position_of(solution, arm)
    return Measurement(_position_rows(solution, arm), residuals, noise**2, sample.is_new, _UNIT[POSITION])


def backdated(fix: Measurement, solution: Solution, travelled: Signal, seconds: Signal) -> Measurement:
    """A fix of where the vehicle was before it travelled so far, a distance that has errors of its own."""
    from_velocity = linear(seconds * rotation_matrix(solution.quaternion), true_velocity_rows(solution))
    from_attitude = linear(skew(-travelled), _UNIT[ATTITUDE])
    return fix._replace(rows=fix.rows - from_velocity - from_attitude, residuals=fix.residuals + travelled)


def _position_rows(solution: Solution, arm: Signal) -> Signal:
    return _UNIT[POSITION] - linear(skew(linear(rotation_matrix(solution.quaternion), arm)), _UNIT[ATTITUDE])


def correct(
    belief: Belief, measurement: Measurement, before: Monitor, t: Signal, gate: Signal
) -> tuple[Belief, Monitor]:
    """The belief about the errors after a sample, trusting the sensor and itself as far as their record allows."""
    rows, residuals, stated, is_new, culprits, shifts = measurement
    predicted = np.stack([linear(row, linear(belief.covariance, row)) for row in rows])
    innovations = residuals - linear(rows, belief.mean)
    monitor, astray = watch(before, innovations, predicted + stated * before.variance_factor, is_new, t, gate)
    variances = stated * monitor.variance_factor
    if shifts is None:
        inflation = _spread(culprits, astray)
    else:
        # Where the DVL and the IMU disagree, either may be at fault. An error of the velocity has built up since the
        # last ping, and has moved the position; one that keeps coming back is gravity, seen through a wrong attitude.
        excess = np.where(is_new & np.isfinite(residuals), variances - stated, 0.0)
        if len(rows) > 3:
            astray, excess = _seconded(astray), _seconded(excess)
        seconds = np.where(before.time >= 0, t - before.time, 0.0)
        inflation = _spread(culprits + linear(np.diag(seconds / 2), shifts), astray + _IMU_BLAME * excess)
        inflation = inflation + _spread(_UNIT[ATTITUDE], np.sum(astray) * _TILT_PER_SPEED**2 * np.ones(3))
    belief = Belief(belief.mean, belief.covariance + inflation)
    for row, residual, variance in zip(rows, residuals, variances, strict=True):
        belief = fuse(belief, row, residual, variance, is_new, gate)
    return belief, monitor


def _seconded(claims: Signal) -> Signal:
    """Each beam's claim, as far as another bears it out. With a beam to spare, one that differs alone is at fault."""
    others = np.where(np.eye(len(claims)) > 0, 0.0, claims)
    return np.minimum(claims, np.max(others, axis=1))


def _spread(rows: Signal, variances: Signal) -> Signal:
    """The covariance of independent errors along the rows."""
    return linear(linear(rows.T, np.diag(variances)), rows)
