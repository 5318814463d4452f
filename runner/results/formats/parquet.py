"""Parquet: the table, with a description that also says which rows are each signal's own samples."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from ....blocks.logs.own_rows import KEY, packed_rows, unpacked_rows
from ..result import Result
from ..table import TIME, column_names, table_columns
from .description import describe, parse, rebuild


def write(result: Result, path: Path) -> None:
    columns = table_columns(result.signals)
    clocks: dict[str | None, int] = {}  # Signals that were sampled together share an entry.
    stored = {}
    for name, names in column_names(result.signals).items():
        rows = packed_rows(result[name].time, columns[TIME])
        stored[name] = {"columns": names, "clock": clocks.setdefault(rows, len(clocks))}
    table = pa.table(columns, metadata={KEY: describe(result, stored, clocks=list(clocks), rows=len(columns[TIME]))})
    pyarrow.parquet.write_table(table, path, use_dictionary=False)  # Floats seldom repeat enough for a dictionary.


def read(path: Path) -> Result:
    with pyarrow.parquet.ParquetFile(path) as file:
        description = parse((file.schema_arrow.metadata or {}).get(KEY.encode()))
        table = file.read()

    @cache
    def clock(index: int) -> tuple[np.ndarray, np.ndarray]:
        rows = unpacked_rows(description["clocks"][index], len(table))
        return table[TIME].to_numpy()[rows], rows

    def read_samples(stored: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        time, rows = clock(stored["clock"])
        return time, np.column_stack([table[name].to_numpy()[rows] for name in stored["columns"]])

    return rebuild(description, read_samples)
