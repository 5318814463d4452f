"""Where a table starts in a text file, and what separates its cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, repeat, takewhile
from typing import NamedTuple

from .header import loosest, unit_of
from .time_units import unit_named

# The comma comes late because it may be a decimal mark; the first of equally good delimiters wins.
_DELIMITERS = "\t;,|"
_ROWS_SAMPLED, _CHARACTERS_SAMPLED = 500, 100_000
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,:\s]*([eE][-+]?\d+)?")
COMMENT = r"^(#(\s|$)|%\s)"  # With the space, so that a spreadsheet's #N/A or #DIV/0! is not taken for one.
MISSING = r"(?i)^(-*|-+[.,]-+|nan?|#?n/a|<na>|null|none)$"


class Row(NamedTuple):
    line: int
    end: int  # The position in the text after this row.
    cells: list[str]


class Layout(NamedTuple):
    delimiter: str
    header: Row
    sample: list[Row]  # The first rows under the header.


UnitTest = Callable[[Row, Row, Sequence[Row]], bool]
"""Whether a row holds units, given the header before it and the rows below."""


def split_rows(text: str, delimiter: str, start: int = 0) -> Iterator[Row]:
    """The rows that are not empty. Slow, but it knows their lines: for the head of a file, and for messages."""
    end = start

    def lines() -> Iterator[str]:
        nonlocal end
        while end < len(text):
            begin, end = end, text.find("\n", end) + 1 or len(text)
            yield text[begin:end]

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    first_line = line = text.count("\n", 0, start) + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, end, [cell.strip() for cell in cells])
            line = first_line + reader.line_num
    except csv.Error:
        yield Row(line, len(text), [text[end - 80 : end]])  # A cell without end, which no header's width matches.


def data_rows(text: str, delimiter: str, header: Row) -> Iterator[Row]:
    comment = "[#%]$" if delimiter == " " else COMMENT
    return (row for row in split_rows(text, delimiter, header.end) if not re.match(comment, row.cells[0]))


def find_layout(text: str, expected: Sequence[str], has_units: UnitTest, delimiters: str | None) -> Layout | None:
    """Try each delimiter. The best one finds the most `expected` names, then gives the most even rows."""
    wanted = set(map(loosest, expected))
    # Spaces also occur inside names and text, so they count as delimiters only where names can confirm it.
    tried = delimiters or [each for each in _DELIMITERS + " " * bool(wanted) if each in text or each == "\t"]

    def merit(layout: Layout) -> tuple[int, bool, int, bool]:
        width = len(layout.header.cells)
        even_rows = sum(len(row.cells) == width for row in layout.sample)
        return _names_found(layout.header, wanted), width > 1 and layout.delimiter != " ", even_rows, width > 1

    layout = max(filter(None, (_layout_with(each, text, wanted) for each in tried)), key=merit, default=None)
    return _with_units(layout, text, has_units) if layout and layout.sample and any(layout.header.cells) else layout


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def _head(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to judge by: fewer if they are long."""
    head: list[Row] = []
    for row in islice(rows, _ROWS_SAMPLED):
        if len(head) > 4 and row.end - head[0].end > _CHARACTERS_SAMPLED:
            break
        head.append(row)
    return head


def _layout_with(delimiter: str, text: str, wanted: set[str]) -> Layout | None:
    if not (rows := [_as_names(row, delimiter) for row in _head(split_rows(text, delimiter))]):
        return None
    found, width = [_names_found(row, wanted) for row in rows], usual_width(rows)
    best = max(found)
    header = _likeliest_header([row for row, count in zip(rows, found, strict=True) if count == best], width)
    sample = _head(data_rows(text, delimiter, header))
    if not best and _is_data(header, sample[0] if sample else header):
        line = next((row for row in rows if len(row.cells) == width and _is_data(row, header)), header).line
        header = Row(line, sum(len(each) + 1 for each in text.split("\n", line)[: line - 1]), [""] * width)
        sample = _head(data_rows(text, delimiter, header))
    return Layout(delimiter, header, sample)


def _is_data(row: Row, below: Row) -> bool:
    """Whether a row has values, and no word where the row below has a value."""
    pairs = [(cell, under) for cell, under in zip(row.cells, below.cells, strict=False) if not re.match(MISSING, cell)]
    return any(map(is_value, row.cells)) and all(is_value(cell) or not is_value(under) for cell, under in pairs)


def _likeliest_header(rows: list[Row], width: int) -> Row:
    """A title fills fewer cells than the header, or has an empty line after it; data has numbers."""
    filled = [sum(map(bool, row.cells[:width])) for row in rows]
    fullest = max(filled)
    # One name may be missing: pandas and R leave the column of row numbers unnamed.
    full = [
        row for row, count in zip(rows, filled, strict=True) if count + (not row.cells[0]) >= fullest and count > 0
    ] or rows
    wordy = list(takewhile(lambda row: not any(map(_NUMBER.fullmatch, row.cells)), full))
    if not wordy:
        above = [row for row in rows if row.line < full[0].line]
        return above[-1] if above and 1 + len(above[-1].cells) >= max(width, 3) else full[0]
    if len(wordy) < len(full) and full[len(wordy)].line == wordy[-1].line + 1:
        for upper, lower in zip(wordy[-2::-1], wordy[::-1], strict=False):
            if lower.line > upper.line + 1:
                return lower
    return wordy[0]


def _with_units(layout: Layout, text: str, has_units: UnitTest) -> Layout:
    """A row of units under the names, be it a comment or not, becomes part of them, as in `time [ms]`."""
    delimiter, header, sample = layout
    row = _uncommented(next(split_rows(text, delimiter, header.end)), delimiter)
    is_comment, below = row.line < sample[0].line, [each for each in sample if each.line > row.line]
    # A comment may well start with "Day" or "min", so it counts only with a unit that is no word.
    if is_comment and (len(row.cells) != len(header.cells) or _time_unit(header, row) not in ("ms", "us", "ns")):
        return layout
    if not below or not has_units(header, row, below):
        return layout
    units = (unit.strip("[]()") for unit in chain(row.cells, repeat("")))
    names = [
        f"{name} [{unit}]" if name and unit and not unit_of(name) else name
        for name, unit in zip(header.cells, units, strict=False)
    ]
    return Layout(delimiter, Row(header.line, row.end, names), below)


def has_log_units(header: Row, row: Row, below: Sequence[Row]) -> bool:
    return bool(_time_unit(header, row)) or (not any(map(is_value, row.cells)) and any(map(is_value, below[0].cells)))


def _time_unit(header: Row, row: Row) -> str | None:
    """The one that a row has under a column of times."""
    cells = [cell for name, cell in zip(header.cells, row.cells, strict=False) if re.search("(?i)time|^t$", name)]
    return next(filter(None, (unit_named(cell.strip("[]()")) for cell in cells)), None)


def is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or re.search(r"^\d[\d.,]* ?[a-z]+$|\d[-/.:]\d|^\d\d\W\w{3}\W\d|^\d{8}", cell))


def _as_names(row: Row, delimiter: str) -> Row:
    """Between spaces, `Time [ms]` is one name."""
    row = _uncommented(row, delimiter)
    return row._replace(cells=re.split(r" (?![\[(])", " ".join(row.cells))) if delimiter == " " else row


def _uncommented(row: Row, delimiter: str) -> Row:
    """NumPy, MATLAB and rostopic write the header as a comment."""
    first, *rest = row.cells[1:] if row.cells[0] in ("#", "%") and delimiter == " " and row.cells[1:] else row.cells
    is_rostopic = first == "%time" and "".join(rest).startswith("field")
    return row._replace(cells=["time [ns]" if is_rostopic else first.lstrip("#% "), *rest])


def _names_found(row: Row, wanted: set[str]) -> int:
    return len(wanted.intersection(loosest(cell) for cell in row.cells if not _NUMBER.fullmatch(cell)))
