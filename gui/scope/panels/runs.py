"""The runs that are drawn behind the present one."""

from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ...widgets import button, label, number_text, pen, row, stack_in
from ..data.recording import Recording
from ..strokes import stroke_for
from ..view import View

_MOST_ROWS = 4
_ICON = QSize(22, 8)


def described(run: Recording, beside: Recording) -> str:
    """A run's name, and the parameters in which it differs from another."""
    own, other = _final_values(run), _final_values(beside)
    differing = [name for name in own if repr(own[name]) != repr(other.get(name))]
    texts = [f"{name} = {number_text(own[name]) if type(own[name]) is float else own[name]}" for name in differing]
    return run.name + (f": {', '.join(texts)}" if texts and other else "")


def _final_values(run: Recording) -> dict:
    about = run.provenance
    changed = about.overrides | {name: value for _, name, value in about.changes}
    return about.parameters | {name: float(value) if type(value) is int else value for name, value in changed.items()}


class Runs(QWidget):
    def __init__(self, view: View) -> None:
        super().__init__()
        self._view, self._runs = view, []
        self.list = QListWidget()
        self.list.setIconSize(_ICON)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setToolTip("Untick a run to hide it. Differences are taken from the selected one.")
        self.list.itemChanged.connect(self._ticked)
        self.list.currentRowChanged.connect(self._choose)
        self.remove = button(
            "Remove", "Forget the selected run", lambda: view.session.forget(view.chosen or self._runs[0])
        )
        stack_in(self, row(label("Compared with", "heading"), None, self.remove, margins=(8, 2, 4, 0)), self.list)
        self.hide()
        for signal in (view.session.runs_changed, view.session.values_changed, view.theme_changed):
            signal.connect(self._fill)

    def _fill(self) -> None:
        view, session = self._view, self._view.session
        self._runs = session.others
        self.list.blockSignals(True)
        self.list.clear()
        for run in self._runs:
            item = QListWidgetItem(self._icon(run), described(run, session.current), self.list)
            item.setToolTip(f"<p>{escape(item.text())}</p>")
            item.setCheckState(Qt.CheckState.Unchecked if run in session.hidden else Qt.CheckState.Checked)
            if run is view.chosen:
                self.list.setCurrentItem(item)
        self.list.blockSignals(False)
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 0) * min(len(self._runs), _MOST_ROWS) + 2)
        self.setMaximumHeight(self.list.height() + self.remove.sizeHint().height() + 6)
        self.setVisible(bool(self._runs))

    def _icon(self, run: Recording) -> QIcon:
        theme, pixmap = self._view.theme, QPixmap(_ICON)
        pixmap.fill(Qt.GlobalColor.transparent)
        stroke = stroke_for(self._view.look(run), theme.line(run.shade) if run.band else QColor(theme.inks.text), theme)
        with QPainter(pixmap) as painter:
            painter.setPen(pen(stroke.colour, 2, stroke.dashes))
            painter.drawLine(0, 4, _ICON.width(), 4)
        return QIcon(pixmap)

    def _ticked(self, item: QListWidgetItem) -> None:
        self._view.session.set_hidden(self._runs[self.list.row(item)], item.checkState() != Qt.CheckState.Checked)

    def _choose(self, number: int) -> None:
        self._view.chosen = self._runs[number] if number >= 0 else None
        self._view.touch()
