"""Choosing a log's reader by its suffix. Readers are imported on use, as their libraries are slow to load."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...common.file_cache import cached_by_file
from .files import read_text, reporting
from .header import TIME_NAMES
from .selection import chosen_topic

if TYPE_CHECKING:
    from .table import Table

_LARGE_BYTES = 20_000_000
BAG_INDEX = "metadata.yaml"
_READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "water_linked"),
    **{".parquet": "parquet", ".xlsx": "excel", ".xlsm": "excel", ".mat": "matlab"},
    **{".bin": "vehicles.dataflash", ".tlog": "vehicles.mavlink", ".ulg": "vehicles.ulog"},
    **dict.fromkeys((".bag", ".mcap", ".db3"), "vehicles.rosbag"),
}
LOG_SUFFIXES = (".csv", ".tsv", ".txt", *_READERS)


class Hints(NamedTuple):
    """How to read text. The `expected` names help to tell its header from a title."""

    expected: tuple[str, ...] = TIME_NAMES
    encoding: str | None = None
    decimal: str | None = None


Topics: TypeAlias = Mapping[str, Callable[[], "Table"]]
"""What a reader's context manager `topics(path, hints)` gives. The name "" stands for the whole file."""


def log_file(path: str | Path) -> Path:
    """A ROS 2 bag is a folder, for which its index stands."""
    return index if (index := Path(path, BAG_INDEX)).is_file() else Path(path)


def _reader(path: Path) -> str | None:
    return _READERS.get(".bag" if path.name == BAG_INDEX else path.suffix.lower())


def is_text(path: Path) -> bool:
    """Whether a file has its header among its rows."""
    return _reader(path) in (None, "excel")


def open_table(path: Path, topic: str | None, hints: Hints) -> "Table":
    """A table holds all of its columns, so few of those from large files are kept."""
    is_large = path.is_file() and path.stat().st_size > _LARGE_BYTES
    return (_large_table if is_large else _small_table)(path, topic, hints)


def _table(path: Path, topic: str | None, hints: Hints) -> "Table":
    with opened(path, hints) as topics:
        return topics[chosen_topic(path, topic, topics)]()


_small_table, _large_table = cached_by_file(_table), cached_by_file(_table, most_kept=2)


@contextmanager
def opened(path: Path, hints: Hints) -> Iterator[Topics]:
    reader = _reader(path)
    with reporting(path, is_limited=reader != "vehicles.rosbag"):  # of a bag, only one topic is read
        if not reader and not read_text(path, hints.encoding, 1).startswith('{"'):
            from .sheet import Sheet

            yield {"": lambda: Sheet(path, hints)}
        else:
            with import_module(f".{reader or 'water_linked'}", __package__).topics(path, hints) as topics:
                yield topics
