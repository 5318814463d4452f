"""A cable from a fixed or moving top end to a vehicle."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from ..block import Block, Surroundings
from ..general.sources import Constant
from ..maths import cross, linear
from ..parameters import Vector3
from ..ports import Port, Signal
from ..quantities import BodyVelocity, Level, Position, Quaternion, Rates, WorldVelocity, Wrench
from ..rotations import quaternion_from_euler, rotation_matrix
from .rigid_body import ZERO3, RigidBody
from .vehicles import SEA_WATER
from .waves import Waves

_LEVEL = np.array([1.0, 0, 0, 0])
_TINY = 1e-12
"""Under a square root, it gives a length or a speed a derivative at zero."""
_SLACK_ACCELERATION = 10.0
"""In m/s². A slack segment starts to pull early only if its ends are parting harder than this."""
_MOST_INITIAL_STRAIN = 0.05


class Nodes(NamedTuple):
    """A row for each mass between the ends, in the world frame."""

    position: Signal
    velocity: Signal


class Loads(NamedTuple):
    nodes: Signal
    """The force on each node in the world frame, from the top end to the vehicle's."""
    positions: Signal


class Cable(NamedTuple):
    pull: Wrench
    tension: Annotated[Signal, Port(2, "N", ("top", "end"))]
    nodes: Annotated[Signal, Port(unit="m")]


def _dot(left: Signal, right: Signal) -> Signal:
    return np.sum(left * right, axis=1)


def _both_sides(rows: Signal) -> tuple[Signal, Signal]:
    """For each node, the row of the segment before it and of the one after it; zeros where there is none."""
    return np.vstack([ZERO3, rows]), np.vstack([rows, ZERO3])


def _solve_tridiagonal(diagonal: Signal, beside: Signal, right: Signal) -> Signal:
    """For a symmetric positive definite matrix, by Thomas's algorithm. SciPy's cannot be traced."""
    factors, solution = [], [right[0]]
    inverses = [1 / diagonal[0]]
    for row in range(1, len(diagonal)):
        factors.append(beside[row - 1] * inverses[-1])
        inverses.append(1 / (diagonal[row] - factors[-1] * beside[row - 1]))
        solution.append(right[row] - factors[-1] * solution[-1])
    solution[-1] = solution[-1] * inverses[-1]
    for row in reversed(range(len(factors))):
        solution[row] = solution[row] * inverses[row] - factors[row] * solution[row + 1]
    return np.hstack(solution)


class Tether(Block):
    """Lumped masses with weight and drag, joined by segments that pull with stiffness x strain and never push.

    Each segment pulls by the stretch s that it is about to have, s + 2 r ds/dt + r² d²s/dt², where r is `response`.
    That leaves shapes and slow motions as they are, and damps the fast ringing along the cable that would make it
    stiff. It starts at rest, evenly spread between its ends. `nodes` is north, east and down of each, from the top.
    """

    length: PositiveFloat
    """Unstretched, in m."""
    diameter: PositiveFloat
    """In m."""
    mass_per_length: PositiveFloat
    """In kg/m."""
    weight: float | None = None
    """In water, in N/m; negative if it floats. Left out, it follows from the mass and the diameter."""
    stiffness: PositiveFloat = 150e3
    """EA: the tension for each unit of strain, in N."""
    segments: int = Field(20, ge=2, le=200)
    """How many straight pieces make it up."""
    normal_drag: NonNegativeFloat = 1.2
    """The drag coefficient across it, on its diameter."""
    tangential_drag: NonNegativeFloat = 0.01
    """The drag coefficient along it, on its circumference."""
    response: PositiveFloat = 0.01
    """Seconds. Stretching that is faster than this is smoothed."""
    top: Vector3 = ZERO3
    """Where the top end is held: north, east, down. The input `top_offset`, which starts at zero, moves it."""
    attachment: Vector3 = ZERO3
    """Where it is tied to the vehicle, in the body frame."""
    initial_end: Vector3 | None = None
    """Where that point is at the start. Left out, it is found from the vehicle or Constant that feeds `position`."""
    density: PositiveFloat = SEA_WATER
    """Of the water, in kg/m³."""
    gravity: NonNegativeFloat = 9.81
    """In m/s²."""

    def output_ports(self) -> Mapping[str, Port]:
        return {**super().output_ports(), "nodes": Port(3 * (self.segments + 1), "m")}

    def connect(self, surroundings: Surroundings) -> Self:
        end = self._end_upstream(surroundings) if self.initial_end is None else self.initial_end
        if (distance := np.linalg.norm(end - self.top)) > self.length * (1 + _MOST_INITIAL_STRAIN):
            raise ValueError(f"its ends start {float(distance):g} m apart, but its length is {float(self.length):g} m")
        if surroundings.is_connected("current") and surroundings.upstream("current", Waves):
            surroundings.note("its whole length feels the waves of one place. Wire a Current to it instead")
        return self.replace(initial_end=end)

    def _end_upstream(self, surroundings: Surroundings) -> Signal:
        if vehicle := surroundings.upstream("position", RigidBody):
            turned = rotation_matrix(quaternion_from_euler(vehicle.initial_attitude)) @ self.attachment
            return vehicle.initial_position + turned
        if fixed := surroundings.upstream("position", Constant):
            return fixed.value + self.attachment
        raise ValueError("no vehicle feeds its position, so it needs initial_end: where its lower end starts")

    @property
    def _segment(self) -> Signal:
        return self.length / self.segments

    @property
    def _displaced(self) -> Signal:
        """The mass of water for each metre, which is also a cylinder's added mass."""
        return self.density * np.pi / 4 * self.diameter**2

    @property
    def _per_node_mass(self) -> Signal:
        return 1 / (self._segment * (self.mass_per_length + self._displaced))

    def _weight_and_drag(self, depths: Signal, flow: Signal, directions: Signal, surface: Signal) -> Signal:
        """On each node. Those at the ends carry half a segment."""
        tangents = np.vstack([directions[0], (directions[:-1] + directions[1:]) / 2, directions[-1]])
        along = _dot(flow, tangents)
        across = flow - along[:, None] * tangents
        pressure = self.density / 2 * self.diameter
        normal = pressure * self.normal_drag * np.sqrt(_dot(across, across) + _TINY)
        tangential = pressure * np.pi * self.tangential_drag * np.abs(along) * along
        drag = normal[:, None] * across + tangential[:, None] * tangents
        dry = self.mass_per_length * self.gravity
        weight = (dry - self._displaced * self.gravity if self.weight is None else self.weight) * np.ones(len(depths))
        if surface is not None:
            # A node stands for a stretch of cable, which leaves the water by degrees.
            height = np.clip((surface[0] - depths) * (10 / self._segment), 0.0, 1.0)
            emerged = height**2 * (3 - 2 * height)
            drag, weight = (1 - emerged)[:, None] * drag, weight + emerged * (dry - weight)
        lengths = self._segment * np.hstack([0.5, np.ones(self.segments - 1), 0.5])
        return lengths[:, None] * np.hstack([drag[:, :2], (drag[:, 2] + weight)[:, None]])

    def _tensions(self, directions: Signal, lengths: Signal, parting: Signal, loads: Signal) -> Signal:
        """The tensions enter d²s/dt² of their own and the neighbouring segments, so they solve a tridiagonal system.

        `parting` is the velocity of each segment's lower end relative to its upper.
        """
        stretching = _dot(parting, directions)
        swinging = (_dot(parting, parting) - stretching**2) / self._segment
        falling = np.vstack([ZERO3, loads[1:-1] * self._per_node_mass, ZERO3])
        unopposed = _dot(falling[1:] - falling[:-1], directions) + swinging
        foreseen = (lengths - self._segment + 2 * self.response * stretching) * self.response**-2
        free_ends = np.hstack([1.0, np.full(self.segments - 2, 2.0), 1.0])
        diagonal = self._segment / (self.stiffness * self.response**2) + free_ends * self._per_node_mass
        beside = -self._per_node_mass * _dot(directions[:-1], directions[1:])
        wanted = np.maximum(foreseen, -_SLACK_ACCELERATION) + unopposed
        return np.maximum(_solve_tridiagonal(diagonal, beside, wanted), 0.0)

    def _loads(
        self, x: Nodes, top: Signal, end: Signal, end_velocity: Signal, current: Signal, surface: Signal
    ) -> Loads:
        positions = np.vstack([top, x.position, end])
        velocities = np.vstack([ZERO3, x.velocity, end_velocity])  # so the top's motion is felt 2 r late
        spans = positions[1:] - positions[:-1]
        lengths = np.sqrt(_dot(spans, spans) + _TINY)
        directions = spans * (1 / lengths)[:, None]
        loads = self._weight_and_drag(positions[:, 2], current - velocities, directions, surface)
        tensions = self._tensions(directions, lengths, velocities[1:] - velocities[:-1], loads)
        before, after = _both_sides(tensions[:, None] * directions)
        return Loads(loads + after - before, positions)

    def _at_vehicle(
        self, position: Signal, quaternion: Signal, velocity: Signal, rates: Signal
    ) -> tuple[Signal, Signal]:
        """The position and the velocity of the attachment."""
        rotation = rotation_matrix(quaternion)
        return position + linear(rotation, self.attachment), rotation @ (velocity - cross(self.attachment, rates))

    def initial_state(self) -> Nodes:
        shares = np.arange(1, self.segments)[:, None] / self.segments
        return Nodes(self.top + shares * (self.initial_end - self.top), np.zeros((self.segments - 1, 3)))

    def derivative(
        self,
        x: Nodes,
        position: Position,
        quaternion: Quaternion = _LEVEL,
        velocity: BodyVelocity = ZERO3,
        rates: Rates = ZERO3,
        current: WorldVelocity = ZERO3,
        surface: Level = None,
        top_offset: Position = ZERO3,
    ) -> Nodes:
        end = self._at_vehicle(position, quaternion, velocity, rates)
        loads = self._loads(x, self.top + top_offset, *end, current, surface)
        return Nodes(x.velocity, loads.nodes[1:-1] * self._per_node_mass)

    def output(
        self,
        x: Nodes,
        position: Position,
        quaternion: Quaternion = _LEVEL,
        velocity: BodyVelocity = ZERO3,
        rates: Rates = ZERO3,
        current: WorldVelocity = ZERO3,
        surface: Level = None,
        top_offset: Position = ZERO3,
    ) -> Cable:
        end = self._at_vehicle(position, quaternion, velocity, rates)
        loads = self._loads(x, self.top + top_offset, *end, current, surface)
        force = loads.nodes[-1] @ rotation_matrix(quaternion)
        tension = np.linalg.norm(loads.nodes[:: self.segments], axis=1)
        return Cable(np.hstack([force, cross(self.attachment, force)]), tension, loads.positions.ravel())
