"""The axes of one plot over time, and what is drawn in them."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from ...widgets import pen
from ..data.line import Line
from ..view import View
from .curve import Curve, Curves
from .plain import colour_plot, plain_plot, settle_transforms

_AXIS_WIDTH = 58
_PADDING = 0.08
_MOST_MARKED = 200
_PLAIN_DECADES = 6


class _Axis(pg.AxisItem):
    """pyqtgraph's labels have six digits, and so are all alike in a close zoom."""

    def __init__(self, side: str, suffix: str = "") -> None:
        super().__init__(side)
        self._suffix = suffix
        self.unit, self.states = 1.0, ()
        """What one step of the axis stands for, and the names to put in place of whole numbers."""

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Any:
        if not self.states:
            return super().tickValues(minVal, maxVal, size)
        stride = math.ceil(13 * (maxVal - minVal) / max(size, 1))
        return [(1, [number for number in range(0, len(self.states), stride or 1) if minVal <= number <= maxVal])]

    def tickStrings(self, values: Any, scale: float, spacing: float) -> list[str]:
        if self.states:
            return [self.states[int(value)] for value in values]
        digits = 4 if spacing * self.unit >= 1e7 else 13
        return [f"{round(value / spacing) * spacing * self.unit + 0.0:.{digits}g}{self._suffix}" for value in values]


class _Box(pg.ViewBox):
    """The mouse moves time. On the value axis, or with Ctrl held, it moves the values. Shift draws a box."""

    def _axis(self, event: Any, axis: int | None) -> int:
        return int(bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)) if axis is None else axis

    def showAxRect(self, ax: QRectF, **kwargs: Any) -> None:
        super().showAxRect(ax, padding=0)

    def wheelEvent(self, ev: Any, axis: int | None = None) -> None:
        super().wheelEvent(ev, self._axis(ev, axis))

    def mouseDragEvent(self, ev: Any, axis: int | None = None) -> None:
        if ev.isStart():
            is_box = axis is None and ev.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.setMouseMode(self.RectMode if is_box else self.PanMode)
        super().mouseDragEvent(ev, None if self.state["mouseMode"] == self.RectMode else self._axis(ev, axis))


class Canvas(pg.PlotWidget):
    def __init__(self, view: View) -> None:
        self.box = _Box(enableMenu=False)
        self._values = _Axis("left")
        super().__init__(viewBox=self.box, axisItems={"bottom": _Axis("bottom", " s"), "left": self._values})
        self._view, self.curves = view, Curves(self.box)
        self.fits_values, self.is_top = True, False
        self._bands: dict[tuple[Curve, Curve], pg.FillBetweenItem] = {}
        self._marked: tuple = ()
        plain_plot(self).layout.setContentsMargins(0, 5, 12, 2)
        self.getAxis("left").setWidth(_AXIS_WIDTH)
        self.getAxis("left").setTickDensity(1.25)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.box.disableAutoRange()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.box.sigRangeChangedManually.connect(self._moved_by_hand)
        self.box.sigResized.connect(view.touch)
        self.cursors = [pg.InfiniteLine(movable=True, label=name, labelOpts={"position": 0.9}) for name in "AB"]
        for cursor in self.cursors:
            cursor.setZValue(2)
            cursor.setCursor(Qt.CursorShape.SizeHorCursor)
            cursor.sigDragged.connect(self._cursor_dragged)
            self.box.addItem(cursor, ignoreBounds=True)
        view.theme_changed.connect(self._colour)
        self._colour()

    @property
    def axis_width(self) -> int:
        """The room that the value axis needs, in coarse steps so that it seldom changes."""
        axis = self.getAxis("left")
        (spacing, ticks), *_ = axis.tickValues(*self.box.viewRange()[1], max(self.box.height(), 1)) or [(1, [])]
        needed = max(map(self.fontMetrics().horizontalAdvance, axis.tickStrings(ticks, 1, spacing)), default=0) + 8
        return _AXIS_WIDTH + max(math.ceil((needed - _AXIS_WIDTH) / 24), 0) * 24

    @property
    def limits(self) -> tuple[float, float]:
        low, high = self.box.viewRange()[1]
        return low * self._values.unit, high * self._values.unit

    def set_limits(self, low: float, high: float) -> None:
        self.fits_values = False
        self._set_ranges(low, high)
        self._view.touch()

    def show_time_axis(self, shown: bool) -> None:
        self.getAxis("bottom").setStyle(showValues=shown)

    def show_lines(self, names: list[str]) -> None:
        view, looks, bands, lines = self._view, [], {}, []
        with self.curves as curves:
            for number, name in enumerate(names):
                edges = []
                for key, look, line, until, shade in view.versions(name):
                    curve, colour = curves[name, key], view.theme.line(number + shade * len(names))
                    curve.show_line(line, until, view.span, max(int(self.box.width()), 50))
                    looks.append((curve, look, colour))
                    lines.append(line)
                    edges += [(curve, colour)] * (look == "edge")
                bands |= {(low, high): colour for (low, colour), (high, _) in zip(edges[::2], edges[1::2], strict=True)}
        self._show_bands(bands)
        states = lines[0].states if len({line.states for line in lines}) == 1 else ()
        if states != self._values.states:
            self._values.states, self._values.picture = states, None
        low, high = (self._fitting(lines) if self.fits_values else None) or self.limits
        self._set_ranges(low, high)
        for curve, look, colour in looks:
            curve.set_scale(self._values.unit)
            curve.set_look(look, colour, view.theme, self.box.height() / (high - low))
        self._place_marks()
        settle_transforms(self)

    def _show_bands(self, wanted: dict[tuple[Curve, Curve], QColor]) -> None:
        for edges in self._bands.keys() - wanted.keys():
            self.box.removeItem(self._bands.pop(edges))
        for edges, colour in wanted.items():
            if edges not in self._bands:
                self._bands[edges] = pg.FillBetweenItem(*edges)
                self.box.addItem(self._bands[edges], ignoreBounds=True)
            self._bands[edges].setBrush(QColor(colour.red(), colour.green(), colour.blue(), 45))

    def _fitting(self, lines: Sequence[Line]) -> tuple[float, float] | None:
        if self._values.states:
            return -0.5, len(self._values.states) - 0.5
        if not (extents := [curve.extent for curve in self.curves.by_key.values() if curve.extent]):
            return None
        low, high = min(each[0] for each in extents), max(each[1] for each in extents)
        # A constant, or one that differs only by rounding, would leave no range to draw in.
        rounding = max(1e-100, *(line.rounding for line in lines)) if high - low < 1e-3 else 0
        is_flat = high - low <= max(1e-10 * abs(high), rounding)
        padding = (abs(high) * 0.1 if abs(high) > rounding else 1.0) if is_flat else (high - low) * _PADDING
        return low - padding, high + padding

    def _set_ranges(self, low: float, high: float) -> None:
        decades = math.floor(math.log10(max(high - low, 1e-300)))
        unit = 10.0**decades if abs(decades) > _PLAIN_DECADES else 1.0
        if unit != self._values.unit or [list(self._view.span), [low / unit, high / unit]] != self.box.viewRange():
            self._values.unit, self._values.picture = unit, None
            self.box.setRange(xRange=self._view.span, yRange=(low / unit, high / unit), padding=0)

    def _place_marks(self) -> None:
        view = self._view
        for number, cursor in enumerate(self.cursors):
            cursor.setVisible(bool(view.cursors))
            cursor.label.setVisible(self.is_top)
            if view.cursors:
                cursor.setPos(view.cursors[number])
        if self._marked != (marked := (view.pointed, len(view.session.current.provenance.changes))):
            self._marked = marked
            self.viewport().update()

    def _colour(self) -> None:
        theme = self._view.theme
        colour_plot(self, theme)
        for cursor in self.cursors:
            cursor.setPen(pen(theme.inks.text, 1, Qt.PenStyle.DashLine))
            cursor.setHoverPen(pen(theme.accent, 2))
            cursor.label.setColor(theme.inks.text)

    def _moved_by_hand(self, axes: list[bool]) -> None:
        self.fits_values &= not axes[1]
        if axes[0]:
            self._view.set_span(*self.box.viewRange()[0])
        self._view.touch()

    def _cursor_dragged(self, cursor: pg.InfiniteLine) -> None:
        self._view.cursors[self.cursors.index(cursor)] = float(cursor.getXPos())
        self._view.touch()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        """The time under the mouse, and the times at which parameters were changed."""
        view, area = self._view, self.box.sceneBoundingRect()
        painter.setClipRect(area)

        def upright(time: float) -> float:
            x = self.box.mapViewToScene(QPointF(time, 0)).x()
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            return x

        if view.pointed is not None:
            painter.setPen(pen(view.theme.faded(view.theme.inks.faint, 0.7)))
            upright(view.pointed)
        painter.setPen(pen(view.theme.inks.faint, 1, Qt.PenStyle.DotLine))
        (start, end), later, labelled = view.span, float("inf"), float("inf")
        for time, name, value in reversed(view.session.current.provenance.changes[-_MOST_MARKED:]):
            # A drag makes many changes, of which the last is marked.
            if start <= time <= end and later - time > (end - start) / 40:
                x, text = upright(time) + 4, f"{name} = {value}"[:40]
                if self.is_top and x + painter.fontMetrics().horizontalAdvance(text) < labelled:
                    painter.drawText(QPointF(x, area.bottom() - 5), text)
                    labelled = x
            later = time

    def mouseMoveEvent(self, ev: QMouseEvent) -> None:
        super().mouseMoveEvent(ev)
        point = self.mapToScene(ev.position().toPoint())
        is_inside = self.box.sceneBoundingRect().contains(point)
        self._view.pointed = self.box.mapSceneToView(point).x() if is_inside else None
        self._view.touch()

    def leaveEvent(self, ev: QEvent) -> None:
        super().leaveEvent(ev)
        self._view.pointed = None
        self._view.touch()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fits_values = True
        self._view.fit()
