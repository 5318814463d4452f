"""A study's figures: histograms of the report with envelopes of the signals, and the bars of a sensitivity."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...common.arrays import element_names
from ..results.colours import COLOURS
from ..results.figure import MAX_PANELS
from ..results.thinning import LARGEST_DRAWN

if TYPE_CHECKING:
    import pandas as pd

    from .study import Envelope, Study

_COLUMNS = 3
_MOST_ENVELOPES = 6
_MOST_BARS = 30


def draw_figure(study: "Study", report: Mapping[str, np.ndarray]) -> Figure:
    names, signals = list(report)[:MAX_PANELS], study.recorded[:_MOST_ENVELOPES]
    columns = min(_COLUMNS, max(1, len(names)))
    histogram_rows = -(-len(names) // columns)
    rows = max(1, histogram_rows + len(signals))
    figure = Figure(figsize=(10, max(3.5, 0.6 + 2.2 * rows)), layout="constrained")
    grid = figure.add_gridspec(rows, columns)
    for index, name in enumerate(names):
        _histogram(figure.add_subplot(grid[divmod(index, columns)]), name, report[name])
    for index, name in enumerate(signals):
        _envelope(figure.add_subplot(grid[histogram_rows + index, :]), name, study.envelope(name))
    figure.suptitle(f"{study.title}: {len(study.table):,} runs, {len(study.failures):,} failed", fontweight="bold")
    if hidden := len(report) + len(study.recorded) - len(names) - len(signals):
        figure.supxlabel(f"{hidden} more are not shown.", fontsize=9)
    return figure


def _histogram(panel: Axes, name: str, values: np.ndarray) -> None:
    values = values[np.abs(values) < LARGEST_DRAWN]
    panel.set_title(name)
    panel.set_ylabel("Runs")
    panel.locator_params(axis="x", nbins=4)
    if len(values):
        margin = 1e-9 * max(np.abs(values).max(), 1e-100)  # equal values still need a bin of some width
        bins = np.linspace(values.min() - margin, values.max() + margin, int(np.clip(len(values) ** 0.5, 5, 50)) + 1)
        panel.hist(values, bins.tolist(), color=COLOURS[0])
        panel.axvline(float(np.median(values)), color=COLOURS[1])


def _envelope(panel: Axes, name: str, envelope: "Envelope") -> None:
    median = envelope.median
    shape = median.values.shape[1:]
    labels = median.components or element_names("", shape)
    for index, label, colour in zip(np.ndindex(shape), labels, COLOURS, strict=False):
        low, middle, high = (np.clip(each.values[:, *index], -LARGEST_DRAWN, LARGEST_DRAWN) for each in envelope)
        panel.fill_between(median.time, low, high, color=colour, alpha=0.25, lw=0, step="post" if median.held else None)
        panel.plot(median.time, middle, color=colour, label=label, drawstyle="steps-post" if median.held else "default")
    panel.set(title=f"{name}: median, and 5% to 95%", xlabel="Time [s]", ylabel=median.unit)
    panel.margins(x=0)
    if median.width:
        panel.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def draw_sensitivity(indices: "pd.DataFrame", of: str) -> Figure:
    shown = indices.sort_values("total", ascending=False, kind="stable").iloc[:_MOST_BARS]
    figure = Figure(figsize=(8, 1.8 + 0.45 * len(shown)), layout="constrained")
    panel, places = figure.add_subplot(), np.arange(len(shown))
    kinds = ("first", "First order: by itself", -0.2), ("total", "Total: with its interactions", 0.2)
    for (kind, label, shift), colour in zip(kinds, COLOURS, strict=False):
        panel.barh(places + shift, shown[kind], 0.38, color=colour, label=label)
        panel.hlines(places + shift, shown[f"{kind}_low"], shown[f"{kind}_high"], color="#222222")
    panel.set_yticks(places, list(shown.index))
    panel.invert_yaxis()
    panel.grid(False, axis="y")
    hidden = f" {len(indices) - len(shown)} lesser names are not shown." * (len(indices) > len(shown))
    panel.set(title=f"Sobol indices of {of}", xlabel=f"Share of the variance, with 95% intervals.{hidden}")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
