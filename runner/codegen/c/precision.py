"""Which values are floats and which doubles, and how their constants are written."""

from collections.abc import Iterable

import numpy as np

from ...ir.nodes import PER_RUN, VARIES, Cells, Node, Value, ancestors, variables_in
from ...ir.operations import Type
from ...model.noise import RUN

DOUBLE, FLOAT, BOOL = "double", "float", "bool"
_KEEP_MAGNITUDE = frozenset(
    {"add", "sub", "mul", "div", "fma", "neg", "abs", "min", "max", "floor", "ceil", "rint", "trunc", "fmod", "select"}
) | {"copy"}
_ORDERINGS = frozenset({"lt", "le"})
_JOININGS = frozenset({"add", "sub", "mul", "div", "fma", "fmod"})
_SINGLE = np.finfo(np.float32)


def _is_count(cells: Cells) -> bool:
    return cells is RUN or not cells.flags & PER_RUN or (isinstance(cells.key, tuple) and cells.key[0] == "seen")


class Precision:
    """In float32, signals are floats. Counts of ticks stay doubles, which hold them exactly, and so does whatever is
    computed from a count until it has been compared, looked up, stored or put through a function such as `sin`.

    A parameter that may be a time stays a double too: as a float, 0.3 s would come after the tick at 0.3 s.
    """

    def __init__(self, is_single: bool) -> None:
        self.real = FLOAT if is_single else DOUBLE
        self._counts: dict[Node, bool] = {}
        self._times: set[Cells] = set()
        self._from_times: set[Node] = set()
        """What is computed from those once, and not at each tick."""

    def find_times(self, results: Iterable[Node]) -> None:
        """They meet a count, or give a threshold less a tolerance, as a timer's number of samples is."""
        nodes = ancestors(results) if self.real == FLOAT else []
        for node in (each for each in nodes if each.flags & VARIES):
            fixed = [arg for arg in node.args if type(arg) is Node and not arg.flags & VARIES]
            if node.op in _ORDERINGS | _JOININGS and any(map(self._holds_count, node.args)):
                self._times.update(variables_in(fixed))
            elif node.op in _ORDERINGS:
                self._times.update(variables_in(each for each in fixed if each.op == "sub"))
        for node in (each for each in nodes if not each.flags & VARIES):
            if node.data[0] in self._times if node.op == "load" else not self._from_times.isdisjoint(node.args):
                self._from_times.add(node)

    def of_cells(self, cells: Cells) -> str:
        return DOUBLE if _is_count(cells) or cells in self._times else self.real

    def _holds_count(self, value: Value) -> bool:
        if type(value) is not Node:
            return False
        for node in () if value in self._counts else ancestors([value], known=self._counts):
            if node.op in ("load", "after", "read"):
                self._counts[node] = _is_count(node.data[0])
            elif node not in self._counts:
                args = node.args[node.op == "select" :] if node.op in _KEEP_MAGNITUDE else ()
                is_noise = node.type is Type.WORD or node.op == "bits"
                self._counts[node] = is_noise or any(self._counts.get(arg) for arg in args)
        return self._counts[value]

    def working(self, node: Node) -> str:
        """The type in which a node is computed."""
        if self.real == DOUBLE or node.type is Type.ARRAY or node.op == "item":
            return self.real
        if node.op in ("load", "after", "read"):
            return self.of_cells(node.data[0])
        args = () if node.op == "table" else node.args[node.op == "select" :]
        is_wide = not node.flags & PER_RUN or node.type is Type.WORD or any(map(self._holds_count, args))
        return DOUBLE if is_wide or node in self._from_times else FLOAT


def literal(value: float, kind: str) -> str:
    """In a float, a number that is too large or too small becomes the nearest that is neither infinite nor zero."""
    if kind == BOOL:
        return "true" if value else "false"
    if not np.isfinite(value):
        return "NAN" if np.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
    if kind == DOUBLE:
        return repr(float(value))
    size = min(max(abs(float(value)), float(_SINGLE.tiny)), float(_SINGLE.max)) if value else 0.0
    return f"{np.float32(np.copysign(size, value))!s}f"
