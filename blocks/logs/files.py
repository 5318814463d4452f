"""Opening a file, within the size limit."""

import stat
from itertools import islice
from pathlib import Path

from .errors import LogError

MAX_FILE_BYTES = 10**9
_SAVE_AS_UTF8 = 'Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").'


def check_readable(path: Path) -> None:
    """Refuse a file that is missing, or too large to read."""
    try:
        status = path.stat()
    except FileNotFoundError:
        raise LogError(path, None, "there is no such file. Check its name and folder.") from None
    except OSError as error:
        raise LogError(path, None, f"cannot be opened: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise LogError(path, None, "this is a folder or a device. Name a file.")
    if status.st_size > MAX_FILE_BYTES:
        raise LogError(
            path,
            None,
            f"the file has {status.st_size / 1e6:,.0f} MB and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Keep only the rows and columns that you need, or save it as Parquet.",
        )


def read_text(path: Path, lines: int | None = None) -> str:
    """The file's text, or its first lines, with no byte-order mark and every kind of line end as a newline."""
    check_readable(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read() if lines is None else "".join(islice(file, lines))
    except UnicodeDecodeError as error:
        if lines:  # the error knows only its own piece of the file, and so not its line
            return read_text(path)
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LogError(path, line, f"this is not UTF-8 text. {_SAVE_AS_UTF8}") from None
    except OSError as error:
        raise LogError(path, None, f"cannot be opened: {error.strerror}.") from None
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise LogError(path, line, f"there are zero bytes here: the file is damaged or not UTF-8. {_SAVE_AS_UTF8}")
    return text


def read_tail(path: Path, size: int) -> str:
    """The text in the file's last bytes, which may begin inside a line."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - size, 0))
        return file.read().decode(errors="ignore")


def has_byte_below(path: Path, lines: int, wanted: bytes) -> bool:
    """Whether a byte may stand below the file's first lines. That is not known if only CR ends them."""
    with path.open("rb") as file:
        if any(b"\r" in line.rstrip() for line in islice(file, lines)):
            return True
        return any(wanted in piece for piece in iter(lambda: file.read(2**20), b""))
