"""The vehicle in three dimensions. It is projected here and drawn with QPainter, so it needs no GPU."""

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
from .hull import HULLS
from .stage import DepthMap, Stage, mean_plane

_LIGHT = np.array([0.3, -0.35, -0.89])
_MARGIN = 16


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
        nodes = self.now(session.layout.scenery.tether)
        tether = np.where(np.abs(nodes) < 1e100, nodes, np.nan)[: len(nodes) // 3 * 3].reshape(-1, 3)
        points = np.vstack([path, wanted, tether, *others.values()])
        if not len(points := points[np.isfinite(points).all(axis=1)]):
            return
        here = self.now(vehicle.position)
        is_placed = len(here) == 3 and bool((np.abs(here) < 1e100).all())
        stage = Stage(points, self._seabed(time, path), self._mean_surface(time))
        room = self.width() - 2 * _MARGIN, self.height() - 4 * _MARGIN
        self.camera.aim(stage.outline, here if is_placed else points[-1], *room)
        painter.translate(_MARGIN, 2.4 * _MARGIN)
        stage.paint(painter, self.camera, theme)
        ratio, own = self.devicePixelRatioF(), theme.line(0)
        self._stroke(painter, stage.beneath(path), Stroke(theme.faded(theme.inks.faint, 0.5), False))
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
        self._paint_tether(painter, tether)
        if is_placed:
            self._paint_plumb_line(painter, here, stage)
            self._paint_hull(painter, here, rotation_of(self.now(vehicle.attitude)))
        self._paint_notes(painter, here, self.now(vehicle.current), stage.step)

    def _seabed(self, time: np.ndarray, path: np.ndarray) -> DepthMap | None:
        session = self._view.session
        scenery = session.layout.scenery
        if scenery.grid:
            return scenery.grid.depth_at
        lines = [*session.current.lines(scenery.seabed), *session.current.lines(scenery.slope)]
        return mean_plane(path, np.column_stack([line.at(time) for line in lines])) if len(lines) == 3 else None

    def _mean_surface(self, time: np.ndarray) -> float | None:
        lines = self._view.session.current.lines(self._view.session.layout.scenery.surface)
        if len(lines) != 1 or not len(time):
            return None
        levels = lines[0].at(time)
        # Waves go about zero, and the sheet should not wander while the first few of them are averaged.
        level = 0.0 if np.ptp(levels) > 0 else float(levels[0])
        return level if abs(level) < 1e100 else None

    def _paint_tether(self, painter: QPainter, nodes: np.ndarray) -> None:
        if len(nodes) > 1 and np.isfinite(nodes).all():
            colour = self._view.theme.line(3)
            self._stroke(painter, nodes, Stroke(colour))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(*self.camera.project(nodes[0])), 3.5, 3.5)

    def _paint_plumb_line(self, painter: QPainter, here: np.ndarray, stage: Stage) -> None:
        """Down to the floor, and up to a ring that rides on the waves above the vehicle."""
        theme, top = self._view.theme, here
        if len(level := self.now(self._view.session.layout.scenery.surface)) == 1 and abs(level[0]) < 1e100:
            top, angles = np.array([*here[:2], level[0]]), np.linspace(0, 2 * np.pi, 25)
            ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
            self._stroke(painter, top + 0.4 * stage.step * ring, Stroke(QColor(theme.accent), False))
        dotted = Stroke(QColor(theme.inks.text), False, Qt.PenStyle.DotLine)
        self._stroke(painter, np.array([top, stage.beneath(here)]), dotted)

    def _stroke(self, painter: QPainter, points: np.ndarray, stroke: Stroke) -> None:
        if len(points) > 1:
            stroke.draw(painter, pg.arrayToQPath(*self.camera.project(points).T, connect="finite"))

    def _paint_hull(self, painter: QPainter, here: np.ndarray, rotation: np.ndarray) -> None:
        """It is drawn larger than life where it would be too small to read its attitude from."""
        camera = self.camera
        length = 0.14 * min(self.width(), 1.3 * self.height()) * camera.zoom**0.6 / camera.pixels_a_metre
        hull = HULLS[self._view.session.layout.scenery.hull]
        parts = [(colour, here + length * faces @ rotation.T) for colour, faces in hull.parts]
        is_from_above = camera.depth(here + rotation[:, 2]) > camera.depth(here)
        order = [
            ((number < hull.upper) == is_from_above, -camera.depth(faces).mean())
            for number, (_, faces) in enumerate(parts)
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
        if len(here) == 3 and len(seabed := self.now(self._view.session.layout.scenery.seabed)) == 1:
            altitude = f"altitude {seabed[0] - here[2]:.2f} m"
            painter.drawText(text_area.adjusted(0, 17, 0, 0), Qt.AlignmentFlag.AlignLeft, altitude)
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
