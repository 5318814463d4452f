"""Mistakes in diagrams and in calls."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

MOST_SHOWN = 100


class Place(NamedTuple):
    file: Path
    line: int | None = None

    def __str__(self) -> str:
        file = self.file.relative_to(Path.cwd()) if self.file.is_relative_to(Path.cwd()) else self.file
        return str(file) if self.line is None else f"{file}:{self.line}"


class Problem(NamedTuple):
    """One mistake: where it is, its cause and, if there is one, the likely fix."""

    place: Place
    cause: str
    fix: str = ""

    def __str__(self) -> str:
        cause = self.cause if self.cause.endswith((".", "?", "\n")) else self.cause + "."
        return f"{self.place}: {cause} {self.fix}".rstrip()


class DiagramError(Exception):
    """Every mistake that was found, in `problems`. `file`, `line`, `cause` and `fix` describe the first."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems), key=lambda p: (p.place.file, p.place.line or 0, p.cause))
        (self.file, self.line), self.cause, self.fix = self.problems[0]
        super().__init__(self.problems)

    def __str__(self) -> str:
        hidden = len(self.problems) - MOST_SHOWN
        return "\n".join([*map(str, self.problems[:MOST_SHOWN]), *[f"... and {hidden} more."] * (hidden > 0)])


def mistake(place: Place, cause: str, fix: str = "") -> DiagramError:
    return DiagramError([Problem(place, cause, fix)])


class AlreadyReported(Exception):
    """A name leads into a block that has a mistake of its own."""


@contextmanager
def gathering(problems: list[Problem]) -> Iterator[None]:
    """Add any mistakes to a list and carry on, so that one pass finds them all."""
    try:
        yield
    except AlreadyReported:
        pass
    except DiagramError as error:
        problems += error.problems


class UsageError(ValueError):
    """A user's mistake that has no place in a file."""


def expect(value: object, kinds: Any, name: str, wanted: str) -> None:
    """Refuse an argument of the wrong type, before it fails somewhere deeper."""
    if not isinstance(value, kinds):
        raise UsageError(f"`{name}` must be {wanted}, not {value!r:.60}.")
