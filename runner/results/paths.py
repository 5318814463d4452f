"""The files that results go to."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..files import replacing

RESULT_SUFFIXES = (".csv", ".parquet", ".npz", ".mat")
PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


class ResultFileError(ValueError):
    """A result or figure that cannot be written or opened."""


def check_suffix(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise ResultFileError(f"{path}: the name must end in one of {', '.join(suffixes)}, which sets the format.")


def check_output_path(path: str | Path, suffixes: Collection[str] = RESULT_SUFFIXES) -> Path:
    """Refuse a path that could not be written, so that a run is not wasted."""
    path = Path(path).expanduser()
    check_suffix(path, suffixes)
    if not os.path.isdir(path.parent):
        raise ResultFileError(f"{path}: there is no folder {path.parent}. Create it first.")
    if os.path.isdir(path):
        raise ResultFileError(f"{path}: this is a folder. Name a file.")
    if not os.access(path.parent, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise ResultFileError(f"{path}: you have no permission to write this file. Choose another place.")
    return path


@contextmanager
def writing(path: str | Path, suffixes: Collection[str]) -> Iterator[Path]:
    """Check `path` and yield a temporary file that replaces it."""
    path = check_output_path(path, suffixes)
    try:
        with replacing(path) as temporary:
            yield temporary
    except OSError as error:
        raise ResultFileError(f"{path}: could not be written: {error.strerror or error}.") from error
