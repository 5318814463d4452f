"""A torpedo-shaped vehicle, with a propeller and fins at its tail."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from ..maths import as_matrix, linear
from ..parameters import Numbers
from ..ports import Port, Signal
from ..quantities import Level, WorldAcceleration, WorldVelocity, Wrench
from .rigid_body import ZERO3, Matrix3, Matrix6, Motion, RigidBody, State, Water, coriolis, normalised
from .spheroid import added_mass_factors, radii_of_gyration_squared
from .vehicles import AUVS, SEA_WATER

_Angle = Annotated[Signal, Port(1, "rad")]
_Spin = Annotated[Signal, Port(1, "rad/s")]
_Pair = Annotated[Any, Numbers(size=2, minimum=0)]

_STATIONS, _WEIGHTS = np.polynomial.legendre.leggauss(6)
"""Where along the hull, from -1 to 1, the cross-flow drag is summed."""
_FADING_SPEED = 1 / 3
"""In m/s. Linear damping in surge and sway stands for laminar friction, and dies away above this."""
_CREEP = 1e-6
"""In m/s. It rounds off the speed at rest, where that has no derivative."""


class FinnedState(NamedTuple):
    position: Signal
    quaternion: Signal
    velocity: Signal
    rates: Signal
    rudder: Signal = 0.0
    stern_planes: Signal = 0.0
    propeller: Signal = 0.0

    @property
    def body(self) -> State:
        return State(*self[:4])


class AUV(RigidBody):
    """The rigid body of `ROV`, with the lift and drag of a slender hull, two pairs of fins and a propeller.

    A positive `rudder` turns it to starboard, and positive `stern_planes` make it dive. Each command is limited, and
    followed with a lag. The fins are taken to cancel the hull's Munk moment, so the model has neither.
    """

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = AUVS
    length: PositiveFloat
    """In m."""
    diameter: PositiveFloat
    """In m."""
    density: PositiveFloat = SEA_WATER
    """Of the water, in kg/m³."""
    inertia: Matrix3 | None = None
    """About the centre of gravity, in kg m². Left out, that of a solid spheroid."""
    added_mass: Matrix6 | None = None
    """Left out, Lamb's for a spheroid, with 0.3 of the displaced water's inertia in roll."""
    linear_damping: Annotated[Any, Numbers(size=6)] | None = None
    """Left out, time constants are 20 s along the axes and 1 s in yaw, and ratios 0.3 in roll and 0.8 in pitch."""
    drag_coefficient: NonNegativeFloat = 0.42
    """On the frontal area."""
    cross_flow_coefficient: NonNegativeFloat = 1.2
    """Of the drag across the hull, on length times diameter."""
    fin_area: _Pair
    """Of the rudder and of the stern planes, in m²."""
    fin_lift: _Pair
    """The lift coefficient for each radian, of the rudder and of the stern planes."""
    max_fin_angle: PositiveFloat = np.radians(15)
    """In radians."""
    fin_time_constant: PositiveFloat = 0.1
    """In seconds."""
    propeller_diameter: PositiveFloat
    """In m."""
    max_propeller: PositiveFloat
    """The highest speed either way, in rad/s."""
    propeller_time_constant: PositiveFloat = 1.0
    """In seconds."""
    thrust_coefficient: _Pair
    """KT at rest, and how far it falls for each unit of the advance ratio."""
    torque_coefficient: _Pair = np.zeros(2)
    """The same for KQ, of the torque that rolls the hull to starboard."""
    wake_fraction: float = Field(0.0, ge=0, lt=1)
    """The share of the vehicle's speed that the water at the propeller has lost."""
    thrust_deduction: float = Field(0.0, ge=0, lt=1)
    """The share of the thrust that is lost to suction on the hull."""

    @property
    def _inertia(self) -> Signal:
        if self.inertia is not None:
            return as_matrix(self.inertia)
        return np.diag(self.mass * radii_of_gyration_squared(self.length, self.diameter))

    @cached_property
    def _added_mass(self) -> Signal:  # pyright: ignore[reportIncompatibleMethodOverride]
        if self.length <= self.diameter:
            raise ValueError("its length must be greater than its diameter")
        if self.added_mass is not None:
            return as_matrix(self.added_mass)
        displaced = self.density * np.pi / 6 * self.length * self.diameter**2
        along, across, turning = added_mass_factors(self.length, self.diameter)
        roll, pitch, yaw = radii_of_gyration_squared(self.length, self.diameter)
        return np.diag(displaced * np.hstack([along, across, across, 0.3 * roll, turning * pitch, turning * yaw]))

    @property
    def _semi_axes(self) -> Signal:
        return np.hstack([self.length, self.diameter, self.diameter]) / 2

    @cached_property
    def _linear_damping(self) -> Signal:
        if self.linear_damping is not None:
            return self.linear_damping
        masses = self._mass_matrix.diagonal()
        righting = self.mass * self.gravity * self.center_of_gravity[2] - self._buoyancy * self.center_of_buoyancy[2]
        critical = 2 * np.sqrt(np.abs(righting) * masses[3:5])
        return np.hstack([masses[:3] / 20, critical * np.array([0.3, 0.8]), masses[5]])

    def _cross_flow(self, speed: Signal, turning: Signal) -> tuple[Signal, Signal]:
        """Strip theory in one plane: the drag, and its moment."""
        places = self.length / 2 * _STATIONS
        flow = speed + turning * places
        strips = self.density * self.cross_flow_coefficient * self.diameter * self.length / 4 * _WEIGHTS
        squares = np.abs(flow) * flow
        return strips @ squares, (strips * places) @ squares

    def _plus_drag(self, load: Signal, relative: Signal, share: Signal) -> Signal:
        surge, sway, heave, _, pitching, yawing = relative
        speed = np.sqrt(relative[:3] @ relative[:3] + _CREEP**2)
        fading = np.exp(-speed / _FADING_SPEED)
        axial = self.density / 2 * self.drag_coefficient * np.pi / 4 * self.diameter**2 * speed
        # The hull lifts as a wing whose span is its diameter, and whose area is 0.7 of its outline's rectangle.
        aspect = self.diameter / (0.7 * self.length)
        lift = self.density / 2 * np.pi * self.diameter**2 / (1 + np.sqrt(1 + aspect**2 / 4))
        lift = lift * np.sqrt(surge**2 + _CREEP**2)
        (sideways, yaw), (downward, pitch) = self._cross_flow(sway, yawing), self._cross_flow(heave, -pitching)
        quadratic = np.hstack([axial * surge, sideways, (axial + lift) * heave + downward, 0.0, -pitch, yaw])
        return load + share * (quadratic + np.hstack([fading, fading, np.ones(4)]) * self._linear_damping * relative)

    def _coriolis(self, relative: Signal, share: Signal) -> Signal:
        # Of the added mass's terms, those that a turn or a sideslip brings are what the fins cancel.
        added, rates = share * linear(self._added_mass, relative), relative[3:]
        rolling = np.hstack([0.0, -rates[0] * added[2], rates[0] * added[1]])
        kept = np.hstack([rolling, np.cross(rates, added[3:])])
        return coriolis(relative, linear(self._dry_mass_matrix, relative)) + kept

    def _actuation(self, x: FinnedState, surge: Signal) -> Signal:
        angles = np.hstack([x.rudder, x.stern_planes])
        lifts = -self.density / 2 * self.fin_area * self.fin_lift * np.abs(surge) * surge * angles
        revolutions = x.propeller / (2 * np.pi)
        inflow = (1 - self.wake_fraction) * surge / self.propeller_diameter
        # KT n², as KT0 n² - slope J n². In reverse the coefficients keep their values at rest.
        loading = np.hstack([np.abs(revolutions) * revolutions, -np.maximum(revolutions, 0.0) * inflow])
        scale = self.density * self.propeller_diameter**4
        thrust = (1 - self.thrust_deduction) * scale * (self.thrust_coefficient @ loading)
        torque = scale * self.propeller_diameter * (self.torque_coefficient @ loading)
        tail = self.length / 2
        return np.hstack([thrust + lifts @ angles, lifts, torque, tail * lifts[1], -tail * lifts[0]])

    def initial_state(self) -> FinnedState:
        return FinnedState(*self._start())

    def derivative(
        self,
        x: FinnedState,
        rudder: _Angle = 0.0,
        stern_planes: _Angle = 0.0,
        propeller: _Spin = 0.0,
        current: WorldVelocity = ZERO3,
        water_acceleration: WorldAcceleration = None,
        surface: Level = None,
        pull: Wrench = None,
    ) -> FinnedState:
        def following(command: Signal, actual: Signal, limit: Signal, time_constant: Signal) -> Signal:
            return (np.clip(np.reshape(command, ()), -limit, limit) - actual) * (1 / time_constant)

        water = Water(current, water_acceleration, surface)
        return FinnedState(
            *self._change(x.body, self._actuation(x, self._through_water(x.body, water)[0]), pull, water),
            rudder=following(rudder, x.rudder, self.max_fin_angle, self.fin_time_constant),
            stern_planes=following(stern_planes, x.stern_planes, self.max_fin_angle, self.fin_time_constant),
            propeller=following(propeller, x.propeller, self.max_propeller, self.propeller_time_constant),
        )

    def constrain(self, x: FinnedState) -> FinnedState:
        return x._replace(quaternion=normalised(x.quaternion))

    def output(
        self,
        x: FinnedState,
        rudder: _Angle = 0.0,
        stern_planes: _Angle = 0.0,
        propeller: _Spin = 0.0,
        current: WorldVelocity = ZERO3,
        water_acceleration: WorldAcceleration = None,
        surface: Level = None,
        pull: Wrench = None,
    ) -> Motion:
        change = self.derivative(x, rudder, stern_planes, propeller, current, water_acceleration, surface, pull)
        return self._motion(x.body, change.body)
