"""Blocks that decide when the subsystem that holds them runs. docs/subsystems.md is the guide."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ..block import Block, Discrete, Sampling
from ..parameters import Values, Vector
from ..ports import Signal


class _Outlet(Block):
    """Stands at an output of the subsystem, and passes it on only while the gate is open."""

    transparent: ClassVar[bool] = True
    holds_nan: ClassVar[bool] = True
    initial: Values = 0.0
    holds: bool = True
    is_sampled: bool = False

    def sampling(self) -> Sampling | None:
        return Sampling() if self.is_sampled else None

    def initial_output(self) -> Signal:
        return self.initial

    def output(self, x: Signal, gate: Signal, u: Signal) -> Signal:
        return np.where(gate, u, x if self.holds else self.initial)

    def update(self, x: Signal, gate: Signal, u: Signal) -> Signal:
        return self.output(x, gate, u)


class Gate(Discrete):
    """Base of the blocks whose output, 1 or 0, says whether the other blocks of their subsystem run."""

    initial: dict[str, Values] = Field(default_factory=dict)
    """For outputs of the subsystem, by name, the value until it first runs. One that is left out starts at 0."""

    def outlet(self, name: str) -> Block:
        """The block to put at one of the subsystem's outputs."""
        return _Outlet(initial=self.initial.get(name, 0.0))

    def stop(self, u: Signal) -> Signal:
        return np.isnan(u)

    def stop_failure(self) -> str:
        return "its input, which says whether to run, is NaN"


class Enable(Gate):
    """out = 1 while any component of in is above zero. The subsystem that holds it runs only then."""

    states: Literal["hold", "reset"] = "hold"
    """Whether the blocks go on from where they stopped, or start afresh each time."""
    outputs: Literal["hold", "reset"] = "hold"
    """Whether the subsystem's outputs keep their last values while it is disabled, or go back to `initial`."""

    def outlet(self, name: str) -> Block:
        return super().outlet(name).replace(holds=self.outputs == "hold")

    def output(self, u: Signal) -> Signal:
        return np.any(u > 0)


class Trigger(Gate):
    """out = 1 at a sample where any component of in has crossed zero. The subsystem that holds it runs only then."""

    edge: Literal["rising", "falling", "either"] = "rising"
    """Rising is from zero or below to above zero, and falling is the way back."""
    initial_input: Vector = 0.0
    """The input before t = 0. By default, an input that starts above zero has just risen."""

    def outlet(self, name: str) -> Block:
        return super().outlet(name).replace(is_sampled=True)

    def initial_state(self) -> Signal:
        return self.initial_input

    def output(self, x: Signal, u: Signal) -> Signal:
        rose, fell = (x <= 0) & (u > 0), (x > 0) & (u <= 0)
        return np.any({"rising": rose, "falling": fell, "either": rose | fell}[self.edge])

    def update(self, u: Signal) -> Signal:
        return u
