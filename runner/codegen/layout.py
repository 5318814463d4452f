"""Where everything lies in memory, and how long procedures are cut into pieces. A back end only prints the outcome.

Memory is an array of slots, each with one float for every lane. Constant tables, which all lanes share, lie apart.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..ir.nodes import PER_RUN, Cells, Node, Packed, Value
from ..ir.operations import EFFECTS, IN_CELLS, PLACES
from ..ir.procedures import Branch, Loop, Procedure, Statement, Sweep, nodes_in, with_callees

MOST_IN_PIECE = 2500
"""A compiler's time grows faster than a function's length."""
PADDING = 32
"""Loops over arrays work a whole vector at a time, and so read and write past an array's end."""


class Operand(NamedTuple):
    """Where an operation on whole arrays finds one."""

    start: int
    is_table: bool = False
    to_copy: tuple[Value, ...] = ()
    """What must first be stored there."""


def is_broadcast(node: Node, own_lanes: int) -> bool:
    """Whether a node is in cells that hold one float for all of a procedure's own lanes."""
    return own_lanes > 1 and node.op in IN_CELLS and not isinstance(node.data[0], Packed)


def _parts(statement: Statement) -> Iterator[tuple[Statement, int]]:
    """A statement as some that are short enough for a piece, where it can be cut, with their lengths."""
    if isinstance(statement, Node):
        yield statement, 1
    elif isinstance(statement, Branch) and all(type(each) is Node for each in statement.body):
        for start in range(0, len(statement.body), MOST_IN_PIECE):
            body = statement.body[start : start + MOST_IN_PIECE]
            yield statement._replace(body=body), len(body)
    else:
        yield statement, sum(1 for _ in nodes_in([statement]))


def _pieces(body: list[Statement]) -> list[list[Statement]]:
    pieces: list[list[Statement]] = [[]]
    size = 0
    for part, length in (each for statement in body for each in _parts(statement)):
        if size and size + length > MOST_IN_PIECE:
            pieces.append([])
            size = 0
        pieces[-1].append(part)
        size += length
    return pieces


@dataclass
class MemoryLayout:
    alignment: int = 1
    """The lanes of any procedure that has its own."""
    slots: dict[Cells | Node, int] = field(default_factory=dict)
    """For a node: of an array that it gives, or of its value if that is needed in another piece or past its branch.

    Those of such a procedure's nodes, and of `Packed` cells, are counted in its vectors.
    """
    size: int = 0
    tables: dict[bytes, int] = field(default_factory=dict)
    table_size: int = 0
    operands: dict[Node, list[Operand]] = field(default_factory=dict)
    pieces: dict[Procedure, list[list[Statement]]] = field(default_factory=dict)
    python: list[tuple[str, str]] = field(default_factory=list)
    """The block and method behind each number that the kernel passes to Python."""
    deferred: list[Procedure] = field(default_factory=list)
    _lanes: int = 1
    """Of the procedure that is being placed."""

    def reserve(self, size: int, lanes: int = 1) -> int:
        start = -(-self.size // lanes)
        self.size = (start + size) * lanes
        return start

    def slot(self, owner: Cells | Node, size: int = 1) -> int:
        if owner not in self.slots:
            if isinstance(owner, Node):
                self.slots[owner] = self.reserve(size, self._lanes)
            elif isinstance(owner, Packed):
                self.slots[owner] = self.slot(owner.floats) // owner.lanes
            else:
                lanes = 1 if owner.size % self.alignment else self.alignment
                self.slots[owner] = self.reserve(owner.size // lanes, lanes) * lanes
        return self.slots[owner]

    def slot_of(self, node: Node) -> int:
        """Where a node's value can be loaded from, or where an effect stores."""
        if node.op == "item":
            return self.slots[node.args[0]] + node.data
        return self.slot(node.data[0]) + node.data[1] if node.op in IN_CELLS else self.slots[node]

    def _table(self, content: bytes) -> int:
        if content not in self.tables:
            self.tables[content] = self.table_size
            self.table_size += len(content) // 8
        return self.tables[content]

    def place(self, procedures: Iterable[Procedure]) -> list[Procedure]:
        """Make room for some procedures and those that they call. Gives all that are to be compiled with them."""
        procedures = list(procedures)
        wanted = with_callees(procedures)
        self.deferred += [each for each in wanted if each.is_deferred and each not in self.deferred]
        wanted = [each for each in wanted if each in procedures or not each.is_deferred]
        for procedure in wanted:
            if procedure not in self.pieces:
                self.pieces[procedure], self._lanes = _pieces(procedure.body), procedure.lanes
                for piece in self.pieces[procedure]:
                    self._place(piece, set())
        self.reserve(PADDING, self.alignment)
        return wanted

    def _use(self, values: Iterable[Value], visible: set[Node]) -> None:
        for value in values:
            if type(value) is Node and value not in visible:
                if value.op in ("load", "after"):
                    self.slot(value.data[0])
                elif value.op not in EFFECTS and value.op != "item":
                    self.slot(value)

    def _place(self, statements: list[Statement], visible: set[Node]) -> None:
        for each in statements:
            if isinstance(each, Node):
                is_unmasked = each.op in EFFECTS and not getattr(each.args[0], "flags", 0) & PER_RUN
                self._use(each.args[is_unmasked:], visible)
                visible.add(each)
                if each.data is not None:
                    self._place_data(each)
            elif isinstance(each, Branch):
                self._use(each.conditions, visible)
                self._place(each.body, visible)
                visible.difference_update(nodes_in(each.body if each.conditions else ()))
            else:
                if isinstance(each, Sweep):
                    self._use((each.start, each.stop), visible)
                    visible.add(each.counter)
                self._place(each.test if isinstance(each, Loop) else [], visible)
                self._place(each.body, visible)
                visible.difference_update(nodes_in([each]))

    def _place_data(self, node: Node) -> None:
        match node.op:
            case "store" | "write" | "read":
                self.slot(node.data[0])
            case "table":
                self._table(node.data[0])
            case "python":
                self.python.append(node.data)
            case "matmul":
                rows, inner, columns, a_table, b_table = node.data
                split = 0 if a_table else rows * inner
                self.operands[node] = [
                    self._operand(node.args[:split], a_table),
                    self._operand(node.args[split:], b_table),
                ]
                self.slot(node, rows * columns + PADDING)
            case "map":
                self.operands[node] = [self._operand(node.args)]
                self.slot(node, len(node.args) + PADDING)
            case "call":
                self.operands[node] = [Operand(self.slot(node.data.arguments), to_copy=node.args)]
                self.slot(node.data.results)
                self.slot(node, node.data.results.size)

    def _operand(self, items: tuple[Value, ...], table: bytes | None = None) -> Operand:
        """A table, or memory that already holds the items in a row, or else a place for a copy."""
        if table is not None:
            return Operand(self._table(table), is_table=True)
        slots = [self.slot_of(item) if self._is_in_memory(item) else -1 for item in items]
        if slots[0] >= 0 and slots == list(range(slots[0], slots[0] + len(slots))):
            return Operand(slots[0])
        return Operand(self.reserve(len(items), self._lanes), to_copy=items)

    def _is_in_memory(self, value: Value) -> bool:
        """With all the lanes of the present procedure."""
        return type(value) is Node and value.op in PLACES and not is_broadcast(value, self._lanes)
