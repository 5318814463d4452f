"""Where a study's finished rows are kept: in memory, or in a folder from which the study can be resumed.

Each chunk becomes one file under `parts/`, written whole or not at all and after its trajectories. A row is done if and
only if it is in such a file.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ..errors import UsageError
from ..files import replacing
from ..results import Trace
from ..results.table import element_columns
from .work import Outcome

FORMAT = 1
DESCRIPTION = "study.json"
_LOCK = ".lock"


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
    def __init__(self, folder: Path, rows: int) -> None:
        import pyarrow.parquet

        super().__init__(rows)
        self.folder = folder
        self._part_of = np.full(rows, -1)
        self._last_read: dict[str, tuple[int, dict[int, Trace]]] = {}
        """For each signal, one part's traces, since rows are mostly asked for in order."""
        for file in sorted(folder.glob("parts/[0-9]*.parquet")):
            with pyarrow.parquet.ParquetFile(file) as part:
                table = part.read()
            done, causes = table["row"].to_numpy(), table["failure"].to_pylist()
            columns = {name.removeprefix("report."): table[name].to_numpy() for name in table.column_names[2:]}
            self._note(done, columns, {int(row): cause for row, cause in zip(done, causes, strict=True) if cause})
            self._part_of[done] = done[0]

    def _trajectory_file(self, name: str, part: int) -> Path:
        return self.folder / "trajectories" / quote(name, safe="[]") / f"{part:09}.parquet"

    def _keep(self, outcome: Outcome, columns: Mapping[str, np.ndarray]) -> None:
        part = int(outcome.rows[0])
        for name, first in next(iter(outcome.traces.values()), {}).items():
            traces = [each[name] for each in outcome.traces.values()]
            samples = {
                "row": np.repeat(list(outcome.traces), [len(trace.time) for trace in traces]),
                "time": np.concatenate([trace.time for trace in traces]),
                **element_columns("value", np.concatenate([trace.values for trace in traces])),
            }
            described = {"held": first.held, "unit": first.unit, "components": first.components}
            write_parquet(self._trajectory_file(name, part), samples, {"seablocks": json.dumps(described)})
        causes = [outcome.failures.get(row, "") for row in outcome.rows.tolist()]
        table = {"row": outcome.rows, "failure": causes} | {f"report.{name}": each for name, each in columns.items()}
        write_parquet(self.folder / "parts" / f"{part:09}.parquet", table)
        self._part_of[outcome.rows] = part

    def traces(self, name: str, row: int | None = None) -> Iterator[tuple[int, Trace]]:
        for part in np.unique(self._part_of if row is None else self._part_of[row]).tolist():
            if self._last_read.get(name, (None,))[0] != part:
                self._last_read[name] = part, _read_traces(self._trajectory_file(name, part))
            traces = self._last_read[name][1]
            yield from traces.items() if row is None else [(row, traces[row])] if row in traces else ()

    def remove_unfinished(self) -> None:
        """Delete what a killed study left half done."""
        kept = {f"{part:09}.parquet" for part in np.unique(self._part_of).tolist()}
        for pattern in ("parts/.*.parquet", "trajectories/*/*.parquet", ".*.parquet", ".*.json", ".*.csv"):
            for file in self.folder.glob(pattern):
                if file.name not in kept:
                    file.unlink()


def _read_traces(file: Path) -> dict[int, Trace]:
    import pyarrow.parquet

    if not file.is_file():
        return {}
    with pyarrow.parquet.ParquetFile(file) as opened:
        table, described = opened.read(), json.loads(opened.schema_arrow.metadata[b"seablocks"])
    rows, time, *columns = (column.to_numpy() for column in table.columns)
    values = columns[0] if table.column_names[2] == "value" else np.stack(columns, axis=1)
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


def read_description(folder: Path) -> dict[str, Any]:
    try:
        description = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
        version = description["format"]
    except (OSError, ValueError, KeyError, TypeError):
        raise UsageError(f"{folder} does not hold a study: it has no readable {DESCRIPTION}.") from None
    if version != FORMAT:
        raise UsageError(f"{folder} holds a study in format {version}, and this seablocks reads {FORMAT}. Upgrade it.")
    return description


@contextmanager
def claimed(folder: Path, description: Mapping[str, Any]) -> Iterator[None]:
    """Take an empty folder, or one that holds this same study, and keep other processes out of it."""
    import filelock

    def refuse_another() -> None:
        if (folder / DESCRIPTION).exists():
            theirs = read_description(folder).get("fingerprints", {})
            if differing := [key for key, each in description["fingerprints"].items() if theirs.get(key) != each]:
                raise UsageError(
                    f"{folder} holds a different study (other {', '.join(differing)}). Choose another folder."
                )
        elif any(not file.name.startswith((_LOCK, ".study.", ".DS_Store")) for file in folder.iterdir()):
            raise UsageError(f"{folder} holds other files and no study. Choose a new or an empty folder.")

    try:
        folder.mkdir(parents=True, exist_ok=True)
        refuse_another()  # before the lock too, so that nothing is left in a folder that is not ours
        with filelock.FileLock(folder / _LOCK, timeout=0):
            refuse_another()
            if not (folder / DESCRIPTION).exists():
                with replacing(folder / DESCRIPTION) as temporary:
                    temporary.write_text(json.dumps({"format": FORMAT, **description}, indent=1), encoding="utf-8")
            yield
    except filelock.Timeout:
        raise UsageError(f"Another process is running the study in {folder}.") from None
    except OSError as error:
        cause = error.strerror or error
        raise UsageError(
            f"{folder} could not be written: {cause}. Finished runs are kept; start again to go on."
        ) from error
