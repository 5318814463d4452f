"""A schedule as an LLVM module, and the layout of the memory that it works on.

Memory is an array of slots, each with one float for every lane. Constant tables, which all lanes share, lie apart.
"""

from dataclasses import dataclass, field

from ..ir.nodes import PER_RUN, Cells, Node, Value
from .instructions import Code, Module
from .loops import PADDING, map_function, matmul_function
from .schedule import EFFECTS, LOADS, PYTHON_FAILED, Region, Schedule

_ARGUMENTS = "ptr noalias %memory, ptr noalias %tables, ptr %python"
_PASSED = "ptr %memory, ptr %tables, ptr %python"
_MOST_ACCESSES = 100
"""LLVM's time grows with the square of the loads and stores in a basic block."""
_WHOLE_ARRAYS = ("matmul", "map")


@dataclass
class Layout:
    slots: dict[Cells | Node, int] = field(default_factory=dict)
    size: int = 0
    tables: dict[bytes, int] = field(default_factory=dict)
    table_size: int = 0
    calls: list[tuple[str, str]] = field(default_factory=list)
    """The block and method behind each number that the kernel passes to Python."""

    def reserve(self, size: int) -> int:
        self.size += size
        return self.size - size

    def slot(self, owner: Cells | Node, size: int = 1) -> int:
        if owner not in self.slots:
            self.slots[owner] = self.reserve(owner.size if isinstance(owner, Cells) else size)
        return self.slots[owner]

    def table(self, content: bytes) -> int:
        if content not in self.tables:
            self.tables[content] = self.table_size
            self.table_size += len(content) // 8
        return self.tables[content]


class _Function(Code):
    def __init__(self, module: Module, lanes: int, layout: Layout, saved: set[Node]) -> None:
        super().__init__(module, lanes)
        self.layout, self.saved = layout, saved
        self._accesses = 0
        self._addresses: dict[tuple, list[str]] = {}

    def _keep_blocks_short(self) -> None:
        """End a long basic block with a branch that is never taken, which LLVM cannot know."""
        if self._accesses > _MOST_ACCESSES and self.module.optimise:
            self.end_if(self.begin_if(self.emit("icmp eq ptr %memory, null")), "ret i32 0")
            self._accesses = 0

    def address(self, slot: int | str, base: str = "%memory") -> str:
        self._accesses += 1
        return self.emit(f"getelementptr {self.real}, ptr {base}, i64 {slot}")

    def load(self, address: str) -> str:
        return self.emit(f"load {self.real}, ptr {address}")

    def store(self, value: Value, slot: int, base: str = "%memory") -> None:
        self.lines.append(f"store {self.real} {self.number(value)}, ptr {self.address(slot, base)}")

    def slot_of(self, node: Node) -> int:
        if node.op == "item":
            return self.layout.slots[node.args[0]] + node.data
        return self.layout.slot(node.data[0]) + node.data[1] if node.op in LOADS else self.layout.slots[node]

    def fetch(self, node: Node) -> str:
        return self.load(self.address(self.slot_of(node)))

    def region(self, region: Region) -> None:
        label = ""
        if region.guard:
            first, *others = [self.flag(each) for each in sorted(region.guard, key=lambda node: node.serial)]
            for other in others:
                first = self.emit(f"or {self.truth} {first}, {other}")
            label = self.begin_if(self.in_any_lane(first))
        numbers, truths = len(self.numbers), len(self.truths)
        for node in region.nodes:
            _HANDLERS.get(node.op, Code.arithmetic)(self, node)
            if node in self.saved:
                self.store(node, self.layout.slot(node))
            self._keep_blocks_short()
        if label:
            self.end_if(label)
        # What a branch computed is unknown after it, and what was loaded is cheaper to load again than to keep.
        for names, count in ((self.numbers, numbers), (self.truths, truths)):
            own = set() if label else set(region.nodes)
            fresh = [names.popitem() for _ in range(len(names) - count)]
            names.update(pair for pair in fresh if pair[0] in own)
        self._addresses.clear()

    def _rows(self, index: Value, base: str, stride: int) -> list[str]:
        """The address `index * stride` floats past a base: one for all lanes or, if they may differ, one for each."""
        key = (index, base, stride)
        if key not in self._addresses:
            whole = self.emit(f"fptosi {self.real} {self.number(index)} to {self.vector('i32')}")
            lanes = range(self.lanes if type(index) is Node and index.flags & PER_RUN else 1)
            self._addresses[key] = [
                self.emit(f"getelementptr [{stride} x double], ptr {base}, i32 {self.lane(whole, lane, 'i32')}")
                for lane in lanes
            ]
        return self._addresses[key]

    def _number_at(self, row: str, offset: int) -> str:
        return self.emit(f"load double, ptr {self.emit(f'getelementptr double, ptr {row}, i64 {offset}')}")

    def on_table(self, node: Node) -> None:
        content, width, column = node.data
        names = [
            self._number_at(row, self.layout.table(content) + column)
            for row in self._rows(node.args[0], "%tables", width)
        ]
        self.numbers[node] = self.from_lanes(names * (self.lanes // len(names)))

    def on_read(self, node: Node) -> None:
        slot, rows = self.layout.slot(node.data[0]) + node.data[1], self._rows(node.args[0], "%memory", self.lanes)
        if len(rows) == 1:
            self.numbers[node] = self.load(self.address(slot, rows[0]))
        else:
            lanes = [self._number_at(row, slot * self.lanes + lane) for lane, row in enumerate(rows)]
            self.numbers[node] = self.from_lanes(lanes)

    def on_store(self, node: Node) -> None:
        base = self._rows(node.args[2], "%memory", self.lanes)[0] if node.op == "write" else "%memory"
        self.store(node.args[1], self.layout.slot(node.data[0]) + node.data[1], base)

    def on_call(self, node: Node) -> None:
        self.layout.calls.append(node.data)
        failed = self.emit(f"call i32 %python(i32 {len(self.layout.calls) - 1}, ptr %memory)")
        self.end_if(self.begin_if(self.emit(f"icmp ne i32 {failed}, 0")), f"ret i32 {PYTHON_FAILED}")

    def on_exit(self, node: Node) -> None:
        self.end_if(self.begin_if(self.in_any_lane(self.flag(node.args[1]))), f"ret i32 {node.data}")

    def _array(self, table: bytes | None, items: tuple[Value, ...]) -> str:
        """The address of an operand: a table, the result of another array operation, or else a copy made here."""
        if table is not None:
            return self.emit(f"getelementptr double, ptr %tables, i64 {self.layout.table(table)}")
        slots = [self.slot_of(item) if type(item) is Node and item.op in LOADS else -1 for item in items]
        if slots[0] >= 0 and slots == list(range(slots[0], slots[0] + len(slots))):
            return self.address(slots[0])
        start = self.layout.reserve(len(items))
        for index, item in enumerate(items):
            self.store(item, start + index)
            self._keep_blocks_short()
        return self.address(start)

    def on_matmul(self, node: Node) -> None:
        rows, inner, columns, a_table, b_table = node.data
        split = 0 if a_table else rows * inner
        a, b = self._array(a_table, node.args[:split]), self._array(b_table, node.args[split:])
        operand_lanes = [1 if table else self.lanes for table in (a_table, b_table)]
        function = matmul_function(self.module, self.lanes, (rows, inner, columns), *operand_lanes)
        result = self.address(self.layout.slot(node, rows * columns + PADDING))
        self.lines.append(f"call void @{function}(ptr {a}, ptr {b}, ptr {result})")

    def on_map(self, node: Node) -> None:
        function = map_function(self.module, node.data, len(node.args) * self.lanes)
        source, result = self._array(None, node.args), self.address(self.layout.slot(node, len(node.args) + PADDING))
        self.lines.append(f"call void @{function}(ptr {source}, ptr {result})")


_HANDLERS = {
    "write": _Function.on_store,
    **{op: getattr(_Function, f"on_{op}") for op in ("table", "read", "store", "call", "exit", *_WHOLE_ARRAYS)},
}


def _saved_nodes(schedule: Schedule) -> set[Node]:
    """The nodes whose value is needed in another function, or past the end of their branch."""
    saved: set[Node] = set()
    for regions in (function for functions in schedule for function in functions):
        visible: set[Node] = set()
        for guard, nodes in regions:
            used = {arg for node in nodes for arg in node.args[node.op in EFFECTS :] if type(arg) is Node}
            saved |= (used.difference(nodes) | guard) - visible
            visible.update(() if guard else nodes)
    return {node for node in saved if node.op not in LOADS and node.op not in EFFECTS}


def _driver(name: str, pieces: list[str]) -> str:
    """A function that runs its pieces `count` times over, or until one of them returns a status."""
    lines = [f"define i32 @{name}({_PASSED}, i64 %count) nounwind {{\nentry:\nbr label %loop\nloop:"]
    lines.append(f"%left = phi i64 [%count, %entry], [%fewer, %next{len(pieces) - 1}]")
    for index, piece in enumerate(pieces):
        lines.append(f"%status{index} = call i32 @{piece}({_PASSED})\n%ok{index} = icmp eq i32 %status{index}, 0")
        lines.append(f"br i1 %ok{index}, label %next{index}, label %exit{index}")
        lines.append(f"exit{index}:\nret i32 %status{index}\nnext{index}:")
    lines.append("%fewer = sub i64 %left, 1\n%more = icmp sgt i64 %fewer, 0")
    lines.append("br i1 %more, label %loop, label %done\ndone:\nret i32 0\n}")
    return "\n".join(lines)


_EACH = """
define void @each(ptr %function, ptr %first, ptr %tables, i64 %count, i64 %bytes, i64 %memories, ptr %statuses) {
entry:
br label %loop
loop:
%index = phi i64 [0, %entry], [%next, %loop]
%offset = mul i64 %index, %bytes
%memory = getelementptr i8, ptr %first, i64 %offset
%status = call i32 %function(ptr %memory, ptr %tables, ptr null, i64 %count)
%place = getelementptr i32, ptr %statuses, i64 %index
store i32 %status, ptr %place
%next = add i64 %index, 1
%more = icmp ult i64 %next, %memories
br i1 %more, label %loop, label %done
done:
ret void
}"""
"""Calls one of the three functions on each of several memories, and keeps what it returns."""


def lower(schedule: Schedule, lanes: int, optimise: bool, layout: Layout) -> str:
    """The text of a module with the functions `setup`, `start` and `tick` and, for a study's lanes, `each`."""
    module, saved = Module(optimise), _saved_nodes(schedule)
    for name, functions in schedule._asdict().items():
        pieces = [f"{name}.{index}" for index in range(len(functions))]
        for piece, regions in zip(pieces, functions, strict=True):
            code = _Function(module, lanes, layout, saved)
            for region in regions:
                code.region(region)
            code.lines.append("ret i32 0")
            effort = "" if name == "tick" else " noinline optnone"
            module.parts[piece] = code.function(f"internal i32 @{piece}({_ARGUMENTS}){effort}")
        module.parts[name] = _driver(name, pieces)
    if lanes > 1:
        module.parts["each"] = _EACH
    layout.reserve(PADDING)
    return module.text()
