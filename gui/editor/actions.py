"""What the Edit menu does."""

from collections.abc import Callable

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QInputDialog, QMenu

from ...runner.document.editing import Edits, free_name, group
from .canvas import DiagramCanvas
from .gestures import snapped
from .inspector import Inspector


class Actions:
    def __init__(self, canvas: DiagramCanvas, inspector: Inspector) -> None:
        self._canvas, self._inspector, self._workspace = canvas, inspector, canvas.workspace

    def select_all(self) -> None:
        self._canvas.setFocus()
        self._workspace.select(self._workspace.level.elements)

    def copy(self) -> bool:
        names, positions = self._workspace.names, self._canvas.picture.positions
        if text := self._workspace.edit(lambda edits: edits.copy(names, positions)):
            QApplication.clipboard().setText(text)
        return bool(text)

    def cut(self) -> None:
        if self.copy():
            self._canvas.delete_selection()

    def paste(self) -> None:
        canvas = self._canvas
        canvas.hold_still()
        point = snapped(canvas.free_point(canvas.pointer()))
        if places := self._workspace.edit(lambda edits: edits.paste(QApplication.clipboard().text(), point)):
            canvas.show_new(places)

    def rename(self) -> None:
        if "name" in self._inspector.rows:
            self._inspector.take_keyboard("name")

    def group(self) -> None:
        workspace, names = self._workspace, self._workspace.names
        if not names:
            return workspace.remarked.emit("Select the blocks to group.")
        taken = [*workspace.level.elements, *(file.stem for file in workspace.level.file.parent.glob("*.yaml"))]
        prompt = "The name of the subsystem, and of its file:"
        name, is_given = QInputDialog.getText(self._canvas, "Group", prompt, text=free_name("part", taken))

        def change(edits: Edits) -> None:
            group(edits.draft, edits.level, names, name)
            if workspace.held:
                workspace.held[name] = min(self._canvas.picture.positions[each] for each in names)
            workspace.names = [name]

        if is_given:
            workspace.edit(change)

    def tidy(self) -> None:
        self._workspace.held.clear()
        self._workspace.edit(Edits.tidy, reruns=False)
        self._canvas.redraw()
        self._canvas.fit()

    def show_menu(self, point: QPoint, actions: Callable[[str], QAction]) -> None:
        canvas, workspace, menu = self._canvas, self._workspace, QMenu(self._canvas)
        outputs = workspace.element.outputs.values() if workspace.element else ()
        signals = [canvas.signal_of(workspace.link)] if workspace.link else [each.signal for each in outputs]
        uses = {
            "Plot": lambda signal: canvas.probed.emit(signal, False),
            "Add to the report": self._inspector.pages.report,
        }
        for title, use in uses.items() if signals else ():
            within = menu.addMenu(title) if len(signals) > 1 else menu
            for signal in signals:
                within.addAction(title if within is menu else signal, lambda use=use, each=signal: use(each))
        menu.addSeparator()
        if workspace.names:
            menu.addActions([actions(name) for name in ("rename", "cut", "copy", "group")])
        if workspace.names or workspace.link:
            menu.addAction("Delete", canvas.delete_selection)
        else:
            menu.addAction("Add a block…", lambda: canvas.quick_add.open(canvas.mapFromGlobal(point)))
            menu.addActions([actions(name) for name in ("paste", "select all", "tidy")])
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(point)
