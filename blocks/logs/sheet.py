"""Delimited text, split into columns of cells."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, reduce
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from .arrow import Cells, pc
from .errors import CellError, LogError
from .files import has_byte_below, read_text
from .header import Header
from .layout import COMMENT, Row, UnitTest, data_rows, find_layout, has_log_units, usual_width
from .quotes import stray_quote_line

_HEAD_LINES = 3000


class Sheet:
    """A table in a text file. `expected` names help to tell its header from a title."""

    def __init__(self, path: Path, expected: Sequence[str] = (), has_units: UnitTest = has_log_units) -> None:
        self.path = path
        head = read_text(path, _HEAD_LINES)
        self.delimiter, self._header_row, self.sample = find_layout(path, head, expected, has_units)
        self._head_lines = head.count("\n", 0, self._header_row.end)
        names = list(self._header_row.cells)
        while names and not names[-1]:
            names.pop()
        self.header = Header(path, self._header_row.line, names)
        if not self.sample:
            raise LogError(path, self.header.line, "there are no rows under the column names. Is the file complete?")
        # Some loggers end each row with a delimiter, but not the header.
        self._width = len(names) if self.delimiter == " " else max(len(names), usual_width(self.sample))

    def columns(self) -> list[Cells]:
        """Each column's cells as trimmed text, without the empty rows and comments."""
        columns = [pc.utf8_trim_whitespace(column) for column in self._parse().columns]
        if pc.any(pc.or_(pc.starts_with(columns[0], "#"), pc.starts_with(columns[0], "%"))).as_py():
            keep = pc.invert(pc.match_substring_regex(columns[0], COMMENT))
            columns = [column.filter(keep) for column in columns]
        if pc.any(pc.equal(columns[0], "")).as_py():
            keep = reduce(pc.or_, (pc.not_equal(column, "") for column in columns))
            columns = [column.filter(keep) for column in columns]
        named = len(self.header.names)
        if any(pc.any(pc.not_equal(column, "")).as_py() for column in columns[named:]):
            raise self._misfit(next(row for row in self.rows() if any(row.cells[named:])))
        return columns[:named]

    def plain_columns(self, time: int, numbers: Sequence[int], decimal: str) -> dict[int, Cells] | None:
        """The short way for a tidy file, in which Arrow reads it directly. None if `columns` is needed.

        The first column and `time` come as text, unless they are among the `numbers`.
        """
        if (
            self._width != len(self.header.names)
            or self.delimiter == " "
            or has_byte_below(self.path, self._head_lines, b'"')
        ):
            return None
        types = dict.fromkeys([0, time], pa.string()) | dict.fromkeys(numbers, pa.float64())
        try:
            with pa.OSFile(str(self.path)) as file:
                table = self._read(file, self._head_lines, types, decimal, {})
        except (pa.ArrowInvalid, OSError):
            return None
        columns = dict(zip(types, table.columns, strict=True))
        for index in {0, time}.difference(numbers):
            columns[index] = cells = pc.utf8_trim_whitespace(columns[index])
            marks = pa.array(["#", "%", ""] if index == time else ["#", "%"])
            if pc.any(pc.is_in(pc.utf8_slice_codeunits(cells, 0, 1), marks)).as_py():
                return None
        return None if columns[time].null_count else columns

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Give a mistake in a cell its file and line."""
        try:
            yield
        except CellError as error:
            raise LogError(self.path, self.line_of(error.row), str(error)) from None

    def line_of(self, row: int) -> int | None:
        return next((each.line for each in islice(self.rows(), row, None)), None)

    @cached_property
    def _text(self) -> str:
        return read_text(self.path)

    def rows(self) -> Iterator[Row]:
        return data_rows(self._text, self.delimiter, self._header_row)

    @cached_property
    def _body(self) -> bytes:
        """The text under the header, without the spaces that Arrow would take for cells or parts of them."""
        body = self._text[self._header_row.end :]
        if self.delimiter == " ":
            body = "\n".join(" ".join(line.split()) for line in body.split("\n"))
        if '"' in body:
            if line := stray_quote_line(self._text, self.delimiter, self._header_row):
                cause = "a quote is opened here and never closed on its line, so it takes in the rows below"
                raise LogError(self.path, line, f"{cause}. Close or remove it.")
            body = re.sub(f'{re.escape(self.delimiter)} +"', f'{self.delimiter}"', body)
        return body.encode()

    def _parse(self) -> pa.Table:
        types = dict.fromkeys(range(self._width), pa.string())
        for on_misfit in (None, self._skip_filler):  # A handler costs Arrow its threads.
            with suppress(pa.ArrowInvalid):
                parsing = {"newlines_in_values": b'"' in self._body, "invalid_row_handler": on_misfit}
                return self._read(pa.BufferReader(self._body), 0, types, ".", parsing)
        return self._parse_ragged()

    def _skip_filler(self, row: Any) -> str:
        is_filler = not row.text.replace(self.delimiter, "").strip() or re.match(COMMENT, row.text.strip())
        return "skip" if is_filler else "error"

    def _parse_ragged(self) -> pa.Table:
        """Row by row, for files with a delimiter at the end of only some rows, or to find the row at fault."""
        named = len(self.header.names)
        rows = []
        for row in self.rows():
            if len(row.cells) < named or any(row.cells[named:]):
                raise self._misfit(row)
            rows.append(row.cells[:named])
        return pa.table({str(index): cells for index, cells in enumerate(zip(*rows, strict=True))})

    def _read(
        self, source: pa.NativeFile, skipped: int, types: dict[int, pa.DataType], decimal: str, parsing: dict[str, Any]
    ) -> pa.Table:
        """The columns with these indices, as these types, from below some lines."""
        named_types, names = {str(index): kind for index, kind in types.items()}, list(map(str, range(self._width)))
        use_threads = not parsing.get("invalid_row_handler")
        return pyarrow.csv.read_csv(
            source,
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skipped, use_threads=use_threads),
            pyarrow.csv.ParseOptions(delimiter=self.delimiter, **parsing),
            pyarrow.csv.ConvertOptions(
                column_types=named_types, include_columns=list(named_types), null_values=[""], decimal_point=decimal
            ),
        )

    def _misfit(self, row: Row) -> LogError:
        named = len(self.header.names)
        if len(row.cells) < named:
            fix = "If the row was cut off or is a note, delete it; a missing value needs an empty cell."
        elif self.delimiter == ",":
            fix = "If the numbers have decimal commas, separate the cells with semicolons; else name every column."
        else:
            fix = "Name every column, and put quotes around text that holds the delimiter."
        cells = f"{len(row.cells)} cell{'s' * (len(row.cells) != 1)}"
        return LogError(
            self.path, row.line, f"this row has {cells}, but the header on line {self.header.line} has {named}. {fix}"
        )
