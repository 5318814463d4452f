"""The result of a run."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...common.suggest import suggestion
from ..files import writing
from .effort import Effort
from .provenance import Provenance
from .table import table_columns
from .trace import Trace

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_INDEXED = re.compile(r"(.+?)\s*\[\s*(-?\d+|(?:-?\d+)?(?:\s*:\s*(?:-?\d+)?){1,2})\s*\]")


class UnknownSignalError(KeyError):
    def __str__(self) -> str:
        return self.args[0]  # KeyError would put the message in quotes.


class Result(Mapping[str, Trace]):
    """The recorded signals by name, with the report and what made them. A name may be indexed: `rov.position[2]`."""

    def __init__(
        self,
        signals: dict[str, Trace],
        report: dict[str, float | np.ndarray],
        provenance: Provenance,
        aliases: dict[str, str] | None = None,
        end_time: float | None = None,
        status: str = "ok",
        inputs: Collection[Path] = (),
    ) -> None:
        self.signals: Mapping[str, Trace] = signals
        self.report = report
        self.provenance = provenance
        self.aliases: Mapping[str, str] = aliases or {}
        if end_time is None:
            end_time = max((float(trace.time[-1]) for trace in signals.values() if len(trace.time)), default=0.0)
        self.end_time = end_time
        self.status = status
        self.effort: Effort | None = None
        """What the run took of its solver. It is not saved."""
        self._inputs = inputs

    def __getitem__(self, name: str) -> Trace:
        if (trace := self._whole(name)) is not None:
            return trace
        whole, indices = str(name), []
        while match := _INDEXED.fullmatch(whole):
            whole, indices = match[1], [match[2], *indices]
            if (trace := self._whole(whole)) is not None:
                for index in indices:
                    trace, whole = _part(trace, whole, index), f"{whole}[{index}]"
                return trace
        hint = suggestion(whole, [*self.signals, *self.aliases])
        raise UnknownSignalError(f"The result has no signal {name!r}. {hint} It may not be in the diagram's `record`.")

    def __iter__(self) -> Iterator[str]:
        return iter(self.signals)

    def __len__(self) -> int:
        return len(self.signals)

    def __repr__(self) -> str:
        names = ", ".join(list(self)[:8]) + (f" and {len(self) - 8} more" if len(self) > 8 else "")
        return f"<Result of {self.provenance.diagram!r}, {self.status} at {self.end_time:g} s: {names or 'no signals'}>"

    def table(self) -> "pd.DataFrame":
        """A `time` column and a row for each recorded tick, with slower signals held and a column for each element."""
        import pandas as pd

        return pd.DataFrame(table_columns(self.signals))

    def save(self, path: str | Path) -> None:
        """Write a .csv, .parquet, .npz or .mat file. One that the diagram itself read is refused."""
        from .formats import format_of

        with writing(path, RESULT_SUFFIXES, self._inputs) as temporary:
            format_of(temporary).write(self, temporary)

    def plot(self, path: str | Path | None = None, signals: Sequence[str] | None = None) -> "Figure | None":
        """A figure of these signals, or of all. With a path it is saved, as .png, .svg, .pdf or .jpg."""
        from .figure import draw_figure
        from .plotting import figure_or_file

        names = [signals] if isinstance(signals, str) else signals or self
        return figure_or_file(path, lambda: draw_figure(self, {name: self[name] for name in names}))

    def _repr_html_(self) -> str:
        from .display import html_table

        title = f"{self.provenance.title or self.provenance.diagram}: {self.status} at {self.end_time:g} s"
        signals = ([name, each.unit, len(each.time), *each.values[-1:]] for name, each in self.items())
        report = html_table("Report", ("name", "value"), self.report.items(), len(self.report)) * bool(self.report)
        return html_table(title, ("signal", "unit", "samples", "last value"), signals, len(self)) + report

    def _whole(self, name: str) -> Trace | None:
        return self.signals.get(name if name in self.signals else self.aliases.get(name, name))


def load_result(path: str | Path) -> Result:
    """Open a file that `Result.save` wrote. Nothing in the file is executed."""
    from .formats import read_result

    return read_result(Path(path).expanduser())


def _part(trace: Trace, name: str, index: str) -> Trace:
    bounds = [int(bound) if bound.strip() else None for bound in index.split(":")]
    try:
        part = trace.select(slice(*bounds) if ":" in index else int(index))
    except (IndexError, ValueError):
        part = None
    if part is None or part.width == 0:
        parts = "rows" if trace.values.ndim > 2 else "elements"
        size = f"has {trace.values.shape[1]} {parts}, counted from 0" if trace.width else "is a scalar"
        raise UnknownSignalError(f"[{index}] selects nothing of {name!r}, which {size}.")
    return part


RESULT_SUFFIXES = (".csv", ".parquet", ".npz", ".mat")
