"""Traced versions of NumPy's ufuncs. Each takes traced arrays, and its caller gives the result its type."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from ....common.budget import spend
from ..nodes import VARIES, Node, Value
from ..operations import C_LIBRARY
from ..simplify import apply
from .arrays import UFUNCS, Traced, common_type, elementwise
from .types import Untraceable, exact_integer

LOOPED = ("sin", "cos", "exp", "log", "tanh")
"""Functions that run as one SIMD loop over a vector of at least `FEWEST_LOOPED` signals."""
FEWEST_LOOPED = 12


def _op(name: str) -> Callable[..., Any]:
    return partial(elementwise, partial(apply, name))


def select(condition: Any, if_true: Any, if_false: Any) -> Any:
    chosen = _op("select")(condition, if_true, if_false)
    chosen.dtype = common_type(if_true, if_false)
    return chosen


def _looped(name: str, array: Traced) -> Any:
    if sum(type(item) is Node and item.flags & VARIES for item in array.items) < FEWEST_LOOPED:
        return _op(name)(array)
    return Traced(unpack(Node("map", tuple(array.items), name), array.size), array.shape)


def unpack(array: Node, count: int) -> list[Value]:
    """The elements of an operation that gives a whole array."""
    spend(count)
    return [Node("item", (array,), index) for index in range(count)]


def _power(base: Value, exponent: Value) -> Value:
    if exponent == 0.5:
        return apply("sqrt", base)
    if exponent in (1, 2, 3, 4):
        return reduce(partial(apply, "mul"), [base] * int(exponent))
    return apply("div", 1.0, _power(base, -exponent)) if exponent in (-1, -2) else apply("pow", base, exponent)


def _integer_power(base: Value, exponent: Value) -> Value:
    """NumPy refuses a negative exponent, which may only turn up during a run."""
    return apply("select", apply("lt", exponent, 0.0), np.nan, exact_integer(_power(base, exponent)))


def _divided(a: Any, b: Any) -> tuple[Any, Any]:
    """Python's quotient and remainder."""
    a, b = a.astype(float), b.astype(float)
    rest = _op("fmod")(a, b)
    is_across = (rest != 0) & ((rest < 0) != (b < 0))
    quotient = np.rint((a - rest) / b) - is_across
    quotient = select(b == 0, a / b, select(quotient == 0, np.copysign(0.0, a / b), quotient))
    return quotient, select(is_across, rest + b, select(rest == 0, np.copysign(0.0, b), rest))


def _whole(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: elementwise(exact_integer, function(*operands))


def _whole_division(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: select(b == 0, 0.0, function(a, b) + 0.0)


def _on_bits(*_operands: Any) -> Any:
    raise Untraceable("it works on the bits of a whole number (use // and %, or compare it to get a truth)")


def _xor(a: Any, b: Any) -> Any:
    return _op("not")(a) != _op("not")(b)


def _cosine_of(sine: Any) -> Any:
    return np.sqrt((1.0 - sine) * (1.0 + sine))


_BITWISE = {"bitwise_and": _op("and"), "bitwise_or": _op("or"), "bitwise_xor": _xor, "invert": _op("not")}
UFUNCS.update(
    {
        **{name: _op(name) for name in ("add", "sqrt", "floor", "ceil", "rint", "trunc", "copysign", "hypot")},
        **{getattr(np, name).__name__: _op(name) for name in (*C_LIBRARY, "atan2")},
        **{name: partial(_looped, name) for name in LOOPED},
        "subtract": _op("sub"),
        "multiply": _op("mul"),
        "divide": _op("div"),
        "negative": _op("neg"),
        "positive": Traced.copy,
        "conjugate": Traced.copy,
        "absolute": _op("abs"),
        "fabs": _op("abs"),
        "minimum": _op("min"),
        "maximum": _op("max"),
        "less": _op("lt"),
        "less_equal": _op("le"),
        "greater": lambda a, b: _op("lt")(b, a),
        "greater_equal": lambda a, b: _op("le")(b, a),
        "equal": _op("eq"),
        "not_equal": _op("ne"),
        "logical_and": _op("and"),
        "logical_or": _op("or"),
        "logical_xor": _xor,
        "logical_not": _op("not"),
        "power": partial(elementwise, _power),
        "floor_divide": lambda a, b: _divided(a, b)[0],
        "remainder": lambda a, b: _divided(a, b)[1],
        "square": lambda a: a * a,
        "reciprocal": lambda a: 1 / a,
        "exp2": lambda a: 2.0**a,
        "sign": lambda a: select(a > 0, 1.0, select(a < 0, -1.0, select(a != a, np.nan, 0.0))),
        "heaviside": lambda a, at_zero: select(a == 0, at_zero, (np.sign(a * 1.0) + 1) / 2),
        "tan": lambda a: np.sin(a) / np.cos(a),
        "arctan": lambda a: np.arctan2(a, 1.0),
        "arcsin": lambda a: np.arctan2(a, _cosine_of(a)),
        "arccos": lambda a: np.arctan2(_cosine_of(a), a),
        "isnan": lambda a: a != a,
        "isinf": lambda a: abs(a) == np.inf,
        "isfinite": lambda a: abs(a) < np.inf,
        "fmin": lambda a, b: select((a < b) | (b != b), a, b),
        "fmax": lambda a, b: select((b < a) | (b != b), a, b),
        **dict.fromkeys(("radians", "deg2rad"), lambda a: a * (np.pi / 180)),
        **dict.fromkeys(("degrees", "rad2deg"), lambda a: a * (180 / np.pi)),
        # Truths
        **{(name, "b"): function for name, function in _BITWISE.items()},
        **{(name, "b"): _op("or") for name in ("add", "maximum")},
        **{(name, "b"): _op("and") for name in ("multiply", "minimum")},
        # Integers
        **{(name, "i"): _on_bits for name in (*_BITWISE, "reciprocal")},
        ("add", "i"): _whole(_op("add")),
        ("subtract", "i"): _whole(_op("sub")),
        ("multiply", "i"): _whole(_op("mul")),
        ("negative", "i"): lambda a: 0 - a,
        ("power", "i"): partial(elementwise, _integer_power),
        ("fmod", "i"): _whole_division(_op("fmod")),
        ("floor_divide", "i"): _whole_division(lambda a, b: _divided(a, b)[0]),
        ("remainder", "i"): _whole_division(lambda a, b: _divided(a, b)[1]),
    }
)
