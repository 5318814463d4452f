"""A log file as a source."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

import numpy as np

from ..block import Playback, Surroundings, Track
from ..logs import read_log
from ..logs.time_units import TimeUnit
from ..parameters import Values
from ..ports import Port, Signal

_LATEST_START = 1000
"""In seconds. A log that starts later than this, and after the run, counts from midnight or from some other event."""
_ROWS_COMPARED, _FEWEST_CHANGES = 100_000, 10


def _held_period(times: np.ndarray, values: np.ndarray) -> float:
    """The even interval at which the values change, if it spans several rows, and else zero."""
    rows = np.nan_to_num(values.reshape(len(times), -1))
    changes = np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1)) + 1
    gaps = np.diff(changes)
    is_held = len(gaps) >= _FEWEST_CHANGES and np.gcd.reduce(gaps) == np.median(gaps) > 1
    return float(np.median(np.diff(times[changes]))) if is_held else 0.0


class Replay(Playback):
    """Columns of a log, each row held until the next. An empty cell is NaN."""

    file: Path
    """A CSV, Parquet or Water Linked JSON log."""
    columns: str | list[str]
    """One column for a scalar, or a list for a vector."""
    time: str | None = None
    """The time column. Left out, the one called `time` or `t`."""
    time_unit: TimeUnit | None = None
    """Its unit, for a file that does not say."""
    origin: float | Literal["first"] = 0.0
    """The time that is to be t = 0, in seconds as they are read, or `first` for that of the first row."""
    interpolate: bool = False
    """Join the rows with straight lines, which makes the output continuous."""
    initial: Values = 0.0
    """The output before the first row."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a file that leaves it in doubt."""

    def output_ports(self) -> Mapping[str, Port]:
        return {"out": Port(components=() if isinstance(self.columns, str) else tuple(self.columns))}

    def is_continuous(self) -> bool:
        return self.interpolate

    def initial_output(self) -> Signal:
        return self.initial

    def connect(self, surroundings: Surroundings) -> Self:
        times, values = self.tracks()["out"]
        if times[0] > surroundings.stop:
            late = f"the log starts at t = {times[0]:.9g} s, after the run has ended"
            if times[0] > _LATEST_START:
                raise ValueError(f"{late}. Give `origin: first` to start at its first row, and check its unit of time")
            surroundings.note(late)
        if period := _held_period(times[:_ROWS_COMPARED], values[:_ROWS_COMPARED]):
            surroundings.note(
                f"its values change only every {period:.9g} s, yet each row counts as a new sample. If the rows "
                "between merely hold a slower signal, follow it with a ZeroOrderHold of that period"
            )
        return self

    def tracks(self) -> Mapping[str, Track]:
        single = isinstance(self.columns, str)
        columns = [self.columns] if isinstance(self.columns, str) else self.columns
        times, values = read_log(self.file, self.time, columns, decimal=self.decimal, time_unit=self.time_unit)
        if self.origin != 0:
            times = times - (times[0] if self.origin == "first" else float(self.origin))
            if times[-1] < 0:
                raise ValueError("its origin lies after the log's last row. Dates and stamps count from the first row")
        return {"out": Track(times, values[:, 0] if single and values.shape[1] == 1 else values)}
