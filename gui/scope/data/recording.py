"""A run as the scope keeps it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ....runner import Result, Study, Trace
from ....runner.results import state_names
from .line import Line
from .rows import Rows


class Recording:
    """Its lines are named as a table's columns are: `name` for a scalar, and `name[0]` for an element."""

    def __init__(self, name: str, result: Result, most_bytes: float = math.inf) -> None:
        self.name, self.most_bytes = name, most_bytes
        self.provenance, self.report, self.status = result.provenance, result.report, result.status
        self.start, self.end = 0.0, result.end_time
        """`start` moves on when old samples are dropped."""
        self.band: tuple[Recording, Recording] | None = None
        """For a study, the percentiles on each side of this, its median."""
        self.study: Study | None = None
        self.shade = 0
        """Which point of a study's grid it is. Each has colours of its own."""
        self.file: Path | None = None
        self.omissions: list[str] = []
        """Why parts of its file were left out."""
        self.aliases = dict(result.aliases)
        self.own_signals = dict.fromkeys(result)
        self.signals: dict[str, Trace] = {}
        """What each signal is, without its samples. Those that the scope has added are among them."""
        self._rows: dict[str, Rows] = {}
        self._lines: dict[str, Line] = {}
        self._place_of: dict[str, tuple[str, tuple[int, ...]]] = {}
        self._elements: dict[str, np.ndarray] = {}
        self._expanded: dict[str, list[str]] = {}
        for name, trace in result.items():
            self.add(name, trace)

    @property
    def nbytes(self) -> int:
        return sum(self._rows[name].nbytes for name in self.own_signals)

    @property
    def first_sample(self) -> float:
        """Its time. A signal that has a value from before its first sample begins at zero."""
        known = [(name, self._rows[name].time) for name in self.own_signals if len(self._rows[name])]
        return min(
            (0.0 if self.signals[name].before is not None else float(time[0]) for name, time in known), default=0.0
        )

    def add(self, signal: str, trace: Trace) -> None:
        self.signals[signal], self._rows[signal] = _emptied(trace), Rows(trace.time, trace.values)
        shape = trace.values.shape[1:]
        places = {signal + "".join(f"[{n}]" for n in index): (signal, index) for index in np.ndindex(shape)}
        # A scalar that is called `a[0]` goes before that element of `a`.
        self._place_of |= {name: place for name, place in places.items() if not shape or name not in self.signals}
        self._elements[signal] = np.array(list(places), object).reshape(shape)
        self._expanded = {}

    def remove_added(self) -> None:
        for added in self.signals.keys() - self.own_signals:
            for name in self._elements.pop(added).flat:
                self._place_of.pop(name, None)
                self._lines.pop(name, None)
            del self.signals[added], self._rows[added]
        self._expanded = {}

    def is_added(self, name: str) -> bool:
        return any(self._place_of[line][0] not in self.own_signals for line in self.expand(name))

    def expand(self, name: str) -> list[str]:
        """The lines of a signal, an element or a slice. There are none if it was not recorded."""
        if name not in self._expanded:
            self._expanded[name] = self._picked(name).ravel().tolist()
        return self._expanded[name]

    def _picked(self, name: str) -> np.ndarray:
        name = name if name in self._elements else self.aliases.get(name, name)
        if name in self._elements:
            return self._elements[name]
        whole, _, index = name.removesuffix("]").rpartition("[")
        try:
            bounds = [[int(each) if each.strip() else None for each in axis.split(":")] for axis in index.split(",")]
            picks: Any = tuple(slice(*each) if len(each) > 1 else int(str(each[0])) for each in bounds)
            return np.array(np.atleast_1d(self._picked(whole))[picks] if whole else [], object)
        except (IndexError, TypeError, ValueError):
            return np.empty(0, object)

    def collapse(self, lines: Sequence[str]) -> list[str]:
        """The shortest names for some lines: a vector's own, where all its elements follow in order."""
        names, left = [], [line for line in lines if line in self._place_of]
        while left:
            signal = self._place_of[left[0]][0]
            whole = self.expand(signal)
            name, count = (signal, len(whole)) if left[: len(whole)] == whole else (left[0], 1)
            names.append(name)
            del left[:count]
        return names

    def line(self, name: str) -> Line | None:
        if name not in self._lines and name in self._place_of:
            signal, index = self._place_of[name]
            states = () if index else state_names(self.provenance, signal)
            self._lines[name] = Line(signal, index, self.signals[signal], self._rows[signal], states)
        return self._lines.get(name)

    def lines(self, name: str) -> list[Line]:
        return [line for each in self.expand(name) if (line := self.line(each)) is not None]

    def extend(self, traces: Mapping[str, Trace]) -> None:
        for name, trace in traces.items():
            self._rows[name].append(trace.time, trace.values)
            if trace.before is not None:
                self.signals[name].before = np.copy(trace.before) if trace.values.ndim > 1 else trace.before

    def append(self, traces: Mapping[str, Trace], end: float) -> None:
        self.extend(traces)
        self.end = end
        if self.nbytes > self.most_bytes:
            self.start = end - (end - self.start) * 0.7 * self.most_bytes / self.nbytes
            for name, rows in self._rows.items():
                rows.drop_before(self.start)
                if len(rows):
                    self.signals[name].before = None

    def result(self) -> Result:
        """With the signals that the scope has added."""
        signals = {
            name: replace(self.signals[name], time=rows.time, values=rows.values) for name, rows in self._rows.items()
        }
        return Result(signals, self.report, self.provenance, self.aliases, self.end, self.status)


def _emptied(trace: Trace) -> Trace:
    return replace(trace, time=np.empty(0), values=np.empty((0, *trace.values.shape[1:])))


def new_recording(name: str, like: Result, most_bytes: float) -> Recording:
    """One with the signals of a result, and no samples yet."""
    signals = {signal: _emptied(trace) for signal, trace in like.items()}
    return Recording(name, Result(signals, {}, like.provenance, dict(like.aliases), 0.0, "interrupted"), most_bytes)
