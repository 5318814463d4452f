"""What the solver `auto` counts of its work, and when it gives up. `running/solver_report.py` puts that into words."""

from enum import IntEnum
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, each, when
from ..model.status import FAILED
from .flow import Flow

_STALL_TICKS, _MOST_STALLS = 1e-4, 2000
"""A run fails if within so many ticks it meets so many crossings, or steps that cannot be shortened."""
MOST_STEPS = 20_000_000
"""In one tick. A run that keeps up this pace for a tenth of them is not waited for."""


class Failure(IntEnum):
    """Why the solver gave up, other than on a state that is not finite."""

    TOLERANCE = 1
    CHATTER = 2
    EVENTS = 3
    HISTORY = 4
    STEPS = 5


class Diagnostics:
    def __init__(self, flow: Flow, is_pending: Scalar, worst: Scalar) -> None:
        """`is_pending` holds until the tick is done, and `worst` is where the last step's error was greatest."""
        self._flow, self._is_pending, self._worst = flow, is_pending, worst
        self._failure, self._culprit, self._failed_at = map(flow.keep, ("failure", "culprit", "failed at"))
        self._counts = {name: flow.keep(name) for name in ("ticks", "steps", "rejected", "stiff ticks")}
        self._limiting, self._crossed = flow.keep("limiting", flow.controlled), flow.keep("crossings", len(flow.mode))
        self._stalls, self._stalled_at = Scalar(), Scalar()
        self.tries = Scalar()
        """In this tick."""

    def give_up(self, failure: Failure | None, culprit: Any = 0) -> None:
        with when(self._is_pending.value):
            self._failure.value, self._culprit.value = float(failure or 0), culprit
            self._failed_at.value = self._flow.tick + self._flow.stage.value
            self._is_pending.value, Array.on(FAILED)[0] = False, 1.0

    def note_tick(self) -> None:
        self._counts["ticks"].value += 1
        self.tries.value = self._stalls.value = self._stalled_at.value = 0.0

    def note_try(self, is_accepted: Any, is_limited: Any) -> None:
        """A step `is_limited` if its error keeps the next one shorter than a tick."""
        self.tries.value += 1
        self._counts["rejected"].value += ~is_accepted
        if self._flow.controlled:
            self._limiting[self._worst.value] += is_limited

    def check_pace(self) -> None:
        with when(self.tries.value > MOST_STEPS * np.maximum(self._flow.stage.value, 0.1)):
            self.give_up(Failure.STEPS, self._worst.value)

    def note_step(self, ticks: Any, is_implicit: Any) -> None:
        self._counts["steps"].value += 1
        self._counts["stiff ticks"].value += np.where(is_implicit, ticks, 0.0)

    def note_stall(self, crossed: Array, is_forced: Any) -> None:
        """A step has ended at a crossing, or could not be shortened."""
        flow, last_crossed = self._flow, Scalar()
        for j in each(len(flow.mode)):
            has_crossed = crossed[j] & ~is_forced
            self._crossed[j] += has_crossed
            last_crossed.value = np.where(has_crossed, j, last_crossed.value)
        has_moved_on = flow.stage.value - self._stalled_at.value > _STALL_TICKS
        self._stalled_at.value = np.where(has_moved_on, flow.stage.value, self._stalled_at.value)
        self._stalls.value = np.where(has_moved_on, 0.0, self._stalls.value) + 1
        with when(self._stalls.value > _MOST_STALLS + 20 * len(flow.mode)):
            with when(is_forced):
                self.give_up(Failure.TOLERANCE, self._worst.value)
            self.give_up(Failure.CHATTER, last_crossed.value)
