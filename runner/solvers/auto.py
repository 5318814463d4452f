"""The solver `auto`: the steps from one tick to the next, where one RK4 step will not do.

It is a loop that can be left after any step and entered again, since all that it knows is in memory. That is how a slow
run shows progress, and how the implicit method is compiled only once a run needs it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, Table, each, leave_if, when, while_
from ..ir.nodes import ALWAYS, store
from ..ir.simplify import apply
from ..ir.tracing import traced
from ..model.hybrid import HybridSystem
from ..model.status import ALIVE, BUSY, FAILED, HALTED
from ..model.system import System
from .accuracy import Accuracy
from .crossings import Crossings
from .delays import Delays
from .diagnostics import Diagnostics, Failure
from .dormand_prince import explicit_step
from .events import LOOK_AHEAD, Events
from .flow import SHARE_OF_PEAK, SMALLEST, Flow
from .handover import Advance
from .rosenbrock import implicit_step
from .screen import MOST_TURN, screened_step
from .sliding import Sliding
from .step_control import StepControl

_MOST_SCREENED = 8_000
"""Equations of more nodes are not written into the tick four times over, and every step is taken here."""
_WORK_A_CALL = 50_000_000
"""In nodes computed, before Python gets a turn."""
_MOST_RETAKES = 30
"""A crossing that so many retaken steps have stopped short of lies within rounding, and none will get to it."""
_MEASURE_NOISE = 100
"""A tick that takes so many tries may be chasing rounding errors."""
_OVERFLOWING = 1e290

StepObserver = Callable[[Flow, Any, Any], None]
"""Is shown each accepted step: the flow, which is still at its start, the stage of its end, and if it is implicit."""


class _Auto:
    def __init__(self, hybrid: HybridSystem, substeps: int, observer: StepObserver | None) -> None:
        self._observer = observer
        self.flow = flow = Flow(hybrid)
        self.hybrid = hybrid
        self.is_taken, self.is_fresh = Scalar(dtype=bool), Scalar(dtype=bool)
        self.is_pending = flow.keep("pending", dtype=bool)
        self.is_needed = flow.keep("needed", dtype=bool)
        """Whether the next tick must come here too, since the model is stiff, sliding or at rest."""
        self.control = StepControl(flow, substeps)
        self.next_step = self.control.next_step
        self._is_sliding, self._is_implicit = Scalar(dtype=bool), Scalar(dtype=bool)
        self._is_noise_due, self._born_at, self._next_stop = Scalar(dtype=bool), Scalar(), Scalar()
        self._retakes = Scalar()

        self.accuracy, self.crossings = Accuracy(flow), Crossings(flow)
        self.diagnostics = Diagnostics(flow, self.is_pending, self.accuracy.worst)
        self._give_up = self.diagnostics.give_up
        self.sliding = Sliding(flow, self.crossings) if hybrid.can_slide else None
        self.events = Events(flow, self.next_step, partial(self._give_up, Failure.EVENTS)) if hybrid.resting else None
        self.delays = Delays(flow, self.crossings) if hybrid.delayed else None
        self._first_phase = Array(len(flow.phase))
        self._observes = bool(hybrid.guards.results)
        self._implicit_step = Subroutine(partial(implicit_step, flow, self._observes), is_deferred=True)
        self._settle = Subroutine(self._settle_here)

    def _settle_here(self) -> None:
        """Fire the events and latch the switches at the present state, and note what is seen at a step's start."""
        flow = self.flow
        if self.events:
            self.events.fire()
        if self._observes:
            flow.at.value, flow.is_latching.value, self._is_sliding.value = flow.stage.value, True, False
            flow.point.assign(flow.x)
            flow.observe()
            flow.is_latching.value = False
            for j in each(len(flow.mode)):
                flow.mode[j], self.crossings.first_margin[j] = flow.latched[j], flow.margin[j]
                if self.sliding:
                    flow.gain[j] = np.where(flow.has_crossed[j], 0.0, flow.gain[j])
                    self._is_sliding.value |= flow.gain[j] != 0
            flow.note_layers()
            self._first_phase.assign(flow.phase)
            if self.delays:
                self.delays.begin()
        if self.events:
            self.events.release()
        self.accuracy.raise_peaks()

    def _begin(self) -> None:
        flow = self.flow
        flow.take_handed_over(flow.x)
        self._restore_guesses()
        self.control.begin()
        self.diagnostics.note_tick()
        self._is_noise_due.value = self.accuracy.is_noisy.value
        flow.stage.value, self._next_stop.value, self._retakes.value = 0.0, 1.0, 0.0
        self.is_fresh.value, self._born_at.value = False, -1.0
        self._settle()

    def _restore_guesses(self) -> None:
        for loop, guess in zip(self.hybrid.loops, self.flow.guesses, strict=True):
            guess.assign(Array.on(loop.guess))

    def integrate(self) -> None:
        flow, work = self.flow, Scalar(is_shared=True)
        with when(self.is_fresh.value & self.is_pending.value):
            self._begin()
        for _ in while_(lambda: self.is_pending.value):
            is_tired = work.value > _WORK_A_CALL
            work.value = np.where(is_tired, 0.0, work.value)
            leave_if(is_tired, BUSY)
            work.value += 7 * len(self.hybrid.derivative.body) + 50 * flow.count + 100
            self._try_a_step()
        with when(self.is_taken.value):
            for place, index in flow.each_moving():
                flow.handover.state[index] = flow.x[place]
            flow.handover.give_back()
            self.accuracy.set_weights()
            self.is_needed.value = self.control.is_stiff.value | self._is_sliding.value
            if self.events:
                self.is_needed.value |= self.events.is_any_resting.value
        leave_if(Array.on(FAILED)[0], HALTED)

    def _try_a_step(self) -> None:
        """Nothing is changed before the deferred procedures, as a call of one that is missing starts this again."""
        flow, stiffness = self.flow, Scalar()
        flow.step.value = self.control.step_towards(self._next_stop.value - flow.stage.value)
        self._restore_guesses()
        with when(self._is_noise_due.value):
            self.accuracy.measure_noise()
            self._is_noise_due.value = False
        if self.sliding:
            with when(self._is_sliding.value):
                self._drop_faded_layers(self.sliding)
        self._is_implicit.value = self.control.wants_implicit() | self._is_sliding.value
        if flow.count:
            flow.at.value = flow.stage.value
            flow.point.assign(flow.x)
            flow.find_slopes()
            flow.first_slope.assign(flow.slope)
            with when(self._is_implicit.value):
                self._implicit_step()
            with when(~self._is_implicit.value):
                explicit_step(flow, stiffness, self._observes)
        self.accuracy.measure_step()
        self.crossings.share.value, self.crossings.is_found.value = 1.0, False
        if self._observes:
            with when(self.accuracy.ratio.value <= 1):
                self._look_inside()
        is_accepted = self.accuracy.ratio.value <= 1
        self.control.learn(self.accuracy.ratio.value, self._is_implicit.value, stiffness.value)
        self._note_try(is_accepted)
        is_forced = ~is_accepted & (flow.step.value < 1e-15 * flow.stage.value + 1e-30)
        with when(is_forced):
            self._force()
        self.diagnostics.check_pace()
        with when((is_accepted | is_forced) & self.is_pending.value):
            self._accept(is_forced)

    def _drop_faded_layers(self, sliding: Sliding) -> None:
        sliding.has_any_faded.value = False
        sliding.measure_pulls()
        with when(sliding.has_any_faded.value):
            sliding.drop_faded_layers()
            self._settle()

    def _look_inside(self) -> None:
        """Find where the step must end, and put the flow's point there. That may show the step to be too long."""
        flow, accuracy, crossings = self.flow, self.accuracy, self.crossings
        if len(flow.mode):
            crossings.search()
        if self.delays:
            self.delays.sample(accuracy.note)
        else:
            with when(crossings.is_found.value | (crossings.probed.value != 1) | (not len(flow.mode))):
                crossings.probe(crossings.share.value)
        for p in each(len(flow.phase)):
            turn = abs(flow.phase[p] - self._first_phase[p]) / (MOST_TURN * crossings.share.value)
            accuracy.ratio.value = np.fmax(accuracy.ratio.value, turn**4)
        flow.x_new.assign(flow.point)
        if len(flow.mode):
            with when(crossings.is_found.value):
                self._stop_at_crossing()
        if self.events:
            with when(self.events.is_any_resting.value & (crossings.share.value * flow.step.value > 2 * LOOK_AHEAD)):
                self.events.look_ahead()
                accuracy.ratio.value = np.where(self.events.is_any_released.value, 10.0, accuracy.ratio.value)

    def _stop_at_crossing(self) -> None:
        """Take the step again, up to its crossing, where the error at its end says too little of its inside.

        That is so at the peak of a narrow pulse, and wherever an implicit step may have leapt over a fast transient.
        """
        flow, share, must_end_there = self.flow, self.crossings.share.value, Scalar(dtype=bool)
        is_peak = Table([switch.is_peak for switch in self.hybrid.switches.all])
        must_end_there.value = (
            self._is_implicit.value & (share < 0.99) & (share * flow.step.value > 4 * flow.resolution)
        )
        must_end_there.value &= flow.leniency.value == 0  # that leap is what the damping is for
        for j in each(len(flow.mode)) if is_peak.values.any() else ():
            must_end_there.value |= self.crossings.crossed[j] & (is_peak[j] != 0)
        self._retakes.value += 1
        must_end_there.value &= self._retakes.value <= _MOST_RETAKES
        with when(must_end_there.value & ((1 - share) * flow.step.value > 4 * flow.resolution)):
            self._next_stop.value, self.accuracy.ratio.value = flow.at.value, 1.001

    def _note_try(self, is_accepted: Any) -> None:
        self.diagnostics.note_try(is_accepted, (self.next_step.value < 1) & (self.accuracy.ratio.value > 0))
        tries = self.diagnostics.tries.value
        is_fiftieth = tries == 50 * np.floor(tries * 0.02 + 1e-9)
        self._is_noise_due.value = self.accuracy.is_noisy.value | (tries >= _MEASURE_NOISE) & is_fiftieth

    def _force(self) -> None:
        """The step cannot be shortened. One of Euler's may still get past a point where the equations have no value."""
        flow = self.flow
        seconds, is_newborn = flow.step.value * flow.time.step, flow.stage.value - self._born_at.value < 1e-9
        self.next_step.value = 8 * flow.step.value
        self.crossings.share.value, self.crossings.is_found.value = 1.0, False
        for i in each(flow.count):
            change = seconds * flow.first_slope[i]
            flow.x_new[i] = flow.x[i] + change
            is_large = np.isfinite(change) & (abs(change) > flow.time.tolerance * flow.peak[i])
            with when(is_large & ~is_newborn & (flow.peak[i] > SMALLEST / SHARE_OF_PEAK)):
                self._give_up(Failure.TOLERANCE, i)
        if self.delays:
            self.delays.hold()

    def _accept(self, is_forced: Any) -> None:
        flow, crossings, hybrid = self.flow, self.crossings, self.hybrid
        if self.delays:
            self.delays.record(partial(self._give_up, Failure.HISTORY))
        length = crossings.share.value * flow.step.value
        stage = flow.stage.value + length
        stage = np.where(1 - stage < np.minimum(flow.resolution, length), 1.0, stage)
        if self._observer:
            self._observer(flow, stage, self._is_implicit.value)
        flow.stage.value = stage
        self._next_stop.value = np.where(self._next_stop.value - stage < flow.resolution, 1.0, self._next_stop.value)
        self.diagnostics.note_step(length, self._is_implicit.value)
        is_finite = Scalar(dtype=bool)
        is_finite.value = True
        for i in each(flow.count):
            x = flow.x_new[i]
            is_newborn = (flow.peak[i] <= SMALLEST / SHARE_OF_PEAK) & (x != 0)
            self._born_at.value = np.where(is_newborn, stage, self._born_at.value)
            flow.x[i] = x = np.where(abs(x) > _OVERFLOWING, x * np.inf, x)
            is_finite.value &= np.isfinite(x) | (np.isnan(x) & (self.accuracy.holds_nan[i] != 0))
        with when(~is_finite.value):
            self._give_up(None)
        for is_unsolved in flow.unsolved:
            is_unsolved.value &= ~self.is_pending.value | is_forced
        if hybrid.has_projection:
            Subroutine(self._project)()
        for loop, guess in zip(hybrid.loops, flow.guesses, strict=True):
            Array.on(loop.guess).assign(guess)
        with when(crossings.is_found.value | is_forced):
            self._retakes.value = 0.0
            self.diagnostics.note_stall(crossings.crossed, is_forced)
        if self.sliding:
            self.sliding.earlier_mode.assign(flow.mode)
        self._settle()
        if self.sliding:
            with when(crossings.is_found.value):
                self.sliding.notice_chatter()
                self.next_step.value = np.minimum(self.next_step.value, self.sliding.longest_step.value)
                with when(self.sliding.is_entering.value):
                    self.next_step.value = np.minimum(self.sliding.first_step.value, 1.0)
                    self._settle()
            self.sliding.count_step()
        self.is_pending.value &= stage < 1

    def _project(self) -> None:
        flow = self.flow
        flow.set_state(flow.handover.call(self.hybrid.system.projection, flow.state(flow.x)), flow.x)


def auto_advance(system: System, substeps: int, observer: StepObserver | None = None) -> Advance:
    hybrid = HybridSystem(system)
    if not (hybrid.moving or system.events or hybrid.delayed):
        return Advance(system.start)
    solver = _Auto(hybrid, substeps, observer)
    flow, state, is_in_doubt = solver.flow, system.start, ALWAYS
    if substeps == 1 and not hybrid.delayed and len(hybrid.derivative.body) <= _MOST_SCREENED:
        moved, is_in_doubt = screened_step(hybrid, traced(solver.accuracy.weights.cells.loads()))
        state, is_in_doubt = moved.items, apply("or", is_in_doubt, solver.is_needed.cells.load())
    is_taken = apply("and", is_in_doubt, ALIVE.load())
    for flag in (solver.is_taken, solver.is_pending, solver.is_fresh):
        flow.handover.stores.append(store(ALWAYS, flag.cells, 0, is_taken))
    finish = Subroutine(solver.integrate, is_masked=False, is_deferred=True)
    advance = Advance(state, is_taken, finish, flow.handover, flow.kept)
    if hybrid.can_slide:
        layers = [
            (getattr(s, name), getattr(flow, name).cells.load(j))
            for j, s in enumerate(hybrid.switches.all)
            for name in ("mode", "gain", "centre")
        ]
        advance.at_ticks = partial(hybrid.at_ticks, dict(layers))
    advance.kept += [each.ring.cells for history in hybrid.histories for each in (history.pieces, history.jumps)]
    advance.suspects = hybrid.suspects()
    return advance
