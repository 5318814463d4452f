"""Arrays as people see them: as plain lists, and element by element."""

from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def element_names(name: str, shape: tuple[int, ...]) -> list[str]:
    return [name + "".join(f"[{each}]" for each in index) for index in np.ndindex(shape)]
