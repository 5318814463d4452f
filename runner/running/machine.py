"""The memory of some runs, one in each SIMD lane, and the calls into the kernel that advance them."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...blocks import Block
from ..codegen.program import Program
from ..errors import Problem
from ..model.status import BUSY, HALTED, MISSING, PAUSED, PYTHON_FAILED
from ..results import Trace
from .memory import fill, new_memory, number_runs, outside_functions
from .python_blocks import PythonBlocks
from .recorder import Recorder
from .solver_report import solver_failure

_SECONDS_A_CALL = 0.05
"""Python sees Ctrl-C and shows progress only between calls into the kernel."""
_MOST_CLEARED_BYTES = 2**25
"""A larger memory is made anew, which costs nothing for the pages of a long history that a run never reaches."""
_ROWS_COPIED = 16384
_STAGE = ("solver", "stage")


class Ending(NamedTuple):
    """How a run ended: at its last tick, at a stop block, or with a failure."""

    tick: int
    failure: Problem | None = None


class Machine:
    def __init__(self, program: Program) -> None:
        self.endings: dict[int, Ending] = {}
        self._last_values: dict[int, dict[str, Any]] = {}
        self.interrupted = False
        """Set from a signal handler or another thread to make `advance` return soon."""
        self.python = PythonBlocks()
        self._ticks_a_call = 64
        self.is_between_ticks = False
        """Whether the solver has been left part way through a step, so that no signal can be read."""
        self._install(program)
        self.recorder = Recorder(program.buffers, program.time.step)

    def _install(self, program: Program) -> None:
        self.program, self.kernel = program, program.kernel
        self._footprint = program.footprint
        self.memory = new_memory(self._footprint.size, program.lanes)
        self.cells = {key: self.memory[place] for key, place in program.cells.items()}
        self._outside = outside_functions(program, self._footprint, self.python.address if program.calls else None)
        self._pointers = self.memory.ctypes.data, self._footprint.tables.ctypes.data, self._outside.ctypes.data
        self._is_fresh = True

    def _reinstall(self, memory: np.ndarray) -> None:
        """Go on from some memory, with room for all that the program has compiled by now."""
        self._install(self.program)
        fill(self.memory, self._footprint)
        for start in range(0, len(memory), _ROWS_COPIED):  # most pages of a long history have never been touched
            old = memory[start : start + _ROWS_COPIED]
            new = self.memory[start : start + len(old)]
            if old.view(np.int64).any() or new.view(np.int64).any():
                new[...] = old
        self._is_fresh = False

    @property
    def tick(self) -> int:
        return int(self.cells["tick"].item(0)) - self.is_between_ticks

    @property
    def finished(self) -> bool:
        return len(self.endings) == self.program.lanes

    def start(self, seed: int, runs: Any, variables: Mapping[str, Any], python: Mapping[str, Block]) -> None:
        """Begin new runs. `runs`, and each variable along its last axis, give one value or one for each lane."""
        if not self._is_fresh and self.memory.nbytes > _MOST_CLEARED_BYTES:
            self._install(self.program)
        elif not self._is_fresh:
            self.memory[...] = 0
        fill(self.memory, self._footprint)
        number_runs(self.memory, self.program, seed, runs)
        self.endings, self._last_values, self._is_fresh, self.is_between_ticks = {}, {}, False, False
        self.recorder.clear()
        self.python.attach(self.program, self.cells, python)
        self.set_variables(variables)
        self.kernel.start(*self._pointers, 1)
        self.python.start()

    def take_over(self, memory: np.ndarray, status: int) -> None:
        """Go on with runs that a kernel has left in another memory."""
        if memory.shape == self.memory.shape:
            self.memory[...], self._is_fresh = memory, False
        else:
            self._reinstall(memory)
        self.endings, self._last_values, self.is_between_ticks = {}, {}, status >= BUSY
        if not self.is_between_ticks:
            self._end_failed_runs()

    def ended(self) -> tuple[dict, dict]:
        """What it knows of its runs besides their memory."""
        return dict(self.endings), dict(self._last_values)

    def set_ended(self, ended: tuple[dict, dict]) -> None:
        self.endings, self._last_values = map(dict, ended)

    def call(self, entry: Callable[..., int]) -> int:
        """Run one of the kernel's entries once, and give its status."""
        return entry(*self._pointers, 1)

    def set_variables(self, variables: Mapping[str, Any]) -> None:
        for name, value in variables.items():
            cells = self.cells["variable", name]
            cells[...] = value.reshape(len(cells), -1) if isinstance(value, np.ndarray) else value
        self.kernel.setup(*self._pointers, 1)

    def switch_to(self, program: Program, variables: Mapping[str, Any], python: Mapping[str, Block]) -> None:
        """Go on in another compilation of the same diagram, with the same state."""
        self.recorder.collect(self.cells)
        earlier = {key: each[self.program.interleaved.get(key, ...)] for key, each in self.cells.items()}
        self._install(program)
        fill(self.memory, self._footprint)
        dropped = {("solver", "weights")}  # those rest on the tolerance
        if len(earlier.get(_STAGE, ())) != len(self.cells.get(_STAGE, ())):
            # One solver for all the copies lists their states and switches in another order than a solver for each.
            dropped = {key for key in earlier if type(key) is tuple and key[0] == "solver"}
        for key in earlier.keys() & self.cells.keys() - dropped:
            order = program.interleaved.get(key, ...)
            if self.cells[key][order].shape == earlier[key].shape:  # a variable may have been given another width
                self.cells[key][order] = earlier[key]
        self.python.attach(program, self.cells, python)
        self.set_variables(variables)
        self._is_fresh = False

    def advance(self, until: float, progress: Callable[[float], None] | None = None) -> None:
        """Do the ticks before `until`, unless every run ends or `interrupted` is set first."""
        while (left := until - self.tick) > 0 and not self.finished and not self.interrupted:
            began, ticks = time.perf_counter(), int(min(left, self._ticks_a_call))
            if self.is_between_ticks:
                status = self.kernel.resume(*self._pointers, 1) or HALTED
            else:
                status = self.kernel.tick(*self._pointers, ticks)
            self.is_between_ticks, seconds = status >= BUSY, time.perf_counter() - began
            if self.program.note_running(seconds):
                self._outside[1:] = outside_functions(self.program, self._footprint)[1:]
            if status >= MISSING:
                self.program.load_deferred(status - MISSING)
                self._reinstall(self.memory)
                self.python.attach(self.program, self.cells, self.python.blocks)
            elif status == PAUSED:
                self._end_stopped_runs()
            elif status == HALTED:
                self.recorder.collect(self.cells)
                self._end_failed_runs()
            elif status == PYTHON_FAILED:
                self._end_python_failure()
            elif ticks == self._ticks_a_call and not status:
                pace = _SECONDS_A_CALL / max(seconds, 1e-7)
                self._ticks_a_call = max(1, int(ticks * min(pace, 16)))
            if progress:
                stage = self.cells[_STAGE].min() if self.is_between_ticks else 0
                progress((self.tick + stage) * self.program.time.step)

    def peek(self) -> None:
        """Compute the present tick's outputs, for the watched signals and the recorder, and change no state."""
        if self.is_between_ticks:
            return
        self.cells["watching"][...] = 1
        status = self.kernel.tick(*self._pointers, 1)
        self.cells["watching"][...] = 0
        if status == PYTHON_FAILED:
            self._end_python_failure()

    def finish(self) -> None:
        """End every run that is still going, at the present tick, and leave each one's last values watched."""
        if not self.finished:
            self._end_stopped_runs()
        for lane, values in self._last_values.items():
            for name, value in values.items():
                self.cells["watched", name][:, lane] = value
        self.endings = dict.fromkeys(range(self.program.lanes), Ending(self.tick)) | self.endings

    def watched(self, name: str) -> np.ndarray:
        """A watched signal as of the last `peek` or `finish`, with a row for each lane. It is a view, not a copy."""
        values = self.cells["watched", name].T
        return values.reshape(len(values), *self.program.watched[name].shape)

    def _end(self, lane: int, ending: Ending) -> None:
        """End one run early. Its lane goes on computing, so what it showed last is put aside."""
        if lane not in self.endings:
            self.endings[lane], self.cells["alive"][0, lane] = ending, 0
            names = self.program.watched
            self._last_values[lane] = {
                key: np.nan if ending.failure else self.watched(key)[lane].copy() for key in names
            }

    def _failure(self, path: str, cause: str, tick: int, fix: str = "") -> Problem:
        return Problem(
            self.program.blocks[path].place, f"{path}: {cause} at t = {tick * self.program.time.step:.9g} s", fix
        )

    def _end_stopped_runs(self) -> None:
        self.peek()
        for path in self.program.stoppers:
            cause = self.program.blocks[path].stop_failure
            for lane in np.flatnonzero(self.cells["stop", path]).tolist():
                failure = None if cause is None else self._failure(path, cause, self.tick)
                self._end(lane, Ending(self.tick, failure))

    def _end_failed_runs(self) -> None:
        if not self.cells["failed"].any():
            return
        # A discrete state that fails takes continuous ones with it in the same tick, so it is blamed first.
        self._end_unsound_runs(is_continuous=False)
        for lane in np.flatnonzero(self.cells["failed"]).tolist() if self.program.suspects else ():
            if failure := solver_failure(self.program, self.cells, lane):
                self._end(lane, Ending(self.tick - 1, failure))
        self._end_unsound_runs(is_continuous=True)

    def _end_unsound_runs(self, is_continuous: bool) -> None:
        for path, facts in self.program.blocks.items():
            if facts.is_continuous != is_continuous:
                continue
            state = self.cells.get(("state", path), self.memory[:0])
            is_bad = np.isinf(state) if facts.holds_nan else ~np.isfinite(state)
            for lane in np.flatnonzero(is_bad.any(axis=0) & (self.cells["alive"][0] != 0)).tolist():
                word = "infinite" if np.isinf(state[:, lane]).any() else "NaN"
                fix = "Look for an unstable loop, a step that is too long, or an input that is NaN."
                failure = self._failure(path, f"its state became {word}", self.tick - 1 + facts.is_continuous, fix)
                self._end(lane, Ending(self.tick - 1, failure))

    def _end_python_failure(self) -> None:
        if self.python.failure is None:
            self.interrupted = True
        else:
            self._end(0, Ending(self.tick - 1, self.python.failure))

    def traces(self, lane: int, until: float) -> dict[str, Trace]:
        """What has been recorded up to a tick, with the row of the last `peek`."""
        self.recorder.collect(self.cells)
        return self.recorder.traces(self.cells, lane, None if self.is_between_ticks else self.tick, until)
