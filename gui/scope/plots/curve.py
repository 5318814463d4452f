"""A line on a plot."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from ....runner.results import as_drawn, column_extents
from ...theme import Theme
from ...widgets import pen, polygon
from ..data.line import Line
from ..strokes import Stroke, stroke_for
from ..view import Look

_MOST_SMOOTH_PIXELS = 12_000
"""A line that climbs and falls further than this is a blur, which a thin and jagged pen draws many times faster."""
_FURTHEST = 1e15


class Curve(pg.PlotCurveItem):
    def __init__(self) -> None:
        super().__init__(connect="finite")
        self.extent: tuple[float, float] | None = None
        self._shown: tuple = ()
        self.stroke = Stroke(QColor())
        self._travel, self._is_blur = 0.0, False
        self._points = np.empty(0), np.empty(0), None
        self._scale = 1.0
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
        is_dense = len(line.between(*span)[0]) > 2 * pixels and np.diff(time).max() < 2 * (span[1] - span[0]) / pixels
        x, y, is_alone = as_drawn(time, values, line.held and not is_dense)
        self.show_points(x, y, is_alone)
        if len(x) and (x[-1] < span[0] or x[0] > span[1]):
            self.extent = None

    def show_points(self, x: np.ndarray, y: np.ndarray, is_alone: np.ndarray | None = None) -> None:
        known = y[np.isfinite(y)]
        self.extent = (float(known.min()), float(known.max())) if len(known) else None
        with np.errstate(over="ignore"):
            self._travel = float(np.abs(np.diff(known)).sum())
        self._points = x, y, is_alone
        self._set_points()

    def set_scale(self, scale: float) -> None:
        """Huge and tiny values are drawn in units of this, since Qt paints nothing under an extreme transform."""
        if scale != self._scale:
            self._scale = scale
            self._set_points()

    def _set_points(self) -> None:
        x, y, is_alone = self._points
        with np.errstate(over="ignore"):
            y = np.clip(y / self._scale, -_FURTHEST, _FURTHEST)
        if is_alone is not None and (self._dots.size() or is_alone.any()):
            self._dots = polygon(x[is_alone], y[is_alone])
        self.setData(x, y, connect="finite", skipFiniteCheck=bool(np.isfinite(x).all() and np.isfinite(y).all()))

    def set_look(self, look: Look, colour: QColor, theme: Theme, pixels_a_unit: float) -> None:
        stroke = stroke_for(look, colour, theme)
        is_blur = self._travel * pixels_a_unit > _MOST_SMOOTH_PIXELS
        self._is_blur = is_blur and bool(self._shown) and stroke.dashes == Qt.PenStyle.SolidLine
        if is_blur:
            stroke = stroke._replace(is_bold=False, is_smooth=False)
        if stroke != self.stroke:
            self.stroke = stroke
            self.setZValue(look == "present")
            self.update()

    def boundingRect(self) -> QRectF:
        """The whole plot, which spares pyqtgraph a search through the points for every frame."""
        box = self.getViewBox()
        return box.viewRect() if isinstance(box, pg.ViewBox) else QRectF()

    def paint(self, p: QPainter, opt: Any, widget: Any) -> None:
        self._paint_columns(p) if self._is_blur else self.stroke.draw(p, self.getPath())
        if self._dots.size():
            p.setRenderHint(QPainter.RenderHint.Antialiasing)
            dot = pen(self.stroke.colour, 4 * p.device().devicePixelRatioF())
            dot.setCapStyle(Qt.PenCapStyle.RoundCap)
            p.setPen(dot)
            p.drawPoints(self._dots)

    def _paint_columns(self, painter: QPainter) -> None:
        """An upright line in each column of pixels, since a zigzag that dense would show beats that are not there."""
        x, y, device = self.xData, self.yData, painter.device()
        assert x is not None and y is not None
        ratio, to = device.devicePixelRatioF(), painter.transform()
        count, height = round(device.width() * ratio), device.height()
        low, high = column_extents(
            (x * to.m11() + to.dx()) * ratio, np.clip(y * to.m22() + to.dy(), -height, 2 * height), count
        )
        columns = np.flatnonzero(np.isfinite(low))
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(columns))
        across = (columns + 0.5) / ratio
        lines.ndarray()[:] = np.column_stack([across, low[columns], across, high[columns] + 0.5])
        painter.save()
        painter.setTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(pen(self.stroke.colour))
        arguments: Any = lines.drawargs()
        painter.drawLines(*arguments)
        painter.restore()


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
