"""One element of a signal, which can be drawn at any zoom in a time that does not grow with its length."""

import numpy as np

from ....runner import Trace
from ....runner.results import extremes, points_to_draw
from .rows import Rows

_SAMPLES_A_SLOT = 32
_SHORTEST_SUMMARISED = 4096
_MOST_SAMPLES_A_PIXEL = 20


class Line:
    """Each summary keeps the extremes of the one before it, in an eighth of the samples."""

    def __init__(self, signal: str, column: int | None, like: Trace, rows: Rows) -> None:
        self.signal, self.column, self.held, self.unit = signal, column, like.held, like.unit
        is_named = len(like.components) == like.width
        self.component = "" if column is None else like.components[column] if is_named else f"[{column}]"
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
        return self._rows.values if self.column is None else self._rows.values[:, self.column]

    @property
    def before(self) -> float:
        """The value until the first sample."""
        before = self._like.before
        return np.nan if before is None else float(np.ravel(before)[(self.column or 0) % np.size(before)])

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
