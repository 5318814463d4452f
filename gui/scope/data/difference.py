"""One run less another."""

import numpy as np

from ....runner import Trace
from .line import Line
from .recording import Recording
from .rows import Rows


class Difference:
    """At the first run's sample times, where both runs have samples. It grows as that run does."""

    def __init__(self, run: Recording, baseline: Recording) -> None:
        self.run, self.baseline = run, baseline
        self._lines: dict[str, tuple[Line, Rows]] = {}

    def line(self, name: str) -> Line | None:
        own, other = self.run.line(name), self.baseline.line(name)
        if own is None or other is None:
            return None
        if name not in self._lines:
            rows = Rows(np.empty(0), np.empty(0))
            line = Line(own.signal, (), Trace(rows.time, rows.values, own.held, own.unit), rows)
            line.component = own.component
            self._lines[name] = line, rows
        line, rows = self._lines[name]
        start = np.nextafter(rows.time[-1], np.inf) if len(rows) else self.baseline.start
        time, values = own.between(start, self.baseline.end)
        with np.errstate(all="ignore"):
            rows.append(time, values - other.at(time))
        return line
