"""Fewer points that draw the same line."""

from itertools import pairwise

import numpy as np

_SLOTS = 2000  # More than a panel has columns of pixels.


def points_to_draw(time: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The indices of the first, last, lowest and highest sample in each slot of time, so that spikes survive.

    Gaps survive too, as a slot that begins or ends with NaN keeps it.
    """
    if len(time) <= 4 * _SLOTS:
        return np.arange(len(time))
    starts = np.searchsorted(time, np.linspace(time[0], time[-1], _SLOTS, endpoint=False))
    kept = []
    for start, end in pairwise(np.unique(np.append(starts, len(time))).tolist()):
        slot = values[start:end]
        lowest, highest = slot.argmin(), slot.argmax()
        kept += [start, end - 1, start + lowest, start + highest]  # Both find a NaN first, if there is one.
        if not (np.isfinite(slot[lowest]) and np.isfinite(slot[highest])):
            finite = np.flatnonzero(np.isfinite(slot))
            if finite.size:
                kept += [start + finite[slot[finite].argmin()], start + finite[slot[finite].argmax()]]
    return np.unique(kept)
