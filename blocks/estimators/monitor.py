"""Innovation monitoring: how a Kalman filter notices that it trusts a sensor, or itself, too much.

An innovation is a measurement less its prediction. Each measured number is watched for two faults.

- Its innovations jump about more than the filter expects: the sensor is noisier than stated, so its variance is raised.
- They keep to one side: the filter has gone astray, so its own covariance is raised until the sensor counts again.

A lone outlier does neither.
"""

from typing import NamedTuple

import numpy as np

from ..maths import chosen
from ..ports import Signal

_CLIP = 3.0  # sigmas: one sample counts for no more than this in the lean
_LEAN_RATE = 0.2
_LEAN_LIMIT = 1.6  # five times the lean's deviation in a sound filter; four clipped samples in a row pass it
_USUAL_SCATTER = 0.45  # a sound filter's is about 0.25
_MOST_SCATTER = 9.0
_SCATTER_RATE = 0.2
_TOLERATED = 1.0  # a sound filter's strain seldom passes this


class Monitor(NamedTuple):
    """Each field has an entry for each number that a sensor measures."""

    innovation: Signal  # the latest
    normalized: Signal  # the same in sigmas
    lean: Signal  # a running mean of the normalized innovations
    strain: Signal  # a cumulative sum (CUSUM) of the scatter that the filter did not expect
    time: Signal  # of the latest, and -1 before the first
    rejections: Signal

    @classmethod
    def fresh(cls, size: int) -> "Monitor":
        return cls._make(np.zeros(size) for _ in cls._fields)._replace(time=-np.ones(size))

    @property
    def variance_factor(self) -> Signal:
        """How many times its stated variance the sensor is taken to have."""
        return np.exp(np.maximum(self.strain - _TOLERATED, 0.0))


def watch(
    before: Monitor, innovation: Signal, variance: Signal, is_new: Signal, t: Signal, gate: Signal
) -> tuple[Monitor, Signal]:
    """The monitor after innovations of the given expected variance, and the variance by which the filter is astray."""
    usable = np.isfinite(innovation) & is_new
    normalized = innovation / np.sqrt(variance)
    # The smaller of two innovations in a row, so that an outlier does not count; and no larger than the jump between
    # them, so that a steady offset does not.
    smaller = np.minimum(innovation**2, before.innovation**2)
    jump = (innovation - before.innovation) ** 2
    scatter = np.minimum(np.minimum(smaller, jump) / variance, _MOST_SCATTER)
    strain = np.maximum(before.strain + _SCATTER_RATE * (scatter - _USUAL_SCATTER), 0.0)
    lean = before.lean + _LEAN_RATE * (np.clip(normalized, -_CLIP, _CLIP) - before.lean)
    is_astray = usable & (np.abs(lean) > _LEAN_LIMIT)
    rejections = before.rejections + np.where(np.abs(normalized) > gate, 1.0, 0.0)
    after = Monitor(innovation, normalized, lean, strain, t, rejections)
    return chosen(usable, after, before), np.where(is_astray, smaller, 0.0)
