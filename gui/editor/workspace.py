"""The diagram that a window has open: its draft, the level that is shown, and what is selected there."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from ...runner import DiagramError, Problem, UsageError
from ...runner.document.editing import Draft, Edits, Element, Level, Link
from ...runner.drawing import Sketch
from ..scope.live.news import Mistake, Source
from ..scope.session import Session
from .watcher import Watcher

_MILLISECONDS_BETWEEN_LOOKS = 40
T = TypeVar("T")


class Workspace(QObject):
    """Every change, from here or from another program, is drawn at once and then run."""

    changed = Signal()
    selected = Signal()
    remarked = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.draft = Draft(Path("untitled.yaml").resolve(), is_new=True)
        self.level = Level("", self.draft.file)
        self.sketch: Sketch | None = None
        self.machine = ""
        """The state machine in the level whose chart is shown in its place."""
        self.names: list[str] = []
        self.link: Link | None = None
        self.is_read = False
        """Whether the run, or else the mistakes, are those of the draft as it stands."""
        self.problems: Sequence[Problem] = ()
        self._settings: dict[str, Any] = {}
        self._sketched_with: dict[str, Any] = {}
        self._held: dict[str, dict[str, tuple[float, float]]] = {}
        self._source: Source | None = None
        self._watcher, self._timer = Watcher(), QTimer(self)
        self._timer.timeout.connect(self._look_at_files)
        session.loaded.connect(self._loaded)
        session.refused.connect(self._refused)

    @property
    def held(self) -> dict[str, tuple[float, float]]:
        """Where this level's blocks stay for now, so that none jumps while it is built. They are not stored."""
        return self._held.setdefault(self.level.path, {})

    @property
    def path(self) -> str:
        """Of the subsystem or state machine that is shown."""
        return self.level.path_of(self.machine) if self.machine else self.level.path

    @property
    def element(self) -> Element | None:
        """The one that is selected, if there is only one."""
        return self.level.elements[self.names[0]] if len(self.names) == 1 else None

    @property
    def has_unsaved_work(self) -> bool:
        return bool(self.draft.unsaved or self.session.tuned)

    def open(self, draft: Draft, settings: Mapping[str, Any] | None = None) -> None:
        self.draft = draft
        self._settings = self._settings if settings is None else dict(settings)
        self._sketched_with = self._sketched_with | self._settings
        self._timer.start(_MILLISECONDS_BETWEEN_LOOKS)
        self.reread(list(self.session.tuned))

    def close(self) -> None:
        self._timer.stop()

    def enter(self, path: str) -> None:
        """Show the inside of a subsystem, or the chart of a state machine."""
        is_level = self.sketch is not None and self.sketch.has_level(path)
        outer, _, self.machine = (path, "", "") if is_level else path.rpartition(".")
        self.names, self.link = [], None
        self._show(outer)

    def select(self, names: Collection[str] = (), link: Link | None = None) -> None:
        if (list(names), link) != (self.names, self.link):
            self.names, self.link = [name for name in names if name in self.level.elements], link
            self.selected.emit()

    def edit(self, change: Callable[[Edits], T], reruns: bool = True) -> T | None:
        """Make a change or, if it is refused, say why and give None."""
        before = self.draft.texts
        try:
            outcome = change(Edits(self.draft, self.level))
        except (DiagramError, UsageError) as error:
            self.remarked.emit(str(error))
            return None
        if self.draft.texts is not before:
            self.reread(reruns=reruns)
        return outcome

    def undo(self) -> None:
        self._travel(self.draft.undo)

    def redo(self) -> None:
        self._travel(self.draft.redo)

    def release(self, names: Collection[str]) -> None:
        """Let the file's values count, where the command line gave others."""
        for given in (self._settings, self._sketched_with):
            for name in given.keys() & set(names):
                del given[name]

    def reread(self, untuned: Collection[str] = (), reruns: bool = True) -> None:
        self.draft.refresh()
        with suppress(DiagramError):  # Reading the diagram meets the same mistake, and tells it.
            self.draft.text(self.draft.file)
        files = self.draft.files()
        self.sketch = Sketch(self.draft.file, files, self._sketched_with)
        self._follow([self.draft.file, *files.texts, *files.data])
        if reruns:
            self.problems, self._source = self.sketch.problems, Source(self.draft.file, files, dict(self._settings))
            self.is_read = False
            self.session.read(self._source, untuned)
        self._show(self.level.path)

    def saved(self, files: Collection[Path]) -> None:
        for file in files:
            self._watcher.ignore_change(file)
        self.changed.emit()

    def _travel(self, step: Callable[[], None]) -> None:
        step()
        self.reread()

    def _follow(self, files: Collection[Path]) -> None:
        self._watcher.watch(files)
        for file in (each for each in files if each.suffix.lower() in (".yaml", ".yml")):
            with suppress(DiagramError):
                self.draft.text(file)

    def _show(self, path: str) -> None:
        assert self.sketch
        while not self.sketch.has_level(path):
            path, self.machine = path.rpartition(".")[0], ""
        self.level = self.sketch.level(path, self.session.outline, self.problems)
        self.machine = self.machine if self.machine in self.level.elements else ""
        self.names = [name for name in self.names if name in self.level.elements]
        self.link = next((each for each in self.level.links if self.link and each[:4] == self.link[:4]), None)
        self.changed.emit()

    def _look_at_files(self) -> None:
        if self._watcher.has_changed():
            self.reread()

    def _loaded(self) -> None:
        diagram = self.session.diagram
        if diagram is None or self.sketch is None:
            return
        if self.session.source is self._source:
            self.problems, self.is_read = self.session.layout.problems, True
        self._follow(diagram.files)
        if repr(overrides := diagram.overrides(None)) != repr(self._sketched_with):  # A menu has swapped a part.
            self._sketched_with = overrides
            self.reread(reruns=False)
        else:
            self._show(self.level.path)

    def _refused(self, mistake: Mistake) -> None:
        self._watcher.watch([problem.place.file for problem in mistake.problems])
        if mistake.source is self._source:  # The lines of an earlier draft would be marked on the wrong blocks.
            self.problems, self.is_read = mistake.problems, True
            self._show(self.level.path)
