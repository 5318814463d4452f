"""`seablocks fetch`."""

from typing import Annotated

import typer

from ..errors import UsageError
from ..fetch import SNAPIR_URL, fetch_snapir
from .common import app, say


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="DATA", help="The data set: snapir.")],
    url: Annotated[str, typer.Option(help="A mirror to download from.")] = SNAPIR_URL,
) -> None:
    """Download a data set.

    It goes into $SEABLOCKS_DATA, or else your cache folder.
    """
    if name != "snapir":
        raise UsageError(f"There is no data set '{name}'. Choose from: snapir.")
    try:
        folder = fetch_snapir(url, on_file=say, on_wait=lambda why: say(f"{why} Trying again."))
    except ValueError as error:
        raise UsageError(str(error)) from error
    print(f"The Snapir missions are in {folder}.")
