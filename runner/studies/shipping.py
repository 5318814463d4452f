"""Plain-Python blocks, packed so that another process or machine can make them again.

Compiled blocks need none of this: their equations, logs and weights are all inside the program.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...blocks import Block
from ..document.documents import Files
from ..document.own_blocks import block_types
from ..errors import Place
from ..model.reading.failures import validate
from ..model.reading.instances import Instance
from ..model.reading.variables import concrete


@dataclass(frozen=True)
class PythonRecipe:
    path: str
    place: Place
    kind: type[Block] | tuple[Path, str, str]
    """A class that can be pickled, or the file that defines it, that file's text and the class's name."""
    values: Mapping[str, Any]

    @cached_property
    def _class(self) -> type[Block]:
        return block_types(*self.kind[:2])[0][self.kind[2]] if isinstance(self.kind, tuple) else self.kind

    def block(self, changes: Mapping[str, Any]) -> Block:
        return validate(self._class, {**self.values, **changes}, self.path, self.place, {})

    def packed(self, files: Files) -> "PythonRecipe":
        """The recipe with an own block's class as text."""
        for file, types in files.own_types.items():
            for name, kind in types.items():
                if kind is self.kind:
                    return replace(self, kind=(file, files.texts[file], name))
        return self

    def moved(self, places: Mapping[Path, Path]) -> "PythonRecipe":
        kind = (places[self.kind[0]], *self.kind[1:]) if isinstance(self.kind, tuple) else self.kind
        values = {
            name: places.get(each, each) if isinstance(each, Path) else each for name, each in self.values.items()
        }
        return replace(self, kind=kind, values=values)


def recipe_of(instance: Instance, variables: Mapping[str, Any]) -> PythonRecipe:
    values = {name: concrete(value, variables) for name, value in instance.given.items()}
    return PythonRecipe(instance.path, instance.place, type(instance.block), values)


def needed_files(recipes: Mapping[str, PythonRecipe], files: Files) -> dict[Path, tuple[str, bytes]]:
    """The Python files, and the files that the blocks' parameters name: each one's relative path and content."""
    contents = {file: text.encode() for file, text in files.texts.items() if recipes and file.suffix == ".py"}
    named = [value for recipe in recipes.values() for value in recipe.values.values() if isinstance(value, Path)]
    contents |= {file: file.read_bytes() for file in named if file.is_file()}
    root = os.path.commonpath([file.parent for file in contents]) if contents else ""
    return {file: (file.relative_to(root).as_posix(), content) for file, content in contents.items()}


def unpack_files(files: Mapping[Path, tuple[str, bytes]], folder: Path) -> dict[Path, Path]:
    """Write them under a folder, and give where each now lies."""
    for name, content in files.values():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return {file: folder / name for file, (name, _) in files.items()}
