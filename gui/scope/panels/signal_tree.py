"""Every signal, by block, with a search box."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData, QPoint, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from ...widgets import row, stack_in
from ..dragging import carrying
from ..view import View

_NAME, _WORDS = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_MOST_ELEMENTS = 256
_MOST_OPEN_AT_FIRST = 100


def _names(items: Sequence[QTreeWidgetItem]) -> list[str]:
    return [name for item in items if (name := item.data(0, _NAME))]


def _children(item: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [child for number in range(item.childCount()) if (child := item.child(number)) is not None]


class _Tree(QTreeWidget):
    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        return carrying(_names(items))


class SignalTree(QWidget):
    plotted = Signal(list)
    added = Signal(list)
    tracked = Signal(list)

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view, self._listed = view, None
        self.search = QLineEdit(placeholderText="Search signals", clearButtonEnabled=True)
        self.tree = _Tree(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(14)
        self.tree.setUniformRowHeights(True)
        self.tree.setDragEnabled(True)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, self.fontMetrics().horizontalAdvance("N, N m ") + 10)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.setToolTip("Drag a signal onto a plot, or double-click it for a new one")
        self.items: dict[str, QTreeWidgetItem] = {}
        stack_in(self, row(self.search, margins=(8, 7, 8, 5)), self.tree)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._plot_first_match)
        self.tree.itemActivated.connect(self._activate)
        self.tree.customContextMenuRequested.connect(self._show_menu)
        view.session.signals_changed.connect(self._fill)
        view.theme_changed.connect(self._colour)

    def _item(self, path: str) -> QTreeWidgetItem:
        if path not in self.items:
            outer, _, last = path.rpartition(".")
            self.items[path] = QTreeWidgetItem(self._item(outer) if outer else self.tree, [last])
            self.items[path].setFlags(Qt.ItemFlag.ItemIsEnabled)
        return self.items[path]

    def _fill(self) -> None:
        run = self._view.session.current
        listed = [(name, like.values.shape, like.unit, like.components) for name, like in run.signals.items()]
        if listed == self._listed:
            return
        self._listed, self.items = listed, {}
        self.tree.clear()
        for signal, like in run.signals.items():
            whole = self._item(signal)
            self._describe(whole, signal, like.unit, f"{signal} {like.unit}")
            for name in run.expand(signal)[:_MOST_ELEMENTS] if like.values.ndim > 1 else ():
                line = run.line(name)
                assert line is not None
                element = self.items.setdefault(name, QTreeWidgetItem(whole, [line.component]))
                self._describe(element, name, "", f"{name} {line.component} {like.unit}")
        self._colour()
        self._filter(self.search.text())

    def _describe(self, item: QTreeWidgetItem, name: str, unit: str, words: str) -> None:
        item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled)
        item.setData(0, _NAME, name)
        item.setData(0, _WORDS, words.lower())
        item.setText(1, unit + " ")
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _colour(self) -> None:
        faint = self._view.theme.faded(self._view.theme.inks.faint, 1)
        for item in self.items.values():
            item.setForeground(1, faint)

    def _matches(self, item: QTreeWidgetItem, words: list[str]) -> bool:
        own = item.data(0, _WORDS)
        return bool(own) and all(word in own for word in words)

    def _filter(self, text: str) -> None:
        words, is_short = text.lower().split(), len(self._view.session.current.signals) <= _MOST_OPEN_AT_FIRST

        def show(item: QTreeWidgetItem) -> bool:
            holds_match, is_match = (
                any([*(show(child) for child in _children(item))]),
                self._matches(item, words),
            )
            item.setHidden(not (is_match or holds_match))
            item.setExpanded(holds_match and not is_match and (bool(words) or (is_short and item.parent() is None)))
            return is_match or holds_match

        for item in _children(self.tree.invisibleRootItem()):
            show(item)

    def _plot_first_match(self) -> None:
        words = self.search.text().lower().split()
        self.plotted.emit(_names([item for item in self.items.values() if self._matches(item, words)][:1]))
        self.search.selectAll()

    def _activate(self, item: QTreeWidgetItem) -> None:
        if _names([item]):
            self.plotted.emit(_names(self.tree.selectedItems() if item.isSelected() else [item]))
        else:
            item.setExpanded(not item.isExpanded())

    def _show_menu(self, point: QPoint) -> None:
        if names := _names(self.tree.selectedItems()):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Show in a new plot", lambda: self.plotted.emit(names))
            menu.addAction("Add to the marked plot", lambda: self.added.emit(names))
            menu.addAction("Add to the XY track", lambda: self.tracked.emit(names))
            menu.popup(self.tree.viewport().mapToGlobal(point))
