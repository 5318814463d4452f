"""The tape: for each tick, a row of the numbers from memory that its slopes need."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar
from ..ir.nodes import ALWAYS, VARIES, Cells, Node, Packed, Value, ancestors, read, write
from ..ir.simplify import rebuild
from ..ir.tracing import traced
from ..model.memory import TICK
from .steps import scalar
from .tick_graph import TickGraph

Sources = Mapping[Node, Callable[[], Value]]
"""What fetches each of some nodes. It is called at the first use, so that few values wait in registers."""
Store = Callable[[Any], None]


def store_as_found(values: Iterable[Any], stores: Iterable[Store]) -> None:
    """In the order in which the values are computed, for the same reason."""
    for value, store in sorted(
        zip(values, stores, strict=True), key=lambda pair: getattr(pair[0].items[0], "serial", 0)
    ):
        store(value)


class Tape:
    """The rows of `lanes` ticks, a group, are interleaved, so that a procedure can read them side by side."""

    def __init__(self, graph: TickGraph, lanes: int) -> None:
        self.graph, self.lanes, self.cells = graph, lanes, Cells(("tape", "rows"))
        self.first, self.now = (Scalar(key=("tape", name), is_shared=True) for name in ("first", "now"))
        """The tick of the first row, and the one that is being undone."""
        self.lane, self._row_start = Scalar(is_shared=True), Scalar(is_shared=True)
        self._group_start = Scalar(is_shared=True)
        self._columns: dict[Node, int] = {}
        self._packed = Packed.of(self.cells, lanes)
        self._constants: dict[Node, Cells] = {}

    def taped(self, value: Value, in_lanes: bool = False) -> Value:
        """One of the tick's own values, at the tick that is being undone or, in lanes, at all of its group."""
        if type(value) is not Node:
            return value
        column = self._columns.setdefault(value, len(self._columns))
        if in_lanes:
            return read(self._packed, self._group_start.items[0], column)
        return read(self.cells, self._row_start.items[0], column * self.lanes)

    def computed(self, values: Sequence[Value], sources: Sources | None = None, in_lanes: bool = False) -> Any:
        """Some values of the graph, from the tape and from other sources."""
        nodes, known = ancestors(values, VARIES, known=sources or ()), dict[Node, Value]()
        own = self.graph.leaves
        leaves = {node: partial(self.taped, own[node], in_lanes) for node in nodes if node in own}
        sources = {**leaves, **(sources or {})}

        def fetch(wanted: Sequence[Value]) -> None:
            for each in wanted:
                if type(each) is Node and each not in known:
                    known[each] = sources[each]() if each in sources else self._hoisted(each)

        for node in nodes:
            if node not in sources:
                fetch(node.args)
                known[node] = rebuild(node, known)
        fetch(values)
        return traced([known.get(value, value) for value in values])

    def _hoisted(self, constant: Node) -> Node:
        if constant.op == "load":
            return constant
        return self._constants.setdefault(constant, Cells(None, flags=constant.flags)).load()

    def hoist(self) -> None:
        """Compute what depends only on parameters, once for all ticks."""
        for node, cells in self._constants.items():
            Array.on(cells)[0] = scalar(node)

    def _place(self, tick: Any, first: Any) -> tuple[Any, Any]:
        """A tick's lane, and where its group starts. The lane is the same wherever the tape begins."""
        if self.lanes == 1:
            return 0.0, (tick - first) * len(self._columns)
        group = np.floor(tick * (1 / self.lanes))
        return tick - self.lanes * group, (group - np.floor(first * (1 / self.lanes))) * len(self._columns)

    def step_back(self) -> None:
        self.now.value -= 1
        self.lane.value, self._group_start.value = lane, start = self._place(self.now.value, self.first.value)
        self._row_start.value = start * self.lanes + lane

    def close(self, most_numbers: int, most_rows: float) -> tuple[int, list[Node]]:
        """Once all columns are known: how many rows it has room for, and the writes of a tick's row."""
        width = max(len(self._columns), 1)
        rows = int(min(max(most_numbers // width, 2), most_rows))
        self.cells.size = (rows // self.lanes + 2) * self.lanes * width
        lane, group_start = self._place(*traced([TICK, self.first.cells.load()]))
        start, columns = group_start * self.lanes + lane, self._columns.items()
        return rows, [write(ALWAYS, self.cells, start.items[0], at * self.lanes, value) for value, at in columns]
