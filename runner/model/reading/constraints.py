"""A block's checks, run on its traced parameters.

Each test that they make becomes an assumption of the trace. A study can then check all its rows in one NumPy pass, and
only a row that breaks an assumption goes through pydantic, for its message.
"""

import operator
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import numpy as np
from pydantic import AfterValidator, BeforeValidator, PlainValidator, WrapValidator
from pydantic.fields import FieldInfo

from ....blocks import Block
from ...ir.tracing import Traced, Untraceable, assume_answer, traced
from .variables import traced_values

_BOUNDS = {
    **dict.fromkeys(("gt", "above"), operator.gt),
    **dict.fromkeys(("ge", "minimum"), operator.ge),
    "lt": operator.lt,
    "le": operator.le,
}


def _rules(annotation: Any) -> Iterator[Any]:
    for part in annotation.metadata if isinstance(annotation, FieldInfo) else get_args(annotation):
        yield part
        yield from _rules(part)


def assume_checks(block: Block, names: Iterable[str]) -> None:
    """Raises `Untraceable` if a check might derive something from a parameter that its stand-in would bypass."""
    kind = type(block)
    hooks = kind.__pydantic_decorators__
    hooked = {name for hook in hooks.field_validators.values() for name in hook.info.fields}
    for name in names:
        value, rules = getattr(block, name), list(_rules(kind.model_fields[name].rebuild_annotation()))
        converters = AfterValidator | BeforeValidator | PlainValidator | WrapValidator
        if hooked & {name, "*"} or any(isinstance(rule, converters) or hasattr(rule, "multiple_of") for rule in rules):
            raise Untraceable(f"{name} has a validator", traced_values(value)[0])
        computed = [node for node in traced_values(value) if node.op != "load"]  # a variable itself is always finite
        tests = [np.isfinite(traced(computed))] if computed else []
        for rule in rules if type(value) is Traced else ():
            bounds = {key: getattr(rule, key, None) for key in _BOUNDS}
            tests += [_BOUNDS[key](value, bound) for key, bound in bounds.items() if isinstance(bound, int | float)]
        for test in tests:
            assume_answer(np.all(test))
    for key, hook in hooks.model_validators.items():
        if hook.info.mode == "after":
            hook.func(block)
        elif key != "_apply_preset":
            raise Untraceable("the block has a validator that sees its parameters first")
