"""Dates, times of day and durations, as seconds."""

import re
from contextlib import suppress
from datetime import date
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from .arrow import Cells, pc
from .clock import DAY, Moment
from .errors import CellError

Times: TypeAlias = tuple[np.ndarray, Moment | None]
"""Seconds, and for absolute times the moment of the first row, from which the seconds then count."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = r"\d{1,4}[-/. ](?:\d\d?|[a-z]{3,9})[-/. ]\d{1,4}|[a-z]{3,9} \d\d?,? \d{4}"
_FORM = (
    rf"(?i)^(?:(?P<days>\d{{1,4}}) days?,? |(?P<date>{_DATE})(?:[T_]|,? +|$))?"
    r"(?:(?P<hours>\d{1,4}):(?P<minutes>[0-5]?\d)(?::(?P<seconds>[0-6]\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?"
    r"[ \x{202f}]?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?$"
)


def is_date_or_clock(cell: str) -> bool:
    return re.match(rf"(?i)({_DATE})\b|.*\d:\d\d|\d{{8}}T", cell) is not None and not re.match(r"\d+([. ]\d{3})+", cell)


def times_from_type(cells: Cells) -> Times:
    """From Arrow's own time stamps, dates, times of day or durations."""
    kind, zone = cells.type, getattr(cells.type, "tz", None)
    if pa.types.is_duration(kind):
        return cells.cast(pa.duration("ns")).cast(pa.int64()).to_numpy() / 1e9, None
    if pa.types.is_time(kind):
        return _times_of_day(cells.cast(pa.time64("ns")).cast(pa.int64()).to_numpy(), has_zone=False)
    counts = cells.cast(pa.timestamp("ns", zone)).cast(pa.int64()).to_numpy()
    return (counts - counts[0]) / 1e9, Moment(int(counts[0]), "utc" if zone else "local")


def times_from_hhmmss(numbers: np.ndarray) -> Times:
    """As a GPS receiver writes them: 123559.5 for 12:35:59.5 UTC."""
    hours, minutes, seconds = numbers // 10000, numbers // 100 % 100, numbers % 100
    CellError.at((hours < 0) | (hours >= 24) | (minutes >= 60) | (seconds >= 61), "is not a time of day as hhmmss.")
    return _times_of_day(((hours * 3600 + minutes * 60 + seconds) * 1e9).round().astype(np.int64), has_zone=True)


def times_from_text(cells: Cells, day_first: bool | None) -> Times:
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):  # ISO 8601 is the usual form, and Arrow reads it many times faster
            return times_from_type(cells.cast(pa.timestamp("ns", zone)))
    first = cells[0].as_py()
    if lacks_hours := re.match(r"\d+:\d\d[.,]", first):  # as a spreadsheet shows times that have a fraction
        cells = pc.replace_substring_regex(cells, r"^(.+)", r"0:\1")
    elif re.match(r"\d{8}T", first):
        cells = pc.replace_substring_regex(cells, r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)", r"\1-\2-\3T\4:\5:")
    parts = pc.extract_regex(cells, _FORM)
    unlike = "is not a time in the form of the first row. Write it as 2024-01-31T12:00:00.5, or in seconds."
    CellError.at(parts.is_null().to_numpy(), unlike)

    def has(key: str, pattern: str = ".") -> np.ndarray:
        return pc.match_substring_regex(pc.struct_field(parts, key), pattern).to_numpy()

    def number(key: str) -> np.ndarray:
        return pc.utf8_rpad(pc.struct_field(parts, key), 9 if key == "fraction" else 1, "0").cast(pa.int64()).to_numpy()

    dated, zoned, halved, hours = has("date"), has("zone"), has("half"), number("hours")
    CellError.at(zoned != zoned[0], "differs from the first row. Give a time zone on every row or on none.")
    CellError.at(~(dated | halved | has("seconds")), "may be hh:mm or mm:ss. Write it as hh:mm:ss.")
    CellError.at((dated != dated[0]) | (dated & (hours > 24)) | (halved & (hours > 12)), unlike)
    hours = np.where(halved, hours % 12 + 12 * has("half", "(?i)p"), hours)
    ahead = np.where(has("sign", "-"), -1, 1) * (number("zone_hours") * 60 + number("zone_minutes"))
    counts = ((hours * 60 + number("minutes") - ahead) * 60 + number("seconds")) * 10**9 + number("fraction")
    if has("days").any():
        return (number("days") * DAY + counts) / 1e9, None
    if not dated[0]:
        seconds, start = _times_of_day(counts, zoned[0])
        return seconds, None if lacks_hours else start
    counts += _days(pc.struct_field(parts, "date"), day_first) * DAY
    return times_from_type(pa.chunked_array([counts], pa.timestamp("ns", "UTC" if zoned[0] else None)))


def _times_of_day(counts: np.ndarray, has_zone: bool) -> Times:
    midnights = np.cumsum(np.diff(counts, prepend=counts[0]) < -DAY // 2)
    return (counts + midnights * DAY - counts[0]) / 1e9, Moment(int(counts[0]), "utc" if has_zone else "local", False)


def _days(dates: Cells, day_first: bool | None) -> np.ndarray:
    """Days since 1970, in the one order of day, month and year that fits every row."""
    distinct = dates.unique()
    orders = ("ymd", "dmy", "mdy") if day_first is None or re.match(r"\d{4}", dates[0].as_py()) else ()
    orders = orders or ("dmy" if day_first else "mdy",)
    readings = np.array([[_day(text, order) for text in distinct.to_pylist()] for order in orders])
    rows, misfits = pc.index_in(dates, distinct).to_numpy(), np.isnan(readings).sum(axis=1)
    best = readings[misfits == misfits.min()]
    CellError.at(np.isnan(best[0])[rows], "is not a date in the form of the other rows. Write it as 2024-01-31.")
    fix = "Give `day_first: true` or `day_first: false`, or write the year first and in full, as in 2024-01-31."
    CellError.at((best != best[0]).any(axis=0)[rows], f"can be read as two dates. {fix}")
    return best[0].astype(np.int64)[rows]


def _day(text: str, order: str) -> float:
    year, month, day = (re.findall(r"\w+", text.lower())[order.index(part)] for part in "ymd")
    with suppress(ValueError):
        full_year = int(year) + (2000 if int(year) < 69 else 1900) * (len(year) == 2)
        found = date(full_year, int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(day))
        if 1678 < full_year < 2262:  # what 64 bits of nanoseconds hold
            return (found - date(1970, 1, 1)).days
    return np.nan
