"""A block's state: an array, or tuples, dicts and dataclasses of arrays."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import fields, is_dataclass
from typing import Any


def _branches(state: Any) -> Mapping[Any, Any] | None:
    if isinstance(state, tuple):
        return dict(enumerate(state))
    if isinstance(state, dict):
        return state
    return {each.name: getattr(state, each.name) for each in fields(state)} if is_dataclass(state) else None


def leaves(state: Any, layout: Any) -> list[Any]:
    """The arrays of a state, in the order of those of `layout`. Raises `KeyError` if the two are not alike."""
    wanted = _branches(layout)
    if wanted is None:
        if isinstance(state, tuple) or _branches(state) is None:
            return [state]
        raise KeyError
    given = _branches(state)
    if given is None or given.keys() != wanted.keys():
        raise KeyError
    return [leaf for key, branch in wanted.items() for leaf in leaves(given[key], branch)]


def with_leaves(layout: Any, arrays: Iterator[Any]) -> Any:
    """A state like `layout`, made of other arrays."""
    branches = _branches(layout)
    if branches is None:
        return next(arrays)
    filled = {key: with_leaves(branch, arrays) for key, branch in branches.items()}
    if isinstance(layout, tuple):
        return type(layout)(*filled.values()) if hasattr(layout, "_fields") else tuple(filled.values())
    if isinstance(layout, dict):
        return filled
    state = copy(layout)
    for name, value in filled.items():
        object.__setattr__(state, name, value)  # it may be frozen
    return state
