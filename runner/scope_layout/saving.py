"""Writing a layout into a diagram's file, and leaving every other character as it was."""

import re
from collections.abc import Mapping
from itertools import pairwise
from math import isinf
from pathlib import Path
from typing import Any

import yaml

from ..document.yaml_text import one_line
from ..document.yaml_tree import parse, read_text
from ..errors import DiagramError, Place, mistake
from ..files import replacing
from ..locating import BUNDLED
from .layout import ScopeLayout

_COMMENT = re.compile(r"(?:^|\s+)#.*")


def save_layout(file: Path, layout: ScopeLayout, before: ScopeLayout) -> None:
    """Write the plots, and whatever else differs from the layout that the file gave."""
    if file.is_relative_to(BUNDLED):
        raise mistake(Place(file), "a bundled diagram is not changed", "Copy it with `seablocks new` first.")
    entries: dict[str, Any] = {"plots": layout.plots}
    if layout.track != before.track:
        entries["track"] = [list(pair) for pair in layout.track]
    if layout.speed != before.speed:
        entries["speed"] = "unlimited" if isinf(layout.speed) else layout.speed
    text = read_text(file)
    for key, value in entries.items():
        text = _checked_edit(text, key, value, file, is_new=key != "plots" or layout.plots != before.plots)
    try:
        original = file.read_bytes()
        encoding = "utf-8-sig" if original.startswith(b"\xef\xbb\xbf") else "utf-8"
        with replacing(file) as temporary:
            temporary.write_text(text, encoding, newline="\r\n" if b"\r\n" in original else "\n")
    except OSError as error:
        raise mistake(Place(file), f"the file cannot be written: {error.strerror}") from None


def _checked_edit(text: str, key: str, value: Any, file: Path, is_new: bool) -> str:
    tree = parse(text, file, [])
    section = (tree.get("scope") or {}) if isinstance(tree, dict) else None
    if isinstance(section, dict):
        if key in section and not is_new:
            return text
        try:
            edited = _with_entry(text, key, value)
            # As text, since NaN differs from itself.
            if repr(parse(edited, file, [])) == repr({**tree, "scope": {**section, key: value}}):
                return edited
        except (DiagramError, yaml.YAMLError):
            pass
    fix = f"Put this under `scope:` by hand: {key}: {one_line(value)}"
    raise mistake(Place(file), "the layout cannot be saved without changing more of this file", fix)


def _entries(mapping: yaml.Node) -> Mapping[str, tuple[yaml.Node, yaml.Node]]:
    return {key.value: (key, value) for key, value in mapping.value} if isinstance(mapping, yaml.MappingNode) else {}


def _end(node: Any) -> int:
    """Where a value's own text ends. PyYAML's mark for an indented collection takes in the comments after it."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return node.end_mark.index
    return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])


def _with_entry(text: str, key: str, value: Any) -> str:
    text += "" if text.endswith("\n") else "\n"
    top: Any = yaml.compose(text, yaml.SafeLoader)
    scope: Any = _entries(top).get("scope")
    if scope is None:
        margin = " " * top.start_mark.column
        return "\n".join([text, f"{margin}scope:", *_lines(key, value, margin + "  "), ""])
    heading, section = scope
    entries = _entries(section)
    if getattr(section, "flow_style", False):
        if key in entries:
            start, end, comma = entries[key][0].start_mark.index, _end(entries[key][1]), ""
        else:
            start = end = _end(section.value[-1][1]) if entries else section.start_mark.index + 1
            comma = ", " * bool(entries)
        return f"{text[:start]}{comma}{key}: {one_line(value)}{text[end:]}"
    lines = _lines(key, value, " " * (section.start_mark.column if entries else heading.start_mark.column + 2))
    if key not in entries:
        end = text.index("\n", _end(section))
        return "\n".join([text[:end], *lines]) + text[end:]
    start, end = text.rfind("\n", 0, entries[key][0].start_mark.index) + 1, text.index("\n", _end(entries[key][1]))
    return text[:start] + "\n".join(_keeping_comments(text[start:end].split("\n"), lines)) + text[end:]


def _lines(key: str, value: Any, margin: str) -> list[str]:
    if isinstance(value, list) and value:
        return [f"{margin}{key}:", *(f"{margin}  - {one_line(item)}" for item in value)]
    return [f"{margin}{key}: {one_line(value)}"]


def _keeping_comments(old: list[str], new: list[str]) -> list[str]:
    """New lines, written as the old ones were where they say the same. Any other comments follow the first line."""

    def meaning(line: str) -> str:
        return re.sub(r"""[\s"']|^\s*-\s*\[|^\s*-|\]\s*$""", "", _COMMENT.sub("", line))

    ends = [index + 1 for index, line in enumerate(old) if meaning(line)]
    passages = [old[start:end] for start, end in pairwise([0, *ends])]  # Each line, with the comments above it.
    margin = next((found[0] for line in old if (found := re.match(r" *(?=- )", line))), None)
    kept = []
    for line in new:
        same = next((each for each in passages if meaning(each[-1]) == meaning(line)), None)
        if same:
            passages.remove(same)
        kept.append(same or [line if margin is None else re.sub(r"^ *(?=- )", margin, line)])
    left = [*(line for passage in passages for line in passage), *old[ends[-1] :]]
    indent = re.split(r"\S", kept[-1][-1])[0]
    comments = [indent + found[0].strip() for line in left if (found := _COMMENT.search(line))]
    return [*kept[0], *comments, *(line for passage in kept[1:] for line in passage)]
