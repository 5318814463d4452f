"""A diagram, or one part of it, as C or as an FMU."""

import os
from collections.abc import Collection
from numbers import Real
from pathlib import Path
from typing import Any

from ...errors import UsageError, expect
from ..loaded import LoadedDiagram
from .c_files import write_c
from .fmu_file import PLATFORMS, write_fmu
from .part import Exported


def export(
    diagram: LoadedDiagram,
    target: Any,
    block: str,
    overrides: dict[str, Any],
    is_single: bool,
    test_seconds: float,
    version: int,
    platforms: Collection[str] | None,
) -> list[Path]:
    expect(target, str | os.PathLike, "target", "a path")
    expect(block, str, "block", "the name of a subsystem or a block")
    expect(platforms, list | tuple | None, "platforms", "a list such as ['linux']")
    if not isinstance(test_seconds, Real) or not test_seconds >= 0:
        raise UsageError(f"The test vectors must cover zero seconds or more, not {test_seconds!r:.60}.")
    path = Path(target).expanduser()
    if path.suffix.lower() != ".fmu":
        if version != 3 or platforms:
            raise UsageError(f"{path}: a version of FMI and platforms are for an FMU, whose name ends in .fmu.")
        return write_c(Exported.of(diagram, block, overrides), path, is_single, test_seconds)
    if is_single:
        raise UsageError("An FMU computes in float64. Export float32 as C, into a folder.")
    return write_fmu(
        Exported.of(diagram, block, overrides), path, version, PLATFORMS if platforms is None else platforms
    )
