"""A field for each parameter, and a slider for each number."""

import json
import math
from itertools import count
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QScrollArea, QSlider, QWidget

from ....runner import DiagramError, parse_value
from ....runner.scope_layout import Slider
from ...widgets import button, column, label, number_text, row, stack_in
from ..session import Session

_POSITIONS = 1000
_gestures = count()
W = TypeVar("W", bound=QWidget)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if type(value) in (int, float):
        return (
            number_text(value, 9) if math.isfinite(value) else str(value).replace("inf", ".inf").replace("nan", ".nan")
        )
    return value if isinstance(value, str) else json.dumps(value, default=str)


class _WheelGuard(QObject):
    """Scrolling through the list must not change what it passes over."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_passing = event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus()
        if is_passing:
            event.ignore()
        return is_passing


def _guarded(widget: W) -> W:
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.installEventFilter(_WheelGuard(widget))
    return widget


class Parameter(QWidget):
    """A field, which takes whatever the file could hold."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session, self._name = session, name
        self.label, self.field = label(name), QLineEdit()
        self.label.setMinimumWidth(1)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.editingFinished.connect(self._typed)
        self.field.returnPressed.connect(self.field.clearFocus)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(8, 2, 8, 3)
        self._grid.setVerticalSpacing(1)
        self._grid.addWidget(self.label, 0, 0)
        self._grid.addWidget(self.field, 0, 1)

    def show_value(self) -> None:
        style = "tuned" if self._name in self._session.tuned else ""
        if style != self.label.objectName():
            self.label.setObjectName(style)
            self.label.style().polish(self.label)
        self._show(self._session.values[self._name])

    def _show(self, value: Any) -> None:
        if not self.field.isModified():
            self.field.setText(_text(value))
            self.field.setCursorPosition(0)

    def _typed(self) -> None:
        if not self.field.isModified():
            return
        self.field.setModified(False)
        try:
            self._session.tune(self._name, parse_value(self.field.text()), next(_gestures))
        except DiagramError as error:
            self._session.run_mistake = f"{self._name}: {error.cause}."
            self._session.changed.emit()
            self.show_value()


class SlidingParameter(Parameter):
    def __init__(self, session: Session, name: str, reach: Slider) -> None:
        super().__init__(session, name)
        self._reach, self._gesture = reach, 0
        self.slider = _guarded(QSlider(Qt.Orientation.Horizontal))
        self.slider.sliderPressed.connect(self._begin_gesture)
        self.slider.sliderReleased.connect(self._end_gesture)
        self.slider.valueChanged.connect(self._slid)
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 9) + 12)
        self._grid.addWidget(self.slider, 1, 0, 1, 2)

    @property
    def _step(self) -> float:
        low, high, step = self._reach
        return max(step, (high - low) / 1e9) if step else (high - low) / _POSITIONS

    def _show(self, value: Any) -> None:
        if self.slider.isSliderDown():
            return
        super()._show(value)
        if type(value) in (int, float) and abs(value) < 1e100:
            low, high = min(self._reach.low, value), max(self._reach.high, value)
            self._reach = self._reach._replace(low=low, high=high)
            positions = int((high - low) / self._step + 1e-6)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(positions)
                self.slider.setValue(round((value - low) / self._step))
            self.slider.setSingleStep(max(positions // 100, 1))
            self.slider.setPageStep(max(positions // 10, 1))
            self.slider.setToolTip(f"From {low:g} to {high:g}")

    def _begin_gesture(self) -> None:
        self._gesture = next(_gestures)

    def _end_gesture(self) -> None:
        """A value that was refused must not be left standing beside the plots of another."""
        if self._session.run_mistake:
            self.show_value()

    def _slid(self, position: int) -> None:
        low, high, step = self._reach
        digits = (6 if step else 0) - math.floor(math.log10(self._step))
        value = min(max(round(low + position * self._step, digits), low), high)
        if not self.slider.isSliderDown():
            self._begin_gesture()
        self.field.setText(_text(value))
        self._session.tune(self._name, value, self._gesture)


class ChosenParameter(Parameter):
    def __init__(self, session: Session, name: str, choices: list[Any]) -> None:
        super().__init__(session, name)
        self.menu = _guarded(QComboBox())
        self.menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.menu.addItems([*map(_text, choices)])
        self.menu.activated.connect(lambda index: session.tune(name, choices[index], next(_gestures)))
        self.menu.activated.connect(self.menu.clearFocus)
        self.field.hide()
        self._grid.addWidget(self.menu, 0, 1)
        self._grid.setColumnStretch(1, 1)

    def _show(self, value: Any) -> None:
        self.menu.setPlaceholderText(_text(value))
        self.menu.setCurrentIndex(self.menu.findText(_text(value)))


def _parameter(session: Session, name: str) -> Parameter:
    layout = session.layout
    if name in layout.choices:
        return ChosenParameter(session, name, layout.choices[name])
    return SlidingParameter(session, name, layout.sliders[name]) if name in layout.sliders else Parameter(session, name)


class Parameters(QWidget):
    filled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._listed = session, None
        self.rows: dict[str, Parameter] = {}
        self.reset = button("Reset", "Go back to the file's values", session.untune)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        stack_in(self, row(label("Parameters", "heading"), None, self.reset, margins=(8, 2, 4, 0)), self._scroll)
        self.hide()
        session.values_changed.connect(self._show)

    @property
    def whole_height(self) -> int:
        return sum(each.sizeHint().height() for each in self.rows.values()) + self.reset.sizeHint().height() + 10

    def _show(self) -> None:
        session = self._session
        layout = session.layout
        names = list(dict.fromkeys([*layout.choices, *layout.sliders, *layout.values]))
        if self._listed != (listed := (names, layout.sliders, layout.choices)):
            self._listed = listed
            self.rows = {name: _parameter(session, name) for name in names}
            self._scroll.setWidget(column(*self.rows.values(), None))
            self.setVisible(bool(self.rows))
            self.filled.emit()
        for each in self.rows.values():
            each.show_value()
        self.reset.setEnabled(bool(session.tuned))
