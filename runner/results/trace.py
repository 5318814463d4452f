"""One recorded signal."""

from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np


@dataclass(eq=False)
class Trace:
    """A signal's samples, at its own rate."""

    time: np.ndarray  # (n,)
    values: np.ndarray  # (n,) for a scalar, (n, width) for a vector, (n, rows, columns) for a matrix
    held: bool = False  # Discrete: constant from each sample to the next.
    unit: str = ""
    components: tuple[str, ...] = ()
    before: float | np.ndarray | None = None  # What it held before a first sample that came after t = 0.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype, copy=copy)

    @property
    def width(self) -> int | None:
        """The number of elements of a vector or a matrix; None for a scalar."""
        return prod(self.values.shape[1:]) if self.values.ndim > 1 else None

    def select(self, index: int | slice) -> "Trace":
        """An element or a slice of a vector, or one or more rows of a matrix."""
        values = self.values if self.values.ndim > 1 else self.values[:, None]
        before = None if self.before is None else np.broadcast_to(self.before, values.shape[1:])[index]
        components = self.components[index] if isinstance(index, slice) else ()
        return replace(self, values=values[:, index], components=components, before=before)

    def held_at(self, time: np.ndarray) -> np.ndarray:
        """The latest value at each of these times. Before the first sample that is `before`, or else NaN."""
        if time is self.time or np.array_equal(time, self.time):
            return self.values
        before = np.broadcast_to(np.nan if self.before is None else self.before, (1, *self.values.shape[1:]))
        return np.concatenate([before, self.values])[np.searchsorted(self.time, time, side="right")]
