"""Saving the open diagram, and what is asked before unsaved work would be lost."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from ..runner import UsageError
from ..runner.document.editing import ConflictError, Draft
from ..runner.scope_layout import ScopeLayout, needed_files, write_layout, write_tuned
from ..runner.scope_layout.entries import mapping_of, write_entry
from .editor.workspace import Workspace
from .widgets import ask

MOST_RECENT = 8


def _settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "seablocks", "scope")


def recent_files() -> list[Path]:
    names = _settings().value("recent", [], list)
    return [path for name in names if (path := Path(name)).exists()] if isinstance(names, list) else []


def remember(file: Path) -> None:
    _settings().setValue("recent", list(dict.fromkeys(map(str, [file.resolve(), *recent_files()])))[:MOST_RECENT])


def ask_where(parent: QWidget, title: str, start: Path, suffixes: tuple[str, ...]) -> Path | None:
    kinds = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in suffixes}
    dialog = QFileDialog(parent, title, str(start.parent), ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffixes[0])
    dialog.selectFile(start.name)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


class Filing:
    """`arranged` gives the layout as the user has it."""

    def __init__(self, parent: QWidget, workspace: Workspace, arranged: Callable[[], ScopeLayout]) -> None:
        self._parent, self._workspace, self._arranged = parent, workspace, arranged

    def save(self, under_new_name: bool = False) -> bool:
        """The edits, the tuned values and the layout. Tells whether they were saved."""
        workspace, draft, path = self._workspace, self._workspace.draft, None
        self._finish_typing()
        if under_new_name or draft.needs_name:
            start = Path.cwd() / draft.file.stem if draft.needs_name else draft.file.with_suffix("")
            if (path := ask_where(self._parent, "Save the diagram", start, (".yaml",))) is None:
                return False
        unwritten = self._write_scope()
        try:
            if path:
                path = draft.save_as(path, self._needed())
            files = [path] if path else draft.save()
        except ConflictError as error:
            return self._resolve(error)
        workspace.saved(files)
        if path:
            workspace.open(Draft(path))
        remember(workspace.draft.file)
        workspace.remarked.emit(f"Saved {', '.join(map(str, files))}" if files else "There is nothing new to save")
        if unwritten:
            values = ", ".join(f"{name} = {value}" for name, value in unwritten.items())
            raise UsageError(f"All is saved but {values}. Change that where its mapping is written, or press Reset.")
        return True

    def may_leave(self) -> bool:
        workspace = self._workspace
        self._finish_typing()
        if workspace.sketch is None or not workspace.has_unsaved_work:
            return True
        work = [
            *(file.name for file in workspace.draft.unsaved),
            *(f"the tuned {name}" for name in workspace.session.tuned),
        ]
        answer = ask(self._parent, f"Not yet saved: {', '.join(work)}.", "Save", "Discard")
        return answer == "Discard" or (answer == "Save" and self.save())

    def _finish_typing(self) -> None:
        if focused := self._parent.focusWidget():
            focused.clearFocus()
            focused.setFocus()

    def _write_scope(self) -> dict[str, Any]:
        """Gives the tuned entries for which the diagram's file has no place. They stay tuned."""
        workspace, session = self._workspace, self._workspace.session
        diagram, sketch = session.diagram, workspace.sketch
        if diagram is None or sketch is None:
            return {}
        mappings = {name: mapping_of(diagram, name) for name in session.tuned}
        # While the draft has a mistake, the run is that of an earlier one, whose blocks may have gone.
        tuned = {name: value for name, value in session.tuned.items() if sketch.has_owner(mappings[name] or name)}
        before, layout, unwritten = workspace.draft.texts, self._arranged(), {}
        with workspace.draft.editing("keep the tuned values and the layout") as open_file:
            if others := {name: value for name, value in tuned.items() if not mappings[name]}:
                write_tuned(open_file, sketch.file_at, diagram, others)
            for name in filter(mappings.get, tuned):
                if not write_entry(open_file(workspace.draft.file), diagram, name, tuned):
                    unwritten[name] = tuned[name]
            if not workspace.problems or workspace.problems is session.layout.problems:
                write_layout(open_file(workspace.draft.file), layout, session.layout)
        if tuned or workspace.draft.texts is not before:
            workspace.release(tuned.keys() - unwritten.keys())
            workspace.reread(session.tuned.keys() - unwritten.keys())
            session.tuned = dict(unwritten)
        return unwritten

    def _needed(self) -> list[Path]:
        draft, sketch = self._workspace.draft, self._workspace.sketch
        if sketch is None:
            raise UsageError("There is no diagram to save.")
        alternatives = needed_files(draft.file) if draft.needs_name and not draft.is_new else []
        read = [*sketch.files.texts, *sketch.files.data]
        return [file for file in (*read, *alternatives) if file.is_file() or file in draft.unsaved]

    def _resolve(self, error: ConflictError) -> bool:
        workspace = self._workspace
        answer = ask(self._parent, f"{error.file.name}: {error.cause}.", "Save mine as a copy…", "Take its version")
        if answer == "Take its version":
            workspace.draft.revert(error.file)
            workspace.reread()
        return answer == "Save mine as a copy…" and self.save(under_new_name=True)
