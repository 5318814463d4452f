"""The motion of the water."""

from typing import Annotated, Self

import numpy as np
from pydantic import PositiveFloat

from ..block import Discrete, Sampling, Surroundings
from ..general.noise import wandered
from ..parameters import NonNegative3
from ..ports import Port, Signal
from ..quantities import WorldVelocity
from ..streams import Random


class Current(Discrete):
    """out = (speed (cos alpha cos beta, sin beta, sin alpha cos beta) + w) exp(-shear depth), in the world frame.

    w is a first-order Gauss-Markov process. With no `wander` and no `period` the block is not discrete.
    """

    speed: float
    """In m/s."""
    alpha: float = 0.0
    """Angle from north towards down."""
    beta: float = 0.0
    """Angle towards east."""
    wander: NonNegative3 = np.zeros(3)
    """Standard deviation of w, in m/s: one number, or north, east and down."""
    correlation_time: PositiveFloat = 60.0
    """Seconds over which w forgets its past."""
    shear: float = 0.0
    """The share of the current that is lost with each metre of depth. It needs the input `depth`."""

    @property
    def _wanders(self) -> bool:
        return bool(np.any(self.wander > 0))

    def has(self, method: str) -> bool:
        return self._wanders if method == "update" else super().has(method)

    def sampling(self) -> Sampling | None:
        if self._wanders or self.period is not None or self.offset:
            return Sampling(self.period, self.offset, follows_input=False)
        return None

    def connect(self, surroundings: Surroundings) -> Self:
        if not surroundings.is_connected("depth") and self.shear != 0:
            raise ValueError("with shear it needs the input depth. Add a wire such as `rov.position[2] -> current`")
        return self

    def initial_state(self, random: Random) -> Signal:
        return self.wander * random.normal("start", 3) if self._wanders else 0.0

    def update(self, x: Signal, random: Random, dt: float) -> Signal:
        return wandered(x, self.wander, self.correlation_time, dt, random.normal("wander", 3))

    def output(self, x: Signal, depth: Annotated[Signal, Port(1, "m")] = None) -> WorldVelocity:
        level = np.cos(self.beta)
        flow = self.speed * np.stack([np.cos(self.alpha) * level, np.sin(self.beta), np.sin(self.alpha) * level])
        if self._wanders:
            flow = flow + x
        return flow if depth is None else flow * np.exp(-self.shear * np.maximum(depth, 0.0))
