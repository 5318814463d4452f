"""The estimator paper's figures."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from ..results.plotting import save_figure

_LABEL = "Error in speed [m/s]"

SpeedErrors = Mapping[str, Mapping[int, np.ndarray]]
"""By estimator and mission: a row for each draw of the noise, and a column for each ping."""


def error_density(errors: SpeedErrors) -> Figure:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    panel, grid = figure.subplots(), np.linspace(-0.8, 0.8, 321)
    for name, missions in errors.items():
        panel.plot(grid, gaussian_kde(np.ravel(list(missions.values())))(grid), label=name)
    panel.set(title="Density of the error on the test missions", xlabel=_LABEL, ylabel="Density [s/m]")
    panel.legend()
    return figure


def error_over_time(errors: SpeedErrors) -> Figure:
    """One draw of the noise. Each row has the first estimator behind it, for scale."""
    (reference_name, reference), *others = errors.items()
    figure = Figure(figsize=(11, 1 + 1.2 * len(others)), layout="constrained")
    panels = figure.subplots(len(others), len(reference), sharex=True, sharey=True, squeeze=False)
    for row, (name, missions) in enumerate(others):
        for panel, (mission, draws) in zip(panels[row], missions.items(), strict=True):
            panel.plot(reference[mission][0], color="#CCCCCC", linewidth=0.6)
            panel.plot(draws[0], color=f"C{row + 1}")
            panel.set_title(f"{name}, mission {mission}")
    figure.suptitle(f"Error over time, against {reference_name.lower()} in grey")
    figure.supxlabel("Time [s]")
    figure.supylabel(_LABEL)
    return figure


def save_figures(folder: Path, errors: SpeedErrors) -> None:
    for draw in (error_density, error_over_time):
        save_figure(folder / f"{draw.__name__}.png", partial(draw, errors))
