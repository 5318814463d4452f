"""What a picture is made of. Lengths are in pixels, with y downwards."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..document.level import Link

Point = tuple[float, float]
Kind = Literal["block", "source", "subsystem", "port", "state", "faulty"]
Style = Literal["title", "face", "note", "mistake"]

GRID = 8
"""Blocks, ports and wires lie on multiples of this."""
CORNER_RADIUS = 5
DOT_RADIUS = 2.8


class Inks(NamedTuple):
    paper: str
    text: str
    faint: str
    wire: str
    boxes: dict[Kind, tuple[str, str]]
    """The fill and the edge."""

    def of_label(self, style: "Style") -> str:
        return self.boxes["faulty"][1] if style == "mistake" else self.faint if style == "note" else self.text

    def of_wire(self, wire: "Wire") -> str:
        return self.boxes["faulty"][1] if wire.is_faulty else self.wire


LIGHT_INKS = Inks(
    "#FFFFFF",
    "#1C2530",
    "#5D6B7A",
    "#566473",
    {
        "block": ("#F5F7FA", "#94A1AF"),
        "source": ("#E9F6F1", "#4FA88C"),
        "subsystem": ("#E6F1FA", "#3D8BC0"),
        "port": ("#FDF4E1", "#CC9A33"),
        "state": ("#F3EEFA", "#8A6BBE"),
        "faulty": ("#FCEBE4", "#C4420A"),
    },
)
DARK_INKS = Inks(
    "#14191F",
    "#E3E8EE",
    "#97A4B2",
    "#8D9BAA",
    {
        "block": ("#222A34", "#5A6877"),
        "source": ("#17302B", "#3B9279"),
        "subsystem": ("#182D3F", "#4A98CC"),
        "port": ("#332B18", "#B58A2E"),
        "state": ("#2A2340", "#9C82CF"),
        "faulty": ("#3D2219", "#FF8A5C"),
    },
)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    kind: Kind
    name: str


class Label(NamedTuple):
    x: float
    y: float
    """Of its middle."""
    text: str
    size: int
    owner: str
    """The box that it moves with."""
    align: Literal["left", "center", "right"] = "center"
    style: Style = "note"


class Bar(NamedTuple):
    """The line of a fraction."""

    left: float
    right: float
    y: float
    owner: str


class Socket(NamedTuple):
    """A port, by the name of its box and its own."""

    owner: str
    port: str
    is_input: bool


@dataclass
class Wire:
    """The lines that carry one signal."""

    signal: str
    thickness: float
    source: str
    links: list[Link] = field(default_factory=list)
    lines: list[tuple[Point, Point]] = field(default_factory=list)
    """Level or upright, each running right or down."""
    strokes: list[list[Point]] = field(default_factory=list)
    """The lines as they are painted, with a bridge over each wire that they cross."""
    dots: list[Point] = field(default_factory=list)
    arrowheads: list[tuple[Point, Point, Point]] = field(default_factory=list)

    @property
    def owners(self) -> set[str]:
        """The boxes that it touches."""
        return {self.source, *(link.target for link in self.links)}

    @property
    def is_faulty(self) -> bool:
        return any(link.is_faulty for link in self.links)


@dataclass
class Picture:
    bounds: tuple[float, float, float, float] = 0, 0, 320, 160
    """Left, top, width and height."""
    boxes: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    wires: list[Wire] = field(default_factory=list)
    sockets: dict[Socket, Point] = field(default_factory=dict)
    routes: dict[Link, list[Point]] = field(default_factory=dict)
    positions: dict[str, Point] = field(default_factory=dict)
    """Of the boxes, as a file would store them."""
