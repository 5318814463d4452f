"""Finding a diagram, a study or a recipe, by its path or by the name of a bundled one."""

import os
from pathlib import Path
from typing import Literal

from .. import diagrams
from ..common.suggest import suggestion
from .errors import Place, mistake

BUNDLED = Path(diagrams.__file__).parent


def _by_name(*folders: str) -> dict[str, Path]:
    return {file.stem: file for file in sorted(file for each in folders for file in (BUNDLED / each).glob("*.yaml"))}


def bundled() -> dict[str, Path]:
    """The diagrams that come with seablocks, by name."""
    return _by_name("", "examples")


def bundled_studies() -> dict[str, Path]:
    return _by_name("studies", "examples/studies")


def bundled_recipes() -> dict[str, Path]:
    return _by_name("recipes")


def locate(
    name: str | os.PathLike, folder: Path = Path(), what: Literal["diagram", "study", "recipe"] = "diagram"
) -> Path:
    path = folder / Path(name).expanduser()
    if os.path.isfile(path):
        return path.resolve()
    known = {"diagram": bundled, "study": bundled_studies, "recipe": bundled_recipes}[what]()
    if str(name) in known:
        return known[str(name)]
    beside = [str(Path(name).with_name(file.name)) for file in path.parent.glob("*.y*ml")] if Path(name).name else []
    raise mistake(Place(path), f"there is no such file or bundled {what}", suggestion(str(name), [*beside, *known]))
