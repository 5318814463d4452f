"""Choosing a log's reader, and remembering what it read. Readers are imported on use, as pyarrow is slow to load."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ...common.file_cache import cached_by_file
from .errors import LogError
from .files import check_readable
from .header import TIME_NAMES, Header
from .time_units import TimeUnit


class Log(NamedTuple):
    """Rows of a log. The arrays are read-only, because readers of the same file share them."""

    times: np.ndarray  # (n,) seconds, non-decreasing
    values: np.ndarray  # (n, width), NaN where there is no measurement


def read_log(
    path: Path,
    time: str | None,
    columns: Sequence[str],
    *,
    decimal: Literal[".", ","] | None = None,
    time_unit: TimeUnit | None = None,
) -> Log:
    """Read `columns` of a log against its `time` column.

    With `time=None` the format's own time is used, or a column called `time` or `t`. The name of a group or a
    vector gives several columns of `values`. `decimal` settles numbers such as 1,234, and `time_unit` takes the place
    of the unit in the time column's name.
    """
    return _read(Path(path), time, tuple(columns), decimal, time_unit)


def read_header(path: Path) -> Header:
    """The names of the columns of a log in delimited text."""
    from .sheet import Sheet

    return Sheet(Path(path), TIME_NAMES).header


@cached_by_file
def _read(
    path: Path, time: str | None, columns: tuple[str, ...], decimal: Literal[".", ","] | None, unit: TimeUnit | None
) -> Log:
    check_readable(path)
    match path.suffix.lower():
        case ".jsonl" | ".ndjson" | ".json":
            from .water_linked import read_water_linked

            times, values = read_water_linked(path, time, columns)
        case ".parquet":
            from .parquet import read_parquet

            times, values = read_parquet(path, time, columns, unit)
        case ".xlsx" | ".xls" | ".ods" | ".mat" | ".npz" | ".gz" | ".zip":
            raise LogError(path, None, f"a {path.suffix} file cannot be read as a log. Save it as CSV or Parquet.")
        case _:
            from .delimited import read_delimited

            times, values = read_delimited(path, time, columns, decimal, unit)
    log = Log(times, np.column_stack(values) if values else np.empty((len(times), 0)))
    for array in log:
        array.flags.writeable = False
    return log
