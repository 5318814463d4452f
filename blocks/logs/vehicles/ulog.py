"""PX4's logs (.ulg), through pyulog."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyulog import ULog

from ....common.file_cache import cached_by_file
from ..formats import Hints, Topics
from .messages import Messages


@contextmanager
def topics(path: Path, _hints: Hints) -> Iterator[Topics]:
    log = _parsed(path)
    yield {name: partial(_table, path, log, name) for name in sorted({each.name for each in log.data_list})}


@partial(cached_by_file, most_kept=1)
def _parsed(path: Path) -> ULog:
    """There is no index, so one topic costs nearly as much as all."""
    with path.open("rb") as file:
        return ULog(file)


def _table(path: Path, log: ULog, topic: str) -> Messages:
    parts = [each for each in log.data_list if each.name == topic]
    columns = {name: np.concatenate([each.data[name] for each in parts]) for name in parts[0].data}
    columns["multi_id"] = np.concatenate([np.full(len(each.data["timestamp"]), each.multi_id) for each in parts])
    if len(parts) > 1:
        order = np.argsort(columns["timestamp"], kind="stable")
        columns = {name: values[order] for name, values in columns.items()}
    times = {
        name: pa.array(columns.pop(name).astype(np.int64), pa.duration("us"))
        for name in ("timestamp", "timestamp_sample")
        if name in columns
    }
    columns = {name: values for name, values in columns.items() if "_padding" not in name}
    return Messages(path, times | columns, ["multi_id"])
