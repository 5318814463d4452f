"""The files that a block's parameters name, which are part of its diagram."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ....blocks import Block, PythonBlock
from ....blocks.ports import MOST_CLASSES_KEPT
from ...document.data_files import map_paths, paths_in
from ...document.documents import Files
from ...errors import Place
from .kinds import field_kinds


@lru_cache(MOST_CLASSES_KEPT)
def _path_fields(kind: type[Block]) -> list[str]:
    return [name for name, accepted in field_kinds(kind).items() if accepted.holds_paths()]


@lru_cache(MOST_CLASSES_KEPT)
def _default_files(kind: type[Block], preset: str | None) -> Mapping[str, Any]:
    """The parameters that name files when they are left out."""
    found, kinds = {}, field_kinds(kind)
    for name in _path_fields(kind):
        field = kind.model_fields[name]
        default = None if field.default_factory_takes_validated_data else field.get_default(call_default_factory=True)
        value = kind.presets.get(preset or "", {}).get(name, default)
        value = Path(value) if isinstance(value, str) and not kinds[name].text else value
        if paths_in(value):
            found[name] = value
    return found


def with_loaded_files(
    kind: type[Block], given: Mapping[str, Any], files: Files, place_of: Callable[[str], Place]
) -> dict[str, Any]:
    """A block's parameters, in which each path leads to what its file held when the diagram first read it."""
    preset = given.get("preset")
    defaults = _default_files(kind, preset if isinstance(preset, str) else None)
    values = map_paths(dict(defaults), lambda path: files.find(str(path), Path())) | dict(given)
    for name in _path_fields(kind):
        value = values.get(name)
        named = {path: files.data_file(path) for path in paths_in(value)}
        if named and not issubclass(kind, PythonBlock):
            values[name] = map_paths(value, {path: file.unchanged(place_of(name)) for path, file in named.items()}.get)
    return values
