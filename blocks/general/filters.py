"""Filters that are given by what they do rather than by their coefficients. With a period, they are digital."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from ..block import Surroundings
from ..parameters import Vector
from ..ports import Signal
from ..precomputed import precomputed
from .filter_sections import Section
from .filter_states import converted, matrices
from .linear_systems import SectionsInSeries, check_solvable
from .rational import Ratio


class _Filter(SectionsInSeries):
    transparent: ClassVar[bool] = True
    state_mark: ClassVar[tuple[float, ...]] = (2.0,)
    initial_input: Vector = 0.0
    """The input before t = 0, at which the filter starts settled."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """Those of the continuous filter, in the order in which the input passes through them."""

    def connect(self, surroundings: Surroundings) -> Self:
        for section in self._sections if self.period is None else ():
            a = section.rates[:, None] * section.a
            if len(a) <= 2 or surroundings.solver == "auto":
                check_solvable(a, surroundings)
            else:  # that takes eigenvalues
                precomputed(lambda a: check_solvable(a, surroundings), a)
        return self

    def input_gain(self) -> float:
        return 1.0

    def warped(self, frequency: Signal) -> Signal:
        """The rad/s at which the continuous filter must act for this one to act at a frequency in Hz."""
        return (
            2 * np.pi * frequency if self.period is None else 2 / self.period * np.tan(np.pi * self.period * frequency)
        )

    @cached_property
    def _sections(self) -> list[Section]:
        return [replace(section, period=self.period) for section in self.sections()]

    def initial_state(self) -> tuple[Signal, ...]:
        u, states = self.input_gain() * self.initial_input, []
        for section in self._sections:
            states.append(section.settled(u))
            u = section.output(states[-1], u)
        return tuple(states)

    def canonical_factors(self) -> list[Ratio]:
        from scipy.signal import ss2tf

        num, den = ss2tf(*matrices(self))
        return [(num[0], den)]

    def given_state(self, values: Signal, size: int) -> Signal:
        channels = size // sum(len(section.a) for section in self._sections)
        return converted(values, self.canonical_factors(), self, channels)

    def _inputs(self, x: tuple[Signal, ...], u: Signal) -> list[Signal]:
        return super()._inputs(x, self.input_gain() * u)

    def check_below_nyquist(self, name: str, frequency: float) -> None:
        if self.period is not None and frequency >= 0.5 / self.period:
            raise ValueError(f"{name} must be below half the sampling rate, which is {0.5 / self.period:g} Hz")


class Derivative(_Filter):
    """out = s / (filter s + 1) in: the slope of the input, smoothed. With a period, by Tustin's rule."""

    transparent: ClassVar[bool] = False
    filter: PositiveFloat
    """Time constant of the smoothing, in seconds: a few steps or more."""

    def sections(self) -> list[Section]:
        corner = 1 / self.filter
        return [Section.lag(-corner, corner).at(corner)]


class LeadLag(_Filter):
    """out = gain (lead s + 1) / (lag s + 1) in. With a period, by Tustin's rule."""

    lead: NonNegativeFloat
    """Time constant of the zero, in seconds."""
    lag: PositiveFloat
    """Time constant of the pole, in seconds."""
    gain: float = 1.0
    """The gain for a steady input."""

    def sections(self) -> list[Section]:
        direct = self.gain * self.lead / self.lag
        return [Section.lag(self.gain - direct, direct).at(1 / self.lag)]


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

    def sections(self) -> list[Section]:
        centre, width = self.warped(self.frequency), self.warped(self.frequency / self.quality)
        if self.period is not None:  # warping stretches a band by more, the higher it lies
            width = width * (1 + (centre * self.period / 2) ** 2)
        return [Section.of_pole(-1, passes_high=True).around(centre**2, width)]


class _Designed(_Filter):
    inverted: ClassVar[bool] = False
    """Whether it stops what the low-pass or band-pass filter passes."""
    order: int = Field(2, ge=1, le=24)
    """Number of poles for each edge of the band."""
    design: Literal["butterworth", "bessel", "chebyshev"] = "butterworth"
    """Butterworth has the flattest gain, Bessel the least overshoot and Chebyshev the steepest edge."""
    ripple: PositiveFloat = 1.0
    """For Chebyshev, the ripple in dB. That is also its loss at an edge, where the others lose 3 dB."""

    def input_gain(self) -> float:
        """A Chebyshev filter of even order starts at the bottom of a ripple."""
        return 10 ** (-self.ripple / 20) if self.design == "chebyshev" and self.order % 2 == 0 else 1.0

    @abstractmethod
    def band(self) -> tuple[str, Signal]:
        """SciPy's name for it, and its edges in Hz."""

    def _designed(self, band: str, edges: Signal, is_analog: bool, form: str) -> Signal:
        from scipy.signal import iirfilter

        kind = {"butterworth": "butter", "bessel": "bessel_mag", "chebyshev": "cheby1"}[self.design]
        return iirfilter(self.order, edges, float(self.ripple), None, band, is_analog, kind, form)

    def canonical_factors(self) -> list[Ratio]:
        band, edges = self.band()
        edges = np.array(edges, dtype=float) * (2 * np.pi if self.period is None else 2 * self.period)
        return [(each[:3], each[3:]) for each in self._designed(band, edges, self.period is None, "sos")]

    def prototype(self) -> list[Section]:
        """The filter with its edge at 1 rad/s, in sections, since one long polynomial loses its poles to rounding."""
        poles = sorted(self._designed("lowpass", 1, True, "zpk")[1], key=np.imag)[self.order // 2 :]
        if self.order % 2:
            poles[0] = poles[0].real
        return [Section.of_pole(pole, self.inverted) for pole in poles]


class _OneEdge(_Designed):
    cutoff: PositiveFloat
    """The edge, in Hz."""

    @model_validator(mode="after")
    def _can_be_sampled(self) -> Self:
        self.check_below_nyquist("cutoff", self.cutoff)
        return self

    def band(self) -> tuple[str, Signal]:
        return "highpass" if self.inverted else "lowpass", self.cutoff

    def sections(self) -> list[Section]:
        return [section.at(self.warped(self.cutoff)) for section in self.prototype()]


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

    def band(self) -> tuple[str, Signal]:
        return "bandstop" if self.inverted else "bandpass", np.hstack([self.low, self.high])

    def sections(self) -> list[Section]:
        low, high = self.warped(self.low), self.warped(self.high)
        return [section.around(low * high, high - low) for section in self.prototype()]


class LowPass(_OneEdge):
    """out = what of in lies below `cutoff`, by a filter that SciPy designs."""


class HighPass(_OneEdge):
    """out = what of in lies above `cutoff`, by a filter that SciPy designs."""

    inverted: ClassVar[bool] = True


class BandPass(_TwoEdges):
    """out = what of in lies between `low` and `high`, by a filter that SciPy designs."""


class BandStop(_TwoEdges):
    """out = what of in lies outside `low` to `high`, by a filter that SciPy designs."""

    inverted: ClassVar[bool] = True
