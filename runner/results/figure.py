"""Signals as a figure: panels over one time axis."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...common.arrays import element_names
from .colours import COLOURS
from .plotting import save_figure
from .state_names import state_names
from .thinning import as_drawn, points_to_draw
from .trace import Trace

if TYPE_CHECKING:
    from .result import Result

__all__ = ["Panel", "Series", "draw_report_figure", "save_figure"]

MAX_PANELS = 12
MAX_LINES = 32
_PAGE_WIDTH = 6.5


class Series(NamedTuple):
    """One line of a panel."""

    label: str
    trace: Trace
    end: float
    """Up to which a held value lasts."""
    style: Mapping[str, Any]
    band: tuple[Trace, Trace] | None = None


class Panel(NamedTuple):
    series: Sequence[Series]
    limits: tuple[float, float] | None = None
    states: Sequence[str] = ()


def draw_figure(result: "Result", traces: Mapping[str, Trace]) -> Figure:
    count = min(max(len(traces), 1), MAX_PANELS)
    figure = Figure(figsize=(10, max(4, 0.9 + 1.6 * count)), layout="constrained")
    panels = figure.subplots(count, sharex=True, squeeze=False)[:, 0]
    for panel, (name, trace) in zip(panels, islice(traces.items(), count), strict=False):
        _draw_panel(panel, name, trace, result.end_time)
        _name_states(panel, state_names(result.provenance, name))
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


def draw_report_figure(panels: Sequence[Panel], span: tuple[float, float]) -> Figure:
    """As wide as a page's text, with units and legends, and no title, which is the caption's job."""
    figure = Figure(figsize=(_PAGE_WIDTH, 0.7 + 1.9 * len(panels)), layout="constrained")
    for axes, panel in zip(figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0], panels, strict=True):
        for each in panel.series:
            _draw_line(axes, each.trace, each.end, **each.style)
            if each.band:
                low, high = (as_drawn(edge.time, edge.values, edge.held) for edge in each.band)
                axes.fill_between(low[0], low[1], high[1], color=each.style["color"], alpha=0.2, linewidth=0)
        labels = [each.label for each in panel.series]
        columns = max(1, 90 // (max(map(len, labels), default=0) + 8))
        axes.legend(axes.get_lines(), labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0)
        axes.set(
            xlim=span, ylabel=", ".join(dict.fromkeys(each.trace.unit for each in panel.series if each.trace.unit))
        )
        _name_states(axes, panel.states)
        if panel.limits:
            axes.set_ylim(*panel.limits)
    figure.axes[-1].set_xlabel("Time [s]")
    figure.align_ylabels()
    return figure


def _name_states(panel: Axes, names: Sequence[str]) -> None:
    if 0 < len(names) <= MAX_LINES:
        panel.set_yticks(range(len(names)), names)


def _element(trace: Trace, number: int) -> Trace:
    """Of a matrix, counted along its rows."""
    shape = trace.values.shape[1:]
    index = np.unravel_index(number, shape) if shape else ()
    before = None if trace.before is None else np.broadcast_to(trace.before, shape)[index]
    return Trace(trace.time, trace.values[:, *index], trace.held, before=before)


def _draw_panel(panel: Axes, name: str, trace: Trace, end_time: float) -> None:
    shape = trace.values.shape[1:]
    width = int(np.prod(shape))
    count = min(width, MAX_LINES)
    many = count > len(COLOURS)
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, count)) if many else COLOURS
    drawn = [_draw_line(panel, _element(trace, index), end_time, color=colours[index]) for index in range(count)]
    if not any(drawn):
        _note(panel, "No measurements")
    panel.set_title(name if count == width else f"{name} (the first {count} of {width} elements)")
    panel.set_ylabel(trace.unit)
    if shape:
        labels = trace.components if len(trace.components) == width else element_names("", shape)
        listed = np.linspace(0, count - 1, 6 if many else count).round().astype(int)
        lines = panel.get_lines()
        panel.legend(
            [lines[index] for index in listed],
            [labels[index][:30] for index in listed],
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            labelspacing=0.2,
        )


def _draw_line(panel: Axes, trace: Trace, end_time: float, **style: Any) -> bool:
    """Draw a scalar, and tell whether it had anything to show."""
    kept = points_to_draw(trace.time, trace.values)
    time, values = trace.time[kept], trace.values[kept]
    if trace.before is not None and (not len(time) or time[0] > 0):
        time, values = np.append(0.0, time), np.append(trace.before, values)
    if trace.held and len(time) and time[-1] < end_time:
        time, values = np.append(time, end_time), np.append(values, values[-1])
    time, values, alone = as_drawn(time, values, trace.held)
    dots: dict[str, Any] = {"marker": ".", "markersize": 3, "markevery": alone} if alone.any() else {}
    panel.plot(time, values, **style, **dots)
    return bool(np.isfinite(values).any())


def _note(panel: Axes, text: str) -> None:
    panel.text(0.5, 0.5, text, transform=panel.transAxes, ha="center", va="center", color="#666666")
    panel.set_yticks([])
