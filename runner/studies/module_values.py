"""The data in a user's module, for a worker whose own copy of the module would start with other data.

The script may have changed it, or the module may have read it from a file that has been edited since.
"""

import dis
import pickle
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..document.own_modules import codes_in, is_users

Values = Mapping[tuple[str, ...], Any]
"""By the name of a variable, or by that of an object or class and that of its attribute."""


def _is_data(value: Any, depth: int = 20) -> bool:
    """Whether it is only numbers and text, alone or in arrays and containers."""
    if type(value) in (list, tuple, set, frozenset, dict):
        items = [*value, *value.values()] if type(value) is dict else value
        return depth > 0 and all(_is_data(item, depth - 1) for item in items)
    if type(value) is np.ndarray:
        return not value.dtype.hasobject
    return type(value) in (bool, int, float, complex, str, bytes, type(None)) or isinstance(value, np.generic)


def _assigned_by_functions(module: ModuleType) -> Iterator[str]:
    members = [*vars(module).values()]
    members += [each for kind in members if isinstance(kind, type) for each in vars(kind).values()]
    for function in members:
        if type(function) is FunctionType and function.__globals__ is vars(module):
            steps = (step for code in codes_in(function.__code__) for step in dis.get_instructions(code))
            yield from (step.argval for step in steps if step.opname == "STORE_GLOBAL")


def values_of(module: ModuleType, modules: Mapping[str, ModuleType]) -> Values:
    variables = {name: value for name, value in vars(module).items() if not name.startswith("__")}
    state = set(_assigned_by_functions(module)) & variables.keys()
    if not all(_is_data(variables[name]) for name in state):  # such as a flag beside the device that it says is open
        variables = {name: value for name, value in variables.items() if name not in state}
    values: dict[tuple[str, ...], Any] = {(name,): value for name, value in variables.items() if _is_data(value)}
    for name, value in variables.items():
        kind = value if isinstance(value, type) else type(value)
        if kind is SimpleNamespace or is_users(modules.get(kind.__module__)):
            attributes = {key: each for key, each in getattr(value, "__dict__", {}).items() if key[0] != "_"}
            if all(_is_data(each) or hasattr(type(each), "__get__") for each in attributes.values()):
                values |= {(name, key): each for key, each in attributes.items() if _is_data(each)}
    return values


def restore(values: Values, module: ModuleType) -> None:
    """Only what differs is set, so that two names for one list stay so."""
    for (*owners, name), value in values.items():
        owner = vars(module).get(owners[0]) if owners else module
        present = getattr(owner, name, module)
        if owner is None or (_is_data(present) and pickle.dumps(present) == pickle.dumps(value)):
            continue
        if isinstance(owner, type):
            setattr(owner, name, value)
        else:
            vars(owner)[name] = value
