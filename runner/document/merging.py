"""A three-way merge of text, line by line."""

from difflib import SequenceMatcher
from itertools import pairwise

_Change = tuple[int, int, tuple[str, ...]]


def _changes(base: list[str], text: str) -> set[_Change]:
    lines = text.splitlines(keepends=True)
    codes = SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return {(start, end, tuple(lines[first:last])) for tag, start, end, first, last in codes if tag != "equal"}


def merged(base: str, ours: str, theirs: str) -> str | None:
    """With the changes of both, or None if they changed the same line or added lines at the same place."""
    if ours == base:
        return theirs
    lines = base.splitlines(keepends=True)
    changes = sorted(_changes(lines, ours) | _changes(lines, theirs))
    if any(later[0] < earlier[1] or later[:2] == earlier[:2] for earlier, later in pairwise(changes)):
        return None
    for start, end, new in reversed(changes):
        lines[start:end] = new
    return "".join(lines)
