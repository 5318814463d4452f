"""What all the panels of a window agree on: the stretch of time, the cursors, the comparison and the theme."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QObject, Signal

from ..theme import Theme
from .data.difference import Difference
from .data.line import Line
from .data.recording import Recording
from .session import Session

Look = Literal["present", "previous", "edge"] | int
"""A number is that of a kept run."""


class Version(NamedTuple):
    key: Any
    look: Look
    line: Line
    until: float
    shade: int


_ENDLESS_STEPS = 10_000
_MOST_ENDLESS_SECONDS = 30


class View(QObject):
    theme_changed = Signal()

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self.session, self.theme = session, theme
        self.span = 0.0, 1.0
        self.pointed: float | None = None
        """The time under the mouse."""
        self.cursors: list[float] = []
        self.chosen: Recording | None = None
        self.wants_difference = False
        self.is_stale = True
        self._difference: Difference | None = None
        self._is_home, self._has_scrolled = True, False
        session.changed.connect(self.touch)
        session.started.connect(self._begin)
        session.advanced.connect(self._follow)
        session.runs_changed.connect(self._release_runs)

    def touch(self) -> None:
        """Have the next frame drawn."""
        self.is_stale = True

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.theme_changed.emit()
        self.touch()

    @property
    def moment(self) -> float:
        """The time that the legends, the track and the 3-D view show."""
        run = self.session.current
        wanted = self.pointed if self.pointed is not None else self.cursors[0] if self.cursors else run.end
        return max(run.start, min(wanted, run.end))

    @property
    def baseline(self) -> Recording | None:
        """The run that a difference is taken from."""
        compared = self.session.compared
        return self.chosen if self.chosen in compared else next(iter(compared), None)

    @property
    def shows_difference(self) -> bool:
        return self.wants_difference and self.baseline is not None

    def look(self, run: Recording) -> Look:
        if run is self.session.current:
            return "present"
        return "previous" if run is self.session.previous else self.session.kept.index(run)

    def line(self, name: str) -> Line | None:
        """Of the present run, or of its difference from the baseline."""
        run, baseline = self.session.current, self.baseline
        if baseline is None or not self.wants_difference:
            return run.line(name)
        if not self._difference or (self._difference.run, self._difference.baseline) != (run, baseline):
            self._difference = Difference(run, baseline)
        return self._difference.line(name)

    def versions(self, name: str) -> Iterator[Version]:
        """A line in each run that has it, and the edges of a study's bands."""
        current = self.session.current
        if self.shows_difference and self.baseline:
            if (line := self.line(name)) is not None:
                yield Version("difference", "present", line, min(current.end, self.baseline.end), 0)
            return
        for run in (*self.session.compared, current):
            look = self.look(run)
            for number, each in enumerate((run, *(run.band or ()))):
                if (line := each.line(name)) is not None:
                    yield Version((look, number), "edge" if number else look, line, run.end, run.shade)

    def set_span(self, start: float, end: float) -> None:
        if end - start > 1e-9 * max(abs(end), 1e-3) and end - start < 1e15:
            self.span, self._is_home, self._has_scrolled = (start, end), False, False
        self.touch()

    def zoom(self, factor: float) -> None:
        start, end = self.span
        middle = self.moment if start <= self.moment <= end else (start + end) / 2
        self.set_span(middle + (start - middle) * factor, middle + (end - middle) * factor)

    def pan(self, widths: float) -> None:
        start, end = self.span
        self.set_span(start + widths * (end - start), end + widths * (end - start))

    def go_to_latest(self) -> None:
        (start, end), now = self.span, self.session.current.end
        self.set_span(now - (end - start), now)

    def fit(self) -> None:
        """The whole run or, if it has no end, all that it has kept."""
        run, stop = self.session.current, self.session.stop
        if math.isinf(stop):
            step = run.provenance.step
            stop = max(run.end, run.start + max(min(_MOST_ENDLESS_SECONDS, _ENDLESS_STEPS * step), 300 * step))
        start = run.first_sample if run.file else run.start  # A log's clock need not begin at zero.
        self.set_span(start, stop if stop > start else start + 1)
        self._is_home = True

    def toggle_cursors(self) -> None:
        start, end = self.span
        end = min(end, self.session.current.end) if self.session.current.end > start else end
        self.cursors = [] if self.cursors else [start + (end - start) * share for share in (1 / 3, 2 / 3)]
        self.touch()

    def _begin(self, is_restart: bool) -> None:
        if self._is_home and not self._has_scrolled:
            self.fit()
        elif is_restart and self._has_scrolled:
            self.set_span(0, self.span[1] - self.span[0])

    def _follow(self, earlier: float) -> None:
        """The plots scroll when the run reaches their right edge, and stay put if they show only its past."""
        (start, end), now = self.span, self.session.current.end
        if earlier <= end < now:
            self.span, self._has_scrolled = (now - (end - start), now), True

    def _release_runs(self) -> None:
        self._difference = None
        self.chosen = self.chosen if self.chosen in self.session.others else None
