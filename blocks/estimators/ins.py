"""The aided inertial navigation system."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from ..maths import chosen, cross, linear
from ..ports import Port, Signal
from ..quantities import BODY_AXES, WORLD_AXES, Acceleration, Attitude, BodyVelocity, Position, Quaternion, Rates
from ..rotations import euler_from_quaternion, quaternion_from_euler, rotation_matrix
from ..streams import Stream
from . import aiding
from .aiding import Measurement
from .ins_settings import INSSettings
from .ins_state import SHORT_FORM, State, flat, read_short_form, with_clock_at_zero
from .kalman import Belief, pack, sigmas, unpack
from .monitor import Monitor
from .strapdown import (
    ATTITUDE,
    CALIBRATION,
    ERRORS,
    POSITION,
    VELOCITY,
    Earth,
    Solution,
    advance,
    body_rates,
    calibration_transition,
    corrected,
    earth_rotation,
    error_transition,
    euler_sensitivity,
    miscalibration,
    position_of,
    true_velocity_rows,
    world_velocity,
)
from .trail import Trail

_Depth = Annotated[Stream | None, Port(1, "m")]
_Heading = Annotated[Stream | None, Port(1, "rad")]
_Velocity = Annotated[Stream | None, Port(3, "m/s", BODY_AXES)]
_Fix = Annotated[Stream | None, Port(3, "m", WORLD_AXES)]
_ZERO3 = np.zeros(3)


class Navigation(NamedTuple):
    position: Position
    velocity: BodyVelocity
    attitude: Attitude
    quaternion: Quaternion
    rates: Rates
    position_sigma: Position
    velocity_sigma: BodyVelocity
    attitude_sigma: Attitude
    innovations: Signal
    rejections: Signal
    noise_factors: Signal


def _unpacked(triangle: Signal) -> Signal:
    known = unpack(triangle)
    covariance = np.zeros_like(known, shape=(ERRORS, ERRORS))
    covariance[: len(known), : len(known)] = known
    return covariance


class INS(INSSettings):
    """An error-state Kalman filter that integrates the IMU, and corrects it with a DVL, depth, heading and fixes.

    It runs at the IMU's rate, fuses each new sample of the other inputs once, and skips any that is NaN. It also
    learns the IMU's biases and the DVL's calibration. The outputs are those of the body's origin, as an ROV's are.
    For each measured number, `innovations` is its latest distance from the prediction in sigmas, `rejections` counts
    those beyond the `gate`, and `noise_factors` is how many times noisier than stated the filter has found it to be.
    It does not integrate over the time for which its subsystem is disabled.
    """

    pauses_clock: ClassVar[bool] = True

    @property
    def _measured(self) -> dict[str, tuple[str, ...]]:
        """The numbers that each aiding input measures."""
        beams = tuple(f"beam{number}" for number in range(1, len(self.azimuths) + 1))
        return {
            "beams": beams,
            "dvl_velocity": BODY_AXES,
            "depth": ("depth",),
            "heading": ("heading",),
            "fix": WORLD_AXES,
        }

    def input_ports(self) -> Mapping[str, Port]:
        ports = super().input_ports()
        return {**ports, "beams": replace(ports["beams"], optional=True)}

    def output_ports(self) -> Mapping[str, Port]:
        names = sum(self._measured.values(), ())
        monitored = dict.fromkeys(("innovations", "rejections", "noise_factors"), Port(len(names), "", names))
        return {**super().output_ports(), **monitored}

    def main_input(self) -> str:
        return "accel"

    @property
    def _earth(self) -> Earth:
        rotation = _ZERO3 if self.latitude is None else earth_rotation(self.latitude)
        return Earth(np.hstack([0.0, 0.0, self.gravity]), rotation)

    def initial_state(self) -> State:
        quaternion = quaternion_from_euler(self.initial_attitude)
        rotation = rotation_matrix(quaternion)
        motion = [self.initial_position_sigma, self.initial_velocity_sigma, self.initial_attitude_sigma]
        variances = np.hstack([*motion, self.accel_bias_sigma, self.gyro_bias_sigma, self.scale_factor_sigma]) ** 2
        position = self.initial_position + rotation @ self.imu_position
        solution = Solution(position, self.initial_velocity, quaternion, _ZERO3, _ZERO3, np.zeros(4))
        at_rest = -self.gravity * rotation[2], linear(self._earth.rotation, rotation)
        return self._starting(solution, np.diag(variances), *at_rest, -1.0)

    def _starting(self, solution: Solution, covariance: Signal, accel: Signal, gyro: Signal, time: Signal) -> State:
        """A state with no record of its sensors, given the covariance of the true errors but for the misalignment."""
        apart = np.zeros((len(covariance), 3))
        covariance = np.vstack([np.hstack([covariance, apart]), np.hstack([apart.T, np.diag(self.alignment_sigma**2)])])
        as_seen = np.zeros_like(solution.velocity, shape=(ERRORS, ERRORS)) + np.eye(ERRORS)
        as_seen[VELOCITY, CALIBRATION] = miscalibration(solution.velocity)
        covariance = self._packed(linear(linear(as_seen, covariance), as_seen.T))
        monitors = {port: Monitor.fresh(len(names)) for port, names in self._measured.items()}
        trail = Trail.at_start(self._antenna(solution), self.fix_latency) if self.fix_latency > 0 else ()
        return State(solution, covariance, accel, gyro, time, monitors, trail)

    def given_state(self, values: Signal, size: int) -> Signal:
        if len(values) == SHORT_FORM:
            state = self._starting(*read_short_form(values))
            return flat(state._replace(time=np.minimum(state.time, 0.0)))
        return with_clock_at_zero(values, self.initial_state()) if len(values) == size else values

    def update(
        self,
        x: State,
        t: Signal,
        accel: Acceleration,
        gyro: Rates,
        beams: Stream | None = None,
        depth: _Depth = None,
        heading: _Heading = None,
        dvl_velocity: _Velocity = None,
        fix: _Fix = None,
    ) -> State:
        accel, gyro = np.where(np.isfinite(accel), accel, x.accel), np.where(np.isfinite(gyro), gyro, x.gyro)
        solution, covariance = self._predict(x, accel, gyro, np.where(x.time >= 0, t - x.time, 0.0))

        measurements: dict[str, Measurement] = {}
        if beams is not None:
            measurements["beams"] = self._along(self.directions, self.beam_noise, beams, solution, gyro)
        if dvl_velocity is not None:
            measurements["dvl_velocity"] = self._along(np.eye(3), self.velocity_noise, dvl_velocity, solution, gyro)
        if depth is not None:
            arm = self.depth_position - self.imu_position
            measurements["depth"] = aiding.depth(depth, self.depth_noise, solution, arm)
        if heading is not None:
            measurements["heading"] = aiding.heading(heading, self.heading_noise, solution)
        if fix is not None:
            measurements["fix"] = self._fix(fix, solution, x.trail, t)

        belief, monitors = Belief(np.zeros(ERRORS), covariance), dict(x.monitors)
        for port, measurement in measurements.items():
            belief, monitors[port] = aiding.correct(belief, measurement, monitors[port], t, self.gate)
        # Most samples bring nothing new, and the compiled code then skips the whole correction.
        is_any_new = reduce(np.logical_or, [each.is_new for each in measurements.values()], False)
        after, trail = chosen(is_any_new, corrected(solution, belief.mean), solution), x.trail
        packed = np.where(is_any_new, self._packed(belief.covariance), self._packed(covariance))
        monitors |= {port: chosen(is_any_new, monitors[port], x.monitors[port]) for port in measurements}
        if isinstance(trail, Trail):
            moved = self._antenna(after) - self._antenna(solution)
            trail = trail.corrected(t, moved, world_velocity(after) - world_velocity(solution))
            trail = trail.extended(t, self._antenna(after), self.fix_latency)
        return State(after, packed, accel, gyro, t, monitors, trail)

    def _packed(self, covariance: Signal) -> Signal:
        """Without the misalignment if there is none, which shortens it by a quarter."""
        size = ERRORS if np.any(self.alignment_sigma > 0) else ERRORS - 3
        return pack(covariance[:size, :size])

    def _predict(self, x: State, accel: Signal, gyro: Signal, seconds: Signal) -> tuple[Solution, Signal]:
        solution = advance(x.solution, accel, gyro, self._earth, seconds)
        transition = error_transition(solution, gyro, self._earth, seconds)
        if self.synchronized:
            disagree = np.any(np.hstack([x.monitors[port].variance_factor for port in ("beams", "dvl_velocity")]) > 1)
            transition[VELOCITY, CALIBRATION] = np.where(disagree, 0.0, calibration_transition(x.solution, solution))
        else:  # in waves, a DVL that is out of step with the depth would seem to read low
            transition[POSITION.stop - 1, CALIBRATION.start] = 0.0
        noise = np.hstack([self.accel_noise, self.gyro_noise]) * seconds
        drift = np.hstack([self.accel_drift, self.gyro_drift])
        growth = np.diag(np.hstack([_ZERO3, noise**2, drift**2 * seconds, np.zeros(4)]))
        return solution, linear(linear(transition, _unpacked(x.covariance)), transition.T) + growth

    def _along(
        self, directions: Signal, noise: Signal, speeds: Stream, solution: Solution, gyro: Signal
    ) -> Measurement:
        arm, rates = self.dvl_position - self.imu_position, body_rates(solution, gyro, self._earth)
        return aiding.doppler(speeds, noise, solution, arm, directions, rates, self.gyro_noise)

    def _antenna(self, solution: Solution) -> Signal:
        return position_of(solution, self.fix_position - self.imu_position)

    def _fix(self, fix: Stream, solution: Solution, trail: Trail | tuple[()], t: Signal) -> Measurement:
        measurement = aiding.fix(fix, self.fix_noise, solution, self.fix_position - self.imu_position)
        if not isinstance(trail, Trail):
            return measurement
        now = self._antenna(solution)
        travelled = now - trail.at(t - self.fix_latency, t, now)
        # A fix from before the start is what a Delay puts out while it is still empty.
        is_new = measurement.is_new & (t >= self.fix_latency * (1 - 1e-9))
        return aiding.backdated(measurement, solution, travelled, self.fix_latency)._replace(is_new=is_new)

    def output(
        self,
        x: State,
        t: Signal,
        accel: Acceleration,
        gyro: Rates,
        beams: Stream | None = None,
        depth: _Depth = None,
        heading: _Heading = None,
        dvl_velocity: _Velocity = None,
        fix: _Fix = None,
    ) -> Navigation:
        state = self.update(x, t, accel, gyro, beams, depth, heading, dvl_velocity, fix)
        now, covariance = state.solution, _unpacked(state.covariance)
        rates, to_euler = body_rates(now, state.gyro, self._earth), euler_sensitivity(now.quaternion)
        to_velocity = true_velocity_rows(now)
        monitor = Monitor._make(map(np.hstack, zip(*(state.monitors[port] for port in self._measured), strict=True)))
        return Navigation(
            position_of(now, -self.imu_position),
            now.velocity + cross(self.imu_position, rates),
            euler_from_quaternion(now.quaternion),
            now.quaternion,
            rates,
            sigmas(covariance[POSITION, POSITION]),
            sigmas(linear(linear(to_velocity, covariance), to_velocity.T)),
            sigmas(to_euler @ covariance[ATTITUDE, ATTITUDE] @ to_euler.T),
            np.where(monitor.time >= 0, monitor.normalized, np.nan),
            monitor.rejections,
            np.sqrt(monitor.variance_factor),
        )
