"""A name such as `wheels.inertia`, which stands for a parameter of every copy."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..errors import UsageError
from ..model.reading.variables import split_index
from ..model.reading.wiring import Part
from .planning import Plan


def _in_each_copy(part: Part, name: str) -> Iterator[str]:
    """The name with a number for each of the copies on its way that it gives none."""
    head, dot, rest = name.partition(".")
    bare, index = split_index(head)
    if not dot or (child := part.children.get(bare)) is None:
        yield name
        return
    copies = {f"{bare}[{number}]": each for number, each in enumerate(child.hidden[: child.copies or 0])}
    for label, each in ({head: copies.get(head, child)} if index or not copies else copies).items():
        yield from (f"{label}.{inner}" for inner in _in_each_copy(each, rest))


def common_value(plan: Plan, name: str, overrides: Mapping[str, Any]) -> Any:
    """A parameter's value, which can be set without changing the diagram. One that differs among copies is refused."""
    value = plan.parameter(name, overrides)
    if [*_in_each_copy(plan.model.top, name)] == [name] or not isinstance(value, float | np.ndarray):
        return value
    for each in _in_each_copy(plan.unrolled.model.top, name):
        if not np.array_equal(plan.unrolled.parameter(each, overrides), value, equal_nan=True):
            fix = f"Name one copy's, such as '{each}', or a parameter from which they are computed."
            raise UsageError(f"'{name}' is not the same in every copy. {fix}")
    return value
