"""One line against another: as a rule, a map of the vehicle's way."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy

from ...widgets import button, label, pen, polygon, row
from ..data.paths import Paths, point_of, rotation_of
from ..dragging import DropTarget
from ..plots.curve import Curves
from ..plots.plain import colour_plot, plain_plot, settle_transforms
from ..view import View

_POINTER = np.array([[10, -6, -3, -6], [0, 6, 0, -6]])


class _Map(pg.PlotWidget):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view, self.fits = view, True
        self.marks: list[tuple[QPointF, float | None, QColor]] = []
        """Where each track is at the time cursor, and which way it faces if that is known."""
        self.box = plain_plot(self).getViewBox()
        self.box.disableAutoRange()
        self.box.sigRangeChangedManually.connect(lambda: setattr(self, "fits", False))
        self.box.sigResized.connect(view.touch)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.setClipRect(self.box.sceneBoundingRect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(self._view.theme.inks.paper))
        for point, heading, colour in reversed(self.marks):
            centre = self.box.mapViewToScene(point)
            painter.setBrush(colour)
            if heading is None:
                painter.drawEllipse(centre, 4.5, 4.5)
            else:
                sin, cos = np.sin(heading), np.cos(heading)
                painter.drawPolygon(polygon(*np.array([[sin, cos], [-cos, sin]]) @ _POINTER).translated(centre))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fits = True
        self._view.touch()


class Track(DropTarget):
    remarked = Signal(str)

    def __init__(self, view: View) -> None:
        self.map, self._key = _Map(view), label()
        clear = button("Clear", "Remove every track", lambda: self.set_pairs([]))
        super().__init__(view, row(self._key, clear, margins=(8, 0, 4, 0)), self.map)
        self.pairs: list[tuple[str, str]] = []
        self.curves, self._paths, self._titles = Curves(self.map.box), Paths(), None
        self._key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._key.setWordWrap(True)
        self.dropped.connect(self.add)
        view.theme_changed.connect(lambda: colour_plot(self.map, view.theme))
        colour_plot(self.map, view.theme)

    def set_pairs(self, pairs: list[tuple[str, str]]) -> None:
        self.pairs, self.map.fits = list(pairs), True
        self._view.touch()

    def add(self, signals: list[str]) -> None:
        """The first two lines of some signals, as x and y. North is always up."""
        run = self._view.session.current
        names = [name for signal in signals for name in run.expand(signal)][:2]
        if len(names) < 2:
            self.remarked.emit("A track needs a vector or two signals. Select x, then y with Ctrl held.")
            return
        x, y = names[::-1] if run.lines(names[0])[0].component == "north" else names
        self.set_pairs(list(dict.fromkeys([*self.pairs, (x, y)])))

    def refresh(self) -> None:
        view, session = self._view, self._view.session
        self._paths.next_frame()
        self.map.marks, corners, rounding = [], [], np.zeros(2)
        with self.curves as curves:
            for number, pair in enumerate(self.pairs):
                colour = view.theme.line(number)
                for run in (*session.compared, session.current):
                    if len(lines := [*run.lines(pair[0]), *run.lines(pair[1])]) != 2:
                        continue
                    points, curve = self._paths.get(lines, run.end)[1], curves[pair, view.look(run)]
                    curve.show_points(*points.T)
                    rounding = np.maximum(rounding, [line.rounding for line in lines])
                    known = points[np.isfinite(points).all(axis=1)]
                    corners += [known.min(axis=0), known.max(axis=0)] if len(known) else []
                    height = self.map.box.height() / max(np.ptp(self.map.box.viewRange()[1]), 1e-300)
                    curve.set_look(view.look(run), colour, view.theme, height)
                    curve.setZValue((run is session.current) - number / 100)
                    if run is session.current and (np.abs(here := point_of(lines, view.moment)) < 1e100).all():
                        self.map.marks.append((QPointF(*here), self._heading(pair), colour))
        self._name_axes()
        if self.map.fits and corners:
            low, high = np.min(corners, axis=0), np.max(corners, axis=0)
            size = np.where(high - low > np.maximum(rounding, 1e-13 * np.abs(high)), high - low, 0)
            margin = 0.08 * size + (0.02 * size.max() or 1)
            self.map.box.setRange(QRectF(*(low - margin), *(high - low + 2 * margin)), padding=0)
        settle_transforms(self.map)
        self.map.viewport().update()

    def _heading(self, pair: tuple[str, str]) -> float | None:
        session = self._view.session
        vehicle = session.layout.vehicle
        if not vehicle or not vehicle.attitude or session.current.expand(vehicle.position)[1::-1] != list(pair):
            return None
        north, east, _ = rotation_of(point_of(session.current.lines(vehicle.attitude), self._view.moment))[:, 0]
        return float(np.arctan2(east, north))

    def _name_axes(self) -> None:
        run, theme = self._view.session.current, self._view.theme
        pairs = [[line for name in pair for line in run.lines(name)] for pair in self.pairs]
        first = next((lines for lines in pairs if len(lines) == 2), [])
        names = [line.component if line.component.isalpha() else line.label for line in first]
        titles = [name + (f" [{line.unit}]" if line.unit else "") for name, line in zip(names, first, strict=True)]
        if self._titles == (titles, self.pairs, theme):
            return
        self._titles = titles, self.pairs, theme
        for side, title in zip(("bottom", "left"), titles or ("Drop a vector or two signals here", ""), strict=True):
            self.map.getAxis(side).setLabel(escape(title), color=theme.inks.faint)
        self.map.box.setAspectLocked(bool(first) and bool(first[0].unit) and first[0].unit == first[1].unit)
        keys = [
            f'<span style="color: {theme.line(number).name()}">●</span>&nbsp;{escape(lines[0].signal)}'
            for number, lines in enumerate(pairs)
            if lines
        ]
        self._key.setTextFormat(Qt.TextFormat.RichText)
        self._key.setText(" &nbsp;".join(keys) or "XY track")
