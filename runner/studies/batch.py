"""A study from its settings to its result."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from math import isinf
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ...common.arrays import plain
from ..codegen.recording import recording_rate
from ..document.data_files import used_while_running
from ..errors import expect, mistake
from ..model.model import Model
from ..model.settings import check_seed
from ..results.provenance import installed_version
from ..running.interrupts import on_interrupt
from ..running.loaded import LoadedDiagram
from ..running.run import MOST_RECORDED, Record, chosen_signals
from .cases import located
from .dispatch import Dispatcher
from .folder import FORMAT, another_study, claimed, is_format_1, trajectory_folders, writing_to
from .groups import check_cases
from .identity import fingerprints, format_1_fingerprints
from .requirements import read_requirements
from .saved import describe_cases, save_cases
from .settings import StudySettings, plan_cases
from .store import FolderStore, Store, write_parquet
from .study import Study, StudyInterrupted
from .work import Outcome
from .workers import Cluster, Local, core_count

_ROWS_REPEATED = 32

Progress = Callable[[int, int], None]
"""Called with the rows that are done, and all the rows."""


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


def _repeats(store: Store, run: Callable[[np.ndarray, Callable[[Outcome], None]], None]) -> bool:
    """Whether some of the finished rows, spread evenly, give the same report now."""
    done, again = np.flatnonzero(store.done), Store(len(store.done))
    run(done[:: len(done) // _ROWS_REPEATED + 1], again.add)
    rows = again.done
    return again.failures.keys() == {row for row in store.failures if rows[row]} and all(
        name in store.report and np.allclose(store.report[name][rows], values[rows], 1e-9, 0, equal_nan=True)
        for name, values in again.report.items()
    )


def run_study(
    diagram: LoadedDiagram,
    design: StudySettings,
    folder: Path | None,
    workers: int | None,
    client: Any,
    progress: Progress | None,
) -> Study:
    expect(progress, Callable | None, "progress", "a function")
    expect(workers, Integral | None, "workers", "a whole number")
    place = design.places(diagram)
    if workers is not None and not 1 <= workers <= 1024:
        raise mistake(place(), f"workers must be from 1 to 1024, not {workers}")
    seed = diagram.model.seed if design.seed is None else check_seed(design.seed, place("seed"))
    cases = plan_cases(diagram, design, seed)
    fixed = diagram.overrides({name: located(value, design.folder) for name, value in design.parameters.items()})
    fixed = {name: value for name, value in fixed.items() if name not in cases.columns}
    record = [] if design.record is None else design.record
    planner, parameters = diagram.planner, {name: plain(value) for name, value in fixed.items()}
    if folder and is_format_1(folder) and "time.solver" not in cases.columns and diagram.time.solver == "auto":
        fixed = {"time.solver": "rk4"} | fixed  # the default when its finished runs were made
    plans = check_cases(planner, cases, fixed, cases.names)
    models = [plan.model for plan in plans]
    for model in models:
        _check_size(model, record, len(cases), folder is None)
    recorded = list(dict.fromkeys(name for model in models for name in chosen_signals(model, record)))
    description = {
        "title": diagram.title,
        "diagram": diagram.name,
        "seed": seed,
        "parameters": parameters,
        "report": [*diagram.model.report, *design.also_report],
        "require": read_requirements(design.require, models[0], cases, place),
        "recorded": recorded,
        "aliases": diagram.model.aliases(recorded),
    }
    interrupted = threading.Event()

    def run(rows: np.ndarray, on_outcome: Callable[[Outcome], None]) -> None:
        pool = Local(workers or core_count()) if client is None else Cluster(client)
        with on_interrupt(interrupted.set):
            Dispatcher(
                planner, cases, fixed, seed, record, design.also_report, pool, on_outcome, interrupted.is_set
            ).run(rows)

    with ExitStack() as stack:
        stack.enter_context(used_while_running([file for plan in plans for file in plan.python_files]))
        store = Store(len(cases))
        if folder:
            description |= describe_cases(cases) | {
                "format": FORMAT,
                "version": installed_version(),
                "sources": diagram.sources,
                "trajectories": trajectory_folders(recorded),
                "fingerprints": fingerprints(planner, cases, fixed, record, description),
            }
            earlier = partial(format_1_fingerprints, planner.files, cases, description)
            held = stack.enter_context(claimed(folder, description, earlier))
            if held["format"] == 1 and not _repeats(FolderStore(folder, held), run):
                raise another_study(folder, ["results, on repeating some of its runs"])
            with writing_to(folder):
                save_cases(cases, folder)
                store = FolderStore(folder, held, repair=True)
        done = int(store.done.sum())

        def on_outcome(outcome: Outcome) -> None:
            nonlocal done
            store.add(outcome)
            done += len(outcome.rows)
            if progress:
                progress(done, len(cases))

        run(np.flatnonzero(~store.done), on_outcome)
        study = Study(description, cases, store)
        if not store.done.all():
            interruption = StudyInterrupted()
            interruption.study = study
            raise interruption
        if folder:
            with writing_to(folder):
                write_parquet(folder / "table.parquet", {name: study.table[name] for name in study.table.columns})
        return study
