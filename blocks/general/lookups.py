"""Functions that are given as tables. Finding a place in one takes a binary search."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from ..block import Block
from ..maths import lookup, unless_missing
from ..parameters import Numbers
from ..ports import Port, Signal
from .routing import numbered_ports

Breakpoints: TypeAlias = Annotated[Any, Numbers(dimensions=(1,))]
Rows: TypeAlias = Annotated[Any, Numbers(dimensions=(1, 2))]

_MOST_AXES = 8
_MOST_VARYING = 32
"""A table whose entries change between runs is read entry by entry, so a longer one is compiled for each value."""


def check_table(name: str, breakpoints: Signal, count: int) -> None:
    if len(breakpoints) < 2 or np.any(breakpoints[1:] <= breakpoints[:-1]):
        raise ValueError(f"{name} must be two or more numbers, each greater than the one before")
    if len(breakpoints) != count:
        raise ValueError(f"there are {len(breakpoints)} {name}, but values has {count}")


def _searchable(table: Signal) -> Signal:
    return table if np.size(table) <= _MOST_VARYING else np.asarray(table, dtype=float)


def _index(breakpoints: Signal, point: Signal) -> Signal:
    """That of the last breakpoint at or before a point."""
    return np.searchsorted(_searchable(breakpoints), point, side="right") - 1


def _segment(breakpoints: Signal, point: Signal, extrapolate: bool) -> tuple[Signal, Signal]:
    """The segment that holds a point or is nearest to it, and the fraction of the way along that."""
    index = np.clip(_index(breakpoints, point), 0, len(breakpoints) - 2)
    start, end = (lookup(_searchable(breakpoints), index + side) for side in (0, 1))
    fraction = (point - start) / (end - start)
    return index, fraction if extrapolate else np.clip(fraction, 0.0, 1.0)


def _between(table: Signal, index: Signal, fraction: Signal) -> Signal:
    return _mixed(lookup(_searchable(table), index), lookup(_searchable(table), index + 1), fraction)


def _mixed(start: Signal, end: Signal, fraction: Signal) -> Signal:
    # Written so that a level stretch, and each breakpoint, gives its value exactly.
    return np.where(fraction == 1, end, start + fraction * (end - start))


def interpolated(breakpoints: Signal, values: Signal, point: Signal, extrapolate: bool = False) -> Signal:
    return _between(values, *_segment(breakpoints, point, extrapolate))


def _multilinear(axes: list[Signal], values: Signal, points: list[Signal], extrapolate: bool) -> Signal:
    segments = [_segment(*each, extrapolate) for each in zip(axes, points, strict=True)]
    places: list[Signal] = [0.0]
    for axis, (index, _) in zip(axes, segments, strict=True):
        places = [place * len(axis) + index + side for place in places for side in (0, 1)]
    corners = list(lookup(_searchable(values.ravel()), np.stack(places)))
    for _, fraction in reversed(segments):
        corners = [_mixed(start, end, fraction) for start, end in zip(corners[::2], corners[1::2], strict=True)]
    return corners[0]


def row_at(breakpoints: Signal, values: Signal, point: Signal) -> Signal:
    return unless_missing(lookup(_searchable(values), _index(breakpoints, point)), point)


class Lookup(Block):
    """out = `values` at `breakpoints`, joined by straight lines and read at in, for each component."""

    breakpoints: Breakpoints
    """Values of the input, each greater than the one before."""
    values: Rows
    """A number for each breakpoint, or a row for each to turn a scalar into a vector."""
    interpolate: bool = True
    """If false, the output is the value of the last breakpoint at or before the input."""
    extrapolate: bool = False
    """Beyond the table, go on along the outermost lines rather than hold their ends."""

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        check_table("breakpoints", self.breakpoints, len(self.values))
        if self.extrapolate and not self.interpolate:
            raise ValueError("extrapolate needs interpolate")
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return {"in": Port(1 if np.ndim(self.values) == 2 else None)}

    def output(self, u: Signal) -> Signal:
        point = u[0] if np.ndim(self.values) == 2 else u
        if self.interpolate:
            return interpolated(self.breakpoints, self.values, point, self.extrapolate)
        return row_at(self.breakpoints, self.values, point)


class Lookup2D(Block):
    """out = `values`, interpolated bilinearly at the inputs `row` and `column`, for each component."""

    rows: Breakpoints
    """Values of the input `row`, each greater than the one before."""
    columns: Breakpoints
    """Values of the input `column`, each greater than the one before."""
    values: Annotated[Any, Numbers(dimensions=(2,))]
    """A matrix of rows by columns."""
    extrapolate: bool = False
    """Beyond the table, go on along the outermost lines rather than hold their ends."""

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        check_table("rows", self.rows, len(self.values))
        check_table("columns", self.columns, len(self.values[0]))
        return self

    def output(self, row: Signal, column: Signal) -> Signal:
        return _multilinear([self.rows, self.columns], self.values, [row, column], self.extrapolate)


class LookupND(Block):
    """out = `values`, interpolated multilinearly at the inputs in1, in2, ..., for each component."""

    breakpoints: list[Breakpoints] = Field(min_length=1, max_length=_MOST_AXES)
    """For each input, a list of its values, each greater than the one before."""
    values: Annotated[Any, Numbers(dimensions=tuple(range(1, _MOST_AXES + 1)))]
    """Nested lists: `values[i][j][k]` belongs to breakpoint i of in1, j of in2 and k of in3."""
    extrapolate: bool = False
    """Beyond the table, go on along the outermost lines rather than hold their ends."""

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if np.ndim(self.values) != len(self.breakpoints):
            axes = f"breakpoints has {len(self.breakpoints)} lists"
            raise ValueError(f"{axes}, but values is nested {np.ndim(self.values)} deep")
        for number, (each, count) in enumerate(zip(self.breakpoints, np.shape(self.values), strict=True), 1):
            check_table(f"breakpoints of in{number}", each, count)
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return numbered_ports(len(self.breakpoints))

    def output(self, **inputs: Signal) -> Signal:
        return _multilinear(self.breakpoints, self.values, list(inputs.values()), self.extrapolate)
