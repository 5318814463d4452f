"""Every numeric column of a log as a result, to be looked at or compared with a run."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from ...blocks.logs import LOG_SUFFIXES, Log, LogError, list_columns, list_instances, list_topics, read_log
from ...blocks.logs.formats import BAG_INDEX, Hints, log_file, open_table
from ...blocks.logs.header import unit_of, without_unit
from ...blocks.logs.time_units import TimeUnit
from ..errors import UsageError
from ..files import YAML_SUFFIXES
from .provenance import Provenance
from .result import RESULT_SUFFIXES, Result, load_result
from .trace import Trace

__all__ = ["LOG_SUFFIXES", "TIME_UNITS", "LogTime", "UnclearTimeError", "is_recording", "is_study", "open_result"]

TIME_UNITS: tuple[str, ...] = get_args(TimeUnit)


class LogTime(NamedTuple):
    """None for whatever the log itself says."""

    column: str | None = None
    unit: Any = None


class UnclearTimeError(UsageError):
    """A table could not be read against time. Another of its `columns`, or a unit, may help."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message)
        self.columns = columns


def is_recording(path: Path) -> bool:
    """Whether it is a result, a log or a study, and so no diagram."""
    suffix = path.suffix.lower()
    is_known = suffix in (*RESULT_SUFFIXES, *LOG_SUFFIXES) or path.name == BAG_INDEX
    return is_known or (path.is_dir() and suffix not in YAML_SUFFIXES)


def is_study(path: Path) -> bool:
    return path.is_dir() and log_file(path) == path


def open_result(path: Path, time: LogTime) -> tuple[Result, list[str]]:
    """A saved result or else a log, and why any of its topics was left out."""
    suffix = path.suffix.lower()
    if suffix in RESULT_SUFFIXES and suffix not in LOG_SUFFIXES:
        return load_result(path), []
    if suffix in RESULT_SUFFIXES and time == LogTime():
        with suppress(UsageError):
            return load_result(path), []
    try:
        return _read(path, time)
    except LogError as error:
        raise UsageError(str(error)) from None


def _read(path: Path, time: LogTime) -> tuple[Result, list[str]]:
    topics, logs, refusals = list_topics(path) or [None], {}, {}
    for topic in topics:
        try:
            logs |= _topic(path, topic, time, topic if topic and len(topics) > 1 else "")
        except LogError as error:
            refusals[topic] = str(error)
    if not logs and refusals:
        topic, message = next(iter(refusals.items()))
        names = open_table(log_file(path), topic, Hints()).header.names
        raise UnclearTimeError(message, [name or str(index) for index, name in enumerate(names)])
    if not logs:
        raise UsageError(f"{path}: it has no column of numbers beside its time.")
    starts, signals = [log.start for log in logs.values() if log.start], {}
    for prefix, log in logs.items():
        # Topics with no clock in common, such as the sheets of a workbook, each start at their own first row.
        times = log.times
        with suppress(ValueError):
            times = times + (log.start.since_earliest(starts) if log.start else 0)
        bare = [without_unit(name) for name in log.names]
        for number, name in enumerate(log.names):
            short = bare[number] if bare[number] and bare.count(bare[number]) == 1 else name or f"column {number}"
            signals[prefix + short] = Trace(times, np.array(log.values[:, number]), unit=unit_of(name))
    # A topic of one or two rows may have a stray time, such as that of an earlier flight.
    end = max((float(each.time[-1]) for each in signals.values() if len(each.time) > 2), default=None)
    return Result(signals, {}, Provenance(version="unknown"), end_time=end), list(refusals.values())


def _topic(path: Path, topic: str | None, time: LogTime, title: str) -> dict[str, Log]:
    """A log for each of its sensors, by what is to come before its columns' names."""
    columns = [name for name in list_columns(path, topic) if name != time.column]
    logs = {}
    for where in list_instances(path, topic) if columns else ():
        name = "_".join(
            [
                title.strip("/").replace("/", "."),
                *(f"{value:g}" if isinstance(value, float) else str(value) for value in where.values()),
            ]
        ).strip("_")
        log = read_log(path, time.column, columns, topic=topic, where=where, time_unit=time.unit)
        logs[name + "." * bool(name)] = log
    return logs
