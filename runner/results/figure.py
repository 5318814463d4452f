"""A result as a figure: a panel for each signal, over one time axis."""

import textwrap
from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .colours import COLOURS
from .thinning import as_drawn, points_to_draw
from .trace import Trace

if TYPE_CHECKING:
    from .result import Result

MAX_PANELS = 12
MAX_LINES = 32


def draw_figure(result: "Result", traces: Mapping[str, Trace]) -> Figure:
    count = min(max(len(traces), 1), MAX_PANELS)
    figure = Figure(figsize=(10, max(4, 0.9 + 1.6 * count)), layout="constrained")  # No pyplot, so no display.
    panels = figure.subplots(count, sharex=True, squeeze=False)[:, 0]
    for panel, (name, trace) in zip(panels, islice(traces.items(), count), strict=False):
        _draw_panel(panel, name, trace, result.end_time)
    if not traces:
        _note(panels[0], "Nothing was recorded")
    if result.end_time > 0:
        panels[-1].set_xlim(0, result.end_time)
    panels[-1].set_xlabel("Time [s]")
    figure.align_ylabels()
    title = result.provenance.title or result.provenance.diagram
    status = "" if result.status == "ok" else f" ({result.status} at {result.end_time:g} s)"
    figure.suptitle(textwrap.fill(title + status, 100, max_lines=3), fontsize=12, fontweight="bold")
    if len(traces) > count:
        note = f"The first {count} of {len(traces)} signals. Choose others with the diagram's `record`."
        figure.supxlabel(note, fontsize=9, color="#666666")
    return figure


def _draw_panel(panel: Axes, name: str, trace: Trace, end_time: float) -> None:
    width = trace.width or 1
    count = min(width, MAX_LINES)
    many = count > len(COLOURS)
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, count)) if many else COLOURS
    drawn = [_draw_line(panel, trace.select(index), end_time, colours[index]) for index in range(count)]
    if not any(drawn):
        _note(panel, "No measurements")
    panel.set_title(name if count == width else f"{name} (the first {count} of {width} elements)")
    panel.set_ylabel(trace.unit)
    if trace.width is not None:
        labels = trace.components if len(trace.components) == width else [f"[{index}]" for index in range(width)]
        listed = np.linspace(0, count - 1, 6 if many else count).round().astype(int)
        lines = panel.get_lines()
        panel.legend(
            [lines[index] for index in listed],
            [labels[index][:30] for index in listed],
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            labelspacing=0.2,
        )


def _draw_line(panel: Axes, trace: Trace, end_time: float, colour: Any) -> bool:
    """Draw a scalar, and tell whether it had anything to show."""
    kept = points_to_draw(trace.time, trace.values)
    time, values = trace.time[kept], trace.values[kept]
    if trace.before is not None and (not len(time) or time[0] > 0):
        time, values = np.append(0.0, time), np.append(trace.before, values)
    if trace.held and len(time) and time[-1] < end_time:
        time, values = np.append(time, end_time), np.append(values, values[-1])
    time, values, alone = as_drawn(time, values, trace.held)
    dots: dict[str, Any] = {"marker": ".", "markersize": 3, "markevery": alone} if alone.any() else {}
    panel.plot(time, values, color=colour, **dots)
    return bool(np.isfinite(values).any())


def _note(panel: Axes, text: str) -> None:
    panel.text(0.5, 0.5, text, transform=panel.transAxes, ha="center", va="center", color="#666666")
    panel.set_yticks([])
