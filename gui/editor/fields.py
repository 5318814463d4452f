"""The inspector's fields. Each shows some text, and hands on what is typed once the user leaves it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from ..widgets import button, label

_NAME_WIDTH = 98


class Field(NamedTuple):
    name: str
    text: str
    commit: Callable[[str], object]
    usual: str = ""
    """Shown faintly while the field is empty."""
    note: str = ""
    choices: Sequence[str] = ()
    is_tall: bool = False
    slide: Callable[[QWidget], object] | None = None
    """Gives the value a slider, or takes it away. A menu may be opened at the widget."""
    has_slider: bool = False
    is_wanting: bool = False

    @property
    def shape(self) -> tuple:
        """Fields of one shape can be shown by the same widgets."""
        return self.name, tuple(self.choices), self.is_tall


class _Menu(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling through the inspector must not change what it passes over.


class _Lines(QPlainTextEdit):
    editingFinished = Signal()
    returnPressed = Signal()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Return and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.returnPressed.emit()
        else:
            super().keyPressEvent(event)

    def text(self) -> str:
        return self.toPlainText()

    def setText(self, text: str) -> None:
        self.setPlainText(text)
        self.setFixedHeight(min(max(text.count("\n") + 2, 3), 12) * self.fontMetrics().lineSpacing() + 16)


class FieldRow(QWidget):
    entered = Signal()

    def __init__(self, field: Field) -> None:
        super().__init__()
        self._field, self._shown = field, ""
        self.name, self.note = label(field.name), label("", "note")
        is_above = field.is_tall or self.name.sizeHint().width() > _NAME_WIDTH
        self.name.setFixedWidth(2 * _NAME_WIDTH if is_above else _NAME_WIDTH)
        self.note.setWordWrap(True)
        self.note.setMinimumWidth(1)
        self.slider = button("⟷", "Give this a slider, or take it away", self._slide)
        self.slider.setCheckable(True)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.edit: QLineEdit | _Lines = _Lines(tabChangesFocus=True) if field.is_tall else QLineEdit()
        holder: QWidget = self.edit
        if isinstance(self.edit, _Lines):
            self.edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        elif field.choices:
            holder = self.menu = _Menu(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
            self.menu.addItems(list(field.choices))
            self.menu.setLineEdit(self.edit)
            self.menu.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.menu.activated.connect(self._commit)
        holder.setMinimumWidth(40)
        self.keyboard_holder = holder
        self.edit.editingFinished.connect(self._commit)
        self.edit.returnPressed.connect(self.entered)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 2, 8, 3)
        grid.setSpacing(2)
        grid.setColumnStretch(1, 1)
        grid.addWidget(self.name, 0, 0, 1, 1 + is_above)
        grid.addWidget(holder, *((1, 0, 1, 3) if is_above else (0, 1)))
        grid.addWidget(self.slider, 0, 2)
        grid.addWidget(self.note, 2, 0, 1, 3)
        self._fill()

    def show_field(self, field: Field) -> None:
        """What the user is in the middle of typing stays."""
        self._field = field
        self._fill(keeps_text=self.edit.hasFocus() and self.edit.text() != self._shown)

    def take_keyboard(self) -> None:
        self.edit.setFocus()
        self.edit.selectAll()

    def _fill(self, keeps_text: bool = False) -> None:
        field = self._field
        if not keeps_text and (self.edit.text() != field.text or not self._shown):
            self.edit.setText(field.text)
            if isinstance(self.edit, QLineEdit):
                self.edit.setCursorPosition(0)
        self._shown = field.text
        self.edit.setPlaceholderText(field.usual)
        self.note.setText(field.note)
        self.note.setVisible(bool(field.note))
        self.slider.setVisible(field.slide is not None)
        self.slider.setChecked(field.has_slider)
        self.name.setObjectName("warning" if field.is_wanting else "")
        self.name.style().polish(self.name)

    def _commit(self) -> None:
        if (text := self.edit.text()) != self._shown:
            self._shown = text
            self._field.commit(text.strip())
            if self._field.text != text and self._shown == text:  # It was refused, or changed nothing.
                self._fill(keeps_text=self._field.is_tall)

    def _slide(self) -> None:
        self.slider.setChecked(self._field.has_slider)
        if self._field.slide:
            self._field.slide(self.slider)
