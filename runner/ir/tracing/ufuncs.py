"""Traced versions of NumPy's ufuncs."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from ....common.budget import spend
from ..nodes import LIBM, TRUTHS, VARIES, Node, Value, apply, is_truth
from .arrays import UFUNCS, Traced, Untraceable, elements, elementwise

LOOPED = ("sin", "cos", "exp", "log", "tanh")
"""Functions that run as one SIMD loop over a vector of at least `FEWEST_LOOPED` signals."""
FEWEST_LOOPED = 12


def _op(name: str) -> Callable[..., Any]:
    return partial(elementwise, partial(apply, name))


def _choose(condition: Value, if_true: Value, if_false: Value) -> Value:
    chosen = apply("select", condition, if_true, if_false)
    return chosen if is_truth(if_true) and is_truth(if_false) else _number(chosen)


select = partial(elementwise, _choose)


def _number(value: Value) -> Value:
    """A truth value as 1 or 0, which add up where truth values do not."""
    return Node("select", (value, 1.0, 0.0)) if type(value) is Node and value.op in TRUTHS else value


def _arithmetic(op: str, of_truths: str = "") -> Callable[..., Any]:
    """An operation that gives a number, even where it simplifies to an operand, as `1 * (u > 0)` does.

    `of_truths` is what NumPy does in its place for two booleans.
    """

    def scalar(a: Value, b: Value) -> Value:
        if type(a) is type(b) is Node:
            return Node(of_truths if of_truths and a.op in TRUTHS and b.op in TRUTHS else op, (a, b))
        return _number(apply(op, a, b))

    return partial(elementwise, scalar)


def _on_truths(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*operands: Any) -> Any:
        if any(type(item) is float and item not in (0, 1) for each in operands for item in elements(each)[0]):
            raise Untraceable("it works on the bits of a whole number (use // and %)")
        return function(*operands)

    return checked


def _xor(a: Any, b: Any) -> Any:
    return _op("not")(a) != _op("not")(b)


def _looped(name: str, array: Any) -> Any:
    items, shape = elements(array)
    if sum(type(item) is Node and item.flags & VARIES for item in items) < FEWEST_LOOPED:
        return _op(name)(array)
    return Traced(unpack(Node("map", tuple(items), name), len(items)), shape)


def unpack(array: Node, count: int) -> list[Value]:
    """The elements of an operation that gives a whole array."""
    spend(count)
    return [Node("item", (array,), index) for index in range(count)]


def _power(base: Value, exponent: Value) -> Value:
    if exponent == 0.5:
        return apply("sqrt", base)
    if exponent in (1, 2, 3, 4):
        return reduce(partial(apply, "mul"), [_number(base)] * int(exponent))
    return apply("div", 1.0, _power(base, -exponent)) if exponent in (-1, -2) else apply("pow", base, exponent)


def _remainder(a: Any, b: Any) -> Any:
    rest = _op("fmod")(a, b)
    return select((rest != 0) & ((rest < 0) != _op("lt")(b, 0.0)), rest + b, rest)


def _cosine_of(sine: Any) -> Any:
    return np.sqrt((1 - sine) * (1 + sine))


UFUNCS.update(
    {
        **{name: _op(name) for name in ("sqrt", "floor", "ceil", "rint", "trunc", "copysign")},
        **{getattr(np, name).__name__: _op(name) for name in (*LIBM, "atan2")},
        **{name: partial(_looped, name) for name in LOOPED},
        "add": _arithmetic("add", "or"),
        "subtract": _arithmetic("sub"),
        "multiply": _arithmetic("mul", "and"),
        "divide": _arithmetic("div"),
        "negative": _op("neg"),
        "positive": Traced.copy,
        "conjugate": Traced.copy,
        "absolute": _op("abs"),
        "fabs": _op("abs"),
        "minimum": _arithmetic("min", "and"),
        "maximum": _arithmetic("max", "or"),
        "less": _op("lt"),
        "less_equal": _op("le"),
        "greater": lambda a, b: _op("lt")(b, a),
        "greater_equal": lambda a, b: _op("le")(b, a),
        "equal": _op("eq"),
        "not_equal": _op("ne"),
        "logical_and": _op("and"),
        "logical_or": _op("or"),
        "logical_xor": _xor,
        "bitwise_and": _on_truths(_op("and")),
        "bitwise_or": _on_truths(_op("or")),
        "bitwise_xor": _on_truths(_xor),
        **dict.fromkeys(("logical_not", "invert"), _op("not")),
        "power": partial(elementwise, _power),
        "remainder": _remainder,
        "floor_divide": lambda a, b: select(b == 0, UFUNCS["divide"](a, b), np.rint((a - _remainder(a, b)) / b)),
        "square": lambda a: a * a,
        "reciprocal": lambda a: 1 / a,
        "exp2": lambda a: 2.0**a,
        "hypot": lambda a, b: np.sqrt(a * a + b * b),
        "sign": lambda a: select(a > 0, 1.0, select(a < 0, -1.0, a)),
        "heaviside": lambda a, at_zero: select(a == 0, at_zero, (np.sign(a) + 1) / 2),
        "tan": lambda a: np.sin(a) / np.cos(a),
        "arctan": lambda a: np.arctan2(a, 1.0),
        "arcsin": lambda a: np.arctan2(a, _cosine_of(a)),
        "arccos": lambda a: np.arctan2(_cosine_of(a), a),
        "isnan": lambda a: a != a,
        "isinf": lambda a: abs(a) == np.inf,
        "isfinite": lambda a: abs(a) < np.inf,
        "fmin": lambda a, b: select(_op("lt")(a, b) | _op("ne")(b, b), a, b),
        "fmax": lambda a, b: select(_op("lt")(b, a) | _op("ne")(b, b), a, b),
        **dict.fromkeys(("radians", "deg2rad"), lambda a: a * (np.pi / 180)),
        **dict.fromkeys(("degrees", "rad2deg"), lambda a: a * (180 / np.pi)),
    }
)
