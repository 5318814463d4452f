"""The reference interpreter: what the intermediate form means, in NumPy. Back ends are tested against it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from .exact import exactly
from .nodes import Cells, Node, Value, ancestors
from .operations import ARITHMETIC, OPERATIONS, PLACES
from .procedures import Branch, Loop, Procedure, Routine, Statement, Sweep

Reader = Callable[[Any, int], Any]
"""Gives what some cells hold at an offset."""


class Exit(Exception):
    """A procedure has returned to Python."""

    def __init__(self, status: int) -> None:
        self.status = status


class Interpreter:
    """Each value is a number, or an array with one for each lane.

    With `is_exact` it rounds as native code does, which is slow. Without, it rounds as NumPy does.
    """

    def __init__(self, lanes: int = 1, is_exact: bool = False) -> None:
        self.lanes, self.is_exact = lanes, is_exact
        self.values: dict[Node, Any] = {}
        self._memory: dict[Cells, np.ndarray] = {}

    def memory(self, cells: Cells) -> np.ndarray:
        """A row for each of the cells, and a column for each lane."""
        if cells not in self._memory:
            self._memory[cells] = np.zeros((cells.size, self.lanes)) + np.reshape(cells.fill, (-1, 1))
        return self._memory[cells]

    def value(self, value: Value) -> Any:
        if type(value) is not Node:
            return value
        if value in self.values or value.op not in PLACES:
            return self.values[value]
        if value.op == "item":
            return self.values[value.args[0]][value.data]
        return self.memory(value.data[0])[value.data[1]].copy()

    def run(self, procedure: Procedure) -> None:
        with np.errstate(all="ignore"):
            self.execute(procedure.body)

    def execute(self, statements: Iterable[Statement]) -> None:
        for each in statements:
            match each:
                case Branch(conditions, body):
                    if not conditions or any(np.any(self.value(condition)) for condition in conditions):
                        self.execute(body)
                case Loop(test, condition, body):
                    self.execute(test)
                    while np.any(self.value(condition)):
                        self.execute([*body, *test])
                case Sweep(counter, start, stop, body):
                    for index in range(*(int(np.ravel(self.value(end))[0]) for end in (start, stop))):
                        self.values[counter] = float(index)
                        self.execute(body)
                case Node() if each.op not in PLACES:
                    args = [None if getattr(arg, "op", "") == "store" else self.value(arg) for arg in each.args]
                    is_plain = OPERATIONS[each.op].meaning is not None
                    compute = partial(self.plain, each.op) if is_plain else partial(_RULES[each.op], self, each.data)
                    self.values[each] = compute(*args)

    def plain(self, op: str, *args: Any) -> Any:
        if self.is_exact and op in ARITHMETIC:
            return np.vectorize(lambda *numbers: exactly(op, *map(float, numbers)), otypes=[float])(*args)
        return np.asarray(OPERATIONS[op].meaning(*args), dtype=float)  # pyright: ignore[reportOptionalCall]

    def _rows(self, offset: int, start: Any) -> tuple[np.ndarray, np.ndarray]:
        return np.broadcast_to(start, self.lanes).astype(int) + offset, np.arange(self.lanes)

    def _read(self, place: tuple[Cells, int], start: Any) -> Any:
        return self.memory(place[0])[self._rows(place[1], start)]

    def _store(self, place: tuple[Cells, int], when: Any, value: Any, start: Any = 0) -> None:
        self.memory(place[0])[self._rows(place[1], start)] = np.where(when, value, self._read(place, start))

    def _table(self, data: tuple[bytes, int, int], row: Any) -> Any:
        content, width, column = data
        return np.frombuffer(content)[np.asarray(row).astype(int) * width + column]

    def _matmul(self, data: tuple, *args: Any) -> Any:
        rows, inner, columns, a_table, b_table = data
        given = np.array(np.broadcast_arrays(*args))
        lanes = given.shape[1:]

        def operand(table: bytes | None, items: np.ndarray, *shape: int) -> np.ndarray:
            return np.frombuffer(table).reshape(*shape, *[1] * len(lanes)) if table else items.reshape(*shape, *lanes)

        a = operand(a_table, given[: rows * inner], rows, inner)
        b = operand(b_table, given[-inner * columns :], inner, columns)
        total = np.zeros((rows, columns, *lanes))
        for k in range(inner):
            total = self.plain("fma", a[:, k, None], b[k], total)
        return total.reshape(rows * columns, *lanes)

    def _call(self, routine: Routine, *args: Any) -> Any:
        for row, value in zip(self.memory(routine.arguments), args, strict=True):
            row[...] = value
        self.execute(routine.procedure.body)
        return self.memory(routine.results).copy()

    def _exit(self, status: int, _when: Any, condition: Any) -> None:
        if np.any(condition):
            raise Exit(status)


_RULES: Mapping[str, Callable[..., Any]] = {
    "read": Interpreter._read,
    "store": Interpreter._store,
    "write": Interpreter._store,
    "table": Interpreter._table,
    "matmul": Interpreter._matmul,
    "call": Interpreter._call,
    "exit": Interpreter._exit,
    "copy": lambda self, data, value: value,
    "map": lambda self, op, *args: [self.plain(op, arg) for arg in args],
    "run": lambda self, procedure, when: self.execute(procedure.body),
}


def evaluate(values: list[Value], leaves: Reader | Mapping[Node, Any], is_exact: bool = False) -> list[Any]:
    """Compute a graph that has no effects.

    `leaves` gives each load and symbol, and may give other nodes, as a number or an array with one for each run.
    """
    interpreter, nodes = Interpreter(is_exact=is_exact), ancestors(values, known=() if callable(leaves) else leaves)
    interpreter.values = {n: leaves(*n.data) for n in nodes if not n.args} if callable(leaves) else dict(leaves)
    known = interpreter.values
    with np.errstate(all="ignore"):
        for node in nodes:
            if node in known:
                continue
            if node.op in ARITHMETIC:  # most are, and need little of the interpreter
                known[node] = interpreter.plain(node.op, *map(interpreter.value, node.args))
            else:
                interpreter.execute([node])
    return [interpreter.value(value) for value in values]
