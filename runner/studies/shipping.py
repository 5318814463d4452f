"""Plain-Python blocks, packed so that another process or machine can make them again.

Compiled blocks need none of this: their equations, logs and weights are all inside the program.
"""

import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...blocks import Block
from ..document.data_files import files_at, map_paths, paths_in
from ..document.documents import Files
from ..document.own_modules import OwnModules, Source
from ..errors import Place, UsageError
from ..model.reading.failures import validate
from ..model.reading.instances import Instance
from ..model.reading.variables import concrete
from .module_values import restore, values_of


@dataclass(frozen=True)
class PythonRecipe:
    path: str
    place: Place
    kind: type[Block]
    values: Mapping[str, Any]

    def block(self, changes: Mapping[str, Any]) -> Block:
        return validate(self.kind, {**self.values, **changes}, self.path, self.place, {})


def recipe_of(instance: Instance, variables: Mapping[str, Any]) -> PythonRecipe:
    values = {name: concrete(value, variables) for name, value in instance.given.items()}
    return PythonRecipe(instance.path, instance.place, type(instance.block), values)


def dumps(value: Any) -> bytes:
    """A pickle that opens on any system. In the usual one, a path from Windows cannot be made on Linux."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, obj: Any) -> Any:
            return (Path, (obj.as_posix(),)) if isinstance(obj, Path) else super().reducer_override(obj)

    file = io.BytesIO()
    Pickler(file).dump(value)
    return file.getvalue()


class Parcel(NamedTuple):
    """Some recipes, with the user's code as it was loaded."""

    code: list[tuple[dict[str, Source], bytes]]
    """The text of some modules, and the pickled recipes whose classes they define."""
    files: dict[Path, dict[str, bytes]]
    """For each file or folder that a parameter names, the content of each file, by its path from that one's parent."""

    def unpack(self, folder: Path | None) -> dict[str, PythonRecipe]:
        """Any files are written under `folder`."""
        places, recipes = {}, []
        for number, (path, contents) in enumerate(self.files.items()):
            assert folder
            places[path] = folder / str(number) / path.name
            for name, content in contents.items():
                (file := folder / str(number) / name).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        for sources, pickled in self.code:
            with OwnModules(None, sources).importing():
                recipes += pickle.loads(pickled)
        return {
            each.path: replace(each, values=map_paths(each.values, lambda path: places.get(path, path)))
            for each in recipes
        }


def pack(recipes: Mapping[str, PythonRecipe], files: Files, with_files: bool) -> Parcel:
    by_code: dict[OwnModules | None, list[PythonRecipe]] = {}
    for recipe in recipes.values():
        by_code.setdefault(files.code.get(recipe.kind), []).append(recipe)
    named = paths_in([recipe.values for recipe in recipes.values()]) if with_files else []
    contents = {
        path: {file.relative_to(path.parent).as_posix(): file.read_bytes() for file in found}
        for path in dict.fromkeys(named)
        if (found := files_at(path))
    }
    return Parcel([_with_code(code or OwnModules(None), some) for code, some in by_code.items()], contents)


def _with_code(code: OwnModules, recipes: list[PythonRecipe]) -> tuple[dict[str, Source], bytes]:
    sources = dict(code.sources)
    for name in sources.keys() & code.modules.keys():
        sources[name] = sources[name]._replace(restore=partial(restore, values_of(code.modules[name], code.modules)))
    try:
        with code.importing():
            return sources, dumps(recipes)
    except (pickle.PicklingError, TypeError) as error:
        fix = "Define its class in a file that is listed under `python`, or use one worker."
        raise UsageError(f"A plain-Python block cannot be sent to another process: {error}. {fix}") from error
