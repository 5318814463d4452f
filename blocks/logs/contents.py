"""What a log holds, for choosing what to read."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from .errors import LogError
from .formats import Hints, log_file, open_table, opened
from .selection import instances

_ROWS_TRIED = 20


def list_topics(path: str | Path) -> list[str]:
    """The topics of a vehicle's log, or the sheets of a workbook. A file that is one table has none."""
    with opened(log_file(path), Hints()) as topics:
        return [name for name in topics if name]


def list_columns(path: str | Path, topic: str | None = None) -> list[str]:
    """The columns that begin with numbers, but for the time column. One with no name goes by its position."""
    table, names = open_table(log_file(path), topic, Hints()), []
    for index, name in enumerate(table.header.names):
        with suppress(LogError):
            table.floats(index, np.arange(min(_ROWS_TRIED, len(table.cells(index)))))
            names += [] if index == table.default_time else [name or str(index)]
    return names


def list_instances(path: str | Path, topic: str | None = None) -> list[dict[str, Any]]:
    """The `where` for each of the sensors whose rows are interleaved. It is empty if there is only one."""
    table = open_table(log_file(path), topic, Hints())
    return instances(table, table.instance_columns, None)
