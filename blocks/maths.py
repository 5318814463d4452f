"""What block equations need beyond NumPy. Like NumPy's own functions, these work on plain and traced arrays."""

from collections.abc import Callable
from functools import reduce, wraps
from typing import Any

import numpy as np

from ..common.budget import spend_on_numbers
from .ports import Signal


def _overridable(function: Callable[..., Signal]) -> Callable[..., Signal]:
    """Let a traced argument supply its own version, through NumPy's `__array_function__` protocol."""

    @wraps(function)
    def dispatch(*args: Any) -> Signal:
        for arg in args:
            if hasattr(arg, "__array_function__") and not isinstance(arg, np.ndarray):
                return arg.__array_function__(dispatch, (type(arg),), args, {})
        return function(*args)

    return dispatch


@_overridable
def linear(left: Signal, right: Signal) -> Signal:
    """`left @ right`, where entries that are always zero cost nothing and carry no feedthrough.

    NaN that meets such a zero may or may not reach the result.
    """
    return np.matmul(left, right)


@_overridable
def lookup(table: Signal, index: Signal) -> Signal:
    """`table[index]` for an index that is a signal: rounded down, kept inside the table, and 0 for NaN."""
    return np.asarray(table)[np.clip(np.nan_to_num(index), 0, len(table) - 1).astype(int)]


@_overridable
def multiply_add(a: Signal, b: Signal, c: Signal) -> Signal:
    """`a * b + c`, in one instruction where the processor has it."""
    return a * b + c


@_overridable
def jacobian(function: Callable[[Signal], Signal], point: Signal) -> Signal:
    """The slopes of a function of a vector, a column for each of its components.

    They are exact in a compiled block, and central differences on plain numbers.
    """
    steps = 6e-6 * np.maximum(np.abs(point), 1.0)  # the cube root of the rounding error
    return np.stack([function(point + step) - function(point - step) for step in np.diag(steps)], axis=-1) / (2 * steps)


def wrap_angle(angle: Signal) -> Signal:
    """The same direction, between -pi and pi."""
    return multiply_add(np.rint(angle * (0.5 / np.pi)), -2 * np.pi, angle)


def as_matrix(value: Signal) -> Signal:
    """A square matrix that was given in full or as its diagonal."""
    spend_on_numbers(len(value) ** 2)
    return value if np.ndim(value) == 2 else np.diag(value)


def is_positive_definite(symmetric: Signal) -> bool:
    """By elimination, which unlike eigenvalues can be traced. Only the upper triangle counts."""
    spend_on_numbers(len(symmetric) ** 3 / 10)
    while len(symmetric) > 1 and symmetric[0, 0] > 0:
        symmetric = symmetric[1:, 1:] - np.outer(symmetric[0, 1:], symmetric[0, 1:] / symmetric[0, 0])
    return bool(symmetric[0, 0] > 0)


def skew(vector: Signal) -> Signal:
    """The matrix whose product with v is `vector` x v."""
    x, y, z = vector
    return np.hstack([0.0, -z, y, z, 0.0, -x, -y, x, 0.0]).reshape(3, 3)


def cross(a: Signal, b: Signal) -> Signal:
    """`np.cross`, where components of `a` that are always zero cost nothing."""
    return linear(skew(a), b)


def unless_missing(result: Signal, *operands: Signal) -> Signal:
    """`result`, or NaN where it rests on a missing measurement."""
    return np.where(reduce(np.logical_or, map(np.isnan, operands)), np.nan, result)[()]


def chosen(test: Signal, first: Any, second: Any) -> Any:
    """`np.where` for two states that are alike: arrays, or tuples of them."""
    if not isinstance(first, tuple):
        return np.where(test, first, second)
    parts = [chosen(test, *pair) for pair in zip(first, second, strict=True)]
    return getattr(first, "_make", tuple)(parts)
