"""A study from its settings to its result."""

import hashlib
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from math import isinf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...blocks.logs import read_table
from ...blocks.suggest import suggestion
from ..checking.model import Model
from ..checking.settings import check_seed
from ..compiling.recording import recording_rate
from ..errors import DiagramError, Place, Problem, gathering, mistake
from ..planning import plain
from ..reading.scopes import Binding
from ..reading.variables import concrete, plain_override
from ..results.provenance import installed_version
from ..running.interrupts import on_interrupt
from ..running.run import MOST_RECORDED, Record, chosen_signals
from .cases import SAMPLINGS, Cases, Labels, located, make_cases
from .dispatch import Dispatcher
from .distributions import read_variation
from .groups import check_cases
from .saved import describe_cases, save_cases
from .store import FolderStore, Store, claimed, write_parquet
from .study import Study, StudyInterrupted
from .work import Outcome
from .workers import Cluster, Local, core_count

if TYPE_CHECKING:
    from ..diagram import Diagram

Progress = Callable[[int, int], None]
"""Called with the rows that are done, and all the rows."""


@dataclass
class Design:
    """Which runs a study is made of."""

    runs: int = 1
    vary: Mapping[str, Any] = field(default_factory=dict)
    cases: Any = None
    sampling: str = "random"
    paired: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    record: Record | bool = False
    folder: Path | None = None
    """Where the files that it names are looked for first."""
    place: Callable[..., Place] | None = None
    """Where a setting stands, if it was read from a file."""

    def places(self, diagram: "Diagram") -> Callable[..., Place]:
        """Where to report a mistake in a setting: at its line, or else at the diagram."""
        return self.place or (lambda *_: Place(diagram.file))


def _table(cases: Any, folder: Path | None) -> Mapping[str, Sequence[Any]]:
    if isinstance(cases, str | Path):
        return read_table((folder or Path()) / cases)
    if isinstance(cases, Sequence):
        if not all(isinstance(row, Mapping) and row.keys() == cases[0].keys() for row in cases) or not cases:
            raise ValueError("each of the cases must be a mapping, and all must have the same names")
        return {name: [row[name] for row in cases] for name in cases[0]}
    columns = () if cases is None else cases.items()
    return {str(name): each.to_numpy() if hasattr(each, "to_numpy") else each for name, each in columns}


def plan_cases(diagram: "Diagram", design: Design, seed: int) -> Cases:
    place = design.places(diagram)
    problems: list[Problem] = []
    scope, variations, table = diagram.model.scopes[""], {}, {}
    if isinstance(design.runs, bool) or not isinstance(design.runs, int | np.integer) or design.runs < 1:
        problems.append(Problem(place("runs"), "runs must be a whole number, at least 1"))
    if design.sampling not in SAMPLINGS:
        cause = f"there is no sampling '{design.sampling}'"
        problems.append(Problem(place("sampling"), cause, suggestion(str(design.sampling), SAMPLINGS)))
    for name, spec in design.vary.items():
        here = place("vary", name)

        def number(raw: Any, here: Place = here) -> Any:
            return concrete(Binding(plain_override(raw), scope, here).number(), diagram.overrides(None))

        with gathering(problems):
            try:
                variations[name] = read_variation(spec, number)
            except ValueError as error:
                raise mistake(here, f"vary.{name}: {error}") from None
    try:
        table = _table(design.cases, design.folder)
    except ValueError as error:
        problems.append(Problem(place("cases"), str(error)))
    if problems:
        raise DiagramError(problems)
    try:
        cases = make_cases(int(design.runs), variations, table, design.sampling, seed, design.paired)
    except ValueError as error:
        raise mistake(place("cases" if table else "runs"), str(error)) from None
    cases.folder = design.folder
    return cases


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else json.dumps(part, default=plain).encode())
    return digest.hexdigest()[:32]


def _fingerprints(diagram: "Diagram", cases: Cases, description: Mapping[str, Any]) -> dict[str, str]:
    """Hashes of all that decides a study's numbers, and of nothing that changes when its files are moved."""
    files, data = diagram.planner.files, []
    for file in (each for each in files.data if each.is_file()):
        with file.open("rb") as opened:
            data.append(hashlib.file_digest(opened, "sha256").hexdigest())
    columns = [
        part
        for name, each in cases.columns.items()
        for part in ((name, *each) if isinstance(each, Labels) else (name, each))
    ]
    return {
        "diagram files": _digest(sorted(files.texts.values())),
        "data files": _digest(sorted(data)),
        "runs or varied values": _digest(cases.runs, *columns),
        **{key: _digest(description[key]) for key in ("seed", "parameters", "recorded")},
    }


def _check_size(model: Model, record: Record, rows: int, is_in_memory: bool) -> None:
    if isinf(model.time.last) and not any(
        each.block.has("stop") and not each.block.stop_failure() for each in model.instances
    ):
        raise mistake(model.document.place("time"), "the runs of a study must end, so time.stop must be finite")
    taps = chosen_signals(model, record).values()
    numbers = rows * sum(
        recording_rate(model, tap).samples(model.time.last) * model.widths.signal(tap).size for tap in taps
    )
    if is_in_memory and numbers > MOST_RECORDED:
        cause = f"the trajectories would take {numbers:.3g} numbers, and the limit in memory is {MOST_RECORDED:,}"
        raise mistake(model.document.place("time"), cause, "Give the study a folder, or set time.record_every.")


def run_study(
    diagram: "Diagram", design: Design, folder: Path | None, workers: int | None, client: Any, progress: Progress | None
) -> Study:
    place = design.places(diagram)
    if workers is not None and not 1 <= workers <= 1024:
        raise mistake(place(), f"workers must be from 1 to 1024, not {workers}")
    seed = diagram.model.seed if design.seed is None else check_seed(design.seed, place("seed"))
    cases = plan_cases(diagram, design, seed)
    fixed = diagram.overrides({name: located(value, design.folder) for name, value in design.parameters.items()})
    fixed = {name: value for name, value in fixed.items() if name not in cases.columns}
    record: Record = None if design.record is True else design.record or []
    models = [plan.model for plan in check_cases(diagram.planner, cases, fixed)]
    for model in models:
        _check_size(model, record, len(cases), folder is None)
    recorded = list(dict.fromkeys(name for model in models for name in chosen_signals(model, record)))
    description = {
        "title": diagram.title,
        "diagram": diagram.name,
        "seed": seed,
        "parameters": {name: plain(value) for name, value in fixed.items()},
        "report": list(diagram.model.report),
        "recorded": recorded,
        "aliases": diagram.model.aliases(recorded),
    }
    with ExitStack() as stack:
        store = Store(len(cases))
        if folder:
            description |= describe_cases(cases) | {"version": installed_version(), "sources": diagram.sources}
            stack.enter_context(
                claimed(folder, description | {"fingerprints": _fingerprints(diagram, cases, description)})
            )
            save_cases(cases, folder)
            store = FolderStore(folder, len(cases))
            store.remove_unfinished()
        interrupted, done = threading.Event(), int(store.done.sum())

        def on_outcome(outcome: Outcome) -> None:
            nonlocal done
            store.add(outcome)
            done += len(outcome.rows)
            if progress:
                progress(done, len(cases))

        pool = Local(workers or core_count()) if client is None else Cluster(client)
        with on_interrupt(interrupted.set):
            dispatcher = Dispatcher(diagram.planner, cases, fixed, seed, record, pool, on_outcome, interrupted.is_set)
            dispatcher.run(np.flatnonzero(~store.done))
        study = Study(description, cases, store)
        if not store.done.all():
            interruption = StudyInterrupted()
            interruption.study = study
            raise interruption
        if folder:
            write_parquet(folder / "table.parquet", {name: study.table[name] for name in study.table.columns})
        return study
