"""Finding columns by position, or by name whatever their letter case, spacing or unit."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import TypeAlias

from ...common.suggest import nearest
from .errors import LogError

Column: TypeAlias = str | int
TIME_NAMES = ("time", "t")
# A number in brackets is an element of a vector, not a unit.
_UNIT = re.compile(r"\s*[\[(](?!\d+\])([^\[\]()]*)[\])]$")
_NAMES_LISTED = 40


def unit_of(name: str) -> str:
    """The unit that ends a name such as `Time [ms]`, or nothing."""
    return match[1].strip() if (match := _UNIT.search(name)) else ""


def without_unit(name: str) -> str:
    return _UNIT.sub("", name)


def _folded(name: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold()).lstrip("%#")


def loosest(name: str) -> str:
    return _folded(without_unit(name))


@dataclass
class Header:
    """The names of a file's columns. A column with no name has an empty one."""

    path: Path
    line: int | None
    names: Sequence[str]
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def default_time(self) -> int | None:
        index = next((index for name in TIME_NAMES if (index := self._named(name)) is not None), None)
        may_be_temperature = index is not None and self.names[index] == "T" and "time" in " ".join(self.names).lower()
        return None if may_be_temperature else index

    def find(self, column: Column) -> list[int]:
        """A column's index, or those of a vector's `name[0]`, `name[1]`, ... or of its `name.x`, `name.y`, `name.z`."""
        if isinstance(column, str) and (index := self._named(column)) is not None:
            return [index]
        if group := self.groups.get(str(column).lower()):
            return [self.names.index(name) for name in group]
        if str(column).isdecimal():
            return [int(column)] if int(column) < len(self.names) else []
        elements = takewhile(lambda index: index is not None, (self._named(f"{column}[{n}]") for n in count()))
        *axes, scalar = (self._named(f"{column}.{axis}") for axis in "xyzw")
        # A quaternion's parts must be named one by one, since their order is a matter of convention.
        return [index for index in (elements if None in axes or scalar is not None else axes) if index is not None]

    def require(self, column: Column) -> list[int]:
        if found := self.find(column):
            return found
        similar = nearest(str(column), (re.sub(r"\[\d+\]$", "", name) for name in (*self.names, *self.groups)), loosest)
        raise self.error(f"there is no column {column!r}. {f'Did you mean {similar!r}? ' if similar else ''}")

    def error(self, message: str) -> LogError:
        """The message, followed by the columns that there are."""
        if not (names := [repr(name[:60]) for name in self.names if name]):
            listing = f"have no names: add a row of names, or give their positions, from 0 to {len(self.names) - 1}"
        else:
            rest = f" and {len(names) - _NAMES_LISTED} more" if len(names) > _NAMES_LISTED else ""
            listing = f"are {', '.join(names[:_NAMES_LISTED])}{rest}"
        return LogError(self.path, self.line, f"{message}The columns {listing}.")

    @cached_property
    def _lookups(self) -> list[dict[str, list[int]]]:
        """What each column answers to, from the strictest spelling to the loosest."""
        lookups: list[dict[str, list[int]]] = [{}, {}, {}, {}]
        for index, name in enumerate(self.names):
            for lookup, spelling in zip(lookups, (name, without_unit(name), _folded(name), loosest(name)), strict=True):
                lookup.setdefault(spelling, []).append(index)
        return lookups

    def _named(self, name: str) -> int | None:
        # A unit that is asked for is never dropped: `depth [m]` must not find `depth [ft]`.
        for lookup, spelling in zip(self._lookups, (name, name, _folded(name), _folded(name)), strict=True):
            if len(matches := lookup.get(spelling, [])) > 1:
                rivals = " or ".join(f"position {index} ({self.names[index]!r})" for index in matches)
                raise LogError(self.path, self.line, f"{name!r} could mean {rivals}. Give the exact name or position.")
            if matches:
                return matches[0]
        return None
