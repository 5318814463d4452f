"""Logs, weights and other files that blocks read themselves, as they were when a diagram first named them."""

import os
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...common.file_cache import file_stamp
from ..errors import Place, mistake

MOST_KEPT_BYTES = 100_000_000
"""Of all the data files of one diagram."""
_MOST_IN_FOLDER = 10_000
_BAG_INDEX, _BAG_PARTS = "metadata.yaml", ("*.db3", "*.mcap", "*.zstd")
_CHANGED, _LOAD_AGAIN = "has changed since the diagram first read it", "Load the diagram again."


def map_paths(value: Any, change: Callable[[Path], Any]) -> Any:
    """A parameter's value with every path in it, at any depth, replaced."""
    if isinstance(value, Path):
        return change(value)
    if isinstance(value, dict):
        return {key: map_paths(item, change) for key, item in value.items()}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(map_paths(item, change) for item in value)
    return value.model_copy(update=map_paths(dict(value), change)) if isinstance(value, BaseModel) else value


def paths_in(value: Any) -> list[Path]:
    found: list[Path] = []
    map_paths(value, found.append)
    return found


def files_at(path: Path) -> list[Path]:
    """A file, or those in a folder, or a ROS 2 bag's index with its parts. A device or a pipe has none."""
    if path.name == _BAG_INDEX and os.path.isfile(path):
        return sorted([path, *(file for pattern in _BAG_PARTS for file in path.parent.glob(pattern))])
    if not os.path.isdir(path):
        return [path] if os.path.isfile(path) else []
    inside = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    return sorted(filter(os.path.isfile, islice(inside, _MOST_IN_FOLDER)))


class DataFile:
    """A file or a folder. Its content is kept, if it fits in `room` bytes, to be read in its place once it changes."""

    def __init__(self, path: Path, room: int) -> None:
        self.path = path
        self.stamps = self._stamps_now()
        self._contents: dict[Path, bytes] | None = None
        with suppress(OSError):  # the block that reads it will say why it cannot
            if len(self.stamps) < _MOST_IN_FOLDER and sum(map(os.path.getsize, self.stamps)) <= room:
                self._contents = {file: file.read_bytes() for file in self.stamps}
        self.kept_bytes = sum(map(len, (self._contents or {}).values()))

    def _stamps_now(self) -> dict[Path, Any]:
        return {file: file_stamp(file) for file in files_at(self.path)}

    def has_changed(self) -> bool:
        return self._stamps_now() != self.stamps

    def unchanged(self, place: Place) -> Path:
        """Where to read what it held at first."""
        if not self.has_changed():
            return self.path
        if self._contents is None:
            raise mistake(place, f"{self.path} {_CHANGED}, and was too large to keep a copy of", _LOAD_AGAIN)
        return self._copy

    @cached_property
    def _copy(self) -> Path:
        from tempfile import TemporaryDirectory

        self._folder = TemporaryDirectory(prefix="seablocks-")
        for file, content in (self._contents or {}).items():
            copy = self._folder.name / file.relative_to(self.path.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        return Path(self._folder.name, self.path.name)


_outputs: set[Path] = set()
"""Files that changed while a plain-Python block had them, and which it is therefore taken to write."""
_in_use: list[DataFile] = []
_lock = threading.Lock()


@contextmanager
def used_while_running(files: Collection[DataFile], may_go_on: bool = False) -> Iterator[None]:
    """Refuse a run if someone else has edited the files of its plain-Python blocks.

    Such a block cannot be given a copy, as it may write. `may_go_on` is for a run that outlasts the context.
    """
    with _lock:
        exempt = _outputs.union(each.path for each in _in_use) if files else _outputs
        for file in files:
            if file.path not in exempt and file.stamps and file.path.exists() and file.has_changed():
                raise mistake(Place(file.path), f"this {_CHANGED}", _LOAD_AGAIN)
        _in_use.extend(files)
    try:
        yield
    finally:
        with _lock:
            for file in files:
                _in_use.remove(file)
                if may_go_on or file.has_changed():
                    _outputs.add(file.path)
