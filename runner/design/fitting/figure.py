"""A fit as a figure: each signal beside its log, and the residuals."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from ...results.colours import COLOURS

if TYPE_CHECKING:
    from .answer import Fit

_MOST_ROWS = 12


def draw_fit(fit: "Fit") -> Figure:
    names = list(fit.residuals)[:_MOST_ROWS]
    figure = Figure(figsize=(11, 1 + 2.2 * len(names)), layout="constrained")
    shown = f" (the first {len(names)} of {len(fit.residuals)} signals)" if len(names) < len(fit.residuals) else ""
    figure.suptitle(fit.title + shown, fontsize=12, fontweight="bold")
    panels = figure.subplots(len(names), 2, squeeze=False, sharex="row")
    for name, (both, rest) in zip(names, panels, strict=True):
        logged, residuals = fit.logged[name], fit.residuals[name].values
        dots = {
            "marker": ".",
            "linestyle": "",
            "markersize": 3,
            "color": COLOURS[0],
            "rasterized": len(residuals) > 5000,
        }
        both.plot(logged.time, logged.values, label="Log", **dots)
        both.plot(logged.time, logged.values - residuals, label="Model", color=COLOURS[1])
        both.set(title=name, ylabel=logged.unit)
        rest.axhline(0, color="#666666", linewidth=0.8)
        rest.plot(logged.time, residuals, **dots)
        rest.set(title=f"Residuals, RMS {np.sqrt(np.mean(residuals**2)):.3g}", ylabel=logged.unit)
    panels[0, 0].legend()
    for panel in panels[-1]:
        panel.set_xlabel("Time [s]")
    return figure
