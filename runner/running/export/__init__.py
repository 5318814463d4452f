"""A diagram, or one part of it, as C or as an FMU."""

import os
from numbers import Real
from pathlib import Path
from typing import Any

from ...errors import UsageError, expect
from ..loaded import LoadedDiagram
from .c_files import write_c
from .part import Exported


def export(
    diagram: LoadedDiagram, target: Any, block: str, overrides: dict[str, Any], is_single: bool, test_seconds: float
) -> list[Path]:
    expect(target, str | os.PathLike, "target", "a path")
    expect(block, str, "block", "the name of a subsystem or a block")
    if not isinstance(test_seconds, Real) or not test_seconds >= 0:
        raise UsageError(f"The test vectors must cover zero seconds or more, not {test_seconds!r:.60}.")
    return write_c(Exported.of(diagram, block, overrides), Path(target).expanduser(), is_single, test_seconds)
