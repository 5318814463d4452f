"""Fewer points that draw the same line."""

import numpy as np

LARGEST_DRAWN = 1e300
"""The last values of a run that diverged would overflow the scaling of the axes."""
_BEAT_REACH = 3
_SLOTS = 2000  # More than a panel has columns of pixels.


def extremes(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The indices of the first, last, lowest and highest sample in each slot, so that spikes survive.

    Gaps survive too, as a slot that begins or ends with NaN keeps it. `starts` rises strictly from 0.
    """
    ends = np.append(starts[1:], len(values))
    is_kept = np.zeros(len(values), dtype=bool)
    is_kept[starts] = is_kept[ends - 1] = True
    finite = np.where(np.isfinite(values), values, np.nan)
    for extreme in (np.fmin, np.fmax):
        found = np.flatnonzero(finite == np.repeat(extreme.reduceat(finite, starts), ends - starts))
        if found.size:
            is_kept[found.take(np.searchsorted(found, starts), mode="clip")] = True
    return np.flatnonzero(is_kept)


def points_to_draw(time: np.ndarray, values: np.ndarray, slots: int = _SLOTS) -> np.ndarray:
    """The indices of the extremes in equal slots of time."""
    if len(time) <= 4 * slots:
        return np.arange(len(time))
    starts = np.searchsorted(time, np.linspace(time[0], time[-1], slots, endpoint=False))
    return extremes(values, starts[np.diff(starts, prepend=-1) > 0])


def as_drawn(time: np.ndarray, values: np.ndarray, held: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The corners of the line, with stairs if it is held, and which of them stand between two gaps and need a dot."""
    values = np.where(np.abs(values) < LARGEST_DRAWN, values, np.nan)
    if held:
        time, values = np.repeat(time, 2)[1:], np.repeat(values, 2)[:-1]
    around = np.concatenate([[False], np.isfinite(values), [False]])
    return time, values, around[1:-1] & ~around[:-2] & ~around[2:]


def column_extents(x: np.ndarray, y: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest `y` of a line in each column of pixels from 0 to `count`, or NaN where it has a gap.

    A swing of a few pixels' period beats against the columns, so where the line turns that often, its notches are
    filled (a morphological closing). Spikes and edges stay as they are.
    """
    edges = np.interp(np.arange(count + 1), x, y, left=np.nan, right=np.nan)
    columns = np.floor(x)
    is_inside = (columns >= 0) & (columns < count)
    moves = np.flatnonzero(np.abs(np.diff(y)) > 0)
    turns = x[moves[1:][np.diff(y[moves + 1] > y[moves])]]
    around = np.arange(count) + np.array([[-2], [2]]) * (_BEAT_REACH + 1)
    is_dense = np.diff(np.searchsorted(turns, around), axis=0)[0] > 4
    extents = []
    for sign in (-1, 1):
        reach = np.fmax(sign * edges[:-1], sign * edges[1:])
        np.fmax.at(reach, columns[is_inside].astype(int), sign * y[is_inside])
        closed = np.pad(reach, 2 * _BEAT_REACH, mode="edge")
        for extreme in (np.fmax, np.fmin):
            closed = extreme.reduce(
                [closed[start : len(closed) - 2 * _BEAT_REACH + start] for start in range(2 * _BEAT_REACH + 1)]
            )
        extents.append(sign * np.where(is_dense & ~np.isnan(reach), closed, reach))
    return extents[0], extents[1]
