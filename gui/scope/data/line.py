"""One element of a signal, which can be drawn at any zoom in a time that does not grow with its length."""

from collections.abc import Sequence

import numpy as np

from ....runner import Trace
from ....runner.results import extremes, points_to_draw
from .rows import Rows

_SAMPLES_A_SLOT = 32
_SHORTEST_SUMMARISED = 4096
_MOST_SAMPLES_A_PIXEL = 20
_SAMPLES_FOR_SIZE = 32
_ROUNDING = 1e-13
_LARGEST_SOUND = 1e9
"""An element beyond this has diverged, and says nothing of the others' scale."""


class Line:
    """Each summary keeps the extremes of the one before it, in an eighth of the samples."""

    def __init__(
        self, signal: str, index: tuple[int, ...], like: Trace, rows: Rows, states: Sequence[str] = ()
    ) -> None:
        self.signal, self.index, self.held, self.unit = signal, index, like.held, like.unit
        self.states = states
        """The name for each value, if it is a state machine's state."""
        is_named = len(index) == 1 and len(like.components) == like.values.shape[1]
        self.component = like.components[index[0]] if is_named else "".join(f"[{each}]" for each in index)
        self._like, self._rows = like, rows
        self._summaries: list[Rows] = []

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def label(self) -> str:
        return f"{self.signal} {self.component}".replace(" [", "[").strip()

    @property
    def time(self) -> np.ndarray:
        return self._rows.time

    @property
    def values(self) -> np.ndarray:
        return self._rows.values[:, *self.index]

    @property
    def before(self) -> float:
        """The value until the first sample."""
        before = self._like.before
        return np.nan if before is None else float(np.broadcast_to(before, self._like.values.shape[1:])[self.index])

    @property
    def rounding(self) -> float:
        """Changes smaller than this are lost beside the signal's other elements, such as 1e-17 m north at 5 m down."""
        some = np.abs(self._rows.values[:: -(len(self) // _SAMPLES_FOR_SIZE + 1)]) if self.index else np.zeros(1)
        return _ROUNDING * float(some[some < _LARGEST_SOUND].max(initial=0))

    def state_at(self, moment: float) -> str:
        value = float(self.at(moment)) if self.states else -1.0
        return self.states[int(value)] if value in range(len(self.states)) else ""

    def between(self, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
        part = self._rows.between(start, end)
        return self.time[part], self.values[part]

    def at(self, moments: np.ndarray | float) -> np.ndarray:
        """The value as drawn: held, or else interpolated. After the last sample it stays as it was."""
        time, values = self.time, self.values
        if not len(time):
            return np.full(np.shape(moments), self.before)
        after = time.searchsorted(moments, side="right")
        left, right = np.maximum(after - 1, 0), np.minimum(after, len(time) - 1)
        found = values[left]
        if not self.held:
            with np.errstate(all="ignore"):
                between = found + (values[right] - found) * (moments - time[left]) / (time[right] - time[left])
            found = np.where((left == right) | (time[left] == moments), found, between)
        return np.where(after > 0, found, self.before)

    def thinned(self, start: float, end: float, pixels: int) -> tuple[np.ndarray, np.ndarray]:
        """A few samples for each pixel, with every spike, and one more sample beyond each end."""
        levels = [Rows(self.time, self.values)]
        while len(levels[-1]) > _SHORTEST_SUMMARISED:
            part = levels[-1].between(start, end)
            if part.stop - part.start <= _MOST_SAMPLES_A_PIXEL * pixels:
                break
            levels.append(self._summary(len(levels) - 1, levels[-1]))
        times, values, reached = [], [], -np.inf
        for level in reversed(levels):  # The newest samples are in no summary yet.
            part = level.between(start, end)
            part = slice(max(part.start - 1, level.count_until(reached)), part.stop + 1)
            times.append(level.time[part])
            values.append(level.values[part])
            reached = times[-1][-1] if len(times[-1]) else reached
        time, value = np.concatenate(times), np.concatenate(values)
        if len(time) < 3:
            return time, value
        # The samples beyond the ends may be far away, and would stretch the slots.
        kept = np.concatenate([[0], 1 + points_to_draw(time[1:-1], value[1:-1], max(pixels // 2, 1)), [-1]])
        return time[kept], value[kept]

    def _summary(self, depth: int, finer: Rows) -> Rows:
        if depth == len(self._summaries):
            self._summaries.append(Rows(np.empty(0), np.empty(0)))
        summary = self._summaries[depth]
        if len(summary) and summary.time[0] < finer.time[0]:  # Old samples have been dropped.
            summary = self._summaries[depth] = Rows(np.empty(0), np.empty(0))
        first = finer.count_until(summary.time[-1]) if len(summary) else 0
        count = (len(finer) - first) // _SAMPLES_A_SLOT * _SAMPLES_A_SLOT
        if count >= _SHORTEST_SUMMARISED // 4:
            kept = first + extremes(finer.values[first : first + count], np.arange(0, count, _SAMPLES_A_SLOT))
            summary.append(finer.time[kept], finer.values[kept])
        return summary
