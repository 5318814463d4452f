"""The vehicle in three dimensions. It is projected here and drawn with QPainter, so it needs no GPU."""

from itertools import product

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from ...widgets import pen, polygon
from ..data.paths import Paths, point_of, rotation_of
from ..data.recording import Recording
from ..strokes import Stroke, stroke_for
from ..view import View
from .camera import Camera
from .hull import PARTS

_LIGHT = np.array([0.3, -0.35, -0.89])
_SMALLEST_SCENE = 2.0
_MARGIN = 16


def _round_step(length: float) -> float:
    power = 10 ** np.floor(np.log10(length))
    return float(power * next(digit for digit in (1, 2, 5, 10) if digit * power >= length))


class VehicleView(QWidget):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view, self._paths, self.camera = view, Paths(), Camera()
        self._grabbed = QPointF()
        self.setMinimumSize(160, 120)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setToolTip("Drag to turn, scroll to move in on the vehicle, double-click to reset")

    def refresh(self) -> None:
        self.update()

    def now(self, name: str) -> np.ndarray:
        return point_of(self._view.session.current.lines(name), self._view.moment)

    def _path(self, run: Recording, name: str) -> tuple[np.ndarray, np.ndarray]:
        lines = run.lines(name)
        return self._paths.get(lines, run.end) if len(lines) == 3 else (np.empty(0), np.empty((0, 3)))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._view.theme
        with QPainter(self) as painter, np.errstate(all="ignore"):
            water = QLinearGradient(0, 0, 0, self.height())
            water.setColorAt(0, QColor(theme.inks.paper))
            water.setColorAt(1, theme.faded(theme.accent, 0.13))
            painter.fillRect(self.rect(), water)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_scene(painter)

    def _paint_scene(self, painter: QPainter) -> None:
        view, session, theme = self._view, self._view.session, self._view.theme
        if (vehicle := session.layout.vehicle) is None:
            return
        self._paths.next_frame()
        (time, path), (_, wanted) = (
            self._path(session.current, name) for name in (vehicle.position, vehicle.reference)
        )
        others = {run: self._path(run, vehicle.position)[1] for run in session.compared}
        points = np.vstack([path, wanted, *others.values()])
        if not len(points := points[np.isfinite(points).all(axis=1)]):
            return
        here = self.now(vehicle.position)
        is_placed = len(here) == 3 and bool((np.abs(here) < 1e100).all())
        floor, step = self._paint_floor(painter, points, here if is_placed else points[-1])
        ratio, own = self.devicePixelRatioF(), theme.line(0)
        self._stroke(painter, path * (1, 1, 0) + (0, 0, floor), Stroke(theme.faded(theme.inks.faint, 0.5), False))
        for run, other in others.items():
            self._stroke(painter, other, stroke_for(view.look(run), own, theme))
        self._stroke(painter, wanted, Stroke(theme.line(1)))
        passed = int(time.searchsorted(view.moment, side="right"))
        self._stroke(painter, path[max(passed - 1, 0) :], Stroke(own, False))
        self._stroke(painter, path[:passed], Stroke(own))
        if len(goal := self.now(vehicle.reference)) == 3 and np.isfinite(goal).all():
            painter.setPen(pen(theme.line(1), 1.5 * ratio))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*self.camera.project(goal)), 4, 4)
        if is_placed:
            self._stroke(
                painter,
                np.array([here, (*here[:2], floor)]),
                Stroke(QColor(theme.inks.text), False, Qt.PenStyle.DotLine),
            )
            self._paint_hull(painter, here, rotation_of(self.now(vehicle.attitude)))
        self._paint_notes(painter, here, self.now(vehicle.current), step)

    def _paint_floor(self, painter: QPainter, points: np.ndarray, subject: np.ndarray) -> tuple[float, float]:
        """Aim the camera, and draw a grid below everything. Gives the grid's depth and spacing."""
        low, high = points.min(axis=0), points.max(axis=0)
        size = max(float((high - low).max()), _SMALLEST_SCENE, 1e-9 * float(np.abs(points).max()))
        step, spare = _round_step(size / 12), np.maximum(0.6 * size - (high - low), 0.08 * size) / 2
        floor, top = high[2] + 0.12 * size, low[2] - 0.05 * size
        low, high = np.floor((low - spare) / step) * step, np.ceil((high + spare) / step) * step
        corners = np.array([*product((low[0], high[0]), (low[1], high[1]), [floor])])
        sample = points[:: len(points) // 100 + 1] * (1, 1, 0) + (0, 0, top)
        self.camera.aim(np.vstack([corners, sample]), subject, self.width() - 2 * _MARGIN, self.height() - 4 * _MARGIN)
        painter.translate(_MARGIN, 2.4 * _MARGIN)
        north, east = (np.arange(low[axis], high[axis] + step / 2, step) for axis in (0, 1))
        ends = [[(each, low[1], floor), (each, high[1], floor)] for each in north]
        ends += [[(low[0], each, floor), (high[0], each, floor)] for each in east]
        painter.setPen(pen(self._view.theme.faded(self._view.theme.accent, 0.3)))
        painter.drawLines([QLineF(*each.ravel()) for each in self.camera.project(np.array(ends))])
        return floor, step

    def _stroke(self, painter: QPainter, points: np.ndarray, stroke: Stroke) -> None:
        if len(points) > 1:
            stroke.draw(painter, pg.arrayToQPath(*self.camera.project(points).T, connect="finite"))

    def _paint_hull(self, painter: QPainter, here: np.ndarray, rotation: np.ndarray) -> None:
        """It is drawn larger than life where it would be too small to read its attitude from."""
        camera = self.camera
        length = 0.14 * min(self.width(), 1.3 * self.height()) * camera.zoom**0.6 / camera.pixels_a_metre
        parts = [(colour, here + length * faces @ rotation.T) for colour, faces in PARTS]
        # The float lies wholly above the other parts, so it covers them or they it.
        is_from_above = camera.depth(here + rotation[:, 2]) > camera.depth(here)
        order = [
            ((number < 2) == is_from_above, -camera.depth(faces).mean()) for number, (_, faces) in enumerate(parts)
        ]
        for _, (colour, faces) in sorted(zip(order, parts, strict=True), key=lambda pair: pair[0]):
            outward = faces.mean(axis=1) - faces.mean(axis=(0, 1))
            lights = outward @ _LIGHT / np.linalg.norm(outward, axis=1)
            seen = camera.project(faces)
            for face in np.argsort(-camera.depth(outward + here)):
                shade = QColor(colour).darker(round(125 - 30 * np.nan_to_num(lights[face])))
                painter.setPen(pen(shade.darker(130)))
                painter.setBrush(shade)
                painter.drawPolygon(polygon(*seen[face].T))

    def _paint_notes(self, painter: QPainter, here: np.ndarray, current: np.ndarray, step: float) -> None:
        theme, vehicle = self._view.theme, self._view.session.layout.vehicle
        painter.resetTransform()
        text_area = QRectF(self.rect()).adjusted(8, 5, -8, -4)
        painter.setPen(QColor(theme.inks.text))
        facts = [f"t {self._view.moment:.5g} s", *([f"depth {here[2]:.2f} m"] if len(here) == 3 else [])]
        if vehicle and vehicle.attitude:
            north, east, _ = rotation_of(self.now(vehicle.attitude))[:, 0]
            facts.append(f"heading {round(np.degrees(np.arctan2(east, north))) % 360}°")
        painter.drawText(text_area, Qt.AlignmentFlag.AlignLeft, "    ".join(facts))
        painter.setPen(QColor(theme.inks.faint))
        painter.drawText(text_area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, f"grid {step:g} m")
        for name, axis in zip("NED", np.eye(3), strict=True):
            tip = self._arrow(painter, np.array([36, self.height() - 36]), 20 * axis, QColor(theme.inks.faint))
            painter.drawText(QRectF(tip[0] - 8, tip[1] - 8, 16, 16), Qt.AlignmentFlag.AlignCenter, name)
        if len(current) == 3 and 0 < (speed := np.linalg.norm(current)) < np.inf:
            middle, way = np.array([self.width() - 30, 58]), 30 * current / speed
            self._arrow(painter, middle - self.camera.direction(way) / 2, way, theme.line(2), 2)
            painter.drawText(text_area.adjusted(0, 17, 0, 0), Qt.AlignmentFlag.AlignRight, f"current {speed:.2f} m/s")

    def _arrow(
        self, painter: QPainter, start: np.ndarray, way: np.ndarray, colour: QColor, width: float = 1
    ) -> np.ndarray:
        """Gives a place for a label, beyond the tip."""
        seen = self.camera.direction(way)
        along = seen / max(float(np.linalg.norm(seen)), 1e-9)
        tip, across = start + seen, along[::-1] * (1, -1)
        painter.setPen(pen(colour, width * self.devicePixelRatioF()))
        painter.setBrush(colour)
        painter.drawLine(QLineF(*start, *tip))
        head = [tip, tip - (3 + 2 * width) * (along + across / 2.5), tip - (3 + 2 * width) * (along - across / 2.5)]
        painter.drawPolygon(polygon(*np.transpose(head)))
        return tip + 8 * along

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grabbed = event.position() - self._grabbed, event.position()
        self.camera.turn(moved.x() / 120, moved.y() / 120)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.camera.zoom = float(np.clip(self.camera.zoom * 1.002 ** event.angleDelta().y(), 0.5, 20))
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.camera.reset()
        self.update()
