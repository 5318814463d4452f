"""The one table of operations: for each, its arity, its type, its meaning in NumPy and its derivative."""

from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

import numpy as np


class Type(Enum):
    """What an operation gives. Whatever its type, a value is stored as a float, and a truth as 1 or 0."""

    REAL = "real"
    INTEGER = "integer"
    TRUTH = "truth"
    WORD = "word"
    """The 64 bits of a random number."""
    ARRAY = "array"
    """Several reals, which `item` takes apart."""
    EFFECT = "effect"


class Operation(NamedTuple):
    arity: int | None
    """None where it varies."""
    type: Type
    meaning: Callable[..., Any] | None = None
    """The NumPy function of the arguments, for arithmetic. The interpreter defines the other operations."""
    partials: Callable[..., tuple] | None = None
    """From the result and the arguments, the slope in each argument. None is no slope at all, and a truth passes the
    argument's own slope on where it holds, so that NaN in a branch that is not taken does no harm."""


GOLDEN_GAMMA = 0x9E3779B97F4A7C15
SPLITMIX_ROUNDS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
ONE_BITS = 0x3FF << 52


def _word(value: Any) -> Any:
    return np.asarray(value, dtype=float).view(np.uint64)


def _float(word: Any) -> Any:
    return np.asarray(word).view(float)


def _mix(key: Any, counter: Any) -> Any:
    word = _word(key) + _word(counter)
    for shift, factor in SPLITMIX_ROUNDS:
        word = (word ^ word >> shift) * factor
    return _float(word ^ word >> 31)


def _bits(word: Any, start: float, count: float) -> Any:
    """Some of a word's bits, as the leading bits of a fraction between 1 and 2."""
    return _float(_word(word) << int(start) >> int(64 - count) << int(52 - count) | ONE_BITS)


def _real(meaning: Callable[..., Any], arity: int, partials: Callable[..., tuple] | None = None) -> Operation:
    return Operation(arity, Type.REAL, meaning, partials)


def _unary(meaning: Callable[..., Any], slope: Callable[[Any, Any], Any]) -> Operation:
    return _real(meaning, 1, lambda y, a: (slope(y, a),))


def _over_square(a: Any, b: Any) -> Any:
    return a / np.hypot(a, b) / np.hypot(a, b)  # the square itself may not fit a float


def _of_power(y: Any, a: Any, b: Any) -> tuple[Any, Any]:
    return np.where(b == 0, 0.0, b * a ** (b - 1)), np.where(y == 0, 0.0, y * np.log(a))


def _cosine(part: Any, length: Any) -> Any:
    """Like `abs`, a length has no slope at zero. That makes the drag |v| v come out right at rest."""
    return np.where(length == 0, 0.0, part / length)


ARITHMETIC: dict[str, Operation] = {
    "add": _real(np.add, 2, lambda y, a, b: (1.0, 1.0)),
    "sub": _real(np.subtract, 2, lambda y, a, b: (1.0, -1.0)),
    "mul": _real(np.multiply, 2, lambda y, a, b: (b, a)),
    "div": _real(np.divide, 2, lambda y, a, b: (1 / b, -y / b)),
    "fma": _real(lambda a, b, c: np.multiply(a, b) + c, 3, lambda y, a, b, c: (b, a, 1.0)),
    "neg": _unary(np.negative, lambda y, a: -1.0),
    "abs": _unary(np.abs, lambda y, a: np.sign(a)),
    "sqrt": _unary(np.sqrt, lambda y, a: 0.5 / y),
    "copysign": _real(np.copysign, 2, lambda y, a, b: (np.sign(a) * np.copysign(1.0, b), None)),
    # A signal that is exactly on a limit keeps its whole slope.
    "min": _real(np.minimum, 2, lambda y, a, b: (~(b < a), ~(a <= b))),
    "max": _real(np.maximum, 2, lambda y, a, b: (~(a < b), ~(b <= a))),
    "select": _real(np.where, 3, lambda y, test, a, b: (None, test != 0, test == 0)),
    **{name: Operation(1, Type.INTEGER, getattr(np, name)) for name in ("floor", "ceil", "rint", "trunc")},
    "lt": Operation(2, Type.TRUTH, np.less),
    "le": Operation(2, Type.TRUTH, np.less_equal),
    "eq": Operation(2, Type.TRUTH, np.equal),
    "ne": Operation(2, Type.TRUTH, np.not_equal),
    "and": Operation(2, Type.TRUTH, np.logical_and),
    "or": Operation(2, Type.TRUTH, np.logical_or),
    "not": Operation(1, Type.TRUTH, np.logical_not),
    # These are polynomials in the others: see elementary.py.
    "sin": _unary(np.sin, lambda y, a: np.cos(a)),
    "cos": _unary(np.cos, lambda y, a: -np.sin(a)),
    "exp": _unary(np.exp, lambda y, a: y),
    "log": _unary(np.log, lambda y, a: 1 / a),
    "tanh": _unary(np.tanh, lambda y, a: 1 - y * y),
    "atan2": _real(np.arctan2, 2, lambda y, a, b: (_over_square(b, a), -_over_square(a, b))),
    "hypot": _real(np.hypot, 2, lambda y, a, b: (_cosine(a, y), _cosine(b, y))),
    # The C library computes these.
    "pow": _real(np.power, 2, _of_power),
    "fmod": _real(np.fmod, 2, lambda y, a, b: (1.0, np.rint((y - a) / b))),
    "sinh": _unary(np.sinh, lambda y, a: np.cosh(a)),
    "cosh": _unary(np.cosh, lambda y, a: np.sinh(a)),
    "asinh": _unary(np.arcsinh, lambda y, a: 1 / np.hypot(a, 1.0)),
    "acosh": _unary(np.arccosh, lambda y, a: 1 / np.sqrt((a - 1) * (a + 1))),
    "atanh": _unary(np.arctanh, lambda y, a: 1 / ((1 - a) * (1 + a))),
    "expm1": _unary(np.expm1, lambda y, a: np.exp(a)),
    "log1p": _unary(np.log1p, lambda y, a: 1 / (1 + a)),
    "log2": _unary(np.log2, lambda y, a: 1 / (a * np.log(2))),
    "log10": _unary(np.log10, lambda y, a: 1 / (a * np.log(10))),
    "cbrt": _unary(np.cbrt, lambda y, a: 1 / (3 * y * y)),
    # These work on a float's bits.
    "power_of_two": _real(lambda n: _float(_word(n + (2.0**52 + 1023)) << 52), 1),
    "mantissa": _real(lambda a: _float(_word(a) & 2**52 - 1 | ONE_BITS), 1),
    "exponent": Operation(1, Type.INTEGER, lambda a: _word(a) >> 52),
    "weyl": Operation(1, Type.WORD, lambda n: _float(_word(n + 2.0**52) * GOLDEN_GAMMA)),
    "mix": Operation(2, Type.WORD, _mix),
    "bits": _real(_bits, 3),
}
"""The operations that depend on their arguments alone, one number each."""

C_LIBRARY = ("pow", "fmod", "sinh", "cosh", "asinh", "acosh", "atanh", "expm1", "log1p", "log2", "log10", "cbrt")

MARKERS: dict[str, Operation] = {
    # A signal as it is at the tick, and stays until the next.
    "sample": _unary(np.positive, lambda y, a: 1.0),
    # A signal at the tick, and what continuous states feel of it between ticks.
    "edge": _real(lambda at_tick, between: at_tick, 2, lambda y, a, b: (1.0, None)),
    # What a value stands for, such as a random draw, for tools that read the graph. The node's data says.
    "label": _unary(np.positive, lambda y, a: 1.0),
}
"""Each has the value of its first argument, and is gone before code is written."""

OPERATIONS: dict[str, Operation] = {
    **ARITHMETIC,
    **MARKERS,
    # Each of these stands for whatever is put in its place.
    "symbol": Operation(0, Type.REAL),  # a function's parameter, or the counter of a sweep
    "wire": Operation(0, Type.REAL),  # one number of a signal, before linking. Data: the block and its port
    "at_tick": Operation(0, Type.REAL),  # a sample of the value in its data, which may be computed from this node
    # Memory. Data: cells and an offset.
    "load": Operation(0, Type.REAL),
    "read": Operation(1, Type.REAL),  # at a further offset that is computed
    "after": Operation(1, Type.REAL),  # once an effect has happened
    "copy": _unary(np.positive, lambda y, a: 1.0)._replace(meaning=None),  # of a load, kept from later stores
    "table": Operation(1, Type.REAL),  # a constant table's entry. Data: its bytes, its width and a column
    # Whole arrays, whose code does not grow with their size.
    "matmul": Operation(None, Type.ARRAY),  # data: the three sizes, and each operand's bytes if it is constant
    "map": Operation(None, Type.ARRAY),  # data: the operation that each argument goes through
    "call": Operation(None, Type.ARRAY),  # data: a Routine
    "item": Operation(1, Type.REAL),  # data: the index
    # An effect happens in the lanes where its first argument holds. It is only ever run if there is such a lane.
    "store": Operation(2, Type.EFFECT),
    "write": Operation(3, Type.EFFECT),  # at a further offset that is computed
    "run": Operation(1, Type.EFFECT),  # data: a Procedure
    "python": Operation(None, Type.EFFECT),  # a call to the outside. Data: a block's path and a method
    "exit": Operation(2, Type.EFFECT),  # returns to Python if its second argument holds in any lane. Data: a status
}

TRUTHS = frozenset(name for name, each in OPERATIONS.items() if each.type is Type.TRUTH)
EFFECTS = frozenset(name for name, each in OPERATIONS.items() if each.type is Type.EFFECT)
PLACES = frozenset({"load", "after", "item"})
"""Nodes that are only a place in memory, and are read where they are used."""
IN_CELLS = frozenset({"load", "after", "read", "store", "write"})
"""Nodes whose data are some cells and an offset in them."""
