"""The past of a signal that moves between ticks, as one polynomial for each of the solver's steps."""

from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, routine, while_
from ..ir.nodes import Value, read
from ..ir.tracing import Traced, traced
from .memory import TICK

POINTS = 5
"""A piece is the polynomial through this many evenly spaced values, the first and last at the ends of its step."""
_FEWEST_SPARE, _MOST_SPARE_NUMBERS, _SPARE_A_TICK = 4096, 2_000_000, 4096


class Timeline:
    """A ring of rows, each starting with a time in ticks. Each run fills it at its own pace."""

    def __init__(self, key: tuple, rows: int, width: int, first_time: Any) -> None:
        self.rows, self.width = rows, width
        self.ring = Array(rows * width, key=("history", *key, rows))
        self.count = Scalar(key=("history", *key, "count"))
        """Of the rows after the first, which is only a placeholder for all that lies before t = 0."""
        self._hint, self._first_time = Scalar(), first_time

    def start_of(self, row: Any) -> Any:
        return (row - self.rows * np.floor(row / self.rows)) * self.width

    def time_of(self, row: Any) -> Any:
        return np.where(row > 0, self.ring[self.start_of(row)], self._first_time)

    def find(self, count: Any, time: Any, before: Any = np.inf) -> Any:
        """The last row that starts by a time, and before another. It is seldom far from the last one found."""

        def has_started(row: Any) -> Any:
            return (self.time_of(row) <= time) & (self.time_of(row) < before)

        hint, oldest = self._hint, np.maximum(self.count.value + 1 - self.rows, 0.0)
        hint.value = np.maximum(np.minimum(hint.value, count), oldest)
        for _ in while_(lambda: (hint.value < count) & has_started(hint.value + 1)):
            hint.value += 1
        for _ in while_(lambda: (hint.value > oldest) & ~has_started(hint.value)):
            hint.value -= 1
        return hint.value

    def append(self, time: Any) -> Any:
        """Begin a row, and give where it starts."""
        self.count.value += 1
        start = self.start_of(self.count.value)
        self.ring[start] = time
        return start


class History:
    """`longest` is the greatest delay, in ticks. It may differ between the rows of a study, up to `room`."""

    def __init__(self, name: str, source: list[Value], longest: Any, room: float) -> None:
        self.source, self.longest, self.is_read_at_ticks = source, longest, False
        self.key = name, room
        width = 2 + POINTS * len(source)
        rows = int(room) + max(_FEWEST_SPARE, int(min(_SPARE_A_TICK * room, _MOST_SPARE_NUMBERS / width)))
        self.pieces = Timeline((*self.key, "pieces"), rows, width, -longest - 2)
        """A row has a step's start and length, then each number's forward differences."""
        self.jumps = Timeline((*self.key, "jumps"), rows, 1, -longest - 2)
        self.size = rows * (width + 1)
        self._stretch = routine(self._find_stretch, 3, 3)
        self._piece = routine(self._find_piece, 4, 3)

    def _end_of(self, stretch: Any, count: Any, tick: Any, time_of: Any) -> Any:
        return np.where(stretch < count, time_of(stretch + 1), tick + 2)

    def _find_stretch(self, count: Any, time: Any, tick: Any) -> tuple[Any, Any, Any]:
        stretch = self.jumps.find(count, time)
        return stretch, self.jumps.time_of(stretch), self._end_of(stretch, count, tick, self.jumps.time_of)

    def _find_piece(self, count: Any, time: Any, first: Any, last: Any) -> tuple[Any, Any, Any]:
        row = self.pieces.start_of(self.pieces.find(count, np.maximum(time, first), last))
        start, length = self.pieces.ring[row], self.pieces.ring[row + 1]
        # A step that is to end at a jump first looks past it, where a very short piece would give wild values.
        return row, start, np.where(abs(time - start) < 1000 * length, (POINTS - 1) / length, 0.0)

    def at(self, time: Any, initial: Any, shape: tuple[int, ...]) -> Any:
        """The signal at a time in ticks.

        The stretch between two jumps is chosen by rounding, which a solver locates like any other switch.
        """
        jumps, tick = self.jumps.count.cells.load(), Traced([TICK], ())
        near, start, end = traced(self._stretch(jumps, *time.items, TICK))
        stretch = np.floor(np.where(np.isnan(time), 0.0, near + (time - start) / (end - start)))

        def jump_time(row: Any) -> Any:
            return Traced([read(self.jumps.ring.cells, self.jumps.start_of(row).items[0], 0)], ())

        ends = traced([*jump_time(stretch).items, *self._end_of(stretch, traced([jumps])[0], tick, jump_time).items])
        row, start, points_a_tick = traced(self._piece(self.pieces.count.cells.load(), *time.items, *ends.items))
        numbers = [read(self.pieces.ring.cells, row.items[0], index) for index in range(2, self.pieces.width)]
        differences, place = Traced(numbers, (POINTS, *shape)), (time - start) * points_a_tick
        value = differences[-1]
        for order in reversed(range(POINTS - 1)):  # Newton's forward formula
            value = differences[order] + (place - order) * (1 / (order + 1)) * value
        return np.where(stretch > 0, value, initial)
