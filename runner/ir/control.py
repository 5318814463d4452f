"""Procedures written as Python: arrays in memory, branches and loops, around traced NumPy.

    for _ in while_(lambda: abs(step.value) > 1e-9):
        with when(x.value > 0):
            ...

The Python runs once. Each store takes effect only in the lanes that the branches and loops around it have let in.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from operator import attrgetter
from typing import Any

import numpy as np

from .nodes import ALWAYS, PER_RUN, VARIES, Cells, Node, Value, read, store, symbol, write
from .operations import MARKERS, PLACES
from .procedures import Branch, Loop, Procedure, Routine, Statement, Sweep
from .simplify import apply, remade
from .tracing import Traced, as_traced, elements

MOST_UNROLLED = 6
"""A sweep over more indices than this stays a loop."""


class _Writer:
    """Puts nodes into statements when an effect first needs them."""

    def __init__(self) -> None:
        self.body: list[Statement] = []
        self.mask: Value = ALWAYS
        self.visible: set[Node] = set()
        self.contents: dict[Cells, dict[Value, Value]] = {}
        """What cells are known to hold, in the lanes that matter here."""
        self.unplaced: dict[Cells, list[Node]] = {}
        """Reads that must happen before their cells change."""

    def place(self, *values: Value) -> None:
        fresh, pending = [], list(values)
        while pending:
            value = pending.pop()
            if type(value) is Node and value not in self.visible:
                self.visible.add(value)
                pending += value.args
                if value.op not in PLACES:
                    fresh.append(value)
        assert not any(node.op == "symbol" or node.op in MARKERS for node in fresh)
        self.body += sorted(fresh, key=attrgetter("serial"))

    def place_reads(self, *changing: Cells) -> None:
        """Those of some cells, or of all."""
        for cells in changing or list(self.unplaced):
            self.place(*self.unplaced.pop(cells, ()))

    @contextmanager
    def nested(self, condition: Value = ALWAYS) -> Iterator[list[Statement]]:
        outer = self.body, self.mask, set(self.visible)
        self.body = []
        self.mask = condition if self.mask == ALWAYS else apply("and", self.mask, condition)
        yield self.body
        self.body, self.mask, self.visible = outer
        self.contents, self.unplaced = {}, {}


_writer: ContextVar[_Writer] = ContextVar("writer")


def _one(value: Any) -> Value:
    (item,) = elements(value)[0]
    return item


def _split(index: Any) -> tuple[Value, int]:
    """An offset that is kept apart costs no arithmetic."""
    start, offset = index if type(index) is tuple else (index, 0)
    start = _one(start)
    return (start, offset) if type(start) is Node else (start + offset, 0)


class Array:
    """Numbers in memory. An index lies within it. It is an int, a traced scalar, or the two of them to be added."""

    def __init__(
        self, size: int, fill: Any = 0.0, key: Hashable = None, dtype: type = float, is_shared: bool = False
    ) -> None:
        """One that `is_shared` holds the same in all lanes, and its stores ignore the mask."""
        self.cells, self.dtype = Cells(key, size, fill, VARIES | PER_RUN * (not is_shared)), np.dtype(dtype)

    @classmethod
    def on(cls, cells: Cells) -> "Array":
        array = cls(0)
        array.cells = cells
        return array

    def __len__(self) -> int:
        return self.cells.size

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        writer, (index, offset) = _writer.get(), _split(index)
        known = writer.contents.setdefault(self.cells, {})
        value = known.get(index)
        if value is None:
            if type(index) is float:
                value = known[index] = Node("copy", (self.cells.load(int(index)),))
            else:
                value = read(self.cells, index, offset)
            writer.unplaced.setdefault(self.cells, []).append(value)
        return Traced([value], (), self.dtype)

    def __setitem__(self, index: Any, value: Any) -> None:
        writer, (index, offset), value = _writer.get(), _split(index), _one(value)
        mask = writer.mask if self.cells.flags & PER_RUN else ALWAYS
        writer.place_reads(self.cells)
        if type(index) is Node:
            writer.place(write(mask, self.cells, index, offset, value))
            writer.contents.pop(self.cells, None)
        else:
            writer.place(store(mask, self.cells, int(index), value))
            writer.contents.setdefault(self.cells, {})[index] = value

    @property
    def items(self) -> list[Value]:
        return [each.items[0] for each in self]

    def assign(self, values: Iterable[Any]) -> None:
        """Copy another array, in a loop, or store values one by one."""
        if isinstance(values, Array):
            for index in each(len(self)):
                self[index] = values[index]
        else:
            for index, value in zip(range(len(self)), values, strict=True):
                self[index] = value

    def clear(self, value: float = 0.0) -> None:
        for index in each(len(self)):
            self[index] = value


class Scalar(Array):
    def __init__(self, fill: float = 0.0, key: Hashable = None, dtype: type = float, is_shared: bool = False) -> None:
        super().__init__(1, fill, key, dtype, is_shared)

    @property
    def value(self) -> Any:
        return self[0]

    @value.setter
    def value(self, value: Any) -> None:
        self[0] = value


class Table:
    """Constants that all lanes share."""

    def __init__(self, values: Any) -> None:
        self.values = np.asarray(values, dtype=float)
        self._content = self.values.tobytes()

    def __getitem__(self, index: Any) -> Any:
        index = _one(index)
        if type(index) is float:
            return self.values[int(index)]
        return Traced([Node("table", (index,), (self._content, 1, 0))], ())


def _truth(condition: Any) -> Value:
    return _one(as_traced(condition).astype(bool))


@contextmanager
def when(condition: Any) -> Iterator[None]:
    writer, condition = _writer.get(), _truth(condition)
    writer.place_reads()
    mask = remade("and", writer.mask, condition)
    writer.place(mask)
    with writer.nested() as body:
        writer.mask = mask
        yield
    if mask != 0:
        writer.body.append(Branch(() if type(mask) is not Node else (mask,), body))


def while_(test: Callable[[], Any]) -> Iterator[None]:
    """A loop that each lane leaves once its own test fails."""
    writer = _writer.get()
    writer.place_reads()
    writer.contents = {}
    with writer.nested() as statements:
        mask = writer.mask = remade("and", writer.mask, _truth(test()))
        writer.place(mask)
        writer.place_reads()
        writer.body = body = []
        yield
    writer.body.append(Loop(statements, mask, body))


def each(start: Any, stop: Any = None, most_unrolled: int = MOST_UNROLLED) -> Iterator[Any]:
    """Like `range`, between ends that are the same in all lanes."""
    writer = _writer.get()
    start, stop = (0.0, _one(start)) if stop is None else (_one(start), _one(stop))
    if type(start) is type(stop) is float and stop - start <= most_unrolled:
        yield from range(int(start), int(stop))
        return
    writer.place(start, stop)
    writer.place_reads()
    writer.contents = {}
    with writer.nested() as body:
        writer.visible.add(counter := symbol(flags=VARIES))
        yield Traced([counter], ())
    writer.body.append(Sweep(counter, start, stop, body))


def leave_if(condition: Any, status: int) -> None:
    """Return to Python, if a condition holds in any lane."""
    writer = _writer.get()
    writer.place(Node("exit", (ALWAYS, remade("and", writer.mask, _truth(condition))), status, VARIES))


def statements(write_body: Callable[[], object]) -> list[Statement]:
    token = _writer.set(writer := _Writer())
    try:
        write_body()
    finally:
        _writer.reset(token)
    return writer.body


def _name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "func", function).__name__.strip("_<>")


class Subroutine(Procedure):
    """A Python function as a procedure, compiled once however often it is called.

    If it `is_masked`, its stores keep to the caller's lanes. Otherwise it must only fill arrays that are read at once.
    """

    def __init__(
        self, write_body: Callable[[], object], is_masked: bool = True, is_deferred: bool = False, lanes: int = 1
    ) -> None:
        self._mask = Cells(None) if is_masked else None

        def masked_body() -> None:
            if self._mask:
                writer = _writer.get()
                writer.mask = apply("ne", self._mask.load(), 0.0)
                writer.place(writer.mask)
            write_body()

        super().__init__(_name_of(write_body), lambda: statements(masked_body), is_deferred, lanes)

    def __call__(self) -> None:
        writer = _writer.get()
        writer.place_reads()
        if self._mask:
            writer.place(store(ALWAYS, self._mask, 0, writer.mask))
        writer.place(Node("run", (ALWAYS,), self, VARIES))
        writer.contents = {}


def routine(compute: Callable[..., Sequence[Any]], arguments: int, results: int) -> Callable[..., list[Value]]:
    """A Python function of traced scalars, with loops inside, as a function that graphs can call."""
    given, found = Array(arguments), Array(results)
    procedure = Procedure(_name_of(compute), lambda: statements(lambda: found.assign(compute(*given))))
    data = Routine(procedure, given.cells, found.cells)

    def call(*values: Value) -> list[Value]:
        node = Node("call", values, data, VARIES | PER_RUN)
        return [Node("item", (node,), index) for index in range(results)]

    return call
