"""Finding the first moment within a step at which a switch is crossed, from the step's dense output."""

from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, each, when, while_
from .flow import Flow

_PARTS = 4
_BERNSTEIN = np.array([[-39, 144, -108, 48, -9], [26, -128, 240, -128, 26], [-9, 48, -108, 144, -39]]) / 36
"""From a quartic's values at five even places to its three inner Bernstein coefficients."""
_MOST_HALVINGS = 24


def _may_turn_back(margins: list[Any]) -> Any:
    """Whether the quartic through some margins may fall below zero and rise again.

    It has no more roots than its Bernstein coefficients have changes of sign.
    """
    first, second, third = _BERNSTEIN @ np.stack(margins)
    least = np.minimum(first, second)
    return (first < 0) & (second > 0) | (least < 0) & (third > 0) | (np.minimum(least, third) < 0) & (margins[-1] > 0)


class Crossings:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.count = flow, len(flow.mode)
        self.share, self.is_found = Scalar(), Scalar(dtype=bool)
        """How much of the step to keep, which ends just past a crossing if one is found."""
        self.crossed, self.speed = Array(self.count, dtype=bool), Array(self.count)
        """Which switches those are, and how fast their margins fell, per tick."""
        self.first_margin = Array(self.count)
        self._before, self._low, self._high = Scalar(), Array(self.count), Array(self.count)
        self.probed, self._has_any = Scalar(), Scalar(dtype=bool)
        self._look = Subroutine(self._look_at_probed)

    def _look_at_probed(self) -> None:
        flow = self.flow
        flow.interpolate(self.probed.value)
        flow.observe()
        self._has_any.value = False
        for j in each(self.count):
            if flow.hybrid.can_slide:  # inside a step that damps a layer, the dense output swings out of it
                flow.has_crossed[j] &= (flow.gain[j] == 0) | (flow.leniency.value == 0)
            self._has_any.value |= flow.has_crossed[j]

    def probe(self, share: object) -> None:
        self.probed.value = share
        self._look()

    def _bracket_from_above(self) -> None:
        self.is_found.value, self.share.value = True, self.probed.value
        for j in each(self.count):
            self._high[j], self.crossed[j] = self.flow.margin[j], self.flow.has_crossed[j]

    def search(self) -> None:
        """Window by window. One in which a switch may be crossed and crossed back is halved."""
        start, length, halvings, is_unclear = Scalar(), Scalar(), Scalar(), Scalar(dtype=bool)
        count, margins = self.count, Array((_PARTS + 1) * self.count)
        self.is_found.value, start.value, length.value, halvings.value = False, 0.0, 1.0, 0.0
        for j in each(count):
            margins[j] = self.first_margin[j]
        for _ in while_(lambda: (start.value < 1) & ~self.is_found.value):
            for part in each(1, _PARTS + 1, most_unrolled=0):
                self.probe(start.value + length.value * (part * (1 / _PARTS)))
                for j in each(count):
                    margins[part * count + j] = self.flow.margin[j]
                with when(self._has_any.value & ~self.is_found.value):
                    self._before.value = self.probed.value - length.value / _PARTS
                    for j in each(count):
                        self._low[j] = margins[(part - 1) * count + j]
                    self._bracket_from_above()
            is_unclear.value = False
            for j in each(count):
                is_unclear.value |= _may_turn_back([margins[part * count + j] for part in range(_PARTS + 1)])
            halves = is_unclear.value & (halvings.value < _MOST_HALVINGS)
            self.is_found.value &= ~halves
            halvings.value += halves
            start.value = np.where(halves, start.value, start.value + length.value)
            length.value = np.where(halves, length.value / 2, np.minimum(2 * length.value, 1 - start.value))
            for j in each(count):
                margins[j] = np.where(halves, margins[j], margins[_PARTS * count + j])
        self.share.value = np.where(self.is_found.value, self.share.value, 1.0)
        with when(self.is_found.value):
            self._narrow()
            if self.flow.hybrid.can_slide:
                self._measure_speeds()

    def _measure_speeds(self) -> None:
        flow = self.flow
        ticks = np.minimum(1e4 * flow.resolution, flow.step.value)
        self.probe(self.share.value - ticks / flow.step.value)
        for j in each(self.count):  # in a boundary layer, a margin has no unit
            self.speed[j] = np.where(flow.gain[j] == 0, abs(flow.margin[j] - self._high[j]) / ticks, 0.0)

    def _narrow(self) -> None:
        """The Illinois method, with bisection whenever one end has stayed three times."""
        flow, before, after = self.flow, self._before, self.share
        is_on_surface = Scalar(dtype=bool)
        is_on_surface.value = False
        for j in each(self.count):
            is_on_surface.value |= self.crossed[j] & (self._low[j] == 0)
        with when(is_on_surface.value):  # it may have left the surface long before, and only come back to it there
            before.value = 0.0
            self._low.assign(self.first_margin)
        width, weight, streak, fraction = flow.resolution / flow.step.value, Scalar(), Scalar(), Scalar()
        weight.value, streak.value = 1.0, 0.0
        for _ in while_(lambda: after.value - before.value > width):
            fraction.value = np.nan
            for j in each(self.count):
                low = weight.value * self._low[j]
                fraction.value = np.fmin(fraction.value, np.where(self.crossed[j], low / (low - self._high[j]), np.nan))
            is_sound = (abs(streak.value) < 3) & (fraction.value >= 0) & (fraction.value <= 1)
            guess = before.value + np.where(is_sound, fraction.value, 0.5) * (after.value - before.value)
            self.probe(np.clip(guess, before.value + width / 2, after.value - width / 2))
            is_past = self._has_any.value
            streak.value = np.where(is_past, np.maximum(streak.value, 0) + 1, np.minimum(streak.value, 0) - 1)
            weight.value = np.where(abs(streak.value) < 2, 1.0, weight.value * np.where(is_past, 0.5, 2.0))
            with when(is_past):
                self._bracket_from_above()
            with when(~is_past):
                before.value = self.probed.value
                self._low.assign(flow.margin)
