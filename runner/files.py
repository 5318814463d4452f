"""Writing files so that a failure never damages what was there."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import UsageError

PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
YAML_SUFFIXES = (".yaml", ".yml")


def check_suffix(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{path}: the name must end in one of {', '.join(suffixes)}, which sets the format.")


def check_output_path(path: str | Path, suffixes: Collection[str], inputs: Collection[Path] = ()) -> Path:
    """Refuse a path that could not be written, so that a run is not wasted, or that is one of the `inputs`."""
    path = Path(path).expanduser()
    check_suffix(path, suffixes)
    if not os.path.isdir(path.parent):
        raise UsageError(f"{path}: there is no folder {path.parent}. Create it first.")
    if os.path.isdir(path):
        raise UsageError(f"{path}: this is a folder. Name a file.")
    if not os.access(path.parent, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise UsageError(f"{path}: you have no permission to write this file. Choose another place.")
    if os.path.exists(path) and any(each.exists() and path.samefile(each) for each in inputs):
        raise UsageError(f"{path} is one of the diagram's own files. Choose another name.")
    return path


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {folder} cannot be made: {error.strerror}.") from None


@contextmanager
def writing(path: str | Path, suffixes: Collection[str], inputs: Collection[Path] = ()) -> Iterator[Path]:
    """Check `path` and yield a temporary file that replaces it."""
    path = check_output_path(path, suffixes, inputs)
    try:
        with replacing(path) as temporary:
            yield temporary
    except OSError as error:
        raise UsageError(f"{path}: could not be written: {error.strerror or error}.") from error


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that takes the place of `path` if the block succeeds."""
    if Path(path).is_char_device() or Path(path).is_fifo():  # Such as /dev/null, which must not be replaced.
        yield Path(path)
        return
    target = Path(path).resolve()  # A link stays a link, and what it points to is replaced.
    temporary = target.with_name(f".{target.stem[:40]}.{os.urandom(6).hex()}{Path(path).suffix}")
    temporary.touch(exist_ok=False)  # Not tempfile, whose files only their owner can read.
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
