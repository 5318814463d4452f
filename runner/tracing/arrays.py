"""The stand-in for an array, and the NumPy ufuncs on it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from .nodes import LIBM, VARIES, Node, Value, apply, assume, is_parametric, is_truth

LOOPED = ("sin", "cos", "exp", "log", "tanh")
"""Functions that run as one SIMD loop over a vector of at least `FEWEST_LOOPED` signals."""
FEWEST_LOOPED = 12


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
        return array.astype(float).ravel().tolist(), array.shape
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
    return np.broadcast_to(_as_objects(items, own), shape).ravel().tolist()


def _as_objects(items: list[Any], shape: tuple[int, ...]) -> np.ndarray:
    return np.fromiter(items, dtype=object, count=len(items)).reshape(shape)


def elementwise(function: Callable[..., Value], *operands: Any) -> "Traced":
    parts = [elements(operand) for operand in operands]
    shapes = {shape for _, shape in parts} - {()}
    if not shapes:
        return Traced([function(*[items[0] for items, _ in parts])], ())
    shape = next(iter(shapes)) if len(shapes) == 1 else np.broadcast_shapes(*shapes)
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


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **options: function(*args, **options)


class Traced:
    """An array of nodes and constants that records what NumPy is asked to do with it.

    Indexing gives a copy, never a view.
    """

    __slots__ = ("items", "shape")
    dtype = np.dtype(float)

    def __init__(self, items: list[Value], shape: tuple[int, ...]) -> None:
        self.items, self.shape = items, shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return len(self.items)

    @property
    def T(self) -> Any:
        return self.transpose()

    def objects(self) -> np.ndarray:
        return _as_objects(self.items, self.shape)

    def copy(self) -> "Traced":
        return Traced(self.items, self.shape)

    def ravel(self) -> "Traced":
        return traced(self.items)

    def reshape(self, *shape: Any) -> "Traced":
        return Traced(self.items, np.empty(self.shape, dtype=bool).reshape(*shape).shape)

    def transpose(self, *axes: Any) -> "Traced":
        return Traced(*elements(self.objects().transpose(*axes)))

    def astype(self, dtype: Any) -> Any:
        kind = np.dtype(dtype).kind
        return self != 0 if kind == "b" else UFUNCS["trunc"](self) if kind in "iu" else _as_number(self)

    if TYPE_CHECKING:  # NumPy's functions do take it, through the two protocols below

        def __array__(self) -> np.ndarray: ...

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar signal has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if len(self.shape) == 1 and type(index) is int:
            return Traced([self.items[index]], ())
        if len(self.shape) == 1 and type(index) is slice:
            return traced(self.items[index])
        return Traced(*elements(self.objects()[_plain_index(index)]))

    def __setitem__(self, index: Any, value: Any) -> None:
        objects = self.objects()
        items, shape = elements(value)
        objects[_plain_index(index)] = _as_objects(items, shape) if shape else items[0]
        self.items = objects.ravel().tolist()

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
        if function in FUNCTIONS:
            return FUNCTIONS[function](*args, **options)
        # NumPy's own code will do for rearranging, and for arithmetic that never looks at a value.
        try:
            result = function(*_boxed(args), **options)
        except TypeError as error:
            raise Untraceable(f"np.{function.__name__} cannot be compiled") from error
        return _unboxed(result)

    __add__, __radd__, __iadd__ = _operator("add"), _operator("add", True), _in_place("add")
    __sub__, __rsub__, __isub__ = _operator("subtract"), _operator("subtract", True), _in_place("subtract")
    __mul__, __rmul__, __imul__ = _operator("multiply"), _operator("multiply", True), _in_place("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operator("divide"), _operator("divide", True), _in_place("divide")
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("power"), _operator("power", True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", True)
    __and__, __rand__ = _operator("logical_and"), _operator("logical_and", True)
    __or__, __ror__ = _operator("logical_or"), _operator("logical_or", True)
    __xor__, __rxor__ = _operator("logical_xor"), _operator("logical_xor", True)
    __neg__, __pos__, __abs__ = _operator("negative"), _operator("positive"), _operator("absolute")
    __invert__ = _operator("logical_not")
    __lt__, __le__, __eq__ = _operator("less"), _operator("less_equal"), _operator("equal")
    __gt__, __ge__, __ne__ = _operator("greater"), _operator("greater_equal"), _operator("not_equal")
    flatten = ravel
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


def _boxed(value: Any) -> Any:
    """Traced arrays as NumPy arrays of traced scalars."""
    if type(value) is Traced:
        return _as_objects([Traced([item], ()) for item in value.items], value.shape)
    return type(value)(map(_boxed, value)) if type(value) in (list, tuple) else value


def _unboxed(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_unboxed, value))
    return Traced(*elements(value)) if isinstance(value, np.ndarray) and value.dtype == object else value


def reduce_along(function: Callable[..., Any], array: Any, axis: Any = None, keepdims: bool = False) -> Any:
    items, shape = elements(array)
    axes = np.lib.array_utils.normalize_axis_tuple(range(len(shape)) if axis is None else axis, len(shape))
    kept = tuple(length for index, length in enumerate(shape) if index not in axes)
    slices = np.moveaxis(_as_objects(items, shape), axes, range(len(axes))).reshape(-1, int(np.prod(kept)))
    result = reduce(function, [Traced(row, kept) for row in slices.tolist()])
    return (
        result.reshape([1 if index in axes else length for index, length in enumerate(shape)]) if keepdims else result
    )


def _op(name: str) -> Callable[..., Any]:
    return partial(elementwise, partial(apply, name))


select = _op("select")


def _as_number(array: Any) -> Any:
    return elementwise(lambda item: Node("select", (item, 1.0, 0.0)) if is_truth(item) else item, array)


def _add(a: Value, b: Value) -> Value:
    return apply("or" if is_truth(a) and is_truth(b) else "add", a, b)  # as NumPy adds booleans


def _looped(name: str, array: Any) -> Any:
    items, shape = elements(array)
    if sum(type(item) is Node and item.flags & VARIES for item in items) < FEWEST_LOOPED:
        return _op(name)(array)
    return Traced(unpack(Node("map", tuple(items), name), len(items)), shape)


def unpack(array: Node, count: int) -> list[Value]:
    """The elements of an operation that gives a whole array."""
    return [Node("item", (array,), index) for index in range(count)]


def _power(base: Value, exponent: Value) -> Value:
    if exponent == 0.5:
        return apply("sqrt", base)
    if exponent in (1, 2, 3, 4):
        return reduce(partial(apply, "mul"), [base] * int(exponent))
    return apply("div", 1.0, _power(base, -exponent)) if exponent in (-1, -2) else apply("pow", base, exponent)


def _remainder(a: Any, b: Any) -> Any:
    rest = _op("fmod")(a, b)
    return select((rest != 0) & ((rest < 0) != _op("lt")(b, 0.0)), rest + b, rest)


def _cosine_of(sine: Any) -> Any:
    return np.sqrt((1 - sine) * (1 + sine))


FUNCTIONS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""Traced versions of the NumPy functions that are not ufuncs."""

UFUNCS: dict[str, Callable[..., Any]] = {
    **{name: _op(name) for name in ("sqrt", "floor", "ceil", "rint", "trunc", "copysign")},
    **{getattr(np, name).__name__: _op(name) for name in (*LIBM, "atan2")},
    **{name: partial(_looped, name) for name in LOOPED},
    "add": partial(elementwise, _add),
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
    **dict.fromkeys(("logical_and", "bitwise_and"), _op("and")),
    **dict.fromkeys(("logical_or", "bitwise_or"), _op("or")),
    **dict.fromkeys(("logical_not", "invert"), _op("not")),
    **dict.fromkeys(("logical_xor", "bitwise_xor"), lambda a, b: _op("not")(a) != _op("not")(b)),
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
