"""Logs of a Water Linked DVL: one JSON report a line."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf, nan
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .errors import LogError
from .files import read_text
from .formats import Hints, Topics
from .header import Header
from .table import Table

_VELOCITY = ["vx", "vy", "vz"]
_GROUPS = {
    "velocity": _VELOCITY,
    "beams": ["beam1", "beam2", "beam3", "beam4"],
    "water_velocity": [f"water_{name}" for name in _VELOCITY],
}
_COLUMNS = [*_VELOCITY, "fom", "altitude", *_GROUPS["beams"], *_GROUPS["water_velocity"]]


@contextmanager
def topics(path: Path, hints: Hints) -> Iterator[Topics]:
    yield {"": lambda: _Reports(path, hints.encoding)}


class _Reports(Table):
    def __init__(self, path: Path, encoding: str | None) -> None:
        rows = dict(_rows(path, encoding))
        if not rows:
            raise LogError(path, None, "there are no velocity reports. Is this the log of a Water Linked DVL?")
        self._lines = list(rows)
        stamps, intervals, *columns = np.array(list(rows.values())).T
        if np.isnan(stamps).all():
            # The first interval reaches back to a report from before the log began.
            times = pa.array(np.concatenate([[0.0], np.cumsum(intervals[1:])]) / 1000)
        else:
            times = pa.array(stamps, from_pandas=True).cast(pa.int64(), safe=False).cast(pa.timestamp("us", "UTC"))
        cells = [pa.chunked_array([column]) for column in (times, *columns)]
        super().__init__(Header(path, None, ["time", *_COLUMNS], _GROUPS), cells)

    def error(self, row: int, message: str) -> LogError:
        return LogError(self.header.path, self._lines[row], message)


def _rows(path: Path, encoding: str | None) -> Iterator[tuple[int, list[float]]]:
    """The line and the numbers of each velocity report."""
    previous = None
    for line, text in enumerate(read_text(path, encoding).split("\n"), start=1):
        if not text.strip():
            continue
        try:
            report = json.loads(text)
        except (ValueError, RecursionError):
            fix = "Each line must be one whole report, with no list around them. If this one was cut off, delete it."
            raise LogError(path, line, f"this line is not valid JSON. {fix}") from None
        try:
            # The same stream carries dead-reckoning reports and replies to commands.
            if report == previous or ("vx" not in report and not _kind(report).startswith("velocity")):
                continue
            yield line, _row(report)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            fix = "Correct or delete the line, or save other kinds of log as CSV."
            raise LogError(path, line, f"this is not a Water Linked velocity report: {cause}. {fix}") from None
        previous = report


def _row(report: dict[str, Any]) -> list[float]:
    """The stamp in microseconds, the interval in milliseconds, then `_COLUMNS`. Without lock it writes zeros and -1."""
    interval, altitude = _number(report, "time"), _number(report, "altitude")
    if not 0 <= interval < inf:
        raise ValueError(f"'time' is {interval}, but must be the milliseconds since the previous report")
    stamp = _number(report, "time_of_validity") if "time_of_validity" in report else nan
    valid = _flag(report, "velocity_valid")
    beams = dict.fromkeys(range(4), nan)
    for beam in report["transducers"]:
        if (index := _number(beam, "id")) not in beams:
            raise ValueError(f"a transducer's 'id' is {beam['id']!r}, but must be 0 to 3")
        # Without lock it may still mark beams valid, though it has rejected the ping.
        beams[int(index)] = _number(beam, "velocity") if _flag(beam, "beam_valid") and valid else nan
    velocity = [_number(report, name) if valid else nan for name in _VELOCITY]
    bottom = [*velocity, _number(report, "fom"), altitude if altitude >= 0 else nan, *beams.values()]
    if _kind(report) not in ("velocity", "velocity_water"):
        raise ValueError(f"its 'type' is {report['type']!r}, but must be velocity or velocity_water")
    if _kind(report) == "velocity_water" or report.get("tracking_mode") == "water":
        return [stamp, interval, *[nan] * len(bottom), *velocity]
    return [stamp, interval, *bottom, nan, nan, nan]


def _kind(report: dict[str, Any]) -> str:
    return str(report.get("type", "velocity")).strip().casefold()


def _number(fields: dict[str, Any], key: str) -> float:
    return nan if fields[key] is None else float(fields[key])


def _flag(fields: dict[str, Any], key: str) -> bool:
    if fields[key] not in (True, False):
        raise ValueError(f"{key!r} is {fields[key]!r}, but must be true or false")
    return fields[key]
