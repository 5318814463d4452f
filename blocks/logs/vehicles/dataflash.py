"""ArduPilot's onboard logs (.BIN), through pymavlink."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pymavlink.DFReader import DFReader_binary

from ..errors import LogError
from ..formats import Hints, Topics
from .messages import Messages, elements

_MESSAGE_START = b"\xa3\x95"
_TIME_UNITS = {"TimeUS": "us", "TimeMS": "ms"}


@contextmanager
def topics(path: Path, _hints: Hints) -> Iterator[Topics]:
    with path.open("rb") as file:
        if file.read(2) != _MESSAGE_START:  # pymavlink would print a line for each byte
            raise LogError(path, None, "this binary file is not an ArduPilot log. Export it as CSV or Parquet.")
    with closing(DFReader_binary(str(path))) as reader:
        logged = [each for each in reader.formats.values() if reader.counts[each.type] and _time_field(each)]
        yield {
            str(each.name): partial(_table, path, reader, each) for each in sorted(logged, key=lambda each: each.name)
        }


def _time_field(layout: Any) -> str | None:
    return next((name for name in _TIME_UNITS if name in layout.columns), None)


def _table(path: Path, reader: Any, layout: Any) -> Messages:
    messages = list(iter(lambda: reader.recv_match(type=layout.name), None))
    fields = {name: [getattr(message, name) for message in messages] for name in layout.columns}
    time = _time_field(layout) or ""
    columns = {time: pa.array(fields.pop(time), pa.duration(_TIME_UNITS[time]))}
    columns |= dict(column for name, values in fields.items() for column in elements(name, values))
    # With a GPS fix anywhere in the log, pymavlink knows when the vehicle was switched on.
    return Messages(path, columns, [layout.instance_field], reader.clock.timebase if time == "TimeUS" else 0)
