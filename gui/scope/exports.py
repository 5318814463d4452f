"""What leaves the scope: data, images, and a script that repeats a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from ...runner import Diagram, Result, Trace, UsageError
from ...runner.results import Provenance, writing
from ..theme import LIGHT
from .data.line import Line
from .data.recording import Recording
from .panels.runs import described
from .view import Look, View

IMAGE_SUFFIXES = (".png", ".svg", ".jpg", ".jpeg")
_DASHES = ("--", ":", "-.")


def save_data(run: Recording, path: Path, names: Sequence[str]) -> None:
    whole = run.result()
    signals = {name: whole[name] for name in names}
    aliases = {alias: name for alias, name in whole.aliases.items() if name in signals}
    Result(signals, whole.report, whole.provenance, aliases, whole.end_time, whole.status).save(path)


def save_report_figure(view: View, plots: Sequence[tuple[list[str], tuple[float, float]]], path: Path) -> None:
    """The plots as they are zoomed, drawn anew for print."""
    from ...runner.results.figure import Panel, Series, draw_report_figure, save_figure

    if not plots:
        raise UsageError("There is no plot to export.")
    panels = []
    for names, limits in plots:
        series, states = [], set()
        for number, name in enumerate(names):
            versions = list(view.versions(name))
            for place, (_, look, line, until, shade) in reversed(list(enumerate(versions))):
                edges = [
                    _visible(each.line, view.span) for each in versions[place + 1 : place + 3] if each.look == "edge"
                ]
                if look != "edge":
                    style = {"color": LIGHT.line(number + shade * len(names)).name(), **_print_style(look)}
                    band = (edges[0], edges[1]) if len(edges) == 2 else None
                    series.append(Series(_label(view, look, line), _visible(line, view.span), until, style, band))
                    states.add(line.states)
        panels.append(Panel(series, limits, states.pop() if len(states) == 1 else ()))
    style = {"svg.fonttype": "none", "pdf.fonttype": 42, "savefig.dpi": 300, "legend.fontsize": 8}
    save_figure(path, lambda: draw_report_figure(panels, view.span), style)


def _visible(line: Line, span: tuple[float, float]) -> Trace:
    first, last = np.searchsorted(line.time, span)
    part = slice(max(first - 1, 0), last + 1)
    before = None if part.start or np.isnan(line.before) else line.before
    return Trace(line.time[part], line.values[part], line.held, line.unit, before=before)


def _print_style(look: Look) -> dict[str, Any]:
    if isinstance(look, int):
        return {"linestyle": _DASHES[look % len(_DASHES)], "linewidth": 1}
    return {"alpha": 0.4} if look == "previous" else {"zorder": 3}


def _label(view: View, look: Look, line: Line) -> str:
    session = view.session
    run = next(each for each in session.runs if view.look(each) == look)
    title = "Δ " * view.shows_difference + line.label
    # The present run is named by what sets it apart from the first that it is compared with.
    beside = session.current if run is not session.current else next(iter(session.compared), None)
    return f"{title} ({run.name.partition(':')[0] if run.band else described(run, beside)[:48]})" if beside else title


def save_image(widget: QWidget, path: Path) -> None:
    with writing(path, IMAGE_SUFFIXES) as temporary:
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setFileName(str(temporary))
            drawing.setSize(widget.size())
            drawing.setViewBox(widget.rect())
            drawing.setResolution(widget.logicalDpiX())
            with QPainter(drawing) as painter:
                widget.render(painter, QPoint())
        elif not widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32).save(str(temporary)):
            raise OSError("Qt could not save the image")


def script(diagram: Diagram, about: Provenance) -> str:
    """Python that gives the same numbers as a run, with the changes that were made during it."""
    arguments = [repr(about.overrides)] * bool(about.overrides) + [f"seed={about.seed}"]
    arguments += [f"run={about.run}"] * bool(about.run)
    arguments += [f"changes={about.changes!r}"] * bool(about.changes)
    call = f"result = load({diagram.name!r}).run({', '.join(arguments)})\n"
    return (
        "from math import inf, nan\n" * ("inf" in call or "nan" in call)
        + f"from seablocks.runner import load\n\n{call}"
    )
