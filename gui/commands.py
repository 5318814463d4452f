"""The menus and their keyboard shortcuts."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from ..runner import DiagramError, UsageError
from ..runner.results import RESULT_SUFFIXES, check_output_path
from .scope import exports
from .scope.data.recording import open_recording
from .theme import DARK, LIGHT

if TYPE_CHECKING:
    from .window import Window

_MOUSE = {
    "Scroll, drag": "Zoom and pan time; on the value axis or with Ctrl, the values",
    "Double-click a plot": "Fit the run",
    "Drag a signal": "Onto a plot, below the plots, or onto the track",
    "Click a wire": "Plot it; with Shift, beside the last one",
}


class Command(NamedTuple):
    name: str
    text: str
    keys: str
    do: Callable[[], object]
    button: str = ""
    """Its text in the toolbar."""
    needs_diagram: bool = False


class Commands:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session
        self.actions: dict[str, QAction] = {}
        self._live: list[QAction] = []
        for title, commands in self._menus().items():
            menu = window.menuBar().addMenu(title)
            for command in commands:
                menu.addAction(self._action(command)) if command else menu.addSeparator()
        for name in ("cursors", "difference", "dark"):
            self.actions[name].setCheckable(True)

    def refresh(self) -> None:
        view = self._window.view
        for action in self._live:
            action.setVisible(self._session.is_live)
        self.actions["cursors"].setChecked(bool(view.cursors))
        self.actions["dark"].setChecked(view.theme is DARK)
        self.actions["difference"].setChecked(view.shows_difference)
        self.actions["difference"].setEnabled(view.baseline is not None)

    def _menus(self) -> dict[str, list[Command | None]]:
        window, session, view = self._window, self._session, self._window.view
        tabs = [window.tabs.tabText(index) for index in range(window.tabs.count())]
        return {
            "&File": [
                Command("compare", "Compare with a result…", "Ctrl+O", self._compare_with_result),
                Command("compare study", "Compare with a study…", "Ctrl+Shift+O", self._compare_with_study),
                None,
                Command("export", "Export all signals…", "Ctrl+E", lambda: self._export_data(None)),
                Command("export plotted", "Export the plotted signals…", "Ctrl+Shift+E", self._export_plotted),
                Command("image", "Export an image of the plots…", "Ctrl+I", lambda: self._export_image(True)),
                Command(
                    "window image", "Export an image of the window…", "Ctrl+Shift+I", lambda: self._export_image(False)
                ),
                Command("script", "Copy a script that repeats this run", "Ctrl+Shift+C", self._copy_script, "", True),
                None,
                Command(
                    "save layout", "Save the layout in the diagram", "Ctrl+S", self._save_layout, "Save layout", True
                ),
                Command("close", "Close", "Ctrl+W, Ctrl+Q", window.close),
            ],
            "&Run": [
                Command("run", "Run or pause", "Space", session.toggle, "", True),
                Command("step", "Step", ".", session.step, "", True),
                Command("restart", "Restart", "R", session.restart, "", True),
                Command("slower", "Slower", "[", lambda: window.transport.change_speed(-1), "", True),
                Command("faster", "Faster", "]", lambda: window.transport.change_speed(1), "", True),
                None,
                Command("keep", "Keep this run behind later ones", "K", self._keep, "Keep run", True),
                Command(
                    "difference",
                    "Difference from the compared run",
                    "D",
                    self._toggle_difference,
                    "Difference",
                ),
            ],
            "&View": [
                Command("fit", "Fit the whole run", "F", window.stack.fit, "Fit"),
                Command("zoom in", "Zoom in", "+, =", lambda: view.zoom(1 / 1.5)),
                Command("zoom out", "Zoom out", "-", lambda: view.zoom(1.5)),
                Command("earlier", "Earlier", "Shift+Left", lambda: view.pan(-0.25)),
                Command("later", "Later", "Shift+Right", lambda: view.pan(0.25)),
                Command("latest", "Go to the latest samples", "End", view.go_to_latest),
                Command("cursors", "Two cursors", "C", self._toggle_cursors, "Cursors"),
                None,
                Command("search", "Search signals", "Ctrl+F, /", self._search),
                Command("to plots", "Leave the search or a field", "Esc", window.stack.setFocus),
                Command("remove", "Close the marked plot", "Del", lambda: window.stack.remove(window.stack.active)),
                None,
                *(
                    Command(tab, tab, str(n + 1), lambda n=n: window.toggle_tab(n), "", n == 0)
                    for n, tab in enumerate(tabs)
                ),
                Command("side", "3-D view and track", "V", window.toggle_side),
                Command(
                    "dark", "Dark theme", "T", lambda: view.set_theme(LIGHT if view.theme is DARK else DARK), "Dark"
                ),
            ],
            "&Help": [Command("help", "Keys and mouse", "F1, ?", self._help)],
        }

    def _action(self, command: Command) -> QAction:
        action = self.actions[command.name] = QAction(command.text, self._window)
        action.setShortcuts([QKeySequence(key) for key in command.keys.split(", ")])
        action.setToolTip(f"{command.text} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        action.setIconVisibleInMenu(False)
        if command.button:
            action.setIconText(command.button)
        action.triggered.connect(lambda: self._attempt(command.do))
        self._live += [action] * command.needs_diagram
        return action

    def _attempt(self, do: Callable[[], object]) -> None:
        try:
            do()
        except (DiagramError, UsageError) as error:
            self._tell(str(error), Qt.TextFormat.PlainText)
        self._window.view.touch()

    def _tell(self, text: str, kind: Qt.TextFormat) -> None:
        box = QMessageBox(self._window, text=text, textFormat=kind)
        box.setWindowTitle("seablocks")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def _ask_where(self, title: str, suffixes: tuple[str, ...]) -> Path | None:
        stem = Path(self._session.current.provenance.diagram or "run").stem
        kinds = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in suffixes}
        dialog = QFileDialog(self._window, title, "", ";;".join(kinds))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffixes[0])
        dialog.selectFile(stem)
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path and check_output_path(path, suffixes, self._session.diagram.files if self._session.diagram else ())

    def _export_data(self, names: list[str] | None) -> None:
        if path := self._ask_where("Export data", RESULT_SUFFIXES):
            exports.save_data(self._session.current, path, names)
            self._window.remark(f"Saved {path}")

    def _export_plotted(self) -> None:
        self._export_data(self._session.current.collapse(self._window.stack.names))

    def _export_image(self, plots_only: bool) -> None:
        if path := self._ask_where("Export an image", exports.IMAGE_SUFFIXES[:3]):
            exports.save_image(self._window.stack.sheet if plots_only else self._window, path)
            self._window.remark(f"Saved {path}")

    def _compare_with_result(self) -> None:
        kinds = f"Results ({' '.join('*' + suffix for suffix in RESULT_SUFFIXES)})"
        if name := QFileDialog.getOpenFileName(self._window, "Compare with a result", "", kinds)[0]:
            self._session.keep(open_recording(Path(name)))

    def _compare_with_study(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Compare with a study"):
            self._session.keep(open_recording(Path(name)))

    def _copy_script(self) -> None:
        assert self._session.diagram
        QApplication.clipboard().setText(exports.script(self._session.diagram, self._session.current.provenance))
        self._window.remark("Copied a script that repeats this run")

    def _save_layout(self) -> None:
        file = self._session.save_layout(self._window.stack.contents(), self._window.track.pairs)
        self._window.remark(f"Saved the layout under `scope:` in {file}")

    def _keep(self) -> None:
        self._session.keep(self._session.current)
        self._window.remark(f"{self._session.current.name} will stay behind later runs")

    def _toggle_difference(self) -> None:
        self._window.view.wants_difference = not self._window.view.shows_difference
        self._window.stack.fit_values()

    def _toggle_cursors(self) -> None:
        self._window.view.toggle_cursors()
        if self._window.view.cursors:
            self._window.show_tab(self._window.tabs.indexOf(self._window.measurements))

    def _search(self) -> None:
        self._window.signals.search.setFocus()
        self._window.signals.search.selectAll()

    def _help(self) -> None:
        native = QKeySequence.SequenceFormat.NativeText
        keys = {each.shortcut().toString(native): each.text() for each in self.actions.values() if each.isVisible()}
        cells = [
            f"<td><b>{escape(key)}</b></td><td><nobr>{escape(text)}&emsp;</nobr></td>" for key, text in keys.items()
        ]
        half = (len(cells) + 1) // 2
        rows = ["".join(cells[number::half]) for number in range(half)]
        mouse = "<br>".join(f"<b>{key}:</b> {text}" for key, text in _MOUSE.items())
        self._tell(
            f"<p>{mouse}</p><table cellspacing=4><tr>{'</tr><tr>'.join(rows)}</tr></table>", Qt.TextFormat.RichText
        )
