"""A system as a solver with error control sees it: smooth between the crossings of its guards."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..ir.functions import Function
from ..ir.nodes import VARIES, Node, Value, ancestors, symbol
from ..ir.simplify import apply
from .history import History
from .locking import Locking
from .memory import STAGE
from .reading.instances import Instance
from .switches import Switches
from .system import System


class Suspects(NamedTuple):
    """The block behind each thing that a solver may struggle with."""

    controlled: list[Instance]
    """The states that move, then the signals that are delayed."""
    switches: list[Instance]
    events: list[Instance]
    histories: list[Instance]


def _limits(allowed: Value, state: Node) -> list[Node]:
    """The `min` and `max` with fixed bounds of which a state's projection consists, if it does."""
    limits = []
    while getattr(allowed, "op", "") in ("min", "max") and not getattr(allowed.args[1], "flags", 0) & VARIES:
        limits.append(allowed)
        allowed = allowed.args[0]
    return limits if allowed is state else []


def _stopped_at(limit: Node, state: Node, slope: Value, comparisons: set[Node]) -> Value:
    """A slope that is zero while it pushes a state against a limit."""
    order = 1 if limit.op == "min" else -1
    is_there = apply("le", *(limit.args[1], state)[::order])
    pushes = apply("lt", *(0.0, apply("select", is_there, slope, 0.0))[::order])
    comparisons.update((is_there, pushes))
    return apply("select", pushes, 0.0, slope)


def _is_proportional(slopes: Mapping[Node, Value]) -> list[bool]:
    """For each state, whether its slope is zero wherever the state is."""
    factors = {state: frozenset([state]) for state in slopes}
    for node in ancestors(slopes.values(), VARIES, ends=("sample",)):
        of = [factors.get(arg, frozenset()) for arg in node.args]
        if any(of):
            match node.op:
                case "mul":
                    factors[node] = of[0] | of[1]
                case "neg" | "div" | "abs":
                    factors[node] = of[0]
                case "add" | "sub" | "fma" | "select":
                    terms = [of[0] | of[1], of[2]] if node.op == "fma" else of[-2:]
                    factors[node] = terms[0] if node.args[-1] == 0 else terms[0] & terms[1]
    return [state in factors.get(slope, ()) for state, slope in slopes.items()]


class HybridSystem:
    """All its functions take the `parameters`."""

    def __init__(self, system: System) -> None:
        self.system, firm = system, set()
        slopes: dict[Node, Value] = {}
        for state, slope, allowed in zip(
            system.state, system.derivative.results, system.projection.results, strict=True
        ):
            for limit in _limits(allowed, state):
                slope = _stopped_at(limit, state, slope, firm)
            slopes[state] = slope
        self.moving = [index for index, slope in enumerate(slopes.values()) if slope != 0]
        """The positions in the state of those that have a slope. The others change only at events."""
        slopes = {state: slope for state, slope in slopes.items() if slope != 0}
        self.proportional = _is_proportional(slopes)
        resets = list(system.reset.results) if system.events else []
        del resets[-len(system.conditions) : -len(system.events)]  # they change only with a condition
        self.histories = self._needed_histories([*slopes.values(), *resets])
        self.delayed = [value for each in self.histories for value in self._source_of(each)]
        self.switches = Switches([*slopes.values(), *resets, *self.delayed], slopes, system.state, firm)
        self.is_latching, self.resting = symbol(), [symbol() for _ in system.events]
        self._locking = Locking(self.switches, self.is_latching)
        self._locking.rewrite(self.switches.nodes)
        self._guards = [self._locking.watch(switch) for switch in self.switches.all]
        self._slopes = {state: self._locking.value(slope) for state, slope in slopes.items()}
        for (_, event), rests in zip(system.events, self.resting, strict=True):
            for state in event.changes.keys() & slopes.keys():
                self._slopes[state] = apply("select", rests, 0.0, self._slopes[state])
        self.can_slide = any(switch.can_slide for switch in self.switches.all)
        self.has_projection = system.projection.results != system.state
        self._solved = {
            number: system.between_ticks([*loop.solution, loop.is_unsolved]) for number, loop in enumerate(system.loops)
        }
        self._solved = {n: values for n, values in self._solved.items() if self.switches.moves(values[0])}
        self.loops = [system.loops[number] for number in self._solved]
        """Those that are solved within a step."""
        self._locking.rewrite(ancestors([values[-1] for values in self._solved.values()], VARIES, ends=("sample",)))

    def _source_of(self, history: History) -> list[Value]:
        return self.system.between_ticks(self.system.linked(history.source))

    def _needed_histories(self, values: list[Value]) -> dict[History, Instance]:
        """Those that are read at ticks, or by some values, or to fill one that is."""
        equations, needed = self.system.equations, {}
        known = {history: instance for instance, each in equations.items() for history in each.histories}
        fresh = [history for history in known if history.is_read_at_ticks]
        while known and (values or fresh):
            needed |= {history: known.pop(history) for history in fresh}
            values = [*values, *(value for history in fresh for value in self._source_of(history))]
            rings = {node.data[0] for node in ancestors(values, VARIES, ends=("sample",)) if node.op == "read"}
            fresh, values = [history for history in known if history.pieces.ring.cells in rings], []
        return needed

    @cached_property
    def parameters(self) -> list[Node]:
        """The stage; whether to latch; the state; each switch's mode, gain and centre; which events rest; guesses."""
        switches, guesses = self.switches.all, {loop.guess for loop in self.loops}
        loads = {node.data: node for node in self.switches.nodes if node.op == "load" and node.data[0] in guesses}
        return [
            *(STAGE, self.is_latching, *self.system.state),
            *(getattr(switch, name) for name in ("mode", "gain", "centre") for switch in switches),
            *self.resting,
            *(loads.get((loop.guess, i)) or symbol() for loop in self.loops for i in range(loop.guess.size)),
        ]

    def _function(self, values: Iterable[Value]) -> Function:
        return Function(self.parameters, map(self._locking.value, values))

    @cached_property
    def derivative(self) -> Function:
        """The slopes of the states that move, then for each loop its solution and whether it has none."""
        return self._function(
            [*self._slopes.values(), *(value for values in self._solved.values() for value in values)]
        )

    @cached_property
    def guards(self) -> Function:
        """The switches' margins, crossings and latched modes, then the phases of sines, then the delayed signals."""
        seen = [getattr(guard, name) for name in ("margin", "has_crossed", "latched") for guard in self._guards]
        return self._function([*seen, *self.switches.phases, *self.delayed])

    @cached_property
    def arguments(self) -> Function:
        """Those of the switches that can slide."""
        pairs = zip(self.switches.all, self._guards, strict=True)
        return self._function(guard.argument if switch.can_slide else 0.0 for switch, guard in pairs)

    @cached_property
    def reset(self) -> Function:
        return self._function(self.system.reset.results)

    @cached_property
    def owners(self) -> dict[Node, Instance]:
        """The block behind each state."""
        return {node: instance for instance, each in self.system.continuous.items() for node in each.state}

    @cached_property
    def vectors(self) -> dict[Node, tuple[Instance, int]]:
        """For each state, its block and the number of its array there."""
        return {
            node: (instance, number)
            for instance, each in self.system.continuous.items()
            for node, number in zip(each.state, np.repeat(range(len(each.sizes)), each.sizes).tolist(), strict=True)
        }

    @cached_property
    def least_slopes(self) -> list[float]:
        """What the blocks declare, for each state that moves."""
        places = (self.vectors[self.system.state[index]] for index in self.moving)
        return [dict(enumerate(instance.block.least_slopes)).get(number, 0.0) for instance, number in places]

    def suspects(self) -> Suspects:
        states = [self.owners[self.system.state[index]] for index in self.moving]
        delayed = [instance for history, instance in self.histories.items() for _ in history.source]
        events, histories = [instance for instance, _ in self.system.events], list(self.histories.values())
        return Suspects(states + delayed, self._switch_owners(), events, histories)

    def _switch_owners(self) -> list[Instance]:
        """The first block whose equations hold each switch, or else one whose state it drives."""
        system, owners = self.system, {}
        for instance, each in system.equations.items() if self.switches.all else ():
            for node in ancestors(each.values(), VARIES):
                in_step: Value = system.in_step.get(system.linked_node(node))
                if node.args and (switch := self.switches.of_node.get(in_step)):
                    owners.setdefault(switch, instance)
        for switch in self.switches.all:
            if switch not in owners:
                behind = [self.owners.get(node) for node in ancestors(switch.operands, ends=("sample",))[::-1]]
                owners[switch] = next(filter(None, [*behind, *system.continuous, *self.histories.values()]))
        return [owners[switch] for switch in self.switches.all]

    def at_ticks(self, memory: Mapping[Node, Value], nodes: list[Node]) -> dict[Node, Value]:
        """What some nodes of the linked graph become, so that a sliding switch shows its blend at a tick too."""
        locking = Locking(self.switches, 1.0, dict(memory), self.system.in_step)
        locking.rewrite(nodes)
        return locking.values
