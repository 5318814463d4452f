"""Finding a diagram or a recipe, by its path or by the name of a bundled one."""

import os
from pathlib import Path
from typing import Literal

from .. import diagrams
from ..common.suggest import suggestion
from .errors import Place, mistake

BUNDLED = Path(diagrams.__file__).parent


def bundled() -> dict[str, Path]:
    """The diagrams that come with seablocks, by name."""
    return {file.stem: file for file in sorted([*BUNDLED.glob("*.yaml"), *BUNDLED.glob("examples/*.yaml")])}


def bundled_recipes() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUNDLED.glob("recipes/*.yaml"))}


def locate(name: str | os.PathLike, folder: Path = Path(), what: Literal["diagram", "recipe"] = "diagram") -> Path:
    path = folder / Path(name).expanduser()
    if os.path.isfile(path):
        return path.resolve()
    known = bundled() if what == "diagram" else bundled_recipes()
    if str(name) in known:
        return known[str(name)]
    beside = [str(Path(name).with_name(file.name)) for file in path.parent.glob("*.y*ml")] if Path(name).name else []
    raise mistake(Place(path), f"there is no such file or bundled {what}", suggestion(str(name), [*beside, *known]))
