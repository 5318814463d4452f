"""The floor of the sea."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from ..block import Block
from ..parameters import Numbers
from ..ports import Port, Signal
from ..quantities import WORLD_AXES, Metres, Position
from .bathymetry import Grid, read_grid


class Sounding(NamedTuple):
    altitude: Metres
    depth: Metres
    slope: Annotated[Signal, Port(2, "", WORLD_AXES[:2])]


class Seabed(Block):
    """The seabed's `depth` and `slope` beneath `position`, and the `altitude` above it. It is a plane or a grid.

    A `DVL` that is fed this `altitude` finds where each of its beams meets this seabed. Nothing collides with it.
    """

    depth: float | None = None
    """Of a plane, at the origin, in m."""
    slope: Annotated[Any, Numbers(dimensions=(1,), size=2)] = np.zeros(2)
    """Metres that the plane deepens for each metre north, and for each metre east."""
    file: Path | None = None
    """A CSV file with the columns north, east and depth, and a row for each node of an even grid."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.depth is None) == (self.grid is None):
            raise ValueError("give either depth, for a plane, or file, for a grid")
        if self.grid and np.any(self.slope != 0):
            raise ValueError("a grid from a file takes no slope")
        return self

    @cached_property
    def grid(self) -> Grid | None:
        return None if self.file is None else read_grid(self.file)

    def depth_at(self, north: Signal, east: Signal) -> Signal:
        if self.grid:
            return self.grid.depth_at(north, east)
        return self.depth + self.slope[0] * north + self.slope[1] * east

    def ranges(self, origin: Signal, rays: Signal, reach: Signal) -> Signal:
        """The distance to the seabed along each unit row of `rays`. NaN beyond `reach`, or from under the seabed."""
        altitude = self.depth_at(origin[0], origin[1]) - origin[2]
        if self.grid:
            found = self.grid.ranges(origin, rays, reach)
        else:
            closing = rays[:, 2] - rays[:, :2] @ self.slope
            found = altitude / np.where(closing > 0, closing, np.nan)
        return np.where((altitude >= 0) & (found <= reach), found, np.nan)

    def output(self, position: Position) -> Sounding:
        north, east, down = position
        depth, slope = self.depth_at(north, east), self.slope
        if self.grid:
            steps = np.diag(self.grid.spacing / 2)
            ahead, behind = (self.depth_at(north + side[0], east + side[1]) for side in (steps, -steps))
            slope = (ahead - behind) / self.grid.spacing
        return Sounding(depth - down, depth, slope)
