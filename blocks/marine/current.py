"""The motion of the water."""

import numpy as np

from ..block import Block
from ..quantities import WorldVelocity


class Current(Block):
    """out = speed (cos alpha cos beta, sin beta, sin alpha cos beta), in the world frame."""

    speed: float
    """In m/s."""
    alpha: float = 0.0
    """Angle from north towards down."""
    beta: float = 0.0
    """Angle towards east."""

    def output(self) -> WorldVelocity:
        level = np.cos(self.beta)
        return self.speed * np.stack([np.cos(self.alpha) * level, np.sin(self.beta), np.sin(self.alpha) * level])
