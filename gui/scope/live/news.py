"""What the simulation's thread tells the window, in the order in which it happened."""

from pathlib import Path
from typing import Any, NamedTuple

from ....runner import Diagram, Outline, Result, Trace
from ....runner.scope_layout import ScopeLayout


class Loaded(NamedTuple):
    diagram: Diagram
    outline: Outline
    layout: ScopeLayout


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
    files: list[Path]
    is_in_files: bool


News = Loaded | Started | Samples | Tuned | Running | Ended | Mistake
