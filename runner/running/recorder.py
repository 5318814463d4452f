"""Recorded rows, moved from the kernel's buffers into arrays that grow."""

from collections.abc import Hashable, Mapping, Sequence
from math import prod

import numpy as np

from ..codegen.recording import Column, RecordBuffer
from ..results import Trace

Memory = Mapping[Hashable, np.ndarray]


def trace_of(column: Column, times: np.ndarray, rows: np.ndarray) -> Trace:
    values = rows[:, column.start : column.start + prod(column.shape)].reshape(len(rows), *column.shape)
    if column.starts_late and len(times) and times[0] == 0:
        return Trace(times[1:], values[1:], column.held, column.unit, column.components, values[0])
    return Trace(times, values, column.held, column.unit, column.components)


class Recorder:
    def __init__(self, buffers: Sequence[RecordBuffer], step: float) -> None:
        self.buffers, self.step = buffers, step
        self.expected = [0] * len(buffers)
        """The rows to make room for at once, where that is known."""
        self.clear()

    def clear(self) -> None:
        self._rows: list[np.ndarray | None] = [None] * len(self.buffers)
        self._counts = [0] * len(self.buffers)

    def _written(self, memory: Memory, number: int) -> np.ndarray:
        return memory["buffer", number].reshape(self.buffers[number].rows, self.buffers[number].width, -1)

    def collect(self, memory: Memory) -> None:
        """Empty the kernel's buffers. A row that a peek wrote, and no commit has kept yet, moves to the front."""
        for number, buffer in enumerate(self.buffers):
            written, cursor = self._written(memory, number), memory["cursor", number]
            fresh, count, rows = int(cursor[0, 0]) // buffer.width, self._counts[number], self._rows[number]
            if rows is None or count + fresh >= len(rows):
                grown = np.empty((max(2 * (count + fresh), self.expected[number]) + 1, *written.shape[1:]))
                if rows is not None:
                    grown[:count] = rows[:count]
                rows = self._rows[number] = grown
            rows[count : count + fresh] = written[:fresh]
            self._counts[number], cursor[...] = count + fresh, 0
            written[0] = written[min(fresh, buffer.rows - 1)]

    def traces(self, memory: Memory, lane: int, tick: int | None, until: float) -> dict[str, Trace]:
        """One run's signals, after `collect`. The row of a peek is included if it is that of `tick`."""
        traces = {}
        for number, (buffer, kept, count) in enumerate(zip(self.buffers, self._rows, self._counts, strict=True)):
            assert kept is not None
            peeked = self._written(memory, number)[0]
            if peeked[0, 0] == tick:
                kept[count], count = peeked, count + 1
            rows = kept[: np.searchsorted(kept[:count, 0, 0], until, side="right"), :, lane]
            times = rows[:, 0] * self.step
            traces |= {name: trace_of(column, times, rows) for name, column in buffer.columns.items()}
        return traces
