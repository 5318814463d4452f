"""Which characters of a YAML text to replace, and with what, so that an edit looks as if it had been typed."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from .spelling import Lines, Section, after_colon, entry_line, inline
from .syntax import Entry, Span, spans

Splice = tuple[int, int, str]
"""From where, up to where, and the new text."""

_COMMA = re.compile(r"(?:\s|#.*)*,")


class ParsedText:
    """A text that never changes, with the span of each value in it."""

    def __init__(self, text: str, newline: str) -> None:
        self.text, self.newline = text, newline
        self.top = spans(text) or Span("mapping", len(text), len(text))

    def spliced(self, splices: list[Splice]) -> "ParsedText":
        pieces, reached = [], 0
        for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
            pieces += [self.text[reached:start], new.replace("\n", self.newline)]
            reached = max(reached, end)
        return ParsedText("".join([*pieces, self.text[reached:]]), self.newline)

    def replacing(self, parent: Span, entry: Entry, value: Any) -> Splice:
        old, in_flow = entry.value, bool(parent.style)
        anchor = f"&{old.anchor} " * bool(old.anchor)
        is_tall = (old.is_collection and not old.style) or old.start == old.end or isinstance(value, Section | Lines)
        if not is_tall:
            return old.start, old.end, anchor + inline(value, in_flow, old.style)
        colon = ":" * (parent.kind == "mapping")
        if in_flow or anchor or not isinstance(value, Section | Lines):
            return entry.key_end, max(old.end, entry.key_end), f"{colon} {anchor}{inline(value, in_flow)}"
        beside = self.text[old.end : self.line_end(old.end)]
        lines = after_colon(value, " " * self.column(entry.start), self._indentation)
        return entry.key_end, self.line_end(old.end), colon + (beside + lines if value else lines + beside)

    def inserting(self, span: Span, count: int, values: Mapping[Any, Any], is_apart: bool) -> list[Splice]:
        """New entries after the first `count` of a collection. A blank line sets them apart, if asked."""
        is_mapping, entries = span.kind == "mapping", list(span.entries.values())
        before = entries[count - 1] if entries else None
        if span.style:
            items = [f"{inline(key, True)}: " * is_mapping + inline(value, True) for key, value in values.items()]
            return self._in_brackets(span, before, items)
        margin = " " * (self.column(before.start) if before else 0)
        at = self.line_end(before.value.end) if before else len(self.text)
        lines = [
            entry_line(key if is_mapping else None, each, margin, self._indentation) for key, each in values.items()
        ]
        text = "\n" * bool(before and is_apart) + "".join(f"\n{margin}{line}" for line in lines)
        if before and not count:
            at, text = entries[0].start, f"{lines[0]}\n{margin}"
        elif not before and self.text[-1:] in ("", "\n"):
            text = text[1:] + "\n"
        return [(at, at, text)]

    def _in_brackets(self, span: Span, before: Entry | None, items: list[str]) -> list[Splice]:
        if before is None:
            return [(span.end - 1, span.end - 1, ", ".join(items))]
        has_lines = self._starts_line(before)
        gap = ",\n" + " " * self.column(before.start) if has_lines else ", "
        at, text = before.value.end, gap + gap.join(items)
        if not has_lines or "\n" not in self.text[at : span.end]:
            return [(at, at, text)]
        comma = _COMMA.match(self.text, at)
        end = self.line_end(comma.end() if comma else at)  # A comment stays beside its own entry.
        return [(end, end, text[1:] + ",")] if comma else [(at, at, ","), (end, end, text[1:])]

    def removing(self, span: Span, names: Collection[Any]) -> list[Splice]:
        if span.style:
            return self._cutting(span, names)
        splices = [self.whole_lines(span.entries[name]) for name in names]
        first, *others = span.entries
        if first not in names or not self.text[self.line_start(span.start) : span.start].strip().endswith("-"):
            return splices
        # It shares its line with the dash of the list around it, so the first that stays moves up there.
        start, end = span.entries[first].start, next(span.entries[n].start for n in others if n not in names)
        return [(start, end, ""), *(each for each in splices if each[0] >= end)]

    def _cutting(self, span: Span, names: Collection[Any]) -> list[Splice]:
        """Entries inside brackets, each with one of the commas beside it."""
        entries, splices = list(span.entries.items()), []
        last_kept = max((number for number, (key, _) in enumerate(entries) if key not in names), default=-1)
        for number, (key, entry) in enumerate(entries):
            comma = _COMMA.match(self.text, entry.value.end)
            end = comma.end() if comma else entry.value.end
            if key not in names:
                continue
            if self._starts_line(entry) and re.fullmatch(r"\s*(#.*)?", self.text[end : self.line_end(end)]):
                splices.append(self.whole_lines(entry))
            elif number < last_kept or number == 0:
                splices.append((entry.start, end + (self.text[end] == " " and number < last_kept), ""))
            else:
                start = entries[number - 1][1].value.end
                splices.append((entry.start if "#" in self.text[start : entry.start] else start, entry.value.end, ""))
        return splices

    def whole_lines(self, entry: Entry) -> Splice:
        start = self.line_start(entry.start)
        before = len(self.text[max(start - 2, 0) : start]) if self.text[:start].endswith("\r\n") else min(start, 1)
        return start - before, self.line_end(entry.value.end) + (start == 0) * len(self.newline), ""

    @property
    def _indentation(self) -> str:
        """The file's own."""
        inner = (each.value for each in self.top.entries.values() if each.value.kind == "mapping")
        starts = [next(iter(each.entries.values())).start for each in inner if each.entries and not each.style]
        return " " * (self.column(starts[0]) - self.column(self.top.start) if starts else 2)

    def _starts_line(self, entry: Entry) -> bool:
        return not self.text[self.line_start(entry.start) : entry.start].strip()

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end - (self.text[end - 1] == "\r")

    def column(self, position: int) -> int:
        return position - self.line_start(position)
