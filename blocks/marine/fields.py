"""Types of parameter that several marine blocks share."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field

from ..parameters import Numbers
from ..ports import Signal

NonNegative3: TypeAlias = Annotated[Any, Numbers(size=3, minimum=0)]
Positive3: TypeAlias = Annotated[Any, Numbers(size=3, above=0)]
Probability: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Rows: TypeAlias = Annotated[Any, Numbers(dimensions=(2,))]


def check_triples(name: str, rows: Signal, least: int = 1) -> None:
    count, width = np.shape(rows)
    if width != 3 or count < least:
        raise ValueError(f"{name} must be {least} or more rows of three numbers, not {count} of {width}")
