"""CSV: the plain table, with no room for rates, units or provenance."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ....blocks.logs import read_log
from ....blocks.logs.formats import Hints, open_table
from ....blocks.logs.header import unit_of, without_unit
from ..provenance import Provenance
from ..result import Result
from ..table import TIME, table_columns
from ..trace import Trace

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA_START = r"(?=[-+=@\t\r])"
_TIME_DIGITS = 14


def write(result: Result, path: Path) -> None:
    columns = table_columns(result.signals)
    columns[TIME] = _without_dust(columns[TIME])
    header = io.StringIO()  # Arrow would put every name in quotes.
    csv.writer(header, lineterminator="\n").writerow(re.sub(f"^{_FORMULA_START}", "'", name) for name in columns)
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})  # NaN as empty.
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False))


def read(path: Path) -> Result:
    header = open_table(path, None, Hints()).header
    # pandas and R put a column of row numbers first.
    names = [name for name in header.names if name and not re.fullmatch(r"Unnamed: \d+", name)]
    if not names:
        raise header.error("")
    time_name = header.names[found[0]] if (found := header.find(TIME)) else names[0]
    names.remove(time_name)
    log = read_log(path, time_name, names, time_unit="s" if time_name == TIME else None)
    values, bare = log.values.copy(), [without_unit(name) for name in names]
    units = np.array([unit_of(name) for name in names])
    signals = {
        name: Trace(log.times, values[:, columns], unit=str(np.ravel(units[columns])[0]))
        for name, columns in _signal_columns(bare if len(set(bare)) == len(bare) else names).items()
    }
    return Result(signals, {}, Provenance(version="unknown"), end_time=float(log.times[-1]))


def _without_dust(time: np.ndarray) -> np.ndarray:
    """3 x 0.1 is printed as 0.3."""
    if not time.any():
        return time
    return time.round(_TIME_DIGITS - 1 - int(np.floor(np.log10(time[-1]))))


def _signal_columns(names: list[str]) -> dict[str, int | np.ndarray]:
    """Neighbouring columns `name[0]`, `name[1]`, ... are one vector, and those of one width gain an axis."""
    signals: dict[str, int | np.ndarray] = {re.sub(f"^'{_FORMULA_START}", "", name): n for n, name in enumerate(names)}
    while (grouped := _grouped(signals)).keys() != signals.keys():
        signals = grouped
    return signals


def _grouped(signals: dict[str, int | np.ndarray]) -> dict[str, int | np.ndarray]:
    names, columns = list(signals), list(signals.values())
    grouped: dict[str, int | np.ndarray] = {}
    start = 0
    while start < len(names):
        stem, end = names[start].removesuffix("[0]"), start
        while end < len(names) and names[end] == f"{stem}[{end - start}]":
            end += 1
        if stem not in signals and len(set(map(np.shape, columns[start:end]))) == 1:
            grouped[stem], start = np.array(columns[start:end]), end
        else:
            grouped[names[start]], start = columns[start], start + 1
    return grouped
