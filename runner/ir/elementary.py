"""sin, cos, exp, log, tanh, atan2 and hypot as arithmetic without branches, on traced scalars.

The C library's versions take one number at a time. These run in all SIMD lanes at once, and give the same bits in any
number of lanes. Each is within a few units in the last place of NumPy.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import factorial
from typing import Any

import numpy as np

from ...blocks import multiply_add
from .exact import EXPANDED
from .simplify import apply
from .tracing import Traced
from .tracing.ufuncs import select

LARGEST_ANGLE = 1e6
"""Past this, reducing an angle needs more digits of pi than are kept here, and the C library takes over."""

_HALF_PI = Fraction("1.57079632679489661923132169163975144209858469968755")
_LN2 = Fraction("0.69314718055994530941723212145817656807550013436026")

# The Chebyshev fit of (atan(t) / t - 1) / t^2 in t^2, for t up to tan(pi / 8); its error is below 2e-17.
_ATAN = (
    -0.3333333333333333,
    0.19999999999999804,
    -0.14285714285659779,
    0.11111111105150588,
    -0.09090908753259112,
    0.07692296368042296,
    -0.0666642476020052,
    0.05878927554473807,
    -0.05230443640686948,
    0.045515447340221615,
    -0.03456931506332609,
    0.016284375050043393,
)


def _short_pieces(number: Fraction, count: int) -> list[float]:
    """A number as a sum of floats, all but the last so short that their products with a quotient are exact."""
    pieces = []
    for index in range(1, count):
        pieces.append(Fraction(round(number * 2 ** (32 * index)), 2 ** (32 * index)))
        number -= pieces[-1]
    return [float(piece) for piece in (*pieces, number)]


def _reduced(x: Any, unit: Fraction, pieces: int) -> tuple[Any, Any]:
    """The nearest whole number of units, and what is left over."""
    count = np.rint(x * float(1 / unit))
    for piece in _short_pieces(unit, pieces):
        x = multiply_add(count, -piece, x)
    return count, x


def _polynomial(x: Any, coefficients: Sequence[Any]) -> Any:
    """Estrin's scheme, lowest power first: its chain of dependent steps is far shorter than Horner's."""
    while len(coefficients) > 1:
        pairs = [multiply_add(x, high, low) for low, high in zip(coefficients[::2], coefficients[1::2], strict=False)]
        coefficients, x = [*pairs, *coefficients[2 * len(pairs) :]], x * x
    return coefficients[0]


def _bitwise(op: str, x: Any) -> Any:
    return Traced([apply(op, x.items[0])], ())


def small_sin(x: Any) -> Any:
    """For angles up to pi / 4."""
    return multiply_add(x * (x * x), _polynomial(x * x, [(-1) ** k / factorial(2 * k + 1) for k in range(1, 9)]), x)


def small_cos(x: Any) -> Any:
    """For angles up to pi / 4."""
    return multiply_add(x * x, _polynomial(x * x, [(-1) ** k / factorial(2 * k) for k in range(1, 9)]), 1.0)


def _sin(x: Any, quarter_turns: int = 0) -> Any:
    count, rest = _reduced(x, _HALF_PI, 3)
    count = count + quarter_turns
    quadrant = count - 4 * np.floor(count * 0.25)
    value = select(abs(quadrant - 2) == 1, small_cos(rest), small_sin(rest))
    return select(quadrant >= 2, -value, value)


def _exp_parts(x: Any) -> tuple[Any, Any]:
    """n and p such that exp(x) = 2^n (1 + p)."""
    count, rest = _reduced(x, _LN2, 2)
    return count, multiply_add(rest * rest, _polynomial(rest, [1 / factorial(k) for k in range(2, 14)]), rest)


def _exp(x: Any) -> Any:
    count, growth = _exp_parts(np.clip(x, -750.0, 710.0))
    half = np.floor(count * 0.5)  # two factors, since 2^n itself may not fit a float
    return (growth + 1) * _bitwise("power_of_two", half) * _bitwise("power_of_two", count - half)


def _tanh(x: Any) -> Any:
    count, growth = _exp_parts(np.minimum(2 * abs(x), 40.0))
    scale = _bitwise("power_of_two", count)
    less_one = multiply_add(scale, growth, scale - 1)
    return np.copysign(less_one / (less_one + 2), x)


def _log(x: Any) -> Any:
    is_subnormal = x < 2.0**-1022
    normal = select(is_subnormal, x * 2.0**54, x)
    mantissa = _bitwise("mantissa", normal)
    is_large = mantissa > 2**0.5
    mantissa = select(is_large, mantissa * 0.5, mantissa)
    exponent = _bitwise("exponent", normal) - select(is_subnormal, 1023.0 + 54, 1023.0) + is_large
    s = (mantissa - 1) / (mantissa + 1)
    rest = multiply_add(s * (s * s), _polynomial(s * s, [2 / (2 * k + 1) for k in range(1, 11)]), s + s)
    for piece in reversed(_short_pieces(_LN2, 2)):
        rest = multiply_add(exponent, piece, rest)
    return select(x > 0, select(x < np.inf, rest, x), select(x == 0, -np.inf, np.nan))


def _atan2(y: Any, x: Any) -> Any:
    is_steep = abs(y) > abs(x)
    small, large = select(is_steep, abs(x), abs(y)), select(is_steep, abs(y), abs(x))
    is_wide = small * (2**0.5 + 1) > large
    shrink = select(large > 1, 0.5, 1.0)  # so that the sum cannot overflow
    top = select(is_wide, (small - large) * shrink, small)
    t = top / select(is_wide, multiply_add(small, shrink, large * shrink), large)
    angle = multiply_add(t * (t * t), _polynomial(t * t, _ATAN), t + select(is_wide, np.pi / 4, 0.0))
    angle = select(small == large, select(large == 0, 0.0, np.pi / 4), angle)
    angle = select(is_steep, np.pi / 2 - angle, angle)
    return np.copysign(select(np.copysign(1.0, x) < 0, np.pi - angle, angle), y)


def _hypot(a: Any, b: Any) -> Any:
    large = np.maximum(abs(a), abs(b))
    is_huge, is_tiny = large > 2.0**500, large < 2.0**-500
    scale, back = (select(is_huge, 2.0**-power, select(is_tiny, 2.0**power, 1.0)) for power in (600, -600))
    return select(np.isinf(a) | np.isinf(b), np.inf, np.sqrt((a * scale) ** 2 + (b * scale) ** 2) * back)


ELEMENTARY: dict[str, Callable[..., Any]] = {
    "sin": _sin,
    "cos": lambda x: _sin(x, 1),
    "exp": _exp,
    "log": _log,
    "tanh": _tanh,
    "atan2": _atan2,
    "hypot": _hypot,
}


def _of_constants(op: str, *args: float) -> float:
    if op in ("sin", "cos") and LARGEST_ANGLE < abs(args[0]) < math.inf:
        return getattr(math, op)(*args)
    return ELEMENTARY[op](*[Traced([arg], ()) for arg in args]).items[0]


EXPANDED.update({op: partial(_of_constants, op) for op in ELEMENTARY})
