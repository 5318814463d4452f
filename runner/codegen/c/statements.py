"""Procedures, once they have been laid out in memory, as static C functions.

There is one lane, so an effect is only reached if its mask holds, and the mask is not printed.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ...ir.nodes import Node, Value
from ...ir.operations import EFFECTS, PLACES
from ...ir.procedures import Branch, Loop, Procedure, Statement, Sweep
from ...model.reading.instances import Instance
from .expressions import Code, Expression, Library
from .grouping import Grouping
from .memory import Struct, size_of_array, whereabouts
from .precision import BOOL
from .text import Names, comment, listed

_INDEX = "long"


def _count_uses(statements: list[Statement], struct: Struct, later: Counter, uses: dict[tuple[int, int], int]) -> None:
    """For each statement, by its list and position: how often later ones use it. One node may stand in several."""
    for position, each in reversed(list(enumerate(statements))):
        if isinstance(each, Node):
            uses[id(statements), position] = later.pop(each, 0)
            if uses[id(statements), position] or each.op in EFFECTS or each in struct.layout.slots:
                later.update(each.args[each.op in EFFECTS :])
            continue
        _count_uses(each.body, struct, later, uses)
        if isinstance(each, Loop):
            later.update([each.condition])
            _count_uses(each.test, struct, later, uses)
        else:
            later.update(each.conditions if isinstance(each, Branch) else (each.start, each.stop))


@dataclass
class Functions:
    """Those of one source file, each after those that it calls."""

    struct: Struct
    grouping: Grouping
    state_type: str
    library: Library = field(default_factory=Library)
    texts: list[str] = field(default_factory=list)
    names: Names = field(default_factory=Names)

    def name_of(self, procedure: Procedure) -> str:
        """Of its function, which is written when first asked for."""
        if procedure not in self.names.known:
            self.struct.layout.place([procedure])
            name, pieces = self.names.of(procedure, f"do_{procedure.name}"), self.struct.layout.pieces[procedure]
            whole = _Function(self)
            for index, piece in enumerate(pieces):
                code = _Function(self) if len(pieces) > 1 else whole
                code.write(piece)
                if code is not whole:
                    whole.run(self._add(self.names.of((procedure, index), f"{name}_part_{index + 1}"), code))
            self._add(name, whole)
        return self.names.known[procedure]

    def _add(self, name: str, code: "_Function") -> str:
        unused = [] if any("s->" in line or "(s)" in line for line in code.lines) else ["    (void)s;"]
        status = ["    int status;"] * code.has_calls
        body = "\n".join([*status, *unused, *code.lines, "    return 0;"]).lstrip("\n")
        self.texts.append(f"static int {name}({self.state_type} *restrict s)\n{{\n{body}\n}}")
        return name


class _Function(Code):
    def __init__(self, functions: Functions) -> None:
        super().__init__(functions.library, functions.struct.precision.working)
        self.functions, self.struct, self.grouping = functions, functions.struct, functions.grouping
        self.has_calls = False
        self._uses: dict[tuple[int, int], int] = {}
        self._owner: Instance | bool | None = False
        self._signal_names = Names()

    def write(self, piece: list[Statement]) -> None:
        _count_uses(piece, self.struct, Counter(), self._uses)
        self.statements(piece)

    def fetch(self, node: Node) -> Expression:
        return self.struct.place(node)

    def statements(self, statements: list[Statement]) -> None:
        for position, each in enumerate(statements):
            if isinstance(each, Branch):
                self.on_branch(each)
            elif isinstance(each, Loop):
                self.on_loop(each)
            elif isinstance(each, Sweep):
                self.on_sweep(each)
            elif (
                (uses := self._uses[id(statements), position]) or each.op in EFFECTS or each in self.struct.layout.slots
            ):
                self._announce(each)
                if handler := _EFFECTS.get(each.op):
                    handler(self, each)
                else:
                    self.on_value(each, uses)

    def _announce(self, node: Node) -> None:
        if (owner := self.grouping.owners.get(node)) is not self._owner:
            self.define_waiting()
            self._owner = owner
            self.lines.append("")
            self.line(comment(self.grouping.title(owner)))

    def on_value(self, node: Node, uses: int) -> None:
        if node.op == "table":
            (content, width, column), kind = node.data, self.working(node)
            row = self._index(node.args[0]) + f" * {width}" * (width > 1) + f" + {column}" * (column > 0)
            expression = Expression(f"{self.library.table(content, kind)}[{row}]", kind)
        elif node.op == "read":
            expression = self._element(node, node.args[0])
        else:
            expression = self.arithmetic(node)
        if self.struct.is_saved(node):
            self._assign(self.struct.place(node), expression)
        elif signal := self.grouping.signals.get(node):
            instance, port, index = signal
            wish = f"{self.struct.local_name(instance.path)}_{port}_{index or 0}".lower()
            self.define(node, expression, name=self._signal_names.of(len(self.lines), f"y_{wish}"))
        else:
            self.define(node, expression, may_inline=uses == 1)

    def _index(self, value: Value) -> str:
        if type(value) is not Node:
            return str(int(value))
        return self.operand(value, _INDEX).text

    def _element(self, node: Node, start: Value) -> Expression:
        cells, offset = node.data
        return self.struct.element(cells, self._index(start) + f" + {offset}" * (offset > 0))

    def _assign(self, place: Expression, value: Expression) -> None:
        self.define_waiting()  # they may read what changes here
        self.line(f"{place.text} = {value.converted(place.kind).text};")

    def on_store(self, node: Node) -> None:
        place = self._element(node, node.args[2]) if node.op == "write" else self.struct.element(*node.data)
        self._assign(place, self.operand(node.args[1], place.kind))

    def on_exit(self, node: Node) -> None:
        if node.args[1] != 0:
            self.line(f"if ({self.operand(node.args[1], BOOL).text}) return {node.data};")

    def run(self, function: str) -> None:
        self.define_waiting()
        self.has_calls = True
        self.line(f"if ((status = {function}(s))) return status;")

    def on_run(self, node: Node) -> None:
        self.run(self.functions.name_of(node.data))

    def on_call(self, node: Node) -> None:
        for index, arg in enumerate(node.args):
            place = self.struct.element(node.data.arguments, index)
            self._assign(place, self.operand(arg, place.kind))
        self.run(self.functions.name_of(node.data.procedure))
        for index in range(size_of_array(node)):
            self._assign(self.struct.element(node, index), self.struct.element(node.data.results, index))

    def _array(self, items: tuple[Value, ...], table: bytes | None = None) -> str:
        """A table, or memory that already holds the items in a row, or else a copy."""
        kind = self.struct.precision.real
        if table is not None:
            return self.library.table(table, kind)
        if all(type(item) is Node and item.op in PLACES for item in items):
            owner, start = whereabouts(items[0])
            is_in_a_row = all(whereabouts(item) == (owner, start + index) for index, item in enumerate(items))
            if is_in_a_row and self.struct.array(owner).kind == kind:
                return f"s->{self.struct.array(owner).name}" + f" + {start}" * (start > 0)
        name, texts = self.fresh_name(), [self.operand(item, kind).text for item in items]
        self.line(f"const {kind} {name}[] = {listed(texts, self.indent + '    ')};")
        return name

    def on_matmul(self, node: Node) -> None:
        rows, inner, columns, a_table, b_table = node.data
        split = 0 if a_table else rows * inner
        with self._braces(""):
            arrays = self._array(node.args[:split], a_table), self._array(node.args[split:], b_table)
            function, result = self.library.matmul(self.struct.precision.real), self.struct.array(node).name
            self.line(f"{function}({rows}, {inner}, {columns}, {', '.join(arrays)}, s->{result});")

    def on_map(self, node: Node) -> None:
        with self._braces(""):
            kind = self.struct.precision.real
            self.line(f"const {kind} *x = {self._array(node.args)};")
            result, function = self.struct.element(node, "i").text, self.library.function(node.data, kind)
            self.line(f"for (int i = 0; i < {len(node.args)}; i++) {result} = {function}(x[i]);")

    @contextmanager
    def _braces(self, head: str) -> Iterator[None]:
        self.line(f"{head} {{".lstrip())
        outer, self.indent = (self.indent, len(self.values)), self.indent + "    "
        yield
        self.indent, count = outer
        while len(self.values) > count:
            self.values.popitem()
        self.line("}")

    @contextmanager
    def _nested(self, head: str) -> Iterator[None]:
        self.define_waiting()
        with self._braces(head):
            yield

    def on_branch(self, branch: Branch) -> None:
        if not branch.conditions:
            return self.statements(branch.body)
        tests = [self.operand(each, BOOL) for each in branch.conditions]
        with self._nested(f"if ({tests[0].text if len(tests) == 1 else ' || '.join(each.enclosed for each in tests)})"):
            self.statements(branch.body)

    def on_loop(self, loop: Loop) -> None:
        with self._nested("for (;;)"):
            self.statements(loop.test)
            self.line(f"if (!{self.operand(loop.condition, BOOL).enclosed}) break;")
            self.statements(loop.body)

    def on_sweep(self, sweep: Sweep) -> None:
        name, start, stop = self.fresh_name("i"), self._index(sweep.start), self._index(sweep.stop)
        with self._nested(f"for ({_INDEX} {name} = {start}, {name}_end = {stop}; {name} < {name}_end; {name}++)"):
            self.values[sweep.counter] = Expression(name, _INDEX)
            self.statements(sweep.body)


_EFFECTS = {
    "write": _Function.on_store,
    **{op: getattr(_Function, f"on_{op}") for op in ("store", "exit", "run", "call", "matmul", "map")},
}
