"""A table in delimited text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .arrow import Cells, contains, matches, pc
from .errors import LogError
from .files import read_text
from .formats import Hints
from .header import Header
from .layout import COMMENT, Row, UnitTest, data_rows, find_layout, has_log_units, is_value, usual_width
from .numbers import decimal_mark, plain_numbers, trusted_marks
from .quotes import stray_quote_line
from .table import Table

_HEAD_LINES = 3000
# A number as long as a time stamp stays text, to lose no digit.
_PLAIN_NUMBER = re.compile(r"(-?\d{1,8}([.,]\d*)?([eE]-\d+|[eE]\+?0[0-7])?)?")


class Sheet(Table):
    """Given `text`, with commas, the file is not read."""

    totals = r"(?i)^((grand )?totals?|sum):?$"  # A row of means goes back in time, and is refused for that.

    def __init__(self, path: Path, hints: Hints, has_units: UnitTest = has_log_units, text: str | None = None) -> None:
        self.path, self._encoding, self._decimal, self._given_text = path, hints.encoding, hints.decimal, text
        head = read_text(path, hints.encoding, _HEAD_LINES) if text is None else text
        if not (layout := find_layout(head, hints.expected, has_units, text and ",")):
            raise LogError(path, None, "the file is empty. It needs a row of column names and rows of values.")
        self._delimiter, self._header_row, self._sample = layout
        self._head_lines = head.count("\n", 0, self._header_row.end)
        self._trusted = trusted_marks([row.cells for row in self._sample], self._delimiter)
        names = list(self._header_row.cells)
        while any(names) and not names[-1]:
            names.pop()
        super().__init__(Header(path, self._header_row.line, names))

    def cells(self, index: int) -> Cells:
        """Floats or trimmed text, without the empty rows and comments."""
        if index >= len(self._parsed):
            raise self._misfit(next(row for row in self._rows() if len(row.cells) <= index))
        return self._parsed[index]

    def parse(self, cells: Cells) -> tuple[Cells, Cells]:
        if pa.types.is_floating(cells.type):
            return cells, cells
        return plain_numbers(cells, self._decimal or decimal_mark(cells, self._trusted))

    def line_of(self, row: int) -> int | None:
        return next((each.line for each in islice(self._rows(), row, None)), None)

    def error(self, row: int, message: str) -> LogError:
        return LogError(self.path, self.line_of(row), message)

    def _text(self) -> str:
        return self._given_text or read_text(self.path, self._encoding)

    def _rows(self) -> Iterator[Row]:
        return data_rows(self._text(), self._delimiter, self._header_row)

    @cached_property
    def _parsed(self) -> list[Cells]:
        """The columns that every row has, by the quickest of three ways that suits the file."""
        if not self._sample:
            raise LogError(self.path, self.header.line, "there are no rows under the names. Is the file complete?")
        columns = self._read_directly() or self._read_tidied() or self._read_by_rows()
        for rows in (matches(cells, self.totals) for cells in columns if re.match(self.totals, str(cells[-1]))):
            if rows.sum() <= 3 and not rows[0]:  # a column that has such a word all the way down is data
                raise self.error(int(rows.argmax()), "this row holds totals, and is not a sample. Delete it.")
        return columns

    def _read_directly(self) -> list[Cells]:
        """For a tidy file, whose numbers Arrow converts as it reads."""
        if self._given_text or self._encoding or self._delimiter == " " or not (self._decimal or self._trusted):
            return []
        sample = zip(*(row.cells for row in self._sample), strict=False)
        numbers = [index for index, cells in enumerate(sample) if all(map(_PLAIN_NUMBER.fullmatch, cells))]
        with pa.OSFile(str(self.path)) as file:
            columns = self._read(file, self._head_lines, numbers, quote=False)
        has_quotes = any(each.type == "string" and contains(each, '"') for each in columns)
        return [] if not columns or has_quotes else columns

    def _read_tidied(self) -> list[Cells]:
        """Without the comments, empty rows and spaces that Arrow would take for cells or parts of them."""
        text, delimiter = self._text(), re.escape(self._delimiter)
        if '"' in text and (line := stray_quote_line(text, self._delimiter, self._header_row)):
            cause = "a quote is opened here and never closed on its line, so it takes in the rows below"
            raise LogError(self.path, line, f"{cause}. Close or remove it.")
        filler = rf'\n(?:(?:[ \t{delimiter}]|"")*| *[#%] [^"\n]*)(?=\n)'
        text = re.sub(filler, "", f"\n{text[self._header_row.end :]}\n")
        if self._delimiter == " ":
            text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
        text = re.sub(f'{delimiter} +"', f'{self._delimiter}"', text) if ' "' in text else text
        return self._read(pa.BufferReader(text.encode()), 0, [], quote='"' in text)

    def _read(self, source: pa.NativeFile, skipped: int, numbers: Sequence[int], quote: bool) -> list[Cells]:
        """From below some lines, with some columns as floats. Nothing, if the rows are uneven or some are filler."""
        named = len(self.header.names)
        width = named if self._delimiter == " " else usual_width(self._sample)
        # Some loggers end each row with a delimiter, but not the header.
        kinds = (pa.null() if n >= named else pa.float64() if n in numbers else pa.string() for n in range(width))
        types = {str(n): kind for n, kind in enumerate(kinds)}
        mark = self._decimal or min(self._trusted, default=".")  # what can be read with it has no other reading
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                source,
                pyarrow.csv.ReadOptions(column_names=list(types), skip_rows=skipped),
                pyarrow.csv.ParseOptions(delimiter=self._delimiter, quote_char=quote and '"', newlines_in_values=quote),
                pyarrow.csv.ConvertOptions(
                    column_types=types, null_values=[""], strings_can_be_null=True, decimal_point=mark
                ),
            )
            columns = [pc.utf8_trim_whitespace(each) if each.type == "string" else each for each in table.columns]
            return [] if _has_filler(columns[:named]) else columns[:named]
        return []

    def _read_by_rows(self) -> list[Cells]:
        """Rows may leave out their last columns. One that lacks a number which most rows have was damaged, though."""
        named, rows = len(self.header.names), list(self._rows())
        ends = [max((n + 1 for n, cell in enumerate(row.cells) if is_value(cell)), default=0) for row in self._sample]
        needed = named if self._delimiter == " " else median_low(ends)  # between spaces, the gap could be anywhere
        for row in rows:
            if any(row.cells[named:]) or len(row.cells) < needed:
                raise self._misfit(row)
        if len(rows[-1].cells) < min(named, len(rows[-2:][0].cells)) and not self._text().endswith("\n"):
            raise self._misfit(rows[-1])  # cut off, perhaps inside a number
        return [pa.chunked_array([cells]) for cells in zip(*(row.cells[:named] for row in rows), strict=False)]

    def _misfit(self, row: Row) -> LogError:
        named, count = len(self.header.names), len(row.cells)
        if count < named:
            fix = "If the row was cut off or is a note, delete it; a missing value needs an empty cell."
        elif self._delimiter == ",":
            fix = "If the numbers have decimal commas, separate the cells with semicolons; else name every column."
        else:
            fix = "Name every column, and put quotes around text that holds the delimiter."
        cause = f"this row has {count} cell{'s' * (count != 1)}, but the header on line {self.header.line} has {named}"
        return LogError(self.path, row.line, f"{cause}. {fix}")


def _has_filler(columns: Sequence[Cells]) -> bool:
    """Whether some row is a comment, or empty."""
    first = columns[0]
    if first.type == "string" and matches(first, f"{COMMENT}|^$").any():
        return True
    return bool(first.null_count and np.all([each.is_null() for each in columns], axis=0).any())
