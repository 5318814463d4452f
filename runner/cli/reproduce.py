"""`seablocks reproduce`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..extras import require_extra
from .common import app, say

if TYPE_CHECKING:
    import pandas as pd

reproduce = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Measure the papers' tables and figures.")
app.add_typer(reproduce, name="reproduce")

Folder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where the tables and figures go.")]


def print_tables(tables: Mapping[str, "pd.DataFrame"], folder: Path) -> None:
    for title, table in tables.items():
        print(f"{title}\n{table.to_string(na_rep='-', index_names=False)}\n")
    print(f"The tables and figures are in {folder}.")


@reproduce.command()
def estimators(
    folder: Folder = Path("estimators"),
    seeds: Annotated[int, typer.Option(min=1, help="How many draws of the beam noise to average over.")] = 20,
) -> None:
    """The DVL estimators on the Snapir missions. Needs `seablocks fetch snapir`."""
    from ..reproduce.estimators import reproduce_estimators

    print_tables(reproduce_estimators(folder, seeds, say), folder)


@reproduce.command()
def controllers(
    folder: Folder = Path("controllers"),
    currents: Annotated[int, typer.Option(min=2, help="How many random currents each controller meets.")] = 200,
) -> None:
    """The ROV controllers in both scenarios, and their training on 20 to 100% of the data."""
    require_extra("train", "The table of training")
    from ..reproduce.controllers import reproduce_controllers

    print_tables(reproduce_controllers(folder, say, currents), folder)
