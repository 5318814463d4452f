"""`seablocks fit`."""

from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from ..design.parameters import check_answer_file
from ..diagram import load
from ..errors import UsageError
from ..files import PLOT_SUFFIXES
from .common import (
    FAILED,
    AnswerFile,
    DiagramName,
    PlotFile,
    Seed,
    Settings,
    Workers,
    app,
    check_outputs,
    parse_settings,
    progress_bar,
    repeated,
)

if TYPE_CHECKING:
    from ..design.fitting.answer import Fit

_MOST_CORRELATIONS_SHOWN = 12


@app.command()
def fit(
    diagram: DiagramName,
    match: Annotated[list[str], repeated("--match", "SIGNAL=LOGGED", "Compare a signal with a logged one.")],
    free: Annotated[list[str], repeated("--free", "NAME[=GUESS]", "Fit this parameter.")],
    bounds: Annotated[list[str] | None, repeated("--bounds", "NAME=[LOW,HIGH]", "Keep it within these.")] = None,
    logs: Annotated[list[Path] | None, repeated("--log", "FILE", "Replay this in place of the diagram's log.")] = None,
    settings: Settings = None,
    seed: Seed = None,
    workers: Workers = None,
    output: AnswerFile = None,
    plot: PlotFile = None,
) -> None:
    """Fit parameters to logs, with their standard errors."""
    from ..design.fitting.fit import fit as search

    signals, start = {}, {}
    for text in match:
        modelled, _, logged = (part.strip() for part in text.partition("="))
        if not modelled or not logged or modelled in signals:
            raise UsageError(f"--match takes SIGNAL=LOGGED, once for each signal, not '{text}'.")
        signals[modelled] = logged
    for text in free:
        start |= parse_settings([text], "--free") if "=" in text else {text.strip(): None}
    loaded = load(diagram, parse_settings(settings))
    check_outputs(loaded, (plot, PLOT_SUFFIXES))
    if output:
        check_answer_file(output)
    with progress_bar(inf, "runs") as progress:
        found = search(loaded, signals, start, parse_settings(bounds, "--bounds"), logs, None, seed, workers, progress)
    _print_fit(found)
    if output:
        found.save(output)
    if plot:
        found.plot(plot)
    if not found.converged:
        raise typer.Exit(FAILED)


def _print_fit(found: "Fit") -> None:
    import pandas as pd

    low, high = zip(*found.intervals.values(), strict=True)
    columns = {"value": found.parameters.values(), "standard error": found.standard_errors.values()}
    columns |= {"95% from": low, "to": high}
    table = {title: np.hstack([np.ravel(each) for each in values]) for title, values in columns.items()}
    print(pd.DataFrame(table, found.correlations.index).to_string(float_format="{:.6g}".format))
    if 1 < len(found.correlations) <= _MOST_CORRELATIONS_SHOWN:
        print(f"\nCorrelations:\n{found.correlations.to_string(float_format='{:.3f}'.format)}")
    print()
    for name, trace in found.residuals.items():
        print(f"{name} is off by {np.sqrt(np.mean(trace.values**2)):.4g} (RMS), over {len(trace.time):,} samples.")
    for note in found.notes:
        print(f"note: {note}")
