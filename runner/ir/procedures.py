"""Statements: nodes in the order in which they run, under branches and loops. Every back end prints these.

All lanes run the same statements. A branch is entered, and a loop goes on, while any lane asks for it, and the other
lanes are left alone because each effect inside has that condition as its mask.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from .nodes import Cells, Node, Value


class Branch(NamedTuple):
    conditions: tuple[Value, ...]
    """At least one must hold. With none it always runs, and only marks where loaded values can be forgotten."""
    body: "list[Statement]"


class Loop(NamedTuple):
    test: "list[Statement]"
    """Runs before each round, and computes the condition."""
    condition: Value
    body: "list[Statement]"


class Sweep(NamedTuple):
    """A map over the indices from `start` to before `stop`, which are the same in all lanes."""

    counter: Node
    start: Value
    stop: Value
    body: "list[Statement]"


Statement: TypeAlias = Node | Branch | Loop | Sweep


@dataclass(eq=False)
class Procedure:
    """Statements that work on memory. Its name is never a user's text."""

    name: str
    build: Callable[[], list[Statement]]
    is_deferred: bool = False
    """Whether it is compiled only once a run needs it. Till then, a call of it returns to Python."""
    lanes: int = 1
    """Above 1, the program has one lane and this has its own, on `Packed` cells. It reads others as shared by all."""

    @cached_property
    def body(self) -> list[Statement]:
        return self.build()


class Routine(NamedTuple):
    """A procedure that the operation `call` uses as a function. What it gives has no slope."""

    procedure: Procedure
    arguments: Cells
    results: Cells


def nodes_in(statements: Iterable[Statement]) -> Iterator[Node]:
    for each in statements:
        if isinstance(each, Node):
            yield each
        else:
            yield from nodes_in(each.test if type(each) is Loop else ())
            yield from nodes_in(each.body)


def with_callees(procedures: Iterable[Procedure]) -> list[Procedure]:
    """Some procedures and all that they call, but for what a deferred one calls in its turn."""
    found = list(procedures)
    given = len(found)
    for index, procedure in enumerate(found):
        for node in nodes_in(procedure.body if index < given or not procedure.is_deferred else ()):
            if node.op in ("run", "call") and (callee := getattr(node.data, "procedure", node.data)) not in found:
                found.append(callee)
    return found
