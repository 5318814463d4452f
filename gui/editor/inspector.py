"""The fields of whatever is selected in the diagram."""

from itertools import pairwise

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from ..widgets import column, label, row, stack_in
from .fields import Field, FieldRow
from .pages import Pages
from .workspace import Workspace

_MOST_MISTAKES = 4


class Inspector(QWidget):
    entered = Signal()
    """The user has finished with a field."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.pages = workspace, Pages(workspace)
        self.rows: dict[str, FieldRow] = {}
        self._listed: list[tuple[Field | str, QWidget]] = []
        self.title, self.about, self.mistakes = label("", "title"), label("", "note"), label("", "mistake")
        self.footer = label("", "note")
        self.footer.setContentsMargins(8, 8, 8, 8)
        for each in (self.title, self.about, self.footer, self.mistakes):
            each.setWordWrap(True)
            each.setMinimumWidth(1)
        self._head, self._fields = column(self.title, self.about, margins=(8, 7, 8, 4), spacing=3), column()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setWidget(column(self._head, self._fields, self.footer, None))
        # Below the fields, so that none of them moves as mistakes come and go.
        stack_in(self, self._scroll, self.mistakes, stretched=0)
        self._subject: tuple = ()
        for signal in (workspace.changed, workspace.selected):
            signal.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def take_keyboard(self, name: str = "") -> None:
        """Go to a named field, or else to the first that needs a value or is a parameter."""
        fields = [each for each, _ in self._listed if isinstance(each, Field)]
        wanting = [each for each in fields if each.is_wanting]
        presets = [each for each in fields if each.name == "preset" and wanting]
        if best := name or next((each.name for each in (*presets, *wanting, *fields[2:], *fields)), ""):
            self.rows[best].take_keyboard()
            QTimer.singleShot(0, self.rows[best], lambda: self._scroll.ensureWidgetVisible(self.rows[best]))

    def refresh(self) -> None:
        if not self.isVisible():
            return
        page, workspace = self.pages.present(), self._workspace
        self.title.setText(page.title)
        self.about.setText(page.about)
        self.footer.setText(page.footer)
        self.about.setVisible(bool(page.about))
        causes = [f"{each.cause.rstrip('.')}. {each.fix}"[:240] for each in page.mistakes[:_MOST_MISTAKES]]
        self.mistakes.setText("\n".join(causes + ["…"] * (len(page.mistakes) > _MOST_MISTAKES)))
        self.mistakes.setVisible(bool(causes))
        if self._subject != (subject := (workspace.path, page.title)):
            self._subject = subject
            self._scroll.verticalScrollBar().setValue(0)
        self._arrange(page.rows)

    def _arrange(self, rows: list[Field | str]) -> None:
        """Widgets are kept wherever they can be, so that the keyboard stays in its field."""
        spare: dict[object, list[QWidget]] = {}
        for each, widget in self._listed:
            spare.setdefault(each if isinstance(each, str) else each.shape, []).append(widget)
        before, self._listed = [widget for _, widget in self._listed], []
        for each in rows:
            kept = spare.get(each if isinstance(each, str) else each.shape)
            widget = kept.pop(0) if kept else self._widget(each)
            if isinstance(widget, FieldRow) and isinstance(each, Field):
                widget.show_field(each)
            self._listed.append((each, widget))
        self.rows = {
            each.name: widget
            for each, widget in self._listed[::-1]
            if isinstance(each, Field) and isinstance(widget, FieldRow)
        }
        if before == (widgets := [widget for _, widget in self._listed]):
            return
        layout = self._fields.layout()
        assert layout
        for widget in before:
            layout.removeWidget(widget)
        for widget in widgets:
            layout.addWidget(widget)
            widget.show()
        for widget in (each for left in spare.values() for each in left):
            widget.hide()
            widget.deleteLater()
        edits = [each.keyboard_holder for each in widgets if isinstance(each, FieldRow)]
        for first, second in pairwise(edits):
            QWidget.setTabOrder(first, second)

    def _widget(self, content: Field | str) -> QWidget:
        if isinstance(content, str):
            return row(label(content, "heading"), margins=(8, 8, 8, 0))
        made = FieldRow(content)
        made.entered.connect(self.entered, Qt.ConnectionType.QueuedConnection)
        return made
