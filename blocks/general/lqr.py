"""State feedback with the optimal gain."""

from collections.abc import Mapping
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from ..parameters import Matrix
from ..ports import Port, Signal
from ..precomputed import precomputed
from .linear_systems import ContinuousOrSampled, discretized, state_matrices
from .nonlinear import Limited
from .routing import squeezed
from .weights import check_weight, square


class LQR(Limited, ContinuousOrSampled):
    """out = clip(K (setpoint - state)), where K minimises the integral of x'Qx + u'Ru for dx/dt = A x + B u.

    With a period it minimises their sum over the samples, for next x = A x + B u. Unconnected, `setpoint` is zero.
    """

    A: Matrix
    """States by states."""
    B: Matrix
    """States by inputs; a flat list is one input."""
    Q: Matrix = 1.0
    """Cost of the state: a matrix, its diagonal, or one number for all of that."""
    R: Matrix = 1.0
    """Cost of the input, written like Q."""
    discretize: bool = False
    """With a period: A and B are those of dx/dt, and are converted for an input that is held."""

    @cached_property
    def _plant(self) -> tuple[Signal, Signal]:
        return state_matrices(self.A, self.B, np.atleast_2d(self.A))[:2]

    @model_validator(mode="after")
    def _is_well_posed(self) -> Self:
        states, inputs = self._plant[1].shape
        check_weight("Q", self.Q, states)
        check_weight("R", self.R, inputs, definite=True)
        if self.discretize and self.period is None:
            raise ValueError("discretize needs a period")
        return self

    @cached_property
    def gain(self) -> Signal:
        """K, inputs by states."""
        a, b = self._plant
        return precomputed(self._optimal_gain, a, b, square(self.Q, len(a)), square(self.R, b.shape[1]))

    def _optimal_gain(self, a: np.ndarray, b: np.ndarray, q: np.ndarray, r: np.ndarray) -> np.ndarray:
        from scipy.linalg import solve_continuous_are, solve_discrete_are

        try:
            if self.period is None:
                return np.linalg.solve(r, b.T @ solve_continuous_are(a, b, q, r))
            a, b = discretized(a, b, self.period) if self.discretize else (a, b)
            cost = solve_discrete_are(a, b, q, r)
            return np.linalg.solve(r + b.T @ cost @ b, b.T @ cost @ a)
        except np.linalg.LinAlgError:
            raise ValueError("no gain stabilises A: B must reach every unstable mode, and Q must weigh it") from None

    def input_ports(self) -> Mapping[str, Port]:
        states = len(self._plant[0])
        return {"state": Port(states), "setpoint": Port(states, optional=True)}

    def output(self, state: Signal, setpoint: Signal = 0.0) -> Signal:
        return self.limit(squeezed(self.gain @ (setpoint - state)))
