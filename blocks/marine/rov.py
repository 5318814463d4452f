"""A rigid vehicle under water, with six degrees of freedom."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from ..block import Block
from ..maths import as_matrix, cross, is_positive_definite, linear, multiply_add, skew
from ..parameters import Numbers, Vector3
from ..ports import Signal
from ..quantities import (
    Acceleration,
    AngularAcceleration,
    Attitude,
    BodyVelocity,
    Position,
    Quaternion,
    Rates,
    WorldVelocity,
    Wrench,
)
from ..rotations import euler_from_quaternion, quaternion_from_euler, quaternion_rate, rotation_matrix
from .vehicles import VEHICLES

_Matrix3 = Annotated[Any, Numbers(dimensions=(0, 1, 2), size=3)]
_Matrix6 = Annotated[Any, Numbers(dimensions=(0, 1, 2), size=6)]
_ZERO3, _ZERO6 = np.zeros(3), np.zeros(6)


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


class ROV(Block):
    """M dv_r/dt + C(v_r) v_r + D(v_r) v_r + g = force, where v_r is the velocity through the water (Fossen).

    `velocity` is over ground, in the body frame, so a change of current acts through drag and makes no jump; the
    water's own acceleration is neglected. Matrices are given as a diagonal or in full, with positive signs.
    """

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = VEHICLES
    preset: str | None = None
    """A known vehicle, whose values fill the parameters that are left out."""
    mass: PositiveFloat
    """In kg."""
    inertia: _Matrix3
    """About the centre of gravity, in kg m²."""
    added_mass: _Matrix6 = _ZERO6
    """For surge, sway, heave, roll, pitch and yaw."""
    linear_damping: _Matrix6 = _ZERO6
    """Force for each unit of v_r."""
    quadratic_damping: _Matrix6 = _ZERO6
    """Force for each unit of |v_r| v_r."""
    center_of_gravity: Vector3 = _ZERO3
    """In the body frame."""
    center_of_buoyancy: Vector3 = _ZERO3
    """In the body frame."""
    buoyancy: NonNegativeFloat | None = None
    """In N. Left out, it equals the weight."""
    gravity: NonNegativeFloat = 9.81
    """In m/s²."""
    initial_position: Vector3 = _ZERO3
    """North, east, down."""
    initial_attitude: Vector3 = _ZERO3
    """Roll, pitch, yaw."""
    initial_velocity: Vector3 = _ZERO3
    """Over ground, in the body frame."""
    initial_rates: Vector3 = _ZERO3
    """In the body frame."""

    @model_validator(mode="after")
    def _is_physical(self) -> Self:
        for name in ("inertia", "added_mass", "linear_damping", "quadratic_damping"):
            if as_matrix(getattr(self, name)).diagonal().min() < 0:
                raise ValueError(f"{name} is given with positive signs, but its diagonal has a negative value")
        if not is_positive_definite(self._mass_matrix + self._mass_matrix.T):
            raise ValueError("mass, inertia and added_mass must resist every motion (a positive definite matrix)")
        return self

    @cached_property
    def _mass_matrix(self) -> Signal:
        arm = skew(self.center_of_gravity)
        upper = np.hstack([self.mass * np.eye(3), -self.mass * arm])
        lower = np.hstack([self.mass * arm, as_matrix(self.inertia) - self.mass * (arm @ arm)])
        return np.vstack([upper, lower]) + as_matrix(self.added_mass)

    def _restoring(self, down: Signal) -> Signal:
        weight = self.mass * self.gravity
        buoyancy = weight if self.buoyancy is None else self.buoyancy
        lever = weight * self.center_of_gravity - buoyancy * self.center_of_buoyancy
        return linear(np.vstack([(weight - buoyancy) * np.eye(3), skew(lever)]), down)

    def _drag(self, relative: Signal) -> Signal:
        if np.ndim(self.linear_damping) == np.ndim(self.quadratic_damping) == 1:
            return multiply_add(self.quadratic_damping, np.abs(relative), self.linear_damping) * relative
        quadratic = linear(as_matrix(self.quadratic_damping), np.abs(relative) * relative)
        return linear(as_matrix(self.linear_damping), relative) + quadratic

    def initial_state(self) -> State:
        attitude = quaternion_from_euler(self.initial_attitude)
        return State(self.initial_position, attitude, self.initial_velocity, self.initial_rates)

    def derivative(self, x: State, force: Wrench = _ZERO6, current: WorldVelocity = _ZERO3) -> State:
        rotation = rotation_matrix(x.quaternion)
        flow = linear(current, rotation)
        through_water = x.velocity - flow
        relative = np.hstack([through_water, x.rates])
        momentum = linear(self._mass_matrix, relative)
        coriolis = np.hstack(
            [cross(x.rates, momentum[:3]), cross(x.rates, momentum[3:]) + cross(through_water, momentum[:3])]
        )
        net_force = force + self._restoring(rotation[2]) - self._drag(relative) - coriolis
        acceleration = linear(np.linalg.inv(self._mass_matrix), net_force)
        return State(
            position=rotation @ x.velocity,
            quaternion=quaternion_rate(x.quaternion, x.rates),
            velocity=acceleration[:3] + cross(flow, x.rates),  # the current turns in the body frame
            rates=acceleration[3:],
        )

    def constrain(self, x: State) -> State:
        # One Newton step brings a nearly unit quaternion back to unit length, with no square root.
        return x._replace(quaternion=x.quaternion * multiply_add(x.quaternion @ x.quaternion, -0.5, 1.5))

    def output(self, x: State, force: Wrench = _ZERO6, current: WorldVelocity = _ZERO3) -> Motion:
        change = self.derivative(x, force, current)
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
