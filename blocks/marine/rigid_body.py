"""A rigid body in water, with six degrees of freedom: what every vehicle shares."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from ..block import Block
from ..maths import as_matrix, cross, is_positive_definite, linear, multiply_add, skew
from ..parameters import Numbers, Vector3
from ..ports import Signal
from ..quantities import Acceleration, AngularAcceleration, Attitude, BodyVelocity, Position, Quaternion, Rates
from ..rotations import euler_from_quaternion, quaternion_from_euler, quaternion_rate, rotation_matrix

Matrix3: TypeAlias = Annotated[Any, Numbers(dimensions=(0, 1, 2), size=3)]
Matrix6: TypeAlias = Annotated[Any, Numbers(dimensions=(0, 1, 2), size=6)]
ZERO3, ZERO6 = np.zeros(3), np.zeros(6)


class State(NamedTuple):
    position: Signal
    quaternion: Signal
    velocity: Signal
    rates: Signal


class Motion(NamedTuple):
    position: Position
    attitude: Attitude
    quaternion: Quaternion
    velocity: BodyVelocity
    rates: Rates
    specific_force: Acceleration
    angular_acceleration: AngularAcceleration


class Water(NamedTuple):
    """The sea at the vehicle, in the world frame. None stands for an input that is not connected."""

    current: Signal
    acceleration: Signal
    surface: Signal


class Immersion(NamedTuple):
    """The part of the hull that is under water."""

    share: Signal
    moment: Signal
    """That share times its centre, in the body frame."""


def coriolis(relative: Signal, momentum: Signal) -> Signal:
    velocity, rates = relative[:3], relative[3:]
    moment = linear(np.hstack([skew(rates), skew(velocity)]), np.hstack([momentum[3:], momentum[:3]]))
    return np.hstack([cross(rates, momentum[:3]), moment])


def normalised(quaternion: Signal) -> Signal:
    """One Newton step brings a nearly unit quaternion back to unit length, with no square root."""
    return quaternion * multiply_add(linear(quaternion, quaternion), -0.5, 1.5)


class RigidBody(Block, ABC):
    """Base of the vehicles: Fossen's equations, given a hull's inertia, shape and drag."""

    preset: str | None = None
    """A known vehicle, whose values fill the parameters that are left out."""
    mass: PositiveFloat
    """In kg."""
    center_of_gravity: Vector3 = ZERO3
    """In the body frame."""
    center_of_buoyancy: Vector3 = ZERO3
    """In the body frame."""
    buoyancy: NonNegativeFloat | None = None
    """When wholly under water, in N. Left out, it equals the weight."""
    gravity: NonNegativeFloat = 9.81
    """In m/s²."""
    initial_position: Vector3 = ZERO3
    """North, east, down."""
    initial_attitude: Vector3 = ZERO3
    """Roll, pitch, yaw."""
    initial_velocity: Vector3 = ZERO3
    """Over ground, in the body frame."""
    initial_rates: Vector3 = ZERO3
    """In the body frame."""

    @property
    @abstractmethod
    def _inertia(self) -> Signal:
        """A matrix, about the centre of gravity."""

    @property
    @abstractmethod
    def _added_mass(self) -> Signal:
        """A matrix."""

    @property
    @abstractmethod
    def _semi_axes(self) -> Signal:
        """Of the ellipsoid about the centre of buoyancy that stands for the hull at the surface."""

    @abstractmethod
    def _plus_drag(self, load: Signal, relative: Signal, share: Signal) -> Signal:
        """A load, and a share of the force and moment with which the water resists a motion through it."""

    @model_validator(mode="after")
    def _is_physical(self) -> Self:
        for name in ("inertia", "added_mass", "linear_damping", "quadratic_damping"):
            if (value := getattr(self, name, None)) is not None and as_matrix(value).diagonal().min() < 0:
                raise ValueError(f"{name} is given with positive signs, but its diagonal has a negative value")
        if not is_positive_definite(self._mass_matrix + self._mass_matrix.T):
            raise ValueError("mass, inertia and added_mass must resist every motion (a positive definite matrix)")
        return self

    @cached_property
    def _dry_mass_matrix(self) -> Signal:
        arm = skew(self.center_of_gravity)
        upper = np.hstack([self.mass * np.eye(3), -self.mass * arm])
        lower = np.hstack([self.mass * arm, self._inertia - self.mass * (arm @ arm)])
        return np.vstack([upper, lower])

    @cached_property
    def _mass_matrix(self) -> Signal:
        return self._dry_mass_matrix + self._added_mass

    @cached_property
    def _buoyancy(self) -> Signal:
        return self.mass * self.gravity if self.buoyancy is None else self.buoyancy

    @cached_property
    def _displaced_mass(self) -> Signal:
        return self.buoyancy / self.gravity if self.buoyancy is not None and self.gravity > 0 else self.mass

    def _immersion(self, depth: Signal, down: Signal, surface: Signal) -> Immersion:
        """The cap that a level surface cuts from the ellipsoid, in closed form."""
        if surface is None:
            return Immersion(1.0, self.center_of_buoyancy)
        stretched = self._semi_axes * down
        per_half_height = 1 / np.linalg.norm(stretched)
        sunk = np.clip((depth + linear(self.center_of_buoyancy, down) - surface[0]) * per_half_height, -1.0, 1.0)
        share = (1 + sunk) ** 2 * (2 - sunk) / 4
        lowest_point = self._semi_axes * stretched * per_half_height
        return Immersion(share, share * self.center_of_buoyancy + 3 / 16 * (1 - sunk**2) ** 2 * lowest_point)

    def _restoring(self, down: Signal, wet: Immersion) -> Signal:
        weight = self.mass * self.gravity
        lever = weight * self.center_of_gravity - self._buoyancy * wet.moment
        return linear(np.vstack([(weight - self._buoyancy * wet.share) * np.eye(3), skew(lever)]), down)

    def _wave_force(self, acceleration: Signal, wet: Immersion) -> Signal:
        """The pressure that accelerates the water acts on the displaced mass (Froude-Krylov) and on the added mass."""
        displaced = self._displaced_mass * np.hstack([wet.share * acceleration, cross(wet.moment, acceleration)])
        return displaced + wet.share * linear(self._added_mass[:, :3], acceleration)

    def _coriolis(self, relative: Signal, share: Signal) -> Signal:
        return coriolis(relative, linear(self._wet_mass_matrix(share), relative))

    def _wet_mass_matrix(self, share: Signal) -> Signal:
        # Zeros must stay plain zeros, so that products and the solve can skip them.
        added = linear(self._added_mass.reshape(-1, 1), np.reshape(share, 1)).reshape(6, 6)
        return self._dry_mass_matrix + added

    def _through_water(self, x: State, water: Water) -> Signal:
        return x.velocity - linear(water.current, rotation_matrix(x.quaternion))

    def _change(self, x: State, thrust: Signal, pull: Signal, water: Water) -> State:
        rotation = rotation_matrix(x.quaternion)
        flow = linear(water.current, rotation)
        relative = np.hstack([x.velocity - flow, x.rates])
        wet = self._immersion(x.position[2], rotation[2], water.surface)
        thrust = np.minimum(2 * wet.share, 1.0) * thrust  # propellers draw air once half of the hull is out
        load = -self._restoring(rotation[2], wet) - thrust  # taking away a zero costs nothing
        net_force = -(self._plus_drag(load, relative, wet.share) + self._coriolis(relative, wet.share))
        if pull is not None:
            net_force = net_force + pull
        if water.acceleration is not None:
            net_force = net_force + self._wave_force(linear(water.acceleration, rotation), wet)
        if water.surface is None:
            acceleration = linear(np.linalg.inv(self._mass_matrix), net_force)
        else:
            acceleration = np.linalg.solve(self._wet_mass_matrix(wet.share), net_force)
        return State(
            position=linear(x.velocity, rotation.T),
            quaternion=quaternion_rate(x.quaternion, x.rates),
            velocity=acceleration[:3] + cross(flow, x.rates),  # the current turns in the body frame
            rates=acceleration[3:],
        )

    def _start(self) -> State:
        attitude = quaternion_from_euler(self.initial_attitude)
        return State(self.initial_position, attitude, self.initial_velocity, self.initial_rates)

    def _motion(self, x: State, change: State) -> Motion:
        gravity = self.gravity * rotation_matrix(x.quaternion)[2]
        return Motion(
            position=x.position,
            attitude=euler_from_quaternion(x.quaternion),
            quaternion=x.quaternion,
            velocity=x.velocity,
            rates=x.rates,
            specific_force=change.velocity + cross(x.rates, x.velocity) - gravity,
            angular_acceleration=change.rates,
        )
