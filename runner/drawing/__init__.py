"""A diagram as a picture, laid out from left to right. The scope and `seablocks draw` paint the same shapes."""

from .picture import draw
from .shapes import CORNER_RADIUS, DARK_INKS, DOT_RADIUS, LIGHT_INKS, Box, Inks, Label, Picture, Wire

__all__ = ["CORNER_RADIUS", "DARK_INKS", "DOT_RADIUS", "LIGHT_INKS", "Box", "Inks", "Label", "Picture", "Wire", "draw"]
