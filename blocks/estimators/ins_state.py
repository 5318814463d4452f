"""What an INS remembers, and how a flat list of numbers gives that."""

from typing import Any, NamedTuple

import numpy as np

from ..ports import Signal
from .kalman import unpack
from .monitor import Monitor
from .strapdown import Solution
from .trail import Trail

SHORT_FORM = 160
"""The length of a stored state that has no misalignment, no monitors and no trail."""


class State(NamedTuple):
    solution: Solution
    covariance: Signal
    accel: Signal  # the latest readings, which stand in for a missing one
    gyro: Signal
    time: Signal  # of those, and -1 before the first
    monitors: dict[str, Monitor]  # by input
    trail: Trail | tuple[()]


def flat(part: Any) -> Signal:
    """The numbers of a state or of a part of one, in the order of the key `initial_state`."""
    if not isinstance(part, tuple | dict):
        return np.ravel(part)
    return np.hstack([np.zeros(0), *map(flat, part.values() if isinstance(part, dict) else part)])


def read_short_form(values: Signal) -> tuple[Solution, Signal, Signal, Signal, Signal]:
    """The first five parts of a state. The covariance is a full matrix, whose velocity error is the true velocity's."""
    *motion, scale_factor, triangle, accel, gyro, time = np.split(values, np.cumsum([3, 3, 4, 3, 3, 1, 136, 3, 3]))
    solution = Solution._make([*motion, np.hstack([scale_factor, np.zeros(3)])])
    return solution, unpack(triangle), accel, gyro, time[0]


def with_clock_at_zero(values: Signal, layout: State) -> Signal:
    """A state that was taken during a run, with its times moved back so that it goes on from t = 0."""
    clock = len(flat(layout[: State._fields.index("time")]))
    is_time, in_monitor = [np.zeros(clock), 1.0], [name == "time" for name in Monitor._fields]
    is_time += [np.repeat(in_monitor, len(each.time)) for each in layout.monitors.values()]
    if isinstance(layout.trail, Trail):
        is_time += [np.ones(layout.trail.times.size), np.zeros(layout.trail.positions.size)]
    return values - np.hstack(is_time) * np.maximum(values[clock], 0.0)
