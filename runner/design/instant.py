"""The model's graph at one instant: each block has a sample, each draw is its mean, and the past is a state."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from ...blocks import Playback
from ..ir.interpreter import evaluate
from ..ir.nodes import Cells, Node, Value, Variable, ancestors, symbol
from ..ir.operations import MARKERS
from ..ir.simplify import apply, rebuild
from ..model.clocks import Rate
from ..model.memory import STAGE, TICK_CELL
from ..model.noise import Draw
from ..model.streams import Novelty
from .block_states import BlockStates, past_key

UNKNOWN = symbol("unknown")
"""What a block that cannot be treated puts out."""


class Instant:
    """Rewrites a block's own values, or linked ones, as functions of the states, the wires and the free parameters.

    `parameters` gives the elements of each variable, as numbers or symbols.
    """

    def __init__(self, blocks: Collection[BlockStates], tick: int, parameters: Mapping[str, list[Value]]) -> None:
        self.tick, self._parameters = tick, parameters
        self._pasts = {key: node for block in blocks for key, node in block.pasts.items()}
        self.values: dict[Node, Value] = {STAGE: 0.0}
        """What each node has become. One that is entered here beforehand becomes that."""
        self.substitutes: dict[Node, Value] = {}
        """Values that are rewritten in place of some nodes."""
        self.memory: dict[Cells, list[Value]] = {TICK_CELL: [float(tick)]}
        """What the cells hold that are no state."""
        for block in blocks:
            self.values |= {state.node: state.node for state in block.states}
            # A subsystem's outlets hold its outputs while it is disabled, so no other block's last one matters.
            self.memory |= dict(block.equations.initial)
        for block in blocks:
            if isinstance(block.instance.block, Playback):
                self._read_log(block)
        for block in blocks:
            if block.is_discrete and type(due := block.model.widths.counters.due(block.rate)) is Node:
                self.values[due] = 1.0

    def _read_log(self, block: BlockStates) -> None:
        """Unlike any other block, a log is at its true count of samples."""

        def count(cells: Any, _index: int) -> float:
            return self.tick if cells is TICK_CELL else int(cells.key[1].samples(self.tick - 1))

        for node in ancestors(item for items in block.outputs.values() for item in items):
            if node.op == "table" and STAGE not in ancestors([node]):
                self.values[node] = float(evaluate([node], count)[0])

    def __call__(self, values: Iterable[Value]) -> list[Value]:
        values = list(values)
        for node in ancestors(values, ends=("label", "read"), known=self.values):
            if node not in self.values:
                self.values[node] = self._rewritten(node)
        return [self.values.get(value, value) for value in values]

    def _rewritten(self, node: Node) -> Value:
        if node in self.substitutes:
            return self([self.substitutes[node]])[0]
        if node.op == "load":
            return self._loaded(*node.data)
        if node.op in ("label", "read") and past_key(node) in self._pasts:
            return self._pasts[past_key(node)]
        if isinstance(node.data, Draw | Novelty):
            return node.data.mean if isinstance(node.data, Draw) else 1.0
        if node.op in MARKERS:
            return self(node.args[:1])[0]
        if node.op == "after" and node.args[0].op == "store":
            return self(node.args[0].args[1:])[0]
        if node.op in ("after", "read"):
            return UNKNOWN
        new = rebuild(node, self.values)
        return float(evaluate([new], {})[0]) if node.op == "table" and type(new.args[0]) is not Node else new

    def _loaded(self, cells: Any, index: int) -> Value:
        if isinstance(cells, Variable):
            return self._parameters[cells.name][index]
        if cells in self.memory:
            return self([self.memory[cells][index]])[0]
        is_count = isinstance(cells.key, tuple) and isinstance(cells.key[-1], Rate)
        return 1.0 if is_count else UNKNOWN  # every input has had a sample


def without_limits(values: list[Value]) -> list[Value]:
    """The same values, with nothing clipped to a constant."""
    lifted: dict[Node, Value] = {}
    for node in ancestors(values):
        if node.op in ("min", "max") and type(node.args[1]) is not Node:
            lifted[node] = lifted[node.args[0]]
        elif node.op == "table":  # its row must still exist
            last = len(np.frombuffer(node.data[0])) // node.data[1] - 1.0
            row = lifted.get(node.args[0], node.args[0])
            lifted[node] = Node("table", (apply("select", apply("lt", row, last), row, last),), node.data)
        else:
            lifted[node] = rebuild(node, lifted)
    return [lifted.get(value, value) for value in values]
