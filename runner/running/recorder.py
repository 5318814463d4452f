"""Recorded rows, moved from the kernel's buffers into arrays that grow."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from ..codegen.recording import Column, Sheet
from ..results import Trace

Memory = Mapping[Hashable, np.ndarray]


def trace_of(column: Column, times: np.ndarray, rows: np.ndarray) -> Trace:
    values = rows[:, column.start : column.start + column.shape[0]] if column.shape else rows[:, column.start]
    if column.starts_late and len(times) and times[0] == 0:
        return Trace(times[1:], values[1:], column.held, column.unit, column.components, values[0])
    return Trace(times, values, column.held, column.unit, column.components)


class Recorder:
    def __init__(self, sheets: Sequence[Sheet], step: float) -> None:
        self.sheets, self.step = sheets, step
        self.expected = [0] * len(sheets)
        """The rows to make room for at once, where that is known."""
        self.clear()

    def clear(self) -> None:
        self._rows: list[np.ndarray | None] = [None] * len(self.sheets)
        self._counts = [0] * len(self.sheets)

    def _buffer(self, memory: Memory, number: int) -> np.ndarray:
        return memory["sheet", number].reshape(self.sheets[number].rows, self.sheets[number].width, -1)

    def collect(self, memory: Memory) -> None:
        """Empty the kernel's buffers. A row that a peek wrote, and no commit has kept yet, moves to the front."""
        for number, sheet in enumerate(self.sheets):
            buffer, cursor = self._buffer(memory, number), memory["cursor", number]
            fresh, count, rows = int(cursor[0, 0]) // sheet.width, self._counts[number], self._rows[number]
            if rows is None or count + fresh >= len(rows):
                grown = np.empty((max(2 * (count + fresh), self.expected[number]) + 1, *buffer.shape[1:]))
                if rows is not None:
                    grown[:count] = rows[:count]
                rows = self._rows[number] = grown
            rows[count : count + fresh] = buffer[:fresh]
            self._counts[number], cursor[...] = count + fresh, 0
            buffer[0] = buffer[min(fresh, sheet.rows - 1)]

    def traces(self, memory: Memory, lane: int, tick: int | None, until: float) -> dict[str, Trace]:
        """One run's signals, after `collect`. The row of a peek is included if it is that of `tick`."""
        traces = {}
        for number, (sheet, kept, count) in enumerate(zip(self.sheets, self._rows, self._counts, strict=True)):
            assert kept is not None
            peeked = self._buffer(memory, number)[0]
            if peeked[0, 0] == tick:
                kept[count], count = peeked, count + 1
            rows = kept[: np.searchsorted(kept[:count, 0, 0], until, side="right"), :, lane]
            times = rows[:, 0] * self.step
            traces |= {name: trace_of(column, times, rows) for name, column in sheet.columns.items()}
        return traces
