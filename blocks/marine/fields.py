"""Types of parameter that several marine blocks share."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from ..parameters import Numbers
from ..ports import Signal

Rows: TypeAlias = Annotated[Any, Numbers(dimensions=(2,))]


def check_triples(name: str, rows: Signal, least: int = 1) -> None:
    count, width = np.shape(rows)
    if width != 3 or count < least:
        raise ValueError(f"{name} must be {least} or more rows of three numbers, not {count} of {width}")
