"""Noticing that files were saved."""

from collections.abc import Iterable
from pathlib import Path

from ...runner import file_stamp


class Watcher:
    """It polls, since Qt's watcher loses a file that an editor replaces, and misses changes on network drives."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[int, ...] | None] = {}
        self._seen = dict(self._read)

    def watch(self, files: Iterable[Path]) -> None:
        self._read = self._read | {file: file_stamp(file) for file in files if file not in self._read}

    def ignore_change(self, file: Path) -> None:
        self._read[file] = file_stamp(file)

    def has_changed(self) -> bool:
        """True once for each change, when a second look finds that the writing has ended."""
        earlier, self._seen = self._seen, {file: file_stamp(file) for file in self._read}
        if self._seen == self._read or self._seen != earlier:
            return False
        self._read = dict(self._seen)
        return True
