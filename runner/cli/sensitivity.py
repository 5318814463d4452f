"""`seablocks sensitivity`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import Place, UsageError
from .batch import Folder, Scheduler, StudyName, open_study, resumable
from .common import PlotFile, Settings, SettingsFile, Workers, app, progress_bar, settings_from


@app.command()
def sensitivity(
    study: StudyName,
    of: Annotated[
        str | None, typer.Option(metavar="NAME", help="A reported value; by default, the study's worst.")
    ] = None,
    runs: Annotated[int | None, typer.Option(help="Runs for each varied name, in place of the file's.")] = None,
    folder: Folder = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    settings: Settings = None,
    start: SettingsFile = None,
    plot: PlotFile = None,
) -> None:
    """Rank a study's varied parameters by their Sobol indices."""
    from ..studies.sensitivity import USUAL_RUNS, plot_sensitivity
    from ..studies.sensitivity import sensitivity as analyse

    diagram, design, worst = open_study(study, settings_from(start, settings).overrides, plot, folder)
    columns = diagram.model.report_columns
    name = of or (worst or "").removeprefix("-") or (columns[0] if len(columns) == 1 else None)
    if name is None:
        raise UsageError(f"Name a reported value with --of. The diagram reports: {', '.join(columns) or 'nothing'}.")
    if runs is not None:
        in_file = design.places(diagram)
        design.runs, design.place = runs, lambda *keys: Place(Path("--runs")) if keys == ("runs",) else in_file(*keys)
    elif design.runs == 1:
        design.runs = USUAL_RUNS
    with resumable(folder), progress_bar(design.runs, "runs") as progress:
        indices = analyse(diagram, name, design, folder, workers, scheduler, progress)
    print(f"Sobol indices of {name}, with 95% intervals:")
    print(indices.sort_values("total", ascending=False).to_string(float_format="{:z.3f}".format))
    if plot:
        plot_sensitivity(indices, name, plot)
