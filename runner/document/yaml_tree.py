"""YAML under the 1.2 scalar rules, as dicts and lists that remember their lines.

The tree is built from PyYAML's events, so that deep nesting and alias bombs are refused before they cost anything.
"""

import codecs
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..errors import Place, Problem, mistake

MOST_BYTES = 20_000_000
MOST_DEPTH = 50
MOST_VALUES = 3_000_000
"""Counted with every alias written out."""

Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_NUMBER = re.compile(
    r"(?P<whole>[-+]?[0-9]{1,18})|(?P<based>0o[0-7]{1,20}|0x[0-9a-fA-F]{1,15})"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)


class Map(dict):
    __slots__ = ("lines",)
    lines: dict[str, int]


class Seq(list):
    __slots__ = ("lines",)
    lines: list[int]


def scalar(text: str) -> Any:
    """What unquoted text means."""
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    if number["whole"] or number["based"]:
        return int(text, 10 if number["whole"] else 0)
    # Left as text, a number that overflows is refused where it is used.
    return text if math.isinf(float(text)) else float(text)


def _refuse_binary(file: Path) -> None:
    with file.open("rb") as opened:
        start = opened.read(4096)
    if file.suffix.lower() in (".slx", ".mdl"):
        fix = "Write its blocks and wires as YAML; `seablocks blocks` lists the types."
        raise mistake(Place(file), "this is a Simulink model, which seablocks does not read", fix)
    if b"\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        fix = "A diagram is YAML text, and reads a log through a Replay block."
        raise mistake(Place(file), "this is a binary file, not text", fix)


def read_text(file: Path) -> str:
    try:
        if not file.is_file():
            raise mistake(Place(file), "there is no such file")
        _refuse_binary(file)
        if file.stat().st_size > MOST_BYTES:
            raise mistake(Place(file), f"the file is larger than the limit of {MOST_BYTES // 10**6} MB")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise mistake(Place(file), f"the file cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise mistake(Place(file, line), "the file is not UTF-8 text", "Save it as UTF-8.") from None


@dataclass(slots=True)
class _Open:
    """A collection whose end has not been reached."""

    value: Any
    line: int
    anchor: str | None
    values_before: int
    key: str | None = None
    key_line: int = 0


class _Builder:
    def __init__(self, file: Path, problems: list[Problem]) -> None:
        self.file, self.problems = file, problems
        self.documents = Seq()
        self.documents.lines = []
        self.open = [_Open(self.documents, 1, None, 0)]
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = 0

    def take(self, event: Any) -> None:
        kind, line = type(event), event.start_mark.line + 1
        if kind is yaml.ScalarEvent:
            if event.tag and not event.tag.endswith((":str", ":int", ":float", ":bool", ":null")):
                raise mistake(Place(self.file, line), f"the tag {event.tag} means nothing here", "Remove it.")
            parent = self.open[-1]
            is_key = type(parent.value) is Map and parent.key is None
            is_text = is_key or event.style or (event.tag or "").endswith(":str")
            self.values += 1
            self._add(event.value if is_text else scalar(event.value), line, event.anchor, 1)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            value: Any = Map() if kind is yaml.MappingStartEvent else Seq()
            value.lines = {} if kind is yaml.MappingStartEvent else []
            self.open.append(_Open(value, line, event.anchor, self.values))
            self.values += 1
            self._check_limits(line, 0)
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            closed = self.open.pop()
            self._check_limits(line, 0)
            self._add(closed.value, closed.line, closed.anchor, self.values - closed.values_before)
        elif kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                raise mistake(Place(self.file, line), f"the alias *{event.anchor} has no finished anchor before it")
            value, size, depth = self.anchors[event.anchor]
            self.values += size
            self._check_limits(line, depth)
            self._add(value, line, None, size)

    def _check_limits(self, line: int, further_depth: int) -> None:
        if len(self.open) + further_depth > MOST_DEPTH:
            raise mistake(Place(self.file, line), f"lists and mappings are nested more than {MOST_DEPTH} deep")
        if self.values > MOST_VALUES:
            raise mistake(Place(self.file, line), f"with its aliases, the file holds over {MOST_VALUES:,} values")

    def _add(self, value: Any, line: int, anchor: str | None, size: int) -> None:
        if anchor:
            self.anchors[anchor] = value, size, _depth(value)
        parent = self.open[-1]
        if type(parent.value) is Seq:
            parent.value.append(value)
            parent.value.lines.append(line)
        elif parent.key is None:
            if not isinstance(value, str):
                raise mistake(Place(self.file, line), "a key must be a name, not a list or a mapping")
            parent.key, parent.key_line = value, line
        else:
            self._set(parent.value, parent.key, value, parent.key_line)
            parent.key = None

    def _set(self, mapping: Map, key: str, value: Any, line: int) -> None:
        merged = [value] if type(value) is Map else value
        if key == "<<" and isinstance(merged, list) and all(type(each) is Map for each in merged):
            for each in merged:
                mapping.update({name: item for name, item in each.items() if name not in mapping})
        elif key in mapping.lines:
            cause = f"the key '{key}' is repeated; it is also on line {mapping.lines[key]}"
            self.problems.append(Problem(Place(self.file, line), cause, "Rename or remove one of them."))
        else:
            mapping[key], mapping.lines[key] = value, line


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _syntax_hint(line: str, before: str) -> str:
    if line.startswith("```"):
        return "Remove the lines of ``` around the YAML."
    if "\N{NO-BREAK SPACE}" in before + line:
        return "This line or the one before has a no-break space, as copied from a web page. Retype its spaces."
    if re.search(r'"[^"]*\\', line[:300]):
        return "Inside double quotes a backslash is an escape. Write a path with /, or in single quotes."
    if "\t" in line:
        return "YAML is indented with spaces, not tabs."
    if re.search(r"[{\[].*(\w\[|\w\(.*,)", line[:300]):
        return "Inside { } or [ ], put quotes around text that holds brackets or commas."
    return "Check the indentation, the brackets and the quotes."


def parse(text: str, file: Path, problems: list[Problem]) -> Any:
    """The one document in some text. Repeated keys are added to `problems`, and anything worse is raised."""
    builder = _Builder(file, problems)
    try:
        for event in yaml.parse(text, Loader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        lines = text.split("\n")
        line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
        start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        cause = f"this is not valid YAML: {error.problem}{start}"
        raise mistake(Place(file, line), cause, _syntax_hint(lines[line - 1], lines[max(line - 2, 0)])) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(0, text.find(chr(error.character)))) + 1
        raise mistake(Place(file, line), "the file holds a control character", "Save it as UTF-8 text.") from None
    documents = [(document, line) for document, line in zip(builder.documents, builder.documents.lines, strict=True)]
    documents = [pair for pair in documents if pair[0] is not None]
    if len(documents) > 1:
        raise mistake(Place(file, documents[1][1]), "a second YAML document starts here", "Remove the ---.")
    return documents[0][0] if documents else None


def parse_value(text: str) -> Any:
    """A value that was typed, read as it would be in a file."""
    return parse(text, Path("the value"), [])


def place_of(collection: Any, key: Any, outer: Place) -> Place:
    """Where an entry of a mapping or a list stands, or `outer` if it was not read from a file."""
    if type(collection) is Map:
        return Place(outer.file, collection.lines.get(key, outer.line))
    return Place(outer.file, collection.lines[key]) if type(collection) is Seq else outer
