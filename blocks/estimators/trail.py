"""Where the vehicle was a moment ago, for fixes that arrive late."""

from typing import NamedTuple

import numpy as np

from ..ports import Signal

POINTS = 8


class Trail(NamedTuple):
    """A few points that span the latency, oldest first. Their number does not grow with the latency or the rate."""

    times: Signal
    positions: Signal

    @classmethod
    def at_start(cls, position: Signal, span: Signal) -> "Trail":
        return cls(span * np.linspace(-1, 0, POINTS), position + np.zeros((POINTS, 3)))

    def extended(self, time: Signal, position: Signal, span: Signal) -> "Trail":
        """With the present point in place of the oldest, if one is due."""
        is_due = time - self.times[-1] >= span / (POINTS - 1)
        times, positions = np.hstack([self.times[1:], time]), np.vstack([self.positions[1:], position])
        return Trail(np.where(is_due, times, self.times), np.where(is_due, positions, self.positions))

    def at(self, past: Signal, time: Signal, position: Signal) -> Signal:
        """The position at a past time, on straight lines between the points and the present one."""
        times, positions = np.hstack([self.times, time]), np.vstack([self.positions, position])
        covered = np.clip((past - times[:-1]) / np.maximum(times[1:] - times[:-1], 1e-12), 0.0, 1.0)
        return positions[0] + covered @ (positions[1:] - positions[:-1])

    def corrected(self, time: Signal, position: Signal, velocity: Signal) -> "Trail":
        """After the present position and velocity have been corrected by these amounts."""
        return Trail(self.times, self.positions + position + (self.times - time)[:, None] * velocity)
