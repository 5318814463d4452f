"""A tick as a pure graph from memory to memory, which the differentiator can go through."""

from typing import NamedTuple

from ..codegen.tick import Tick
from ..ir.nodes import PER_RUN, VARIES, Cells, Node, Value, Variable, ancestors, symbol
from ..ir.operations import EFFECTS
from ..ir.simplify import NOTHING, rebuild, remade, share_duplicates
from ..model.memory import STAGE

Slot = tuple[Cells, int]
"""One number in memory."""


class RingAccess(NamedTuple):
    """A number read from a ring buffer or written into one, at `start + offset`."""

    ring: Cells
    start: Value
    offset: int
    value: Value
    when: Value = 1.0


class TickGraph:
    """Each number that the tick takes from memory, or from a call, is a symbol here."""

    def __init__(self, tick: Tick, others: list[Value]) -> None:
        """`others` are more values of the tick that are of interest."""
        initial = {(cells, index): value for cells, values in tick.initial for index, value in enumerate(values)}
        commits = [commit for commit in tick.commits if commit.data[0].flags & PER_RUN]
        nodes = ancestors([*commits, *others, *initial.values()])
        self._shared: dict[Node, Value] = {node: NOTHING for node in nodes if node is STAGE or node.op == "at_tick"}
        self._cut: dict[Node, Value] = {}
        self.leaves: dict[Node, Node] = {}
        """For each symbol, the tick's own node that has its value."""
        self.old: dict[Slot, Node] = {}
        self.new: dict[Slot, Value] = {}
        self.reads: list[RingAccess] = []
        self.writes: list[RingAccess] = []
        self.variables: dict[Slot, Node] = {}
        for node in share_duplicates(nodes, self._shared):
            self._add(node)
        for commit in dict.fromkeys(self._shared[each] for each in commits):
            when, value, *start = (self._cut.get(arg, arg) for arg in commit.args)
            if start:
                self.writes.append(RingAccess(commit.data[0], start[0], commit.data[1], value, when))
            else:
                self.new[commit.data] = remade("select", when, value, self._old(commit.data))
        self.initial = {slot: self.value(value) for slot, value in initial.items()}
        self.extra = [*map(self.value, others)]

    def value(self, value: Value) -> Value:
        """What one of the `others` has become."""
        shared = self._shared.get(value, value)
        return self._cut.get(shared, shared)

    def _leaf(self, node: Node) -> Node:
        self.leaves[leaf := symbol(flags=node.flags | VARIES)] = node
        return leaf

    def _old(self, slot: Slot) -> Node:
        if slot not in self.old:
            self.old[slot] = self._leaf(slot[0].load(slot[1]))
        return self.old[slot]

    def _add(self, node: Node) -> None:
        if node.op == "load":
            if node.flags & VARIES:
                self._cut[node] = self._old(node.data)
            elif isinstance(node.data[0], Variable):
                self.variables[node.data] = node
        elif node.op == "after":  # where it is not stored anew, it is the old value
            when, value = (self._cut.get(arg, arg) for arg in node.args[0].args)
            self.old[node.data] = self._leaf(node)
            self._cut[node] = self.new[node.data] = remade("select", when, value, self.old[node.data])
        elif node.op == "read":
            self._cut[node], start = self._leaf(node), node.args[0]
            self.reads.append(RingAccess(node.data[0], self._cut.get(start, start), node.data[1], self._cut[node]))
        elif node.op == "item" and node.args[0].op == "call":
            self._cut[node] = self._leaf(node)
        elif node.op not in EFFECTS and node.op != "call":
            self._cut[node] = rebuild(node, self._cut)
