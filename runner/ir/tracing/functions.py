"""Traced versions of the NumPy functions that look at values, or that deserve better than NumPy's code for objects."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ....blocks import maths
from ....common.budget import spend, spend_on_numbers
from ..nodes import Node, Value
from ..simplify import apply
from .arrays import FUNCTIONS, UFUNCS, Traced, as_traced, broadcast, common_type, elements, elementwise, reduce_along
from .products import matmul, solve
from .rearranging import through_numpy
from .slopes import traced_jacobian
from .types import INTEGER, Untraceable, exact_integer
from .ufuncs import select

_MOST_CHOICES = 1000
"""A table that holds signals is searched entry by entry, so it must be short."""


def table_reader(table: Any) -> Callable[[Value], list[Value]]:
    """A function from a whole index within a table to that row's elements."""
    if isinstance(table, np.ndarray) and table.dtype != object:
        array = table
    else:
        items, shape = elements(table)
        if any(type(item) is Node for item in items):
            return partial(_choose_row, Traced(items, shape))
        array = np.reshape(items, shape)
    spend_on_numbers(array.size)
    content, width = array.astype(float, copy=False).tobytes(), array[0].size
    return lambda index: [Node("table", (index,), (content, width, column)) for column in range(width)]


def _choose_row(table: Traced, index: Value) -> list[Value]:
    if table.size > _MOST_CHOICES:
        varying = next(item for item in table.items if type(item) is Node)
        raise Untraceable(f"it looks up a table of more than {_MOST_CHOICES} signals", varying)
    row = table[0]
    for position in range(1, len(table)):
        row = select(apply("eq", index, float(position)), table[position], row)
    return row.items


def _lookup(table: Any, index: Any) -> Traced:
    read, index = table_reader(table), as_traced(index)
    inside: Any = np.floor(select(index > 0, np.minimum(index, len(table) - 1), 0.0))
    spend(inside.size * np.size(table) / len(table))
    items, dtype = [item for each in inside.items for item in read(each)], as_traced(table[0]).dtype
    return Traced(items, index.shape + np.shape(table)[1:], dtype)


def _search_sorted(a: Any, v: Any, side: str = "left") -> Any:
    read, size = table_reader(a), len(a)
    v, found = as_traced(v), as_traced(np.zeros(np.shape(v)))
    for power in reversed(range(size.bit_length())):
        further = np.minimum(found + 2.0**power, size)
        entry = elementwise(lambda index: read(index)[0], further - 1)
        found = select(v <= entry if side == "left" else v < entry, found, further)
    return Traced(found.items, found.shape, INTEGER)


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    x = as_traced(x)
    segment = _search_sorted(xp, x, "right") - 1.0
    x0, x1, y0, y1 = (_lookup(table, segment + end).astype(float) for table in (xp, fp) for end in (0, 1))
    y = select((x == x0) | (x1 == x0), y0, y0 + (y1 - y0) / (x1 - x0) * (x - x0))
    y = y if left is None else select(x < xp[0], left, y)
    y = y if right is None else select(x > xp[-1], right, y)
    return select(np.isnan(x), np.nan, y)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    lower, upper = a_min if min is None else min, a_max if max is None else max
    a = as_traced(a) if lower is None else np.maximum(as_traced(a), lower)
    return a if upper is None else np.minimum(a, upper)


def _sum(a: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Any:
    a = a if dtype is None else a.astype(dtype)
    if a.dtype == bool and dtype is None:  # a count cannot grow too large, so it is spared the checks on integers
        count = _sum(a.astype(float), axis, None, keepdims)
        return Traced(count.items, count.shape, INTEGER)
    return (reduce_along(np.add, a, axis, keepdims) + 0).astype(dtype or a.dtype)  # NumPy starts from +0.0


def _round(a: Any, decimals: int = 0) -> Any:
    if a.dtype != float and decimals >= 0:
        return +a
    scale = 10.0 ** abs(decimals)
    return (np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale).astype(a.dtype)


def _mean(a: Any, axis: Any = None, keepdims: bool = False) -> Any:
    total = _sum(a.astype(float), axis, None, keepdims)
    return total / (np.size(a) // total.size)


def _var(a: Any, axis: Any = None, ddof: int = 0, keepdims: bool = False) -> Any:
    total = _sum((a - _mean(a, axis, keepdims=True)) ** 2, axis, None, keepdims)
    return total / (np.size(a) // total.size - ddof)


def _nansum(a: Any, axis: Any = None, keepdims: bool = False) -> Any:
    return _sum(select(np.isnan(a), 0, a), axis, None, keepdims)


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = x.astype(float)
    is_vector = np.ndim(x) <= 1 or isinstance(axis, int)
    if ord is None or (is_vector and ord == 2):
        return np.sqrt(_sum(x * x, axis, None, keepdims))
    if not is_vector or ord not in (1, np.inf):
        raise Untraceable("of the norms, only Frobenius and the 1-, 2- and infinity-norm of a vector can be compiled")
    return (np.sum if ord == 1 else np.max)(abs(x), axis=axis, keepdims=keepdims)


def _nan_to_num(x: Any, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    if x.dtype != float:
        return x.copy()
    largest = np.finfo(float).max
    finite = select(x == np.inf, largest if posinf is None else posinf, x)
    return select(np.isnan(x), nan, select(x == -np.inf, -largest if neginf is None else neginf, finite))


def _is_close(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    a, b = as_traced(a) * 1.0, as_traced(b) * 1.0
    return ((abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b)) | (a == b)


def _arg_extreme(extreme: Callable[..., Any], a: Any) -> Any:
    best, position = extreme(a), as_traced(0)
    for index, item in reversed(list(enumerate(a.ravel()))):
        position = select((item == best) | np.isnan(item), index, position)
    return position


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = select(condition, choice, default)
    return default.as_array()


def _full_like(a: Any, fill_value: Any, dtype: Any = None, shape: Any = None) -> Traced:
    shape = np.shape(a) if shape is None else np.broadcast_shapes(shape)
    value = as_traced(fill_value).astype(dtype or a.dtype)
    return Traced(broadcast(value, shape), shape, value.dtype).as_array()


def _filled_with(value: float) -> Callable[..., Traced]:
    return lambda a, dtype=None, shape=None: _full_like(a, value, dtype, shape)


def _joining(function: Callable[..., Any]) -> Callable[..., Any]:
    def joined(arrays: Any, *args: Any, dtype: Any = None, **options: Any) -> Traced:
        parts = [as_traced(each) for each in arrays]
        whole = Traced(*elements(function([part.objects() for part in parts], *args, **options)), common_type(*parts))
        return whole if dtype is None else whole.astype(dtype)

    return joined


def _reduction(ufunc: str) -> Callable[..., Any]:
    return partial(reduce_along, getattr(np, ufunc))


UFUNCS["matmul"] = matmul
UFUNCS["matmul", "i"] = lambda a, b: elementwise(exact_integer, matmul(a, b))
UFUNCS["matmul", "b"] = lambda a, b: matmul(a, b) != 0
FUNCTIONS.update(
    {
        None: through_numpy,
        maths.linear: partial(matmul, skip_zeros=True),
        maths.jacobian: traced_jacobian,
        maths.lookup: _lookup,
        maths.multiply_add: partial(elementwise, partial(apply, "fma")),
        **{function: _joining(function) for function in (np.stack, np.hstack, np.vstack, np.concatenate)},
        np.shape: lambda a: a.shape,
        np.expand_dims: lambda a, axis: a.reshape(np.expand_dims(np.empty(a.shape, dtype=bool), axis).shape),
        np.ndim: lambda a: a.ndim,
        np.copy: lambda a: a.copy().as_array(),
        np.where: lambda *operands: select(*operands).as_array(),
        np.select: _select,
        np.clip: _clip,
        np.round: _round,
        np.sum: _sum,
        np.isclose: _is_close,
        np.mean: _mean,
        np.var: _var,
        np.std: lambda *args, **options: np.sqrt(_var(*args, **options)),
        np.nansum: _nansum,
        np.nanmean: lambda a, **options: _nansum(a, **options) / _sum(~np.isnan(a), **options),
        np.count_nonzero: lambda a, **options: _sum(a != 0, **options),
        np.prod: _reduction("multiply"),
        **dict.fromkeys((np.min, np.amin), _reduction("minimum")),
        **dict.fromkeys((np.max, np.amax), _reduction("maximum")),
        np.any: _reduction("logical_or"),
        np.all: _reduction("logical_and"),
        np.argmin: partial(_arg_extreme, np.min),
        np.argmax: partial(_arg_extreme, np.max),
        np.dot: lambda a, b: np.matmul(a, b) if np.ndim(a) and np.ndim(b) else np.multiply(a, b),
        np.linalg.norm: _norm,
        np.linalg.solve: solve,
        np.linalg.inv: lambda a: solve(a, np.eye(len(a))),
        np.nan_to_num: _nan_to_num,
        np.searchsorted: _search_sorted,
        np.interp: _interp,
        np.full_like: _full_like,
        np.zeros_like: _filled_with(0.0),
        np.empty_like: _filled_with(0.0),
        np.ones_like: _filled_with(1.0),
    }
)
