"""Statements that were written for one copy, made to work on whichever copy, or lanes of copies, the loop is at."""

from collections.abc import Iterable
from functools import partial

from ..ir.nodes import ALWAYS, PER_RUN, VARIES, Cells, Node, Packed, Value, store
from ..ir.operations import EFFECTS, IN_CELLS
from ..ir.procedures import Branch, Loop, Procedure, Statement, Sweep, nodes_in, with_callees
from ..ir.simplify import apply
from ..model.reading.variables import Index
from .rows import CopyMemory

COPY = Cells(None, flags=VARIES)
"""The number of the copy that the loop is at or, in lanes, of the group of copies."""


class Relocation:
    """Into procedures that take one copy at a time or, with `lanes`, that many."""

    def __init__(self, memory: CopyMemory, lanes: int = 1) -> None:
        self.memory, self.lanes = memory, lanes
        self.lane = Packed.lane_numbers(lanes).load()
        self._procedures: dict[Procedure, Procedure] = {}

    def procedure(self, old: Procedure) -> Procedure:
        if old not in self._procedures:
            self._procedures[old] = Procedure(old.name, partial(self._body, old), old.is_deferred, self.lanes)
            if self.lanes > 1:
                nodes = (node for each in with_callees([old]) for node in nodes_in(each.body))
                used = (each for node in nodes for each in (node, *node.args) if type(each) is Node)
                self.memory.in_lanes |= {each.data[0] for each in used if each.op in IN_CELLS}
        return self._procedures[old]

    def _body(self, old: Procedure) -> list[Statement]:
        mover = _Mover(self)
        body = mover.statements(old.body)
        return [*mover.common.values(), *body]


class _Mover:
    def __init__(self, relocation: Relocation) -> None:
        self.relocation, self.memory, self.is_in_lanes = relocation, relocation.memory, relocation.lanes > 1
        self.counter = COPY.load()
        self.common: dict[tuple, Node] = {}
        """The arithmetic on the counter, which comes first."""
        self._moved: dict[Node, Node] = {}

    def _computed(self, op: str, *args: Value) -> Value:
        value = apply(op, *args)
        return value if value in args else self.common.setdefault((op, args), value)

    def _place(self) -> Value:
        """Among all the copies, and the lanes to spare."""
        first = self._computed("mul", self.counter, float(self.relocation.lanes))
        return self._computed("add", first, self.relocation.lane) if self.is_in_lanes else first

    def _number(self) -> Value:
        has_spare_lanes = self.memory.padded > self.memory.count
        return self._computed("min", self._place(), self.memory.count - 1.0) if has_spare_lanes else self._place()

    def _row(self, cells: Cells) -> tuple[Cells, Value, int]:
        """The cells that hold the copy's row, where that starts, and the distance between its numbers."""
        rows, computed = self.memory.rows(cells), self._computed
        if self.is_in_lanes or rows.lanes == 1:
            start = computed("mul", self.counter, float(rows.width))
            return self.memory.packed(cells) if self.is_in_lanes else rows, start, 1
        group = computed("floor", computed("mul", self.counter, 1 / rows.lanes))
        return rows, computed("fma", group, rows.lanes * (rows.width - 1.0), self.counter), rows.lanes

    def statements(self, statements: Iterable[Statement]) -> list[Statement]:
        body: list[Statement] = []
        reads: dict[tuple, Node] = {}
        sums: dict[tuple, Node] = {}
        value = partial(self._value, body, reads)
        for each in statements:
            if isinstance(each, Node):
                node = self._moved[each] = self._node(each, tuple(map(value, each.args)), body, sums)
                is_flag = self.is_in_lanes and node.op == "store" and node.data[0] in self.memory.flags
                body += self._raised_by_any(node) if is_flag else [node]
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

    def _raised_by_any(self, raising: Node) -> list[Statement]:
        is_raised = Node("and", (raising.args[1], self._computed("lt", self._place(), float(self.memory.count))))
        return [is_raised, Branch((is_raised,), [store(ALWAYS, raising.data[0], 0, 1.0)])]

    def _value(self, body: list[Statement], reads: dict[tuple, Node], value: Value) -> Value:
        """A place in the copy's own memory is read just before it is used."""
        if type(value) is not Node:
            return value
        if value.op == "item":
            return Node("item", (self._moved.get(value.args[0], value.args[0]),), value.data)
        if value.op not in ("load", "after"):
            return self._moved.get(value, value)
        cells, index = value.data
        if cells is COPY:
            return self._number()
        if isinstance(cells, Index):
            body.append(Node("table", (self._number(),), (cells.key, cells.size, index), value.flags))
            return body[-1]
        if cells in self.memory.passed and self.is_in_lanes:
            return self.memory.packed(cells).load(index)
        if self.memory.is_own(cells) and value.data not in reads:
            rows, start, stride = self._row(cells)
            reads[value.data] = Node("read", (start,), (rows, index * stride), value.flags | rows.flags & PER_RUN)
            body.append(reads[value.data])
        return reads.get(value.data, value)

    def _node(self, node: Node, args: tuple[Value, ...], body: list[Statement], sums: dict[tuple, Node]) -> Node:
        memory, op, data, flags = self.memory, node.op, node.data, node.flags
        if op == "run":
            data = self.relocation.procedure(data)
        elif op == "call":
            memory.passed |= {data.arguments, data.results}
            data = data._replace(procedure=self.relocation.procedure(data.procedure))
            if self.is_in_lanes:
                data = data._replace(arguments=memory.packed(data.arguments), results=memory.packed(data.results))
        elif op == "store" and data[0] in memory.passed and self.is_in_lanes:
            data = memory.packed(data[0]), data[1]
        elif op in ("store", "read", "write") and memory.is_own(data[0]):
            rows, start, stride = self._row(data[0])
            if op == "store":
                op, args = "write", (*args, start)
            else:
                if (key := (args[-1], start, stride)) not in sums:
                    sums[key] = apply("fma", args[-1], float(stride), start)
                    body.append(sums[key])
                args = *args[:-1], sums[key]
            data, flags = (rows, data[1] * stride), flags | rows.flags & PER_RUN * (op == "read")
        return Node(op, args, data, flags)
