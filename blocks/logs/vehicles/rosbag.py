"""ROS 1 bags, and ROS 2 bags in SQLite or MCAP, through rosbags."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ..errors import LogError
from ..files import check_size
from ..formats import BAG_INDEX, Hints, Topics
from .messages import Messages, elements

_TIME_TYPES = {
    "builtin_interfaces/msg/Time": pa.timestamp("ns", "UTC"),
    "builtin_interfaces/msg/Duration": pa.duration("ns"),
}
_NAMES_ITS_SOURCE = re.compile(r".*frame_id|name\[\d+\]")
"""Fields that differ between the publishers of one topic, as of /tf or /joint_states."""


@contextmanager
def topics(path: Path, _hints: Hints) -> Iterator[Topics]:
    # Bags from before ROS 2 Iron do not define their types, and then the standard ones are known.
    standard = get_typestore(Stores.ROS2_HUMBLE)
    with AnyReader([path.parent if path.name == BAG_INDEX else path], default_typestore=standard) as reader:
        yield {name: partial(_table, path, reader, name) for name, each in reader.topics.items() if each.msgcount}


def _table(path: Path, reader: AnyReader, topic: str) -> Messages:
    kind, connections = reader.topics[topic].msgtype, reader.topics[topic].connections
    if kind not in reader.typestore.fielddefs:
        cause = f"the bag does not define {kind}, the type of {topic}" if kind else f"{topic} has several types"
        raise LogError(path, None, f"{cause}. Record it as MCAP with one type, or export it as CSV.")
    stamps, messages, size = [], [], 0
    for _, stamp, raw in reader.messages(connections):
        check_size(path, size := size + len(raw), f"the topic {topic}")
        stamps.append(stamp)
        messages.append(reader.deserialize(raw, kind))
    columns = {"received": pa.array(stamps, pa.timestamp("ns", "UTC"))}
    for name, values in _columns("", messages):
        columns[f"message.{name}" if name in columns else name] = values
    return Messages(path, columns, list(filter(_NAMES_ITS_SOURCE.fullmatch, columns)))


def _columns(name: str, values: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """Nested fields as `pose.position.x`."""
    for column, cells in elements(name, values):
        first: Any = next((each for each in cells if each is not None), None)
        if not is_dataclass(first):
            yield column, cells
        elif kind := _TIME_TYPES.get(getattr(first, "__msgtype__", "")):
            yield column, pa.array([each and each.sec * 10**9 + each.nanosec for each in cells], kind)
        else:
            # A constant has a default, and a field has none.
            for field in (each.name for each in fields(first) if not hasattr(type(first), each.name)):
                yield from _columns(f"{column}.{field}".lstrip("."), [each and getattr(each, field) for each in cells])
