"""Types for block parameters. A plain `float`, `int`, `bool`, `str` or any other pydantic type works too."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field
from pydantic_core import core_schema

from ..common.budget import spend_on_numbers

_KINDS = ("a number", "a list of numbers", "a matrix (a list of rows)", "lists nested more deeply")


class EntryError(ValueError):
    """For a block's check to raise about one entry of a parameter, so that the message names that entry's line."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys
        """The parameter's name, then the keys that lead to the entry."""


@dataclass(frozen=True)
class Numbers:
    """Validates a parameter into a float or a read-only array. Use as `Annotated[Any, Numbers(...)]`."""

    dimensions: tuple[int, ...] = (0, 1)
    size: int | None = None
    """The length of every axis. A single number is then repeated into a vector."""
    minimum: float | None = None
    above: float | None = None
    infinite: bool = False
    missing: bool = False

    def validate(self, value: Any) -> Any:
        try:
            array = np.array(value, dtype=float)
        except (TypeError, ValueError, OverflowError):
            raise ValueError("must be numbers, in rows of equal length") from None
        spend_on_numbers(array.size)
        if value is None or array.ndim not in self.dimensions or array.size == 0:
            raise ValueError("must be " + " or ".join(_KINDS[ndim] for ndim in self.dimensions if ndim < len(_KINDS)))
        if self.size is not None:
            if any(length != self.size for length in array.shape):
                raise ValueError(f"must have size {self.size}, not {' x '.join(map(str, array.shape))}")
            array = array if array.ndim else np.full(self.size, array)
        if not np.isfinite(array).all():
            if not self.missing and np.isnan(array).any():
                raise ValueError("must not be NaN")
            if not self.infinite and np.isinf(array).any():
                raise ValueError("must be finite")
        if self.minimum is not None and (array < self.minimum).any():
            raise ValueError(f"must be at least {self.minimum:g}")
        if self.above is not None and (array <= self.above).any():
            raise ValueError(f"must be greater than {self.above:g}")
        array.flags.writeable = False
        return array if array.ndim else float(array)

    def __get_pydantic_core_schema__(self, _source: Any, _handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self.validate)

    def __get_pydantic_json_schema__(self, _schema: Any, _handler: Any) -> dict[str, Any]:
        number = {"type": "number"}
        row = {"type": "array", "items": number}
        shapes = (number, row, {"type": "array", "items": row}, {"type": "array"})
        return {"anyOf": [shapes[ndim] for ndim in self.dimensions if ndim < len(shapes)]}


Vector: TypeAlias = Annotated[Any, Numbers()]
"""A number or a list of numbers."""

NonNegative: TypeAlias = Annotated[Any, Numbers(minimum=0)]
Positive: TypeAlias = Annotated[Any, Numbers(above=0)]
Vector3: TypeAlias = Annotated[Any, Numbers(size=3)]

Matrix: TypeAlias = Annotated[Any, Numbers(dimensions=(0, 1, 2))]
"""A number, a list of numbers or a list of rows."""

Limit: TypeAlias = Annotated[Any, Numbers(infinite=True)]
"""A bound, which may be infinite."""

Values: TypeAlias = Annotated[Any, Numbers(dimensions=(0, 1, 2), infinite=True, missing=True)]
"""What a signal may hold, NaN included."""

NonNegative3: TypeAlias = Annotated[Any, Numbers(size=3, minimum=0)]
Positive3: TypeAlias = Annotated[Any, Numbers(size=3, above=0)]
Probability: TypeAlias = Annotated[float, Field(ge=0, le=1)]
