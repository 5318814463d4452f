"""A diagram's files while they are edited: what is not yet saved, and the steps that can be undone."""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import DiagramError, Place, Problem, UsageError, mistake
from ..files import YAML_SUFFIXES, check_output_path, make_folder, writing
from ..locating import BUNDLED
from .documents import Files
from .merging import merged
from .splicing import YamlText
from .yaml_tree import read_text

MOST_UNDONE = 500
NEW_DIAGRAM = "time: {step: 0.01, stop: 10}\n"

Texts = dict[Path, str | None]
"""None for a file that is not there."""


class Revision(NamedTuple):
    title: str
    texts: Texts


class ConflictError(DiagramError):
    """Saving would overwrite what another program has written."""


def _on_disk(file: Path) -> str | None:
    """With its own line ends and byte order mark."""
    if not os.path.lexists(file):
        return None
    read_text(file)  # for its refusals
    return file.read_bytes().decode(errors="replace")


class Draft:
    """What another program saves meanwhile is merged in, and is neither overwritten nor undone."""

    def __init__(self, file: Path, is_new: bool = False) -> None:
        self.file, self.is_new = file, is_new
        self._saved: Texts = {file: NEW_DIAGRAM} if is_new else {}
        self._texts: Texts = dict(self._saved)
        self._past: list[Revision] = []
        self._future: list[Revision] = []
        self.conflicts: set[Path] = set()
        """The files in which another program has changed a line that is edited here too."""

    @property
    def unsaved(self) -> list[Path]:
        return [file for file, text in self._texts.items() if text is not None and text != self._saved[file]]

    @property
    def texts(self) -> Texts:
        """Another mapping after each step."""
        return self._texts

    @property
    def needs_name(self) -> bool:
        """Whether it can only be saved as another file."""
        return self.is_new or self.file.is_relative_to(BUNDLED)

    @property
    def to_undo(self) -> str:
        return self._past[-1].title if self._past else ""

    @property
    def to_redo(self) -> str:
        return self._future[-1].title if self._future else ""

    def text(self, file: Path) -> str | None:
        """From here on, the file is followed."""
        if file not in self._texts:
            self._saved[file] = _on_disk(file)
            for texts in (self._texts, *(step.texts for step in (*self._past, *self._future))):
                texts[file] = self._saved[file]
        return self._texts[file]

    def read(self, file: Path) -> YamlText:
        """A copy, whose changes go nowhere."""
        return YamlText(self.text(file) or "", file)

    def files(self) -> Files:
        """As they are now, for a `Diagram` to read."""
        files = Files()
        for file in (self.file, *self.unsaved):
            if (text := self._texts.get(file)) is not None:
                files.texts[file] = text.removeprefix("\ufeff").replace("\r\n", "\n")
        return files

    @contextmanager
    def editing(self, title: str) -> Iterator[Callable[[Path], YamlText]]:
        """Gives a function that opens files. Their changes make one step, or none if the block fails."""
        opened: dict[Path, YamlText] = {}

        def open_file(file: Path) -> YamlText:
            if file not in opened:
                opened[file] = self.read(file)
            return opened[file]

        yield open_file
        if changed := {file: each.text for file, each in opened.items() if each.text != (self._texts[file] or "")}:
            self._past = [*self._past[1 - MOST_UNDONE :], Revision(title, self._texts)]
            self._texts, self._future = self._texts | changed, []

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def refresh(self) -> None:
        """Take in what other programs have saved."""
        self.conflicts = set()
        for file in [file for file in self._texts if not (self.is_new and file == self.file)]:
            try:
                text = _on_disk(file)
            except DiagramError:
                if file in self.unsaved:
                    self.conflicts.add(file)
                else:
                    self.revert(file)
                continue
            if text is None and file in self.unsaved:
                self._saved[file] = None
            elif text != self._saved[file]:
                self._take_in(file, text)

    def revert(self, file: Path) -> None:
        """Give up the edits to a file, for what is on disk."""
        del self._texts[file], self._saved[file]
        self._past, self._future = [], []
        self.conflicts.discard(file)

    def save(self) -> list[Path]:
        """Gives the files that it wrote."""
        self.refresh()
        if self.conflicts:
            cause = "another program has changed lines that are edited here too, so nothing was saved"
            raise ConflictError([Problem(Place(min(self.conflicts)), cause, "Save a copy, or take its version.")])
        files = sorted(self.unsaved, key=lambda file: file == self.file)  # A subsystem is there before it is used.
        for file in files:
            if file.is_relative_to(BUNDLED):
                raise mistake(Place(file), "a bundled diagram is not changed", "Copy it with `seablocks new` first.")
            check_output_path(file, (file.suffix.lower(),))
        for file in files:
            self._write(file, file)
            self._saved[file] = self._texts[file]
        return files

    def save_as(self, path: Path, needed: Iterable[Path]) -> Path:
        """Write the diagram under another name, and in another folder also the `needed` files that it reads."""
        path, home = check_output_path(path, YAML_SUFFIXES).resolve(), self.file.parent
        if path == self.file and not self.needs_name:
            self.save()
            return path
        if path.is_relative_to(BUNDLED):
            raise UsageError(f"{path} is among the bundled diagrams. Choose another folder.")
        if path in (needed := {*needed}) - {self.file}:
            raise UsageError(f"{path} is one of the diagram's own files. Choose another name.")
        self.refresh()
        others = {*needed, *self.unsaved} - {self.file} if path.parent != home else set(self.unsaved) - {self.file}
        if outside := [file for file in others if not file.is_relative_to(home) and path.parent != home]:
            raise UsageError(f"The diagram reads {outside[0]}, which is outside its folder. Save it in {home}.")
        targets = {file: path.parent / os.path.relpath(file, home) for file in sorted(others)}
        for file, target in targets.items():
            is_own = target.resolve() == file and file not in self.conflicts
            if target == path or (os.path.lexists(target) and not is_own and not self._is_copy(target, file)):
                raise UsageError(f"{target} would be overwritten. Nothing was saved; choose another name or folder.")
        for file, target in targets.items():
            if file in self.unsaved or not os.path.lexists(target):
                make_folder(target.parent)
                self._write(file, target)
        self._write(self.file, path)
        return path

    def _is_copy(self, target: Path, file: Path) -> bool:
        with suppress(OSError):
            text = self._texts.get(file)
            return filecmp.cmp(file, target, shallow=False) if text is None else target.read_bytes() == text.encode()
        return False

    def _write(self, file: Path, target: Path) -> None:
        text = self._texts.get(file)
        with writing(target, (target.suffix.lower(),)) as temporary:
            if text is None:
                shutil.copyfile(file, temporary)
            else:
                temporary.write_bytes(text.encode())

    def _travel(self, source: list[Revision], target: list[Revision]) -> None:
        if source:
            step = source.pop()
            target.append(Revision(step.title, self._texts))
            self._texts = step.texts
            self.refresh()

    def _take_in(self, file: Path, theirs: str | None) -> None:
        base = self._saved[file]

        def rebased(texts: Texts) -> Texts | None:
            ours = texts[file]
            if ours in (base, theirs, None):
                return texts | {file: theirs}
            text = None if base is None or theirs is None or ours is None else merged(base, ours, theirs)
            return None if text is None else texts | {file: text}

        if (present := rebased(self._texts)) is None:
            self.conflicts.add(file)
            return
        self._texts, self._saved[file] = present, theirs
        for steps in (self._past, self._future):
            for number in reversed(range(len(steps))):
                if (texts := rebased(steps[number].texts)) is None:
                    del steps[: number + 1]
                    break
                steps[number] = steps[number]._replace(texts=texts)
