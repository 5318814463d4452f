"""The linear Kalman filter."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from ...common.budget import spend_on_numbers
from ..block import Discrete
from ..maths import linear
from ..parameters import Matrix, Vector
from ..ports import Port, Signal
from ..streams import Stream
from .linear_systems import check_initial_state, discretized, state_matrices
from .routing import squeezed
from .weights import check_weight, square

_TERMS = 14


class Estimate(NamedTuple):
    state: Signal
    std: Signal
    filtered: Signal


class KalmanFilter(Discrete):
    """state = the best estimate of x, for next x = A x + B in + w and measurement = C x + D in + v.

    It takes in the present measurement, less any component that is NaN, and takes each sample once however often it
    runs. `std` is the standard deviation of each component of `state`, and `filtered` is C state + D in.
    """

    A: Matrix
    """States by states."""
    B: Matrix | None = None
    """States by inputs; a flat list is one input. Left out, there is no port `in`."""
    C: Matrix
    """Measurements by states; a flat list is one measurement."""
    D: Matrix = 0.0
    """Measurements by inputs; a number fills the matrix."""
    Q: Matrix
    """Covariance of w: a matrix, its diagonal, or one number for all of that."""
    R: Matrix
    """Covariance of v, written like Q."""
    initial: Vector = 0.0
    """The estimate before the first measurement."""
    initial_covariance: Matrix = 1.0
    """Covariance of that estimate's error, written like Q."""
    discretize: bool = False
    """A and B are those of dx/dt, and Q is a spectral density. They are converted for an input that is held."""

    @cached_property
    def _matrices(self) -> tuple[Signal, Signal, Signal, Signal]:
        unforced = np.zeros((len(np.atleast_2d(self.A)), 1))
        return state_matrices(self.A, unforced if self.B is None else self.B, self.C, self.D)

    @model_validator(mode="after")
    def _is_well_posed(self) -> Self:
        measurements, states = self._matrices[2].shape
        check_initial_state(self.initial, states)
        check_weight("Q", self.Q, states)
        check_weight("R", self.R, measurements, definite=True)
        check_weight("initial_covariance", self.initial_covariance, states)
        return self

    def input_ports(self) -> Mapping[str, Port]:
        measurements, inputs = self._matrices[3].shape
        return {"measurement": Port(measurements)} | ({} if self.B is None else {"in": Port(inputs)})

    def initial_state(self) -> tuple[Signal, Signal]:
        states = len(self._matrices[0])
        return np.broadcast_to(self.initial, states), square(self.initial_covariance, states)

    def _explained(self, mean: Signal, u: Signal) -> Signal:
        _, _, c, d = self._matrices
        return linear(c, mean) + (0.0 if u is None else linear(d, u))

    def _corrected(self, x: tuple[Signal, Signal], measurement: Stream, u: Signal) -> tuple[Signal, Signal]:
        c, usable = self._matrices[2], ~np.isnan(measurement.value) & measurement.is_new
        return corrected(*x, c, square(self.R, len(c)), measurement.value - self._explained(x[0], u), usable)

    def output(self, x: tuple[Signal, Signal], measurement: Stream, u: Signal = None) -> Estimate:
        mean, covariance = self._corrected(x, measurement, u)
        return Estimate(*map(squeezed, (mean, np.sqrt(np.diagonal(covariance)), self._explained(mean, u))))

    def update(self, x: tuple[Signal, Signal], measurement: Stream, dt: float, u: Signal = None) -> tuple[Signal, ...]:
        (mean, covariance), (a, b, _, _) = self._corrected(x, measurement, u), self._matrices
        noise = square(self.Q, len(a))
        if self.discretize:
            (a, b), noise = discretized(a, b, dt), _gathered(a, noise, dt)
        covariance = linear(linear(a, covariance), a.T) + noise
        return linear(a, mean) + (0.0 if u is None else linear(b, u)), (covariance + covariance.T) / 2


def corrected(
    mean: Signal, covariance: Signal, c: Signal, noise: Signal, innovation: Signal, usable: Signal
) -> tuple[Signal, Signal]:
    """The measurement update, for an innovation of which only some components are usable."""
    # A missing component is made independent of the state and of the others, so that it gets no gain.
    shared = np.where(usable[:, None], linear(c, covariance), 0.0)
    spread = np.where(usable[:, None] & usable, linear(shared, c.T) + noise, np.eye(len(c)))
    gain = np.linalg.solve(spread, shared).T
    # Joseph's form stays positive under rounding.
    kept = np.eye(len(mean)) - linear(gain, c)
    return mean + gain @ np.where(usable, innovation, 0.0), kept @ covariance @ kept.T + linear(gain, noise) @ gain.T


def _gathered(a: Signal, density: Signal, period: float) -> Signal:
    """The covariance that white noise builds up in one period, by dP/dt = A P + P A' + Q.

    A series gives it for a short time, which is then doubled. Unlike Van Loan's exponential, that cannot overflow for
    a fast mode, and it is linear in the density, which may thus vary.
    """
    a = np.array(a, dtype=float)
    doublings = int(np.log2(max(8 * np.linalg.norm(a) * period, 1)))
    spend_on_numbers(a.size * len(a) * (doublings + _TERMS) / 20)
    short, series = period / 2**doublings, density
    for order in range(_TERMS, 1, -1):
        moved = linear(a * (short / order), series)
        series = density + moved + moved.T
    gathered, (transition, _) = short * series, discretized(a, a[:, :0], short)
    for _ in range(doublings):
        gathered, transition = gathered + linear(linear(transition, gathered), transition.T), transition @ transition
    return gathered
