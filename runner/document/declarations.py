"""Parameters that state their unit, bounds or description."""

import operator
from typing import Any

from ...common.suggest import nearest
from ..errors import Place, Problem
from .yaml_tree import place_of

BOUNDS = {
    "minimum": ("at least", operator.ge),
    "above": ("greater than", operator.gt),
    "maximum": ("at most", operator.le),
    "below": ("less than", operator.lt),
}
"""For each key, its words and the test that a value must pass."""
_MARKS = ("default", "unit", "description")
DECLARATION_KEYS = (*_MARKS, *BOUNDS)
_OTHER_WORDS = {"value": "default", "min": "minimum", "lower": "minimum", "max": "maximum", "upper": "maximum"}


def _meant(key: str) -> str | None:
    return key if key in DECLARATION_KEYS else _OTHER_WORDS.get(key) or nearest(key, DECLARATION_KEYS)


def is_declaration(raw: Any) -> bool:
    """A misspelt key still counts, since a bound would otherwise be dropped in silence."""
    return isinstance(raw, dict) and any(key in raw for key in _MARKS) and all(map(_meant, raw))


def misspelt_keys(name: str, declaration: dict[str, Any], place: Place) -> list[Problem]:
    return [
        Problem(
            place_of(declaration, key, place), f"the parameter {name} has no key '{key}'", f"Write '{_meant(key)}'."
        )
        for key in declaration
        if key not in DECLARATION_KEYS
    ]
