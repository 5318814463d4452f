"""`seablocks draw`."""

from pathlib import Path
from typing import Annotated

import typer

from ..diagram import load
from ..errors import UsageError
from ..results import PLOT_SUFFIXES, check_output_path
from .common import DiagramName, Settings, app, parse_settings


@app.command()
def draw(
    diagram: DiagramName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Write .svg, .png or .pdf.")],
    inside: Annotated[str, typer.Option(metavar="SUBSYSTEM", help="Draw the inside of this subsystem.")] = "",
    dark: Annotated[bool, typer.Option("--dark", help="Draw on a dark background.")] = False,
    settings: Settings = None,
) -> None:
    """Save a picture of a diagram's blocks and wires."""
    from .. import drawing
    from ..drawing.saving import save_picture

    check_output_path(output, PLOT_SUFFIXES)
    level = load(diagram, parse_settings(settings)).outline().find(inside)
    if not level.parts:
        raise UsageError(f"{inside} is of type {level.type}, not a subsystem, so it has no inside to draw.")
    save_picture(drawing.draw(level), output, drawing.DARK_INKS if dark else drawing.LIGHT_INKS)
