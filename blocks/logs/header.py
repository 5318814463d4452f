"""Finding columns by name, whatever their letter case, spacing or unit."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...common.suggest import nearest
from .errors import LogError

TIME_NAMES = ("time", "t")
# A number in brackets is an element of a vector, not a unit.
_UNIT = re.compile(r"\s*[\[(](?!\d+\])([^\[\]()]*)[\])]$")
_NAMES_LISTED = 20


def unit_of(name: str) -> str:
    """The unit that ends a name such as `Time [ms]`, or nothing."""
    match = _UNIT.search(name)
    return match[1].strip() if match else ""


def _folded(name: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold()).lstrip("%#")


def without_unit(name: str) -> str:
    return _UNIT.sub("", name)


def spellings(name: str) -> tuple[str, str, str, str]:
    """What a column answers to, from the strictest to the loosest."""
    return name, without_unit(name), _folded(name), _folded(without_unit(name))


@dataclass
class Header:
    """The names of a file's columns."""

    path: Path
    line: int | None
    names: Sequence[str]

    def time_column(self, name: str | None) -> int:
        for candidate in TIME_NAMES if name is None else [name]:
            index = self.find(candidate)
            if index is not None and (name or not self._may_be_temperature(index)):
                return index
        if name is not None:
            raise self._unknown(name)
        raise self._error(f"no column is called 'time' or 't'. Name the time column with `time`. {self._listing()}")

    def _may_be_temperature(self, index: int) -> bool:
        return self.names[index] == "T" and any("time" in name.casefold() for name in self.names)

    def value_columns(self, names: Sequence[str]) -> list[int]:
        """The columns with these names. A vector's name stands for its columns `name[0]`, `name[1]`, ..."""
        indices = []
        for name in names:
            index = self.find(name)
            found = self._elements(name) if index is None else [index]
            if not found:
                raise self._unknown(name)
            indices += found
        return indices

    @cached_property
    def _lookups(self) -> list[dict[str, list[int]]]:
        lookups: list[dict[str, list[int]]] = [{}, {}, {}, {}]
        for index, name in enumerate(self.names):
            for lookup, spelling in zip(lookups, spellings(name), strict=True):
                lookup.setdefault(spelling, []).append(index)
        return lookups

    def find(self, name: str) -> int | None:
        # A unit that is asked for is never dropped: `depth [m]` must not find `depth [ft]`.
        for lookup, spelling in zip(self._lookups, (name, name, _folded(name), _folded(name)), strict=True):
            matches = lookup.get(spelling, [])
            if len(matches) > 1:
                rivals = " or ".join(f"column {index + 1} ({self.names[index]!r})" for index in matches)
                raise self._error(f"{name!r} could mean {rivals}. Use the exact name, or rename one of them.")
            if matches:
                return matches[0]
        return None

    def _elements(self, name: str) -> list[int]:
        indices = []
        while (index := self.find(f"{name}[{len(indices)}]")) is not None:
            indices.append(index)
        return indices

    def _unknown(self, name: str) -> LogError:
        found = nearest(name, self.names, lambda each: spellings(each)[-1])
        hint = f"Did you mean {found!r}? " if found else ""
        return self._error(f"there is no column {name!r}. {hint}{self._listing()}")

    def _listing(self) -> str:
        names = [repr(name[:60]) for name in self.names if name]
        rest = f" and {len(names) - _NAMES_LISTED} more" if len(names) > _NAMES_LISTED else ""
        return f"The columns are {', '.join(names[:_NAMES_LISTED])}{rest}."

    def _error(self, message: str) -> LogError:
        return LogError(self.path, self.line, message)
