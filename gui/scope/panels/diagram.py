"""The picture of the block diagram. A click on a wire plots it, and a click on a subsystem opens it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from ....runner import Outline, UsageError
from ....runner.drawing import CORNER_RADIUS, DOT_RADIUS, Box, Picture, Wire, draw
from ...widgets import button, label, number_text, polygon, row
from ..view import View

_REACH = 6
"""How near to a wire a click must be, in pixels."""
_LARGEST_FIT = 1.15
_SIDES = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "center": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


class DiagramView(QWidget):
    enlarged = Signal(bool)
    probed = Signal(str, bool)
    """With the signal, and whether it is to join those that were clicked before."""

    def __init__(self, view: View, plotted: Callable[[], list[str]]) -> None:
        super().__init__()
        self._view, self._plotted = view, plotted
        self.path = ""
        self.picture = Picture(1, 1, [], [], [])
        self._drawn: Outline | None = None
        self._refusal = ""
        self._moved: QTransform | None = None
        self._pressed = self._grabbed = QPointF()
        self._under: Wire | Box | None = None
        self._lit: set[str] = set()
        self.note = label("", "note")
        self.up = button(
            "", "Back to the diagram around this subsystem", lambda: self.open(self.path.rpartition(".")[0])
        )
        self.up.hide()
        self.enlarge = button("Enlarge", "Give the diagram most of the window", self._toggle_size)
        self.enlarge.setCheckable(True)
        self.corner = row(self.note, self.up, self.enlarge, margins=(0, 0, 6, 0))
        self.setMouseTracking(True)

    def open(self, path: str) -> None:
        self.path, self._moved = path, None
        self.refresh()

    def _toggle_size(self) -> None:
        self._moved = None
        self.enlarged.emit(self.enlarge.isChecked())

    def refresh(self) -> None:
        session = self._view.session
        if session.outline is None:
            return
        try:
            level = session.outline.find(self.path)
        except UsageError:
            level = session.outline
        level = level if level.parts else session.outline
        if level is not self._drawn:
            self._drawn, self.path, self._under, self._refusal = level, level.path, None, ""
            self.up.setText(f"↑ Leave {self.path}")
            self.up.setVisible(bool(self.path))
            try:
                self.picture = draw(level)
            except UsageError as error:
                self.picture, self._refusal = Picture(1, 1, [], [], []), str(error)
            self.update()
        plotted = set(self._plotted())
        lit = {wire.signal for wire in self.picture.wires if plotted.intersection(session.current.expand(wire.signal))}
        if lit != self._lit:
            self._lit = lit
            self.update()
        self.note.setText(self._note())

    def _note(self) -> str:
        under, view = self._under, self._view
        if isinstance(under, Wire) and (lines := view.session.current.lines(under.signal)):
            values = [number_text(float(line.at(view.moment)), 4) for line in lines[:6]] + ["…"] * (len(lines) > 6)
            return f"{under.signal} = {', '.join(values)} {lines[0].unit}"
        if isinstance(under, Box) and self._drawn and (part := self._drawn.parts.get(under.name)):
            return f"{part.rate or 'Click to open'}    {part.place.file.name}:{part.place.line}"
        return "Click a wire to plot it" if not self.path else ""

    def placement(self) -> QTransform:
        """From the picture to the widget."""
        if self._moved is not None:
            return self._moved
        width, height = self.picture[:2]
        scale = min(self.width() / width, self.height() / height, _LARGEST_FIT)
        return QTransform(scale, 0, 0, scale, (self.width() - scale * width) / 2, (self.height() - scale * height) / 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._view.theme.inks.paper))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._refusal)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.placement())
            self._paint_wires(painter)
            self._paint_boxes(painter)

    def _paint_wires(self, painter: QPainter) -> None:
        theme = self._view.theme
        for wire in sorted(self.picture.wires, key=lambda wire: (wire is self._under, wire.signal in self._lit)):
            colour = QColor(
                theme.alarm if wire is self._under else theme.accent if wire.signal in self._lit else theme.inks.wire
            )
            painter.setPen(QPen(colour, wire.thickness + (wire is self._under), c=Qt.PenCapStyle.RoundCap))
            painter.drawLines([QLineF(*start, *end) for start, end in wire.lines])
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            for dot in wire.dots:
                painter.drawEllipse(QPointF(*dot), DOT_RADIUS, DOT_RADIUS)
            for head in wire.arrowheads:
                painter.drawPolygon(polygon(*np.transpose(head)))

    def _paint_boxes(self, painter: QPainter) -> None:
        inks, font = self._view.theme.inks, QFont(self.font())
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        for box in self.picture.boxes:
            fill, edge = inks.boxes[box.kind]
            painter.setPen(QPen(QColor(edge), 2 if box is self._under and box.kind == "subsystem" else 1))
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(QRectF(*box[:4]), CORNER_RADIUS, CORNER_RADIUS)
        for each in self.picture.labels:
            font.setPixelSize(each.size)
            font.setBold(each.is_title)
            painter.setFont(font)
            painter.setPen(QColor(inks.text if each.is_title else inks.faint))
            flags = _SIDES[each.align] | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
            painter.drawText(QRectF(each.x - 0.5, each.y - 0.5, 1, 1), flags, each.text)

    def _at(self, position: QPointF) -> Wire | Box | None:
        placement = self.placement()
        point = placement.inverted()[0].map(position)
        if box := next((box for box in self.picture.boxes if QRectF(*box[:4]).contains(point)), None):
            return box

        def distance(wire: Wire) -> float:
            ends, here = np.array(wire.lines).reshape(-1, 2, 2), point.toTuple()  # Each line is level or upright.
            return np.linalg.norm(np.clip(here, ends.min(axis=1), ends.max(axis=1)) - here, axis=1).min(initial=np.inf)

        nearest = min(self.picture.wires, key=distance, default=None)
        return nearest if nearest and distance(nearest) * placement.m11() <= _REACH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self._point_at(self._at(event.position()))
        elif self._is_drag(event):
            shift, self._grabbed = event.position() - self._grabbed, event.position()
            self._moved = self.placement() * QTransform.fromTranslate(shift.x(), shift.y())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        under = None if self._is_drag(event) else self._at(event.position())
        if isinstance(under, Wire):
            self.probed.emit(under.signal, event.modifiers() != Qt.KeyboardModifier.NoModifier)
        elif under and under.kind == "subsystem":
            self.open(f"{self.path}.{under.name}".lstrip("."))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._moved, self._pressed = None, QPointF(-99, -99)  # The second click must not open another subsystem.
        self._grabbed = event.position()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        placement, x, y = self.placement(), event.position().x(), event.position().y()
        factor = float(np.clip(placement.m11() * 1.002 ** event.angleDelta().y(), 0.01, 4)) / placement.m11()
        self._moved = placement * QTransform(factor, 0, 0, factor, x * (1 - factor), y * (1 - factor))
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _is_drag(self, event: QMouseEvent) -> bool:
        return (event.position() - self._pressed).manhattanLength() >= QApplication.startDragDistance()

    def _point_at(self, under: Wire | Box | None) -> None:
        if under is not self._under:
            self._under = under
            is_live = isinstance(under, Wire) or (under is not None and under.kind == "subsystem")
            self.setCursor(Qt.CursorShape.PointingHandCursor if is_live else Qt.CursorShape.ArrowCursor)
            self.note.setText(self._note())
            self.update()
