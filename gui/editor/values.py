"""A value as the text of a field, and back."""

from typing import Any

from ...runner import DiagramError, parse_value
from ...runner.document.editing import Section, Verbatim, entry_line, inline


def typed_value(text: str, is_text: bool = False) -> Any:
    """As the file would read it or, if that is not YAML, as the text itself. None for nothing."""
    if not text or (is_text and text[0] not in "\"'"):
        return text or None
    try:
        value = parse_value(text)
    except DiagramError:
        return text
    return Section(value) if isinstance(value, dict) and "\n" in text else Verbatim(value, " " + text)


def value_text(value: Any, is_tall: bool = False) -> str:
    if is_tall and isinstance(value, dict):
        return "\n".join(entry_line(key, item, "") for key, item in value.items())
    is_itself = isinstance(value, str) and getattr(typed_value(value), "value", value) == value
    return "" if value is None else value if is_itself else inline(value, False)
