"""Where each value of a YAML file stands in its text, from the marks on PyYAML's events."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import yaml

from .yaml_tree import Loader, scalar


class Alias(NamedTuple):
    anchor: str


@dataclass(eq=False, slots=True)
class Span:
    """One value, from its anchor or tag to its last character. Comments after it are left out."""

    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    end: int
    anchor: str = ""
    value: Any = None
    """A scalar's meaning, or the span that an alias stands for."""
    style: str = ""
    """A scalar's quote or block indicator, or the opening bracket of a collection in flow style."""
    entries: "dict[Any, Entry]" = field(default_factory=dict)
    """By key or by index."""

    @property
    def is_collection(self) -> bool:
        return self.kind in ("mapping", "list")

    def written(self) -> Any:
        """The value with its aliases left as they are."""
        if not self.is_collection:
            return Alias(self.value.anchor) if self.kind == "alias" else self.value
        values = {key: entry.value.written() for key, entry in self.entries.items()}
        return values if self.kind == "mapping" else list(values.values())

    def meaning(self) -> Any:
        """The value with its aliases and merges written out."""
        if not self.is_collection:
            return self.value.meaning() if self.kind == "alias" else self.value
        values = {key: entry.value.meaning() for key, entry in self.entries.items()}
        if self.kind == "list":
            return list(values.values())
        merged = values.pop("<<", [])
        for each in merged if isinstance(merged, list) else [merged]:
            values = each | values if isinstance(each, dict) else values
        return values

    def walk(self) -> "Iterator[Span]":
        yield self
        for entry in self.entries.values():
            yield from entry.value.walk()


class Entry(NamedTuple):
    start: int
    """At its key or its dash."""
    key_end: int
    value: Span


class RepeatedKeyError(ValueError):
    pass


def spans(text: str) -> Span | None:
    """The document in some text that `yaml_tree.parse` takes."""
    events, anchors = iter(yaml.parse(text, Loader)), {}

    def read(event: Any) -> Span:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            return Span("alias", start, end, value=anchors[event.anchor])
        if isinstance(event, yaml.ScalarEvent):
            is_text = event.style or (event.tag or "").endswith(":str")
            end = start + len(text[start:end].rstrip())  # A block scalar takes in the blank lines after it.
            value = event.value if is_text else scalar(event.value)
            span = Span("scalar", start, end, event.anchor or "", value, event.style or "")
        else:
            kind = "mapping" if isinstance(event, yaml.MappingStartEvent) else "list"
            span = Span(kind, start, end, event.anchor or "", style=text[end - 1] if event.flow_style else "")
            fill(span)
        anchors[span.anchor] = span
        return span

    def fill(span: Span) -> None:
        reached = span.start
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            first = read(event)
            if span.kind == "mapping":
                key = getattr(event, "value", first.value)
                if key in span.entries:
                    raise RepeatedKeyError(key)
                entry = Entry(first.start, first.end, read(next(events)))
            else:
                key, start = len(span.entries), first.start if span.style else _dash(text, reached)
                entry = Entry(start, start + (not span.style), first)
            span.entries[key], reached = entry, entry.value.end
        span.end = event.end_mark.index if span.style else reached

    documents = [read(event) for event in events if isinstance(event, yaml.NodeEvent)]
    return next((each for each in documents if each.is_collection or each.value is not None), None)


def _dash(text: str, position: int) -> int:
    """The next item's, past any space, comments and anchor."""
    while text[position] != "-":
        if text[position] in "#&!":
            position = text.index("\n", position)
        position += 1
    return position
