"""What a window says of its state: its title, the mistakes, and the samples that were dropped."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from .editor.workspace import Workspace
from .widgets import label

_MOST_MISTAKES = 5


class Notices:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace, self._session = window, workspace, workspace.session
        self.mistake, self.dropped = label("", "mistake"), label("", "warning")
        self.mistake.setWordWrap(True)
        self.mistake.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.mistake.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.mistake.hide()

    def refresh(self, is_editing: bool) -> None:
        self._show_title()
        self._show_mistakes(is_editing)
        run = self._session.current
        dropped = f"Samples before {run.start:.6g} s were dropped: a run keeps {run.most_bytes / 1e6:g} MB of them  "
        self.dropped.setText(dropped if run.start else "")

    def _show_title(self) -> None:
        workspace, run = self._workspace, self._session.current
        about, is_diagram = run.provenance, workspace.sketch is not None
        name = workspace.draft.file.name if is_diagram else about.diagram or run.name
        title = " - ".join(filter(None, (about.title, name if is_diagram or not about.title else "", "seablocks")))
        self._window.setWindowTitle("[*]" + title.replace("[*]", "[*][*]"))
        self._window.setWindowModified(is_diagram and workspace.has_unsaved_work)

    def _show_mistakes(self, is_editing: bool) -> None:
        session, draft = self._session, self._workspace.draft
        is_empty = draft.is_new and not self._workspace.level.elements
        clash = "was changed by another program, on lines that are edited here."
        texts = [f"{file.name} {clash}" for file in draft.conflicts]
        texts += ["" if is_empty else session.file_mistake, session.run_mistake]
        lines = [line for text in texts for line in text.splitlines()]
        most = 2 if is_editing and len(lines) > 3 else _MOST_MISTAKES
        more = [f"… and {len(lines) - most} more lines"] * (len(lines) > most)
        self.mistake.setText("\n".join([line[:400] for line in lines[:most]] + more))
        self.mistake.setVisible(bool(lines))
