"""What a block's own code, or pydantic, raised, as a message for the diagram's author."""

import linecache
import re
import traceback
from collections.abc import Mapping
from math import pi
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ....blocks import Block
from ....common.suggest import suggestion
from ...errors import DiagramError, Place, Problem, mistake
from ...ir.tracing import Untraceable

STRAY_COMMA = "Inside { }, put quotes around a value that holds a comma, and write decimals with a point."
_FROZEN = "Keep what changes in the state `x`, and what is derived from parameters in a cached_property."
_NOT_THE_USERS = ("seablocks", "numpy", "pydantic", "contextlib", "functools", "pathlib", "scipy")


def describe_failure(error: BaseException) -> tuple[str, str]:
    """The cause of an exception in a block's code, with the line if that code is the user's, and the ways out."""
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_USERS
    ]
    # NumPy reports a failed conversion to float as an error of its own.
    cause = error.__cause__ if isinstance(error.__cause__, Untraceable) else error
    if isinstance(error, IndexError | TypeError) and re.search("only integers|not Traced", str(error)):
        cause = Untraceable("it indexes by a signal (use lookup(table, index))")
    if isinstance(error, TypeError) and re.search("loop of ufunc does not|not supported for the input", str(error)):
        cause = Untraceable("this function does not take an np.array of signals (use np.stack or np.hstack)")
    where = ""
    if frames:
        file, line = frames[0] if len({file for file, _ in frames}) > 1 else frames[-1]
        where = f" at {Place(Path(file), line)}, `{linecache.getline(file, line).strip()}`"
    if isinstance(cause, Untraceable):
        fix = "Either write it with NumPy calls, or derive the class from PythonBlock to run it as ordinary Python."
        return f"the code{where} cannot be compiled: {cause}", fix
    if isinstance(error, ValidationError) and error.errors()[0]["type"] == "frozen_instance":
        return f"the code{where} changes the block itself", _FROZEN
    if not frames and isinstance(error, ValueError | OSError):
        return str(error).strip(), ""
    return f"{type(error).__name__}{where}: {str(error).strip()}", ""


def validate(kind: type[Block], values: dict[str, Any], path: str, place: Place, places: Mapping[str, Place]) -> Block:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        by_field = {}
        for each in error.errors(include_url=False):
            name = str(each["loc"][0]) if each["loc"] else ""
            cause, fix = _explain(kind, name, each)
            # A union fails once for each of its members, and the first says enough.
            by_field.setdefault(name, Problem(places.get(name, place), f"{path}: {cause}", fix))
        raise DiagramError(by_field.values()) from None
    except Exception as error:  # pydantic passes on whatever else a block's own check raises
        cause, fix = describe_failure(error)
        raise mistake(place, f"{path}: {cause}", fix) from error


def _explain(kind: type[Block], name: str, error: Any) -> tuple[str, str]:
    if error["type"] == "extra_forbidden" and len(error["loc"]) == 1:
        is_fragment = error["input"] is None and not name.isidentifier()
        return f"{kind.__name__} has no parameter '{name}'", STRAY_COMMA if is_fragment else suggestion(
            name, kind.model_fields
        )
    if error["type"] == "missing" and len(error["loc"]) == 1:
        return f"{kind.__name__} needs the parameter '{name}'", "Give it, or a preset." if kind.presets else ""
    if error["type"] == "frozen_instance":
        return f"{kind.__name__} sets self.{name}, but a block cannot be changed", _FROZEN
    message = reworded(error)
    fix = "Angles are in radians: write 20 * deg." if error.get("ctx", {}).get("lt") == pi / 2 else ""
    inner = [str(part) for part in error["loc"][1:] if str(part).isalnum() and part not in ("str", "float", "int")]
    subject = ".".join([name, *inner])
    return (f"{subject}{' ' if message.startswith('must') else ': '}{message}" if name else message), fix


def reworded(error: Any) -> str:
    """One of pydantic's errors, to follow the name of its field."""
    return error["msg"].removeprefix("Value error, ").replace("Input should", "must")
