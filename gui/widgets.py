"""Small pieces that several panels use."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen, QPolygonF
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QMessageBox, QToolButton, QVBoxLayout, QWidget


def label(text: str = "", style: str = "") -> QLabel:
    """One that never takes a user's text for HTML."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setObjectName(style)
    return made


def button(text: str, tip: str, do: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: do())
    return made


def tell(parent: QWidget, text: str, kind: Qt.TextFormat = Qt.TextFormat.PlainText) -> None:
    box = QMessageBox(parent, text=text, textFormat=kind)
    box.setWindowTitle("seablocks")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask(parent: QWidget, text: str, *answers: str) -> str:
    """The answer that was chosen, or "" for Cancel. The first is the default."""
    box = QMessageBox(QMessageBox.Icon.Question, "seablocks", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((answer for answer, each in zip(answers, buttons, strict=True) if each is box.clickedButton()), "")


def stack_in(widget: QWidget, *parts: QWidget, stretched: int = -1) -> None:
    """Fill a widget from top to bottom. One of the parts takes up the spare room."""
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for part in parts:
        layout.addWidget(part, int(part is parts[stretched]))


def _packed(layout: QBoxLayout, parts: Sequence[QWidget | None], margins: tuple[int, ...], spacing: int) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(part)
    return widget


def column(*parts: QWidget | None, margins: tuple[int, ...] = (0, 0, 0, 0), spacing: int = 0) -> QWidget:
    """None takes up the spare room."""
    return _packed(QVBoxLayout(), parts, margins, spacing)


def row(*parts: QWidget | None, margins: tuple[int, ...] = (8, 5, 8, 3), spacing: int = 6) -> QWidget:
    return _packed(QHBoxLayout(), parts, margins, spacing)


def number_text(value: Any, digits: int = 5) -> str:
    if np.ndim(value):
        return f"[{', '.join(number_text(each, digits) for each in value)}]"
    return "—" if math.isnan(value) else f"{value + 0.0:.{digits}g}"


def pen(colour: QColor | str, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    made = QPen(QColor(colour), width, style)
    made.setCosmetic(True)
    return made


def polygon(x: np.ndarray, y: np.ndarray) -> QPolygonF:
    made = pg.functions.create_qpolygonf(len(x))
    if len(x):
        pg.functions.ndarray_from_qpolygonf(made)[:] = np.column_stack([x, y])
    return made
