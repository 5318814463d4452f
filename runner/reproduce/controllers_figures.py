"""The control paper's figures."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...blocks.controllers.afc import AFC
from ...blocks.quantities import BODY_AXES, WORLD_AXES
from ..diagram import load
from ..results import Result
from ..results.plotting import save_figure
from ..training.controllers.scenarios import CONTROLLERS, CURRENTS

_SETPOINT, _POSITION, _THRUST = "pilot.reference.setpoint", "rov.position", "pilot.thrust"
_REFERENCE_LINE: dict[str, Any] = {"color": "#999999", "linestyle": "--", "label": "reference"}


def fuzzy_surfaces(afc: AFC) -> Figure:
    figure = Figure(figsize=(13, 4.5), layout="constrained")
    error, rate = np.meshgrid(*(np.linspace(-1.2, 1.2, 49) * reach for reach in (afc.error_range, afc.rate_range)))
    panels = figure.subplots(1, 3, subplot_kw={"projection": "3d"})
    for panel, name, factor in zip(panels, "pid", afc.factors(error, rate), strict=True):
        panel.plot_surface(error, rate, factor, cmap="viridis")
        panel.set(title=f"K{name} / k{name}", xlabel="e [m]", ylabel="de [m/s]")
        panel.set_box_aspect(None, zoom=0.88)
    figure.suptitle("The AFC's gains, as shares of their middle values")
    return figure


def training_curves(curves: Mapping[str, list[np.ndarray]]) -> Figure:
    figure = Figure(figsize=(12, 4), layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    for index, (panel, axis) in enumerate(zip(panels, BODY_AXES, strict=True)):
        for name, by_axis in curves.items():
            epochs, colour = np.arange(len(by_axis[index])) + 1, f"C{CONTROLLERS.index(name)}"
            panel.semilogy(epochs, by_axis[index][:, 1], color=colour, label=name)
            panel.semilogy(epochs, by_axis[index][:, 0], color=colour, linestyle=":")
        panel.set(title=axis, xlabel="Epoch")
    panels[0].set_ylabel("MSE [N²]: validation, and training dotted")
    panels[-1].legend()
    return figure


def paths(results: Mapping[str, Result]) -> Figure:
    figure = Figure(figsize=(8, 6.5), layout="constrained")
    panel: Any = figure.add_subplot(projection="3d")
    for name, result in results.items():
        panel.plot(*result[_POSITION].values.T, label=name)
    panel.plot(*results["PID"][_SETPOINT].values.T, **_REFERENCE_LINE)
    panel.set(xlabel="North [m]", ylabel="East [m]", zlabel="Down [m]")
    panel.invert_zaxis()
    panel.invert_yaxis()  # with down, this keeps the frame right-handed
    panel.set_box_aspect(None, zoom=0.9)
    panel.legend(loc="upper left")
    return figure


def responses(results: Mapping[str, Result]) -> Figure:
    figure = Figure(figsize=(12, 7), layout="constrained")
    panels, reference = figure.subplots(3, 2, sharex=True), results["PID"][_SETPOINT]
    for index, (whole, error) in enumerate(panels):
        for name, result in results.items():
            position = result[_POSITION].values[:, index]
            whole.plot(reference.time, position, label=name)
            error.plot(reference.time, position - reference.values[:, index], linewidth=0.7)
        whole.plot(reference.time, reference.values[:, index], **_REFERENCE_LINE)
        whole.set_ylabel(f"{WORLD_AXES[index].capitalize()} [m]")
        error.set_ylabel("Less the reference [m]")
    for panel in panels[-1]:
        panel.set_xlabel("Time [s]")
    panels[0, 0].legend(ncols=2)
    return figure


def control_signals(results: Mapping[str, Result]) -> Figure:
    figure = Figure(figsize=(12, 10), layout="constrained")
    panels = figure.subplots(len(results), 3, sharex=True, sharey="col")
    for row, (name, result) in enumerate(results.items()):
        for panel, values in zip(panels[row], result[_THRUST].values.T, strict=True):
            panel.plot(result[_THRUST].time, values, color=f"C{row}", linewidth=0.6)
        panels[row, 0].set_ylabel(name)
    for top, bottom, axis in zip(panels[0], panels[-1], BODY_AXES, strict=True):
        top.set_title(f"Thrust in {axis} [N]")
        bottom.set_xlabel("Time [s]")
    return figure


def _titled(draw: Callable[[Mapping[str, Result]], Figure], results: Mapping[str, Result]) -> Figure:
    figure = draw(results)
    figure.suptitle(results["PID"].provenance.title)
    return figure


def save_figures(folder: Path, afc: AFC, curves: Mapping[str, list[np.ndarray]]) -> None:
    """The runs that are drawn are each scenario's own, in its default current."""
    save_figure(folder / "fuzzy_surfaces.png", partial(fuzzy_surfaces, afc))
    powers_of_ten = {"text.parse_math": True}
    save_figure(folder / "training_curves.png", partial(training_curves, curves), powers_of_ten)
    for scenario in CURRENTS:
        results = {name: load(scenario, {"controller": name}).run() for name in CONTROLLERS}
        for draw in (paths, responses, control_signals):
            save_figure(folder / f"{scenario}_{draw.__name__}.png", partial(_titled, draw, results))
