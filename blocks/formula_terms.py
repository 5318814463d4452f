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

_AMBIGUOUS = "means one thing in MATLAB and another in NumPy. Write"
_MATRIX_AND_VECTOR = (
    "a matrix and a vector do not combine element by element. Write A @ v for their product, A @ diag(v) to scale the "
    "columns, outer(B, K) for a column times a row, or multiply(A, B) for each element of two matrices"
)


class FormulaError(ValueError):
    """A formula cannot be read or computed."""


class UndefinedName(FormulaError):
    def __init__(self, name: str, fix: str) -> None:
        super().__init__(f"'{name}' is not defined. {fix}")
        self.name = name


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


def is_matrix(value: Signal) -> bool:
    return np.ndim(value) > 1 and np.size(value) > 1


def _elementwise(function: Callable[..., Signal]) -> Callable[..., Signal]:
    def checked(*operands: Signal) -> Signal:
        if shapes := [shape for operand in operands if prod(shape := getattr(operand, "shape", ())) > 1]:
            if min(map(len, shapes)) == 1 < max(map(len, shapes)):
                raise FormulaError(_MATRIX_AND_VECTOR)
            _make_room(prod(map(max, zip_longest(*map(reversed, shapes), fillvalue=1))))  # a row and a column
        return function(*operands)

    return checked


def _multiply(left: Signal, right: Signal) -> Signal:
    if is_matrix(left) and is_matrix(right):
        raise FormulaError(f"* between matrices {_AMBIGUOUS} A @ B for the product, or multiply(A, B) for each element")
    return np.multiply(left, right)


def _divide(left: Signal, right: Signal) -> Signal:
    if is_matrix(right):
        raise FormulaError(f"/ by a matrix {_AMBIGUOUS} A @ inv(B) for its inverse, or divide(A, B) for each element")
    return np.divide(left, right)


def _power(left: Signal, right: Signal) -> Signal:
    if is_matrix(left) or is_matrix(right):
        raise FormulaError(f"^ with a matrix {_AMBIGUOUS} A @ A for the product, or pow(A, 2) for each element")
    return np.power(left, right)


def _solve(matrix: Signal, right: Signal) -> Signal:
    if np.size(matrix) == 1:
        return right / np.reshape(matrix, ())
    size = len(matrix)
    if np.shape(matrix) != (size, size) or np.ndim(right) not in (1, 2) or len(right) != size:
        shapes = f"the shapes {np.shape(matrix)} and {np.shape(right)}"
        raise FormulaError(f"solve() takes a square matrix, and a vector or matrix with as many rows, not {shapes}")
    spend_on_numbers(size * (np.size(matrix) + np.size(right)) / 100)
    return np.linalg.solve(matrix, right)


def _inverse(matrix: Signal) -> Signal:
    if np.size(matrix) == 1:
        return 1 / matrix
    if np.shape(matrix) != (len(matrix),) * 2:
        raise FormulaError(f"inv() takes a square matrix, not the shape {np.shape(matrix)}")
    return _solve(matrix, np.eye(len(matrix)))


def _outer(column: Signal, row: Signal) -> Signal:
    _make_room(np.size(column) * np.size(row))
    return np.reshape(column, (-1, 1)) * np.ravel(row)


def _identity(size: Signal) -> Signal:
    if not (count := float(size)).is_integer() or count < 1:
        raise FormulaError(f"eye() takes a whole number above 0, not {count:g}")
    _make_room(int(count) ** 2)
    return np.eye(int(count))


def _product(function: Callable[..., Signal]) -> Callable[..., Signal]:
    def product(first: Signal, second: Signal) -> Signal:
        if max(np.ndim(first), np.ndim(second)) > 2:
            raise FormulaError("a product takes vectors and matrices")
        if np.ndim(first) and np.ndim(second) and np.shape(first)[-1] != len(second):
            shapes = f"the shapes {np.shape(first)} and {np.shape(second)}"
            raise FormulaError(f"a matrix product cannot join {shapes}. A column times a row is outer(B, K)")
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
_BROADCASTING: Mapping[str, Callable[..., Signal]] = {
    **{name: _one(getattr(np, name)) for name in _SAME_AS_NUMPY.split()},
    **{prefix + name: _one(getattr(np, "arc" + name)) for name in _INVERSES for prefix in ("a", "arc")},
    **{name: _two(np.arctan2) for name in ("atan2", "arctan2")},
    **{name: _two(getattr(np, name)) for name in ("hypot", "mod", "cross", "minimum", "maximum", "multiply", "divide")},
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
FUNCTIONS: Mapping[str, Callable[..., Signal]] = {
    **{name: _elementwise(function) for name, function in _BROADCASTING.items()},
    "dot": _product(np.dot),
    "diag": _diagonal,
    "inv": _inverse,
    "solve": _solve,
    "outer": _outer,
    "eye": _identity,
}
_ELEMENTWISE_OPERATORS: Mapping[type, Callable[..., Signal]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: _multiply,
    ast.Div: _divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: _power,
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
OPERATORS: Mapping[type, Callable[..., Signal]] = {
    **{kind: _elementwise(function) for kind, function in _ELEMENTWISE_OPERATORS.items()},
    ast.MatMult: _product(np.matmul),
}
