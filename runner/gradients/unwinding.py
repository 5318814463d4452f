"""The way back from one tick to the one before, through the steps of the solver `auto`.

Each step is differentiated with its length held fixed. The solver chose that length for the state, which may be at rest
where its slopes are not. So the method's error estimate is differentiated too, and a step that fails on it is halved.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, Table, each, when, while_
from ..ir.nodes import Node
from ..ir.tracing import traced
from ..model.history import POINTS
from ..solvers.flow import SHARE_OF_PEAK
from .crossings import Crossings
from .flow_adjoint import FlowAdjoint
from .step_stack import Kind
from .steps import Method, explicit_step, implicit_step, scalar

_SHARE_OF_GREATEST = 1e-6
"""No slope is held to the tolerance of a size below this share of the greatest of its kind. It may be mere rounding."""
_ROUNDING, _NOISY_HALVINGS = 1e-14, 20
_MOST_CORRECTION = 10
_SHORTEST = 1e-13
_STIFF_HALVINGS, MOST_HALVINGS = 200, 200_000
"""Within one tick: after so many the halves are implicit, and after so many the gradient is refused."""


class Unwinding:
    def __init__(self, adjoint: FlowAdjoint) -> None:
        self.adjoint, self.flow, self.stack, self.row = adjoint, adjoint.flow, adjoint.stack, adjoint.stack.row
        self._crossings = Crossings(adjoint)
        self._groups = [
            (Array(size, key=("adjoint", "peak", name)), Array(size), Array(size))
            for name, size in (("state", len(adjoint.state)), ("captured", len(adjoint.captured)))
        ]
        """The greatest slopes so far, and those of the present step with their errors."""
        self.gave_up = Scalar(key=("adjoint", "gave up"))
        """One more than the tick in which the adjoint could not meet the tolerance."""
        self._halvings, self._only_moves, self._is_accepted = Scalar(), Scalar(dtype=bool), Scalar(dtype=bool)
        self._reached, self._in_time = Array(len(self.flow.moving)), Scalar()
        self._correct = Subroutine(self._keep_time_shift)
        self._explicit = Subroutine(partial(self._try, explicit_step))
        self._implicit = Subroutine(partial(self._try, implicit_step), is_deferred=True)
        self._step, self._latch = Subroutine(self._either_step), Subroutine(self._crossings.latch)
        self._unwind = Subroutine(self._work_off)

    def _try(self, method: Method) -> None:
        """Find where the row's step leads and, if its adjoint is accurate enough, take that."""
        adjoint, row, moving = self.adjoint, self.row, self.flow.moving
        at, weights = adjoint.point(row.start), adjoint.state.items
        at = at._replace(stage=Node("copy", (at.stage,)))  # so that the slope in it leaves the length as it is
        moved, errors = method(self.flow, at, row.end.value - row.start.value)
        slopes = adjoint.slopes(at, zip(self.flow.moved(at, at.stage, moved).state, weights, strict=True))
        wrong = adjoint.slopes(at, zip(errors, (weights[index] for index in moving), strict=True))
        self._reached.assign(traced(moved))
        self._in_time.value = slopes.stage
        for (_, found, error), values, wrongs in zip(self._groups, slopes, wrong, strict=False):
            found.assign(values)
            error.assign(wrongs)
        places = {read: (Scalar(), Scalar()) for read in slopes.reads}
        for read, (place, slope) in places.items():
            place.value, slope.value = scalar(read.args[0]) + read.data[1], scalar(slopes.reads[read])

        def take() -> None:
            self._judge()
            with when(self._is_accepted.value):
                self._correct()
                for i in each(len(adjoint.state)):
                    adjoint.state[i] = self._groups[0][1][i]
                for i in each(len(adjoint.captured)):
                    adjoint.captured[i] += self._groups[1][1][i]
                for read, (place, slope) in places.items():
                    adjoint.rings[read.data[0]][place.value] += slope.value

        Subroutine(take)()

    def _keep_time_shift(self) -> None:
        """A shift along the trajectory stays one, so the adjoint's product with the slopes must carry over the step.

        In a fast transient that product is a small difference of large terms, which the tolerance alone would lose.
        The adjoint is moved to restore it, where that takes no more than the step's own error.
        """
        flow, row, found = self.flow, self.row, self._groups[0][1]
        start, time = self.adjoint.point(row.start), flow.system.model.time
        end = flow.moved(start, row.end.items[0], row.moved.items)
        later, earlier = (traced(each.items)[flow.moving] for each in (self.adjoint.state, found))
        terms = earlier * traced(flow.slopes(start))
        defect = np.sum(later * traced(flow.slopes(end))) - np.sum(terms) - self._in_time.value / time.step
        shares = terms * (defect / np.sum(terms * terms))
        is_small = np.all(abs(shares) <= _MOST_CORRECTION * time.tolerance)
        for index, slope, share in zip(flow.moving, earlier, shares, strict=True):
            found[index] = np.where(is_small, slope + slope * share, slope)

    def _noise_in_captured(self) -> Callable[[Any], Any]:
        """What the state's rounding makes of each slope, once halving has proved not to help.

        The slope in a lag's time constant is nothing but that while the lag is at rest, and no step is short enough.
        """
        adjoint, effect, places = self.adjoint, Scalar(), Table(self.adjoint.active)
        effect.value = 0.0
        with when(self._halvings.value > _NOISY_HALVINGS):
            for i in each(len(adjoint.state)):
                effect.value += np.fmax(abs(adjoint.state[i] * self.row.state[i]), 0.0)

        def noise(i: Any) -> Any:
            size = abs(adjoint.given[places[i]])
            return _ROUNDING * effect.value / np.where(size == 0, 1.0, size)

        return noise

    def _judge(self) -> None:
        greatest, tolerance, fails = Scalar(), self.flow.system.model.time.tolerance, Scalar(dtype=bool)
        fails.value = False
        for i in each(len(self.adjoint.state)):
            self._groups[0][0][i] = np.fmax(self._groups[0][0][i], abs(self.adjoint.state[i]))
        noises = (lambda _: _ROUNDING * greatest.value), self._noise_in_captured()
        for (peak, found, error), share, noise in zip(self._groups, (SHARE_OF_PEAK, 1.0), noises, strict=True):
            greatest.value = 0.0
            for i in each(len(peak)):
                greatest.value = np.fmax(greatest.value, np.fmax(peak[i], abs(found[i])))
            for i in each(len(peak)):
                size = np.fmax(np.fmax(abs(found[i]), share * peak[i]), _SHARE_OF_GREATEST * greatest.value)
                fails.value |= abs(error[i]) > np.fmax(tolerance * size, noise(i))
        is_shortest = self.row.end.value - self.row.start.value < _SHORTEST
        self._is_accepted.value = (~fails.value | is_shortest | (self.gave_up.value != 0)) & ~self._only_moves.value
        with when(self._is_accepted.value):
            peak, found, _ = self._groups[1]
            for i in each(len(peak)):
                peak[i] = np.fmax(peak[i], abs(found[i]))

    def _either_step(self) -> None:
        self._is_accepted.value = True
        if self.flow.moving:
            with when(self.row.is_implicit.value != 0):
                self._implicit()
            with when(self.row.is_implicit.value == 0):
                self._explicit()

    def _push_and_pass(self, end: Any) -> None:
        """Push the row's step as far as some stage, and let the row start there."""
        row = self.row
        row.end.value, self._only_moves.value = end, True
        self._step()
        row.moved.assign(self._reached)
        self.adjoint.push(Kind.STEP)
        row.start.value = row.end.value
        self._take_moved()

    def _take_moved(self) -> None:
        for place, index in enumerate(self.flow.moving):
            self.row.state[index] = self.row.moved[place]

    def _undo_step(self) -> None:
        row, end, moved = self.row, Scalar(), Array(len(self.row.moved))
        self._only_moves.value = False
        with when(row.end.value > row.start.value):
            self._step()
            with when(~self._is_accepted.value):
                self._halvings.value += 1
                row.is_implicit.value = (row.is_implicit.value != 0) | (self._halvings.value > _STIFF_HALVINGS)
                with when(self._halvings.value > MOST_HALVINGS):
                    self.gave_up.value = row.tick.value + 1
                end.value = row.end.value
                moved.assign(row.moved)
                self._push_and_pass((row.start.value + row.end.value) / 2)
                row.end.value = end.value
                row.moved.assign(moved)
                self.adjoint.push(Kind.STEP)

    def _unpack(self) -> None:
        """A logged step becomes the step itself, and all that happens at its end."""
        if any(history.pieces.ring.cells in self.adjoint.rings for history in self.flow.hybrid.histories):
            self._push_with_samples()
        else:
            self.adjoint.push(Kind.STEP)
        self._take_moved()
        self._crossings.push_ending()

    def _push_with_samples(self) -> None:
        row, start, end, moved = self.row, Scalar(), Scalar(), Array(len(self.row.moved))
        start.value, end.value = row.start.value, row.end.value
        moved.assign(row.moved)
        for point in each(POINTS, most_unrolled=0):
            with when(point > 0):
                self._push_and_pass(end.value - (end.value - start.value) * (1 - point / (POINTS - 1)))
            row.end.value = point  # a sample has no length
            self.adjoint.push(Kind.SAMPLE)
        row.end.value = end.value
        row.moved.assign(moved)

    def _undo_sample(self) -> None:
        """A history's row holds the forward differences of the samples. The first sample is the last to be undone."""
        row, at, weights = self.row, self.adjoint.point(self.row.start), []
        shares = np.array([np.diff(np.eye(POINTS), order, axis=0)[0] for order in range(POINTS)])
        is_own = traced([(row.end.value == point).items[0] for point in range(POINTS)]) != 0
        share = [np.sum(np.where(is_own, each, 0.0)) for each in shares]
        for history in self.flow.hybrid.histories:
            ring, width = self.adjoint.rings.get(history.pieces.ring.cells), len(history.source)
            if ring is None:
                weights += [scalar(0.0)] * width
                continue
            for k in range(width):
                places = [history.pieces.start_of(row.number.value) + (2 + n * width + k) for n in range(POINTS)]
                weights.append(sum(part * ring[place] for place, part in zip(places, share, strict=True)))
                for place in places:
                    ring[place] = np.where(row.end.value == 0, 0.0, ring[place])
        delayed = self.flow.guards(at).delayed
        self.adjoint.pull_back(at, [(value, weight.items[0]) for value, weight in zip(delayed, weights, strict=True)])

    def _work_off(self) -> None:
        flow, crossings, kind = self.flow, self._crossings, Scalar()
        handlers = {Kind.LOGGED: self._unpack, Kind.STEP: self._undo_step}
        if any(flow.is_jump):
            handlers |= {Kind.CROSSING: crossings.undo_crossing, Kind.LEAVING: crossings.undo_leaving}
        if flow.hybrid.has_projection:
            handlers[Kind.PROJECTION] = crossings.undo_projection
        if flow.system.events:
            handlers[Kind.RESET] = crossings.undo_reset
        if flow.hybrid.histories:
            handlers[Kind.SAMPLE] = self._undo_sample
        for _ in while_(lambda: self.stack.has_work_of(self.row.tick.value)):
            self.stack.pop()
            kind.value = self.row.kind.value
            for number, handle in handlers.items():
                with when(kind.value == float(number)):
                    Subroutine(handle)()

    def through_tick(self, tick: Any, start: Any, guesses: Any, moved: Any) -> None:
        """If the solver has logged no step, the tick took a single one that led from `start` to `moved`."""
        row = self.row

        def begin(end: float) -> None:
            row.tick.value, row.start.value, row.end.value, row.is_implicit.value = tick, 0.0, 0.0, 0.0
            row.state.assign(start)
            row.guesses.assign(guesses)
            self._latch()
            row.end.value = end

        row.tick.value, self._halvings.value = tick, 0.0
        self.adjoint.captured.clear()
        with when(~self.stack.has_work_of(tick)):
            begin(1.0)
            row.moved.assign(moved)
            self.adjoint.push(Kind.LOGGED)
        self._unwind()
        if self.flow.system.events:
            begin(0.0)
            self._crossings.push_events()
            self._unwind()
