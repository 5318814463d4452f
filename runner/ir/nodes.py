"""The graph of scalar operations that a diagram becomes, and the memory that it works on."""

from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from ...common.budget import spend
from .operations import ARITHMETIC, OPERATIONS, Type

VARIES = 1
"""The value may change during a run. One that does not is computed once, before the first tick."""
PER_RUN = 2
"""The value may differ between runs that share a kernel call."""

_serial_numbers = count()


class Node:
    """One operation. Its arguments are older than it is, so sorting by `serial` puts a graph in running order."""

    __slots__ = ("args", "data", "flags", "op", "serial")

    def __init__(self, op: str, args: "tuple[Value, ...]" = (), data: Any = None, flags: int = 0) -> None:
        for arg in args:
            if type(arg) is Node:
                flags |= arg.flags
        self.op, self.args, self.data, self.flags = op, args, data, flags
        self.serial = next(_serial_numbers)

    @property
    def type(self) -> Type:
        return OPERATIONS[self.op].type


Value: TypeAlias = Any
"""A `Node` or a float."""

ALWAYS = 1.0
"""The condition of an effect that has none."""


def symbol(data: Any = None, flags: int = VARIES | PER_RUN) -> Node:
    return Node("symbol", (), data, flags)


@dataclass(eq=False, slots=True)
class Cells:
    """A stretch of a run's memory. Those with a `key` can be reached from Python, and outlive a recompile."""

    key: Hashable
    size: int = 1
    fill: Any = 0.0
    """What it holds when a run starts: one number for all of it, or an array."""
    flags: int = VARIES | PER_RUN

    def load(self, index: int = 0) -> Node:
        return Node("load", (), (self, index), self.flags)

    def loads(self) -> list[Node]:
        spend(self.size)
        return [Node("load", (), (self, index), self.flags) for index in range(self.size)]


@dataclass(eq=False, slots=True)
class Variable(Cells):
    """A parameter that is set anew for each run."""

    name: str = ""
    value: Any = 0.0
    """What it was when the diagram was traced."""
    assumptions: "list[Assumption]" = field(default_factory=list)
    """Tests on which the traced code branched. The trace holds only for values that give the same answers."""


@dataclass(eq=False, slots=True)
class Packed(Cells):
    """Some cells as a procedure with lanes of its own sees them: each slot is that many neighbouring floats."""

    floats: Any = None
    lanes: int = 1

    @classmethod
    def of(cls, floats: Cells, lanes: int) -> "Packed":
        return cls(None, floats.size // lanes, 0.0, floats.flags | PER_RUN, floats, lanes)

    @classmethod
    def lane_numbers(cls, lanes: int) -> "Packed":
        return cls.of(Cells(None, lanes, list(range(lanes))), lanes)


class Assumption(NamedTuple):
    test: Node
    answer: bool
    names: frozenset[str]
    """The variables that it depends on."""


def store(when: Value, cells: Cells, index: int, value: Value) -> Node:
    return Node("store", (when, value), (cells, index), VARIES)


def write(when: Value, cells: Cells, start: Value, index: int, value: Value) -> Node:
    """A store at `start + index`."""
    return Node("write", (when, value, start), (cells, index), VARIES)


def read(cells: Cells, start: Value, index: int) -> Node:
    return Node("read", (start,), (cells, index), cells.flags)


def ancestors(
    values: Iterable[Value], having: int = 0, ends: Container[str] = (), known: Container[Node] = ()
) -> list[Node]:
    """The nodes that some values are computed from, themselves included, in running order.

    With `having`, only those that have these flags. The search stops at the operations in `ends`, and at `known` nodes.
    """
    seen: set[Node] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if type(value) is Node and value not in seen and value.flags & having == having:
            seen.add(value)
            if value.op not in ends and value not in known:
                pending += value.args
    return sorted(seen, key=attrgetter("serial"))


def variables_in(values: Iterable[Value]) -> list[Variable]:
    return [node.data[0] for node in ancestors(values) if node.op == "load" and isinstance(node.data[0], Variable)]


def is_parametric(values: Iterable[Value]) -> bool:
    """Whether some values are plain arithmetic on variables, which `evaluate` can compute."""
    return all(
        node.op in ARITHMETIC or (node.op == "load" and isinstance(node.data[0], Variable))
        for node in ancestors(values)
    )
