"""The entries of parameters that are mappings, such as `motor.R`: listing them to be tuned, and saving them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...blocks.formula_terms import FormulaError
from ...common.arrays import plain
from ..diagram import Diagram
from ..document.edits import parameter_keys
from ..document.splicing import YamlText
from ..errors import DiagramError
from ..model.reading.file_values import is_reference
from ..model.reading.scopes import Scope
from ..model.reading.variables import concrete, split_index

__all__ = ["entry_values", "mapping_of", "write_entry"]


def _scope_of(diagram: Diagram, name: str) -> tuple[str, Scope, str] | None:
    """For a parameter or an entry of one: its subsystem's path, that one's parameters, and its name among them."""
    keys = name.split(".")
    for depth in range(len(keys)):
        path, inner = ".".join(keys[:depth]), ".".join(keys[depth:])
        if (scope := diagram.model.scopes.get(path)) and scope.find(inner):
            return path, scope, inner
    return None


def mapping_of(diagram: Diagram, name: str) -> str | None:
    """`drive.motor` for `drive.motor.R`, and None for a name that is no entry."""
    path, _, inner = _scope_of(diagram, split_index(name)[0]) or ("", None, "")
    return f"{path}.{inner.partition('.')[0]}".lstrip(".") if "." in inner else None


def entry_values(diagram: Diagram, name: str) -> dict[str, Any]:
    """The entries of a mapping that is written out, by their full names, at any depth. Anything else has none.

    One that follows from other parameters is given as it is written, which stays true when those are tuned.
    """
    if (found := _scope_of(diagram, name)) is None:
        return {}
    _, scope, inner = found
    mapping, values = scope.entry(inner).followed(bare_names=True).raw, {}
    for key in mapping if isinstance(mapping, Mapping) and not is_reference(mapping) else ():
        if entry := scope.find(f"{inner}.{key}"):
            value = concrete(entry.raw, diagram.overrides(None))
            with suppress(DiagramError, FormulaError):
                if isinstance(value, str) and not entry.formula().parameters:
                    value = entry.number()
            values |= entry_values(diagram, f"{name}.{key}") or {f"{name}.{key}": plain(value)}
    return values


def write_entry(top: YamlText, diagram: Diagram, name: str, tuned: Mapping[str, Any]) -> bool:
    """Have the diagram's own file give a tuned entry, and tell whether it has a place for it."""
    whole, index = split_index(name)
    found, overrides = _scope_of(diagram, whole), diagram.overrides(tuned)
    assert found is not None
    path, _, inner = found
    parameter, *within = inner.split(".")
    keys = ("blocks", path, inner) if path else (*parameter_keys(parameter, top.get("parameters", parameter)), *within)
    if top.get(*keys[:-1] if path else keys) is None:
        return False
    top.detach(keys)
    top.set(keys, plain(diagram.planner.plan(overrides).parameter(whole, overrides)) if index else tuned[name])
    return True
