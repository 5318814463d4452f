"""Opening a file, within the size limit."""

import stat
from pathlib import Path

from .errors import error_at

MAX_FILE_BYTES = 10**9
_SAVE_AS_UTF8 = 'Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").'


def check_readable(path: Path) -> None:
    """Refuse a file that is missing, or too large to read."""
    try:
        status = path.stat()
    except FileNotFoundError:
        raise error_at(path, None, "there is no such file. Check its name and folder.") from None
    except OSError as error:
        raise error_at(path, None, f"cannot be opened: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise error_at(path, None, "this is a folder or a device. Name a file.")
    if status.st_size > MAX_FILE_BYTES:
        raise error_at(
            path,
            None,
            f"the file has {status.st_size / 1e6:,.0f} MB and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Keep only the rows and columns that you need, or save it as Parquet.",
        )


def read_text(path: Path) -> str:
    """The file's text, with no byte-order mark and every kind of line end as a newline."""
    check_readable(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise error_at(path, line, f"this is not UTF-8 text. {_SAVE_AS_UTF8}") from None
    except OSError as error:
        raise error_at(path, None, f"cannot be opened: {error.strerror}.") from None
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise error_at(path, line, f"there are zero bytes here: the file is damaged or not UTF-8. {_SAVE_AS_UTF8}")
    return text
