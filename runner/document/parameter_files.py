"""Parameters and tables that are kept in YAML, CSV, Excel and MATLAB files."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...common.file_cache import cached_by_file
from ..errors import DiagramError, Problem
from .yaml_tree import parse

if TYPE_CHECKING:
    from ...blocks.logs.table import Table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".parquet")
LAYOUTS = ("columns", "pairs", "grid", "matrix")
REFERENCE_KEYS = {
    "from": "A YAML, CSV, Excel, Parquet or MATLAB file.",
    "take": "One entry or column of it, or a list of them to put side by side.",
    "sheet": "The sheet of a workbook that has several.",
    "layout": "How a table is laid out.",
}
_HDF5 = 2


@lru_cache(maxsize=32)
def read_yaml(text: str, file: Path) -> Any:
    problems: list[Problem] = []
    tree = parse(text, file, problems)
    if problems:
        raise DiagramError(problems)
    return tree


@cached_by_file
def read_matlab(file: Path) -> dict[str, Any]:
    """The variables, with structs as mappings, and rows and columns as vectors."""
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import matfile_version

    from ...blocks.logs import LogError
    from ...blocks.logs.files import MAX_VALUES

    try:
        with file.open("rb") as stream:
            if matfile_version(stream)[0] == _HDF5:
                cause = "this is a version 7.3 file. In MATLAB, save it again with the option -v7."
            elif sum(np.prod(shape, dtype=float) for _, shape, _ in whosmat(stream)) > MAX_VALUES:
                cause = f"it holds more than {MAX_VALUES:,} values. Save only the variables you need."
            else:
                loaded = loadmat(stream, simplify_cells=True)
                return {name: _from_matlab(each) for name, each in loaded.items() if not name.startswith("__")}
    except Exception as error:  # SciPy raises errors of every kind for a damaged file
        cause = f"this is not a readable .mat file. Is it complete? ({error})"
    raise LogError(file, None, cause)


def _from_matlab(value: Any) -> Any:
    """None for what is neither real numbers, text, a struct nor a cell array."""
    if isinstance(value, dict):
        return {name: _from_matlab(each) for name, each in value.items()}
    if isinstance(value, str):
        return value
    if isinstance(value, list) or (type(value) is np.ndarray and value.dtype == object and value.ndim == 1):
        return list(map(_from_matlab, value))
    array = np.asarray(getattr(value, "toarray", lambda: value)())  # a sparse matrix has that method
    return _numbers(array) if array.dtype.kind in "biuf" and array.size else None


def _numbers(array: np.ndarray) -> Any:
    array = array.astype(float)
    array.flags.writeable = False  # diagrams that read the same file share it
    return array if array.ndim else float(array)


class Columns(Mapping[str, np.ndarray]):
    """A table's columns, found as a `Replay` finds them. Each is read when asked for, since others may hold text."""

    def __init__(self, table: "Table") -> None:
        self._table = table

    def __contains__(self, name: Any) -> bool:
        return bool(self._table.header.find(name))

    def __getitem__(self, name: str) -> np.ndarray:
        return _side_by_side([self._table.floats(index) for index in self._table.header.require(name)])

    def __iter__(self) -> Iterator[str]:
        return filter(None, self._table.header.names)

    def __len__(self) -> int:
        return len(list(iter(self)))


def _side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    return _numbers(columns[0] if len(columns) == 1 else np.column_stack(columns))


def _heads(table: "Table", first: int, last: int | None = None) -> np.ndarray:
    """Some of the cells in the row of names, as numbers."""
    import pyarrow as pa

    return table.parse(pa.chunked_array([table.header.names[first:last]], pa.string()))[1].to_numpy()


def _matrix(table: "Table", first: int = 0) -> np.ndarray:
    names = table.header.names
    columns = [table.floats(index) for index in range(first, len(names))]
    while len(columns) > 1 and not names[first + len(columns) - 1] and np.isnan(columns[-1]).all():
        columns.pop()  # each row ends with a delimiter
    return np.column_stack(columns)


def _is_number(table: "Table", index: int) -> bool:
    """Whether a cell in the row of names is one."""
    from ...blocks.logs.errors import CellError

    try:
        return not np.isnan(_heads(table, index, index + 1)[0])
    except CellError:
        return False


def _grid(table: "Table") -> dict[str, np.ndarray]:
    """The breakpoints stand in the first column and the first row."""
    rows, values = table.floats(0), _matrix(table, 1)
    if any(table.header.names):
        columns = _heads(table, 1)
    else:
        rows, columns, values = rows[1:], values[0], values[1:]
    return {"rows": _numbers(rows), "columns": _numbers(columns), "values": _numbers(values)}


def _pairs(table: "Table") -> dict[str, float]:
    """A name and a value in each row."""
    key, column = (table.header.find("name") or [0])[0], (table.header.find("value") or [1])[0]
    pairs = {}
    if _is_number(table, column):  # with no row of names, the first pair is taken for one
        pairs[table.header.names[key]] = float(_heads(table, column, column + 1)[0])
    for row, (name, value) in enumerate(zip(table.cells(key).to_pylist(), table.floats(column), strict=True)):
        if name in pairs:
            raise table.error(row, f"the name '{name}' is repeated. Rename or remove one of them.")
        if name and not np.isnan(value):
            pairs[str(name)] = float(value)
    return pairs


@cached_by_file
def read_table(file: Path, sheet: str | None, layout: str | None) -> Any:
    """Raises `LogError`."""
    from ...blocks.logs.errors import CellError
    from ...blocks.logs.formats import Hints, open_table

    table = open_table(file, sheet, Hints(()))
    layout = layout or ("columns" if any(table.header.names) else "matrix")
    if layout == "columns":
        return Columns(table)
    if layout == "matrix":
        if any(_is_number(table, index) for index in range(len(table.header.names))):
            raise table.header.error("this row has both numbers and text. Correct it, or make it a row of names. ")
        return _numbers(np.squeeze(_matrix(table)))
    if len(table.header.names) < 2:
        raise table.header.error(f"the layout {layout} needs two columns or more. Delete any title above the table. ")
    try:
        return _grid(table) if layout == "grid" else _pairs(table)
    except CellError as error:
        raise table.header.error(f"the breakpoint {table.header.names[1 + error.row]!r} {error} ") from None
