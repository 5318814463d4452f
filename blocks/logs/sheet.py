"""Delimited text, split into columns of cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, reduce
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from .arrow import Cells, pc
from .errors import CellError, LogError, error_at
from .files import read_text
from .header import Header
from .layout import COMMENT, Row, data_rows, find_layout, usual_width


class Sheet:
    """A table in a text file. `expected` names help to tell its header from a title."""

    def __init__(self, path: Path, expected: Sequence[str] = ()) -> None:
        self.path = path
        self._text = read_text(path)
        self.delimiter, self._header_row, self.sample = find_layout(path, self._text, expected)
        names = list(self._header_row.cells)
        while names and not names[-1]:
            names.pop()
        self.header = Header(path, self._header_row.line, names)
        if not self.sample:
            raise error_at(path, self.header.line, "there are no rows under the column names. Is the file complete?")
        # Some loggers end each row with a delimiter, but not the header.
        self._width = len(names) if self.delimiter == " " else max(len(names), usual_width(self.sample))

    def columns(self) -> list[Cells]:
        """Each column's cells as trimmed text, without the empty rows and comments."""
        columns = [pc.utf8_trim_whitespace(column) for column in self._parse().columns]
        if pc.any(pc.match_substring(columns[0], "#")).as_py():
            keep = pc.invert(pc.match_substring_regex(columns[0], COMMENT))
            columns = [column.filter(keep) for column in columns]
        if pc.any(pc.equal(columns[0], "")).as_py():
            keep = reduce(pc.or_, (pc.not_equal(column, "") for column in columns))
            columns = [column.filter(keep) for column in columns]
        named = len(self.header.names)
        if any(pc.any(pc.not_equal(column, "")).as_py() for column in columns[named:]):
            raise self._misfit(next(row for row in self._rows() if any(row.cells[named:])))
        return columns[:named]

    def plain_columns(self, text: int, numbers: Sequence[int], decimal: str) -> dict[int, Cells] | None:
        """The short way for a tidy file: one column as text and some as floats. None if `columns` is needed."""
        if self._width != len(self.header.names):
            return None
        types = dict.fromkeys(numbers, pa.float64()) | dict.fromkeys([0, text], pa.string())
        try:
            columns = dict(zip(types, self._read(types, decimal).columns, strict=True))
        except pa.ArrowInvalid:
            return None
        for index in {0, text}:
            columns[index] = pc.utf8_trim_whitespace(columns[index])
        may_have_filler = pc.any(pc.or_(pc.starts_with(columns[0], "#"), pc.equal(columns[text], ""))).as_py()
        return None if may_have_filler else columns

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Give a mistake in a cell its file and line."""
        try:
            yield
        except CellError as error:
            row = next(islice(self._rows(), error.row, None), None)
            raise error_at(self.path, row.line if row else None, str(error)) from None

    def _rows(self) -> Iterator[Row]:
        return data_rows(self._text, self.delimiter, self._header_row)

    @cached_property
    def _body(self) -> bytes:
        """The text under the header, without the spaces that Arrow would take for cells or parts of them."""
        body = self._text[self._header_row.end :]
        if self.delimiter == " ":
            body = "\n".join(" ".join(line.split()) for line in body.split("\n"))
        if '"' in body:
            self._check_quotes(body)
            body = re.sub(f'{re.escape(self.delimiter)} +"', f'{self.delimiter}"', body)
        return body.encode()

    def _parse(self) -> pa.Table:
        types = dict.fromkeys(range(self._width), pa.string())
        for on_misfit in (None, self._skip_filler):  # A handler costs Arrow its threads.
            with suppress(pa.ArrowInvalid):
                return self._read(types, on_misfit=on_misfit)
        return self._parse_ragged()

    def _skip_filler(self, row: Any) -> str:
        is_filler = not row.text.replace(self.delimiter, "").strip() or re.match(COMMENT, row.text.strip())
        return "skip" if is_filler else "error"

    def _parse_ragged(self) -> pa.Table:
        """Row by row, for files with a delimiter at the end of only some rows, or to find the row at fault."""
        named = len(self.header.names)
        rows = []
        for row in self._rows():
            if len(row.cells) < named or any(row.cells[named:]):
                raise self._misfit(row)
            rows.append(row.cells[:named])
        return pa.table({str(index): cells for index, cells in enumerate(zip(*rows, strict=True))})

    def _read(
        self, types: dict[int, pa.DataType], decimal: str = ".", on_misfit: Callable[[Any], str] | None = None
    ) -> pa.Table:
        """The columns with these indices, as these types."""
        named_types = {str(index): kind for index, kind in types.items()}
        return pyarrow.csv.read_csv(
            pa.BufferReader(self._body),
            pyarrow.csv.ReadOptions(column_names=list(map(str, range(self._width))), use_threads=on_misfit is None),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=b'"' in self._body, invalid_row_handler=on_misfit
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=named_types,
                include_columns=list(named_types),
                null_values=[""],
                decimal_point=decimal,
            ),
        )

    def _check_quotes(self, body: str) -> None:
        """A quote that is never closed would swallow the rows after it without a word."""
        if body.count('"') % 2 == 0:
            return
        start = self._header_row.end
        for row in self._rows():
            source = self._text[start : row.end]
            if source.count('"') % 2 and re.search(f'(?m)(^|{re.escape(self.delimiter)}) *"[^"]*\\Z', source):
                raise error_at(self.path, row.line, "a quote is opened here and never closed. Close or remove it.")
            start = row.end

    def _misfit(self, row: Row) -> LogError:
        named = len(self.header.names)
        if len(row.cells) < named:
            fix = "If the row was cut off or is a note, delete it; a missing value needs an empty cell."
        elif self.delimiter == ",":
            fix = "If the numbers have decimal commas, separate the cells with semicolons; else name every column."
        else:
            fix = "Name every column, and put quotes around text that holds the delimiter."
        cells = f"{len(row.cells)} cell{'s' * (len(row.cells) != 1)}"
        return error_at(
            self.path, row.line, f"this row has {cells}, but the header on line {self.header.line} has {named}. {fix}"
        )
