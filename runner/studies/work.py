"""A chunk of a study's runs, done by one worker."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from ..codegen.program import Program
from ..errors import DiagramError
from ..results import Trace
from ..running.compaction import repays_compaction
from ..running.machine import Machine
from ..running.short_runs import RunStack, stack_size
from .shipping import PythonRecipe


class Job(NamedTuple):
    """What all the chunks of one compiled diagram have in common."""

    program: Program
    seed: int
    expected_rows: list[int]
    python: Mapping[str, PythonRecipe]


class Chunk(NamedTuple):
    rows: np.ndarray
    runs: np.ndarray
    variables: Mapping[str, np.ndarray]
    """A row for each run."""
    python_values: Mapping[str, Mapping[str, list[Any]]]
    """For each plain-Python block, the parameters that vary, with a value for each run."""


@dataclass
class Outcome:
    rows: np.ndarray
    report: dict[str, np.ndarray] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    traces: dict[int, dict[str, Trace]] = field(default_factory=dict)
    seconds: float = 0.0


class Cancelled(Exception):
    """The study was interrupted."""


class _Work:
    """Runs are named by their position in the chunk."""

    def __init__(self, job: Job, chunk: Chunk, cancel: Event | None) -> None:
        self.job, self.chunk, self.cancel = job, chunk, cancel
        self.machine, self.rows, self.lanes = Machine(job.program), chunk.rows.tolist(), job.program.lanes
        self.machine.recorder.expected = job.expected_rows
        shapes = {name: (len(self.rows), *column.shape) for name, column in job.program.watched.items()}
        self.outcome = Outcome(chunk.rows, {name: np.full(shape, np.nan) for name, shape in shapes.items()})

    def check_cancelled(self, _time: float = 0) -> None:
        if self.cancel and self.cancel.is_set():
            raise Cancelled

    def run_lanes(self, first: int) -> None:
        chunk, end = self.chunk, first + self.lanes
        # Lanes to spare repeat the last run.
        chosen: Any = slice(first, end) if end <= len(self.rows) else np.arange(first, end).clip(0, len(self.rows) - 1)
        variables = {name: values[chosen].T for name, values in chunk.variables.items()}
        try:
            python = {
                path: recipe.block({name: values[first] for name, values in chunk.python_values.get(path, {}).items()})
                for path, recipe in self.job.python.items()
            }
            self.machine.start(self.job.seed, chunk.runs[chosen], variables, python)
        except DiagramError as error:
            self.outcome.failures[self.rows[first]] = str(error)
        else:
            self._finish(np.arange(first, min(end, len(self.rows))))

    def run_stack(self, first: int, count: int, is_compacting: bool) -> None:
        chosen = slice(first, first + count * self.lanes)
        variables = {name: values[chosen] for name, values in self.chunk.variables.items()}
        stack = RunStack(self.job.program, self.job.seed, self.chunk.runs[chosen], variables)
        if is_compacting:
            stack.advance_compacting(self.check_cancelled)
        else:
            stack.advance()
        cut_short, places = stack.finish(), first + stack.order.astype(int)
        for name, values in self.outcome.report.items():
            values[places.ravel()] = stack.watched(name)
        for index, memory, status in cut_short:
            self.machine.take_over(memory, status)
            self._finish(places[index])

    def _finish(self, places: np.ndarray) -> None:
        """The machine's lanes hold the runs at these positions."""
        machine, outcome, program = self.machine, self.outcome, self.job.program
        machine.advance(program.time.last, self.check_cancelled)
        if machine.interrupted:
            raise Cancelled
        machine.finish()
        for name, values in outcome.report.items():
            values[places] = machine.watched(name)[: len(places)]
        for lane, row in enumerate(self.chunk.rows[places].tolist()):
            tick, failure = machine.endings[lane]
            if failure:
                outcome.failures[row] = failure.cause
            if program.buffers:
                outcome.traces[row] = machine.traces(lane, tick)


def do_chunk(job: Job, chunk: Chunk, cancel: Event | None = None) -> Outcome:
    began, work, program = time.perf_counter(), _Work(job, chunk, cancel), job.program
    first, together, is_compacting = 0, 1, False
    while first < len(chunk.rows):
        work.check_cancelled()
        count = min(together, (len(chunk.rows) - first) // work.lanes)
        if count > 1:
            work.run_stack(first, count, is_compacting)
        else:
            count, started = 1, time.perf_counter()
            work.run_lanes(first)
            # Runs that ended early show the pace of a tick, and the next ones may go on to the end.
            a_tick = (time.perf_counter() - started) / (work.machine.tick + 1)
            together = min(stack_size(program, a_tick), (len(chunk.rows) - first) // work.lanes)
            is_compacting = together > 1 and repays_compaction(program, work.machine.memory, a_tick, together)
            if not is_compacting:
                together = stack_size(program, a_tick * (program.time.last + 1))
        first += count * work.lanes
    work.outcome.seconds = time.perf_counter() - began
    return work.outcome
