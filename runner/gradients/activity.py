"""Activity analysis: which numbers lie on a path of slopes from the parameters to the reported value."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import compress
from typing import Any

from ..ir.derivatives import slope_sources
from ..ir.nodes import VARIES, Node, Value, Variable, ancestors, symbol
from .locked_flow import LockedFlow, Point
from .tick_graph import TickGraph

Edges = Mapping[Hashable, list[Hashable]]


def reached(starts: Iterable[Hashable], edges: Edges) -> set[Hashable]:
    seen, pending = set(starts), list(starts)
    while pending:
        fresh = {each for each in edges.get(pending.pop(), ()) if each not in seen}
        seen |= fresh
        pending += fresh
    return seen


class Activity:
    """Its vertices are nodes, slots, and whole ring buffers."""

    def __init__(self, graph: TickGraph, flow: LockedFlow | None, reported: Value, wanted: list[Variable]) -> None:
        self._sources: dict[Any, list[Any]] = defaultdict(list)
        variables = [node for (cells, _), node in graph.variables.items() if cells in wanted]
        outputs, inputs = [reported, *graph.extra], [*variables]
        for slot, value in [*graph.new.items(), *graph.initial.items(), *((w.ring, w.value) for w in graph.writes)]:
            self._sources[slot].append(value)
            outputs.append(value)
        for slot, leaf in [*graph.old.items(), *((each.ring, each.value) for each in graph.reads)]:
            self._sources[leaf].append(slot)
            inputs.append(leaf)
        slopes = slope_sources(outputs, inputs)
        self._sources.update(slopes)
        self.timings: list[Value] = []
        """The margins of the switches at which the equations may jump."""
        self.captured = [] if flow is None else self._add_flow(graph, flow)
        users = defaultdict(list)
        for user, sources in self._sources.items():
            for source in sources:
                users[source].append(user)
        self.moved = reached(variables, users)
        """All that has a slope in the parameters."""
        self.active = self.moved & reached([reported], self._sources)
        used = [source for node, sources in slopes.items() if node.flags & VARIES for source in sources]
        self.constants: list[Node] = [
            each for each in dict.fromkeys(used + outputs) if each in self.active and not each.flags & VARIES
        ]
        """The active values that stay the same through a run, where the tick takes them up."""

    def _add_flow(self, graph: TickGraph, flow: LockedFlow) -> list[Node]:
        """Gives a vertex for each value that it captures."""
        slots = [node.data for node in flow.system.state]
        state, modes, guesses, captured = (
            [symbol() for _ in range(count)] for count in (len(slots), flow.switches, flow.guesses, len(flow.captured))
        )
        at = Point(symbol(), state, modes, guesses, captured)
        slopes, guards = dict(zip(flow.moving, flow.slopes(at), strict=True)), flow.guards(at)
        outputs = self.timings = list(compress(guards.margins, flow.is_jump))
        self._sources["timings"] = list(outputs)
        for index, (slot, *changes) in enumerate(zip(slots, flow.reset(at), flow.projection(at), strict=True)):
            changes.append(slopes.get(index, 0.0))
            self._sources[slot] += [*changes, "timings"]
            self._sources[state[index]].append(slot)
            outputs = outputs + changes
        delayed = iter(guards.delayed)
        for history in flow.hybrid.histories:
            self._sources[history.pieces.ring.cells] += [next(delayed) for _ in history.source]
        outputs = outputs + guards.delayed
        reads = [node for node in ancestors(outputs) if node.op == "read"]
        self._sources.update({node: [node.data[0]] for node in reads})
        self._sources.update({leaf: [graph.value(node)] for leaf, node in zip(captured, flow.captured, strict=True)})
        self._sources.update(slope_sources(outputs, [*state, *captured, *reads]))
        return captured
