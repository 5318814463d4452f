"""Designs and checks that cannot be traced, and so run in plain Python before a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from .ports import Signal


def on_plain_numbers(function: Callable[..., Any], *parameters: Signal) -> Signal:
    return function(*[np.array(each, dtype=float)[()] for each in parameters])


_method: ContextVar[Callable[..., Signal]] = ContextVar("precomputing", default=on_plain_numbers)


@contextmanager
def precomputing(method: Callable[..., Signal]) -> Iterator[None]:
    """For the runner to take the calls of `precomputed`, while it traces a block."""
    token = _method.set(method)
    try:
        yield
    finally:
        _method.reset(token)


def precomputed(function: Callable[..., Any], *parameters: Signal) -> Signal:
    """`function(*parameters)`, which gives an array of a fixed shape or None, and may refuse with a `ValueError`.

    A study calls it for each row and hands the numbers to one compiled diagram. It may read no other varied parameter.
    """
    return _method.get()(function, *parameters)
