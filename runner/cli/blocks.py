"""`seablocks blocks`."""

from pathlib import Path
from typing import Annotated

import typer

from ...blocks.registry import find_type, type_names
from ...common.suggest import suggestion
from ..errors import UsageError
from .common import app

PythonFiles = Annotated[
    list[Path] | None,
    typer.Option("--python", metavar="FILE", help="Include the block types in this file. May be repeated."),
]


@app.command()
def blocks(
    name: Annotated[str | None, typer.Argument(metavar="[TYPE]", help="A block type, such as PID.")] = None,
    python: PythonFiles = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the whole built-in library as a page.")] = False,
) -> None:
    """List the block types, or show one's equation, ports and parameters."""
    from ..document.reference import pages
    from ..document.reference.catalog import describe
    from ..document.reference.known_types import all_types, own_types

    if markdown:
        if name or python:
            raise UsageError("--markdown prints the whole built-in library, so it takes no TYPE and no --python.")
        print(pages.markdown())
    elif name is None:
        print(pages.listing(all_types(python or ())))
    else:
        own = own_types(python or ())
        if (kind := own.get(name) or find_type(name)) is None:
            raise UsageError(f"There is no block type '{name}'. {suggestion(name, [*own, *type_names()])}")
        print(pages.details(describe(name, kind)))
