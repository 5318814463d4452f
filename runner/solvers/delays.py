"""Keeping the history of delayed signals: a polynomial for each step, and the times of their jumps."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, each, when
from ..model.history import POINTS, History
from .crossings import Crossings
from .flow import Flow


class Delays:
    def __init__(self, flow: Flow, crossings: Crossings) -> None:
        self.flow, self.crossings, self.count = flow, crossings, len(flow.delayed)
        self._samples = Array(POINTS * self.count)
        """A row for each point of the step."""
        self._last, self._last_slope = flow.keep("delayed", self.count), flow.keep("delayed slope", self.count)
        self._last_length = flow.keep("delayed step")

    def _differences(self, k: Any) -> list[Any]:
        row, found = [self._samples[point * self.count + k] for point in range(POINTS)], []
        while row:
            found.append(row[0])
            row = [after - before for before, after in pairwise(row)]
        return found

    def begin(self) -> None:
        """Take the first samples of a step from what the flow has just observed."""
        for k in each(self.count):
            self._samples[k] = self.flow.delayed[k]

    def hold(self) -> None:
        """For a step that is too short to sample."""
        for k in each(self.count, POINTS * self.count):
            self._samples[k] = self._samples[k - self.count]

    def sample(self, note_error: Callable[[Any, Any], None]) -> None:
        """Over the part of the step that is kept. The error is that of leaving out the last difference."""
        flow = self.flow
        for point in each(1, POINTS, most_unrolled=0):
            self.crossings.probe(self.crossings.share.value * point / (POINTS - 1))
            for k in each(self.count):
                self._samples[point * self.count + k] = flow.delayed[k]
        for k in each(self.count):
            ratio = abs(self._differences(k)[-1]) / (
                24 * flow.allowed_error(flow.count + k, self._samples[k], flow.delayed[k])
            )
            note_error(flow.count + k, np.where(np.isfinite(ratio), ratio, 0.0))  # NaN is only no measurement

    def record(self, give_up: Callable[[Any], None]) -> None:
        """`give_up` takes the number of a history that has run out of room."""
        flow, first = self.flow, 0
        for number, history in enumerate(flow.hybrid.histories):
            with when(self._is_full(history)):
                give_up(number)
            self._append(history, first)
            first += len(history.source)
        length = self.crossings.share.value * flow.step.value  # a sliver of a step has no slope to go by
        self._last_length.value = np.where(length > flow.instant, length, self._last_length.value)

    def _is_full(self, history: History) -> Any:
        pieces = history.pieces
        next_oldest = pieces.count.value + 2 - pieces.rows
        return (next_oldest > 1) & (pieces.time_of(next_oldest) > self.flow.tick - history.longest)

    def _append(self, history: History, first: int) -> None:
        flow, width, has_jumped = self.flow, len(history.source), Scalar(dtype=bool)
        start = flow.tick + flow.stage.value
        row = history.pieces.append(start)
        history.pieces.ring[row + 1] = length = self.crossings.share.value * flow.step.value
        has_jumped.value = history.jumps.count.value == 0
        for k in each(first, first + width):
            for order, difference in enumerate(self._differences(k)):
                history.pieces.ring[row + (2 + order * width - first) + k] = difference
            value, last, end = self._samples[k], self._last[k], self._samples[(POINTS - 1) * self.count + k]
            has_jumped.value |= (abs(value - last) > flow.allowed_error(flow.count + k, last, value)) | (
                np.isnan(value) != np.isnan(last)
            )
            # So is a kink, which a polynomial across it would round off.
            _, d1, d2, d3, d4 = (each * ((POINTS - 1) / length) for each in self._differences(k))
            kink = abs(d1 - d2 / 2 + d3 / 3 - d4 / 4 - self._last_slope[k]) * np.minimum(
                length, self._last_length.value
            )
            has_jumped.value |= kink > 24 * flow.allowed_error(flow.count + k, last, value)
            slope = d1 + d2 * (7 / 2) + d3 * (13 / 3) + d4 * (25 / 12)
            self._last[k], self._last_slope[k] = end, np.where(length > flow.instant, slope, self._last_slope[k])
            flow.note_value(flow.count + k, end)
        with when(has_jumped.value):
            history.jumps.append(start)
