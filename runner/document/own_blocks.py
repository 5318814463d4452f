"""The block classes in a user's Python file."""

import traceback
from hashlib import blake2s
from importlib import import_module
from pathlib import Path

from ...blocks import Block
from ..errors import Place, mistake
from .own_modules import OwnModules, Source


def block_types(file: Path, source: str) -> tuple[dict[str, type[Block]], OwnModules]:
    """Run a file, under a name that cannot clash with any module. Also gives the code that it consists of."""
    name = "seablocks_own_" + blake2s(f"{file}{source}".encode(), digest_size=8).hexdigest()
    code = OwnModules(file.parent, {name: Source(file, source)})
    try:
        with code.importing():
            module = import_module(name)
    except SyntaxError as error:
        raise mistake(Place(Path(error.filename or file), error.lineno), f"SyntaxError: {error.msg}") from error
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        place = Place(file, lines[-1] if lines else 1)
        if getattr(error, "code", None) == "model-field-missing-annotation":
            raise mistake(place, "a parameter of this class has no type", "Write it as `gain: float = 2.0`.") from error
        raise mistake(place, f"{type(error).__name__}: {error}") from error
    types = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Block) and not value.__module__.startswith("seablocks.")
    }
    return types, code
