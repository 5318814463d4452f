"""Feed-forward from a model of the vehicle, with an observer for the current."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from ..block import Discrete
from ..general.controller import tracking_error
from ..general.nonlinear import Limited
from ..marine.vehicles import VEHICLES
from ..maths import linear
from ..parameters import NonNegative3, Positive3
from ..ports import Port, Signal
from ..quantities import WORLD_AXES, Position, Quaternion, WorldAcceleration, WorldVelocity
from ..rotations import rotation_matrix

_ZERO3 = np.zeros(3)
_SLOWEST = 0.05
"""m/s. Quadratic drag has no slope at rest, which would hide the current from the observer."""


class Belief(NamedTuple):
    """The observer's estimates. The vectors are in the world frame, or in the body frame while they are worked on."""

    position: Signal
    velocity: Signal
    current: Signal
    drag_factor: Signal  # by body axis, as are the rest
    covariance: Signal  # of the four above: 4 x 4 for each axis
    force: Signal  # what the thrusters give, after their lag

    def turned(self, rotation: Signal) -> "Belief":
        return self._make([*(linear(rotation, vector) for vector in self[:3]), *self[3:]])


class ModelTracker(Limited, Discrete):
    """out = clip(mass a + drag(v - current)), where v and a are the reference's, plus feedback on the estimated error.

    A Kalman filter for each body axis estimates the position, the velocity, the current and how wrong the drag is, from
    `measurement` and the force that was asked for. It skips a measurement that is NaN. The inputs and `out` are in the
    world frame; `quaternion`, the model and the limits say how the body lies in it and what it can do. While
    something else drives the thrusters, wire its force to `track`, so that the filter knows what acts.
    """

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        name: {
            "mass": vehicle["mass"] + np.array(vehicle["added_mass"][:3]),
            "linear_damping": vehicle["linear_damping"][:3],
            "quadratic_damping": vehicle["quadratic_damping"][:3],
        }
        for name, vehicle in VEHICLES.items()
    }
    preset: str | None = None
    """A known vehicle, whose values fill the model."""
    mass: Positive3
    """In surge, sway and heave, with the added mass, in kg."""
    linear_damping: NonNegative3 = _ZERO3
    """Drag for each m/s through the water."""
    quadratic_damping: NonNegative3 = _ZERO3
    """Drag for each (m/s)²."""
    thruster_lag: PositiveFloat = 0.2
    """Time constant of the thrusters, in seconds."""
    position_gain: Positive3 = np.full(3, 1.0)
    """Speed asked for with each metre of error, per second."""
    velocity_gain: NonNegative3 = np.full(3, 2.0)
    """Acceleration asked for with each m/s of error, per second."""
    force_gain: NonNegativeFloat = 0.0
    """More force asked for with each newton that the thrusters lag behind."""
    noise: PositiveFloat = 0.02
    """Standard deviation of `measurement`, in m."""
    current_sigma: PositiveFloat = 0.5
    """How strong the current may be at the start, in m/s."""
    current_drift: PositiveFloat = 0.01
    """Random walk of the current, in m/s per root second. More is quicker and noisier."""
    manoeuvre_drift: NonNegativeFloat = 0.03
    """More random walk, for each root m/s by which `velocity` changes. It takes up errors in the drag curve's shape."""
    drag_sigma: NonNegativeFloat = 0.15
    """How wrong the drag may be, as a share of it."""
    force_sigma: NonNegativeFloat = 0.1
    """How wrong a change of force may be, as a share of it. It stands for errors in `mass` and the lag."""

    def _drag(self, speed: Signal) -> Signal:
        return (self.linear_damping + self.quadratic_damping * np.abs(speed)) * speed

    def _drag_slope(self, speed: Signal) -> Signal:
        return self.linear_damping + 2 * self.quadratic_damping * np.maximum(np.abs(speed), _SLOWEST) + 1e-3 * self.mass

    def initial_state(self) -> Belief:
        sigmas = np.hstack([1e3, _SLOWEST, self.current_sigma, self.drag_sigma])  # the first measurement places it
        return Belief(_ZERO3, _ZERO3, _ZERO3, np.ones(3), np.hstack([np.diag(sigmas**2).ravel()] * 3), _ZERO3)

    def _corrected(self, x: Belief, measurement: Signal) -> Belief:
        covariance, innovation = x.covariance.reshape(3, 4, 4), measurement - x.position
        is_known = ~np.isnan(innovation)
        gain = covariance[:, 0] * np.where(is_known, 1 / (covariance[:, 0, 0] + self.noise**2), 0.0)[:, None]
        position, velocity, current, factor = np.stack(x[:4]) + gain.T * np.where(is_known, innovation, 0.0)
        covariance = covariance - gain[:, :, None] * covariance[:, None, 0]
        return Belief(position, velocity, current, np.clip(factor, 0.3, 3.0), covariance.ravel(), x.force)

    def _demand(self, x: Belief, setpoint: Signal, velocity: Signal, acceleration: Signal, dt: float) -> Signal:
        # A force that is asked for now acts, on average, this much later.
        ahead = velocity + acceleration * (self.thruster_lag / (1 + self.force_gain) + dt / 2)
        correction = self.position_gain * (setpoint - x.position)
        wanted = x.drag_factor * self._drag(ahead + correction - x.current)
        wanted = wanted + self.mass * (acceleration + self.velocity_gain * (velocity + correction - x.velocity))
        return self.limit(wanted + self.force_gain * (wanted - x.force))

    def _predicted(self, x: Belief, demand: Signal, manoeuvre: Signal, dt: float) -> Belief:
        """One period later. Drag can stop a vehicle within a period, so its linear part is integrated exactly."""
        closed = 1 - np.exp(-dt / self.thruster_lag)
        mean_force = demand + (x.force - demand) * (closed * self.thruster_lag / dt)
        relative = x.velocity - x.current
        drag, decay = self._drag(relative), x.drag_factor * self._drag_slope(relative) / self.mass
        to_velocity = (1 - np.exp(-decay * dt)) / decay  # what a unit of acceleration at the start comes to
        to_position = (dt - to_velocity) / decay
        acceleration = (mean_force - x.drag_factor * drag) / self.mass
        wander = (self.current_drift**2 + self.manoeuvre_drift**2 * manoeuvre) * dt
        covariances = []
        for axis, covariance in enumerate(x.covariance.reshape(3, 4, 4)):
            effect = np.hstack([to_position[axis], to_velocity[axis], 0.0, 0.0])
            causes = np.hstack([0.0, -decay[axis], decay[axis], -drag[axis] / self.mass[axis]])
            transition = np.eye(4) + np.diag([dt, 0, 0], 1) + linear(effect[:, None], causes[None, :])
            force_error = effect * (self.force_sigma * (demand[axis] - x.force[axis]) / self.mass[axis])
            drift = np.diag(np.hstack([0.0, 0.0, wander[axis], 0.0]))
            grown = linear(linear(transition, covariance), transition.T) + force_error[:, None] * force_error + drift
            covariances.append((grown + grown.T).ravel() / 2)
        return x._replace(
            position=x.position + dt * x.velocity + to_position * acceleration,
            velocity=x.velocity + to_velocity * acceleration,
            covariance=np.hstack(covariances),
            force=x.force + closed * (demand - x.force),
        )

    def _step(self, x: Belief, dt: float, quaternion: Signal, track: Signal, *vectors: Signal) -> tuple[Signal, Belief]:
        rotation = np.eye(3) if quaternion is None else rotation_matrix(quaternion)
        measurement, setpoint, velocity, acceleration = (linear(rotation.T, vector) for vector in vectors)
        belief = self._corrected(x.turned(rotation.T), measurement)
        demand = self._demand(belief, setpoint, velocity, acceleration, dt)
        applied = demand
        if track is not None:
            applied = demand + linear(rotation.T, tracking_error(track, linear(rotation, demand)))
        return linear(rotation, demand), self._predicted(belief, applied, np.abs(acceleration), dt).turned(rotation)

    def output(
        self,
        x: Belief,
        dt: float,
        setpoint: Position,
        measurement: Position,
        velocity: WorldVelocity = _ZERO3,
        acceleration: WorldAcceleration = _ZERO3,
        quaternion: Quaternion = None,
    ) -> Annotated[Signal, Port(3, "N", WORLD_AXES)]:
        return self._step(x, dt, quaternion, None, measurement, setpoint, velocity, acceleration)[0]

    def update(
        self,
        x: Belief,
        dt: float,
        setpoint: Signal,
        measurement: Signal,
        velocity: Signal = _ZERO3,
        acceleration: Signal = _ZERO3,
        quaternion: Signal = None,
        track: Annotated[Signal, Port(3, "N", WORLD_AXES)] = None,
    ) -> Belief:
        return self._step(x, dt, quaternion, track, measurement, setpoint, velocity, acceleration)[1]
