"""Values that a diagram takes from other files, as in `{from: motor.yaml}`."""

import os
from pathlib import Path
from typing import Any

from ....common.suggest import suggestion
from ...document.documents import Files, unknown_keys
from ...document.parameter_files import LAYOUTS, REFERENCE_KEYS, TABLE_SUFFIXES, read_matlab, read_table, read_yaml
from ...errors import DiagramError, Place, mistake
from ...files import YAML_SUFFIXES

_SUFFIXES = (*YAML_SUFFIXES, ".mat", *TABLE_SUFFIXES)


def is_reference(raw: Any) -> bool:
    """`from` cannot be a name in an expression, but a block's own mapping may have it, as in {from: 0, to: 1}."""
    name = raw.get("from") if isinstance(raw, dict) else None
    return isinstance(name, str) and (raw.keys() <= REFERENCE_KEYS.keys() or name.lower().endswith(_SUFFIXES))


def check_reference(raw: dict[str, Any], place: Place) -> None:
    if problems := unknown_keys(raw, REFERENCE_KEYS, place, "a value from a file"):
        raise DiagramError(problems)


def read_values(files: Files, path: Path, sheet: str | None, layout: str | None, place: Place) -> Any:
    """What a file holds, as mappings, lists and arrays. A table's mistakes are raised as `LogError`."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise mistake(place, f"values cannot be taken from {path.name}", f"Use one of {', '.join(_SUFFIXES)}.")
    if path not in files.texts and path not in files.data and not os.path.isfile(path):
        raise mistake(place, f"there is no file {path}")
    if layout is not None and layout not in LAYOUTS:
        raise mistake(place, f"there is no layout '{layout}'", suggestion(layout, LAYOUTS))
    if suffix not in TABLE_SUFFIXES and (sheet or layout):
        raise mistake(place, f"{path.name} is not a table, so it has no sheet and no layout", "Use `take`.")
    if suffix in YAML_SUFFIXES:
        return read_yaml(files.text(path), path)
    loaded = files.data_file(path).unchanged(place)
    return read_matlab(loaded) if suffix == ".mat" else read_table(loaded, sheet, layout)
