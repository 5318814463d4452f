"""A study's rows as its folder keeps them, and the study that a folder holds."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...common.arrays import plain
from ..document.documents import Files
from ..errors import UsageError
from ..results.table import element_columns
from .cases import Cases, Labels
from .store import FolderStore, read_description, write_parquet
from .study import Study


def describe_cases(cases: Cases) -> dict[str, Any]:
    """With `save_cases`, all that `load_study` needs to know of the rows."""
    columns = {
        name: {"labels": list(map(plain, each.values))} if isinstance(each, Labels) else {"shape": each.shape[1:]}
        for name, each in cases.columns.items()
    }
    return {"rows": len(cases), "varied": columns, "folder": cases.folder and str(cases.folder)}


def save_cases(cases: Cases, folder: Path) -> None:
    columns = {"run": cases.runs}
    for index, column in enumerate(cases.columns.values()):
        columns |= element_columns(str(index), column.codes if isinstance(column, Labels) else column)
    write_parquet(folder / "cases.parquet", columns)


def load_study(folder: str | Path) -> Study:
    """Open the folder of a study, finished or not. Nothing in it is executed."""
    import pyarrow.parquet

    folder = Path(folder).expanduser()
    description = read_description(folder)
    try:
        runs, *flat = (column.to_numpy() for column in pyarrow.parquet.read_table(folder / "cases.parquet").columns)
        store, columns = FolderStore(folder, len(runs)), {}
    except (OSError, ValueError) as error:
        raise UsageError(f"The study in {folder} cannot be read: {error}") from error
    for name, kind in description["varied"].items():
        size = int(np.prod(kind.get("shape", ())))
        values, flat = np.stack(flat[:size], axis=1).reshape(len(runs), *kind.get("shape", ())), flat[size:]
        columns[name] = Labels(values, kind["labels"]) if "labels" in kind else values
    return Study(description, Cases(runs, columns, description["folder"] and Path(description["folder"])), store)


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else json.dumps(part, default=plain).encode())
    return digest.hexdigest()[:32]


def fingerprints(files: Files, cases: Cases, description: Mapping[str, Any]) -> dict[str, str]:
    """Hashes of all that decides a study's numbers, and of nothing that changes when its files are moved."""
    data = []
    for file in (each for each in files.data if each.is_file()):
        with file.open("rb") as opened:
            data.append(hashlib.file_digest(opened, "sha256").hexdigest())
    columns = [
        part
        for name, each in cases.columns.items()
        for part in ((name, *each) if isinstance(each, Labels) else (name, each))
    ]
    return {
        "diagram files": _digest(sorted(files.texts.values())),
        "data files": _digest(sorted(data)),
        "runs or varied values": _digest(cases.runs, *columns),
        **{key: _digest(description[key]) for key in ("seed", "parameters", "recorded")},
    }
