"""A study's rows as its folder keeps them, and the study that a folder holds."""

from pathlib import Path
from typing import Any

import numpy as np

from ...common.arrays import plain
from ..errors import UsageError
from ..results.table import element_columns
from .cases import Cases, Labels
from .folder import read_description
from .store import FolderStore, write_parquet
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
    except (OSError, ValueError) as error:
        fix = "Start the study again in this folder to restore it."
        raise UsageError(
            f"The study in {folder} cannot be read, as cases.parquet is missing or damaged. {fix}"
        ) from error
    store, columns = FolderStore(folder, description), {}
    for name, kind in description["varied"].items():
        size = int(np.prod(kind.get("shape", ())))
        values, flat = np.stack(flat[:size], axis=1).reshape(len(runs), *kind.get("shape", ())), flat[size:]
        columns[name] = Labels(values, kind["labels"]) if "labels" in kind else values
    return Study(description, Cases(runs, columns, description["folder"] and Path(description["folder"])), store)
