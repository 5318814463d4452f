"""Reading columns of a log against its time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from ...common.file_cache import cached_by_file
from .clock import Moment
from .formats import Hints, is_text, log_file, open_table
from .header import TIME_NAMES, Column
from .selection import Where, rows_where
from .time_units import TimeUnit

if TYPE_CHECKING:
    from .table import Table


class _Arrays(NamedTuple):
    times: np.ndarray  # (n,) seconds, non-decreasing
    values: np.ndarray  # (n, width), NaN where there is no measurement


class Log(_Arrays):
    """Unpacks as `times, values`. The arrays are read-only, because readers of the same file share them."""

    names: list[str]
    """The name of each column of `values`."""
    start: Moment | None
    """The moment of the first row, if the times are absolute."""


def read_log(
    path: str | Path,
    time: Column | None,
    columns: Sequence[Column],
    *,
    topic: str | None = None,
    where: Mapping[str, Any] | None = None,
    time_unit: TimeUnit | None = None,
    day_first: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
) -> Log:
    """Read `columns` of a log against its `time` column. The arguments are the parameters of `Replay`."""
    hints = Hints(TIME_NAMES if time is None else (str(time),), encoding, decimal)
    return _read(log_file(path), topic, hints, time, tuple(columns), tuple((where or {}).items()), time_unit, day_first)


def read_columns(path: str | Path, columns: Sequence[Column], topic: str | None = None) -> np.ndarray:
    """Columns of a table that needs no time, side by side."""
    table = _table_with(log_file(path), topic, Hints(), columns)
    return np.column_stack([table.floats(index) for column in columns for index in table.header.require(column)])


def _table_with(path: Path, topic: str | None, hints: Hints, columns: Sequence[Column]) -> "Table":
    """Readers of one file share its table, unless it takes their columns' names to tell its header from a title."""
    table = open_table(path, topic, hints if is_text(path) else Hints())
    if not is_text(path) or all(map(table.header.find, columns)):
        return table
    return open_table(path, topic, hints._replace(expected=(*hints.expected, *map(str, columns))))


@cached_by_file
def _read(
    path: Path, topic: str | None, hints: Hints, time: Column | None, columns: Sequence[Column], where: Where, *how: Any
) -> Log:
    table = _table_with(path, topic, hints, columns)
    if (time_index := table.default_time if time is None else table.header.require(time)[0]) is None:
        raise table.header.error("no column is called 'time' or 't'. Name the time column with `time`. ")
    indices = [index for column in columns for index in table.header.require(column)]
    rows = rows_where(table, where, time_index, indices)
    times, start = table.times(time_index, rows, *how)
    values = np.column_stack([table.floats(index, rows) for index in indices] or [np.empty((len(times), 0))])
    times.flags.writeable = values.flags.writeable = False
    log = Log(times, values)
    log.names, log.start = [table.header.names[index] for index in indices], start
    return log
