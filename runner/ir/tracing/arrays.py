"""The stand-in for an array, and how NumPy's calls on it are dispatched."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import repeat
from math import prod
from operator import itemgetter, methodcaller
from typing import TYPE_CHECKING, Any

import numpy as np

from ....common.budget import spend, spend_on_numbers
from ..nodes import Node, Value, assume, is_parametric
from .views import Viewable, as_objects


class Untraceable(Exception):
    """Code asked for something that a stand-in cannot give. `value` is the number that it wanted, if any."""

    def __init__(self, message: str, value: Value = None) -> None:
        super().__init__(message)
        self.value = value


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
            raise ValueError("the items of a list must all have the same width")
        return [item for items, _ in parts for item in items], (len(parts), *parts[0][1])
    array = np.asarray(value)
    if array.dtype != object:
        if array.dtype.kind not in "biuf":
            raise TypeError(f"expected real numbers, not {value!r}")
        spend_on_numbers(4 * array.size)
        return array.astype(float).ravel().tolist(), array.shape
    spend_on_numbers(4 * array.size)
    return [_scalar(item) for item in array.flat], array.shape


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


def _operator(name: str, reflected: bool = False) -> Callable[..., Any]:
    if reflected:
        return lambda self, other: UFUNCS[name](other, self)
    return lambda *operands: UFUNCS[name](*operands)


def _in_place(name: str) -> Callable[..., Any]:
    def method(self: "Traced", other: Any) -> "Traced":
        result = UFUNCS[name](self, other)
        if self.shape == ():
            return result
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
    dtype = np.dtype(float)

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
        return Traced(self.items, self.shape)

    def __deepcopy__(self, _memo: Any = None) -> "Traced":
        return self.copy()

    __copy__ = __deepcopy__

    def ravel(self) -> "Traced":
        return self.flatten().made_from(self, np.ravel)

    def flatten(self) -> "Traced":
        return Traced(self.items, (self.size,))

    def reshape(self, *shape: Any) -> "Traced":
        making = methodcaller("reshape", *shape)
        return Traced(self.items, making(np.empty(self.shape, dtype=bool)).shape).made_from(self, making)

    def transpose(self, *axes: Any) -> "Traced":
        making = methodcaller("transpose", *axes)
        return Traced(*elements(making(self.objects()))).made_from(self, making)

    def fill(self, value: Any) -> None:
        self[...] = value

    def astype(self, dtype: Any) -> Any:
        kind = np.dtype(dtype).kind
        return self != 0 if kind == "b" else UFUNCS["trunc"](self) if kind in "iu" else self * 1.0

    if TYPE_CHECKING:  # NumPy's functions do take it, through the two protocols below

        def __array__(self) -> np.ndarray: ...

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar has no length (a state is a scalar unless initial_state gives a vector)")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if len(self.shape) == 1 and type(index) is int:
            return Traced([self.items[index]], ())
        if len(self.shape) == 1 and type(index) is slice:
            return traced(self.items[index]).made_from(self, itemgetter(index))
        objects = self.objects()
        part = objects[_plain_index(index)]
        result = Traced(*elements(part))
        return result.made_from(self, itemgetter(index)) if _is_view(part, objects) else result

    def __setitem__(self, index: Any, value: Any) -> None:
        items, shape = elements(value)
        self.write(_plain_index(index), as_objects(items, shape) if shape else items[0])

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
            return partial(UFUNCS[name], self)
        raise AttributeError(f"a traced array has no attribute '{name}'")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        function = UFUNCS.get(ufunc.__name__)
        if function and method == "__call__" and not options:
            return function(*operands)
        if function and method == "reduce":
            return reduce_along(function, *operands, **{"axis": 0} | options)
        if "out" in options:
            raise Untraceable("it writes a signal into a plain array (write `a = a + b` for `a += b`)")
        raise Untraceable(f"np.{ufunc.__name__} cannot be compiled when used this way")

    def __array_function__(self, function: Callable[..., Any], _types: Any, args: Any, options: Any) -> Any:
        if "out" in options:
            raise Untraceable(f"np.{function.__name__} cannot be compiled with `out`")
        if function in FUNCTIONS:
            return FUNCTIONS[function](*args, **options)
        return through_numpy(function, args, options)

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
    __invert__ = _operator("logical_not")
    __lt__, __le__, __eq__ = _operator("less"), _operator("less_equal"), _operator("equal")
    __gt__, __ge__, __ne__ = _operator("greater"), _operator("greater_equal"), _operator("not_equal")
    sum, prod, mean, cumsum = _method(np.sum), _method(np.prod), _method(np.mean), _method(np.cumsum)
    min, max, any, all = _method(np.min), _method(np.max), _method(np.any), _method(np.all)
    dot, clip, round, diagonal = _method(np.dot), _method(np.clip), _method(np.round), _method(np.diagonal)
    var, std, squeeze, trace = _method(np.var), _method(np.std), _method(np.squeeze), _method(np.trace)


def _plain_index(index: Any) -> Any:
    if type(index) is tuple:
        return tuple(map(_plain_index, index))
    if type(index) is Traced:
        raise Untraceable("it indexes by a signal (use lookup(table, index), or np.where for a mask)", index.items[0])
    return index


def _is_view(part: Any, whole: Any) -> bool:
    return isinstance(part, np.ndarray) and np.may_share_memory(part, whole)


def through_numpy(function: Callable[..., Any], args: Any, options: Any) -> Any:
    """NumPy's own code will do for rearranging, and for arithmetic that never looks at a value."""
    boxed = _boxed(args)
    try:
        result = function(*boxed, **options)
    except TypeError as error:
        raise Untraceable(f"np.{function.__name__} cannot be compiled") from error
    unboxed = _unboxed(result)
    if not args or type(args[0]) is not Traced:
        return unboxed
    if result is None:  # it works in place, as np.fill_diagonal does
        args[0][...] = boxed[0]
    elif _is_view(result, boxed[0]):
        unboxed.made_from(args[0], lambda base: function(base, *boxed[1:], **options))
    elif type(result) in (list, tuple):
        for index in [index for index, part in enumerate(result) if _is_view(part, boxed[0])]:
            unboxed[index].made_from(args[0], lambda base, index=index: function(base, *boxed[1:], **options)[index])
    return unboxed


def _boxed(value: Any) -> Any:
    """Traced arrays as NumPy arrays of traced scalars."""
    if type(value) is Traced:
        spend(value.size / 4)
        return as_objects([Traced([item], ()) for item in value.items], value.shape)
    return type(value)(map(_boxed, value)) if type(value) in (list, tuple) else value


def _unboxed(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_unboxed, value))
    return Traced(*elements(value)) if isinstance(value, np.ndarray) and value.dtype == object else value


def reduce_along(function: Callable[..., Any], array: Any, axis: Any = None, keepdims: bool = False) -> Any:
    items, shape = elements(array)
    axes = np.lib.array_utils.normalize_axis_tuple(range(len(shape)) if axis is None else axis, len(shape))
    kept = tuple(length for index, length in enumerate(shape) if index not in axes)
    slices = np.moveaxis(as_objects(items, shape), axes, range(len(axes))).reshape(-1, int(np.prod(kept)))
    result = reduce(function, [Traced(row, kept) for row in slices.tolist()])
    return (
        result.reshape([1 if index in axes else length for index, length in enumerate(shape)]) if keepdims else result
    )


FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""Traced versions of the NumPy functions that are not ufuncs."""

UFUNCS: dict[str, Callable[..., Any]] = {}
"""And of the ufuncs, by name. Both are filled by the modules that define them, which need `Traced`."""
