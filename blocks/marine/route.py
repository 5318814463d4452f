"""A path of straight legs."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from ..block import Discrete
from ..maths import lookup
from ..ports import Signal
from .fields import Rows, check_triples


class Route(Discrete):
    """Base of the blocks that know a list of waypoints."""

    waypoints: Rows
    """A row of north, east and down for each, beginning with the start."""

    @model_validator(mode="after")
    def _has_legs(self) -> Self:
        check_triples("waypoints", self.waypoints, least=2)
        if not self.lengths.all():
            raise ValueError(f"waypoint {self.lengths.argmin() + 2} is the same as the one before it")
        return self

    @cached_property
    def legs(self) -> Signal:
        """A row for each leg, from its start to its end."""
        return self.waypoints[1:] - self.waypoints[:-1]

    @cached_property
    def lengths(self) -> Signal:
        return np.linalg.norm(self.legs, axis=1)

    def is_near(self, position: Signal, waypoint: Signal, radius: Signal) -> Signal:
        return np.sum((position - lookup(self.waypoints, waypoint)) ** 2) <= radius**2
