"""The block types, to search and to add: in a list beside the canvas, or in a small one on it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from html import escape
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from ...runner import DiagramError
from ...runner.document.editing import all_types
from ..widgets import label, row, stack_in
from .workspace import Workspace

BLOCK_TYPE = "application/x-seablocks-block"
_MOST_FILES = 200
_PORTS = {"input": "An input of this subsystem.", "output": "An output of this subsystem."}


def summary_of(kind: type) -> str:
    return " ".join((kind.__doc__ or "").partition("\n\n")[0].replace("`", "").split())


@cache
def _library() -> dict[str, str]:
    return {name: summary_of(kind) for name, kind in all_types().items()}


def _subsystems(workspace: Workspace) -> dict[str, str]:
    """The files with outputs that lie beside the level's own, or under `parts`."""
    own, found = workspace.level.file, {}
    files: list[Path] = sorted([*own.parent.glob("*.y*ml"), *own.parent.glob("parts/*.y*ml")])
    for file in files[:_MOST_FILES]:
        with suppress(DiagramError):
            if file != own and (text := workspace.draft.read(file)).get("outputs"):
                found[file.relative_to(own.parent).as_posix()] = str(text.get("title", default="A subsystem."))
    return found


def offered(workspace: Workspace) -> dict[str, str]:
    """Each type with what it does."""
    own = {name: summary_of(kind) for name, kind in workspace.level.own_types.items()}
    is_subsystem = workspace.level.path or workspace.level.tree.keys() & {"inputs", "outputs"}
    return (_PORTS if is_subsystem else {}) | _library() | own | _subsystems(workspace)


def matches(types: dict[str, str], text: str) -> list[str]:
    """By name before by description, and the shortest name that begins so before all."""
    words, joined = text.lower().split(), text.lower().replace(" ", "")
    found = [name for name, about in types.items() if all(word in f"{name} {about}".lower() for word in words)]
    if not words:
        return found
    return sorted(found, key=lambda name: (not name.lower().startswith(joined), joined not in name.lower(), len(name)))


class _List(QListWidget):
    def mimeData(self, items: Sequence[QListWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(BLOCK_TYPE, items[0].text().encode())
        return data


class Palette(QFrame):
    chosen = Signal(str)

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._workspace, self._types = workspace, {}
        self.search = QLineEdit(placeholderText="Search blocks", clearButtonEnabled=True)
        self.list, self.about = _List(), label("", "note")
        self.list.setDragEnabled(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.about.setWordWrap(True)
        self.about.setMinimumWidth(1)
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.about.setContentsMargins(8, 4, 8, 0)
        self.about.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 6)
        stack_in(self, row(self.search, margins=(8, 7, 8, 5)), self.list, self.about, stretched=1)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._choose)
        self.list.itemDoubleClicked.connect(self._choose)
        self.list.currentTextChanged.connect(lambda name: self.about.setText(self._types.get(name, "")))

    def showEvent(self, event: QShowEvent) -> None:
        self.fill()

    def fill(self) -> None:
        if self.isVisible() and (types := offered(self._workspace)) != self._types:
            self._types = types
            self._filter()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_arrow = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
        if is_arrow and event.type() == QEvent.Type.KeyPress:
            return QApplication.sendEvent(self.list, event)
        return False

    def _filter(self) -> None:
        self.list.clear()
        for name in matches(self._types, self.search.text()):
            QListWidgetItem(name, self.list).setToolTip(f"<p>{escape(self._types[name])}</p>")
        self.list.setCurrentRow(0)

    def _choose(self) -> None:
        if self.list.count():
            self.chosen.emit(self.list.currentItem().text())


class QuickAdd(Palette):
    """It opens on the canvas where the user types, and goes when a type is chosen or it loses the keyboard."""

    def __init__(self, canvas: QWidget, workspace: Workspace) -> None:
        super().__init__(workspace, canvas)
        self._canvas, self.anchor = canvas, QPoint()
        self.setObjectName("popup")
        self.setFixedSize(250, 240)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.list.itemClicked.connect(self._choose)
        self.chosen.connect(self.hide)
        self.hide()

    def open(self, point: QPoint, text: str = "") -> None:
        room, self.anchor = self._canvas.size() - self.size(), point
        self.move(max(min(point.x(), room.width()), 0), max(min(point.y(), room.height()), 0))
        self.show()
        self.search.setText(text)
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """What the search box leaves, such as Enter, is not for the canvas."""

    def mousePressEvent(self, event: QEvent) -> None:
        """Nor is a click on the frame."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        elif is_escape and event.type() == QEvent.Type.KeyPress:
            self._canvas.setFocus()
        elif event.type() == QEvent.Type.FocusOut and not self.list.underMouse():
            self.hide()
        return is_escape or super().eventFilter(watched, event)
