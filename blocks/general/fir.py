"""Filters with a finite impulse response."""

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from ..block import Discrete
from ..maths import linear
from ..parameters import Vector
from ..ports import Signal

MOST_TAPS = 50_000


class FIR(Discrete):
    """out[k] = c0 in[k] + c1 in[k - 1] + c2 in[k - 2] + ..., for each component.

    A sample that is NaN makes the output NaN until it has passed the last coefficient.
    """

    transparent: ClassVar[bool] = True
    holds_nan: ClassVar[bool] = True
    coefficients: Vector
    """The taps c0, c1, ..., in powers of 1/z, as `fir1` and `firwin` give them."""
    initial_input: Vector = 0.0
    """The input before the first sample."""

    @model_validator(mode="after")
    def _is_short_enough(self) -> Self:
        if np.size(self.coefficients) > MOST_TAPS:
            raise ValueError(f"it has more than the limit of {MOST_TAPS:,} coefficients")
        return self

    def initial_state(self) -> Signal:
        """The earlier inputs along the last axis, latest first."""
        return np.expand_dims(self.initial_input, -1) * np.ones(max(1, np.size(self.coefficients) - 1))

    def output(self, x: Signal, u: Signal) -> Signal:
        taps = np.atleast_1d(self.coefficients)
        present = linear(np.expand_dims(u, -1), taps[:1])  # so that there is no feedthrough if c0 is 0
        return present + linear(x, taps[1:]) if len(taps) > 1 else present

    def update(self, x: Signal, u: Signal) -> Signal:
        components = np.broadcast_shapes(np.shape(u), np.shape(x)[:-1])
        earlier = np.broadcast_to(x, (*components, np.shape(x)[-1]))[..., :-1]
        return np.concatenate([np.broadcast_to(u, components)[..., None], earlier], axis=-1)
