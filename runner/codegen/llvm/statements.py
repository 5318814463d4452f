"""Procedures, once they have been laid out in memory, as an LLVM module."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ...ir.nodes import PER_RUN, VARIES, Node, Value
from ...ir.operations import Type
from ...ir.procedures import Branch, Loop, Procedure, Statement, Sweep
from ...model.status import MISSING, PYTHON_FAILED
from ..layout import MemoryLayout, Operand, is_broadcast
from .entries import EACH_MEMORY, REPEATED
from .instructions import Code, Module
from .loops import map_function, matmul_function

_ARGUMENTS = "ptr noalias align {slot} dereferenceable({size}) %memory, ptr noalias %tables, ptr %outside"
"""`outside` lists the functions of other modules: the one that calls Python, then the deferred procedures."""
_PASSED = "ptr %memory, ptr %tables, ptr %outside"
_MOST_ACCESSES = 100
"""LLVM's time grows with the square of the loads and stores in a basic block."""
_RUN_ONCE = ("setup", "start")


def _is_per_run(value: Value) -> bool:
    return type(value) is Node and bool(value.flags & PER_RUN)


class _Function(Code):
    def __init__(
        self, module: Module, lanes: int, own_lanes: int, layout: MemoryLayout, names: Mapping[Procedure, str]
    ) -> None:
        super().__init__(module, lanes * own_lanes)
        self.own_lanes, self.layout, self.names = own_lanes, layout, names
        self._accesses, self._saved_here = 0, set[Node]()
        self._addresses: dict[tuple, list[str]] = {}
        self._counters: dict[Value, str] = {}

    def _end_block(self) -> None:
        """End a long basic block with a branch that is never taken, which LLVM cannot know."""
        if self.module.optimise:
            self._return_if(self.emit("icmp eq ptr %memory, null"), 0)
        self._accesses = 0

    def _return_if(self, condition: str, status: int | str) -> None:
        self.end_if(self.begin_if(condition), f"ret i32 {status}")

    def address(self, slot: int | str, base: str = "%memory") -> str:
        self._accesses += 1
        return self.emit(f"getelementptr {self.real}, ptr {base}, i64 {slot}")

    def load(self, address: str) -> str:
        return self.emit(f"load {self.real}, ptr {address}")

    def store(self, number: str, slot: int, base: str = "%memory") -> None:
        self.lines.append(f"store {self.real} {number}, ptr {self.address(slot, base)}")

    def fetch(self, node: Node) -> str:
        if node in self._counters:
            return self.from_lanes([self.emit(f"sitofp i64 {self._counters[node]} to double")])
        is_saved = node in self.layout.slots
        if not is_saved and is_broadcast(node, self.own_lanes):
            return self._floats(["%memory"], self.layout.slot_of(node))
        # LLVM loads a parameter again where it is needed, and spills no copy of it, if it knows that to be safe.
        is_invariant = not node.flags & VARIES and node.op != "item" and node not in self._saved_here
        address = self.address(self.layout.slots[node] if is_saved else self.layout.slot_of(node))
        return self.load(address + ", !invariant.load !{}" * (is_invariant and self.module.optimise))

    @contextmanager
    def _scope(self, kept: list[Statement] | None = None) -> Iterator[None]:
        """What a branch computed is unknown after it, and what was loaded is cheaper to load again than to keep."""
        counts: list[tuple[dict, int]] = [(names, len(names)) for names in (self.numbers, self.truths, self._addresses)]
        yield
        own = {each for each in kept or () if type(each) is Node}
        for names, count in counts:
            fresh = [names.popitem() for _ in range(len(names) - count)]
            names.update(pair for pair in fresh if pair[0] in own)

    def statements(self, statements: list[Statement]) -> None:
        for each in statements:
            if isinstance(each, Node):
                _HANDLERS.get(each.op, Code.arithmetic)(self, each)
                if each in self.layout.slots and each.type is not Type.ARRAY:
                    self.store(self.number(each), self.layout.slots[each])
                    self._saved_here.add(each)
                if self._accesses > _MOST_ACCESSES:
                    self._end_block()
            else:
                _CONTROL[type(each)](self, each)

    def on_branch(self, branch: Branch) -> None:
        if not branch.conditions:
            with self._scope(branch.body):
                self.statements(branch.body)
            return
        either, *others = map(self.flag, branch.conditions)
        for other in others:
            either = self.emit(f"or {self.truth} {either}, {other}")
        label = self.begin_if(self.in_any_lane(either))
        with self._scope():
            self.statements(branch.body)
        self.end_if(label)

    def on_loop(self, loop: Loop) -> None:
        top = f"loop{len(self.lines)}"
        self.lines.append(f"br label %{top}\n{top}:")
        with self._scope():
            self.statements(loop.test)
            label = self.begin_if(self.in_any_lane(self.flag(loop.condition)))
            self.statements(loop.body)
        self.end_if(label, f"br label %{top}")

    def on_sweep(self, sweep: Sweep) -> None:
        start, stop = (self._whole(end, 0) for end in (sweep.start, sweep.stop))
        top = f"sweep{len(self.lines)}"
        self.lines.append(f"br label %{top}.start\n{top}.start:\nbr label %{top}\n{top}:")
        self.lines.append(f"%{top}.i = phi i64 [{start}, %{top}.start], [%{top}.after, %{top}.next]")
        label, self._counters[sweep.counter] = self.begin_if(self.emit(f"icmp slt i64 %{top}.i, {stop}")), f"%{top}.i"
        with self._scope():
            self.statements(sweep.body)
        self.end_if(label, f"br label %{top}.next\n{top}.next:\n%{top}.after = add i64 %{top}.i, 1\nbr label %{top}")

    def _whole(self, value: Value, lane: int) -> str:
        if type(value) is not Node:
            return str(int(value))
        return self._counters.get(value) or self.emit(f"fptosi double {self.lane(self.number(value), lane)} to i64")

    def _rows(self, index: Value, base: str, stride: int) -> list[str]:
        """The address `index * stride` floats past a base: one for all lanes or, if they may differ, one for each."""
        key = (index, base, stride)
        if key not in self._addresses:
            self._addresses[key] = [
                self.emit(f"getelementptr [{stride} x double], ptr {base}, i64 {self._whole(index, lane)}")
                for lane in range(self.lanes if _is_per_run(index) else 1)
            ]
        return self._addresses[key]

    def _past(self, row: str, offset: int) -> str:
        return self.emit(f"getelementptr double, ptr {row}, i64 {offset}")

    def _floats(self, rows: list[str], offset: int) -> str:
        """From memory that has no lanes."""
        return self.from_lanes([self.emit(f"load double, ptr {self._past(row, offset)}") for row in rows])

    def on_table(self, node: Node) -> None:
        content, width, column = node.data
        rows = self._rows(node.args[0], "%tables", width)
        self.numbers[node] = self._floats(rows, self.layout.tables[content] + column)

    def _gathered(self, slot: int, rows: list[str]) -> str:
        if len(rows) == 1:
            return self.load(self.address(slot, rows[0]))
        places = [self._past(row, slot * self.lanes + lane) for lane, row in enumerate(rows)]
        return self.from_lanes([self.emit(f"load double, ptr {place}") for place in places])

    def on_read(self, node: Node) -> None:
        if is_broadcast(node, self.own_lanes):
            self.numbers[node] = self._floats(self._rows(node.args[0], "%memory", 1), self.layout.slot_of(node))
        else:
            rows = self._rows(node.args[0], "%memory", self.lanes)
            self.numbers[node] = self._gathered(self.layout.slot_of(node), rows)

    def on_store(self, node: Node) -> None:
        slot, number = self.layout.slot_of(node), self.number(node.args[1])
        if is_broadcast(node, self.own_lanes):
            return self.lines.append(f"store double {self.lane(number, 0)}, ptr {self._past('%memory', slot)}")
        rows = self._rows(node.args[2], "%memory", self.lanes) if node.op == "write" else ["%memory"]
        if self.lanes > 1 and _is_per_run(node.args[0]):
            number = self.choose(self.flag(node.args[0]), number, self._gathered(slot, rows))
        if len(rows) == 1:
            return self.store(number, slot, rows[0])
        for lane, row in enumerate(rows):
            self.lines.append(
                f"store double {self.lane(number, lane)}, ptr {self._past(row, slot * self.lanes + lane)}"
            )

    def _outside(self, index: int) -> str:
        return self.emit(f"load ptr, ptr {self.emit(f'getelementptr ptr, ptr %outside, i64 {index}')}")

    def on_python(self, node: Node) -> None:
        failed = self.emit(f"call i32 {self._outside(0)}(i32 {self.module.python[node.data]}, ptr %memory)")
        self._return_if(self.emit(f"icmp ne i32 {failed}, 0"), PYTHON_FAILED)

    def on_exit(self, node: Node) -> None:
        self._return_if(self.in_any_lane(self.flag(node.args[1])), node.data)

    def run(self, function: str) -> None:
        status = self.emit(f"call i32 {function}({_PASSED})")
        self._return_if(self.emit(f"icmp ne i32 {status}, 0"), status)

    def on_run(self, node: Node) -> None:
        if not node.data.is_deferred:
            return self.run(self.names[node.data])
        number = self.layout.deferred.index(node.data)
        function = self._outside(1 + number)
        self._return_if(self.emit(f"icmp eq ptr {function}, null"), MISSING + number)
        self.run(function)

    def _array(self, operand: Operand) -> str:
        if operand.is_table:
            return self._past("%tables", operand.start)
        for index, item in enumerate(operand.to_copy):
            self.store(self.number(item), operand.start + index)
            if self._accesses > _MOST_ACCESSES:
                self._end_block()
        return self.address(operand.start)

    def _on_arrays(self, node: Node, function: str) -> None:
        arrays = [*map(self._array, self.layout.operands[node]), self.address(self.layout.slots[node])]
        self.lines.append(f"call void @{function}({', '.join(f'ptr {array}' for array in arrays)})")

    def on_matmul(self, node: Node) -> None:
        operand_lanes = [1 if operand.is_table else self.lanes for operand in self.layout.operands[node]]
        self._on_arrays(node, matmul_function(self.module, self.lanes, node.data[:3], *operand_lanes))

    def on_map(self, node: Node) -> None:
        self._on_arrays(node, map_function(self.module, node.data, len(node.args) * self.lanes))

    def on_call(self, node: Node) -> None:
        self._array(*self.layout.operands[node])
        self.run(self.names[node.data.procedure])
        for index in range(node.data.results.size):
            result = self.load(self.address(self.layout.slots[node.data.results] + index))
            self.store(result, self.layout.slots[node] + index)


_HANDLERS = {
    "write": _Function.on_store,
    **{
        op: getattr(_Function, f"on_{op}")
        for op in ("table", "read", "store", "python", "exit", "run", "call", "matmul", "map")
    },
}
_CONTROL = {Branch: _Function.on_branch, Loop: _Function.on_loop, Sweep: _Function.on_sweep}


def module_text(
    procedures: list[Procedure], entries: list[Procedure], layout: MemoryLayout, lanes: int, optimise: bool
) -> str:
    """An entry is exported under its own name, with a count. A deferred one is exported as `deferred`."""
    module = Module(optimise, {call: number for number, call in enumerate(layout.python)})
    names = {each: "@deferred" if each.is_deferred else f"@{each.name}.{i}" for i, each in enumerate(procedures)}
    arguments = _ARGUMENTS.format(slot=8 * lanes * layout.alignment, size=8 * lanes * layout.size)
    for procedure, name in names.items():
        pieces = layout.pieces[procedure]
        effort = " noinline optnone" if procedure in entries and procedure.name in _RUN_ONCE else ""
        whole = _Function(module, lanes, procedure.lanes, layout, names)
        for index, piece in enumerate(pieces):
            code = _Function(module, lanes, procedure.lanes, layout, names) if len(pieces) > 1 else whole
            code.statements(piece)
            if code is not whole:
                code.lines.append("ret i32 0")
                module.parts[f"{name}.{index}"] = code.function(f"internal i32 {name}.{index}({arguments}){effort}")
                whole.run(f"{name}.{index}")
        whole.lines.append("ret i32 0")
        linkage = "" if procedure.is_deferred else "internal"
        module.parts[name] = whole.function(f"{linkage} i32 {name}({arguments}){effort}")
    for entry in entries:
        module.parts[entry.name] = REPEATED.format(name=entry.name, passed=_PASSED, function=names[entry])
    if lanes > 1 and entries:
        module.parts["each"] = EACH_MEMORY
    return module.text()
