"""`seablocks examples` and `new`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from .. import examples as library
from ..errors import UsageError
from ..locating import bundled_studies
from .common import app


def _print_copies(files: list[Path]) -> None:
    print(f"Wrote {', '.join(map(str, files))}.")
    print(f"Run it with: {library.command_for(files[0])} {shlex.quote(str(files[0]))}")


@app.command()
def examples(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The example to copy.")] = None,
    folder: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to copy it to.")] = Path(),
) -> None:
    """List the bundled examples, or copy one with its files."""
    if name is not None:
        _print_copies(library.copy_example(name, folder.expanduser()))
        return
    known = library.examples()
    for each, file in known.items():
        print(f"{each:<{max(map(len, known))}}  {library.summary(file)}")
    print(f"\nStudies, for `seablocks batch NAME`: {', '.join(bundled_studies())}.")
    print("Copy an example with `seablocks examples NAME`. A diagram also runs as it is, with `seablocks run NAME`.")


@app.command()
def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The file to create; .yaml is added.")],
    example: Annotated[str, typer.Option("--like", metavar="EXAMPLE", help="Begin from this.")] = "mass_spring_damper",
) -> None:
    """Begin a diagram of your own, from a small one that runs."""
    stem = name.stem if name.suffix in (".yaml", ".yml", ".py") else name.name
    if not stem.strip("."):
        raise UsageError(f"'{name}' is not a name for a file.")
    _print_copies(library.copy_example(example, name.expanduser().parent, stem))
