"""What the readers of cells need of Arrow."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute

# Arrow generates these functions on import, where a type checker cannot see them.
pc: Any = pyarrow.compute
Cells: TypeAlias = pa.ChunkedArray


def first_true(flags: Cells) -> int | None:
    row = pc.index(flags, True).as_py()
    return row if row >= 0 else None


def first_match(cells: Cells, pattern: str) -> int | None:
    return first_true(pc.match_substring_regex(cells, pattern))


def first_uncastable(cells: Cells, target: pa.DataType) -> int:
    """The row that made a cast fail. Arrow does not tell, so halve the column until it is found."""
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            cells[low:middle].cast(target)
            low = middle
        except pa.ArrowInvalid:
            high = middle
    return low


def to_floats(cells: Cells) -> np.ndarray:
    """Missing cells become NaN."""
    return cells.cast(pa.float64(), safe=False).to_numpy()
