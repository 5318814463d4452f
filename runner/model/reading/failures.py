"""What a block's own code, or pydantic, raised, as a message for the diagram's author."""

import linecache
import traceback
from collections.abc import Iterable, Iterator, Mapping
from math import pi
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from ....blocks import Block
from ....blocks.formula_terms import UndefinedName
from ....blocks.parameters import EntryError
from ....common.suggest import suggestion
from ...errors import DiagramError, Place, Problem, mistake
from ...ir.tracing import Traced, Untraceable

STRAY_COMMA = "Inside { }, put quotes around a value that holds a comma, and write decimals with a point."
_FROZEN = "Keep what changes in the state `x`, and what is derived from parameters in a cached_property."
_NOT_THE_USERS = ("seablocks", "numpy", "pydantic", "contextlib", "functools", "pathlib", "scipy")
_FOR_SIGNALS = (
    "If a signal is involved, index by it with lookup(table, index) and join it with np.stack rather than np.array, or "
    "derive the class from PythonBlock to run it as ordinary Python."
)


class Fault(NamedTuple):
    """One reason why a block refuses its parameters."""

    problem: Problem
    keys: tuple[str | int, ...]
    """Those that lead to the parameter and into it, as far as they are known."""
    is_in_given_value: bool
    """Whether it lies in one parameter that is there, rather than in one that is missing or in all of them together."""
    undefined: str | None
    """The name that a formula lacks, if that is the reason."""


class InvalidParameters(DiagramError):
    def __init__(self, problems: Iterable[Problem], faults: Iterable[Fault] = ()) -> None:
        super().__init__(problems)
        self.faults = list(faults)


def _package(frame: Any) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def _failed_beside_signals(error: BaseException) -> bool:
    """Whether Python or NumPy refused something in a user's code that holds stand-ins. Neither has a type for that."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if _package(frame) != "numpy"]
    if not isinstance(error, IndexError | TypeError) or not frames or _package(frames[-1]) in _NOT_THE_USERS:
        return False
    values = frames[-1].f_locals.values()
    return any(type(each) is Traced for value in values for each in (value if isinstance(value, tuple) else [value]))


def describe_failure(error: BaseException) -> tuple[str, str]:
    """The cause of an exception in a block's code, with the line if that code is the user's, and the ways out."""
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _package(frame) not in _NOT_THE_USERS
    ]
    # NumPy reports a failed conversion to float as an error of its own.
    cause = error.__cause__ if isinstance(error.__cause__, Untraceable) else error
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
    return f"{type(error).__name__}{where}: {str(error).strip()}", _FOR_SIGNALS if _failed_beside_signals(error) else ""


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def validate(kind: type[Block], values: dict[str, Any], path: str, place: Place, places: Mapping[str, Place]) -> Block:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        by_field: dict[str, Fault] = {}
        for each in error.errors(include_url=False):
            name, raised = str(each["loc"][0]) if each["loc"] else "", each.get("ctx", {}).get("error")
            cause, fix = _explain(kind, name, each)
            keys = raised.keys if isinstance(raised, EntryError) else each["loc"]
            problem = Problem(places.get(name, place), f"{path}: {cause}", fix)
            undefined = next((link.name for link in _chain(raised) if isinstance(link, UndefinedName)), None)
            # A union fails once for each of its members, and the first says enough.
            by_field.setdefault(name, Fault(problem, keys, name in values, undefined))
        raise InvalidParameters([each.problem for each in by_field.values()], by_field.values()) from None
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
    if error["type"] == "too_long":
        return f"must have at most {error['ctx']['max_length']:,} entries"
    return error["msg"].removeprefix("Value error, ").replace("Input should", "must")
