"""The operations of an exported torch graph (core ATen), in NumPy calls that the engine can trace."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy import ndarray as Array


def _along(x: Array, dim: int, index: Any) -> Array:
    return x[(slice(None),) * (dim % x.ndim) + (index,)]


def _axes(x: Array, dims: int | Sequence[int] | None) -> tuple[int, ...]:
    listed = [dims] if isinstance(dims, int) else dims or range(x.ndim)
    return tuple(dim % x.ndim for dim in listed)


def _squeeze(x: Array, dims: int | Sequence[int] | None = None) -> Array:
    return x.reshape([size for axis, size in enumerate(x.shape) if size != 1 or axis not in _axes(x, dims)])


def _expand(x: Array, sizes: Sequence[int]) -> Array:
    return np.broadcast_to(x, [x.shape[axis] if size == -1 else size for axis, size in enumerate(sizes, -len(sizes))])


def _windows(x: Array, dim: int, size: int, step: int, dilation: int = 1) -> Array:
    starts = np.arange(0, x.shape[dim] - dilation * (size - 1), step)
    return np.moveaxis(_along(x, dim, starts[:, None] + dilation * np.arange(size)), dim % x.ndim + 1, -1)


def _convolution(x: Array, weight: Array, bias: Array | None, *settings: Any) -> Array:
    stride, padding, dilation, transposed, _, groups = settings
    if weight.ndim != 3 or transposed or groups != 1:
        raise ValueError("of the convolutions, only Conv1d with one group is supported")
    margin = np.zeros((*x.shape[:2], padding[0]))
    padded = np.concatenate([margin, x, margin], axis=2) if padding[0] else x
    windows = _windows(padded, 2, weight.shape[2], stride[0], dilation[0]).transpose(0, 2, 1, 3)
    product = windows.reshape(-1, weight[0].size) @ weight.reshape(len(weight), -1).T
    return (product if bias is None else product + bias).reshape(x.shape[0], -1, len(weight)).transpose(0, 2, 1)


def _sum(x: Array, dims: Sequence[int] | None = None, keepdim: bool = False) -> Array:
    return np.sum(x, axis=_axes(x, dims), keepdims=keepdim)


def _mean(x: Array, dims: Sequence[int] | None = None, keepdim: bool = False) -> Array:
    return _sum(x, dims, keepdim) / np.prod([x.shape[axis] for axis in _axes(x, dims)])


def _normalize(x: Array, mean: Array, variance: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
    return (x - mean) / np.sqrt(variance + eps) * (1 if weight is None else weight) + (0 if bias is None else bias)


def _layer_norm(x: Array, shape: Sequence[int], weight: Array | None, bias: Array | None, eps: float) -> list[Array]:
    dims = range(-len(shape), 0)
    mean = _mean(x, dims, keepdim=True)
    return [_normalize(x, mean, _mean((x - mean) ** 2, dims, keepdim=True), weight, bias, eps)]


def _batch_norm(x: Array, weight: Any, bias: Any, mean: Array, variance: Array, _: float, eps: float) -> list[Array]:
    return [np.moveaxis(_normalize(np.moveaxis(x, 1, -1), mean, variance, weight, bias, eps), -1, 1)]


def _softmax(x: Array, dim: int, _: bool) -> Array:
    powers = np.exp(x - reduce(np.maximum, _split(x, [1] * x.shape[dim], dim)))
    return powers / _sum(powers, [dim], keepdim=True)


def _split(x: Array, sizes: Sequence[int], dim: int = 0) -> list[Array]:
    return [_along(x, dim, slice(end - size, end)) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]


def _clamp(x: Array, lower: Any = None, upper: Any = None) -> Array:
    x = x if lower is None else np.maximum(x, lower)
    return x if upper is None else np.minimum(x, upper)


def _elu(x: Array, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Array:
    return scale * np.where(x > 0, x, alpha * (np.exp(np.minimum(x, 0) * input_scale) - 1))


def _gelu(x: Array, approximate: str = "none") -> Array:
    if approximate != "tanh":
        raise ValueError('GELU is supported only with approximate="tanh"')
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def _cast(x: Array, kind: str) -> Array:
    """A tensor as torch would convert it, though still held as floats."""
    return np.where(x != 0, 1.0, 0.0) if kind == "bool" else np.trunc(x * 1.0) if kind == "int" else x * 1.0


_AS_IN_NUMPY = "abs cos exp log log1p logical_and logical_not logical_or maximum minimum sin sqrt tanh where isnan"
_AS_IN_PYTHON = "eq ge getitem gt le lt mul ne neg pow"

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in _AS_IN_NUMPY.split()},
    **{name: getattr(operator, name) for name in _AS_IN_PYTHON.split()},
    **dict.fromkeys(["alias", "clone"], lambda x: x),
    "cast": _cast,
    "add": lambda x, y, alpha=1: x + (y if alpha == 1 else alpha * y),
    "sub": lambda x, y, alpha=1: x - (y if alpha == 1 else alpha * y),
    "div": lambda x, y: x / y,
    "reciprocal": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "mm": operator.matmul,
    "bmm": lambda x, y: np.stack([x[index] @ y[index] for index in range(x.shape[0])]),
    "addmm": lambda bias, x, y: x @ y + bias,
    "convolution": _convolution,
    "sum": _sum,
    "mean": _mean,
    "native_layer_norm": _layer_norm,
    "_native_batch_norm_legit_no_training": _batch_norm,
    "relu": lambda x: np.maximum(x, 0),
    "leaky_relu": lambda x, slope=0.01: np.where(x > 0, x, slope * x),
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(0.5 * x),  # unlike 1 / (1 + exp(-x)), it cannot overflow
    "hardtanh": lambda x, lower=-1, upper=1: _clamp(x, lower, upper),
    "clamp": _clamp,
    "elu": _elu,
    "gelu": _gelu,
    "_softmax": _softmax,
    "scalar_tensor": lambda value: np.array(float(value)),
    "full": lambda shape, value: np.full(shape, float(value)),
    "full_like": lambda x, value: np.full(x.shape, float(value)),
    "view": lambda x, shape: x.reshape(shape),
    "permute": lambda x, dims: x.transpose(dims),
    "expand": _expand,
    "squeeze": _squeeze,
    "unsqueeze": np.expand_dims,
    "select": _along,
    "slice": lambda x, dim=0, start=None, end=None, step=1: _along(x, dim, slice(start, end, step)),
    "split_with_sizes": _split,
    "unfold": _windows,
    "cat": lambda parts, dim=0: np.concatenate(parts, axis=dim),
}
