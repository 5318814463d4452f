"""The stand-in for an array, and how NumPy's calls on it are dispatched."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import repeat
from math import prod
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from ....common.budget import spend, spend_on_numbers
from ..nodes import Node, Value, is_parametric
from ..simplify import assume
from .types import INTEGER, REAL, TRUTH, ShapeError, Untraceable, converted, loop_types, supported
from .views import Viewable, as_objects


def elements(value: Any) -> tuple[list[Value], tuple[int, ...]]:
    """The nodes and floats of anything array-like, row by row, and its shape."""
    kind = type(value)
    if kind is Traced:
        return value.items, value.shape
    if kind is float or kind is Node:
        return [value], ()
    if kind in (list, tuple) and value:
        parts = [elements(part) for part in value]
        if len({shape for _, shape in parts}) > 1:
            raise ShapeError("the items of a list must all have the same width")
        return [item for items, _ in parts for item in items], (len(parts), *parts[0][1])
    array = np.asarray(value)
    if array.dtype != object:
        if array.dtype.kind not in "biuf":
            raise TypeError(f"expected real numbers, not {value!r}")
        spend_on_numbers(4 * array.size)
        return array.astype(float).ravel().tolist(), array.shape
    spend_on_numbers(4 * array.size)
    return [_scalar(item) for item in array.flat], array.shape


def _operand_type(value: Any) -> Any:
    """A value's dtype or, for a Python number, which takes on its partner's, its class."""
    kind = type(value)
    if kind is Traced:
        return value.dtype
    if kind is float or kind is int:
        return kind
    if kind is Node:
        return REAL
    parts = value if kind in (list, tuple) else np.asarray(value)
    if isinstance(parts, np.ndarray) and parts.dtype != object:
        return parts.dtype
    types = {_operand_type(part) for part in getattr(parts, "flat", parts)}
    return np.result_type(*types) if types else REAL


def common_type(*values: Any) -> np.dtype:
    """The type of an array that holds some of each value."""
    types = set(map(_operand_type, values))
    if REAL in types:
        return REAL
    return supported(np.result_type(*[each() if isinstance(each, type) else each for each in types]))


def as_traced(value: Any) -> "Traced":
    """A copy of anything array-like. Constants of a narrower type are widened."""
    dtype = {"b": TRUTH, "f": REAL}.get(np.dtype(_operand_type(value)).kind, INTEGER)
    return Traced(*elements(value), dtype)


def _scalar(item: Any) -> Value:
    if type(item) is Traced:
        (item,) = item.items
    return item if type(item) is Node else float(item)


def traced(items: Sequence[Value], shape: tuple[int, ...] | None = None) -> "Traced":
    return Traced(list(items), (len(items),) if shape is None else shape)


def broadcast(value: Any, shape: tuple[int, ...]) -> list[Value]:
    """The elements of a value, repeated to fill a shape."""
    items, own = elements(value)
    if own == shape:
        return items
    spend_on_numbers(prod(shape))
    return np.broadcast_to(as_objects(items, own), shape).ravel().tolist()


def elementwise(function: Callable[..., Value], *operands: Any) -> "Traced":
    parts = [elements(operand) for operand in operands]
    shapes = {shape for _, shape in parts} - {()}
    if not shapes:
        spend(1)
        return Traced([function(*[items[0] for items, _ in parts])], ())
    shape = next(iter(shapes)) if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    spend(prod(shape))
    columns = [repeat(items[0]) if own == () else broadcast(Traced(items, own), shape) for items, own in parts]
    return Traced(list(map(function, *columns)), shape)


def call_ufunc(ufunc: np.ufunc, *operands: Any) -> "Traced":
    try:
        working, dtype = loop_types(ufunc, *map(_operand_type, operands))
    except TypeError as error:
        raise Untraceable(f"NumPy does not take these types in np.{ufunc.__name__}") from error
    name = ufunc.__name__
    function = (working.kind != "f" and UFUNCS.get((name, working.kind))) or UFUNCS.get(name)
    if function is None:
        raise Untraceable(f"np.{name} cannot be compiled")
    result = function(*[each if type(each) is Traced else as_traced(each) for each in operands])
    return Traced(result.items, result.shape, dtype)


def _operator(name: str, reflected: bool = False) -> Callable[..., Any]:
    ufunc = getattr(np, name)
    if reflected:
        return lambda self, other: call_ufunc(ufunc, other, self)
    return lambda *operands: call_ufunc(ufunc, *operands)


def _in_place(name: str) -> Callable[..., Any]:
    def method(self: "Traced", other: Any) -> "Traced":
        result = call_ufunc(getattr(np, name), self, other)
        fits = np.can_cast(result.dtype, self.dtype, "same_kind")
        if self.shape == () and not (self.is_array and fits and result.shape == ()):
            return result
        if not fits:
            raise Untraceable(f"NumPy cannot put {result.dtype} into an array of {self.dtype} (use astype(float))")
        self[...] = result
        return self

    return method


def _operators(name: str) -> tuple[Callable[..., Any], Callable[..., Any], Callable[..., Any]]:
    return _operator(name), _operator(name, reflected=True), _in_place(name)


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **options: function(*args, **options)


class Traced(Viewable):
    """An array of nodes and constants that records what NumPy is asked to do with it."""

    __slots__ = ()

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return len(self.items)

    @property
    def T(self) -> Any:
        return self.transpose()

    def copy(self) -> "Traced":
        return Traced(self.items, self.shape, self.dtype).as_array(self.is_array)

    def __deepcopy__(self, _memo: Any = None) -> "Traced":
        return self.copy()

    __copy__ = __deepcopy__

    def ravel(self) -> "Traced":
        return self.flatten().made_from(self, np.ravel)

    def flatten(self) -> "Traced":
        return Traced(self.items, (self.size,), self.dtype)

    def reshape(self, *shape: Any) -> "Traced":
        making = methodcaller("reshape", *shape)
        return Traced(self.items, making(np.empty(self.shape, dtype=bool)).shape, self.dtype).made_from(self, making)

    def transpose(self, *axes: Any) -> "Traced":
        making = methodcaller("transpose", *axes)
        return Traced(*elements(making(self.objects())), self.dtype).made_from(self, making)

    def fill(self, value: Any) -> None:
        if self.is_array:
            self[...] = value

    def astype(self, dtype: Any) -> Any:
        dtype = supported(dtype)
        return Traced(converted(self.items, self.dtype, dtype), self.shape, dtype).as_array(self.is_array)

    def boxed(self) -> np.ndarray:
        """A NumPy array of traced scalars."""
        spend(self.size / 4)
        return as_objects([Traced([item], (), self.dtype) for item in self.items], self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if dtype is not None and np.dtype(dtype) != object:
            return np.reshape([float(each) for each in self.flatten()], self.shape).astype(dtype)
        return self.boxed() if copy else self.lent(self.boxed())

    def __len__(self) -> int:
        if not self.shape:
            raise ShapeError("a scalar has no length (a state is a scalar unless initial_state gives a vector)")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if len(self.shape) == 1 and type(index) is int:
            return Traced([self.items[index]], (), self.dtype)
        if len(self.shape) == 1 and type(index) is slice:
            items = self.items[index]
            return Traced(items, (len(items),), self.dtype).made_from(self, itemgetter(index))
        objects = self.objects()
        part = objects[_plain_index(index)]
        result = Traced(*elements(part), self.dtype).as_array(isinstance(part, np.ndarray))
        return result.made_from(self, itemgetter(index)) if is_view(part, objects) else result

    def __setitem__(self, index: Any, value: Any) -> None:
        value = as_traced(value).astype(self.dtype)
        items, shape = value.items, value.shape
        self.write(_plain_index(index), items[0] if len(items) == 1 else as_objects(items, shape))

    def __float__(self) -> float:
        if self.size != 1:
            raise TypeError("only a scalar can be turned into a number")
        if type(self.items[0]) is Node:
            raise Untraceable(
                "it needs a signal as a plain number (to fill an array use np.stack or np.zeros_like, for maths use "
                "np.sin and not math.sin, and for table[signal] use lookup)",
                self.items[0],
            )
        return self.items[0]

    def __bool__(self) -> bool:
        for item in self.items:
            if type(item) is Node and self.size == 1 and is_parametric([item]):
                return assume(item)
            if type(item) is Node:
                raise Untraceable(
                    "it branches on a signal (use np.where for `if`, np.minimum and np.maximum for min and max, "
                    "& and | for `and` and `or`, and np.stack for np.array)",
                    item,
                )
        return bool(float(self))

    def __int__(self) -> int:
        return int(float(self))

    def __round__(self, digits: int = 0) -> Any:
        return np.round(self, digits)

    def __format__(self, style: str) -> str:
        return format(float(self), style) if style else repr(self)

    def __repr__(self) -> str:
        return f"<traced signal of shape {self.shape}>"

    def __getattr__(self, name: str) -> Any:
        # NumPy applies a ufunc to an array of objects by calling the method of that name on each.
        if name in UFUNCS:
            return partial(call_ufunc, getattr(np, name), self)
        raise AttributeError(f"a traced array has no attribute '{name}'")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if method == "__call__" and not options:
            return call_ufunc(ufunc, *operands)
        if method == "reduce" and options.keys() <= {"axis", "keepdims"}:
            return reduce_along(ufunc, *operands, **{"axis": 0} | options)
        if "out" in options:
            raise Untraceable("it writes a signal into a plain array (write `a = a + b` for `a += b`)")
        raise Untraceable(f"np.{ufunc.__name__} cannot be compiled when used this way")

    def __array_function__(self, function: Callable[..., Any], _types: Any, args: Any, options: Any) -> Any:
        if "out" in options:
            raise Untraceable(f"np.{function.__name__} cannot be compiled with `out`")
        return FUNCTIONS.get(function, partial(FUNCTIONS[None], function))(*args, **options)

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("power")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __neg__, __pos__, __abs__ = _operator("negative"), _operator("positive"), _operator("absolute")
    __invert__ = _operator("invert")
    __lt__, __le__, __eq__ = _operator("less"), _operator("less_equal"), _operator("equal")
    __gt__, __ge__, __ne__ = _operator("greater"), _operator("greater_equal"), _operator("not_equal")
    sum, prod, mean, cumsum = _method(np.sum), _method(np.prod), _method(np.mean), _method(np.cumsum)
    min, max, any, all = _method(np.min), _method(np.max), _method(np.any), _method(np.all)
    dot, clip, round, diagonal = _method(np.dot), _method(np.clip), _method(np.round), _method(np.diagonal)
    var, std, squeeze, trace = _method(np.var), _method(np.std), _method(np.squeeze), _method(np.trace)


def assume_answer(test: Any) -> bool:
    """Branch on a test of parameters: the trace then holds only for values that give the same answer."""
    return bool(test)


def _plain_index(index: Any) -> Any:
    if type(index) is tuple:
        return tuple(map(_plain_index, index))
    if type(index) is Traced:
        raise Untraceable("it indexes by a signal (use lookup(table, index), or np.where for a mask)", index.items[0])
    return index


def is_view(part: Any, whole: Any) -> bool:
    return isinstance(part, np.ndarray) and np.may_share_memory(part, whole)


def reduce_along(ufunc: np.ufunc, array: Any, axis: Any = None, keepdims: bool = False) -> Any:
    array = as_traced(array)
    array, shape = array.astype(ufunc.reduce(np.zeros(1, array.dtype)).dtype), array.shape
    is_whole = not shape and axis in (0, -1)
    axes = np.lib.array_utils.normalize_axis_tuple(range(len(shape)) if axis is None or is_whole else axis, len(shape))
    kept = tuple(length for index, length in enumerate(shape) if index not in axes)
    slices = np.moveaxis(array.objects(), axes, range(len(axes))).reshape(-1, int(np.prod(kept)))
    result = reduce(partial(call_ufunc, ufunc), [Traced(row, kept, array.dtype) for row in slices.tolist()])
    return (
        result.reshape([1 if index in axes else length for index, length in enumerate(shape)]) if keepdims else result
    )


FUNCTIONS: dict[Callable[..., Any] | None, Callable[..., Any]] = {}
"""Traced versions of the NumPy functions that are not ufuncs. Under None is the one for all the others."""

UFUNCS: dict[str | tuple[str, str], Callable[..., Any]] = {}
"""Traced versions of the ufuncs, by name or, where integers or truths differ from floats, by name and kind of type.

Both tables are filled by the modules that define their entries, which need `Traced`.
"""
