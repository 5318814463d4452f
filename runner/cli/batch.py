"""`seablocks batch`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..results import PLOT_SUFFIXES, check_output_path
from ..studies.study import StudyInterrupted
from .common import (
    INTERRUPTED,
    PlotFile,
    Settings,
    SettingsFile,
    app,
    print_notes,
    progress_bar,
    settings_from,
)


@app.command()
def batch(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A YAML file with diagram, runs, seed and vary.")],
    folder: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Keep the study here, or resume it from here.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="How many cores to use; by default, all.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
    settings: Settings = None,
    start: SettingsFile = None,
    plot: PlotFile = None,
) -> None:
    """Run a diagram many times, and summarise the runs."""
    from ..studies.batch import run_study
    from ..studies.study_file import read_study

    if plot and plot.parent != folder:
        check_output_path(plot, PLOT_SUFFIXES)
    diagram, design, worst = read_study(study, settings_from(start, settings).overrides)
    print_notes(diagram)
    try:
        with progress_bar(design.runs, "runs") as progress:
            result = run_study(diagram, design, folder, workers, scheduler, progress)
    except StudyInterrupted as interruption:
        kept = (
            f"They are in {folder}; the same command goes on from there." if folder else "With -o they would be kept."
        )
        print(f"Interrupted after {len(interruption.study.table):,} runs. {kept}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    print(result.summary(worst))
    if plot:
        result.plot(plot)
