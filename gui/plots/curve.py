"""A line on a plot."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from ...runner.results import as_drawn
from ..data.line import Line
from ..theme import Theme
from ..view import Look
from ..widgets import pen, polygon

_DASHES = (Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine, Qt.PenStyle.DashDotDotLine)
_THICKNESS = 1.6
_MOST_SMOOTH_PIXELS = 12_000
"""A line that climbs and falls further than this is a blur, which a thin and jagged pen draws many times faster."""


def styled(look: Look, colour: QColor, theme: Theme) -> tuple[QColor, float, Qt.PenStyle]:
    if isinstance(look, int):
        return theme.faded(colour, 0.85), 1.0, _DASHES[look % len(_DASHES)]
    strength = {"present": 1.0, "previous": 0.33, "edge": 0.4}[look]
    return theme.faded(colour, strength), 1.0 if look == "edge" else _THICKNESS, Qt.PenStyle.SolidLine


class Curve(pg.PlotCurveItem):
    def __init__(self) -> None:
        super().__init__(connect="finite")
        self.extent: tuple[float, float] | None = None
        self._shown: tuple = ()
        self._style: tuple = ()
        self._travel = 0.0
        self._dots = polygon(np.empty(0), np.empty(0))

    def show_line(self, line: Line, until: float, span: tuple[float, float], pixels: int) -> None:
        """`until` is the end of the run, up to which a held value lasts."""
        if self._shown == (shown := (line, len(line), until, span, pixels)):
            return
        self._shown = shown
        time, values = line.thinned(*span, pixels)
        if not np.isnan(line.before) and (not len(time) or time[0] == line.time[0] > 0):
            time, values = np.append(0.0, time), np.append(line.before, values)
        if line.held and len(time) and time[-1] < min(until, span[1]):
            time, values = np.append(time, until), np.append(values, values[-1])
        # Stairs narrower than a pixel cannot be seen, and would double the work.
        is_dense = len(time) > pixels / 2 and np.diff(time).max() < 2 * (span[1] - span[0]) / pixels
        x, y, is_alone = as_drawn(time, values, line.held and not is_dense)
        self.show_points(x, y, is_alone)
        if len(x) and (x[-1] < span[0] or x[0] > span[1]):
            self.extent = None

    def show_points(self, x: np.ndarray, y: np.ndarray, is_alone: np.ndarray | None = None) -> None:
        known = y[np.isfinite(y)]
        self.extent = (float(known.min()), float(known.max())) if len(known) else None
        self._travel = float(np.abs(np.diff(known)).sum())
        if is_alone is not None and (self._dots.size() or is_alone.any()):
            self._dots = polygon(x[is_alone], y[is_alone])
        self.setData(x, y, connect="finite", skipFiniteCheck=len(known) == len(y) and bool(np.isfinite(x).all()))

    def set_look(self, look: Look, colour: QColor, theme: Theme, pixels_a_unit: float, ratio: float) -> None:
        """`ratio` is the screen's pixels to one of Qt's."""
        is_smooth = bool(self._travel * pixels_a_unit < _MOST_SMOOTH_PIXELS)
        if self._style != (style := (look, colour, theme, is_smooth, ratio)):
            self._style = style
            colour, width, dashes = styled(look, colour, theme)
            self.setPen(pen(colour, width * ratio, dashes) if is_smooth else pen(colour))
            self.setSegmentedLineMode("on" if is_smooth and dashes == Qt.PenStyle.SolidLine else "off")
            self.opts["antialias"] = is_smooth
            self.setZValue(look == "present")

    def paint(self, p: QPainter, opt: Any, widget: Any) -> None:
        super().paint(p, opt, widget)
        if self._dots.size():
            dot = pen(self.opts["pen"].color(), 4 * p.device().devicePixelRatioF())
            dot.setCapStyle(Qt.PenCapStyle.RoundCap)
            p.setPen(dot)
            p.drawPoints(self._dots)


class Curves:
    """The curves of one plot, made and removed as each frame asks for them."""

    def __init__(self, box: pg.ViewBox) -> None:
        self._box = box
        self._unused: dict[Any, Curve] = {}
        self.by_key: dict[Any, Curve] = {}

    def __enter__(self) -> "Curves":
        self._unused, self.by_key = self.by_key, {}
        return self

    def __getitem__(self, key: Any) -> Curve:
        curve = self._unused.pop(key, None)
        if curve is None:
            curve = Curve()
            self._box.addItem(curve, ignoreBounds=True)
        self.by_key[key] = curve
        return curve

    def __exit__(self, *_: object) -> None:
        while self._unused:
            self._box.removeItem(self._unused.popitem()[1])
