"""A time column as seconds: plain times as they are, time stamps from the first row."""

import re

import numpy as np
import pyarrow as pa

from .arrow import Cells, first_uncastable, pc, to_floats
from .errors import CellError
from .header import unit_of

_PER_SECOND = {"s": 1, "sec": 1, "ms": 1e3, "msec": 1e3, "us": 1e6, "usec": 1e6, "\u03bcs": 1e6, "ns": 1e9}
_PER_SECOND |= {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
_PER_SECOND |= {"min": 1 / 60, "minutes": 1 / 60, "h": 1 / 3600, "hours": 1 / 3600, "days": 1 / 86400}
# The years 1989 to 2128. The range is narrow enough to tell the units apart, and to exclude 20240131120000.
_UNIX_FROM, _UNIX_UNTIL = 6e8, 5e9
# The years 2000 to 2099 as a spreadsheet counts them. As seconds, such rows would come faster than 1 kHz.
_SPREADSHEET_DAYS, _SPREADSHEET_STEP = range(36526, 73051), 9e-4
_DATE_OR_CLOCK = re.compile(r"\d+[-/.]\w+[-/.]\d+.*|.*\d:\d\d.*")


def is_date_or_clock(cell: str) -> bool:
    return _DATE_OR_CLOCK.fullmatch(cell) is not None and not re.fullmatch(r"[\d.]*e-\d+|\d+(\.\d{3})+(,\d*)?", cell)


def seconds_from_numbers(exact: Cells, numbers: np.ndarray, name: str) -> np.ndarray:
    """`exact` is the same column as `numbers`, as text or integers: a float64 cannot hold a stamp's every digit."""
    _require(np.isfinite(numbers), name)
    per_second = _stated_unit(name) or _guessed_unit(numbers, name)
    if numbers[0] / per_second < _UNIX_FROM:
        return numbers / per_second
    if pa.types.is_floating(exact.type):
        elapsed = numbers - numbers[0]
    else:
        digits = pa.decimal128(37, 15)
        try:
            stamps = exact.cast(digits)
        except pa.ArrowInvalid:
            row = first_uncastable(exact, digits)
            raise CellError(row, f"{exact[row]} in column {name!r} is not a time stamp. Correct it.") from None
        elapsed = to_floats(pc.subtract(stamps, stamps[0]))
    return _without_float_dust(elapsed, numbers[-1]) if per_second == 1 else elapsed / per_second


def seconds_from_dates(cells: Cells, name: str) -> np.ndarray:
    """From ISO 8601 dates and times, or times of day."""
    _require(pc.not_equal(cells, "").to_numpy(), name)
    first = cells[0].as_py()
    stamps = pc.replace_substring(cells, ",", ".") if "," in first or "." not in first else cells
    if re.match(r"\d\d?:\d\d:", first):
        stamps = pc.binary_join_element_wise("1970-01-01", pc.replace_substring_regex(stamps, r"^(\d:)", r"0\1"), " ")
    elif re.match(r"\d{4}/", first):
        stamps = pc.replace_substring(stamps, "/", "-")
    if first.endswith(" UTC"):
        stamps = pc.replace_substring(stamps, " UTC", "Z")
    has_zone = re.search(r":.*(Z|UTC|[-+]\d\d(:?\d\d)?)$", first)
    target = pa.timestamp("ns", "UTC" if has_zone else None)
    try:
        return seconds_from_stamps(stamps.cast(target), name)
    except pa.ArrowInvalid:
        row = first_uncastable(stamps, target)
    raise CellError(
        row,
        f"{cells[row].as_py()[:60]!r} in column {name!r} is not an ISO 8601 time"
        f"{' in the form of the first row' if row else ''}. "
        "Write seconds, or the year first as in 2024-01-31T12:00:00.5, with a time zone on every row or on none.",
    )


def seconds_from_stamps(stamps: Cells, name: str) -> np.ndarray:
    """From Arrow's own time stamps or durations."""
    _require(stamps.is_valid().to_numpy(), name)
    counts = stamps.cast(pa.int64()).to_numpy()
    origin = 0 if pa.types.is_duration(stamps.type) else counts[0]
    return (counts - origin) / _PER_SECOND[stamps.type.unit]


def check_order(seconds: np.ndarray) -> None:
    backwards = np.flatnonzero(seconds[1:] < seconds[:-1])
    if backwards.size:
        row = int(backwards[0]) + 1
        raise CellError(
            row,
            f"time goes backwards, from {seconds[row - 1]:.12g} s to {seconds[row]:.12g} s. "
            "Sort the rows by time, or split the log where the clock was reset.",
        )


def _require(present: np.ndarray, name: str) -> None:
    if not present.all():
        raise CellError(int(present.argmin()), f"this row has no valid time in column {name!r}. Add one or delete it.")


def _stated_unit(name: str) -> float | None:
    """From a name such as `Time [ms]` or `time_us`."""
    words = re.split(r"[\s_/]+", name)
    unit = unit_of(name) or (words[-1] if len(words) > 1 else "")
    return _PER_SECOND.get(unit.casefold())


def _guessed_unit(numbers: np.ndarray, name: str) -> float:
    first = numbers[0]
    if int(first) in _SPREADSHEET_DAYS and 0 < (numbers[-1] - first) < _SPREADSHEET_STEP * (len(numbers) - 1):
        raise CellError(
            0,
            f"{first} in column {name!r} looks like a spreadsheet's date, counted in days. Format the column as "
            f"yyyy-mm-dd hh:mm:ss.000, or if these are seconds, name it '{name} [s]'.",
        )
    if first < _UNIX_FROM:
        return 1
    for per_second in (1, 1e3, 1e6, 1e9):
        if _UNIX_FROM <= first / per_second < _UNIX_UNTIL:
            return per_second
    raise CellError(
        0,
        f"{first:.0f} in column {name!r} is neither a time in seconds nor a Unix time stamp. "
        f"Put the unit in the column's name, as in '{name} [us]', or write dates as 2024-01-31T12:00:00.",
    )


def _without_float_dust(elapsed: np.ndarray, stamp: float) -> np.ndarray:
    """A logger that keeps Unix seconds in a float64 is off by up to 0.2 us, enough to put a row on the next tick."""
    rounded = elapsed.round(4)
    only_dust = np.abs(rounded - elapsed).max() <= 2 * np.spacing(stamp)
    keeps_rows_apart = np.array_equal(np.diff(rounded) == 0, np.diff(elapsed) == 0)
    return rounded if only_dust and keeps_rows_apart else elapsed
