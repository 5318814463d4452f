"""The columns of a file or of one of its topics, whatever the format."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from .arrow import Cells, cast
from .dates import Times
from .errors import CellError, LogError
from .header import Header
from .times import read_times

Rows: TypeAlias = np.ndarray | None
"""The indices of some rows, or None for all."""
Result = TypeVar("Result")


class Table:
    own_time: int | None = None
    """The time column, in a format that has one."""
    instance_columns: Sequence[int] = ()
    """The columns that tell apart the sensors whose rows are interleaved."""

    def __init__(self, header: Header, columns: Sequence[Cells] = ()) -> None:
        self.header, self._columns = header, columns
        self._times: dict[Hashable, Times] = {}

    @property
    def default_time(self) -> int | None:
        return self.header.default_time() if self.own_time is None else self.own_time

    def cells(self, index: int) -> Cells:
        return self._columns[index]

    def parse(self, cells: Cells) -> tuple[Cells, Cells]:
        """A column's numbers with every digit, and as floats."""
        return cells, cast(cells, pa.float64(), f"is not a number: the column holds {cells.type}. Choose another.")

    def sampled_rows(self, indices: Sequence[int]) -> np.ndarray | None:
        """For each row, whether one of some columns has a sample there and is not merely held. None for all rows."""
        return None

    def error(self, row: int, message: str) -> LogError:
        return LogError(self.header.path, None, f"row {row + 1}: {message}")

    def convert(self, index: int, rows: Rows, function: Callable[[Cells], Result]) -> Result:
        """Call a function on a column, and give a mistake in a cell its place in the file."""
        cells = self.cells(index) if rows is None else self.cells(index).take(rows)
        try:
            return function(cells)
        except CellError as error:
            cell = (
                repr(str(cells[error.row]).removesuffix(".0")[:60]) if cells[error.row].is_valid else "the empty cell"
            )
            message = f"{cell} in column {self.header.names[index] or index!r} {error}"
            raise self.error(error.row if rows is None else int(rows[error.row]), message) from None

    def floats(self, index: int, rows: Rows = None) -> np.ndarray:
        return self.convert(index, rows, lambda cells: self.parse(cells)[1].to_numpy())

    def times(self, index: int, rows: Rows, unit: str | None, day_first: bool | None) -> Times:
        def in_order(cells: Cells) -> Times:
            seconds, start = read_times(cells, self.header.names[index], self.parse, unit, day_first)
            for row in np.flatnonzero(seconds[1:] < seconds[:-1])[:1]:
                cause = f"takes time backwards, from {seconds[row]:.12g} s to {seconds[row + 1]:.12g} s"
                raise CellError(row + 1, f"{cause}. Sort the rows by time, or split the log where the clock was reset.")
            return seconds, start

        key = index, None if rows is None else rows.tobytes(), unit, day_first
        if key not in self._times:
            self._times[key] = self.convert(index, rows, in_order)
        return self._times[key]
