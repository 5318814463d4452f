"""A diagram as a picture, laid out from left to right. The window and `seablocks draw` paint the same shapes."""

from .detours import elbow
from .picture import draw, draw_chart, draw_inside
from .shapes import CORNER_RADIUS, DARK_INKS, DOT_RADIUS, GRID, LIGHT_INKS, Box, Inks, Label, Picture, Socket, Wire
from .sketch import Sketch

__all__ = [
    "CORNER_RADIUS",
    "DARK_INKS",
    "DOT_RADIUS",
    "GRID",
    "LIGHT_INKS",
    "Box",
    "Inks",
    "Label",
    "Picture",
    "Sketch",
    "Socket",
    "Wire",
    "draw",
    "draw_chart",
    "draw_inside",
    "elbow",
]
