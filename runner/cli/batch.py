"""`seablocks batch`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..results import PLOT_SUFFIXES, check_output_path
from ..studies.study import StudyInterrupted
from .common import (
    FAILED,
    INTERRUPTED,
    PlotFile,
    Settings,
    SettingsFile,
    Workers,
    app,
    print_notes,
    progress_bar,
    settings_from,
)

StudyName = Annotated[Path, typer.Argument(metavar="STUDY", help="A YAML file with diagram, runs, seed and vary.")]
Folder = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="Keep the runs here, or resume them from here.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]


@contextmanager
def resumable(folder: Path | None) -> Iterator[None]:
    """After Ctrl-C, say what became of the finished runs."""
    try:
        yield
    except StudyInterrupted as interruption:
        kept = (
            f"They are in {folder}; the same command goes on from there." if folder else "With -o they would be kept."
        )
        print(f"Interrupted after {len(interruption.study.table):,} runs. {kept}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


@app.command()
def batch(
    study: StudyName,
    folder: Folder = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    settings: Settings = None,
    start: SettingsFile = None,
    plot: PlotFile = None,
) -> None:
    """Run a diagram many times, and summarise the runs. The status is 1 if a requirement is not met."""
    from ..studies.batch import run_study
    from ..studies.study_file import read_study

    if plot and plot.parent != folder:
        check_output_path(plot, PLOT_SUFFIXES)
    diagram, design, worst = read_study(study, settings_from(start, settings).overrides)
    print_notes(diagram)
    with resumable(folder), progress_bar(design.runs, "runs") as progress:
        result = run_study(diagram, design, folder, workers, scheduler, progress)
    print(result.summary(worst))
    if plot:
        result.plot(plot)
    if design.require and not all(result.requirements["met"]):
        raise typer.Exit(FAILED)
