"""Thrusters, and the sharing of a force among them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from ..block import Block
from ..maths import linear
from ..parameters import NonNegative, Positive
from ..ports import Port, Signal
from ..quantities import Wrench
from .fields import Rows, check_triples
from .vehicles import THRUSTER_LAYOUTS

_REGULARISATION = 1e-9
"""Lets the allocator do what it can where the thrusters cannot act along some axis at all."""


class ThrusterLayout(Block):
    """Base of the blocks that know where a vehicle's thrusters sit, and how hard they can push."""

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = THRUSTER_LAYOUTS
    preset: str | None = None
    """A known vehicle, whose values fill the parameters that are left out."""
    positions: Rows
    """A row for each thruster, in the body frame."""
    directions: Rows
    """A row for each thruster, of any length: the way that it pushes the vehicle when it runs forward."""
    max_forward: Positive
    """The largest thrust, in N, for all thrusters or for each."""
    max_reverse: Positive
    """The largest thrust in reverse, as a positive number."""

    @model_validator(mode="after")
    def _one_of_each(self) -> Self:
        check_triples("positions", self.positions)
        if np.shape(self.directions) != np.shape(self.positions):
            raise ValueError(f"directions must have a row of three for each of the {len(self.positions)} positions")
        if not np.any(self.directions, axis=1).all():
            raise ValueError("a direction must not be all zeros")
        for name, value in self:
            if np.ndim(value) == 1 and len(value) != len(self.positions):
                raise ValueError(f"{name} must be one number, or one for each of the {len(self.positions)} thrusters")
        return self

    @cached_property
    def effect(self) -> Signal:
        """The force and moment of one newton from each thruster, a column each."""
        units = self.directions / np.linalg.norm(self.directions, axis=1, keepdims=True)
        return np.stack(
            [np.hstack([unit, np.cross(arm, unit)]) for arm, unit in zip(self.positions, units, strict=True)]
        ).T

    def input_ports(self) -> Mapping[str, Port]:
        return {
            name: replace(port, size=port.size or len(self.positions)) for name, port in super().input_ports().items()
        }


class Push(NamedTuple):
    force: Wrench
    thrust: Annotated[Signal, Port(unit="N")]


class Thrusters(ThrusterLayout):
    """time_constant d(thrust)/dt = health clip(command) - thrust, and force = the sum of their forces and moments.

    `command` is in N. `health` is 1 for a sound thruster and 0 for one that has failed: drive it with a Step.
    """

    time_constant: Positive
    """Of the lag from command to thrust, in seconds."""
    dead_band: NonNegative = 0.0
    """A command smaller than this gives no thrust, in N."""

    def initial_state(self) -> Signal:
        return np.zeros(len(self.positions))

    def derivative(self, x: Signal, command: Signal, health: Signal = 1.0) -> Signal:
        wanted = np.where(np.abs(command) < self.dead_band, 0.0, np.clip(command, -self.max_reverse, self.max_forward))
        return (health * wanted - x) * (1 / self.time_constant)

    def output(self, x: Signal) -> Push:
        return Push(linear(self.effect, x), x)


class Allocation(NamedTuple):
    command: Annotated[Signal, Port(unit="N")]
    share: Signal


class Allocator(ThrusterLayout):
    """command = share B' (B B')^-1 force: least-squares thrust allocation, where B maps thrusts to force and moment.

    `share` is 1 unless a thruster would pass its limit. Then all are turned down together, so that the force keeps its
    direction. With `health`, each column of B is weakened by it, so that the others make up for a failed thruster.
    """

    def output(self, force: Wrench, health: Signal = 1.0) -> Allocation:
        effect = self.effect * health
        command = np.linalg.solve(effect @ effect.T + _REGULARISATION * np.eye(6), force) @ effect
        load = np.max(np.maximum(command / self.max_forward, -command / self.max_reverse))
        share = 1 / np.maximum(load, 1.0)
        return Allocation(share * command, share)
