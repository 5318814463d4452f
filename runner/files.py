"""Writing files so that a failure never damages what was there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
