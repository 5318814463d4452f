"""The strip above a plot, with each line's name and its value at the time cursor."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QDrag, QFont, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from ...widgets import number_text
from ..dragging import carrying
from ..view import View

_MOST_ROWS = 3
_SWATCH, _GAP, _MARGIN, _CLOSER = 15, 8, 10, 24
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class Entry(NamedTuple):
    name: str
    title: str
    """The signal's name and unit, at the first of its lines."""
    component: str
    value: float | None
    """None if this run has no such line."""
    state: str = ""
    widest: str = "-0.0000"


class Legend(QWidget):
    removed = Signal(str)
    closed = Signal()

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.entries: list[Entry] = []
        self.is_active = False
        self._places: list[tuple[QRectF, QRectF]] = []
        """For each entry that there is room for: where its title is, and where the rest."""
        self._mouse = self._pressed = QPointF(-1, -1)
        self._drawn: tuple = ()
        self.setMouseTracking(True)
        self.setToolTip("Drag a line to another plot, or click its colour to remove it")

    def show_lines(self, names: list[str]) -> None:
        view, entries, last = self._view, [], ""
        for name in names:
            if (line := view.line(name)) is None:
                entries.append(Entry(name, last := name, "", None))
                continue
            title = "Δ " * view.shows_difference + line.signal + (f" [{line.unit}]" if line.unit else "")
            value, widest = float(line.at(view.moment)), max((*line.states, "-0.0000"), key=len)
            entries.append(
                Entry(name, title * (title != last), line.component, value, line.state_at(view.moment), widest)
            )
            last = title
        shape = [(*entry[:3], entry.value is None, entry.widest) for entry in entries], self.width()
        self.entries = entries
        if shape != self._drawn:
            self._drawn = shape
            self._arrange()
        self.update()

    def swatch(self, number: int) -> QRectF:
        place = self._places[number][1]
        return QRectF(place.left(), place.top(), _SWATCH, place.height())

    @property
    def closer(self) -> QRectF:
        return QRectF(self.width() - _CLOSER, 2, _CLOSER, self.fontMetrics().height() + 2)

    def _bold(self) -> QFont:
        font = QFont(self.font())
        font.setBold(True)
        return font

    def _arrange(self) -> None:
        plain, bold = QFontMetricsF(self.font()), QFontMetricsF(self._bold())
        height, right = plain.height() + 2, self.width() - _CLOSER
        widths = [
            (
                min(bold.horizontalAdvance(entry.title) + _GAP, right / 2) if entry.title else 0,
                _SWATCH + plain.horizontalAdvance(_text(entry, entry.widest)) + _GAP,
            )
            for entry in self.entries
        ]
        x, rows, self._places = _MARGIN, 0, []
        for number, (title, rest) in enumerate(widths):
            # A signal starts a new row if that keeps its lines together.
            following = next((n for n in range(number + 1, len(widths)) if widths[n][0]), len(widths))
            whole = sum(map(sum, widths[number:following])) if title else rest
            if x > _MARGIN and x + (whole if whole < right - _MARGIN else title + rest) > right:
                x, rows = _MARGIN, rows + 1
            if rows == _MOST_ROWS:
                break
            top = 3 + rows * height
            self._places.append((QRectF(x, top, title, height), QRectF(x + title, top, rest, height)))
            x += title + rest
        self.setFixedHeight(round(3 + min(rows + 1, _MOST_ROWS) * height))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, bold = self._view.theme, self._bold()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.inks.paper))
            if self.is_active:
                painter.fillRect(QRectF(0, 4, 3, self.height() - 4), QColor(theme.accent))
            for number, (entry, (title, rest)) in enumerate(zip(self.entries, self._places, strict=False)):
                painter.setPen(QColor(theme.inks.text))
                if entry.title:
                    painter.setFont(bold)
                    text = QFontMetricsF(bold).elidedText(entry.title, Qt.TextElideMode.ElideLeft, title.width() - 2)
                    painter.drawText(title, _MIDDLE, text)
                    painter.setFont(self.font())
                swatch = self.swatch(number)
                if swatch.contains(self._mouse):
                    painter.drawText(swatch, _MIDDLE, "✕")
                else:
                    painter.fillRect(QRectF(swatch.left(), swatch.center().y() - 2, 11, 4), theme.line(number))
                painter.drawText(
                    rest.adjusted(_SWATCH, 0, _GAP, 0), _MIDDLE, _text(entry, entry.state or _value_text(entry.value))
                )
            painter.setPen(QColor(theme.inks.text if self.closer.contains(self._mouse) else theme.inks.faint))
            painter.drawText(self.closer, Qt.AlignmentFlag.AlignCenter, "✕")
            if unlisted := len(self.entries) - len(self._places):
                corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
                painter.drawText(self.rect(), corner, f"+{unlisted} ")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        clicked = [number for number in range(len(self._places)) if self.swatch(number).contains(event.position())]
        if clicked:
            self.removed.emit(self.entries[clicked[0]].name)
        elif self.closer.contains(event.position()):
            self.closed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        self.update()
        is_far = (self._mouse - self._pressed).manhattanLength() > QApplication.startDragDistance()
        if event.buttons() & Qt.MouseButton.LeftButton and is_far and (names := self._names_at(self._pressed)):
            drag = QDrag(self)
            drag.setMimeData(carrying(names))
            drag.exec(Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, Qt.DropAction.MoveAction)

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse = QPointF(-1, -1)
        self.update()

    def _names_at(self, point: QPointF) -> list[str]:
        for number, (title, rest) in enumerate(self._places):
            if rest.contains(point):
                return [self.entries[number].name]
            if title.contains(point):
                end = next((n for n, entry in enumerate(self.entries) if n > number and entry.title), None)
                return [entry.name for entry in self.entries[number:end]]
        return []


def _value_text(value: float | None) -> str:
    """In at most seven characters, as a rule, so that the entries need not move."""
    size = abs(value or 0.0)
    if value is not None and 0 < size < 1e-3:
        return f"{value:.1e}".replace("e-0", "e-")
    return number_text(value or 0.0, 2 if size < 0.01 or size >= 1e6 else 3 if size < 0.1 else 4 if size < 1e4 else 6)


def _text(entry: Entry, value: str) -> str:
    return "not recorded" if entry.value is None else f"{entry.component} {value}".strip()
