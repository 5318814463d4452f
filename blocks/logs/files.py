"""Opening a file, within the size limits."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from .errors import LogError

MAX_FILE_BYTES = 10**9
MAX_VALUES = 250_000_000
"""For formats that compress so well that the size of the file does not bound the memory that it needs."""


def check_size(path: Path, size: int, what: str = "the file") -> None:
    if size > MAX_FILE_BYTES:
        cause = f"{what} has {size / 1e6:,.0f} MB and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB"
        raise LogError(path, None, f"{cause}. Keep only the rows and columns that you need, or save it as Parquet.")


@contextmanager
def reporting(path: Path, is_limited: bool = True) -> Iterator[None]:
    """Make a `LogError` of whatever keeps a file from being read."""
    try:
        if not path.is_file():
            cause = "this is a folder or a device. Name a file" if path.exists() else "there is no such file"
            raise LogError(path, None, f"{cause}. Check its name and folder.")
        check_size(path, path.stat().st_size if is_limited else 0)
        yield
    except (LogError, MemoryError):
        raise
    except PermissionError as error:
        raise LogError(path, None, f"cannot be opened: {error.strerror}.") from None
    except ModuleNotFoundError as error:
        fix = 'Install it with: pip install "seablocks[logs]"'
        raise LogError(path, None, f"reading this needs {str(error.name).partition('.')[0]}. {fix}") from None
    except Exception as error:  # the libraries raise errors of every kind for a damaged file
        raise LogError(path, None, f"this is not a readable {path.suffix} file. Is it complete? ({error})") from error


def read_text(path: Path, encoding: str | None = None, lines: int | None = None) -> str:
    """The file's text, or its first lines, with no byte-order mark and every kind of line end as a newline."""
    try:
        with path.open(encoding=encoding or "utf-8") as file:
            text = file.read() if lines is None else "".join(islice(file, lines))
    except UnicodeDecodeError as error:
        if lines:  # the error knows only its own piece of the file, and so not its line
            return read_text(path, encoding)
        raise _not_text(path, error.object.count(b"\n", 0, error.start) + 1, encoding) from None
    except (LookupError, UnicodeError) as error:
        raise LogError(path, None, f"{error}. Check `encoding`, which takes names such as cp1252.") from None
    if (position := text.find("\0")) >= 0:
        raise _not_text(path, text.count("\n", 0, position) + 1, encoding)
    return text.removeprefix("\ufeff")


def _not_text(path: Path, line: int, encoding: str | None) -> LogError:
    with path.open("rb") as file:
        head = file.read(1000)
    if re.search(rb"[\x01-\x08]|\0{4}", head) and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        fix = "Check its suffix, which says how a log is read, or export it as CSV or Parquet."
        return LogError(path, None, f"this is a binary file, and not delimited text. {fix}")
    fix = 'Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8"), or give a Replay `encoding`, such as cp1252 or utf-16.'
    return LogError(path, line, f"this is damaged, or not {encoding or 'UTF-8'} text. {fix}")
