"""Choosing what to open, or to compare with."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from ..runner.document.editing import Draft
from ..runner.results import RESULT_SUFFIXES
from ..runner.results.log_result import LOG_SUFFIXES, is_recording
from .filing import remember
from .scope.panels.log_dialog import recordings_asking

if TYPE_CHECKING:
    from .window import Window

_DATA = " ".join(
    dict.fromkeys(f"*{each}" for suffix in (*RESULT_SUFFIXES, *LOG_SUFFIXES) for each in (suffix, suffix.upper()))
)


class Opening:
    def __init__(self, window: "Window") -> None:
        self._window = window

    def new(self) -> None:
        draft = Draft(Path("untitled.yaml").resolve(), is_new=True)
        self._replace(lambda window: window.open_diagram(draft))

    def open(self) -> None:
        kinds = f"Diagrams, results and logs (*.yaml *.yml {_DATA});;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open", "", kinds)[0]:
            self.open_path(Path(name))

    def open_study(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Open a study"):
            self.open_path(Path(name))

    def open_path(self, path: Path) -> None:
        if not is_recording(path):
            is_open = self._replace(lambda window: window.open_diagram(Draft(path.resolve())))
        else:
            recordings = recordings_asking(self._window, path)
            is_open = bool(recordings) and self._replace(lambda window: window.open_recordings(recordings))
        if is_open and not Draft(path.resolve()).needs_name:
            remember(path)

    def compare(self) -> None:
        kinds = f"Results and logs ({_DATA});;All files (*)"
        self._compare(QFileDialog.getOpenFileName(self._window, "Compare with a result or log", "", kinds)[0])

    def compare_study(self) -> None:
        self._compare(QFileDialog.getExistingDirectory(self._window, "Compare with a study"))

    def _compare(self, name: str) -> None:
        for recording in recordings_asking(self._window, Path(name)) if name else ():
            self._window.session.compare(recording)

    def _replace(self, fill: Callable[["Window"], object]) -> bool:
        if may_leave := self._window.filing.may_leave():
            self._window.replaced.emit(fill)
        return may_leave
