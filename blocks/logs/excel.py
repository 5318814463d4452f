"""The sheets of an Excel workbook, through openpyxl. Each is then read as text is, with its title and row of units."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from warnings import catch_warnings
from zipfile import ZipFile

from openpyxl import load_workbook

from .files import check_size
from .formats import Hints, Topics
from .sheet import Sheet


@contextmanager
def topics(path: Path, hints: Hints) -> Iterator[Topics]:
    with ZipFile(path) as archive:
        check_size(path, sum(each.file_size for each in archive.infolist()), "unpacked, the workbook")
    # openpyxl warns of each feature that it would lose on saving.
    with catch_warnings(action="ignore"), closing(load_workbook(path, read_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
        sheets = [each for each in book.worksheets if any(map(_has_data, each.values))]
        yield {each.title: partial(_table, path, hints, each) for each in sheets}


def _has_data(row: tuple[Any, ...]) -> bool:
    """A sheet of notes has no row with a number or a formula."""
    return any(re.fullmatch(r"[-+\d.,:eE ]*\d|=.+", str(cell)) for cell in row)


def _table(path: Path, hints: Hints, sheet: Any) -> Sheet:
    rows = [list(row) for row in sheet.values]
    if any(isinstance(cell, str) and cell.startswith("=") for cell in chain.from_iterable(rows)):
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            book[sheet.title].reset_dimensions()
            for row, results in zip(rows, book[sheet.title].rows, strict=True):
                # A formula that was never computed stays text, so that it cannot pass for a missing value.
                kept = [each.value is None and each.data_type == "n" for each in results]
                row[:] = [cell if keep else each.value for cell, each, keep in zip(row, results, kept, strict=True)]
    text, width = io.StringIO(), max(map(len, rows))
    csv.writer(text, lineterminator="\n").writerows([*map(_text, row), *[""] * (width - len(row))] for row in rows)
    return Sheet(path, hints, text=text.getvalue())


def _text(cell: Any) -> str:
    """On one line, so that a line's number is its row's."""
    if isinstance(cell, timedelta):
        return f"{cell.days} days {cell - timedelta(cell.days)}"
    if isinstance(cell, float):  # with an exponent, no decimal mark is in doubt
        return f"{cell}e0" if "e" not in str(cell) and len(str(cell).partition(".")[2]) == 3 else str(cell)
    return "" if cell is None else " ".join(str(cell).split())
