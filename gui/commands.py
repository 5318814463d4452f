"""The menus and their keyboard shortcuts."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QInputDialog, QMenu

from ..runner import UsageError
from ..runner.results import RESULT_SUFFIXES, check_output_path
from .filing import ask_where, recent_files
from .opening import Opening
from .scope import exports
from .theme import DARK, LIGHT
from .widgets import tell

if TYPE_CHECKING:
    from .window import Window

_MOUSE = {
    "Scroll, drag": "Zoom and pan time; on the value axis or with Ctrl, the values",
    "Shift+drag": "Zoom to a box",
    "Right-click": "The menu of a plot, a block or a wire",
    "Double-click a plot": "Fit the run",
    "Drag a signal": "Onto a plot, below the plots, or onto the track",
    "Click a wire": "Plot it; with Shift, beside the last one",
    "While editing": "Type a block's name to add it, drag from a port to wire, and right-drag to pan",
}


Need = Literal["", "signals", "run", "diagram", "canvas", "study"]
_TAB_NEEDS: dict[str, Need] = {"Diagram": "diagram", "Study": "study"}


class Command(NamedTuple):
    name: str
    text: str
    keys: str
    do: Callable[[], object]
    button: str = ""
    """Its text in the toolbar."""
    needs: Need = ""


class Commands:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session
        self.actions: dict[str, QAction] = {}
        self.opening = Opening(window)
        self._needs: dict[QAction, str] = {}
        for title, commands in self._menus().items():
            menu = window.menuBar().addMenu(title)
            for command in commands:
                menu.addAction(self._action(command)) if command else menu.addSeparator()
            if title == "&File":
                recent = QMenu("Open recent", menu)
                recent.aboutToShow.connect(partial(self._list_recent, recent))
                menu.insertMenu(self.actions["save"], recent)
        for name in ("cursors", "difference", "dark", "edit"):
            self.actions[name].setCheckable(True)

    def refresh(self) -> None:
        window, view, draft = self._window, self._window.view, self._window.workspace.draft
        is_diagram = window.workspace.sketch is not None
        shown = {
            "run": self._session.is_live,
            "diagram": is_diagram,
            "canvas": is_diagram,
            "study": window.study.is_filled,
        }
        usable = {
            "signals": bool(self._session.current.name),
            "run": bool(self._session.diagram),
            "canvas": window.diagram.can_edit,
        }
        for action, need in self._needs.items():
            action.setVisible(shown.get(need, True))
            action.setEnabled(usable.get(need, True))
        for name, title in (("undo", draft.to_undo), ("redo", draft.to_redo)):
            self.actions[name].setText(f"{name.title()} {title[:40]}".replace("&", "&&").strip())
        self.actions["step"].setEnabled(usable["run"] and not self._session.is_over)
        self.actions["edit"].setChecked(window.diagram.is_editing)
        self.actions["cursors"].setChecked(bool(view.cursors))
        self.actions["dark"].setChecked(view.theme is DARK)
        self.actions["difference"].setChecked(view.shows_difference)
        self.actions["difference"].setEnabled(view.baseline is not None)

    def _menus(self) -> dict[str, list[Command | None]]:
        window, session, view = self._window, self._session, self._window.view
        opening, editing, canvas = self.opening, window.editing, window.diagram
        tabs = [window.tabs.tabText(index) for index in range(window.tabs.count())]
        return {
            "&File": [
                Command("new", "New diagram", "Ctrl+N", opening.new),
                Command("open", "Open…", "Ctrl+O", opening.open),
                Command("open study", "Open a study…", "Ctrl+Alt+O", opening.open_study),
                Command("save", "Save", "Ctrl+S", window.filing.save, "Save", "diagram"),
                Command("save as", "Save as…", "Ctrl+Shift+S", lambda: window.filing.save(True), "", "diagram"),
                None,
                Command("compare", "Compare with a result or log…", "Ctrl+R", opening.compare, "", "signals"),
                Command("compare study", "Compare with a study…", "Ctrl+Shift+O", opening.compare_study, "", "signals"),
                None,
                Command(
                    "export",
                    "Export all signals…",
                    "Ctrl+E",
                    lambda: self._export_data(session.exported),
                    "",
                    "signals",
                ),
                Command(
                    "export plotted", "Export the plotted signals…", "Ctrl+Shift+E", self._export_plotted, "", "signals"
                ),
                Command("figure", "Export a figure for a report…", "Ctrl+P", self._export_figure, "", "signals"),
                Command(
                    "image", "Export an image of the plots…", "Ctrl+I", lambda: self._export_image(True), "", "signals"
                ),
                Command(
                    "window image", "Export an image of the window…", "Ctrl+Shift+I", lambda: self._export_image(False)
                ),
                Command("script", "Copy a script that repeats this run", "Ctrl+Shift+C", self._copy_script, "", "run"),
                None,
                Command("close", "Close", "Ctrl+W, Ctrl+Q", window.close),
            ],
            "&Edit": [
                Command(
                    "edit",
                    "Edit the diagram",
                    "Ctrl+D",
                    lambda: window.set_editing(not canvas.is_editing),
                    "Edit",
                    "diagram",
                ),
                None,
                Command("undo", "Undo", "Ctrl+Z", window.workspace.undo, "", "diagram"),
                Command("redo", "Redo", "Ctrl+Shift+Z, Ctrl+Y", window.workspace.redo, "", "diagram"),
                None,
                Command("cut", "Cut", "Ctrl+X", editing.cut, "", "canvas"),
                Command("copy", "Copy", "Ctrl+C", editing.copy, "", "canvas"),
                Command("paste", "Paste", "Ctrl+V", editing.paste, "", "canvas"),
                Command("select all", "Select all", "Ctrl+A", editing.select_all, "", "canvas"),
                None,
                Command("rename", "Rename", "F2", editing.rename, "", "canvas"),
                Command("group", "Group into a subsystem…", "Ctrl+G", editing.group, "", "canvas"),
                Command("tidy", "Lay out anew", "Ctrl+L", editing.tidy, "", "canvas"),
                Command("fit diagram", "Fit the diagram", "Ctrl+0", canvas.fit, "", "diagram"),
            ],
            "&Run": [
                Command("run", "Run or pause", "Space", session.toggle, "", "run"),
                Command("step", "Step", ".", session.step, "", "run"),
                Command("restart", "Restart", "R", session.restart, "", "run"),
                Command("slower", "Slower", "[", lambda: window.transport.change_speed(-1), "", "run"),
                Command("faster", "Faster", "]", lambda: window.transport.change_speed(1), "", "run"),
                None,
                Command("keep", "Keep this run behind later ones", "K", self._keep, "Keep run", "run"),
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
                Command("derive", "Derive a signal by a formula…", "Ctrl+M", self._derive, "", "signals"),
                None,
                Command("search", "Search signals", "Ctrl+F, /", self._search),
                Command(
                    "to plots",
                    "Leave the search or a field",
                    "Esc",
                    lambda: (canvas if canvas.is_editing else window.stack).setFocus(),
                ),
                Command("remove", "Close the marked plot", "Del", lambda: window.stack.remove(window.stack.active)),
                None,
                *(
                    Command(tab, tab, str(n + 1), lambda n=n: window.toggle_tab(n), "", _TAB_NEEDS.get(tab, ""))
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
        action.triggered.connect(lambda: self._window.attempt(command.do))
        self._needs[action] = command.needs
        return action

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for file in recent_files():
            menu.addAction(
                str(file).replace("&", "&&"), partial(self._window.attempt, partial(self.opening.open_path, file))
            )

    def _ask_where(self, title: str, suffixes: tuple[str, ...]) -> Path | None:
        session, stem = self._session, Path(self._session.current.provenance.diagram or "run").stem
        path = ask_where(self._window, title, Path.cwd() / stem, suffixes)
        inputs = [
            *(session.diagram.files if session.diagram else ()),
            *filter(None, (run.file for run in session.runs)),
        ]
        return path and check_output_path(path, suffixes, inputs)

    def _export_data(self, names: list[str]) -> None:
        if path := self._ask_where("Export data", RESULT_SUFFIXES):
            exports.save_data(self._session.current, path, names)
            self._window.remark(f"Saved {path}")

    def _export_plotted(self) -> None:
        self._export_data(self._session.current.collapse(self._window.stack.names))

    def _export_image(self, plots_only: bool) -> None:
        if path := self._ask_where("Export an image", exports.IMAGE_SUFFIXES[:3]):
            exports.save_image(self._window.stack.sheet if plots_only else self._window, path)
            self._window.remark(f"Saved {path}")

    def _export_figure(self) -> None:
        if path := self._ask_where("Export a figure", (".pdf", ".svg", ".png")):
            exports.save_report_figure(self._window.view, self._window.stack.limits(), path)
            self._window.remark(f"Saved {path}")

    def _derive(self) -> None:
        prompt = "A formula over the signals, such as\nerror = target - rov.position[2]\nspeed = norm(rov.velocity)"
        text, is_given = QInputDialog.getText(self._window, "Derive a signal", prompt)
        if is_given:
            self._window.stack.add([self._session.derive(text)])

    def _copy_script(self) -> None:
        assert self._session.diagram
        if self._window.workspace.draft.unsaved or (
            self._window.workspace.sketch and self._window.workspace.draft.is_new
        ):
            raise UsageError("Save the diagram first, since the script reads its file.")
        QApplication.clipboard().setText(exports.script(self._session.diagram, self._session.current.provenance))
        self._window.remark("Copied a script that repeats this run")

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
        window = self._window
        search = (window.blocks if window.lists.currentWidget() is window.blocks else window.signals).search
        search.setFocus()
        search.selectAll()

    def _help(self) -> None:
        native = QKeySequence.SequenceFormat.NativeText
        keys = {each.shortcut().toString(native): each.text() for each in self.actions.values() if each.isVisible()}
        cells = [
            f"<td><b>{escape(key)}</b></td><td><nobr>{escape(text)}&emsp;</nobr></td>" for key, text in keys.items()
        ]
        half = (len(cells) + 1) // 2
        rows = ["".join(cells[number::half]) for number in range(half)]
        mouse = "<br>".join(f"<b>{key}:</b> {text}" for key, text in _MOUSE.items())
        tell(
            self._window,
            f"<p>{mouse}</p><table cellspacing=4><tr>{'</tr><tr>'.join(rows)}</tr></table>",
            Qt.TextFormat.RichText,
        )
