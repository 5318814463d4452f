"""Dates, times of day and durations that are written as text, as seconds."""

import re

import numpy as np
import pyarrow as pa

from .arrow import Cells, first_uncastable, pc
from .errors import CellError
from .time_units import PER_SECOND

_DATE_OR_CLOCK = re.compile(r"\d+[-/.]\w+[-/.]\d+.*|.*\d:\d\d.*|\d{8}T\d{6}.*")
_DAY = 86400
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_REWRITES = (
    (r"^(\d{4})/(\d\d)/", r"\1-\2-"),
    (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)", r"\1-\2-\3T\4:\5:"),
    (r"^(\d\d)-([A-Z][a-z]{2})-(\d{4})", r"\3-\2-\1"),
    (r" UTC$", "Z"),
    (r" ([-+]\d\d:?\d\d)$", r"\1"),
)
"""Forms that can be read in only one way, and how to make ISO 8601's usual form of them."""


def is_date_or_clock(cell: str) -> bool:
    return _DATE_OR_CLOCK.fullmatch(cell) is not None and not re.fullmatch(r"[\d.]*e-\d+|\d+(\.\d{3})+(,\d*)?", cell)


def require_times(present: np.ndarray, name: str) -> None:
    if not present.all():
        raise CellError(int(present.argmin()), f"this row has no valid time in column {name!r}. Add one or delete it.")


def seconds_from_dates(cells: Cells, name: str) -> np.ndarray:
    require_times(pc.not_equal(cells, "").to_numpy(), name)
    first = cells[0].as_py()
    stamps = pc.replace_substring(cells, ",", ".") if "," in first or "." not in first else cells
    if re.match(r"(\d+ days? )?\d+:\d\d[:.,]", first):
        return _seconds_from_clock(stamps, name)
    for pattern, replacement in _REWRITES:
        if re.search(pattern, first):
            stamps = pc.replace_substring_regex(stamps, pattern, replacement)
    for number, month in enumerate(_MONTHS if re.search("-[A-Z][a-z]{2}-", first) else (), start=1):
        stamps = pc.replace_substring(stamps, month, f"{number:02}")
    has_zone = re.search(r"[:T].*(Z|UTC|[-+]\d\d(:?\d\d)?)$", first)
    target = pa.timestamp("ns", "UTC" if has_zone else None)
    try:
        return seconds_from_stamps(stamps.cast(target), name)
    except pa.ArrowInvalid:
        raise _unreadable(cells, first_uncastable(stamps, target), name) from None


def seconds_from_stamps(stamps: Cells, name: str) -> np.ndarray:
    """From Arrow's own time stamps or durations."""
    require_times(stamps.is_valid().to_numpy(), name)
    counts = stamps.cast(pa.int64()).to_numpy()
    origin = 0 if pa.types.is_duration(stamps.type) else counts[0]
    return (counts - origin) / PER_SECOND[stamps.type.unit]


def _seconds_from_clock(cells: Cells, name: str) -> np.ndarray:
    """A time of day counts from the first row. With days, as pandas writes it, it is a duration."""
    first = cells[0].as_py()
    # A spreadsheet shows times that have a fraction as mm:ss.0.
    hours = r"(?P<hours>\d{1,4}):" if first.count(":") > 1 else "(?P<hours>)"
    clock = rf"^(?:(?P<days>\d{{1,4}}) days? )?{hours}(?P<minutes>[0-5]?\d):(?P<seconds>[0-6]\d)"
    parts = pc.extract_regex(cells, clock + r"(?:\.(?P<fraction>\d{1,9}))?$")
    if parts.null_count:
        raise _unreadable(cells, int(parts.is_null().to_numpy().argmax()), name)

    def field(key: str, pad: str, digits: int) -> np.ndarray:
        return getattr(pc, pad)(pc.struct_field(parts, key), digits, "0").cast(pa.int64()).to_numpy()

    units = {"days": _DAY, "hours": 3600, "minutes": 60, "seconds": 1}
    whole = sum(field(key, "utf8_lpad", 1) * seconds for key, seconds in units.items())
    counts = whole * 10**9 + field("fraction", "utf8_rpad", 9)
    return counts / 1e9 if "day" in first else seconds_from_times_of_day(counts)


def seconds_from_times_of_day(nanoseconds: np.ndarray) -> np.ndarray:
    """From the first row, and on across midnight."""
    midnights = np.cumsum(np.diff(nanoseconds, prepend=nanoseconds[0]) < -_DAY * 10**9 // 2)
    return (nanoseconds + midnights * _DAY * 10**9 - nanoseconds[0]) / 1e9


def _unreadable(cells: Cells, row: int, name: str) -> CellError:
    return CellError(
        row,
        f"{cells[row].as_py()[:60]!r} in column {name!r} is not an ISO 8601 time"
        f"{' in the form of the first row' if row else ''}. "
        "Write seconds, or the year first as in 2024-01-31T12:00:00.5, with a time zone on every row or on none.",
    )
