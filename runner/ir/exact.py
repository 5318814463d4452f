"""Arithmetic on plain floats that gives the very bits of native code, where NumPy's may differ in the last."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from .operations import ARITHMETIC, C_LIBRARY

EXPANDED: dict[str, Callable[..., float]] = {}
"""The operations that are written in terms of others. elementary.py fills it, as it needs the tracer."""


def _fused(a: float, b: float, c: float) -> float:
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    if not math.isfinite(c):
        return c
    total = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(total)
    except OverflowError:
        return math.inf if total > 0 else -math.inf


def exactly(op: str, *args: Any) -> float:
    if op == "fma":
        return _fused(*args)
    if op in EXPANDED:
        return EXPANDED[op](*args)
    if op in C_LIBRARY:
        try:
            return getattr(math, op)(*args)
        except (ValueError, OverflowError):  # C gives NaN or infinity there, as NumPy does
            pass
    with np.errstate(all="ignore"):
        return float(ARITHMETIC[op].meaning(*args))  # pyright: ignore[reportOptionalCall]
