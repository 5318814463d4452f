"""Logs in Parquet files, such as the results of earlier runs."""

import zlib
from collections.abc import Sequence
from json import JSONDecodeError
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from .arrow import Cells, to_floats
from .dates import is_date_or_clock, seconds_from_dates, seconds_from_stamps
from .errors import CellError, LogError
from .header import Header
from .own_rows import KEY, sampled_rows
from .times import check_order, seconds_from_numbers

# Parquet compresses so well that the size of the file does not bound the memory that it needs.
MAX_VALUES = 250_000_000


def read_parquet(
    path: Path, time: str | None, columns: Sequence[str], unit: str | None
) -> tuple[np.ndarray, list[np.ndarray]]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            header = Header(path, None, file.schema_arrow.names)
            names = [header.names[index] for index in (header.time_column(time), *header.value_columns(columns))]
            if not file.metadata.num_rows:
                raise LogError(path, None, "there are no rows. Is the file complete?")
            if file.metadata.num_rows * len(names) > MAX_VALUES:
                raise LogError(path, None, f"these columns hold more than {MAX_VALUES:,} values. Split the log.")
            table = file.read(list(dict.fromkeys(names)))
            description = (file.schema_arrow.metadata or {}).get(KEY.encode())
        rows = sampled_rows(description, names[1:], len(table)) if description else slice(None)
    except (pa.ArrowException, OSError, JSONDecodeError, LookupError, zlib.error) as error:
        raise LogError(path, None, f"this is not a readable Parquet file. Is it complete? ({error})") from None
    try:
        times = _seconds(path, table[names[0]], names[0], unit or (description and "s"))
        check_order(times)
    except CellError as error:
        raise LogError(path, None, f"row {error.row + 1}: {error}") from None
    return times[rows], [_numbers(path, table[name], name)[rows] for name in names[1:]]


def _seconds(path: Path, cells: Cells, name: str, unit: str | None) -> np.ndarray:
    if pa.types.is_timestamp(cells.type) or pa.types.is_duration(cells.type):
        return seconds_from_stamps(cells, name)
    if isinstance(first := cells[0].as_py(), str) and is_date_or_clock(first):
        return seconds_from_dates(cells.cast(pa.string()).fill_null(""), name)
    return seconds_from_numbers(cells, _numbers(path, cells, name), name, unit)


def _numbers(path: Path, cells: Cells, name: str) -> np.ndarray:
    try:
        return to_floats(cells)
    except pa.ArrowException:
        raise LogError(path, None, f"column {name!r} holds {cells.type}, not numbers. Choose another.") from None
