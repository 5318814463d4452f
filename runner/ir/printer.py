"""The intermediate form as text, for people and for telling two graphs apart."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any

from .nodes import Cells, Node, Value, ancestors
from .operations import Type
from .procedures import Branch, Loop, Procedure, Routine, Statement, Sweep, with_callees


class _Printer:
    def __init__(self) -> None:
        self.names: dict[Node, str] = {}
        self._numbers: dict[Any, int] = {}

    def _data(self, data: Any) -> str:
        match data:
            case Routine(procedure) | (Procedure() as procedure):
                return f"{procedure.name}#{self._numbers.setdefault(procedure, len(self._numbers))}"
            case Cells(key=None):
                return f"cells#{self._numbers.setdefault(data, len(self._numbers))}"
            case Cells():
                return self._data(data.key)
            case bytes():
                return f"table:{blake2b(data, digest_size=16).hexdigest()}"
            case tuple():
                return f"({', '.join(map(self._data, data))})"
            case frozenset():
                return f"{{{', '.join(sorted(map(self._data, data)))}}}"
            case Node():
                return self.names.get(data, data.op)
        return str(getattr(data, "path", data))

    def value(self, value: Value) -> str:
        if type(value) is not Node:
            return repr(value)
        return self.names.get(value) or f"[{self._operation(value)}]"

    def _operation(self, node: Node) -> str:
        data = [] if node.data is None else [self._data(node.data)]
        return " ".join([node.op, *data, *map(self.value, node.args)])

    def _name(self, node: Node) -> str:
        return self.names.setdefault(node, f"%{len(self.names)}")

    def lines(self, statements: Iterable[Statement], indent: str = "") -> Iterator[str]:
        inner = indent + "  "
        for each in statements:
            match each:
                case Branch((), body):
                    yield from self.lines(body, indent)
                case Branch(conditions, body):
                    yield f"{indent}if {' or '.join(map(self.value, conditions))}:"
                    yield from self.lines(body, inner)
                case Loop(test, condition, body):
                    yield from (f"{indent}loop:", *self.lines(test, inner))
                    yield from (f"{inner}leave unless {self.value(condition)}", *self.lines(body, inner))
                case Sweep(counter, start, stop, body):
                    yield f"{indent}for {self._name(counter)} from {self.value(start)} to {self.value(stop)}:"
                    yield from self.lines(body, inner)
                case Node():
                    text = self._operation(each)
                    name = self._name(each)
                    yield indent + (text if each.type is Type.EFFECT else f"{name}: {each.type.value} = {text}")


def graph_text(results: Iterable[Value]) -> str:
    printer, results = _Printer(), list(results)
    return "\n".join([*printer.lines(ancestors(results)), f"return {' '.join(map(printer.value, results))}"])


def procedure_text(*procedures: Procedure) -> str:
    """Some procedures and those that they call."""
    printer, lines = _Printer(), []
    for each in with_callees(procedures):
        is_shown = each in procedures or not each.is_deferred
        lines += [f"{printer._data(each)}:", *(printer.lines(each.body, "  ") if is_shown else ["  deferred"])]
    return "\n".join(lines)
