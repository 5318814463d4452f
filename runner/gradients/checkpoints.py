"""Runs taken forward and then back, one tape at a time, from checkpoints.

A stretch of a run that fills the tape many times over leaves up to `MOST_CHECKPOINTS` copies of the memory, evenly
spaced. The stretches between those are then undone in the same way, last first.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import Place, Problem, mistake
from ..model.status import MISSING
from ..running.machine import Machine
from .backward import VALUE, GradientProgram
from .unwinding import MOST_HALVINGS

MOST_CHECKPOINTS, _FEWEST_CHECKPOINTS, _CHECKPOINT_BYTES = 32, 4, 2**27
_TAPES = (("tape", "rows"), ("steps", "stack"))


class Outcome(NamedTuple):
    """Each has an entry for each lane."""

    reported: np.ndarray
    gradients: np.ndarray
    failures: list[Problem | None]


class _Checkpoint(NamedTuple):
    tick: int
    parts: list[tuple[slice, np.ndarray]]
    run: tuple[dict, dict]


class _Recompiled(Exception):
    """The program has gained a deferred procedure, and with it more memory."""


class _Sweep:
    def __init__(self, compiled: GradientProgram, machine: Machine, place: Place) -> None:
        self.compiled, self.program, self.machine, self.place = compiled, compiled.program, machine, place
        self.span = max(compiled.tape_rows - 1, 1)
        """How many ticks the tape takes at once."""
        self.reported = self.ends = np.zeros(0)
        self.failures: list[Problem | None] = []
        self._memory, cells = machine.memory, self.program.cells
        apart = [at for key, at in cells.items() if key in _TAPES or (type(key) is tuple and key[0] == "adjoint")]
        edges = [0, *sorted(edge for at in apart for edge in (at.start, at.stop)), len(machine.memory)]
        self._saved = [slice(*pair) for pair in zip(edges[::2], edges[1::2], strict=True)]
        size = sum(machine.memory[at].nbytes for at in self._saved)
        self._most_kept = min(MOST_CHECKPOINTS, max(_FEWEST_CHECKPOINTS, _CHECKPOINT_BYTES // size))

    def _checkpoint(self) -> _Checkpoint:
        machine = self.machine
        return _Checkpoint(machine.tick, [(at, machine.memory[at].copy()) for at in self._saved], machine.ended())

    def _restore(self, checkpoint: _Checkpoint) -> None:
        for at, values in checkpoint.parts:
            self.machine.memory[at] = values
        self.machine.set_ended(checkpoint.run)

    def _fits(self, first: int) -> bool:
        """Whether the log has held all the solver's steps since a tick, and the histories all that those read."""
        cells = self.machine.cells
        for history in self.compiled.histories:
            pieces = history.pieces
            oldest = cells[pieces.count.cells.key][0].astype(int) + 1 - pieces.rows
            times = cells[pieces.ring.cells.key][oldest % pieces.rows * pieces.width, np.arange(len(oldest))]
            if np.any((oldest > 1) & (times > first - history.longest)):
                return False
        return not self.compiled.log_rows or cells["steps", "height"].max() <= self.compiled.log_rows

    def _fill_tape(self, start: _Checkpoint, until: float) -> None:
        machine = self.machine
        while True:
            for key in [("steps", "height"), ("steps", "overflowed")] if self.compiled.log_rows else []:
                machine.cells[key][...] = 0
            machine.cells["tape", "first"][...] = start.tick
            machine.advance(min(until, start.tick + self.span))
            if machine.memory is not self._memory:
                raise _Recompiled
            if self._fits(start.tick):
                return
            if machine.tick - start.tick <= 1:
                cause = f"the solver takes too many steps in the tick at t = {self._seconds(start.tick)} s"
                raise mistake(self.place, f"no gradient, as {cause}", "Use a shorter step.")
            self.span = max((machine.tick - start.tick) // 4, 1)
            self._restore(start)

    def _seconds(self, tick: float) -> str:
        return f"{tick * self.program.time.step:.9g}"

    def _finish(self) -> int:
        """End the runs, and give the tick after the last row of the tape."""
        machine = self.machine
        is_past_end = machine.finished and any(each.failure for each in machine.endings.values())
        machine.finish()
        endings = [machine.endings[lane] for lane in range(self.program.lanes)]
        self.reported = machine.watched(VALUE).reshape(len(endings), -1).copy()
        self.failures = [each.failure or self._refusal(lane) for lane, each in enumerate(endings)]
        self.ends = np.array([-1 if failure else e.tick for e, failure in zip(endings, self.failures, strict=True)])
        return max(machine.tick + (not is_past_end), self.ends.max() + 1)

    def _refusal(self, lane: int) -> Problem | None:
        for name, kind, cause in (
            ("sliding", "switches", "one of its switches chatters, and slides along its surface"),
            ("resting", "events", "its events pile up, and come to rest"),
        ):
            if self.compiled.log_rows and (number := int(self.machine.cells["steps", name][0, lane])):
                path, place = self.program.suspects[kind][number - 1]
                return Problem(place, f"{path}: no gradient, as {cause}", "Make it smooth, or end the run before.")
        return None

    def _undo_tape(self, now: int) -> None:
        machine = self.machine
        machine.cells["tape", "now"][...], machine.cells["tape", "end"][...] = now, self.ends
        if self.compiled.log_rows:
            machine.cells["steps", "height"][:, self.ends < 0] = 0
        if (status := machine.call(machine.kernel.backward)) >= MISSING:
            self.program.load_deferred(status - MISSING)
            raise _Recompiled
        for key in [("adjoint", "gave up"), ("steps", "overflowed")] if self.compiled.log_rows else []:
            for lane in np.flatnonzero(machine.cells.get(key, 0)).tolist():
                cause = f"its slopes do not meet the tolerance in {MOST_HALVINGS:,} steps of one tick"
                cause = cause if key[0] == "adjoint" else "too many events happen at one moment"
                self.failures[lane] = self.failures[lane] or Problem(self.place, f"no gradient, as {cause}")

    def undo(self, until: float, is_whole_run: bool = False) -> None:
        """Go on from the present tick until another, and then back."""
        machine, kept, stride, count = self.machine, [], 1, 0
        while True:
            start = self._checkpoint()
            self._fill_tape(start, until)
            if machine.tick >= until or machine.finished:
                break
            if count % stride == 0:
                kept.append(start)
            if len(kept) > self._most_kept:
                kept, stride = kept[::2], 2 * stride
            count += 1
        self._undo_tape(self._finish() if is_whole_run else machine.tick)
        until = start.tick
        while kept:
            first = kept[-1].tick
            self._restore(kept.pop())
            self.undo(until)
            until = first


def differentiate(
    compiled: GradientProgram, seed: int, runs: Any, variables: Mapping[str, Any], place: Place
) -> Outcome:
    """One run in each lane."""
    while True:
        machine = Machine(compiled.program)
        machine.start(seed, runs, variables, {})
        sweep = _Sweep(compiled, machine, place)
        try:
            sweep.undo(compiled.program.time.last, is_whole_run=True)
        except _Recompiled:
            continue
        return Outcome(sweep.reported, machine.cells["adjoint", "gradient"].T.copy(), sweep.failures)
