"""Logs in Parquet files, such as the results of earlier runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from .arrow import Cells
from .errors import LogError
from .files import MAX_VALUES, reporting
from .formats import Hints, Topics
from .header import Header
from .own_rows import KEY, sampled_rows
from .table import Table


@contextmanager
def topics(path: Path, _hints: Hints) -> Iterator[Topics]:
    yield {"": lambda: _Parquet(path)}


class _Parquet(Table):
    """Each column is read when it is first asked for."""

    def __init__(self, path: Path) -> None:
        with pyarrow.parquet.ParquetFile(path) as file:
            schema, self._length = file.schema_arrow, file.metadata.num_rows
        self._description = (schema.metadata or {}).get(KEY.encode())
        self._read: dict[str, Cells] = {}
        # pandas stores an evenly spaced index only as its start and step.
        indices = (schema.pandas_metadata or {}).get("index_columns", [])
        self._ranges = {str(each["name"]): each for each in indices if isinstance(each, dict) and each["name"]}
        super().__init__(Header(path, None, list(dict.fromkeys([*schema.names, *self._ranges]))))
        dated = [each for each in indices if isinstance(each, str) and pa.types.is_temporal(schema.field(each).type)]
        if dated and self.header.default_time() is None:
            self.own_time = schema.names.index(dated[0])

    def cells(self, index: int) -> Cells:
        name = self.header.names[index]
        if name not in self._read:
            if self._length * (len(self._read) + 1) > MAX_VALUES:
                cause = f"these columns hold more than {MAX_VALUES:,} values"
                raise LogError(self.header.path, None, f"{cause}. Split the log.")
            with reporting(self.header.path):
                self._read[name] = self._column(name)
        return self._read[name]

    def sampled_rows(self, indices: Sequence[int]) -> np.ndarray | None:
        names = [self.header.names[index] for index in indices]
        with reporting(self.header.path):
            return sampled_rows(self._description, names, self._length) if self._description else None

    def _column(self, name: str) -> Cells:
        with pyarrow.parquet.ParquetFile(self.header.path) as file:
            if name not in file.schema_arrow.names:
                start, stop, step = (self._ranges[name][key] for key in ("start", "stop", "step"))
                if len(range(start, stop, step)) != self._length:
                    raise ValueError(f"the index {name!r} does not fit the rows")
                return pa.chunked_array([np.arange(start, stop, step)])
            cells = file.read([name])[name]
        kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
        return cells.cast(pa.string() if pa.types.is_large_string(kind) else kind)
