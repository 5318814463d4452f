"""The types of traced arrays. NumPy itself says which type each operation gives."""

from functools import cache
from typing import Any

import numpy as np

from ..nodes import Node, Value
from ..operations import Type
from ..simplify import apply

REAL, INTEGER, TRUTH = np.dtype(float), np.dtype(np.int64), np.dtype(bool)
LARGEST_INTEGER = 2.0**53
"""Integers are held in floats, so a larger one becomes NaN rather than some other integer."""


class Untraceable(Exception):
    """Code asked for something that a stand-in cannot give. `value` is the number that it wanted, if any."""

    def __init__(self, message: str, value: Value = None) -> None:
        super().__init__(message)
        self.value = value


class ShapeError(ValueError, TypeError):
    """Arrays do not fit together. NumPy would raise one or the other of its bases."""


def supported(dtype: Any) -> np.dtype:
    dtype = np.dtype(dtype)
    if dtype not in (REAL, INTEGER, TRUTH):
        raise Untraceable(f"it computes in {dtype}, and only float64, int64 and bool compile (use astype(float))")
    return dtype


@cache
def loop_types(ufunc: np.ufunc, *operands: Any) -> tuple[np.dtype, np.dtype]:
    """The type in which a ufunc computes, and the type of its result. A Python number is given by its class."""
    *_, working, result = ufunc.resolve_dtypes((*operands, None))
    return working, supported(result)


def exact_integer(value: Value) -> Value:
    """A whole number as an integer, which has no negative zero."""
    return apply("select", apply("lt", apply("abs", value), LARGEST_INTEGER), apply("add", value, 0.0), np.nan)


def converted(items: list[Value], source: np.dtype, target: np.dtype) -> list[Value]:
    if target == TRUTH != source:
        return [item if type(item) is Node and item.type is Type.TRUTH else apply("ne", item, 0.0) for item in items]
    if target == INTEGER and source.kind == "f":
        return [apply("add", apply("trunc", item), 0.0) for item in items]
    return items
