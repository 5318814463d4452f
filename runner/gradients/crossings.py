"""What happens to the state at the end of a step, and the jump that this makes in the adjoint.

A crossing at which the margin g falls through zero comes earlier or later by -dg / g'. The state then follows the
equations of one side, and not those of the other, for that long. Switches that are crossed together are taken in turn.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, Table, each, when, while_
from ..ir.derivatives import forward
from ..ir.nodes import Value
from ..ir.tracing import traced
from .flow_adjoint import FlowAdjoint
from .locked_flow import Point
from .step_stack import Kind
from .steps import scalar

_MOST_ROUNDS = 100
_CANCELLED = 1e-11
"""A sum that is this small beside its terms is zero: the equations were the same on both sides."""


class Crossings:
    """All of it works on the stack's row, at the stage `end`."""

    def __init__(self, adjoint: FlowAdjoint) -> None:
        self.adjoint, self.flow, self.row = adjoint, adjoint.flow, adjoint.stack.row
        count = self.flow.switches
        self._crossed, self._latched, self._waiting = Array(count, dtype=bool), Array(count), Array(count, dtype=bool)
        self._lateness, self._terms = Scalar(), Scalar()
        """The slope of the reported value in the time of the crossing, and the size of that sum's terms."""
        self._look, self._fire = Subroutine(self._look_at_guards), Subroutine(self._fire_events)

    def _point(self) -> Point:
        return self.adjoint.point(self.row.end)

    def _look_at_guards(self) -> None:
        guards = self.flow.guards(self._point())
        self._crossed.assign(traced(guards.crossed))
        self._latched.assign(traced(guards.latched))

    def latch(self) -> None:
        """Give each switch the mode that it now has."""
        self.row.modes.assign(traced(self.flow.guards(self._point(), is_latching=True).latched))

    def _follow(self) -> None:
        """Latch the switches, but for those that wait for their turn."""
        goes_on, rounds = Scalar(dtype=bool), Scalar()
        goes_on.value, rounds.value = True, 0.0
        for _ in while_(lambda: goes_on.value & (rounds.value < _MOST_ROUNDS)):
            self._look()
            goes_on.value, rounds.value = False, rounds.value + 1
            for j in each(self.flow.switches):
                changes = self._crossed[j] & ~self._waiting[j]
                self.row.modes[j] = np.where(changes, self._latched[j], self.row.modes[j])
                goes_on.value |= changes

    def _fire_events(self) -> None:
        state, events = self.row.state, len(self.flow.system.events)
        goes_on, rounds = Scalar(dtype=bool), Scalar()
        goes_on.value, rounds.value = True, 0.0
        for _ in while_(lambda: goes_on.value & (rounds.value < _MOST_ROUNDS)):
            self._follow()
            goes_on.value, rounds.value = False, rounds.value + 1
            if events:
                after = traced(self.flow.reset(self._point()))
                goes_on.value = np.any(after[-events:] != traced(state.items[-events:]))
                with when(goes_on.value | bool(self.flow.system.lasting_events)):
                    self.adjoint.push(Kind.RESET)
                    state.assign(after)

    def push_events(self) -> None:
        """Those that a tick's own samples set off."""
        self._waiting.clear()
        self._fire()

    def push_ending(self) -> None:
        """All that follows a step whose end is the row's state."""
        flow, row, goes_on = self.flow, self.row, Scalar(dtype=bool)
        self._look()
        for j in each(flow.switches):
            self._waiting[j] = self._crossed[j] & (Table(flow.is_jump)[j] != 0)
        goes_on.value = True
        for _ in while_(lambda: goes_on.value):
            row.number.value = -1.0
            for j in each(flow.switches):
                is_next = self._waiting[j] & (row.number.value < 0)
                row.number.value, self._waiting[j] = np.where(is_next, j, row.number.value), self._waiting[j] & ~is_next
            with when(row.number.value >= 0):
                self.adjoint.push(Kind.CROSSING)
            if flow.hybrid.has_projection:
                self.adjoint.push(Kind.PROJECTION)
                row.state.assign(traced(flow.projection(self._point())))
            if flow.switches or flow.system.events:
                self._fire()
            with when(row.number.value >= 0):
                self.adjoint.push(Kind.LEAVING)
            goes_on.value = False
            for j in each(flow.switches):
                self._waiting[j] &= self._crossed[j]
                goes_on.value |= self._waiting[j]

    def _rates(self, at: Point) -> Any:
        return traced(self.flow.slopes(at)) * self.flow.system.model.time.step

    def _along(self, rates: Any) -> tuple[Any, Any]:
        """How fast the reported value would change along some rates, and the size of that sum's terms."""
        weights = traced(self.adjoint.state.items)[self.flow.moving]
        terms = np.where(weights == 0, 0.0, weights * rates)
        return np.sum(terms), np.sum(abs(terms))

    def undo_leaving(self) -> None:
        change, self._terms.value = self._along(self._rates(self._point()))
        self._lateness.value = -change

    def _undo(self, function: Callable[[Point], list[Value]]) -> None:
        at = self._point()
        weighted = zip(function(at), self.adjoint.state.items, strict=True)
        self._lateness.value += self.adjoint.pull_back(at, weighted, replaces=True)

    def undo_reset(self) -> None:
        self._undo(self.flow.reset)

    def undo_projection(self) -> None:
        self._undo(self.flow.projection)

    def undo_crossing(self) -> None:
        at, flow = self._point(), self.flow
        rates, margins = self._rates(at), flow.guards(at).margins
        change, terms = self._along(rates)
        lateness = self._lateness.value + change
        margin: Any = scalar(0.0)
        for number in np.flatnonzero(flow.is_jump).tolist():
            margin = np.where(self.row.number.value == number, scalar(margins[number]), margin)
        motion = {at.state[index]: rate for index, rate in zip(flow.moving, rates.items, strict=True)}
        speed = scalar(*forward(margin.items, motion | {at.stage: 1.0}))
        weight: Any = np.where(abs(lateness) <= _CANCELLED * (self._terms.value + terms), 0.0, -lateness / speed)
        self.adjoint.pull_back(at, [(margin.items[0], weight.items[0])])
