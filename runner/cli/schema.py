"""`seablocks schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..files import writing
from .blocks import PythonFiles
from .common import app


@app.command()
def schema(
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a .json file.")] = None,
    python: PythonFiles = None,
) -> None:
    """Print the JSON Schema of diagrams, for a text editor.

    For completion and checking, start a diagram with the line `# yaml-language-server: $schema=FILE`.
    """
    from ..document.reference.known_types import all_types
    from ..document.reference.schema import diagram_schema

    text = json.dumps(diagram_schema(all_types(python or ())), indent=1, allow_nan=False)
    if output is None:
        print(text)
        return
    with writing(output, [".json"]) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8")
