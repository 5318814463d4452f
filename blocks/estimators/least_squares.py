"""Velocity from one ping."""

from typing import NamedTuple

import numpy as np

from ..marine.dvl import BeamReader
from ..ports import Signal
from ..quantities import BodyVelocity

_SMALLEST_DETERMINANT = 1e-12
"""Below this, the beams that are left lie in one plane."""


class Estimate(NamedTuple):
    velocity: BodyVelocity
    valid: Signal


def solve_beams(directions: Signal, beams: Signal) -> Estimate:
    """The velocity that best explains the beams that are not lost. It means nothing where `valid` is false."""
    present = np.isfinite(beams)
    used = directions * present[:, None]
    a, b, c = used.T @ used
    adjugate = np.stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)])
    determinant = a @ adjugate[0]
    valid = determinant > _SMALLEST_DETERMINANT
    velocity = adjugate @ (np.where(present, beams, 0.0) @ directions) / np.where(valid, determinant, 1.0)
    return Estimate(velocity, valid)


class LeastSquares(BeamReader):
    """velocity = (H'H)^-1 H' beams. Three beams suffice; with fewer it holds its last value, and `valid` is 0."""

    def output(self, x: Signal, beams: Signal) -> Estimate:
        velocity, valid = solve_beams(self.directions, beams)
        return Estimate(np.where(valid, velocity, x), valid)

    def update(self, x: Signal, beams: Signal) -> Signal:
        return self.output(x, beams).velocity
