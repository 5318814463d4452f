"""A diagram linked once, into pure functions. Runs, studies and the design tools all start from these.

Every wire is replaced by what drives it, in one graph of the state and of `STAGE`, the way into the step. A signal that
is held between ticks is marked as a `sample`, so that it stays as it is when a solver tries other states.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ..ir.functions import Function
from ..ir.nodes import ALWAYS, VARIES, Node, Value, ancestors
from ..ir.simplify import apply, share_duplicates, substitute
from .memory import STAGE
from .model import Model
from .reading.instances import Instance, Tap


class Update(NamedTuple):
    """What a block's state becomes at the ticks where it is `due`."""

    instance: Instance
    due: Value
    values: list[Value]


def _sampled(value: Value) -> Value:
    is_varying = type(value) is Node and value.flags & VARIES and value.op != "sample"
    return Node("sample", (value,)) if is_varying else value


class System:
    def __init__(self, model: Model) -> None:
        self.model, self.equations = model, model.widths.equations
        self._linked: dict[Node, Value] = {}
        for (instance, port), nodes in model.order.items():
            substitute(nodes, self._linked)
            values = [self._linked.get(item, item) for item in self.equations[instance].outputs[port].items]
            moves = model.rates.of(Tap(instance, port)).continuous
            wires = model.widths.wires[instance, port].items
            self._linked.update(zip(wires, values if moves else map(_sampled, values), strict=True))
        self.continuous = {instance: each for instance, each in self.equations.items() if each.slopes is not None}
        self.state = [node for each in self.continuous.values() for node in each.state]
        """The loads of the states that a solver moves."""

    def linked(self, values: Iterable[Value]) -> list[Value]:
        """Some of a block's own values, with the wires in them replaced."""
        values = list(values)
        substitute(ancestors(values, VARIES), self._linked)
        return [self._linked.get(value, value) for value in values]

    def output(self, tap: Tap) -> list[Value]:
        return [self._linked[wire] for wire in self.model.widths.signal(tap).items]

    @cached_property
    def update(self) -> list[Update]:
        """Those of the discrete states."""
        return [
            Update(instance, each.due, self.linked(each.updated))
            for instance, each in self.equations.items()
            if each.updated is not None and instance not in self.continuous
        ]

    @cached_property
    def start(self) -> list[Value]:
        """The continuous state from which the step begins, after any jump at the tick."""
        return [
            _sampled(apply("select", each.due if each.updated else ALWAYS, new, old))
            for each in self.continuous.values()
            for old, new in zip(each.state, self.linked(each.updated or each.state), strict=True)
        ]

    def between_ticks(self, values: Iterable[Value]) -> list[Value]:
        """Some of the blocks' own values as they move through a step, with one node for each computation."""
        values, inside = self.linked(values), {}
        nodes = ancestors(values, VARIES, ends=("sample",))
        for node in nodes:
            if node.op in ("sample", "at_tick"):
                inside[node] = node if node.op == "sample" else _sampled(*self.linked([node.data]))
        share_duplicates(nodes, inside, markers={"label": 0, "edge": 1})
        return [inside.get(value, value) for value in values]

    @cached_property
    def derivative(self) -> Function:
        """From the stage and the continuous state to that state's rate of change."""
        slopes = [slope for each in self.continuous.values() for slope in each.slopes or ()]
        return Function([STAGE, *self.state], self.between_ticks(slopes))

    @cached_property
    def projection(self) -> Function:
        """From a continuous state to the nearest that its blocks allow."""
        return Function(
            self.state, [item for each in self.continuous.values() for item in each.constrained or each.state]
        )
