"""Long-crested waves in deep water."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from ..block import Block
from ..ports import Signal
from ..quantities import Metres, Position, WorldAcceleration, WorldVelocity
from ..streams import Random

_PEAK_FACTOR = 3.3


class Sea(NamedTuple):
    current: WorldVelocity
    water_acceleration: WorldAcceleration
    surface: Metres


@cache
def _jonswap_frequencies(count: int) -> np.ndarray:
    """As multiples of the peak's: the median of each of `count` bands of equal energy.

    They have no common period, so the sea never repeats itself.
    """
    ratio = np.geomspace(0.4, 40, 4000)
    peak = np.exp(-((ratio - 1) ** 2) / (2 * np.where(ratio < 1, 0.07, 0.09) ** 2))
    energy = ratio**-4 * np.exp(-1.25 * ratio**-4) * _PEAK_FACTOR**peak  # the density times the width of a step
    return np.interp((np.arange(count) + 0.5) / count, (np.cumsum(energy) - energy / 2) / energy.sum(), ratio)


class Waves(Block):
    """surface = -sum of a cos(k x - w t + phase), with k = w² / g, and the water on circles of radius a exp(-k depth).

    All three outputs are those at `position`. Like a position, `surface` counts downward, so a crest is negative. The
    input `current` is added to the output of that name. Each run draws the phases of a spectrum afresh.
    """

    height: NonNegativeFloat
    """From crest to trough, in m. For a spectrum, the significant height: four standard deviations of the surface."""
    period: PositiveFloat
    """In seconds. For a spectrum, that of its peak."""
    direction: float = 0.0
    """Where the waves travel to, from north towards east."""
    spectrum: Literal["jonswap", "regular"] = "jonswap"
    """A regular wave has a crest at the origin at t = 0."""
    components: int = Field(32, ge=1, le=1000)
    """How many sinusoids make up a spectrum."""
    gravity: PositiveFloat = 9.81
    """In m/s²."""

    def initial_state(self, random: Random) -> Signal:
        """The phases."""
        return 2 * np.pi * random.uniform("phases", self.components) if self.spectrum == "jonswap" else 0.0

    def output(self, x: Signal, t: Signal, position: Position, current: WorldVelocity = None) -> Sea:
        if self.spectrum == "regular":
            ratios, amplitude = np.ones(1), self.height / 2
        else:
            ratios, amplitude = _jonswap_frequencies(self.components), self.height / np.sqrt(8 * self.components)
        frequencies = 2 * np.pi / self.period * ratios
        wavenumbers = frequencies**2 / self.gravity
        heading = np.hstack([np.cos(self.direction), np.sin(self.direction)])
        phases = wavenumbers * (heading @ position[:2]) - frequencies * t + x
        # In a crest the water moves as at the mean level: the exponential would blow short waves up there.
        speeds = amplitude * frequencies * np.exp(-wavenumbers * np.maximum(position[2], 0.0))
        cosines = np.cos(phases)
        forward, upward = speeds * cosines, speeds * np.sin(phases)
        flow = np.hstack([np.sum(forward) * heading, -np.sum(upward)])
        flow = flow if current is None else flow + current
        # The acceleration is that of a particle, not that at a fixed place, or a neutral body would creep downward.
        along, stretch, shear = heading @ flow[:2], wavenumbers @ upward, wavenumbers @ forward
        surging = frequencies @ upward - along * stretch - flow[2] * shear
        heaving = frequencies @ forward - along * shear + flow[2] * stretch
        return Sea(flow, np.hstack([surging * heading, heaving]), -amplitude * np.sum(cosines))
