"""What a picture is made of. Lengths are in pixels, with y downwards."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Point = tuple[float, float]
Kind = Literal["block", "source", "subsystem", "port"]

CORNER_RADIUS = 5
DOT_RADIUS = 2.8


class Inks(NamedTuple):
    paper: str
    text: str
    faint: str
    wire: str
    boxes: dict[Kind, tuple[str, str]]
    """The fill and the edge."""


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
    align: Literal["left", "center", "right"] = "center"
    is_title: bool = False


@dataclass
class Wire:
    """The lines that carry one signal."""

    signal: str
    thickness: float
    lines: list[tuple[Point, Point]] = field(default_factory=list)
    dots: list[Point] = field(default_factory=list)
    arrowheads: list[tuple[Point, Point, Point]] = field(default_factory=list)


class Picture(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    labels: list[Label]
    wires: list[Wire]
