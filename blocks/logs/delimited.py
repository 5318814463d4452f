"""Logs in delimited text."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .arrow import Cells, pc
from .dates import is_date_or_clock, seconds_from_dates
from .errors import LogError
from .files import read_tail
from .header import TIME_NAMES
from .numbers import DecimalMark, NumberReader
from .sheet import Sheet
from .time_units import unit_named
from .times import UNIX_FROM, check_order, seconds_from_numbers

_TAIL_BYTES = 10_000
_TOTALS = re.compile(r"(?i)(grand )?(totals?|sum):?")  # a row of means goes back in time, and is refused for that


def read_delimited(
    path: Path, time: str | None, columns: Sequence[str], decimal: DecimalMark | None, unit: str | None
) -> tuple[np.ndarray, list[np.ndarray]]:
    sheet = Sheet(path, [*(TIME_NAMES if time is None else [time]), *columns])
    _refuse_totals(sheet)
    names = sheet.header.names
    time_index, value_indices = sheet.header.time_column(time), sheet.header.value_columns(columns)
    fix = 'Give the Replay `decimal: ","` or `decimal: "."`, or write one more decimal.'
    numbers = NumberReader(sheet, decimal, fix)
    first = "".join(sheet.sample[0].cells[time_index : time_index + 1])
    # A time stamp stays text, so that no digit is lost.
    is_plain = re.fullmatch(r"-?\d+([.,]\d+)?", first) and float(first.replace(",", ".")) < UNIX_FROM
    mark, plain = numbers.likeliest_mark, [*value_indices, time_index] if is_plain else value_indices
    cells = (sheet.plain_columns(time_index, plain, mark) if mark else None) or sheet.columns()
    with sheet.locating_errors():
        times = _seconds(cells[time_index], names[time_index], numbers, unit)
        check_order(times)
        return times, [numbers.floats(cells[index], names[index]) for index in value_indices]


def _seconds(cells: Cells, name: str, numbers: NumberReader, unit: str | None) -> np.ndarray:
    first = cells[0].as_py()
    if not isinstance(first, str):
        return seconds_from_numbers(cells, numbers.floats(cells, name), name, unit)
    if is_date_or_clock(first):
        return seconds_from_dates(cells, name)
    if (found := re.fullmatch(r".*\d( ?([^\W\d]+))", first)) and unit_named(found[2]):  # as in MATLAB's `0.1 sec`
        cells, unit = pc.replace_substring_regex(cells, f"{found[1]}$", ""), unit_named(found[2])
    return seconds_from_numbers(*numbers.parse(cells, name), name, unit)


def _refuse_totals(sheet: Sheet) -> None:
    """A last row of totals may have its label in a column that is not read, and numbers in all that are."""

    def has_label(cells: Sequence[str]) -> bool:
        return any(_TOTALS.fullmatch(cell.strip('" ')) for cell in cells)

    tail = [line.split(sheet.delimiter) for line in read_tail(sheet.path, _TAIL_BYTES).splitlines()]
    labelled = [has_label(cells) for cells in tail if "".join(cells).strip()]
    # A column that has such a word all the way down is data.
    if labelled[-1:] == [True] and sum(labelled) <= 3 and not has_label(sheet.sample[0].cells):
        for row in (row for row in sheet.rows() if has_label(row.cells)):
            raise LogError(sheet.path, row.line, "this row holds totals, and is not a sample. Delete it.")
