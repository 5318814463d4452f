"""Samples in arrays that grow."""

import numpy as np

_GROWTH = 1.5


class Rows:
    """Rows are never written twice, so `time` and `values` can be handed out without a copy."""

    def __init__(self, time: np.ndarray, values: np.ndarray) -> None:
        self.time, self.values = self._time, self._values = time, values

    def __len__(self) -> int:
        return len(self.time)

    @property
    def nbytes(self) -> int:
        return self.time.nbytes + self.values.nbytes

    def append(self, time: np.ndarray, values: np.ndarray) -> None:
        start, end = len(self), len(self) + len(time)
        if end == start:
            return
        if end > len(self._time):
            room = int(end * _GROWTH)
            self._time, self._values = np.empty(room), np.empty((room, *values.shape[1:]))
            self._time[:start], self._values[:start] = self.time, self.values
        self._time[start:end], self._values[start:end] = time, values
        self.time, self.values = self._time[:end], self._values[:end]

    def drop_before(self, time: float) -> None:
        """The last sample up to that time stays, since its value may be held."""
        first = max(self.count_until(time) - 1, 0)
        self.time, self.values = self._time, self._values = self.time[first:].copy(), self.values[first:].copy()

    def count_until(self, time: float) -> int:
        return int(self.time.searchsorted(time, side="right"))

    def between(self, start: float, end: float) -> slice:
        return slice(int(self.time.searchsorted(start)), self.count_until(end))
