"""A time column of numbers as seconds: plain times as they are, time stamps from the first row."""

import re

import numpy as np
import pyarrow as pa

from .arrow import Cells, first_uncastable, pc, to_floats
from .dates import require_times
from .errors import CellError
from .hhmmss import refuse_unstated_hhmmss, seconds_from_hhmmss
from .time_units import PER_SECOND, stated_unit, unknown_unit

# The years 1989 to 2128. The range is narrow enough to tell the units apart, and to exclude 20240131120000.
UNIX_FROM, _UNIX_UNTIL = 6e8, 5e9
# The years 2000 to 2099 as a spreadsheet and as MATLAB count them. As seconds, such rows would come faster than 1 kHz.
_DAY_NUMBERS, _DAY_STEP = (range(36526, 73051), range(730486, 767011)), 9e-4
_LONGEST_PLAIN_STEP = 1000
"""Whole numbers that lie this far apart are more likely a logger's milliseconds or microseconds than seconds."""
_GIVE_UNIT = "Put the unit in the column's name, as in 'time [ms]', or give `time_unit`."


def seconds_from_numbers(exact: Cells, numbers: np.ndarray, name: str, unit: str | None) -> np.ndarray:
    """`exact` is the same column as `numbers`, as text or integers: a float64 cannot hold a stamp's every digit."""
    require_times(np.isfinite(numbers), name)
    unit = unit or stated_unit(name)
    if unit == "hhmmss":
        return seconds_from_hhmmss(numbers, name)
    per_second = PER_SECOND[unit] if unit else _guessed_unit(numbers, name)
    if numbers[0] / per_second >= UNIX_FROM:
        elapsed = _since_first(exact, numbers, name)
        seconds = _without_float_dust(elapsed, numbers[-1]) if per_second == 1 else elapsed / per_second
    elif (jumps := np.diff(seconds := numbers / per_second) >= UNIX_FROM).any():
        cause = "time jumps to a Unix time stamp here, as when a clock is set. Delete the rows before this one."
        raise CellError(int(jumps.argmax()) + 1, cause)
    if not unit:
        _check_step(seconds, name)
    return seconds


def _since_first(exact: Cells, numbers: np.ndarray, name: str) -> np.ndarray:
    if pa.types.is_floating(exact.type):
        return numbers - numbers[0]
    first, digits = str(exact[0]), pa.decimal128(37, 15)
    if re.fullmatch(r"\d\.\d{1,5}E\+\d\d", first):
        cause = f"{first} in column {name!r} is a time stamp that a spreadsheet has rounded"
        raise CellError(0, f"{cause}. Use the original file, or format the column as whole numbers.")
    if pa.types.is_string(exact.type) and pc.max(pc.binary_length(exact)).as_py() > 26:
        exact = pc.replace_substring_regex(exact, r"(\.\d{15})\d+$", r"\1")
    try:
        stamps = exact.cast(digits)
    except pa.ArrowInvalid:
        row = first_uncastable(exact, digits)
        raise CellError(row, f"{exact[row]} in column {name!r} is not a time stamp. Correct it.") from None
    return to_floats(pc.subtract(stamps, stamps[0]))


def check_order(seconds: np.ndarray) -> None:
    backwards = np.flatnonzero(seconds[1:] < seconds[:-1])
    if backwards.size:
        row = int(backwards[0]) + 1
        raise CellError(
            row,
            f"time goes backwards, from {seconds[row - 1]:.12g} s to {seconds[row]:.12g} s. "
            "Sort the rows by time, or split the log where the clock was reset.",
        )


def _guessed_unit(numbers: np.ndarray, name: str) -> float:
    first = numbers[0]
    if unit := unknown_unit(name):
        raise CellError(0, f"{unit!r}, in the name of column {name!r}, is not a known unit of time. {_GIVE_UNIT}")
    if any(int(first) in days for days in _DAY_NUMBERS) and 0 < numbers[-1] - first < _DAY_STEP * (len(numbers) - 1):
        raise CellError(
            0,
            f"{first} in column {name!r} looks like a spreadsheet's date, counted in days. Format the column as "
            "yyyy-mm-dd hh:mm:ss.000, or give `time_unit`.",
        )
    if first < UNIX_FROM:
        refuse_unstated_hhmmss(numbers, name)
        return 1
    for per_second in (1, 1e3, 1e6, 1e9):
        if UNIX_FROM <= first / per_second < _UNIX_UNTIL:
            return per_second
    raise CellError(
        0, f"{first:.0f} in column {name!r} is neither a time in seconds nor a Unix time stamp. {_GIVE_UNIT}"
    )


def _check_step(seconds: np.ndarray, name: str) -> None:
    """A tide gauge does log that seldom, but in whole minutes or days."""
    if len(seconds) > 1 and seconds[-1] - seconds[0] >= _LONGEST_PLAIN_STEP and not (seconds[:1000] % 1).any():
        step = np.median(np.diff(seconds))
        if step >= _LONGEST_PLAIN_STEP and step % (60 if step < 86400 else 86400):
            cause = f"column {name!r} has no unit, and as seconds its rows would be {step:,.0f} s apart"
            raise CellError(0, f"{cause}. {_GIVE_UNIT}")


def _without_float_dust(elapsed: np.ndarray, stamp: float) -> np.ndarray:
    """A logger that keeps Unix seconds in a float64 is off by up to 0.2 us, enough to put a row on the next tick."""
    rounded = elapsed.round(4)
    only_dust = np.abs(rounded - elapsed).max() <= 2 * np.spacing(stamp)
    keeps_rows_apart = np.array_equal(np.diff(rounded) == 0, np.diff(elapsed) == 0)
    return rounded if only_dust and keeps_rows_apart else elapsed
