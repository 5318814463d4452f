"""Blocks that end a run. In a study they end only their own run."""

import numpy as np

from ..block import Block
from ..ports import Signal
from .nonlinear import Limited


class Stop(Block):
    """Ends the run at the first tick where any component of in is not zero. NaN does not end it.

    The report then holds the values at that tick, so a `Clock` tells when it was.
    """

    def stop(self, u: Signal) -> Signal:
        return abs(u) > 0


class _Check(Block):
    message: str | None = None
    """What the failure says, beside the block and the time."""
    allow_nan: bool = False
    """Let NaN, which is no measurement, pass."""

    def fails(self, u: Signal, holds: Signal) -> Signal:
        return np.where(np.isnan(u), not self.allow_nan, ~holds)


class Assertion(_Check):
    """Fails the run at the first tick where any component of in is zero or NaN."""

    def stop(self, u: Signal) -> Signal:
        return self.fails(u, u != 0)

    def stop_failure(self) -> str:
        return self.message or "the assertion failed"


class CheckRange(_Check, Limited):
    """Fails the run at the first tick where any component of in is below `lower`, above `upper` or NaN."""

    def stop(self, u: Signal) -> Signal:
        return self.fails(u, u == self.limit(u))

    def stop_failure(self) -> str:
        return self.message or "its input left its range"
