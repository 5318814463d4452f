"""What the window shows until something is open."""

from html import escape
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from ..runner import bundled
from ..runner.scope_layout import examples, summary
from .filing import recent_files
from .widgets import column, label, row, stack_in

_PATH = Qt.ItemDataRole.UserRole


class Welcome(QWidget):
    chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.new, self.open = QPushButton("New diagram"), QPushButton("Open a diagram, result or log…")
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setItemsExpandable(False)
        self.list.setRootIsDecorated(False)
        diagrams = [file for file in examples().values() if file in bundled().values()]
        self._list("Recent", {file: (file.name, str(file.parent)) for file in recent_files()})
        self._list("Examples", {file: (file.stem, summary(file)) for file in diagrams})
        self.list.resizeColumnToContents(0)
        self.list.setColumnWidth(0, self.list.columnWidth(0) + 24)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        buttons = row(self.new, self.open, None, margins=(0, 0, 0, 0))
        stack_in(self, column(label("seablocks", "title"), buttons, self.list, margins=(60, 36, 60, 24), spacing=14))

    def _list(self, heading: str, files: dict[Path, tuple[str, str]]) -> None:
        if not files:
            return
        group, font = QTreeWidgetItem(self.list, [heading]), self.font()
        font.setBold(True)
        group.setFont(0, font)
        group.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for file, texts in files.items():
            item = QTreeWidgetItem(group, list(texts))
            item.setData(0, _PATH, str(file))
            item.setToolTip(1, f"<p>{escape(texts[1])}</p>")
        group.setExpanded(True)

    def _choose(self, item: QTreeWidgetItem) -> None:
        if name := item.data(0, _PATH):
            self.chosen.emit(Path(name))
