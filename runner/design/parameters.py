"""The parameters that a design tool changes, and the file that hands its answer to another command."""

from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..document.documents import read_sections
from ..document.yaml_text import to_yaml
from ..document.yaml_tree import read_text
from ..errors import DiagramError, Place, Problem, UsageError
from ..files import YAML_SUFFIXES, check_output_path, writing
from ..model.model import Model
from ..model.reading.scopes import Binding
from ..model.reading.variables import concrete, plain_override
from ..running.copied_parameters import common_value
from ..running.loaded import LoadedDiagram

_SECTIONS = {"at": (int | float, "a time in seconds"), "set": (dict, "a mapping of parameters to values")}


class SearchSpace(NamedTuple):
    """Some parameters, with all their numbers in a row."""

    shapes: Mapping[str, tuple[int, ...]]
    start: np.ndarray
    low: np.ndarray
    high: np.ndarray


def present_value(diagram: LoadedDiagram, overrides: Mapping[str, Any], name: str) -> Any:
    """The number or array from which a search for a parameter starts."""
    value = common_value(diagram.planner.plan(overrides), name, overrides)
    if not isinstance(value, float | np.ndarray) or not np.isfinite(value).all():
        raise UsageError(f"'{name}' does not hold a number that can be varied smoothly. Give it a value to start from.")
    return plain_override(value)


def as_number(model: Model, overrides: Mapping[str, Any], value: Any) -> Any:
    """A number, a list or an expression over the diagram's parameters, computed."""
    return concrete(Binding(plain_override(value), model.scopes[""], Place(model.document.file)).number(), overrides)


def read_bounds(
    diagram: LoadedDiagram, overrides: Mapping[str, Any], name: str, pair: Any, shape: tuple[int, ...]
) -> np.ndarray:
    """Low and high, as two rows with a column for each number of a parameter. An end that is None is infinite."""
    if isinstance(pair, str | Mapping) or not hasattr(pair, "__len__") or len(pair) != 2:
        raise UsageError(f"The bounds of '{name}' must be [low, high], with the brackets.")
    model, given = diagram.planner.plan(overrides).model, zip(pair, (-np.inf, np.inf), strict=True)
    ends = [open_end if end is None else as_number(model, overrides, end) for end, open_end in given]
    if any(np.shape(end) not in ((), shape) for end in ends):
        raise UsageError(f"Each bound of '{name}' must be a number{f', or have the shape {shape}' if shape else ''}.")
    return np.array([np.broadcast_to(end, shape).ravel() for end in ends], dtype=float)


def split_by_name(values: np.ndarray, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Any]:
    """Parameters from their numbers, which lie in a row along the last axis."""
    parts = np.split(values, np.cumsum([prod(shape) for shape in shapes.values()], dtype=int), axis=-1)
    return {name: part.reshape(values.shape[:-1] + shapes[name])[()] for name, part in zip(shapes, parts, strict=False)}


def check_answer_file(path: str | Path) -> None:
    """An answer may replace an earlier one, but not a diagram or a study, which have the same suffix."""
    path = check_output_path(path, YAML_SUFFIXES)
    try:
        if path.is_file() and path.stat().st_size:
            read_settings(path)
    except DiagramError:
        raise UsageError(f"{path} holds something other than an earlier answer. Choose another name.") from None


class SavedSettings(NamedTuple):
    overrides: dict[str, Any]
    time: float = 0.0
    """For a trim, the time at which it read the sources."""

    def save(self, path: str | Path) -> None:
        text = to_yaml({"at": self.time, "set": self.overrides} if self.time else {"set": self.overrides})
        check_answer_file(path)
        with writing(path, YAML_SUFFIXES) as temporary:
            temporary.write_text(text, encoding="utf-8")


def read_settings(path: Path) -> SavedSettings:
    problems: list[Problem] = []
    tree = read_sections(read_text(path), path, _SECTIONS, problems)
    if problems:
        raise DiagramError(problems)
    return SavedSettings(dict(tree.get("set", {})), tree.get("at", 0.0))
