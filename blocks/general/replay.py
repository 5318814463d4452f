"""A log file as a source."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, WithJsonSchema

from ..block import Playback, Surroundings, Track
from ..logs import Log, read_log
from ..logs.clock import Moment
from ..logs.held import changes, held_period, rows_every
from ..logs.time_units import TimeUnit
from ..parameters import Values
from ..ports import Port, Signal

_LATEST_START = 1000
"""In seconds. A log that starts later than this, and after the run, counts from midnight or from some other event."""
# Text, even for a position, so that a column's name is never taken for a parameter or an expression.
_Name = Annotated[str, Field(coerce_numbers_to_str=True), WithJsonSchema({"type": ["string", "integer"]})]


class Replay(Playback):
    """Columns of a log, each row held until the next. An empty cell is NaN."""

    file: Path
    """Delimited text, Parquet, .xlsx, .mat, or the log of a Water Linked DVL, ArduPilot, PX4 or ROS."""
    columns: _Name | list[_Name]
    """One column for a scalar, or a list for a vector, by name or by position from 0."""
    time: _Name | None = None
    """The time column. Left out, the format's own, or the one called `time` or `t`."""
    topic: _Name | None = None
    """The table to read from a vehicle's log, or the sheet of a workbook."""
    where: dict[str, float | bool | str] = Field(default_factory=dict)
    """Read only the rows that have these values, as in `{I: 0}`."""
    time_unit: TimeUnit | None = None
    """The unit of time, for a file that does not say."""
    origin: float | Literal["first"] = 0.0
    """The time that is to be t = 0, in seconds as they are read, or `first` for that of this log's first row."""
    period: PositiveFloat | Literal["changes", "rows"] | None = None
    """For rows that repeat a slower signal: its seconds between samples, or a sample at all `changes` or all `rows`."""
    interpolate: bool = False
    """Join the rows with straight lines, which makes the output continuous."""
    initial: Values = 0.0
    """The output before the first row."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a file that leaves it in doubt."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February, for a file that leaves it in doubt."""
    utc_offset: float | None = None
    """The hours by which times with no zone are ahead of UTC, to put them on one clock with other logs."""
    encoding: str | None = None
    """That of a text file, if it is not UTF-8, such as `cp1252`."""

    def output_ports(self) -> Mapping[str, Port]:
        return {"out": Port(components=() if isinstance(self.columns, str) else tuple(self.columns))}

    def is_continuous(self) -> bool:
        return self.interpolate

    def initial_output(self) -> Signal:
        return self.initial

    def first_moment(self) -> Moment | None:
        start = None if self.origin == "first" else self._log().start
        if start and start.clock == "local" and self.utc_offset is not None:
            return start._replace(nanoseconds=start.nanoseconds - round(float(self.utc_offset) * 3600e9), clock="utc")
        return start

    def on_shared_clock(self, first_moments: Collection[Any]) -> Self:
        start = self.first_moment()
        return self.replace(origin=float(self.origin) - start.since_earliest(first_moments)) if start else self

    def connect(self, surroundings: Surroundings) -> Self:
        times, values = self.tracks()["out"]
        if times[0] > surroundings.stop:
            late = f"the log starts at t = {times[0]:.9g} s, after the run has ended"
            late += ", on the clock that it shares with an earlier log" if self.first_moment() else ""
            if times[0] > _LATEST_START:
                raise ValueError(f"{late}. Give `origin: first` to start at its first row, and check its `time_unit`")
            surroundings.note(late)
        if self.period is None and (period := held_period(times, values.reshape(len(times), -1))):
            self._check_not_fused(period, surroundings)
        return self

    def tracks(self) -> Mapping[str, Track]:
        times, values = self._log()
        if self.origin != 0:
            times = times - (times[0] if self.origin == "first" else float(self.origin))
            if times[-1] < 0:
                raise ValueError("its origin lies after the log's last row. Absolute times count from the earliest row")
        if self.period not in (None, "rows"):
            by_change = self.period == "changes"
            rows = np.append(0, changes(values)) if by_change else rows_every(float(self.period), times, values)
            times, values = times[rows], values[rows]
        return {"out": Track(times, values[:, 0] if isinstance(self.columns, str) and values.shape[1] == 1 else values)}

    def _log(self) -> Log:
        options = ("topic", "where", "time_unit", "day_first", "decimal", "encoding")
        columns = [self.columns] if isinstance(self.columns, str) else self.columns
        return read_log(self.file, self.time, columns, **{name: getattr(self, name) for name in options})

    def _check_not_fused(self, period: float, surroundings: Surroundings) -> None:
        """A filter that takes each repeated row for a new measurement grows far too sure of itself."""
        is_even = not np.isnan(period)
        held = f"its values change only every {period:.9g} s" if is_even else "each of its values lasts several rows"
        fix = f"If the rows between hold a slower signal, give `period: {f'{period:.9g}' if is_even else 'changes'}`"
        fix += ". If each row is a new sample, give `period: rows`"
        for name, own_period in surroundings.fused_by("out").items():
            if own_period is None or own_period < period * (1 - 1e-6):
                raise ValueError(f"{held}, so '{name}' would fuse one measurement many times. {fix}")
        if is_even:
            surroundings.note(f"{held}, yet each row counts as a new sample. {fix}")
