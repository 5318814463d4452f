"""A diagram linked once, into pure functions. Runs, studies and the design tools all start from these.

Every wire is replaced by what drives it, in one graph of the state and of `STAGE`, the way into the step. A signal that
is held between ticks is marked as a `sample`, so that it stays as it is when a solver tries other states.
"""

from collections.abc import Iterable
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from ..ir.functions import Function
from ..ir.nodes import ALWAYS, VARIES, Cells, Node, Value, ancestors
from ..ir.simplify import apply, share_duplicates, substitute
from ..ir.tracing import traced
from .algebraic import AlgebraicLoop, Circle, RootFinder, residual_of
from .contacts import Surface, past_the_start, presses, rate_of, remembered, states_in, strictly, surfaces_of
from .equations import TracedEvent
from .memory import STAGE
from .model import Model
from .order import Stage, blocks_of
from .reading.instances import Instance, Tap


class Update(NamedTuple):
    """What a block's state becomes at the ticks where it is `due`."""

    instance: Instance
    due: Value
    values: list[Value]


def sampled(value: Value) -> Value:
    is_varying = type(value) is Node and value.flags & VARIES and value.op != "sample"
    return Node("sample", (value,)) if is_varying else value


class System:
    def __init__(self, model: Model, find_root: RootFinder) -> None:
        self.model, self.equations, self._find_root = model, model.widths.equations, find_root
        self.loops: list[AlgebraicLoop] = []
        self.in_step: dict[Node, Value] = {}
        """What each node of the linked graph has become in `between_ticks`."""
        self._linked: dict[Node, Value] = {}
        self._distinct: dict[tuple, Node] = {}
        for stage in model.order:
            self._link(stage)
        self.loops = [each._replace(is_unsolved=self.linked([each.is_unsolved])[0]) for each in self.loops]
        self.continuous = {instance: each for instance, each in self.equations.items() if each.slopes is not None}
        self.events: list[tuple[Instance, TracedEvent]] = [
            (instance, event) for instance, each in self.continuous.items() for event in each.events
        ]
        states = [node for each in self.continuous.values() for node in each.state]
        self.surfaces: list[Surface] = []
        self._strict: dict[int, Value] = {}
        """By the event's number, those conditions that hold on their own surface, without that surface."""
        if self.events:
            slopes = dict(zip(states, self._slopes, strict=True))
            moving = {state: slope for state, slope in slopes.items() if slope != 0}
            for number, event in enumerate(self._events_in_step):
                if (strict := strictly(event.condition, moving)) != event.condition:
                    self._strict[number] = strict
            if model.time.solver == "auto":
                self.surfaces = surfaces_of(self._events_in_step, slopes, model.time.step)
        count = len(self.surfaces) + len(self._strict) + len(self.events)
        self.conditions = Cells("conditions", count, fill=1.0).loads()
        """Each surface's contact, then whether each strict condition is still on the surface where it started, then
        whether each event's condition held when last seen. One that holds at the start has not turned true."""
        self.state = states + self.conditions
        """The loads of all that a solver may change."""

    def _link(self, stage: Stage) -> None:
        if not stage.circles:
            substitute(stage.nodes, self._linked)
            self._drive(stage.definitions, [self._linked.get(value, value) for value in stage.definitions.values()])
        for circle in stage.circles:
            if circle.unknowns:
                self._solve(circle, stage)
            for wire in circle.others:
                self._drive([wire], self.linked([stage.definitions[wire]]))

    def _drive(self, wires: Iterable[Node], values: list[Value]) -> None:
        port, moves = None, False
        for wire, value in zip(wires, values, strict=True):
            if wire.data is not port:
                port, moves = wire.data, self.model.rates.moves(Tap(*wire.data))
            self._linked[wire] = value if moves else sampled(value)

    def _solve(self, circle: Circle, stage: Stage) -> None:
        def first_guess(wire: Node) -> float:
            given = self.equations[wire.data[0]].first_guess
            return 0.0 if given is None else given[self.model.widths.wires[wire.data].items.index(wire)]

        guess = Cells(("guess", len(self.loops)), len(circle.unknowns), np.array([*map(first_guess, circle.unknowns)]))
        solution, is_unsolved = self._find_root(residual_of(circle, stage.definitions, self.equations), guess.loads())
        active = reduce(partial(apply, "or"), [self.equations[each].active for each in blocks_of(circle)])
        solution = self.linked(solution)
        self.loops.append(AlgebraicLoop(blocks_of(circle), guess, solution, apply("and", is_unsolved, active)))
        self._drive(circle.unknowns, solution)

    def linked(self, values: Iterable[Value]) -> list[Value]:
        """Some of a block's own values, with the wires in them replaced."""
        values = list(values)
        substitute(ancestors(values, VARIES, known=self._linked), self._linked)
        return [self._linked.get(value, value) for value in values]

    def linked_node(self, node: Node) -> Value:
        """What a block's own node has become, if it has been linked."""
        return self._linked.get(node, node)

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
        """The state from which the step begins, after any jump at the tick."""
        return [
            sampled(apply("select", each.due if each.updated else ALWAYS, new, old))
            for each in self.continuous.values()
            for old, new in zip(each.state, self.linked(each.updated or each.state), strict=True)
        ] + self.conditions

    def between_ticks(self, linked: list[Value]) -> list[Value]:
        """Some linked values as they move through a step, with one node for each computation."""
        nodes = ancestors(linked, VARIES, ends=("sample",), known=self.in_step)
        for node in nodes:
            if node.op in ("sample", "at_tick") and node not in self.in_step:
                self.in_step[node] = node if node.op == "sample" else sampled(*self.linked([node.data]))
        share_duplicates(nodes, self.in_step, {"label": 0, "edge": 1}, self._distinct)
        return [self.in_step.get(value, value) for value in linked]

    @cached_property
    def _slopes(self) -> list[Value]:
        return self.between_ticks(
            self.linked(slope for each in self.continuous.values() for slope in each.slopes or ())
        )

    @cached_property
    def _events_in_step(self) -> list[TracedEvent]:
        events = []
        for _, event in self.events:
            condition, *values = self.between_ticks(self.linked([event.condition, *event.changes.values()]))
            events.append(TracedEvent(condition, dict(zip(event.changes, values, strict=True))))
        return events

    @cached_property
    def lasting_events(self) -> list[int]:
        """The events that keep their states at the values that they set, for as long as their conditions hold.

        A value that depends on such a state, as in a bounce, is set once: it would not be the same a second time.
        """
        numbers = [number for number, (instance, _) in enumerate(self.events) if instance.block.has_lasting_events]
        changes = {number: self._events_in_step[number].changes for number in numbers}
        kept = {state: value for each in changes.values() for state, value in each.items()}

        def is_independent(state: Node, value: Value) -> bool:
            is_gated = type(value) is Node and value.op == "select" and value.args[2] is state
            return not any(states_in(part, kept) for part in (value.args[:2] if is_gated else [value]))

        return [number for number, each in changes.items() if all(map(is_independent, each, each.values()))]

    @cached_property
    def derivative(self) -> Function:
        """From the stage and the state to that state's rate of change."""
        own = dict(zip(self.state, self._slopes, strict=False))
        slopes = dict(own)
        for event in map(self._events_in_step.__getitem__, self.lasting_events):
            for state, value in event.changes.items():
                holds, rate, slope = traced([event.condition, rate_of(value, own, self.model.time.step), own[state]])
                slopes[state] = np.where((holds > 0) & np.isfinite(rate), rate, slope).items[0]
        return Function([STAGE, *self.state], [*slopes.values()] + [0.0] * len(self.conditions))

    @cached_property
    def projection(self) -> Function:
        """From a state to the nearest that its blocks allow."""
        allowed = [item for each in self.continuous.values() for item in each.constrained or each.state]
        return Function(self.state, allowed + self.conditions)

    @cached_property
    def reset(self) -> Function:
        """From the stage and the state to the state after the events whose conditions have turned true."""
        after: dict[Node, Value] = {}
        contacts: list[dict[Node, Surface]] = [{} for _ in self.events]
        for surface, memory in zip(self.surfaces, self.conditions, strict=False):
            contacts[surface.event][memory] = surface
        on_surface = dict(zip(self._strict, self.conditions[len(self.surfaces) :], strict=False))
        for number, (event, own) in enumerate(zip(self._events_in_step, contacts, strict=True)):
            held = self.conditions[number - len(self.events)]
            is_pressing = reduce(partial(apply, "and"), map(presses, own.values(), own), 1.0)
            after[held] = apply("select", is_pressing, event.condition, 0.0)
            if stays := on_surface.get(number):
                after[stays], after[held] = past_the_start(stays, after[held], self._strict[number])
            fires = apply("and", after[held], apply("not", held))
            after |= {memory: remembered(surface, memory, event, fires) for memory, surface in own.items()}
            sets = apply("lt", 0.0, after[held]) if number in self.lasting_events else fires
            for node, value in event.changes.items():
                after[node] = apply("select", sets, value, after.get(node, node))
        return Function([STAGE, *self.state], [after.get(node, node) for node in self.state])
