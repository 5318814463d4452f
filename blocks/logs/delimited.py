"""Logs in delimited text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .header import TIME_NAMES
from .numbers import DecimalMark, NumberReader
from .sheet import Sheet
from .times import check_order, is_date_or_clock, seconds_from_dates, seconds_from_numbers


def read_delimited(
    path: Path, time: str | None, columns: Sequence[str], decimal: DecimalMark | None
) -> tuple[np.ndarray, list[np.ndarray]]:
    sheet = Sheet(path, [*(TIME_NAMES if time is None else [time]), *columns])
    names = sheet.header.names
    time_index, value_indices = sheet.header.time_column(time), sheet.header.value_columns(columns)
    numbers = NumberReader(sheet, decimal, 'Name the decimal mark with `decimal: ","` or `decimal: "."`.')
    mark = numbers.likeliest_mark
    cells = (sheet.plain_columns(time_index, value_indices, mark) if mark else None) or sheet.columns()
    time_cells, time_name = cells[time_index], names[time_index]
    with sheet.locating_errors():
        if is_date_or_clock(time_cells[0].as_py()):
            times = seconds_from_dates(time_cells, time_name)
        else:
            times = seconds_from_numbers(*numbers.parse(time_cells, time_name), time_name)
        check_order(times)
        return times, [numbers.floats(cells[index], names[index]) for index in value_indices]
