"""One block's equations: a graph over its state and its input wires."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..ir.nodes import Cells, Node, Value
from ..ir.tracing import Traced
from .history import History

Shape = tuple[int, ...]


class TracedEvent(NamedTuple):
    condition: Value
    changes: dict[Node, Value]
    """The new values of the states that it sets."""


@dataclass(slots=True)
class Equations:
    due: Value
    """Whether the block has a sample at this tick."""
    outputs: dict[str, Traced] = field(default_factory=dict)
    state: list[Node] = field(default_factory=list)
    state_fields: dict[str, Any] = field(default_factory=dict)
    """The same by name, if the state is a named tuple."""
    sizes: list[int] = field(default_factory=list)
    """Of the arrays that make up the state."""
    updated: list[Value] | None = None
    slopes: list[Value] | None = None
    constrained: list[Value] | None = None
    events: list[TracedEvent] = field(default_factory=list)
    histories: list[History] = field(default_factory=list)
    first_guess: list[float] | None = None
    """For an algebraic constraint, whose output stands for its residual: where the search starts."""
    active: Value = 1.0
    """Whether its subsystem is running."""
    stop: Value = 0.0
    initial: list[tuple[Cells, list[Value]]] = field(default_factory=list)
    effects: list[Node] = field(default_factory=list)
    """What happens at a tick even if no signal depends on it."""
    commits: list[Node] = field(default_factory=list)
    """Changes to memory that wait until all of the tick has been computed."""
    python_shapes: dict[str, Shape] | None = None
    """For a plain-Python block, the shape of each connected input."""

    def values(self) -> list[Value]:
        """Everything that the block computes."""
        lists = [*(each.items for each in self.outputs.values()), *(values for _, values in self.initial)]
        lists += [self.updated, self.slopes, self.constrained, [self.due, self.stop], self.effects, self.commits]
        lists += [self.first_guess, *([each.condition, *each.changes, *each.changes.values()] for each in self.events)]
        return [value for each in lists for value in [*(each or ()), np.nan]]  # NaN marks where one list ends
