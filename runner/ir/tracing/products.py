"""Traced matrix products and linear solves."""

from typing import Any

import numpy as np

from ....common.budget import spend, spend_on_numbers
from ..nodes import Node, Value
from ..simplify import NOTHING, apply
from .arrays import Traced, elements, traced
from .types import ShapeError
from .ufuncs import select, unpack

MOST_UNROLLED = 400
"""A product with more multiplications than this becomes a loop, unless it is mostly zeros."""


def _operand(items: list[Value]) -> tuple[bytes | None, list[Value]]:
    """A looped product's operand, as either a constant table or arguments."""
    if any(type(item) is Node for item in items):
        return None, items
    return np.array(items).tobytes(), []


def _dot(row: list[Value], column: list[Value], skip_zeros: bool) -> Value:
    terms = [(a, b) for a, b in zip(row, column, strict=True) if not (skip_zeros and (a == 0 or b == 0))]
    total: Value = NOTHING if skip_zeros and terms else 0.0  # NumPy starts from 0.0, which may cost an addition
    spend(len(terms))
    for a, b in terms:
        total = apply("fma", a, b, total)
    return total


def _product(a: np.ndarray, b: np.ndarray, skip_zeros: bool) -> list[Value]:
    (rows, inner), columns = a.shape, b.shape[1]
    work = rows * inner * columns
    if skip_zeros and work > MOST_UNROLLED:
        needed = int((a != 0).sum(axis=0) @ (b != 0).sum(axis=1))
        work = needed if 8 * needed > work or needed > 50 * MOST_UNROLLED else 0
    if work <= MOST_UNROLLED:
        spend_on_numbers(rows * inner * columns)
        b_columns = b.T.tolist()
        return [_dot(row, column, skip_zeros) for row in a.tolist() for column in b_columns]
    if columns < min(rows, 4):  # the loop runs in SIMD along a row of the result, so that should be the long side
        return np.array(_product(b.T, a.T, skip_zeros), dtype=object).reshape(columns, rows).T.ravel().tolist()
    (a_table, a_items), (b_table, b_items) = _operand(a.ravel().tolist()), _operand(b.ravel().tolist())
    return unpack(Node("matmul", (*a_items, *b_items), (rows, inner, columns, a_table, b_table)), rows * columns)


def matmul(left: Any, right: Any, skip_zeros: bool = False) -> Traced:
    a, b = Traced(*elements(left)), Traced(*elements(right))
    if not a.shape or not b.shape or a.shape[-1] != b.shape[-min(2, b.ndim)]:
        raise ShapeError(f"a matrix product cannot join the shapes {a.shape} and {b.shape}")
    if b.ndim > 2:
        pairs = zip(np.broadcast_to(a, (len(b), *a.shape[-2:])) if a.ndim < b.ndim else a, b, strict=True)
        return Traced(*elements([matmul(*pair, skip_zeros) for pair in pairs]))
    inner = a.shape[-1]
    items = _product(a.objects().reshape(-1, inner), b.objects().reshape(inner, -1), skip_zeros)
    return Traced(items, a.shape[:-1] + b.shape[1:])


def solve(matrix: Any, right: Any) -> Any:
    """Gauss-Jordan elimination with partial pivoting. Entries that are always zero stay out of the work."""
    size, shape = len(matrix), np.shape(right)
    rows = [Traced(*elements(np.hstack([matrix[i], right[i]]))) for i in range(size)]
    spend(size * size * rows[0].size / 2)
    for k in range(size):
        for i in range(k + 1, size):
            if rows[i].items[k] != 0:
                swap = abs(rows[i][k]) > abs(rows[k][k])
                rows[k], rows[i] = select(swap, rows[i], rows[k]), select(swap, rows[k], rows[i])
        pivot = rows[k].items[k]
        rows[k] = Traced([item if item == 0 else apply("div", item, pivot) for item in rows[k].items], rows[k].shape)
        for i in range(size):
            if i != k:
                factor = apply("neg", rows[i].items[k])
                pairs = zip(rows[k].items, rows[i].items, strict=True)
                rows[i] = traced([own if 0 in (factor, top) else apply("fma", factor, top, own) for top, own in pairs])
    return Traced([item for row in rows for item in row.items[size:]], shape)
