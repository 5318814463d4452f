"""A log file as a source."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from ..block import Playback, Track
from ..logs import read_log
from ..parameters import Values
from ..ports import Port, Signal


class Replay(Playback):
    """Columns of a log, each row held until the next. An empty cell is NaN."""

    file: Path
    """A CSV, Parquet or Water Linked JSON log."""
    columns: str | list[str]
    """One column for a scalar, or a list for a vector."""
    time: str | None = None
    """The time column. Left out, the one called `time` or `t`."""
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

    def tracks(self) -> Mapping[str, Track]:
        single = isinstance(self.columns, str)
        columns = [self.columns] if isinstance(self.columns, str) else self.columns
        times, values = read_log(self.file, self.time, columns, decimal=self.decimal)
        return {"out": Track(times, values[:, 0] if single and values.shape[1] == 1 else values)}
