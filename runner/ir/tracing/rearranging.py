"""NumPy's own code, run on arrays of traced scalars. It will do for whatever never looks at a value."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Traced, as_traced, is_view
from .types import REAL, TRUTH, Untraceable, supported


def _mapped(change: Callable[[Traced], Any], value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_mapped(change, each) for each in value)
    return change(value) if type(value) is Traced else value


def _unboxed(value: Any, dtype: np.dtype) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_unboxed(each, dtype) for each in value)
    is_traced = type(value) is Traced or (isinstance(value, np.ndarray) and value.dtype == object)
    return as_traced(value).astype(dtype) if is_traced else value


def _result_type(function: Callable[..., Any], args: Any, options: dict[str, Any]) -> np.dtype:
    """What it gives for plain arrays of the same types."""
    types = []
    _mapped(lambda array: types.append(array.dtype), [args, *options.values()])
    if all(dtype == REAL for dtype in types) and "dtype" not in options:
        return REAL
    args, values = _mapped(lambda array: np.ones(array.shape, array.dtype), [args, list(options.values())])
    result = function(*args, **dict(zip(options, values, strict=True)))
    parts = [args[0]] if result is None else result if type(result) in (list, tuple) else [result]
    if len(found := {np.asarray(part).dtype for part in parts}) > 1:
        raise Untraceable(f"np.{function.__name__} cannot be compiled for arrays of several types")
    return supported(found.pop())


def through_numpy(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    try:
        dtype = _result_type(function, args, options)
        options.pop("dtype", None)
        # Truths that go into a sum count as numbers.
        boxed = _mapped(lambda array: (array.astype(dtype) if array.dtype == TRUTH else array).boxed(), args)
        result = function(*boxed, **options)
    except TypeError as error:
        raise Untraceable(f"np.{function.__name__} cannot be compiled") from error
    unboxed = _unboxed(result, dtype)
    if not args or type(args[0]) is not Traced:
        return unboxed
    if result is None:  # it works in place, as np.fill_diagonal does
        args[0][...] = boxed[0]
    elif is_view(result, boxed[0]):
        unboxed.made_from(args[0], lambda base: function(base, *boxed[1:], **options))
    elif type(result) in (list, tuple):
        for index in [index for index, part in enumerate(result) if is_view(part, boxed[0])]:
            unboxed[index].made_from(args[0], lambda base, index=index: function(base, *boxed[1:], **options)[index])
    return unboxed
