"""What the readers of cells need of Arrow."""

from bisect import bisect_left
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute

from .errors import CellError

# Arrow generates these functions on import, where a type checker cannot see them.
pc: Any = pyarrow.compute
Cells: TypeAlias = pa.ChunkedArray


def matches(cells: Cells, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()


def contains(cells: Cells, text: str) -> bool:
    # Searching the raw bytes is many times faster than asking cell by cell. A slice shares its parent's
    # bytes, so this may say yes in vain.
    return any((data := chunk.buffers()[2]) and text.encode() in data.to_pybytes() for chunk in cells.chunks)


def cast(cells: Cells, target: pa.DataType, complaint: str) -> Cells:
    """Arrow does not tell which row made a cast fail, so it is found by bisection."""

    def fails(rows: int) -> bool:
        try:
            return cells[: rows + 1].cast(target, safe=False) is None
        except pa.ArrowException:
            return True

    try:
        return cells.cast(target, safe=False)
    except pa.ArrowException:
        raise CellError(bisect_left(range(len(cells)), True, key=fails), complaint) from None
