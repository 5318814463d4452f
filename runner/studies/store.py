"""Where a study's finished rows are kept: in memory, or in a folder from which the study can be resumed.

Each chunk becomes one file under `parts/`, written whole or not at all and after its trajectories. A row is done if and
only if it is in such a file.
"""

import errno
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ..errors import UsageError
from ..files import replacing
from ..results import Trace
from ..results.table import element_columns
from .folder import part_notes, study_key, writing_to
from .work import Outcome


class Store:
    """Keeps everything in memory."""

    def __init__(self, rows: int) -> None:
        self.done = np.zeros(rows, dtype=bool)
        self.report: dict[str, np.ndarray] = {}
        self.failures: dict[int, str] = {}
        self._traces: dict[int, dict[str, Trace]] = {}

    def add(self, outcome: Outcome) -> None:
        columns = {
            key: each for name, values in outcome.report.items() for key, each in element_columns(name, values).items()
        }
        self._keep(outcome, columns)
        self._note(outcome.rows, columns, outcome.failures)

    def _keep(self, outcome: Outcome, columns: Mapping[str, np.ndarray]) -> None:
        self._traces |= outcome.traces

    def _note(self, rows: np.ndarray, columns: Mapping[str, np.ndarray], failures: Mapping[int, str]) -> None:
        for name, values in columns.items():
            if name not in self.report:
                self.report[name] = np.full(len(self.done), np.nan)
            self.report[name][rows] = values
        self.failures |= failures
        self.done[rows] = True

    def traces(self, name: str, row: int | None = None) -> Iterator[tuple[int, Trace]]:
        """One signal in every row that has it, or in one."""
        rows = self._traces if row is None else [row]
        return ((each, self._traces[each][name]) for each in rows if name in self._traces.get(each, ()))


class FolderStore(Store):
    def __init__(self, folder: Path, description: Mapping[str, Any], repair: bool = False) -> None:
        """With `repair`, rows that have lost a trajectory count as not done, and what is left of them is deleted."""
        super().__init__(description["rows"])
        self.folder, self._description = folder, description
        self._part_of = np.full(len(self.done), -1)
        self._signals_of: dict[int, list[str]] = {}
        self._last_read: dict[str, tuple[int, dict[int, Trace]]] = {}
        """For each signal, one part's traces, since rows are mostly asked for in order."""
        for file in sorted(folder.glob("parts/[0-9]*.parquet")):
            try:
                self._read_part(file, repair)
            except (OSError, ValueError, LookupError) as error:
                if getattr(error, "errno", None) not in (None, errno.ENOENT):  # it is there, but cannot be read now
                    raise UsageError(f"The study in {folder} cannot be read: {error}") from error
        if repair:
            self._remove_unfinished()

    def _read_part(self, file: Path, check_trajectories: bool) -> None:
        import pyarrow.parquet

        with pyarrow.parquet.ParquetFile(file) as opened:
            table, notes = opened.read(), part_notes(opened.schema_arrow)
        done, causes = table["row"].to_numpy(), table["failure"].to_pylist()
        part = int(done[0])
        signals = notes["signals"] if notes else self._signals_in_format_1(part, has_ok_row=not all(causes))
        for name in signals if check_trajectories else ():
            pyarrow.parquet.ParquetFile(self._trajectory_file(name, part)).close()
        columns = {name.removeprefix("report."): table[name].to_numpy() for name in table.column_names[2:]}
        self._note(done, columns, {int(row): cause for row, cause in zip(done, causes, strict=True) if cause})
        self._part_of[done], self._signals_of[part] = part, signals

    def _signals_in_format_1(self, part: int, has_ok_row: bool) -> list[str]:
        """Its parts do not list their signals, which may differ where a block's type is varied."""
        has_all = has_ok_row and not any("labels" in each for each in self._description["varied"].values())
        return [name for name in self._description["recorded"] if has_all or self._trajectory_file(name, part).exists()]

    def _trajectory_file(self, name: str, part: int) -> Path:
        folder = self._description.get("trajectories", {}).get(name) or quote(name, safe="[]")
        return self.folder / "trajectories" / folder / f"{part:09}.parquet"

    def add(self, outcome: Outcome) -> None:
        with writing_to(self.folder):
            super().add(outcome)

    def _keep(self, outcome: Outcome, columns: Mapping[str, np.ndarray]) -> None:
        part, signals = int(outcome.rows[0]), next(iter(outcome.traces.values()), {})
        for name, first in signals.items():
            traces = [each[name] for each in outcome.traces.values()]
            samples = {
                "row": np.repeat(list(outcome.traces), [len(trace.time) for trace in traces]),
                "time": np.concatenate([trace.time for trace in traces]),
                **element_columns("value", np.concatenate([trace.values for trace in traces])),
            }
            described = {"held": first.held, "unit": first.unit, "components": first.components}
            described |= {"shape": first.values.shape[1:]} if first.values.ndim > 2 else {}
            write_parquet(self._trajectory_file(name, part), samples, {"seablocks": json.dumps(described)})
        causes = [outcome.failures.get(row, "") for row in outcome.rows.tolist()]
        table = {"row": outcome.rows, "failure": causes} | {f"report.{name}": each for name, each in columns.items()}
        notes = {"study": study_key(self._description), "signals": list(signals)}
        write_parquet(self.folder / "parts" / f"{part:09}.parquet", table, {"seablocks": json.dumps(notes)})
        self._part_of[outcome.rows], self._signals_of[part] = part, list(signals)

    def traces(self, name: str, row: int | None = None) -> Iterator[tuple[int, Trace]]:
        for part in np.unique(self._part_of if row is None else self._part_of[row]).tolist():
            if name not in self._signals_of.get(part, ()):
                continue
            if self._last_read.get(name, (None,))[0] != part:
                self._last_read[name] = part, _read_traces(self._trajectory_file(name, part))
            traces = self._last_read[name][1]
            yield from traces.items() if row is None else [(row, traces[row])] if row in traces else ()

    def _remove_unfinished(self) -> None:
        """Delete what a killed study left half done, and parts that are damaged."""
        kept = {f"{part:09}.parquet" for part in self._signals_of}
        for pattern in ("parts/*.parquet", "trajectories/*/*.parquet", ".*.parquet", ".*.json", ".*.csv"):
            for file in self.folder.glob(pattern):
                if file.name not in kept and (file.name.startswith(".") or file.stem.isdigit()):
                    file.unlink()


def _read_traces(file: Path) -> dict[int, Trace]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(file) as opened:
            table, described = opened.read(), json.loads(opened.schema_arrow.metadata[b"seablocks"])
    except (OSError, ValueError) as error:
        fix = "Delete it, and start the study again in the same folder to redo those runs."
        raise UsageError(f"{file} is missing or damaged. {fix}") from error
    rows, time, *columns = (column.to_numpy() for column in table.columns)
    values = columns[0] if table.column_names[2] == "value" else np.stack(columns, axis=1)
    values = values.reshape(len(values), *described.get("shape", values.shape[1:]))
    like = described["held"], described["unit"], tuple(described["components"])
    return {
        int(row): Trace(time[start : start + count], values[start : start + count], *like)
        for row, start, count in zip(*np.unique(rows, return_index=True, return_counts=True), strict=True)
    }


def write_parquet(path: Path, columns: Mapping[str, Any], metadata: Mapping[str, str] | None = None) -> None:
    import pyarrow.parquet

    path.parent.mkdir(parents=True, exist_ok=True)
    repeating: Any = ["row", "time"]  # other floats seldom repeat enough for a dictionary
    with replacing(path) as temporary:
        pyarrow.parquet.write_table(pyarrow.table(columns, metadata=metadata), temporary, use_dictionary=repeating)
