"""The classical way to smooth a DVL."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import PositiveFloat

from ..block import Surroundings
from ..marine.dvl import DVL, BeamReader
from ..parameters import Positive, Positive3, Vector3
from ..ports import Signal
from ..quantities import BodyVelocity
from ..streams import Stream
from .kalman import SMALLEST_BEAM_NOISE, Belief, fuse, pack, sigmas, unpack, with_defaults


class State(NamedTuple):
    excursion: Signal  # from the mean
    covariance: Signal
    time: Signal


class Estimate(NamedTuple):
    velocity: BodyVelocity
    sigma: BodyVelocity


class BeamKalman(BeamReader):
    """A Kalman filter on beams alone, in which each axis of the velocity wanders about `mean` (Gauss-Markov).

    It uses whichever beams are there. Without any, it returns towards `mean` and `sigma` grows towards `spread`.
    """

    mean: Vector3 = np.zeros(3)
    """The usual velocity, in m/s."""
    spread: Positive3 = np.full(3, 0.5)
    """Standard deviation of the velocity about `mean`, in m/s."""
    correlation_time: Positive3 = np.full(3, 30.0)
    """Seconds over which the velocity forgets its past. Longer is smoother and slower."""
    beam_noise: Positive = 0.01
    """Standard deviation of a beam, in m/s. Left out, that of the DVL that feeds it, if there is one."""
    gate: PositiveFloat = 5.0
    """A beam more than this many sigmas off counts for less."""

    def connect(self, surroundings: Surroundings) -> Self:
        block, dvl = super().connect(surroundings), surroundings.upstream("beams", DVL)
        return with_defaults(block, beam_noise=np.maximum(dvl.noise, SMALLEST_BEAM_NOISE)) if dvl else block

    def initial_state(self) -> State:
        return State(np.zeros(3), pack(np.diag(self.spread**2)), 0.0)

    def given_state(self, values: Signal, size: int) -> Signal:
        """One that was taken during a run goes on from t = 0."""
        return np.hstack([values[:-1], np.minimum(values[-1], 0.0)])

    def update(self, x: State, t: Signal, beams: Stream) -> State:
        kept = np.exp((x.time - t) / self.correlation_time)
        covariance = kept[:, None] * unpack(x.covariance) * kept + np.diag((1 - kept**2) * self.spread**2)
        belief = Belief(kept * x.excursion, covariance)
        variances = np.ones(len(self.azimuths)) * self.beam_noise**2
        for row, beam, variance in zip(self.directions, beams.value, variances, strict=True):
            belief = fuse(belief, row, beam - row @ self.mean, variance, beams.is_new, self.gate)
        return State(belief.mean, pack(belief.covariance), t)

    def output(self, x: State, t: Signal, beams: Stream) -> Estimate:
        after = self.update(x, t, beams)
        return Estimate(self.mean + after.excursion, sigmas(unpack(after.covariance)))
