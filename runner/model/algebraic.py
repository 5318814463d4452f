"""Algebraic loops, torn open into unknowns and residuals."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ..ir.functions import Function
from ..ir.nodes import VARIES, Cells, Node, Value, ancestors
from ..ir.simplify import apply, share_duplicates, substitute
from .equations import Equations
from .graphs import groups_in_order, is_circle, upstream_first
from .reading.instances import Instance

MOST_UNKNOWNS = 60

RootFinder = Callable[[Function, list[Value]], tuple[list[Value], Value]]
"""From a function and a guess, the values that make it zero, and whether there are none."""


class Circle(NamedTuple):
    """Numbers that each need another of them. Given the `unknowns`, the `others` can be computed in their order."""

    unknowns: list[Node]
    others: list[Node]


class AlgebraicLoop(NamedTuple):
    """A circle once it is solved, in the linked graph."""

    blocks: list[Instance]
    guess: Cells
    solution: list[Value]
    is_unsolved: Value

    @property
    def name(self) -> str:
        return " -> ".join(each.path for each in [*self.blocks[:20], self.blocks[0]])


def circles_among(definitions: Mapping[Node, Value], equations: Mapping[Instance, Equations]) -> Iterator[Circle]:
    """Some wires' numbers in running order. One that is in no circle comes as a circle with no unknown."""
    feeds = {
        wire: [node for node in ancestors([value], VARIES) if node in definitions]
        for wire, value in definitions.items()
    }
    for group in groups_in_order(feeds):
        members = set(group) if is_circle(group, feeds) else set()
        constraints = {wire: None for wire in group if equations[wire.data[0]].first_guess is not None}
        inner = {wire: [each for each in feeds[wire] if each in members and each not in constraints] for wire in group}
        order = {wire: place for place, wire in enumerate(upstream_first(inner))}
        torn = constraints | {each: None for wire in group for each in inner[wire] if order[each] >= order[wire]}
        yield Circle([*torn], [wire for wire in order if wire not in torn])


def residual_of(circle: Circle, definitions: Mapping[Node, Value], equations: Mapping[Instance, Equations]) -> Function:
    """A constraint's own input or, for a torn wire, what it is less what it was taken to be."""
    values: dict[Node, Value] = {}

    def defined(wire: Node) -> Value:
        substitute(ancestors([definitions[wire]], VARIES), values)
        return values.get(definitions[wire], definitions[wire])

    for wire in circle.others:
        values[wire] = defined(wire)
    residuals = [
        apply("sub", defined(wire), wire) if equations[wire.data[0]].first_guess is None else defined(wire)
        for wire in circle.unknowns
    ]
    shared: dict[Node, Value] = {}
    share_duplicates(Function(circle.unknowns, residuals).body, shared)
    return Function(circle.unknowns, [shared.get(each, each) for each in residuals])
