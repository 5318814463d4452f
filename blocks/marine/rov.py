"""A vehicle that is pushed by a force and a moment."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from ..maths import as_matrix, linear, multiply_add
from ..parameters import Positive3
from ..ports import Signal
from ..quantities import Level, WorldAcceleration, WorldVelocity, Wrench
from .rigid_body import ZERO3, ZERO6, Matrix3, Matrix6, Motion, RigidBody, State, Water, normalised
from .vehicles import SEA_WATER, VEHICLES


class ROV(RigidBody):
    """M dv_r/dt + C(v_r) v_r + D(v_r) v_r + g = force + pull, where v_r is the velocity through the water (Fossen).

    `velocity` is over ground, in the body frame, so a change of `current` makes no jump: it acts through drag, and
    through `water_acceleration`. Above `surface`, buoyancy, drag, added mass and `force`, which is thrust, fall off;
    `pull`, as of a tether, does not. Matrices are given as a diagonal or in full, with positive signs.
    """

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = VEHICLES
    inertia: Matrix3
    """About the centre of gravity, in kg m²."""
    added_mass: Matrix6 = ZERO6
    """For surge, sway, heave, roll, pitch and yaw."""
    linear_damping: Matrix6 = ZERO6
    """Force for each unit of v_r."""
    quadratic_damping: Matrix6 = ZERO6
    """Force for each unit of |v_r| v_r."""
    size: Positive3 | None = None
    """Length, width and height, which matter only at the surface. Left out, those of a ball of its mass of water."""

    @property
    def _inertia(self) -> Signal:
        return as_matrix(self.inertia)

    @property
    def _added_mass(self) -> Signal:
        return as_matrix(self.added_mass)

    @property
    def _semi_axes(self) -> Signal:
        return np.ones(3) * (3 * self.mass / (4 * np.pi * SEA_WATER)) ** (1 / 3) if self.size is None else self.size / 2

    def _plus_drag(self, load: Signal, relative: Signal, share: Signal) -> Signal:
        wet = share * relative
        if np.ndim(self.linear_damping) == np.ndim(self.quadratic_damping) == 1:
            return multiply_add(multiply_add(self.quadratic_damping, np.abs(relative), self.linear_damping), wet, load)
        matrices = np.hstack([np.eye(6), as_matrix(self.linear_damping), as_matrix(self.quadratic_damping)])
        return linear(matrices, np.hstack([load, wet, np.abs(relative) * wet]))

    def initial_state(self) -> State:
        return self._start()

    def derivative(
        self,
        x: State,
        force: Wrench = ZERO6,
        current: WorldVelocity = ZERO3,
        water_acceleration: WorldAcceleration = None,
        surface: Level = None,
        pull: Wrench = None,
    ) -> State:
        return self._change(x, force, pull, Water(current, water_acceleration, surface))

    def constrain(self, x: State) -> State:
        return x._replace(quaternion=normalised(x.quaternion))

    def output(
        self,
        x: State,
        force: Wrench = ZERO6,
        current: WorldVelocity = ZERO3,
        water_acceleration: WorldAcceleration = None,
        surface: Level = None,
        pull: Wrench = None,
    ) -> Motion:
        return self._motion(x, self.derivative(x, force, current, water_acceleration, surface, pull))
