"""The tracer's graph as CasADi expressions, which CasADi can differentiate."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import casadi as ca
import numpy as np

from ..ir.nodes import Node, Value, ancestors
from ..ir.operations import ARITHMETIC as NUMPY_OPS
from ..ir.simplify import apply
from .frozen import Untreatable

MOST_ROWS = 10_000
MOST_PRODUCTS = 100_000
_LONG_ROW = 40


def _equal(a: Any, b: Any) -> Any:
    # `x == x` is the test for NaN, and CasADi would fold it to true.
    return ca.fabs(a) < np.inf if a is b else ca.eq(a, b)


def _first_if_ordered(a: Any, b: Any, low: Any, high: Any) -> Any:
    """NaN passes, and a signal that is exactly on a limit keeps its whole slope: CasADi's own fmin does neither."""
    return ca.if_else(low <= high, a, ca.if_else(high < low, b, a + b))


_OPS: Mapping[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "lt", "le")},
    **{name: getattr(ca, name) for name in ("sqrt", "floor", "ceil", "copysign", "exp", "log", "expm1", "log1p")},
    **{name: getattr(ca, name) for name in ("sin", "cos", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
    "div": operator.truediv,
    "fma": lambda a, b, c: a * b + c,
    "min": lambda a, b: _first_if_ordered(a, b, a, b),
    "max": lambda a, b: _first_if_ordered(a, b, b, a),
    "eq": _equal,
    "ne": lambda a, b: ca.logic_not(_equal(a, b)),
    "and": ca.logic_and,
    "or": ca.logic_or,
    "not": ca.logic_not,
    "select": ca.if_else,
    "abs": ca.fabs,
    "rint": lambda a: ca.floor(a + 0.5) - ca.eq(ca.fmod(ca.fabs(a - 0.5), 2), 0),
    "trunc": lambda a: ca.sign(a) * ca.floor(ca.fabs(a)),
    "pow": ca.power,
    "fmod": ca.fmod,
    "hypot": ca.hypot,
    "log2": lambda a: ca.log(a) / np.log(2),
    "log10": ca.log10,
    "cbrt": lambda a: ca.sign(a) * ca.fabs(a) ** (1 / 3),
}


def column(items: Iterable[Any]) -> Any:
    return ca.vertcat(ca.SX(0, 1), *items)


def jacobian(values: Any, symbols: Any) -> Any:
    """Only forward differentiation keeps NaN in a branch that is not taken out of the result. But it makes a pass for
    each symbol, so the long linear rows of a large matrix are differentiated backwards, in one pass each.
    """
    long = np.flatnonzero(np.diff(ca.jacobian_sparsity(values, symbols).T.colind()) > _LONG_ROW).tolist()
    is_curved = ca.which_depends(values[long], symbols, 2, True) if long else []
    backwards, others = [row for row, curved in zip(long, is_curved, strict=True) if not curved], ca.SX(values)
    for row in backwards:
        others[row] = 0
    slopes = ca.jacobian(others, symbols, {"allow_reverse": False})
    if backwards:
        slopes[backwards, :] = ca.vertcat(*(ca.jacobian(values[row], symbols) for row in backwards))
    return slopes


def dependence(values: Any, symbols: Any) -> np.ndarray:
    """Which values are computed from which symbols."""
    return _filled(ca.jacobian_sparsity(values, symbols))


def has_slope(values: Any, symbols: Any) -> np.ndarray:
    """Likewise, but a comparison or a rounding passes nothing on."""
    return _filled(ca.sparsify(jacobian(values, symbols)).sparsity())


def _filled(pattern: Any) -> np.ndarray:
    return ca.DM(pattern, 1).full().reshape(pattern.shape) != 0


def check_size(values: Iterable[Value]) -> None:
    """Refuse the loops and tables that are too long to write out."""
    for node in ancestors(values):
        if node.op == "matmul" and np.prod(node.data[:3]) > MOST_PRODUCTS:
            raise Untreatable(f"it holds a matrix product of more than {MOST_PRODUCTS:,} multiplications")
        if node.op == "table" and len(_table(node)) > MOST_ROWS and any(map(_is_signal, ancestors(node.args))):
            raise Untreatable(f"it looks up a table of more than {MOST_ROWS:,} rows")


def _is_signal(node: Node) -> bool:
    return node.op in ("wire", "past")


def _table(node: Node) -> np.ndarray:
    content, width, place = node.data
    return np.frombuffer(content)[place::width]


def _is_sum_of_squares(value: Value) -> bool:
    pending = [value]
    while pending:
        if (node := pending.pop()) == 0:
            continue
        if type(node) is not Node or not (node.op == "add" or (node.op in ("mul", "fma") and _is_square(node))):
            return False
        pending += node.args if node.op == "add" else node.args[2:]
    return True


def _is_square(node: Node) -> bool:
    return node.args[0] is node.args[1]


class Translator:
    """`known` gives the symbols, and `leaf` any other node that has no arguments. Constants stay floats."""

    def __init__(self, known: Mapping[Node, Any], leaf: Callable[[Node], Any], limits: bool = True) -> None:
        self.known, self._leaf, self._limits = dict(known), leaf, limits

    def __call__(self, values: list[Value]) -> list[Any]:
        for node in ancestors(values):
            if node not in self.known:
                self.known[node] = self._translated(node, [self.known.get(arg, arg) for arg in node.args])
        return [self.known.get(value, value) for value in values]

    def _translated(self, node: Node, args: list[Any]) -> Any:
        if node.op in ("min", "max") and not self._limits and not isinstance(args[1], ca.SX):
            return args[0]
        if node.op == "sqrt" and isinstance(args[0], ca.SX) and _is_sum_of_squares(node.args[0]):
            # Like abs, a norm has no slope at zero. That makes the drag |v| v come out right at rest.
            return ca.if_else(ca.eq(args[0], 0), 0.0, ca.sqrt(args[0]))
        if node.op in NUMPY_OPS:
            return _operation(node.op, args)
        if node.op == "map":
            return [_operation(node.data, [arg]) for arg in args]
        if node.op == "item":
            return args[0][node.data]
        if node.op == "matmul":
            return _product(args, *node.data)
        if node.op == "table":
            return _entry(_table(node), args[0])
        return self._leaf(node)


def _operation(op: str, args: list[Any]) -> Any:
    return _OPS[op](*args) if any(isinstance(arg, ca.SX) for arg in args) else apply(op, *args)


def _entry(table: np.ndarray, index: Any) -> Any:
    if not isinstance(index, ca.SX):
        return float(table[int(index)])
    return ca.sum1(ca.if_else(ca.eq(index, ca.DM(np.arange(len(table)))), ca.DM(table), 0.0))


def _product(args: list[Any], rows: int, inner: int, columns: int, left: bytes | None, right: bytes | None) -> list:
    # CasADi fills a matrix column by column, so both operands arrive transposed.
    a = column(args[: rows * inner]) if left is None else ca.DM(np.frombuffer(left))
    b = column(args[-inner * columns :]) if right is None else ca.DM(np.frombuffer(right))
    return ca.vertsplit(ca.vec(ca.mtimes(ca.reshape(b, columns, inner), ca.reshape(a, inner, rows))))
