"""Statements that were written for one copy, made to work on the memory of whichever copy the loop is at."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..ir.nodes import PER_RUN, VARIES, Cells, Node, Value, Variable
from ..ir.operations import EFFECTS
from ..ir.procedures import Branch, Loop, Procedure, Statement, Sweep
from ..model.reading.variables import Index

COPY = Cells(None, flags=VARIES)
"""The number of the copy that the loop is at."""


@dataclass
class CopyMemory:
    """Cells that each copy has for itself become one row for each copy."""

    count: int
    own: set[Cells] = field(default_factory=set)
    shared: set[Cells] = field(default_factory=set)
    """Cells in neither set are a procedure's workspace. Each copy has its own of those that differ between runs."""
    _rows: dict[Cells, Cells] = field(default_factory=dict)
    _procedures: dict[Procedure, Procedure] = field(default_factory=dict)

    def is_own(self, cells: Cells) -> bool:
        is_workspace = cells not in self.shared and not isinstance(cells, Variable)
        return cells in self.own or (is_workspace and bool(cells.flags & PER_RUN))

    def rows(self, cells: Cells) -> Cells:
        if cells not in self._rows:
            fill = np.tile(np.ravel(cells.fill), self.count) if np.ndim(cells.fill) else cells.fill
            self._rows[cells] = Cells(cells.key, cells.size * self.count, fill, cells.flags)
        return self._rows[cells]

    def relocated(self, statements: Iterable[Statement]) -> list[Statement]:
        mover = _Mover(self)
        body = mover.statements(statements)
        return [*mover.starts.values(), *body]

    def procedure(self, old: Procedure) -> Procedure:
        if old not in self._procedures:
            self._procedures[old] = Procedure(old.name, lambda: self.relocated(old.body), old.is_deferred)
        return self._procedures[old]


class _Mover:
    def __init__(self, memory: CopyMemory) -> None:
        self.memory, self.copy = memory, COPY.load()
        self.starts: dict[int, Node] = {}
        """Where the copy's row starts, by the length of a row."""
        self._moved: dict[Node, Node] = {}

    def _start(self, cells: Cells) -> Node:
        if cells.size not in self.starts:
            self.starts[cells.size] = Node("mul", (self.copy, float(cells.size)))
        return self.starts[cells.size]

    def statements(self, statements: Iterable[Statement]) -> list[Statement]:
        body: list[Statement] = []
        reads: dict[tuple, Node] = {}
        sums: dict[tuple, Node] = {}
        value = partial(self._value, body, reads)
        for each in statements:
            if isinstance(each, Node):
                self._moved[each] = self._node(each, tuple(map(value, each.args)), body, sums)
                body.append(self._moved[each])
            elif isinstance(each, Branch):
                conditions = tuple(map(value, each.conditions))
                body.append(Branch(conditions, self.statements(each.body)))
            elif isinstance(each, Sweep):
                start, stop = value(each.start), value(each.stop)
                body.append(Sweep(each.counter, start, stop, self.statements(each.body)))
            else:
                test = self.statements(each.test)
                body.append(Loop(test, self._moved.get(each.condition, each.condition), self.statements(each.body)))
            if not isinstance(each, Node) or each.op in EFFECTS or each.op == "call":
                reads.clear()
        return body

    def _value(self, body: list[Statement], reads: dict[tuple, Node], value: Value) -> Value:
        """A place in the copy's own memory is read just before it is used."""
        if type(value) is not Node:
            return value
        if value.op == "item":
            return Node("item", (self._moved.get(value.args[0], value.args[0]),), value.data)
        if value.op not in ("load", "after"):
            return self._moved.get(value, value)
        cells, index = value.data
        if isinstance(cells, Index):
            body.append(Node("table", (self.copy,), (cells.key, cells.size, index), value.flags))
            return body[-1]
        if self.memory.is_own(cells) and value.data not in reads:
            reads[value.data] = Node("read", (self._start(cells),), (self.memory.rows(cells), index), value.flags)
            body.append(reads[value.data])
        return reads.get(value.data, value)

    def _node(self, node: Node, args: tuple[Value, ...], body: list[Statement], sums: dict[tuple, Node]) -> Node:
        memory, op, data = self.memory, node.op, node.data
        if op == "run":
            data = memory.procedure(data)
        elif op == "call":
            memory.shared |= {data.arguments, data.results}
            data = data._replace(procedure=memory.procedure(data.procedure))
        elif op == "store" and memory.is_own(data[0]):
            op, args, data = "write", (*args, self._start(data[0])), (memory.rows(data[0]), data[1])
        elif op in ("read", "write") and memory.is_own(data[0]):
            if (key := (args[-1], data[0].size)) not in sums:
                sums[key] = Node("add", (args[-1], self._start(data[0])))
                body.append(sums[key])
            args, data = (*args[:-1], sums[key]), (memory.rows(data[0]), data[1])
        return Node(op, args, data, node.flags)
