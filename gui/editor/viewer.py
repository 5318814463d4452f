"""The picture of the block diagram. A click on a wire plots it, and one on a subsystem or state machine opens it."""

from collections.abc import Callable, Collection
from html import escape
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from ...runner import UsageError
from ...runner.document.editing import Link
from ...runner.drawing import Box, Picture, Wire, draw, draw_chart
from ..scope.view import View
from ..widgets import button, label, number_text, row
from .painting import paint_boxes, paint_frame, paint_line, paint_wire, rectangle
from .workspace import Workspace

REACH = 6
"""How near to a wire a click must be, in pixels."""
_LARGEST_FIT = 1.15


class DiagramView(QWidget):
    probed = Signal(str, bool)
    """With the signal, and whether it is to join those that were clicked before."""

    def __init__(self, view: View, workspace: Workspace, plotted: Callable[[], list[str]]) -> None:
        super().__init__()
        self._view, self._workspace, self._plotted = view, workspace, plotted
        self.picture = Picture()
        self.is_editing = False
        self.path = self._refusal = ""
        self._moved: QTransform | None = None
        self._pressed = self._grabbed = QPointF()
        self._under: Link | Box | None = None
        self._lit: list[Wire] = []
        self._states: list[QRectF] = []
        """Where the present state of each state machine is shown."""
        self._backdrop, self._backdrop_shows = QPixmap(), ()
        self._lines: tuple[list[Link], np.ndarray] = [], np.empty((0, 2, 2))
        self.note = label("", "note")
        self.up = button("", "Back to the diagram around this one", self.leave)
        self.up.hide()
        self.corner = row(self.note, self.up, margins=(0, 0, 6, 0))
        self.setMouseTracking(True)
        workspace.changed.connect(self.redraw)

    def leave(self) -> None:
        if self.is_editing:
            self.setFocus()  # What is half typed in the inspector belongs to the level that is left.
        self._workspace.enter(self.path.rpartition(".")[0])

    def fit(self) -> None:
        self._moved = None
        self.update()

    def redraw(self) -> None:
        workspace = self._workspace
        if workspace.path != self.path:
            self.path, self._moved = workspace.path, None
        self._under, self._refusal, self._backdrop_shows, self._lit = None, "", (), []
        self.up.setText(f"↑ Leave {self.path}")
        self.up.setVisible(bool(self.path))
        try:
            chart = workspace.machine and draw_chart(workspace.level.elements[workspace.machine])
            self.picture = chart or draw(workspace.level, workspace.held, self.is_editing)
        except UsageError as error:
            self.picture, self._refusal = Picture(), str(error)
        lines = [(link, pair) for link, route in self.picture.routes.items() for pair in pairwise(route)]
        self._lines = [link for link, _ in lines], np.array([pair for _, pair in lines]).reshape(-1, 2, 2)
        self.refresh()
        self.update()

    def refresh(self) -> None:
        run, plotted = self._view.session.current, set(self._plotted())
        lit = [wire for wire in self.picture.wires if wire.links and plotted.intersection(run.expand(wire.signal))]
        states = self._present_states()
        if (lit, states) != (self._lit, self._states):
            self._lit, self._states = lit, states
            self.update()
        self.note.setText(self._note())

    def signal_of(self, link: Link) -> str:
        return self._workspace.level.elements[link.source].outputs[link.output].signal + link.subscript

    def _state_of(self, name: str) -> str:
        outlet = self._workspace.level.elements[name].outputs.get("state")
        lines = self._view.session.current.lines(outlet.signal) if outlet else []
        return lines[0].state_at(self._view.moment) if lines else ""

    def _present_states(self) -> list[QRectF]:
        if machine := self._workspace.machine:
            return [rectangle(box) for box in self.picture.boxes if box.name == self._state_of(machine)]
        present = {box.name: (state, box) for box in self.picture.boxes if (state := self._state_of(box.name))}
        return [
            QRectF(box.x + 6, each.y - 8, box.width - 12, 16)
            for each in (self.picture.labels if present else ())
            for state, box in [present.get(each.owner, ("", None))]
            if box and each.style == "face" and each.text == state
        ]

    def _note(self) -> str:
        under, view = self._under, self._view
        if self._workspace.machine:
            return "The present state is lit"
        if isinstance(under, Link) and (lines := view.session.current.lines(self.signal_of(under))):
            values = [each.state_at(view.moment) or number_text(float(each.at(view.moment)), 4) for each in lines[:6]]
            values += ["…"] * (len(lines) > 6)
            return f"{self.signal_of(under)} = {', '.join(values)} {lines[0].unit}"
        if isinstance(under, Box) and (element := self._workspace.level.elements[under.name]).line:
            return f"{element.rate}    {self._workspace.level.file.name}:{element.line}"
        return "" if self.path or self.is_editing else "Click a wire to plot it"

    def placement(self) -> QTransform:
        """From the picture to the widget."""
        if self._moved is not None:
            return self._moved
        area = QRectF(*self.picture.bounds)
        scale = min(self.width() / area.width(), self.height() / area.height(), _LARGEST_FIT)
        shift = QRectF(self.rect()).center() - area.center() * scale
        return QTransform(scale, 0, 0, scale, shift.x(), shift.y())

    def point_at(self, position: QPointF) -> QPointF:
        return self.placement().inverted()[0].map(position)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._painted_backdrop())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.placement())
            self._paint_over(painter)

    def _lifted(self) -> Collection[str]:
        """The boxes that are being dragged, which are left out of the backdrop with their wires."""
        return ()

    def _painted_backdrop(self) -> QPixmap:
        """All that stands still, painted once, so that dragging costs the same in a level of any size."""
        theme, lifted, placement = self._view.theme, set(self._lifted()), self.placement()
        if self._backdrop_shows == (shows := (placement, self.size(), theme, lifted, self._lit)):
            return self._backdrop
        self._backdrop, self._backdrop_shows = QPixmap(self.size() * self.devicePixelRatioF()), shows
        self._backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        self._backdrop.fill(QColor(theme.inks.paper))
        seen = placement.inverted()[0].mapRect(QRectF(self.rect())).adjusted(-80, -8, 80, 8)
        with QPainter(self._backdrop) as painter:
            painter.setFont(self.font())
            painter.setPen(QColor(theme.inks.faint))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._hint())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(placement)
            lit = set(map(id, self._lit))
            for wire in sorted(self.picture.wires, key=lambda wire: id(wire) in lit):
                if lifted.isdisjoint(wire.owners):
                    paint_wire(painter, wire, theme.accent if id(wire) in lit else theme.inks.of_wire(wire))
            names = {box.name for box in self.picture.boxes if seen.intersects(rectangle(box))}
            self._paint_boxes(painter, names - lifted)
        return self._backdrop

    def _hint(self) -> str:
        return self._refusal

    def _paint_boxes(self, painter: QPainter, names: Collection[str]) -> None:
        paint_boxes(painter, self.picture, names, self._view.theme.inks)

    def _paint_over(self, painter: QPainter) -> None:
        theme, under = self._view.theme, self._under
        for area in self._states if not self._lifted() else ():
            paint_frame(painter, area, theme.accent, 1.5, 50)
        if isinstance(under, Link):
            paint_line(painter, self.picture.routes[under], theme.accent, 3)
        elif under and self._can_open(under):
            paint_frame(painter, rectangle(under), theme.inks.boxes[under.kind][1], 2)

    def _can_open(self, box: Box) -> bool:
        element = self._workspace.level.elements[box.name]
        return element.role == "subsystem" or (element.type == "StateMachine" and element.block is not None)

    def _at(self, position: QPointF) -> Link | Box | None:
        point, (links, ends) = self.point_at(position), self._lines
        if self._workspace.machine:
            return None
        if box := next((box for box in reversed(self.picture.boxes) if rectangle(box).contains(point)), None):
            return box
        here = point.toTuple()  # Each line is level or upright.
        distances = np.linalg.norm(np.clip(here, ends.min(axis=1), ends.max(axis=1)) - here, axis=1)
        return links[distances.argmin()] if links and distances.min() * self.placement().m11() <= REACH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self._hover(self._at(event.position()))
        elif self._is_drag(event):
            shift, self._grabbed = event.position() - self._grabbed, event.position()
            self._moved = self.placement() * QTransform.fromTranslate(shift.x(), shift.y())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = event.button() == Qt.MouseButton.LeftButton and not self._is_drag(event)
        under = self._at(event.position()) if is_click else None
        if isinstance(under, Link):
            self.probed.emit(self.signal_of(under), event.modifiers() != Qt.KeyboardModifier.NoModifier)
        elif under and self._can_open(under):
            self._workspace.enter(self._workspace.level.path_of(under.name))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._grabbed = QPointF(-99, -99), event.position()  # The second click must not open anything.
        self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        placement, x, y = self.placement(), event.position().x(), event.position().y()
        factor = float(np.clip(placement.m11() * 1.002 ** event.angleDelta().y(), 0.01, 4)) / placement.m11()
        self._moved = placement * QTransform(factor, 0, 0, factor, x * (1 - factor), y * (1 - factor))
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _is_drag(self, event: QMouseEvent) -> bool:
        return (event.position() - self._pressed).manhattanLength() >= QApplication.startDragDistance()

    def _hover(self, under: Link | Box | None) -> None:
        if under is not self._under:
            self._under = under
            is_live = isinstance(under, Link) or (under is not None and self._can_open(under))
            self.setCursor(Qt.CursorShape.PointingHandCursor if is_live else Qt.CursorShape.ArrowCursor)
            mistakes = self._workspace.level.elements[under.name].mistakes if isinstance(under, Box) else []
            self.setToolTip("".join(f"<p>{escape(str(each))}</p>" for each in mistakes[:8]))
            self.note.setText(self._note())
            self.update()
