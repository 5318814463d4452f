"""Dragging signals from one panel to another."""

import json
from collections.abc import Sequence

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from ..widgets import stack_in
from .view import View

LINES_TYPE = "application/x-seablocks-signals"


def carrying(names: Sequence[str]) -> QMimeData:
    """Signals' names, to be dragged."""
    data = QMimeData()
    data.setData(LINES_TYPE, json.dumps(list(names)).encode())
    data.setText(", ".join(names))
    return data


def carried(data: QMimeData) -> list[str]:
    return json.loads(bytes(data.data(LINES_TYPE).data())) if data.hasFormat(LINES_TYPE) else []


class DropTarget(QWidget):
    """Takes signals that are dragged onto it, and lights up while they are over it."""

    dropped = Signal(list, object)
    """With the names, and the widget that they were moved from, if any."""

    def __init__(self, view: View, *parts: QWidget) -> None:
        super().__init__()
        self._view, self._glow = view, QWidget(self)
        self._glow.hide()
        self.setAcceptDrops(True)
        stack_in(self, *parts)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if carried(event.mimeData()):
            event.acceptProposedAction()
            accent = self._view.theme.accent
            self._glow.setStyleSheet(f"background: #28{accent[1:]}; border: 2px solid {accent}")
            self._glow.setGeometry(self.rect())
            self._glow.raise_()
            self._glow.show()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._glow.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._glow.hide()
        event.acceptProposedAction()
        is_move = event.dropAction() == Qt.DropAction.MoveAction
        self.dropped.emit(carried(event.mimeData()), event.source() if is_move else None)
