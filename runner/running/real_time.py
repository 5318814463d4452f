"""A run that keeps pace with the clock."""

import gc
from collections.abc import Callable, Mapping
from time import perf_counter, sleep
from typing import Any

from ..errors import expect
from ..results import Result
from ..results.errors import Interrupted
from .interrupts import on_interrupt
from .loaded import LoadedDiagram
from .run import Record, chosen_signals, expected_rows
from .simulation import Simulation, stepped_program

_LONGEST_SLEEP = 0.05
"""Ctrl-C is seen between two sleeps."""


class RealTime:
    """Made by `Diagram.real_time`, with all its code compiled.

    Tick k begins k steps after the start, by the clock, and is late if it is not done when the next should begin. None
    is ever skipped: after a late one, the run hurries until it has caught up.
    """

    def __init__(
        self, diagram: LoadedDiagram, parameters: Mapping[str, Any] | None, seed: int | None, run: int, record: Record
    ) -> None:
        plan = diagram.planner.plan(diagram.overrides(parameters))
        program = stepped_program(plan, record)
        expected_rows(plan.model, chosen_signals(plan.model, record), program.buffers)
        program.load_all()
        self.simulation = diagram.start(parameters, seed=seed, run=run, record=record)
        self._last = plan.model.time.last
        self.ticks = self.late_ticks = 0
        self.worst_lateness = self.worst_at = self.longest_tick = 0.0
        """In seconds. `worst_at` is the time in the run."""
        self._is_interrupted = False

    def __str__(self) -> str:
        worst = f", at worst by {self.worst_lateness * 1e3:.3g} ms at t = {self.worst_at:.9g} s" * bool(self.late_ticks)
        longest = f"The longest took {self.longest_tick * 1e3:.3g} ms, of a step of {self.simulation.step * 1e3:.3g} ms"
        return f"{self.late_ticks:,} of {self.ticks:,} ticks were late{worst}. {longest}."

    def run(
        self, each_tick: Callable[[Simulation], None] | None = None, progress: Callable[[float], None] | None = None
    ) -> Result:
        """Go on to the stop time. `each_tick` is given the simulation as each tick begins, to read and to set."""
        expect(each_tick, Callable | None, "each_tick", "a function")
        self._is_interrupted = False
        gc.freeze()  # a full collection would walk the whole model, and take many ticks
        try:
            with on_interrupt(lambda: setattr(self, "_is_interrupted", True)):
                self._keep_pace(each_tick, progress)
        finally:
            gc.unfreeze()
        result = self.simulation.result()
        if self._is_interrupted:
            interruption = Interrupted()
            interruption.result, result.status = result, "interrupted"
            raise interruption
        return result

    def _keep_pace(self, each_tick: Callable | None, progress: Callable | None) -> None:
        simulation, step = self.simulation, self.simulation.step
        start = perf_counter() - simulation.time
        while not simulation.finished:
            time = simulation.time
            while (early := start + time - perf_counter()) > 0 and not self._is_interrupted:
                sleep(min(early, _LONGEST_SLEEP))
            if self._is_interrupted or round(time / step) >= self._last:
                return
            began = perf_counter()
            if each_tick:
                each_tick(simulation)
            simulation.advance()
            done = perf_counter()
            self._count(time, done - began, done - (start + time + step))
            if progress:
                progress(time)

    def _count(self, time: float, took: float, lateness: float) -> None:
        self.ticks += 1
        self.late_ticks += lateness > 0
        self.longest_tick = max(self.longest_tick, took)
        if lateness > self.worst_lateness:
            self.worst_lateness, self.worst_at = lateness, time
