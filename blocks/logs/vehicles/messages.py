"""The messages of one topic as a table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..clock import Moment
from ..dates import Times
from ..header import Header
from ..table import Rows, Table

MAX_ELEMENTS = 1000
"""A longer array, such as an image, is left out."""
_MOST_REORDERED = 10**9


def elements(name: str, values: Sequence[Any]) -> Iterator[tuple[str, Sequence[Any]]]:
    """A field of many messages as columns: one, or one for each element of an array, with None where it is short."""
    first = next((each for each in values if each is not None), None)
    if isinstance(first, str) or not isinstance(first, Collection):
        yield name, values
    elif max(len(each) for each in values if each is not None) <= MAX_ELEMENTS:
        rows = (() if each is None else each.tolist() if isinstance(each, np.ndarray) else each for each in values)
        yield from ((f"{name}[{index}]", column) for index, column in enumerate(zip_longest(*rows)))


def as_cells(values: Any) -> pa.Array:
    if isinstance(values, pa.Array):
        return values
    try:
        return pa.array(values)
    except OverflowError:  # Arrow takes Python's whole numbers to be signed
        return pa.array(values, pa.uint64())


class Messages(Table):
    """The first column is the time, of a type that has a unit. `boot` is the Unix time of its zero, if known."""

    own_time = 0

    def __init__(
        self, path: Path, columns: Mapping[str, Any], instances: Collection[str | None], boot: float = 0
    ) -> None:
        table = pa.table({name: as_cells(values) for name, values in columns.items()})
        counts = table[0].cast(pa.int64()).to_numpy() * {"ms": 10**6, "us": 10**3, "ns": 1}[table[0].type.unit]
        # Several threads write to a log, so neighbours may swap. A longer step back is a clock that was reset.
        if -_MOST_REORDERED < np.diff(counts).min(initial=0) < 0:
            table = table.take(np.argsort(counts, kind="stable"))
        super().__init__(Header(path, None, table.column_names), table.columns)
        self.instance_columns = [index for index, name in enumerate(table.column_names) if name in instances]
        self._boot = Moment(round(boot * 1e6) * 1000, "utc") if boot else Moment(0, path)

    def times(self, index: int, rows: Rows, unit: str | None, day_first: bool | None) -> Times:
        """Times since boot are absolute too, so that the topics of a log line up."""
        seconds, start = super().times(index, rows, unit, day_first)
        if start:
            return seconds, start
        first = self._boot.nanoseconds + round(seconds[0] * 1e9)
        return (seconds - seconds[0]).round(9), self._boot._replace(nanoseconds=first)
