"""A run as the scope keeps it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....runner import Result, Study, Trace, UsageError, load_result, load_study
from ....runner.results import Provenance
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
        self.aliases = dict(result.aliases)
        self._rows = {name: Rows(trace.time, trace.values) for name, trace in result.items()}
        self.signals = {name: _emptied(trace) for name, trace in result.items()}
        """What each signal is, without its samples."""
        self._lines: dict[str, Line] = {}
        self._place_of: dict[str, tuple[str, int | None]] = {}
        self._expanded: dict[str, list[str]] = {}
        for signal, trace in sorted(result.items(), key=lambda item: item[1].width is None):
            columns = {f"{signal}[{n}]": n for n in range(trace.width)} if trace.width else {signal: None}
            self._place_of |= {name: (signal, column) for name, column in columns.items()}
            self._expanded[signal] = list(columns)

    @property
    def nbytes(self) -> int:
        return sum(rows.nbytes for rows in self._rows.values())

    def expand(self, name: str) -> list[str]:
        """The lines of a signal, an element or a slice. There are none if it was not recorded."""
        name = name if name in self._expanded else self.aliases.get(name, name)
        if name not in self._expanded:
            whole, _, index = name.rpartition("[")
            lines = self.expand(whole) if whole else []
            # Each element's value is its own number, so that `Result` can read the index.
            numbered = Result({"_": Trace(np.zeros(1), np.arange(len(lines))[None])}, {}, self.provenance)
            picked = numbered.get(f"_[{index}") if lines else None
            self._expanded[name] = [] if picked is None else [lines[number] for number in picked.values.ravel()]
        return self._expanded[name]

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
            signal, column = self._place_of[name]
            self._lines[name] = Line(signal, column, self.signals[signal], self._rows[signal])
        return self._lines.get(name)

    def lines(self, name: str) -> list[Line]:
        return [line for each in self.expand(name) if (line := self.line(each)) is not None]

    def append(self, traces: Mapping[str, Trace], end: float) -> None:
        for name, trace in traces.items():
            self._rows[name].append(trace.time, trace.values)
            if trace.before is not None:
                self.signals[name].before = np.copy(trace.before) if trace.width else trace.before
        self.end = end
        if self.nbytes > self.most_bytes:
            self.start = end - (end - self.start) * 0.7 * self.most_bytes / self.nbytes
            for name, rows in self._rows.items():
                rows.drop_before(self.start)
                if len(rows):
                    self.signals[name].before = None

    def result(self) -> Result:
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


def open_recording(path: Path) -> Recording:
    """A saved result, or the folder of a study."""
    return (
        _of_study(path.resolve().name, load_study(path)) if path.is_dir() else Recording(path.name, load_result(path))
    )


def _of_study(name: str, study: Study) -> Recording:
    if not study.recorded:
        raise UsageError(
            f"The study in {name} kept no trajectories. List signals under its `record`, and run it again."
        )
    about = study.description
    provenance = Provenance(Path(about["diagram"]).with_suffix(".yaml").name, study.title, about.get("sources", {}))
    report = {
        f"{value}, {level}": number
        for value, levels in study.percentiles((5, 50, 95)).to_dict("index").items()
        for level, number in levels.items()
    }
    name = f"{name}: median and 5 to 95% of {len(study.table):,} runs"
    low, median, high = (
        Recording(name, Result(dict(zip(study.recorded, traces, strict=True)), report, provenance, about["aliases"]))
        for traces in zip(*map(study.envelope, study.recorded), strict=True)
    )
    median.band = low, high
    return median
