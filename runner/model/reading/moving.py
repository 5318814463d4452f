"""Which values of a diagram name files, so that it can be saved in another folder."""

from pathlib import Path
from typing import Any

from ...document.documents import Files
from ...errors import DiagramError
from .flatten import Flattener
from .variables import Overrides


def with_paths(tree: dict[str, Any], file: Path, files: Files) -> dict[str, Any]:
    """The tree of a file, with a whole path in place of each text that names a file which the diagram reads."""
    reader = Flattener(files, Overrides({}))
    reader.flatten(files.document(file))
    if reader.problems:
        raise DiagramError(reader.problems)
    used = {each.resolve() for each in (*files.texts, *files.data)}

    def found(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: found(item) for key, item in value.items()}
        if isinstance(value, list):
            return [found(item) for item in value]
        if not isinstance(value, str) or not Path(value).suffix:
            return value
        path = (file.parent / value).resolve()
        is_pattern = "$" in value and any(each.suffix == path.suffix for each in used)  # such as logs/$dive.csv
        return path if path in used or is_pattern else value

    return {key: found(value) if key in ("python", "parameters", "blocks") else value for key, value in tree.items()}
