"""How a new value is written into a file that a person typed."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml

from .syntax import spans
from .yaml_text import one_line

_SAFE = re.compile(r"[\w$(][\w $()*/+.'^<>=-]*(?<! )")
"""Text that needs no quotes anywhere, unless it reads as a number or another word of YAML's."""


class Verbatim(NamedTuple):
    """A value that is written as it was typed, wherever that text means the same."""

    value: Any
    text: str
    """What follows the colon. Any further lines are indented as under a key in the first column."""


class Lines(list):
    """A list with a line for each item."""


class Section(dict):
    """A mapping with a line for each entry."""


def meant(value: Any) -> Any:
    """The plain value."""
    if isinstance(value, Verbatim):
        return value.value
    if isinstance(value, Mapping):
        return {key: meant(item) for key, item in value.items()}
    return [meant(item) for item in value] if isinstance(value, list | tuple) else value


def is_same(first: Any, second: Any) -> bool:
    """As a diagram reads them: 1 is 1.0 but not true, NaN is NaN, and a mapping's order counts."""
    if isinstance(first, dict) and isinstance(second, dict):
        return list(first) == list(second) and all(is_same(item, second[key]) for key, item in first.items())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(is_same, first, second))
    is_nan = first != first and second != second
    return is_nan or (first == second and isinstance(first, bool) == isinstance(second, bool))


def _reads_as(text: str, value: Any, in_flow: bool) -> bool:
    try:
        found = spans(f"{{k: {text}, z: 0}}" if in_flow else f"k: {text}\nz: 0")
    except (yaml.YAMLError, KeyError, ValueError):
        return False
    if found is None or any(each.anchor for each in found.walk()):
        return False
    return is_same(found.written(), {"k": value, "z": 0})


def inline(value: Any, in_flow: bool, quote: str = "") -> str:
    """A value on one line, inside brackets or not. Text goes in the `quote` that it is replacing, if any."""
    if isinstance(value, Verbatim):
        text = value.text.strip()
        is_usable = not set(text) & set("#\n") and _reads_as(text, value.value, in_flow)
        return text if is_usable else inline(value.value, in_flow)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inline(key, True)}: {inline(item, True)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(inline(item, True) for item in value)}]"
    if not isinstance(value, str):
        return one_line(value)
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    may_be_bare = quote != '"' and value.isprintable() and (not in_flow or _SAFE.fullmatch(value))
    return value if may_be_bare and _reads_as(value, value, in_flow) else json.dumps(value, ensure_ascii=False)


def after_colon(value: Any, margin: str, step: str = "  ") -> str:
    """What follows the colon of a key that stands at a margin, outside any brackets."""
    if isinstance(value, Verbatim) and _reads_as(value.text, value.value, False):
        return re.sub(r"\n(?=.)", "\n" + margin, value.text)
    if isinstance(value, Section | Lines) and value:
        items = value.items() if isinstance(value, Section) else ((None, item) for item in value)
        return "".join(f"\n{margin}{step}{entry_line(key, item, margin + step, step)}" for key, item in items)
    return " " + inline(value, False)


def entry_line(key: str | None, value: Any, margin: str, step: str = "  ") -> str:
    """An entry of a mapping or, with no key, an item of a list."""
    return ("-" if key is None else inline(key, False) + ":") + after_colon(value, margin, step)
