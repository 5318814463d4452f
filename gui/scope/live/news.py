"""What the simulation's thread tells the window, in the order in which it happened."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....runner import Diagram, Outline, Problem, Result, Trace
from ....runner.document.editing import Files
from ....runner.scope_layout import ScopeLayout


class Source(NamedTuple):
    """A diagram that is to be read."""

    file: Path
    files: Files
    settings: Mapping[str, Any]


class Loaded(NamedTuple):
    diagram: Diagram
    outline: Outline
    layout: ScopeLayout
    source: Source


class Started(NamedTuple):
    like: Result
    """The result at t = 0, for its signals' descriptions and its provenance."""
    stop: float
    gesture: int | None
    """The drag of a slider that caused it. One drag may start many runs."""
    is_restart: bool


class Samples(NamedTuple):
    traces: dict[str, Trace]
    time: float
    is_catching_up: bool


class Tuned(NamedTuple):
    values: dict[str, Any]
    """Of every parameter."""
    tuned: dict[str, Any]
    """Those that were set in the scope."""
    change: tuple[float, str, Any] | None


class Running(NamedTuple):
    is_running: bool


class Ended(NamedTuple):
    result: Result
    """With the last samples only."""


class Mistake(NamedTuple):
    text: str
    problems: Sequence[Problem] = ()
    source: Source | None = None
    """What could not be read, if that is the trouble."""


News = Loaded | Started | Samples | Tuned | Running | Ended | Mistake
