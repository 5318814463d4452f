"""Block types by name. A type's module is imported when the type is first used."""

from functools import cache
from importlib import import_module

from . import controllers, estimators, general, marine, networks
from .block import Block

ENTRY_POINT_GROUP = "seablocks.blocks"

LIBRARY = {
    name: f"{folder.__name__}.{module}"
    for folder in (general, marine, estimators, controllers, networks)
    for module, names in folder.TYPES.items()
    for name in names
}
"""The module of each built-in type."""


@cache
def _installed() -> dict:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def type_names() -> list[str]:
    """Every built-in type, then those that installed packages add."""
    return list(LIBRARY | _installed())


def find_type(name: str) -> type[Block] | None:
    if name in LIBRARY:
        return getattr(import_module(LIBRARY[name]), name)
    return _installed()[name].load() if name in _installed() else None
