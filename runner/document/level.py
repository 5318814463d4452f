"""One level of a diagram as it is written, mistakes and all: what is drawn, and what the editor works on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...blocks import Block, Port
from ..errors import Problem

Role = Literal["block", "subsystem", "input", "output", "missing"]
"""A missing block is one that a wire names, and that is not there."""
Position = tuple[float, float]

OUTPUT_PREFIX = "outputs."
"""Before the name of a subsystem's output, which a block in it may have too."""


class Link(NamedTuple):
    """From one output to one input. A port is "" where a faulty wire does not say which it means."""

    source: str
    output: str
    target: str
    input: str
    subscript: str = ""
    """Such as "[2]"."""
    written_at: tuple[int, int] | None = None
    """Which item of `connections` makes it, and which of that item's targets."""
    is_faulty: bool = False


class Outlet(NamedTuple):
    """What is known of an output."""

    signal: str
    """Its name in results."""
    port: Port = Port()
    shape: tuple[int, ...] | None = None
    """None until the diagram has been checked."""
    rate: str = ""
    """Empty unless the signal is sampled."""


@dataclass
class Element:
    """A block, a subsystem or one of the level's own ports."""

    name: str
    role: Role
    type: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    """Its keys, as they are written."""
    inputs: dict[str, Port] = field(default_factory=dict)
    outputs: dict[str, Outlet] = field(default_factory=dict)
    kind: "type[Block] | None" = None
    block: Block | None = None
    """With its parameters computed, if they have no mistake."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """The parameters of a subsystem's file."""
    copies: int | None = None
    rate: str = ""
    line: int | None = None
    mistakes: list[Problem] = field(default_factory=list)


@dataclass
class Level:
    path: str
    """Of the subsystem, or "" for the diagram itself."""
    file: Path
    elements: dict[str, Element] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    positions: dict[str, Position] = field(default_factory=dict)
    uses: list[tuple[Path, str]] = field(default_factory=list)
    """Each file further out that can name what is in this one, with the path by which it does."""
    outer_levels: "Callable[[], Iterable[tuple[Level, str]]]" = tuple
    """Gives each level that has this file as a block, with that block's name."""
    tree: dict[str, Any] = field(default_factory=dict)
    """The file's sections."""
    own_types: dict[str, type[Block]] = field(default_factory=dict)

    def path_of(self, name: str) -> str:
        return f"{self.path}.{name}" if self.path else name

    def driver_of(self, target: str, port: str) -> list[Link]:
        return [link for link in self.links if (link.target, link.input) == (target, port)]
