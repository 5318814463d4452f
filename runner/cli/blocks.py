"""`seablocks blocks`."""

from pathlib import Path
from typing import Annotated

import typer

from ...blocks.equivalents import type_suggestion
from ...blocks.registry import find_type, type_names
from ..errors import DiagramError, UsageError
from ..files import YAML_SUFFIXES
from .common import app

PythonFiles = Annotated[
    list[Path] | None,
    typer.Option("--python", metavar="FILE", help="Include the block types in this file. May be repeated."),
]


@app.command()
def blocks(
    name: Annotated[
        str | None, typer.Argument(metavar="[TYPE]", help="A block type, such as PID, or a subsystem's file.")
    ] = None,
    python: PythonFiles = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the whole built-in library as a page.")] = False,
) -> None:
    """List the block types, or describe one."""
    from ..document.documents import SECTIONS, Document, read_sections
    from ..document.reference import pages
    from ..document.reference.catalog import describe, describe_subsystem
    from ..document.reference.known_types import all_types, own_types
    from ..document.yaml_tree import read_text

    if markdown:
        if name or python:
            raise UsageError("--markdown prints the whole built-in library, so it takes no TYPE and no --python.")
        print(pages.markdown())
    elif name is None:
        print(pages.listing(all_types(python or ())))
    elif name.lower().endswith(YAML_SUFFIXES):
        file, problems = Path(name).expanduser().absolute(), []
        # Not through `Files`, which would run the file's Python just to describe it.
        document = Document(file, read_sections(read_text(file), file, SECTIONS, problems), problems)
        if problems:
            raise DiagramError(problems)
        print(pages.details(describe_subsystem(document)))
    else:
        own = own_types(python or ())
        if (kind := own.get(name) or find_type(name)) is None:
            raise UsageError(f"There is no block type '{name}'. {type_suggestion(name, [*own, *type_names()])}")
        print(pages.details(describe(name, kind)))
