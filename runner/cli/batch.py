"""`seablocks batch`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..files import PLOT_SUFFIXES, check_suffix
from ..locating import locate
from ..studies.study import StudyInterrupted
from .common import (
    FAILED,
    INTERRUPTED,
    PlotFile,
    Settings,
    SettingsFile,
    Workers,
    app,
    check_outputs,
    print_notes,
    progress_bar,
    say,
    settings_from,
)

if TYPE_CHECKING:
    from ..studies.study_file import StudyFile

StudyName = Annotated[
    str,
    typer.Argument(metavar="STUDY", help="A YAML file with diagram, runs and vary, or the name of a bundled study."),
]
Folder = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="Keep the runs here, or resume them from here.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]


def open_study(name: str, parameters: dict[str, Any], plot: Path | None, folder: Path | None) -> "StudyFile":
    """Read a study, and refuse a plot that could not be saved after its runs."""
    from ..studies.study_file import read_study

    study = read_study(locate(name, what="study"), parameters)
    if plot and folder and plot.parent.absolute() == folder.absolute() and not folder.exists():
        check_suffix(plot, PLOT_SUFFIXES)  # The study will make its folder.
    else:
        check_outputs(study.diagram, (plot, PLOT_SUFFIXES))
    print_notes(study.diagram)
    return study


@contextmanager
def resumable(folder: Path | None) -> Iterator[None]:
    """After Ctrl-C, say what became of the finished runs."""
    try:
        yield
    except StudyInterrupted as interruption:
        kept = (
            f"They are in {folder}; the same command goes on from there." if folder else "With -o they would be kept."
        )
        say(f"Interrupted after {len(interruption.study.table):,} runs. {kept}")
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
    """Run a study: a parameter sweep or Monte Carlo runs.

    It prints a summary. The status is 1 if a requirement is not met.
    """
    from ..studies.batch import run_study

    diagram, design, worst = open_study(study, settings_from(start, settings).overrides, plot, folder)
    with resumable(folder), progress_bar(design.runs, "runs") as progress:
        result = run_study(diagram, design, folder, workers, scheduler, progress)
    print(result.summary(worst))
    if plot:
        result.plot(plot)
    if design.require and not all(result.requirements["met"]):
        raise typer.Exit(FAILED)
