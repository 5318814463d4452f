"""The result of a study."""

import re
import shlex
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...common.suggest import suggestion
from ..document.yaml_text import one_line
from ..errors import UsageError
from ..model.reading.variables import split_index
from ..results import Trace
from ..results.display import Text, html_table
from ..results.table import all_times, element_columns
from .cases import Cases, Labels
from .requirements import passing_rows, tally
from .store import Store

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

PERCENTILES = (0, 5, 50, 95, 100)
_MOST_IN_ENVELOPE = 30_000_000


def _percent(share: float) -> str:
    """With enough digits that a share just short of all never reads as 100%."""
    return f"{100 * share:.{4 if share < 0.999 else 8}g}%"


def _windows_word(word: str) -> str:
    """Double quotes are the only ones that cmd.exe knows, and PowerShell takes them too."""
    if re.fullmatch(r"[\w=:./\\-]+", word):
        return word
    return '"' + re.sub(r'(\\+)("|$)', r"\1\1\2", word).replace('"', '""') + '"'


class Envelope(NamedTuple):
    """Percentiles of a signal over the runs, each a trace."""

    low: Trace
    median: Trace
    high: Trace


class Study:
    """`table` has a row for each run. A study that was interrupted has only the rows that finished."""

    def __init__(self, description: Mapping[str, Any], cases: Cases, store: Store) -> None:
        self.description, self._cases, self._store = description, cases, store

    def __repr__(self) -> str:
        done, failed = int(self._store.done.sum()), len(self.failures)
        return (
            f"<Study of {Path(self.description['diagram']).name!r}: {done} of {len(self._cases)} runs, {failed} failed>"
        )

    @property
    def title(self) -> str:
        return self.description["title"]

    @property
    def seed(self) -> int:
        return self.description["seed"]

    @property
    def recorded(self) -> list[str]:
        """The signals whose trajectories were kept."""
        return self.description["recorded"]

    @property
    def failures(self) -> dict[int, str]:
        """Why each failed row failed."""
        return dict(sorted(self._store.failures.items()))

    @cached_property
    def _varied(self) -> dict[str, np.ndarray]:
        columns = {}
        for name, column in self._cases.columns.items():
            heading = f"parameters.{name}" if name in ("run", "status") else name
            if isinstance(column, Labels):
                are_alike = len({type(value) for value in column.values}) == 1 and np.isscalar(column.values[0])
                shown = [value if are_alike or isinstance(value, str) else one_line(value) for value in column.values]
                columns[heading] = np.array(shown)[column.codes]
            else:
                columns |= element_columns(heading, column)
        return columns

    @cached_property
    def _reported(self) -> dict[str, np.ndarray]:
        order, taken = self.description["report"], {"run", "status", *self._varied}
        # Chunks come back in any order, and the columns must not depend on it.
        parts = {name: (name, ()) if name in order else split_index(name) for name in self._store.report}
        names = sorted(parts, key=lambda name: (order.index(parts[name][0]), parts[name][1]))
        return {f"report.{name}" if name in taken else name: self._store.report[name] for name in names}

    @cached_property
    def table(self) -> "pd.DataFrame":
        """`run`, `status` (ok or failed), the varied values, the report, and whether each requirement holds."""
        import pandas as pd

        failed = np.zeros(len(self._cases), dtype=int)
        failed[list(self._store.failures)] = 1
        status = np.array(["ok", "failed"], dtype=object)[failed]
        passed = {
            name: passing_rows(each, self._store.report, self._cases) & (failed == 0)
            for name, each in self._required.items()
        }
        table = pd.DataFrame({"run": self._cases.runs, "status": status, **self._varied, **self._reported, **passed})
        return table if self._store.done.all() else table.loc[self._store.done]

    @property
    def _required(self) -> Mapping[str, Any]:
        return self.description.get("require", {})

    @cached_property
    def requirements(self) -> "pd.DataFrame":
        """For each: `passed` of `runs`, that `share` with its exact 95% interval, and whether it `met` the `needed`."""
        return tally(self._required, self.table)

    def _requirement_lines(self) -> Iterator[str]:
        yield from ("", "Requirements, with exact 95% intervals:")
        for name, (passed, runs, *shares, met) in zip(self._required, self.requirements.values.tolist(), strict=True):
            share, low, high, needed = map(_percent, shares)
            verdict = f"{'met' if met else 'NOT MET'}, needing {needed}"
            test = self._required[name]["test"]
            yield f"  {name} ({test}): {passed:,} of {runs:,}, {share} [{low}, {high}]; {verdict}"
            if not met and runs:
                yield f"    {self.command(self.table.index[np.argmin(self.table[name])])}"

    def parameters(self, row: int) -> dict[str, Any]:
        """What to pass to `Diagram.run`, with the study's seed and the row's `run`, to repeat a row."""
        return self.description["parameters"] | self._cases.values(row)

    def command(self, row: int) -> str:
        """The command that repeats one row alone."""
        words = ["seablocks", "run", self.description["diagram"], "--seed", str(self.seed)]
        words += ["--run", str(self._cases.runs[row])]
        is_windows = sys.platform == "win32"
        for name, value in self.parameters(row).items():
            words += ["--set", f"{name}={one_line(value, single_quotes=is_windows)}"]
        return " ".join(map(_windows_word if is_windows else shlex.quote, words))

    def percentiles(self, levels: Sequence[float] = PERCENTILES) -> "pd.DataFrame":
        """For each reported value, over the runs in which it is a number."""
        table = self.table.loc[:, list(self._reported)].quantile([level / 100 for level in levels]).T
        names: dict[float, str] = {0: "min", 100: "max"}
        return table.set_axis([names.get(level, f"{level:g}%") for level in levels], axis=1)

    def _report_column(self, by: str) -> str:
        name = by.removeprefix("-")
        for column in (f"report.{name}", name):
            if column in self._reported:
                return column
        raise UsageError(f"The study reports no '{name}'. {suggestion(name, self._reported)}")

    def reported(self, name: str) -> np.ndarray:
        """One reported number for each row of the table, whatever else has the same name."""
        return self._reported[self._report_column(name)][self._store.done]

    def worst(self, count: int = 5, by: str | None = None) -> "pd.DataFrame":
        """The runs, of those that did not fail, with the largest `by`, or with the smallest for "-name".

        With no name, those that lie furthest from the median in any reported value, for its spread.
        """
        table = self.table.loc[self.table["status"] == "ok"]
        if by is None:
            report = table[list(self._reported)]
            badness = ((report - report.median()).abs() / report.std()).fillna(0).max(axis=1)
        else:
            badness = table[self._report_column(by)] * (-1 if by.startswith("-") else 1)
        return table.loc[badness.sort_values(ascending=False, kind="stable", na_position="first").index[:count]]

    def summary(self, by: str | None = None, count: int = 5) -> str:
        """Percentiles, failures and the worst runs, each with the command that repeats it."""
        done, failures = len(self.table), self.failures
        of = "" if done == len(self._cases) else f" of {len(self._cases):,}"
        lines = [f"{self.title}: {done:,}{of} runs, {len(failures):,} failed"]
        if self._reported and len(failures) < done:
            lines += ["", self.percentiles().to_string(float_format="{:.6g}".format)]
            missing = self.table[list(self._reported)].isna().sum() - len(failures)
            lines += [
                f"These leave out {runs:,} ok runs in which {name} is NaN." for name, runs in missing.items() if runs
            ]
            lines += ["", f"Worst by {by}:" if by else "Worst, as furthest from the median:"]
            shown = [self._report_column(by)] if by else list(self._reported)[:4]
            for row in self.worst(count, by).index:
                values = ", ".join(f"{name} = {self._reported[name][row]:.6g}" for name in shown)
                lines += [f"  run {self._cases.runs[row]}: {values}", f"    {self.command(row)}"]
        lines += self._requirement_lines() if self._required else []
        lines += ["", "Failed:" if len(failures) <= count else f"The first {count} that failed:"] if failures else []
        for row in list(failures)[:count]:
            lines += [f"  run {self._cases.runs[row]}: {failures[row]}", f"    {self.command(row)}"]
        return Text("\n".join(lines))

    def _kept(self, signal: str) -> str:
        name = self.description["aliases"].get(signal, signal)
        if name not in self.recorded:
            raise UsageError(f"The study kept no trajectories of '{signal}'. List it under `record`.")
        return name

    def trajectories(self, row: int) -> dict[str, Trace]:
        """One row's recorded signals."""
        return {name: trace for name in self.recorded for _, trace in self._store.traces(name, row)}

    def stack(self, signal: str) -> tuple[np.ndarray, np.ndarray]:
        """One signal in every run: the times, and `values[row, sample]`, which is NaN once a run has ended."""
        return self._stack(signal, None)[:2]

    def _stack(self, signal: str, most_numbers: int | None) -> tuple[np.ndarray, np.ndarray, Trace]:
        """Also gives one run's trace, for its units. Samples are skipped evenly to stay within `most_numbers`."""
        name, time, widest = self._kept(signal), np.empty(0), None
        for _, trace in self._store.traces(name):
            time = all_times([Trace(time, time), trace])
            widest = trace if widest is None or (trace.width or 0) > (widest.width or 0) else widest
        if widest is None:
            raise UsageError(f"No run of the study has recorded '{signal}'.")
        numbers = len(self._cases) * len(time) * (widest.width or 1)
        time = time[:: -(-numbers // most_numbers) or 1] if most_numbers else time
        values = np.full((len(self._cases), len(time), widest.width or 1), np.nan)
        for row, trace in self._store.traces(name):
            if reached := len(trace.time) and int(np.searchsorted(time, trace.time[-1], side="right")):
                values[row, :reached, : trace.width or 1] = trace.held_at(time[:reached]).reshape(reached, -1)
        return time, values.reshape(*values.shape[:2], *widest.values.shape[1:]), widest

    def envelope(self, signal: str, low: float = 5, high: float = 95) -> Envelope:
        time, values, like = self._stack(signal, _MOST_IN_ENVELOPE)
        percentile = np.nanpercentile if np.isnan(values).any() else np.percentile
        with warnings.catch_warnings(action="ignore"):  # a time at which every run is NaN is simply a gap
            levels = percentile(values, [low, 50, high], axis=0)
        return Envelope(*(Trace(time, each, like.held, like.unit, like.components) for each in levels))

    def _repr_html_(self) -> str:
        title = f"{self.title}: {len(self.table):,} runs, {len(self.failures):,} failed"
        return html_table(title, list(self.table), self.table.itertuples(index=False), len(self.table))

    def plot(self, path: str | Path | None = None) -> "Figure | None":
        """Histograms of the report, and envelopes of any trajectories. With a path they are saved."""
        from ..results.plotting import figure_or_file
        from .figure import draw_figure

        report = {name: values[self._store.done] for name, values in self._reported.items()}
        return figure_or_file(path, lambda: draw_figure(self, report))


class StudyInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a study. `study` holds the rows that had finished."""

    study: Study
