"""A recording as a signal: indexed reads from a table, so that no step takes longer for a longer log."""

import numpy as np

from ...blocks import Playback, Track
from ...blocks.block import TICK_TOLERANCE
from ..ir.tracing import Traced, elements
from ..ir.tracing.functions import table_reader
from .clocks import Rate, first_ticks_from
from .memory import TICK, Counters, now


def played(block: Playback, track: Track, rate: Rate, step: float, counters: Counters) -> Traced:
    first = np.broadcast_to(np.asarray(block.initial_output(), dtype=float), track.values.shape[1:])
    if not block.is_continuous():
        ticks = first_ticks_from(track.times, step)
        is_last = np.append(np.diff(ticks) > 0, True)  # of the rows that fall to one tick
        rows = np.concatenate([[first], track.values if is_last.all() else track.values[is_last]])
        return Traced(table_reader(rows)(counters.so_far(rate)), first.shape)
    # A row's time within the tolerance of a tick is that tick, so the row is met exactly and no gap leaks in.
    ticks = track.times / step
    ticks = np.where(np.abs(ticks - np.rint(ticks)) < TICK_TOLERANCE, np.rint(ticks), ticks)
    tick, columns = Traced([now()], ()), track.values.reshape(len(ticks), -1).T
    values = Traced(elements([np.interp(tick, ticks, column) for column in columns])[0], first.shape)
    return Traced(*elements(np.where(Traced([TICK], ()) >= ticks[0], values, first)))
