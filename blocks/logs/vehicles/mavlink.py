"""A ground station's telemetry logs (.tlog), through pymavlink."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pymavlink import mavutil

from ..errors import LogError
from ..formats import Hints, Topics
from .messages import Messages, elements


@contextmanager
def topics(path: Path, _hints: Hints) -> Iterator[Topics]:
    # Left alone, pymavlink takes the version from the first message, and a link may begin with MAVLink 1.
    os.environ["MAVLINK20"] = "1"
    mavutil.set_dialect(mavutil.current_dialect)
    # Not through `mavlink_connection`, which takes some paths for addresses or for programs to run.
    with closing(mavutil.mavmmaplog(str(path))) as reader:
        yield {name: partial(_table, path, reader, name) for name in sorted(getattr(reader, "name_to_id", ()))}


def _table(path: Path, reader: Any, topic: str) -> Messages:
    messages = list(iter(lambda: reader.recv_match(type=topic), None))
    if not messages:
        raise LogError(path, None, f"pymavlink can decode no {topic} message here. Choose another topic.")
    stamps = [round(message._timestamp * 1e6) for message in messages]
    senders = {
        "srcSystem": [message.get_srcSystem() for message in messages],
        "srcComponent": [message.get_srcComponent() for message in messages],
    }
    columns = {"received": pa.array(stamps, pa.timestamp("us", "UTC"))}
    for name in messages[0].get_fieldnames():
        columns |= elements(name, [getattr(message, name) for message in messages])
    return Messages(path, columns | senders, [*senders, messages[0]._instance_field])
