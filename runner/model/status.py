"""How a kernel tells Python that it has returned before doing all its ticks."""

from ..ir.nodes import VARIES, Cells

PAUSED = 1
"""A tick's outputs have been computed, and no state has changed: a run is watched, or a block stops it."""
HALTED = 2
"""A tick is done, and a buffer is full or a run has failed."""
PYTHON_FAILED = 3
BUSY = 4
"""The solver is part way from one tick to the next."""
MISSING = 5
"""It is part way, and needs a deferred procedure, whose number is added to this."""

WATCHING = Cells("watching", flags=VARIES)
"""Set to compute a tick's outputs, leave the watched ones in memory, and return without changing any state."""
ALIVE = Cells("alive", fill=1.0)
"""Cleared for a run that has ended while others in the same call go on."""
FAILED = Cells("failed")
