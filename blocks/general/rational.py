"""Linear systems that are given as ratios of polynomials. Each component of a vector is filtered alone."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from ...common.budget import spend_on_numbers
from ..maths import linear
from ..parameters import Vector
from ..ports import Signal
from .linear_systems import SectionsInSeries

Ratio: TypeAlias = tuple[Signal, Signal]
"""A numerator and a denominator, highest power first."""

_IN_DELAYS = "if they are in powers of 1/z, add zeros to the end of den until it is as long as num, or use a FIR block"


def _without_leading_zeros(coefficients: Signal, keep: int = 1) -> Signal:
    coefficients = np.atleast_1d(coefficients)
    while len(coefficients) > keep and coefficients[0] == 0:
        coefficients = coefficients[1:]
    return coefficients


def _trimmed(num: Signal, den: Signal) -> Ratio:
    den = _without_leading_zeros(den)
    return _without_leading_zeros(num, keep=len(den)), den


class _Section(NamedTuple):
    """One ratio in observable canonical form, with its states along the last axis."""

    feedback: Signal
    gains: Signal
    direct: Signal

    @classmethod
    def of(cls, num: Signal, den: Signal) -> Self:
        num, den = np.hstack([np.zeros(len(den) - len(num)), num / den[0]]), den / den[0]
        return cls(den[1:], num[1:] - num[0] * den[1:], num[:1])

    def output(self, x: Signal, u: Signal) -> Signal:
        return x[..., 0] + linear(np.expand_dims(u, -1), self.direct)

    def advance(self, x: Signal, u: Signal) -> Signal:
        if len(self.feedback) == 0:
            return x
        shifted = np.concatenate([x[..., 1:], np.zeros((*np.shape(x)[:-1], 1))], axis=-1)
        return shifted - self.feedback * x[..., :1] + linear(np.expand_dims(u, -1), self.gains[None, :])


class Rational(SectionsInSeries):
    """Base of the blocks that pass their input through one ratio after another."""

    @abstractmethod
    def factors(self) -> Sequence[Ratio]:
        """In s or, with a period, in z. No numerator has a higher degree than its denominator."""

    @cached_property
    def _sections(self) -> list[_Section]:
        return [_Section.of(*_trimmed(*factor)) for factor in self.factors()]

    def initial_state(self) -> tuple[Signal, ...]:
        return tuple(np.zeros(max(1, len(section.feedback))) for section in self._sections)


class TransferFunction(Rational):
    """out = num / den in, in s or, with a period, in z. Each component of a vector is filtered alone.

    For coefficients in powers of 1/z, as `filter` and `lfilter` take them, end the shorter list with zeros until
    both are equally long.
    """

    num: Vector
    """Coefficients of the numerator, highest power first."""
    den: Vector
    """Coefficients of the denominator, highest power first."""

    @model_validator(mode="after")
    def _is_proper(self) -> Self:
        if not np.any(self.den):
            raise ValueError("den must not be zero")
        num, den = _trimmed(self.num, self.den)
        if len(num) > len(den):
            fix = "add a pole to den" if self.period is None else _IN_DELAYS
            raise ValueError(f"num has a higher degree than den, which no system can follow; {fix}")
        return self

    def factors(self) -> Sequence[Ratio]:
        return [(self.num, self.den)]


def _polynomial(name: str, roots: list[float | str]) -> np.ndarray:
    spend_on_numbers(len(roots) ** 2)
    try:
        numbers = [complex(str(root).replace(" ", "").replace("i", "j")) for root in roots]
    except ValueError:
        raise ValueError(f"{name} must be real numbers or expressions, or complex numbers such as -1+2j") from None
    coefficients = np.atleast_1d(np.poly(numbers))
    if np.iscomplexobj(coefficients):
        raise ValueError(f"each complex number among the {name} needs its conjugate, as in [-1+2j, -1-2j]")
    return coefficients


class ZeroPoleGain(Rational):
    """out = gain (s - z1)(s - z2)... / ((s - p1)(s - p2)...) in, in s or, with a period, in z."""

    zeros: list[float | str] = Field(default_factory=list)
    """Roots of the numerator. Complex ones come in pairs, as in `[-1+2j, -1-2j]`."""
    poles: list[float | str]
    """Roots of the denominator, at least as many."""
    gain: float = 1.0
    """The factor in front, which is not the gain for a steady input."""

    @model_validator(mode="after")
    def _is_proper(self) -> Self:
        ((num, den),) = self.factors()
        if len(num) > len(den):
            raise ValueError("there are more zeros than poles, which no system can follow; add a pole")
        return self

    def factors(self) -> Sequence[Ratio]:
        return [(self.gain * _polynomial("zeros", self.zeros), _polynomial("poles", self.poles))]
