"""Which values are floats and which doubles, and how their constants are written."""

import numpy as np

from ...ir.nodes import PER_RUN, Cells, Node, Value, ancestors
from ...ir.operations import Type
from ...model.noise import RUN

DOUBLE, FLOAT, BOOL = "double", "float", "bool"
_KEEP_MAGNITUDE = frozenset(
    {"add", "sub", "mul", "div", "fma", "neg", "abs", "min", "max", "floor", "ceil", "rint", "trunc", "fmod", "select"}
) | {"copy"}
_SINGLE = np.finfo(np.float32)


class Precision:
    """In float32, signals are floats. Counts of ticks stay doubles, which hold them exactly, and so does whatever is
    computed from a count until it has been compared, looked up, stored or put through a function such as `sin`.
    """

    def __init__(self, is_single: bool) -> None:
        self.real = FLOAT if is_single else DOUBLE
        self._counts: dict[Node, bool] = {}

    def of_cells(self, cells: Cells) -> str:
        is_count = cells is RUN or (isinstance(cells.key, tuple) and cells.key[0] == "seen")
        return DOUBLE if is_count or not cells.flags & PER_RUN else self.real

    def _holds_count(self, value: Value) -> bool:
        if type(value) is not Node:
            return False
        for node in () if value in self._counts else ancestors([value], known=self._counts):
            if node.op in ("load", "after", "read"):
                self._counts[node] = self.of_cells(node.data[0]) == DOUBLE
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
        return DOUBLE if is_wide else FLOAT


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
