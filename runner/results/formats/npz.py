"""NumPy's archive: `NAME/time` and `NAME/values` for each signal, and the description."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from ....blocks.logs.own_rows import KEY
from ..result import Result
from .description import describe, parse, rebuild


def write(result: Result, path: Path) -> None:
    arrays: dict[str, Any] = {KEY: describe(result, {name: name for name in result})}
    for name, trace in result.items():
        arrays |= {f"{name}/time": trace.time, f"{name}/values": trace.values}
    with path.open("wb") as file:  # Given a name, NumPy would add a second suffix to .NPZ.
        np.savez(file, **arrays)


def read(path: Path) -> Result:
    with path.open("rb") as file, NpzFile(file, allow_pickle=False) as archive:
        description = parse(archive[KEY].item() if KEY in archive else None)
        return rebuild(description, lambda name: (archive[f"{name}/time"], archive[f"{name}/values"]))
