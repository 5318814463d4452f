"""Firing events, and bringing to rest those that pile up, as a bouncing ball's do (Zeno behaviour).

While an event rests, the states that it sets stand still. It rests for as long as it would fire again at once.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, each, when, while_
from .flow import Flow

_MOST_AT_ONCE = 100
LOOK_AHEAD = 1e-3
"""By how much of a tick to look ahead, to tell whether an event would fire at once."""


class Events:
    def __init__(self, flow: Flow, next_step: Scalar, give_up: Callable[[Any], None]) -> None:
        """`give_up` takes the number of an event that cannot be brought to rest."""
        self.flow, self._next_step, self._give_up, system = flow, next_step, give_up, flow.hybrid.system
        places = {system.state[index]: place for place, index in enumerate(flow.hybrid.moving)}
        self._changed = [[places[node] for node in each.changes if node in places] for _, each in system.events]
        self.count = len(system.events)
        self._can_rest = Array(self.count, np.array([bool(each) for each in self._changed]))
        self._is_balanced, self._is_new = Array(self.count, dtype=bool), Array(self.count, dtype=bool)
        self.fired, self._last_time = flow.keep("events", self.count), flow.keep("event time", self.count, -np.inf)
        self.is_released, self._ahead = Array(self.count, dtype=bool), Array(flow.count)
        self.is_any_resting, self.is_any_released = flow.keep("any resting", dtype=bool), Scalar(dtype=bool)
        self.look_ahead = Subroutine(self._look_ahead)

    def _condition(self, event: Any) -> Any:
        state = self.flow.handover.state
        return state[len(state) - self.count + event]

    def _apply_reset(self, stage: Any, point: Array) -> Any:
        return self.flow.call(self.flow.hybrid.reset, stage, point, is_latching=True)

    def _reset(self) -> None:
        self.flow.set_state(self._apply_reset(self.flow.stage.value, self.flow.x), self.flow.x)

    def fire(self) -> None:
        """Until none fires, as one event may cause another."""
        flow, held, rounds, goes_on = self.flow, Array(self.count, dtype=bool), Scalar(), Scalar(dtype=bool)
        now, rounds.value, goes_on.value = flow.tick + flow.stage.value, 0.0, True
        for _ in while_(lambda: goes_on.value & (rounds.value <= _MOST_AT_ONCE)):
            for e in each(self.count):
                held[e] = self._condition(e) != 0
            Subroutine(self._reset)()
            rounds.value, goes_on.value = rounds.value + 1, False
            for e in each(self.count):
                with when((self._condition(e) > 0) & ~held[e]):
                    interval = now - self._last_time[e]
                    is_new_sample = (flow.stage.value == 0) & (interval >= flow.instant)  # such as a floor that jumps
                    with when(flow.is_resting[e] & ~is_new_sample | (rounds.value > _MOST_AT_ONCE)):
                        self._give_up(e)
                    flow.is_resting[e] = self._is_new[e] = (interval < flow.instant) & (self._can_rest[e] != 0)
                    self.is_any_resting.value |= flow.is_resting[e]
                    # The next may come as soon again, and must not be lost in a long step.
                    self._next_step.value = np.minimum(self._next_step.value, np.maximum(1.1 * interval, flow.instant))
                    self._last_time[e], self.fired[e], goes_on.value = now, self.fired[e] + 1, True

    def _look_ahead(self) -> None:
        """From the flow's point, by the midpoint rule, with nothing at rest.

        The half way point counts too: a force that is about to turn still fires an event that watches the speed.
        """
        flow, seconds = self.flow, LOOK_AHEAD * self.flow.time.step
        start, flow.ignores_rest.value = flow.at.value, True
        self._ahead.assign(flow.point)
        self.is_released.assign(flow.is_resting)
        for half in each(1, 3, most_unrolled=0):
            flow.find_slopes()
            flow.at.value = start + half * (LOOK_AHEAD / 2)
            for i in each(flow.count):
                flow.point[i] = self._ahead[i] + half * (seconds / 2) * flow.slope[i]
            after = self._apply_reset(flow.at.value, flow.point)
            self.is_released.assign([(after[e - self.count] == 0) & self.is_released[e] for e in range(self.count)])
            self._is_balanced.assign([self._balances(changed, after) for changed in self._changed])
        flow.ignores_rest.value, self.is_any_released.value = False, False
        for e in each(self.count):
            self.is_any_released.value |= self.is_released[e]

    def _balances(self, changed: list[int], after: Any) -> Any:
        """Whether an event takes back the drift of each state that it sets, as a bounce does.

        A state is put back where it was, or else rebounds, by the same share as the others and at most all of it.
        Only then do they stand still as it piles up. Two carts that push each other move on.
        """
        flow, is_balanced, least, most = self.flow, True, np.inf, 0.0
        for i in changed:
            drift, jump = flow.point[i] - self._ahead[i], after[flow.hybrid.moving[i]] - flow.point[i]
            slack = 1e-3 * flow.time.tolerance * flow.peak[i]
            is_balanced &= abs(jump + 1.5 * drift) <= 0.7 * abs(drift) + slack
            rebounds = abs(jump + drift) > 1e-3 * abs(drift) + slack
            least = np.where(rebounds, np.minimum(least, -jump / drift), least)
            most = np.where(rebounds, np.maximum(most, -jump / drift), most)
        return is_balanced & (most - least < 0.02)

    def release(self) -> None:
        flow = self.flow
        with when(self.is_any_resting.value):
            flow.at.value = flow.stage.value
            flow.point.assign(flow.x)
            self.look_ahead()
            self.is_any_resting.value = False
            for e in each(self.count):
                flow.is_resting[e] &= ~self.is_released[e]
                with when(flow.is_resting[e] & self._is_new[e] & ~self._is_balanced[e]):
                    self._give_up(e)
                self._is_new[e] = False
                self.is_any_resting.value |= flow.is_resting[e]
