"""The picture as a way to write the diagram: selecting, adding, wiring and moving, by mouse and keyboard."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
)

from ...runner.document.editing import Link
from ...runner.drawing import GRID, Box, Socket
from ..scope.view import View
from ..theme import Theme
from .gestures import Banding, Gesture, Moving, Wiring, snapped
from .painting import paint_frame, paint_line, rectangle
from .palette import BLOCK_TYPE, QuickAdd
from .viewer import REACH, DiagramView
from .workspace import Workspace

_KEY, _HELD = Qt.Key, Qt.KeyboardModifier
_NUDGES = {_KEY.Key_Left: (-1, 0), _KEY.Key_Right: (1, 0), _KEY.Key_Up: (0, -1), _KEY.Key_Down: (0, 1)}
_OWN_KEYS = (*_NUDGES, _KEY.Key_Delete, _KEY.Key_Backspace, _KEY.Key_Escape, _KEY.Key_Return, _KEY.Key_Enter)
_NEW_BOX = 120, 88
_EMPTY = "Type a block's name here, such as Step or Gain, or drag one from the list.\nThen drag from port to port."


class DiagramCanvas(DiagramView):
    """Until `is_editing` is set it is only a view."""

    editing_wanted = Signal()
    inspected = Signal()
    """The user wants to type into the inspector."""
    menu_wanted = Signal(object)

    def __init__(self, view: View, workspace: Workspace, plotted: Callable[[], list[str]]) -> None:
        super().__init__(view, workspace, plotted)
        self.workspace = workspace
        self.gesture: Gesture | None = None
        self._start_gesture: Callable[[], Gesture] | None = None
        self.quick_add = QuickAdd(self, workspace)
        self.quick_add.chosen.connect(lambda name: self.add(name, self.point_at(QPointF(self.quick_add.anchor))))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(True)
        workspace.selected.connect(self.update)

    @property
    def theme(self) -> Theme:
        return self._view.theme

    @property
    def can_edit(self) -> bool:
        return self.is_editing and not self.workspace.machine and not self._refusal

    def set_editing(self, is_editing: bool) -> None:
        self.is_editing, self._moved = is_editing, None
        self.workspace.select()
        self.redraw()

    def redraw(self) -> None:
        # A gesture holds shapes of the old picture, which a run that has just started replaces with their like.
        shapes = self.picture.sockets, self.picture.routes
        was_all_seen = self._sees_all() and bool(self.picture.boxes)
        super().redraw()
        if was_all_seen and not self._sees_all() and not self.gesture:
            self.fit()
        if self.gesture and tuple(map(dict.keys, shapes)) != (self.picture.sockets.keys(), self.picture.routes.keys()):
            self.gesture = self._start_gesture = None

    def _sees_all(self) -> bool:
        drawn = QRectF(*self.picture.bounds).adjusted(2 * GRID, 2 * GRID, -2 * GRID, -2 * GRID)
        return QRectF(self.rect()).contains(self.placement().mapRect(drawn))

    def pointer(self) -> QPointF:
        """Where the mouse is in the picture or, if it is elsewhere, the middle of the canvas."""
        place = self.mapFromGlobal(QCursor.pos())
        return self.point_at(QPointF(place if self.rect().contains(place) else self.rect().center()))

    def hold_still(self) -> None:
        """Keep the blocks and the view where they are, through the edit that is to come."""
        self._moved = self.placement()
        self.workspace.held.update(self.picture.positions)

    def add(self, type_name: str, point: QPointF | None = None) -> None:
        """At a point or, with none, to the right of the other blocks."""
        if not self.can_edit:
            return
        self.hold_still()
        if point is None:
            last = max(self.picture.boxes, key=lambda box: box.x + box.width, default=None)
            point = QPointF(last.x + last.width + 10 * GRID, last.y) if last else QPointF(0, 0)
        place = snapped(self.free_point(point))
        if name := self.workspace.edit(lambda edits: edits.add(type_name, at=place)):
            self.show_new({name: place})
            element = self.workspace.element
            if element and element.kind and any(each.is_required() for each in element.kind.model_fields.values()):
                self.inspected.emit()

    def free_point(self, point: QPointF) -> QPointF:
        """The first, from a point downwards, at which a new block would cover no other."""
        taken = [rectangle(box).adjusted(-GRID, -GRID, GRID, GRID) for box in self.picture.boxes]
        while any(each.intersects(QRectF(point.x(), point.y(), *_NEW_BOX)) for each in taken):
            point = point + QPointF(0, 2 * GRID)
        return point

    def show_new(self, places: dict[str, tuple[float, float]]) -> None:
        self.workspace.held.update(places)
        self.redraw()
        self.workspace.select(places)
        self.setFocus()
        boxes = [self.placement().mapRect(rectangle(box)) for box in self.picture.boxes if box.name in places]
        if not all(map(QRectF(self.rect()).contains, boxes)):
            self.fit()

    def shift_selection(self, dx: float, dy: float) -> None:
        """The first move stores where every block is, so that the level opens as it looks now."""
        if (dx or dy) and self.workspace.names:
            self._moved, places = self.placement(), dict(self.picture.positions)
            places |= {name: (places[name][0] + dx, places[name][1] + dy) for name in self.workspace.names}
            self.workspace.edit(lambda edits: edits.move(places), reruns=False)

    def delete_selection(self) -> None:
        workspace, self._moved = self.workspace, self.placement()
        workspace.edit(lambda edits: edits.delete(workspace.names, [workspace.link] if workspace.link else []))

    def open_selection(self) -> None:
        box = next((box for box in self.picture.boxes if [box.name] == self.workspace.names), None)
        if box and self._can_open(box):
            self.workspace.enter(self.workspace.level.path_of(box.name))
        else:
            self.inspected.emit()

    def socket_at(self, point: QPointF, is_input: bool | None = None) -> Socket | None:
        distances = {
            socket: max(abs(x - point.x()) / 1.4, abs(y - point.y()))
            for socket, (x, y) in self.picture.sockets.items()
            if is_input in (None, socket.is_input)
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] <= min(REACH / self.placement().m11() + 1, 10) else None

    def _lifted(self) -> Collection[str]:
        return self.gesture.lifted if self.gesture else ()

    def _hint(self) -> str:
        return super()._hint() or _EMPTY * (self.can_edit and not self.picture.boxes)

    def _paint_boxes(self, painter: QPainter, names: Collection[str]) -> None:
        super()._paint_boxes(painter, names)
        level, inks = self.workspace.level, self.theme.inks
        driven = {Socket(link.target, link.input, True) for link in level.links}
        painter.setBrush(QColor(inks.paper))
        for socket, point in self.picture.sockets.items() if self.can_edit else ():
            if socket.owner in names and socket not in driven:
                is_wanting = socket.is_input and not level.elements[socket.owner].inputs[socket.port].optional
                painter.setPen(QPen(QColor(self.theme.alarm if is_wanting else inks.wire), 1.2))
                painter.drawEllipse(QPointF(*point), 3, 3)

    def _paint_over(self, painter: QPainter) -> None:
        if not self.gesture:
            super()._paint_over(painter)
        workspace, accent = self.workspace, self.theme.accent
        for box in self.picture.boxes if self.can_edit and not self._lifted() else ():
            if box.name in workspace.names:
                paint_frame(painter, rectangle(box).adjusted(-2, -2, 2, 2), accent, 2, 18)
        if self.can_edit and workspace.link and workspace.link in self.picture.routes:
            paint_line(painter, self.picture.routes[workspace.link], accent, 3.5)
        if self.gesture:
            self.gesture.paint(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._start_gesture = None
        if not self.can_edit or event.button() == Qt.MouseButton.MiddleButton:
            return
        workspace, point, under = self.workspace, self.point_at(event.position()), self._at(event.position())
        adds, start = bool(event.modifiers() & (_HELD.ShiftModifier | _HELD.ControlModifier)), None
        socket = self.socket_at(point) if event.button() == Qt.MouseButton.LeftButton else None
        driver = workspace.level.driver_of(*socket[:2]) if socket and socket.is_input else []
        if link := driver[-1] if driver else under if isinstance(under, Link) and not socket else None:
            workspace.select(link=link)
            source = Socket(link.source, link.output, False)
            start = partial(Wiring, self, point, source, link.subscript, link if driver else None)
        elif socket:
            start = partial(Wiring, self, point, socket)
        elif isinstance(under, Box):
            others = [name for name in workspace.names if name != under.name]
            is_selected = under.name in workspace.names
            if adds or not is_selected:
                workspace.select([*others * adds, *[under.name] * (not is_selected)])
            start = partial(Moving, self, point)
        elif event.button() == Qt.MouseButton.LeftButton:
            workspace.select(workspace.names * adds)
            start = partial(Banding, self, point)
        self._start_gesture = start if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position())
        if self._start_gesture and event.buttons() and (self.gesture or self._is_drag(event)):
            self.gesture = self.gesture or self._start_gesture()
            self.gesture.point = point
            self.update()
        elif not self._start_gesture:
            super().mouseMoveEvent(event)
            if self.can_edit and not event.buttons():
                self.setCursor(Qt.CursorShape.CrossCursor if self.socket_at(point) else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self.gesture, self._start_gesture = self.gesture, None, None
        if gesture:
            gesture.finish()
            self.update()
        elif not self.can_edit:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton and not event.modifiers() and not self._is_drag(event):
            if isinstance(under := self._at(event.position()), Box) and under.name in self.workspace.names:
                self.workspace.select([under.name])
        elif event.button() == Qt.MouseButton.RightButton and not self._is_drag(event):
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        under = self._at(event.position())
        if not self.can_edit:
            super().mouseDoubleClickEvent(event)
            if isinstance(under, Box) and not self._can_open(under):
                self.editing_wanted.emit()
                self.workspace.select([under.name])
        elif isinstance(under, Link):
            self.probed.emit(self.signal_of(under), False)
        elif under:
            self._pressed = QPointF(-99, -99)
            self.workspace.select([under.name])
            self.open_selection()
        else:
            self.quick_add.open(event.position().toPoint())

    def event(self, event: QEvent) -> bool:
        # While the canvas is edited, a letter begins a block's name and is no shortcut.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._takes(event):
            event.accept()
            return True
        return super().event(event)

    def _takes(self, event: QKeyEvent) -> bool:
        is_plain = not event.modifiers() & (_HELD.ControlModifier | _HELD.AltModifier | _HELD.MetaModifier)
        return self.is_editing and is_plain and (event.text().isalpha() or event.key() in _OWN_KEYS)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, workspace = _KEY(event.key()), self.workspace
        if not self._takes(event):
            event.ignore()
        elif key == _KEY.Key_Escape:
            is_busy, self.gesture, self._start_gesture = self.gesture or workspace.names or workspace.link, None, None
            workspace.select() if is_busy or not self.path else self.leave()
            self.update()
        elif not self.can_edit or self.gesture:
            return
        elif key in _NUDGES:
            self.shift_selection(*(GRID * each for each in _NUDGES[key]))
        elif key in (_KEY.Key_Delete, _KEY.Key_Backspace):
            self.delete_selection()
        elif key in (_KEY.Key_Return, _KEY.Key_Enter):
            self.open_selection()
        else:
            self.quick_add.open(self.placement().map(self.pointer()).toPoint(), event.text())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.can_edit and event.mimeData().hasFormat(BLOCK_TYPE):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.add(bytes(event.mimeData().data(BLOCK_TYPE).data()).decode(), self.point_at(event.position()))
