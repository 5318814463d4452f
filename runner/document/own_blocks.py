"""The block classes in a user's Python file."""

import linecache
import sys
import traceback
from hashlib import blake2s
from pathlib import Path
from types import ModuleType

from ...blocks import Block
from ..errors import Place, mistake

_neighbours: set[str] = set()
"""Modules that users' files have imported from beside them."""


def block_types(file: Path, source: str) -> tuple[dict[str, type[Block]], list[Path]]:
    """Run a file, under a name that cannot clash with any module. Also gives the files beside it that it imported."""
    module = ModuleType("seablocks_own_" + blake2s(f"{file}{source}".encode(), digest_size=8).hexdigest())
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    while _neighbours:  # they may have been edited since, or belong to another diagram
        sys.modules.pop(_neighbours.pop(), None)
    linecache.clearcache()  # a message must quote the lines as they are now
    before = set(sys.modules)
    sys.path.append(str(file.parent))
    try:
        exec(compile(source, file, "exec"), vars(module))
    except SyntaxError as error:
        raise mistake(Place(Path(error.filename or file), error.lineno), f"SyntaxError: {error.msg}") from error
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        place = Place(file, lines[-1] if lines else 1)
        if getattr(error, "code", None) == "model-field-missing-annotation":
            raise mistake(place, "a parameter of this class has no type", "Write it as `gain: float = 2.0`.") from error
        raise mistake(place, f"{type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(str(file.parent))
        imported = {name: path for name in set(sys.modules) - before if (path := _file_beside(name, file.parent))}
        _neighbours.update(imported)
    types = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Block) and not value.__module__.startswith("seablocks.")
    }
    return types, sorted(imported.values())


def _file_beside(module: str, folder: Path) -> Path | None:
    """A module's source, if it was found through a folder. One in a virtual environment under it was not."""
    file, stem = Path(str(vars(sys.modules[module]).get("__file__"))), folder.joinpath(*module.split("."))
    return file if file in (stem.with_suffix(".py"), stem / "__init__.py") else None
