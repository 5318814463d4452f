"""Logs of a Water Linked DVL: one JSON report a line."""

import json
from collections.abc import Iterator, Sequence
from math import inf, nan
from pathlib import Path
from typing import Any

import numpy as np

from .errors import LogError
from .files import read_text
from .header import Header

_VELOCITY = ["vx", "vy", "vz"]
_BEAMS = ["beam1", "beam2", "beam3", "beam4"]
_COLUMNS = [*_VELOCITY, "fom", "altitude", *_BEAMS]
_CHOICES = {name: [name] for name in _COLUMNS} | {"velocity": _VELOCITY, "beams": _BEAMS}


def read_water_linked(path: Path, time: str | None, columns: Sequence[str]) -> tuple[np.ndarray, list[np.ndarray]]:
    if time is not None and time.strip().casefold() != "time":
        raise LogError(path, None, f"a Water Linked log has its own time, and no column {time!r}. Leave `time` out.")
    choices = list(_CHOICES)
    chosen = [name for index in Header(path, None, choices).value_columns(columns) for name in _CHOICES[choices[index]]]
    rows = np.array(list(_rows(path)))
    if not len(rows):
        raise LogError(path, None, "there are no velocity reports. Is this the log of a Water Linked DVL?")
    # The first interval reaches back to a report from before the log began.
    times = np.concatenate([[0.0], np.cumsum(rows[1:, 0])]) / 1000
    return times, [rows[:, 1 + _COLUMNS.index(name)] for name in chosen]


def _rows(path: Path) -> Iterator[list[float]]:
    previous = None
    for line, text in enumerate(read_text(path).split("\n"), start=1):
        if not text.strip():
            continue
        try:
            report = json.loads(text)
        except (ValueError, RecursionError):
            fix = "Each line must be one whole report, with no list around them. If this one was cut off, delete it."
            raise LogError(path, line, f"this line is not valid JSON. {fix}") from None
        try:
            # The same stream carries dead-reckoning reports and replies to commands.
            if report == previous or not report.get("type", "velocity").startswith("velocity"):
                continue
            yield _row(report)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            fix = "Correct or delete the line, or save other kinds of log as CSV."
            raise LogError(path, line, f"this is not a Water Linked velocity report: {cause}. {fix}") from None
        previous = report


def _row(report: dict[str, Any]) -> list[float]:
    """The interval in milliseconds, then `_COLUMNS`. Without lock the instrument writes zeros and -1."""
    interval, altitude = _number(report, "time"), _number(report, "altitude")
    if not 0 <= interval < inf:
        raise ValueError(f"'time' is {interval}, but must be the milliseconds since the previous report")
    valid = _flag(report, "velocity_valid")
    beams = dict.fromkeys(range(len(_BEAMS)), nan)
    for beam in report["transducers"]:
        if (index := _number(beam, "id")) not in beams:
            raise ValueError(f"a transducer's 'id' is {beam['id']!r}, but must be 0 to 3")
        # Without lock it may still mark beams valid, though it has rejected the ping.
        beams[int(index)] = _number(beam, "velocity") if _flag(beam, "beam_valid") and valid else nan
    velocity = [_number(report, name) if valid else nan for name in _VELOCITY]
    return [interval, *velocity, _number(report, "fom"), altitude if altitude >= 0 else nan, *beams.values()]


def _number(fields: dict[str, Any], key: str) -> float:
    return nan if fields[key] is None else float(fields[key])


def _flag(fields: dict[str, Any], key: str) -> bool:
    if fields[key] not in (True, False):
        raise ValueError(f"{key!r} is {fields[key]!r}, but must be true or false")
    return fields[key]
