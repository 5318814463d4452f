"""`seablocks run`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..diagram import load
from ..results import PLOT_SUFFIXES, RESULT_SUFFIXES, Result
from ..results.errors import Interrupted, SimulationError
from .common import (
    FAILED,
    INTERRUPTED,
    DiagramName,
    PlotFile,
    Seed,
    Settings,
    SettingsFile,
    app,
    check_outputs,
    print_notes,
    print_values,
    progress_bar,
    say,
    settings_from,
)

_MOST_FINAL_VALUES = 20


@app.command()
def run(
    diagram: DiagramName,
    settings: Settings = None,
    seed: Seed = None,
    number: Annotated[int, typer.Option("--run", help="Take the noise of this row of a study.")] = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write .csv, .parquet, .npz or .mat.")
    ] = None,
    plot: PlotFile = None,
    start: SettingsFile = None,
    check: Annotated[
        bool, typer.Option("--check-step", help="Run again more accurately, and print what changes.")
    ] = False,
    effort: Annotated[
        bool, typer.Option("--effort", help="Print the solver's steps and events, and the blocks that caused them.")
    ] = False,
    real_time: Annotated[
        bool, typer.Option("--real-time", help="Keep pace with the clock, and report the ticks that are late.")
    ] = False,
) -> None:
    """Run a diagram and print its report."""
    loaded, status = load(diagram, settings_from(start, settings).overrides), 0
    check_outputs(loaded, (output, RESULT_SUFFIXES), (plot, PLOT_SUFFIXES))
    print_notes(loaded)
    record = None if output or plot or check or not loaded.model.report else []
    paced = loaded.real_time(seed=seed, run=number, record=record) if real_time else None
    start_run = paced.run if paced else partial(loaded.run, seed=seed, run=number, record=record)
    try:
        with progress_bar(loaded.time.stop, "seconds simulated") as progress:
            result = start_run(progress=progress)
    except Interrupted as interruption:
        result, status = interruption.result, INTERRUPTED
        say(f"Interrupted at t = {result.end_time:.9g} s.")
    except SimulationError as error:
        result, status = error.result, FAILED
        say(str(error))
    if paced:
        say(str(paced))
    if status != FAILED:
        _print_report(result)
    if effort:
        print(f"\n{result.effort}")
    if output:
        result.save(output)
    if plot:
        result.plot(plot)
    if check and not status:
        from ..design.step_check import check_step

        verdict = check_step(loaded, result)
        print(f"\n{verdict}")
        status = 0 if verdict.passed else FAILED
    raise typer.Exit(status)


def _print_report(result: Result) -> None:
    """The report or, if the diagram has none, the last recorded values."""
    if result.report:
        print_values(result.report)
        return
    last = {name: trace.values[-1] for name, trace in list(result.items())[:_MOST_FINAL_VALUES] if len(trace.values)}
    print(f"At t = {result.end_time:.9g} s" + (":" if last else ", the run ended."))
    print_values(last)
    if len(result) > _MOST_FINAL_VALUES:
        print(f"... and {len(result) - _MOST_FINAL_VALUES} more. Choose what to print with `report`.")
