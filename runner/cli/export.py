"""`seablocks export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..diagram import load
from .common import DiagramName, Settings, SettingsFile, app, print_notes, repeated, settings_from


@app.command()
def export(
    diagram: DiagramName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="A folder for C, or a .fmu file.")],
    block: Annotated[str, typer.Option(metavar="NAME", help="Export only this subsystem or block.")] = "",
    settings: Settings = None,
    start: SettingsFile = None,
    float32: Annotated[bool, typer.Option("--float32", help="Compute signals in single precision.")] = False,
    test_seconds: Annotated[float, typer.Option(help="How much of a run the test vectors cover.")] = 5.0,
    fmi: Annotated[int, typer.Option(help="An FMU's version of FMI: 3 or 2.")] = 3,
    platforms: Annotated[
        list[str] | None, repeated("--platform", "NAME", "Build an FMU only for linux, windows or macos.")
    ] = None,
) -> None:
    """Write a diagram, or a part of it, as C or as an FMU."""
    loaded = load(diagram, settings_from(start, settings).overrides)
    print_notes(loaded)
    for file in loaded.export(output, block, float32=float32, test_seconds=test_seconds, fmi=fmi, platforms=platforms):
        print(file)
