"""A module for each file format, with `write(result, path)` and `read(path)`."""

import zlib
from importlib import import_module
from pathlib import Path
from types import ModuleType
from zipfile import BadZipFile

from ....blocks.logs import LogError
from ...errors import UsageError
from ...files import check_suffix
from ..result import RESULT_SUFFIXES, Result


def format_of(path: Path) -> ModuleType:
    """Imported on use, as each format needs a different heavy library."""
    check_suffix(path, RESULT_SUFFIXES)
    return import_module(path.suffix.lower(), __name__)


def read_result(path: Path) -> Result:
    reader = format_of(path)
    if not path.is_file():
        raise UsageError(f"{path}: there is no such file. Check its name and folder.")
    try:
        return reader.read(path)
    except LogError as error:
        raise UsageError(str(error)) from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, BadZipFile, zlib.error) as error:
        raise UsageError(f"{path}: this is damaged, or not a result that seablocks saved ({error}).") from error
