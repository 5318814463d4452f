"""`seablocks draw`."""

from pathlib import Path
from typing import Annotated

import typer

from ..diagram import Diagram
from ..document.documents import Files
from ..errors import DiagramError
from ..locating import locate
from ..results import PLOT_SUFFIXES, check_output_path
from .common import DiagramName, Settings, app, parse_settings


@app.command()
def draw(
    diagram: DiagramName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Write .svg, .png or .pdf.")],
    inside: Annotated[
        str, typer.Option(metavar="SUBSYSTEM", help="Draw the inside of this subsystem or state machine.")
    ] = "",
    dark: Annotated[bool, typer.Option("--dark", help="Draw on a dark background.")] = False,
    settings: Settings = None,
) -> None:
    """Save a picture of a diagram, with any mistakes marked."""
    from .. import drawing
    from ..drawing.saving import save_picture

    check_output_path(output, PLOT_SUFFIXES)
    file, files, parameters = locate(diagram), Files(), parse_settings(settings)
    files.document(file)  # Of a file that is not YAML there is nothing to draw.
    outline, problems = None, []
    try:
        outline = Diagram(file, files, parameters).outline()
    except DiagramError as error:
        problems = error.problems
    picture = drawing.draw_inside(drawing.Sketch(file, files, parameters), inside, outline, problems)
    save_picture(picture, output, drawing.DARK_INKS if dark else drawing.LIGHT_INKS)
    if problems:
        raise DiagramError(problems)
