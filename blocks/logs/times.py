"""A time column as seconds. Its name, its type or an option gives the unit, and Unix time is known by its range."""

import re
from collections.abc import Callable
from fractions import Fraction

import numpy as np
import pyarrow as pa

from .arrow import Cells, cast, pc
from .clock import Moment
from .dates import Times, is_date_or_clock, times_from_hhmmss, times_from_text, times_from_type
from .errors import CellError
from .time_units import PER_SECOND, means_seconds, stated_unit, unit_named

# The years 1989 to 2128. The range is narrow enough to tell the units apart, and to exclude 20240131120000.
UNIX_FROM, _UNIX_UNTIL = 6e8, 5e9
_GIVE_UNIT = "Put the unit in the column's name, as in 'time [ms]', or give `time_unit`."
_NO_TIME = "is no valid time. Add one, or delete the row."


def read_times(
    cells: Cells, name: str, parse: Callable[[Cells], tuple[Cells, Cells]], unit: str | None, day_first: bool | None
) -> Times:
    """`parse` gives a column's numbers with every digit, which a float64 cannot hold of a stamp, and as floats."""
    CellError.at(cells.is_null().to_numpy(), _NO_TIME)
    if pa.types.is_temporal(cells.type):
        return times_from_type(cells)
    if is_date_or_clock(first := str(cells[0])):
        return times_from_text(cells, day_first)
    if (found := re.fullmatch(r".*\d( ?([^\W\d]+))", first)) and unit_named(found[2]):  # as in MATLAB's `0.1 sec`
        cells, unit = pc.replace_substring_regex(cells, f"{found[1]}$", ""), unit_named(found[2])
    exact, floats = parse(cells)
    CellError.at(~np.isfinite(numbers := floats.to_numpy()), _NO_TIME)
    unit = unit or stated_unit(name) or _unstated_unit(numbers, means_seconds(name))
    if unit == "hhmmss":
        return times_from_hhmmss(numbers)
    if numbers[0] / PER_SECOND[unit] >= UNIX_FROM:
        return _from_stamps(exact, numbers, unit)
    seconds = numbers / PER_SECOND[unit]
    jump = "is a jump to a Unix time stamp, as when a clock is set. Delete the rows before this one."
    CellError.at(np.diff(seconds, prepend=seconds[0]) >= UNIX_FROM, jump)
    return seconds, None


def _unstated_unit(numbers: np.ndarray, is_seconds: bool) -> str:
    if numbers[0] < UNIX_FROM and is_seconds and not _is_serial_date(numbers[:1000]):
        return "s"
    for unit in ("s", "ms", "us", "ns"):
        if UNIX_FROM <= numbers[0] / PER_SECOND[unit] < _UNIX_UNTIL:
            # Microseconds since boot pass through this range too. Their rows then seem far apart, at an odd interval.
            step = round(np.median(np.diff(numbers)) / PER_SECOND[unit]) if len(numbers) > 1 else 0
            if is_seconds or step < 60 or (step % 60 == 0 and 0 in (86400 % step, step % 86400)):
                return unit
    raise CellError(0, f"is a time with no known unit. {_GIVE_UNIT}")


def _is_serial_date(numbers: np.ndarray) -> bool:
    """A spreadsheet's days of 2000 to 2099: they have endless fractions, which are whole milliseconds."""
    as_days, as_seconds = (np.abs(counts - counts.round()).max() for counts in (numbers * 864e5, numbers * 1e6))
    return 36526 <= numbers[0] < 73051 and as_days < 0.01 < as_seconds


def _from_stamps(exact: Cells, numbers: np.ndarray, unit: str) -> Times:
    if exact.type == "string" and all(re.fullmatch(r"\d\.\d{1,5}[eE]\+\d\d", str(exact[row])) for row in (0, -1)):
        fix = "Use the original file, or format the column as whole numbers."
        raise CellError(0, f"is a time stamp that a spreadsheet has rounded. {fix}")
    elapsed = numbers - numbers[0]
    if not pa.types.is_floating(exact.type):
        stamps = cast(exact, pa.decimal128(37, 15), "is not a time stamp. Correct it.")
        elapsed = pc.subtract(stamps, stamps[0]).cast(pa.float64(), safe=False).to_numpy()
    start = round(Fraction(str(exact[0])) * 10**9 / PER_SECOND[unit])
    if unit == "s":  # kept in a float64, they are off by up to 0.2 us, enough to put a row on the next tick
        rounded, dust = elapsed.round(4), 2 * np.spacing(numbers[-1])
        if np.abs(rounded - elapsed).max() <= dust and np.array_equal(np.diff(rounded) == 0, np.diff(elapsed) == 0):
            elapsed, start = rounded, round(start, -5) if abs(round(start, -5) - start) <= dust * 1e9 else start
    return elapsed / PER_SECOND[unit], Moment(start, "utc")
