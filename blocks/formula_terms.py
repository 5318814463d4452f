"""The constants, functions and operators that a formula may use."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import zip_longest
from math import prod

import numpy as np

from ..common.budget import spend_on_numbers
from .maths import unless_missing, wrap_angle
from .ports import Signal

MOST_NUMBERS = 1_000_000


class FormulaError(ValueError):
    """A formula cannot be read or computed."""


def _test(function: Callable[..., Signal]) -> Callable[..., Signal]:
    return lambda *operands: unless_missing(function(*operands), *operands)


def _where(condition: Signal, if_true: Signal, if_false: Signal) -> Signal:
    return unless_missing(np.where(condition, if_true, if_false), condition)


def _extreme(function: np.ufunc) -> Callable[..., Signal]:
    """Elementwise over several arguments, or over the elements of one."""
    return lambda *values: reduce(function, values) if len(values) > 1 else function.reduce(np.ravel(*values))


def _one(function: Callable[..., Signal]) -> Callable[..., Signal]:
    # A second argument would be taken by NumPy as the place for the result.
    return lambda value: function(value)


def _two(function: Callable[..., Signal]) -> Callable[..., Signal]:
    return lambda first, second: function(first, second)


def _make_room(numbers: int) -> None:
    if numbers > MOST_NUMBERS:
        raise FormulaError(f"it would hold more than the limit of {MOST_NUMBERS:,} numbers")
    spend_on_numbers(numbers)


def joined(parts: list[Signal]) -> Signal:
    _make_room(sum(map(np.size, parts)))
    return np.stack(parts)


def elementwise(function: Callable[..., Signal], *operands: Signal) -> Signal:
    """Also for a function whose result is no larger than that. A row and a column make a whole matrix."""
    if shapes := [shape for operand in operands if (shape := getattr(operand, "shape", ()))]:
        _make_room(prod(map(max, zip_longest(*map(reversed, shapes), fillvalue=1))))
    return function(*operands)


def _product(function: Callable[..., Signal]) -> Callable[..., Signal]:
    def product(first: Signal, second: Signal) -> Signal:
        if max(np.ndim(first), np.ndim(second)) > 2:
            raise FormulaError("a product takes vectors and matrices")
        _make_room(prod(np.shape(first)[:-1]) * prod(np.shape(second)[1:]))
        return function(first, second)

    return product


def _diagonal(value: Signal) -> Signal:
    _make_room(np.size(value) ** 2 if np.ndim(value) == 1 else 0)
    return np.diag(value)


CONSTANTS = {"pi": np.pi, "deg": np.pi / 180, "rpm": np.pi / 30, "e": np.e, "inf": np.inf, "nan": np.nan}
TIMERS = ("after", "lasted")
"""Functions that need memory, which a state machine gives to its conditions."""
_SAME_AS_NUMPY = "sin cos tan sinh cosh tanh exp log log2 log10 sqrt abs sign floor ceil sum mean transpose"
_INVERSES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
FUNCTIONS: Mapping[str, Callable[..., Signal]] = {
    **{name: _one(getattr(np, name)) for name in _SAME_AS_NUMPY.split()},
    **{prefix + name: _one(getattr(np, "arc" + name)) for name in _INVERSES for prefix in ("a", "arc")},
    **{name: _two(np.arctan2) for name in ("atan2", "arctan2")},
    **{name: _two(getattr(np, name)) for name in ("hypot", "mod", "cross", "minimum", "maximum")},
    "dot": _product(np.dot),
    "diag": _diagonal,
    "pow": _two(np.power),
    "round": _one(np.rint),
    "norm": _one(np.linalg.norm),
    "radians": _one(np.radians),
    "degrees": _one(np.degrees),
    "isnan": lambda value: np.isnan(value) * 1.0,
    "min": _extreme(np.minimum),
    "max": _extreme(np.maximum),
    "clip": lambda value, lower, upper: np.clip(value, lower, upper),
    "wrap": wrap_angle,
    "where": _where,
}
OPERATORS: Mapping[type, Callable[..., Signal]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.MatMult: _product(np.matmul),
    ast.USub: np.negative,
    ast.UAdd: operator.pos,
    ast.Not: _test(np.logical_not),
    ast.And: _test(np.logical_and),
    ast.Or: _test(np.logical_or),
    ast.Lt: _test(np.less),
    ast.LtE: _test(np.less_equal),
    ast.Gt: _test(np.greater),
    ast.GtE: _test(np.greater_equal),
    ast.Eq: _test(np.equal),
    ast.NotEq: _test(np.not_equal),
}
