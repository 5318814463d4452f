"""Filters that are given by what they do rather than by their coefficients. With a period, they are digital."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from ..block import Surroundings
from ..parameters import Vector
from ..ports import Signal
from .linear_systems import check_solvable
from .rational import Ratio, Rational


class _Filter(Rational):
    transparent: ClassVar[bool] = True
    initial_input: Vector = 0.0
    """The input before t = 0, at which the filter starts settled."""

    @abstractmethod
    def corner(self) -> Signal:
        """The highest frequency that shapes it, in rad/s."""

    def connect(self, surroundings: Surroundings) -> Self:
        if self.period is None:
            check_solvable(self.corner(), surroundings.step)
        return self

    def input_at_rest(self) -> Signal:
        return self.initial_input

    def check_below_nyquist(self, name: str, frequency: float) -> None:
        if self.period is not None and frequency >= 0.5 / self.period:
            raise ValueError(f"{name} must be below half the sampling rate, which is {0.5 / self.period:g} Hz")


class _FirstOrder(_Filter):
    @abstractmethod
    def in_s(self) -> Ratio: ...

    def corner(self) -> Signal:
        return 1 / self.in_s()[1][0]

    def factors(self) -> Sequence[Ratio]:
        if self.period is None:
            return [self.in_s()]
        # Tustin's rule: s = (2 / period) (z - 1) / (z + 1).
        num, den = (np.array([[2 / self.period, 1], [-2 / self.period, 1]]) @ each for each in self.in_s())
        return [(num, den)]


class Derivative(_FirstOrder):
    """out = s / (filter s + 1) in: the slope of the input, smoothed. With a period, by Tustin's rule."""

    transparent: ClassVar[bool] = False
    filter: PositiveFloat
    """Time constant of the smoothing, in seconds: a few steps or more."""

    def in_s(self) -> Ratio:
        return np.array([1.0, 0.0]), np.hstack([self.filter, 1.0])


class LeadLag(_FirstOrder):
    """out = gain (lead s + 1) / (lag s + 1) in. With a period, by Tustin's rule."""

    lead: NonNegativeFloat
    """Time constant of the zero, in seconds."""
    lag: PositiveFloat
    """Time constant of the pole, in seconds."""
    gain: float = 1.0
    """The gain for a steady input."""

    def in_s(self) -> Ratio:
        return self.gain * np.hstack([self.lead, 1.0]), np.hstack([self.lag, 1.0])


class Notch(_Filter):
    """out = (s^2 + w^2) / (s^2 + s w / quality + w^2) in, with w = 2 pi frequency. With a period, SciPy's iirnotch."""

    frequency: PositiveFloat
    """What it removes, in Hz."""
    quality: PositiveFloat = 1.0
    """The frequency over the width of the band that loses 3 dB or more."""

    @model_validator(mode="after")
    def _can_be_sampled(self) -> Self:
        self.check_below_nyquist("frequency", self.frequency)
        self.check_below_nyquist("the width, frequency / quality,", self.frequency / self.quality)
        return self

    def corner(self) -> Signal:
        return 2 * np.pi * self.frequency

    def factors(self) -> Sequence[Ratio]:
        if self.period is None:
            w = self.corner()
            return [(np.hstack([1.0, 0.0, w * w]), np.hstack([1.0, w / self.quality, w * w]))]
        from scipy.signal import iirnotch

        return [iirnotch(float(self.frequency), float(self.quality), fs=1 / self.period)]


class _Designed(_Filter):
    band: ClassVar[str]
    order: int = Field(2, ge=1, le=24)
    """Number of poles for each edge of the band."""
    design: Literal["butterworth", "bessel", "chebyshev"] = "butterworth"
    """Butterworth has the flattest gain, Bessel the least overshoot and Chebyshev the steepest edge."""
    ripple: PositiveFloat = 1.0
    """For Chebyshev, the ripple in dB. That is also its loss at an edge, where the others lose 3 dB."""

    @abstractmethod
    def edges(self) -> Signal:
        """In Hz."""

    def corner(self) -> Signal:
        return 2 * np.pi * np.max(self.edges())

    def factors(self) -> Sequence[Ratio]:
        from scipy.signal import iirfilter

        # Second-order sections, since one long polynomial loses its poles to rounding.
        sections: Signal = iirfilter(
            self.order,
            np.array(self.edges(), dtype=float) * (2 * np.pi if self.period is None else 2 * self.period),
            rp=float(self.ripple),
            btype=self.band,
            analog=self.period is None,
            ftype={"butterworth": "butter", "bessel": "bessel_mag", "chebyshev": "cheby1"}[self.design],
            output="sos",
        )
        return [(section[:3], section[3:]) for section in sections]


class _OneEdge(_Designed):
    cutoff: PositiveFloat
    """The edge, in Hz."""

    @model_validator(mode="after")
    def _can_be_sampled(self) -> Self:
        self.check_below_nyquist("cutoff", self.cutoff)
        return self

    def edges(self) -> Signal:
        return self.cutoff


class _TwoEdges(_Designed):
    low: PositiveFloat
    """The lower edge, in Hz."""
    high: PositiveFloat
    """The upper edge, in Hz."""

    @model_validator(mode="after")
    def _is_a_band(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        self.check_below_nyquist("high", self.high)
        return self

    def edges(self) -> Signal:
        return [float(self.low), float(self.high)]


class LowPass(_OneEdge):
    """out = what of in lies below `cutoff`, by a filter that SciPy designs."""

    band: ClassVar[str] = "lowpass"


class HighPass(_OneEdge):
    """out = what of in lies above `cutoff`, by a filter that SciPy designs."""

    band: ClassVar[str] = "highpass"


class BandPass(_TwoEdges):
    """out = what of in lies between `low` and `high`, by a filter that SciPy designs."""

    band: ClassVar[str] = "bandpass"


class BandStop(_TwoEdges):
    """out = what of in lies outside `low` to `high`, by a filter that SciPy designs."""

    band: ClassVar[str] = "bandstop"
