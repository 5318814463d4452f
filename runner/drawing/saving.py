"""A picture as a file, with no display."""

from io import StringIO
from pathlib import Path

import matplotlib.style
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, Polygon

from ..files import writing
from ..results import PLOT_SUFFIXES
from ..results.plotting import for_notebook
from .shapes import CORNER_RADIUS, DOT_RADIUS, Inks, Picture

_POINTS_AN_INCH = 72
_MOST_PIXELS_A_SIDE = 8000
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "seablocks"}


def save_picture(picture: Picture, path: Path, inks: Inks) -> None:
    dpi = _POINTS_AN_INCH * min(2, _MOST_PIXELS_A_SIDE / max(picture.bounds[2:]))
    with writing(path, PLOT_SUFFIXES) as temporary, matplotlib.style.context(["default", _STYLE]):
        # With no date in it, an SVG file under version control changes only when the diagram does.
        metadata = {"Date": None} if path.suffix.lower() == ".svg" else None
        _figure(picture, inks).savefig(temporary, dpi=dpi, metadata=metadata)


def picture_figure(picture: Picture, inks: Inks) -> Figure:
    with matplotlib.style.context(["default", _STYLE]):
        return for_notebook(_figure(picture, inks))


def picture_svg(picture: Picture, inks: Inks) -> str:
    with matplotlib.style.context(["default", _STYLE]):
        _figure(picture, inks).savefig(text := StringIO(), format="svg", metadata={"Date": None})
    return text.getvalue()


def _figure(picture: Picture, inks: Inks) -> Figure:
    left, top, width, height = picture.bounds
    figure = Figure((width / _POINTS_AN_INCH, height / _POINTS_AN_INCH), facecolor=inks.paper)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, left + width), ylim=(top + height, top))
    axes.set_axis_off()
    for wire in picture.wires:
        colour = inks.of_wire(wire)
        axes.add_artist(LineCollection(wire.strokes, colors=colour, linewidths=wire.thickness, capstyle="round"))
        for mark in (*map(Polygon, wire.arrowheads), *(Circle(dot, DOT_RADIUS) for dot in wire.dots)):
            axes.add_artist(mark).set(color=colour, linewidth=0)
    for box in picture.boxes:
        fill, edge = inks.boxes[box.kind]
        style = f"round,pad=0,rounding_size={CORNER_RADIUS}"
        axes.add_artist(FancyBboxPatch((box.x, box.y), box.width, box.height, style, fc=fill, ec=edge, zorder=2.5))
    bars = [((bar.left, bar.y), (bar.right, bar.y)) for bar in picture.bars]
    axes.add_artist(LineCollection(bars, colors=inks.text, linewidths=0.8, zorder=3))
    for label in picture.labels:
        colour, weight = inks.of_label(label.style), "bold" if label.style == "title" else "normal"
        baseline = label.y + 0.33 * label.size
        axes.text(label.x, baseline, label.text, size=label.size, ha=label.align, color=colour, weight=weight)
    return figure
