"""Edits to YAML that replace a few characters and leave every other as it was.

Round-trip libraries write the whole file anew, and so respace brackets, join the rows of a matrix and re-indent lists.
Here each edit is read back, and is refused unless the file then says exactly what was asked for.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..errors import DiagramError, Place, mistake
from .spelling import Lines, Section, Verbatim, inline, is_same, meant
from .splices import ParsedText, Splice
from .syntax import Alias, Entry, RepeatedKeyError, Span
from .yaml_tree import parse

Keys = tuple[Any, ...]
"""The way from the top of a file to a value: a key for each mapping and an index for each list."""

_SECTION_ORDER = ("format", "title", "description", "time", "seed", "python", "inputs", "outputs", "parameters")
_SECTION_ORDER += ("blocks", "connections", "record", "report", "scope")
_SET_APART = ("blocks", "connections", "scope")


class _Change(NamedTuple):
    keys: Keys
    parent: Span
    entry: Entry
    value: Any


class YamlText:
    """A file's text, with the line ends and the byte order mark that it came with. Its methods change it."""

    def __init__(self, text: str, file: Path) -> None:
        self.file, self._mark = file, "\ufeff" * text.startswith("\ufeff")
        text, problems = text.removeprefix("\ufeff"), []
        parse(text, file, problems)
        if problems:
            raise DiagramError(problems)
        self._parsed = ParsedText(text, "\r\n" if "\r\n" in text else "\n")
        if self._parsed.top.kind != "mapping":
            raise mistake(Place(file, 1), "the file is not a YAML mapping")

    @property
    def text(self) -> str:
        return self._mark + self._parsed.text

    def get(self, *keys: Any, default: Any = None) -> Any:
        """A value, with aliases written out. A list or mapping as `default` also stands in for any other kind."""
        span, rest = self._nearest(keys)
        if rest and span.kind == "mapping" and "<<" not in span.entries:
            return default
        try:
            value = reduce(getitem, rest, span.meaning())
        except (KeyError, IndexError, TypeError):
            return default
        is_unlike = isinstance(default, list | dict) and not isinstance(value, type(default))
        return default if value is None or is_unlike else value

    def excerpt(self, *keys: Any) -> Verbatim:
        """An entry's value as it is written, with the comments inside it and beside it, to be put elsewhere."""
        (parent, rest), value = self._nearest(keys[:-1]), self.get(*keys)
        if rest or keys[-1] not in parent.entries:
            return Verbatim(value, " " + inline(value, False))
        entry = parent.entries[keys[-1]]
        if parent.style:
            return Verbatim(value, " " + self._parsed.text[entry.value.start : entry.value.end])
        text = self._parsed.text[entry.key_end : self._parsed.line_end(entry.value.end)].replace("\r\n", "\n")
        text = text.partition(":")[2] if parent.kind == "mapping" else text
        return Verbatim(value, re.sub(rf"\n {{0,{self._parsed.column(entry.start)}}}", "\n", text))

    def set(self, keys: Keys, value: Any) -> None:
        self.update(keys[:-1], {keys[-1]: value})

    def update(self, keys: Keys, values: Mapping[Any, Any]) -> None:
        """Set some entries of a mapping, which is made if it is not there, or some items of a list."""
        values = {key: new for key, new in values.items() if not is_same(self.get(*keys, key, default=...), meant(new))}
        if not values:
            return
        span, rest = self._nearest(keys)
        if rest or not span.is_collection:
            return self._create(keys, values)
        changes = list(self._changes(keys, span, {key: new for key, new in values.items() if key in span.entries}))
        replaced = [each for each in changes if not self._can_merge(each.entry, each.value)]
        if self._hand_over([each.entry.value for each in replaced], keeps_own=True):
            return self.update(keys, values)

        def replace_all(top: Any) -> None:
            for each in replaced:
                reduce(getitem, each.keys[:-1], top)[each.keys[-1]] = meant(each.value)

        reshaped = [each for each in changes if self._can_merge(each.entry, each.value)]
        if replaced:
            self._apply(
                [self._parsed.replacing(each.parent, each.entry, each.value) for each in replaced], (), replace_all
            )
        for each in reshaped:
            self._merge(each.keys, each.value)
        fresh = {key: value for key, value in values.items() if key not in span.entries}
        for group in [{key: value} for key, value in fresh.items()] if not keys else filter(None, [fresh]):
            self._insert(keys, group)

    def append(self, keys: Keys, items: Sequence[Any]) -> None:
        """Add items to a list, which is made if it is not there."""
        span, rest = self._nearest(keys)
        if items and (rest or span.kind != "list"):
            self._require(keys, list)
            whole = [*self.get(*keys, default=[]), *items]
            self.set(keys, Lines(whole) if keys == ("connections",) or isinstance(items, Lines) else whole)
        elif items:
            self._insert(keys, dict(enumerate(items, len(span.entries))))

    def remove(self, keys: Keys, names: Collection[Any]) -> None:
        """Take some entries out of a mapping or a list. The comments above them stay."""
        whole = self.get(*keys, default=[]) or self.get(*keys, default={})
        names = [name for name in names if name in (range(len(whole)) if isinstance(whole, list) else whole)]
        span, rest = self._nearest(keys)
        if not names:
            return
        if rest or not span.is_collection or any(name not in span.entries for name in names):
            cause = f"{'.'.join(map(str, (*keys, names[0])))} comes from an anchor, which others may share"
            raise mistake(self._place(span.start), cause, "Remove it there, in a text editor.")
        if self._hand_over([span.entries[name].value for name in names], keeps_own=False):
            return self.remove(keys, names)
        if not span.style and len(names) == len(span.entries) and keys:
            # An empty section is left as a bare key, and anything deeper as a pair of brackets.
            brackets = "" if len(keys) == 1 else " {}" if span.kind == "mapping" else " []"
            colon = self._nearest(keys[:-1])[0].entries[keys[-1]].key_end
            if isinstance(keys[-1], int):
                splices = [(colon, span.end, brackets)]
            else:
                colon = self._parsed.text.index(":", colon) + 1
                splices = [(colon, colon, brackets), *(self._parsed.whole_lines(span.entries[name]) for name in names)]
            empty = type(whole)() if brackets else None
            return self._apply(splices, keys[:-1], lambda old: old.__setitem__(keys[-1], empty))
        self._apply(
            self._parsed.removing(span, names),
            keys,
            lambda old: [old.pop(name) for name in sorted(names, reverse=True)],
        )

    def rename(self, keys: Keys, names: Mapping[str, str]) -> None:
        """Give some of a mapping's keys new names."""
        span, rest = self._nearest(keys)
        entries = {} if rest or span.kind != "mapping" else span.entries
        splices = [
            (entry.start, entry.key_end, inline(names[key], bool(span.style)))
            for key, entry in entries.items()
            if key in names
        ]

        def renamed(old: dict) -> None:
            items = [(names.get(key, key), old.pop(key)) for key in list(old)]
            old.update(items)

        if splices:
            self._apply(splices, keys, renamed)

    def detach(self, keys: Keys) -> None:
        """Let a value change alone: each anchor on the way to it, or inside it, moves to its first alias."""
        while True:
            way = [self._nearest(keys[:depth])[0] for depth in range(1, len(keys) + 1)]
            inside = () if self._nearest(keys)[1] else way[-1].walk()
            shared = {each.value for each in self._parsed.top.walk() if each.kind == "alias"}
            if (anchored := next((each for each in (*way, *inside) if each in shared), None)) is None:
                return
            alias = next(each for each in self._parsed.top.walk() if each.kind == "alias" and each.value is anchored)
            start = self._parsed.text.index(mark := f"&{anchored.anchor}", anchored.start)
            end = start + len(mark)
            unmarked = (start, end + 1, "") if self._parsed.text[end] == " " else (start - 1, end, "")
            self._splice([unmarked, (alias.start, alias.end, f"{mark} {inline(alias.meaning(), True)}")])

    def _nearest(self, keys: Keys) -> tuple[Span, Keys]:
        """The last value on the way that is written out in its own place, and the keys that are left."""
        span = self._parsed.top
        for depth, key in enumerate(keys):
            if key not in span.entries:
                return span, keys[depth:]
            span = span.entries[key].value
        return span, ()

    def _require(self, keys: Keys, kind: type) -> None:
        """What was mistyped is for the user to mend, and is not written over."""
        if not isinstance(self.get(*keys), kind | None):
            cause = f"{'.'.join(map(str, keys))} must be a {'list' if kind is list else 'mapping'}"
            raise mistake(self._place(self._nearest(keys)[0].start), cause, "Mend it in a text editor.")

    def _create(self, keys: Keys, values: Mapping[Any, Any]) -> None:
        """Set entries of a collection that is missing, empty or an alias."""
        span, rest = self._nearest(keys)
        old = self.get(*keys)
        if not rest and span.kind == "alias" and isinstance(old, dict):
            parent = self._nearest(keys[:-1])[0]
            text = f"{{<<: *{span.value.anchor}, {inline(values, True)[1:]}"
            merged = {"<<": Alias(span.value.anchor), **meant(values)}
            entry = parent.entries[keys[-1]].value
            self._apply([(entry.start, entry.end, text)], keys[:-1], lambda old: old.__setitem__(keys[-1], merged))
        elif isinstance(old, list):
            self.set(keys, [values.get(index, item) for index, item in enumerate(old)])
        else:
            self._require(keys, dict)
            is_tall = isinstance(values, Section) or keys in (("blocks",), ("scope",), ("scope", "positions"))
            self.set(keys, (Section if is_tall else dict)((old if isinstance(old, dict) else {}) | dict(values)))

    def _changes(self, keys: Keys, span: Span, values: Mapping[Any, Any]) -> Iterator[_Change]:
        """The innermost values that differ, so that one reading checks them all."""
        for key, value in values.items():
            entry, new = span.entries[key], value.value if isinstance(value, Verbatim) else value
            items = dict(enumerate(new)) if isinstance(new, list | tuple) else new
            if self._can_merge(entry, value) and list(items) == list(entry.value.entries):
                yield from self._changes((*keys, key), entry.value, items)
            elif not is_same(entry.value.meaning(), meant(value)):
                yield _Change((*keys, key), span, entry, value)

    def _can_merge(self, entry: Entry, value: Any) -> bool:
        """Whether a new collection is best written by changing the entries of the old one, which keeps its look."""
        if not entry.value.entries or "<<" in entry.value.entries:
            return False
        new = value.value if isinstance(value, Verbatim) else value
        if entry.value.kind == "list":
            is_typed_anew = isinstance(value, Verbatim) and "\n" not in self._parsed.text[entry.start : entry.value.end]
            return isinstance(new, list | tuple) and bool(new) and not is_typed_anew
        kept = [key for key in entry.value.entries if isinstance(new, Mapping) and key in new]
        return bool(kept) and kept == list(new)[: len(kept)]

    def _merge(self, keys: Keys, value: Any) -> None:
        new, old = value.value if isinstance(value, Verbatim) else value, self.get(*keys)
        if isinstance(new, Mapping):
            self.remove(keys, [key for key in old if key not in new])
            return self.update(keys, new)
        # Items that are gone take their own lines with them, so that the others keep their comments.
        gone = [index for index, item in enumerate(old) if not any(is_same(item, meant(each)) for each in new)]
        surplus = max(len(old) - len(new), 0)
        self.remove(keys, (gone + [index for index in reversed(range(len(old))) if index not in gone])[:surplus])
        self.update(keys, dict(enumerate(new[: len(old)])))
        self.append(keys, new[len(old) :])

    def _insert(self, keys: Keys, values: Mapping[Any, Any]) -> None:
        span = self._nearest(keys)[0]
        is_mapping, order = span.kind == "mapping", list(span.entries)
        count = len(order)
        if not keys and (name := next(iter(values))) in _SECTION_ORDER:
            earlier = _SECTION_ORDER[: _SECTION_ORDER.index(name)]
            first = 0 if name == "title" and not span.style else count
            count = max((number + 1 for number, key in enumerate(order) if key in earlier), default=first)
        if span.style and not order and keys in (("blocks",), ("connections",)) and not self._parsed.top.style:
            return self.set(keys, Section(values) if is_mapping else Lines(values.values()))

        def inserted(old: Any) -> None:
            if is_mapping:
                later = {key: old.pop(key) for key in order[count:]}
                old.update(meant(values) | later)
            else:
                old.extend(map(meant, values.values()))

        is_apart = not keys and next(iter(values)) in _SET_APART
        self._apply(self._parsed.inserting(span, count, values, is_apart), keys, inserted)

    def _hand_over(self, going: list[Span], keeps_own: bool) -> bool:
        """Move one anchor that is about to go to the first alias that stays. Tells whether there was such a one."""
        inside = {each for span in going for each in span.walk()}
        anchors = {each for each in inside if each.anchor and not (keeps_own and each in going)}
        for alias in self._parsed.top.walk() if anchors else ():
            if alias.kind == "alias" and alias.value in anchors and alias not in inside:
                before = self._parsed.top.meaning()
                self._splice([(alias.start, alias.end, f"&{alias.value.anchor} {inline(alias.meaning(), True)}")])
                assert is_same(before, self._parsed.top.meaning())
                return True
        return False

    def _apply(self, splices: list[Splice], keys: Keys, change: Callable[[Any], object]) -> None:
        """`change` does to the collection at `keys` what the splices are meant to do to its text."""
        expected = self._parsed.top.written()
        change(reduce(getitem, keys, expected))
        with suppress(yaml.YAMLError, RepeatedKeyError, KeyError):
            edited = self._parsed.spliced(splices)
            if is_same(edited.top.written(), expected):
                self._parsed = edited
                return
        cause = "this edit cannot be made without changing more of the file"
        raise mistake(self._place(splices[0][0]), cause, "Make it in a text editor.")

    def _splice(self, splices: list[Splice]) -> None:
        self._parsed = self._parsed.spliced(splices)

    def _place(self, position: int) -> Place:
        return Place(self.file, self._parsed.text.count("\n", 0, position) + 1)
