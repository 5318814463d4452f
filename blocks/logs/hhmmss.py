"""Times of day that a GPS receiver writes as one number: 123559.5 for 12:35:59.5."""

import numpy as np

from .dates import seconds_from_times_of_day
from .errors import CellError

_ROWS_COMPARED = 100_000
_FEWEST_ROWS, _ONE_O_CLOCK = 10, 10000


def seconds_from_hhmmss(numbers: np.ndarray, name: str) -> np.ndarray:
    seconds, valid = _unpacked(numbers)
    if not valid.all():
        row = int(valid.argmin())
        raise CellError(row, f"{numbers[row]:.12g} in column {name!r} is not a time of day as hhmmss. Correct it.")
    return seconds_from_times_of_day((seconds * 1e9).round().astype(np.int64))


def refuse_unstated_hhmmss(numbers: np.ndarray, name: str) -> None:
    """Read as seconds, such a log has a gap at the end of each minute."""
    numbers = numbers[:_ROWS_COMPARED]
    steps = np.diff(numbers)
    if not (steps > 40).any():
        return
    seconds, valid = _unpacked(numbers)
    clock_steps = np.diff(seconds)
    if not valid.all() or _is_typed_schedule(numbers, clock_steps):
        return
    gaps = np.flatnonzero((steps - clock_steps > 1) & (steps > 1.25 * steps[steps > 0].min()))
    if gaps.size and np.median(clock_steps[gaps]) <= 2 * np.median(clock_steps[steps > 0]):
        row = int(gaps[0]) + 1
        raise CellError(
            row,
            f"column {name!r} jumps from {numbers[row - 1]:.12g} to {numbers[row]:.12g}, as a time of day without "
            "colons does. Give `time_unit: hhmmss`, or `time_unit: s` if these are seconds.",
        )


def _is_typed_schedule(numbers: np.ndarray, clock_steps: np.ndarray) -> bool:
    """Times such as 0, 30, 100, 150 are valid hhmmss too, but are few, or round and at no steady rate."""
    round_and_uneven = not (numbers % 5).any() and np.ptp(clock_steps) > 0
    return bool(numbers[0] < _ONE_O_CLOCK and (len(numbers) < _FEWEST_ROWS or round_and_uneven))


def _unpacked(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Seconds since midnight, and which rows are times of day at all."""
    hours, minutes, seconds = numbers // 10000, numbers // 100 % 100, numbers % 100
    return hours * 3600 + minutes * 60 + seconds, (hours >= 0) & (hours < 24) & (minutes < 60) & (seconds < 61)
