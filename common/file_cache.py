"""Remembering what was read from a file for as long as the file stays the same."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

Reader = TypeVar("Reader", bound=Callable[..., Any])


def file_stamp(file: Path) -> tuple[int, ...] | None:
    """What changes when a file does. None if there is no such file."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def cached_by_file(read: Reader, most_kept: int = 32) -> Reader:
    """For a function whose first argument is a path. Only the latest version of a file is kept."""
    kept: OrderedDict[Hashable, tuple[Hashable, Any]] = OrderedDict()
    lock = threading.Lock()

    @wraps(read)
    def cached(file: Path, *options: Hashable) -> Any:
        key, version = (file.absolute(), options), file_stamp(file)
        with lock:
            entry = kept.pop(key, None)
            if entry is None or entry[0] != version:
                del entry  # before the new version takes up memory
                entry = version, read(file.absolute(), *options)
            kept[key] = entry
            if len(kept) > most_kept:
                kept.popitem(last=False)
            return entry[1]

    return cast(Reader, cached)
