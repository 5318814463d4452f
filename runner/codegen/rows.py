"""The memory of copies in a loop: a row for each, and side by side where a step takes several at once in SIMD lanes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..ir.nodes import PER_RUN, Cells, Packed, Variable
from ..model.reading.copies import EACH


def is_of_each_copy(key: object) -> bool:
    """Whether some cells' key names a block in the loop."""
    return isinstance(key, tuple) and key[0] not in ("watched", "variable") and EACH in str(key[1])


@dataclass(eq=False, slots=True)
class Rows(Cells):
    """Some cells once for each copy. The rows of `lanes` neighbours are interleaved, number by number."""

    width: int = 1
    lanes: int = 1

    def row(self, copy: int, start: int, part: range) -> slice:
        """Where a part of it is in memory, if all the rows begin at `start`."""
        lane = copy % self.lanes
        first = start + (copy - lane) * self.width + lane
        return slice(first + part.start * self.lanes, first + part.stop * self.lanes, self.lanes)

    def order(self, count: int) -> np.ndarray:
        """The offsets of the numbers of the first copies, row by row."""
        return np.arange(self.size).reshape(-1, self.width, self.lanes).swapaxes(1, 2).ravel()[: count * self.width]

    def repeated(self, values: Sequence[Any]) -> list[Any]:
        """The content, if each row holds these values."""
        return [value for value in values for _ in range(self.lanes)] * (self.size // max(self.width * self.lanes, 1))


@dataclass
class CopyMemory:
    count: int
    lanes: int
    own: set[Cells] = field(default_factory=set)
    shared: set[Cells] = field(default_factory=set)
    """Cells in neither set are a procedure's workspace. Each copy has its own of those that differ between runs."""
    flags: set[Cells] = field(default_factory=set)
    """Shared cells that any copy can raise. In all others that are shared, each copy stores the same."""
    passed: set[Cells] = field(default_factory=set)
    """The arguments and results of routines."""
    in_lanes: set[Cells] = field(default_factory=set)
    """The cells that are used for several copies at once. They must be known before any has its rows."""
    _rows: dict[Cells, Rows] = field(default_factory=dict)
    _packed: dict[Cells, Packed] = field(default_factory=dict)

    @property
    def padded(self) -> int:
        """Lanes to spare start as the last copy does, and nothing that they compute is used."""
        return -(-self.count // self.lanes) * self.lanes

    def is_own(self, cells: Cells) -> bool:
        is_workspace = cells not in self.shared and cells not in self.passed and not isinstance(cells, Variable)
        return cells in self.own or (is_workspace and bool(cells.flags & PER_RUN))

    def rows(self, cells: Cells) -> Rows:
        if cells not in self._rows:
            lanes = self.lanes if cells in self.in_lanes and cells.size > 1 else 1
            rows = Rows(cells.key, cells.size * self.padded, cells.fill, cells.flags, cells.size, lanes)
            if np.ndim(cells.fill):
                rows.fill = np.array(rows.repeated(np.ravel(cells.fill).tolist()))
            self._rows[cells] = rows
        return self._rows[cells]

    def packed(self, cells: Cells) -> Packed:
        """As a procedure in lanes sees some cells: the copies' own, or those in which it passes a routine's values."""
        if cells not in self._packed:
            floats = self.rows(cells) if self.is_own(cells) else Cells(None, cells.size * self.lanes)
            self._packed[cells] = Packed.of(floats, self.lanes)
        return self._packed[cells]
