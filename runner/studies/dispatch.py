"""Hands a study's rows to its workers in chunks, and passes on each outcome as it comes back."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...blocks import PythonBlock
from ..codegen.lanes import lanes_for
from ..codegen.program import Request
from ..errors import DiagramError
from ..model.reading.failures import describe_failure
from ..model.reading.instances import Tap
from ..model.reading.variables import concrete, traced_values
from ..running.planning import Plan, Planner
from ..running.run import Record, chosen_signals, expected_rows
from .cases import Cases
from .groups import groups, variables_of
from .shipping import recipe_of
from .work import Chunk, Job, Outcome
from .workers import Workers

_SHORTEST_CHUNK, _LONGEST_CHUNK = 0.25, 10.0
"""In seconds. Chunks lengthen as a study goes on, so that a long one does not write countless files."""
_MOST_RECORDED_IN_CHUNK = 4_000_000
_MOST_REFUSED_TOGETHER = 1000


@dataclass
class _Pace:
    """How many rows to put in the next chunk."""

    lanes: int
    most: int
    began: float
    seconds_a_row: float | None = None

    def size(self, left: int, workers: int) -> int:
        wanted = np.clip((time.monotonic() - self.began) / 100, _SHORTEST_CHUNK, _LONGEST_CHUNK)
        rows = wanted / self.seconds_a_row if self.seconds_a_row else 1
        # Chunks shrink towards the end, so that all workers finish together.
        rows = min(rows, self.most, left if workers == 1 else left / (2 * workers))
        return self.lanes * int(np.ceil(rows / self.lanes))


@dataclass
class Dispatcher:
    planner: Planner
    cases: Cases
    fixed: Mapping[str, Any]
    seed: int
    record: Record
    also_report: Mapping[str, tuple[str, str]]
    workers: Workers
    on_outcome: Callable[[Outcome], None]
    is_interrupted: Callable[[], bool]
    _running: dict["Future[Outcome]", _Pace] = field(default_factory=dict)
    _count: int = 1
    _refused: dict[int, str] = field(default_factory=dict)
    """Why, for rows that are yet to be passed on. One at a time, each would become a file."""

    def run(self, pending: np.ndarray) -> None:
        try:
            with self.workers.explaining_failure():
                for future, pace in self._submissions(pending):
                    self._running[future] = pace
                    self._collect(until=2 * self._count - 1)
                    if self.is_interrupted():
                        return
                self._pass_on_refused()
                self._collect(until=0)
        finally:
            self.workers.close()

    def _collect(self, until: int) -> None:
        while len(self._running) > until and not self.is_interrupted():
            for future in wait(self._running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                pace, outcome = self._running.pop(future), future.result()
                pace.seconds_a_row = max(outcome.seconds / len(outcome.rows), 1e-9)
                self.on_outcome(outcome)
            self.workers.while_waiting()

    def _pass_on_refused(self, least: int = 1) -> None:
        if len(self._refused) >= least:
            self.on_outcome(Outcome(np.array(sorted(self._refused)), failures=self._refused))
            self._refused = {}

    def _submissions(self, pending: np.ndarray) -> Iterator[tuple["Future[Outcome]", _Pace]]:
        began = time.monotonic()
        for rows, plan in groups(self.planner, self.cases, self.fixed, pending, self.cases.names):
            if self.is_interrupted():
                return
            if isinstance(plan, DiagramError):
                self._refused[int(rows[0])] = plan.cause
                self._pass_on_refused(_MOST_REFUSED_TOGETHER)
                continue
            job = self._job(plan, rows)
            submit = self.workers.take(job, self.planner.files)
            numbers = sum(
                count * buffer.width for count, buffer in zip(job.expected_rows, job.program.buffers, strict=True)
            )
            pace = _Pace(job.program.lanes, max(1, _MOST_RECORDED_IN_CHUNK // (numbers + 4)), began)
            while len(rows) and not self.is_interrupted():
                self._count = self.workers.count()
                size = pace.size(len(rows), self._count)
                if len((chunk := self._chunk(plan, job, rows[:size])).rows):
                    yield submit(chunk), pace
                rows = rows[size:]

    def _job(self, plan: Plan, rows: np.ndarray) -> Job:
        model, first = plan.model, {**self.fixed, **self.cases.values(rows[0])}
        python = {each.path: recipe_of(each, first) for each in model.instances if isinstance(each.block, PythonBlock)}
        lanes, recorded = 1 if python else lanes_for(model, len(rows)), chosen_signals(model, self.record)
        blocks = {each.path: each for each in model.instances}
        report = model.report | {name: Tap(blocks[path], port) for name, (path, port) in self.also_report.items()}
        program = plan.program(Request(recorded, report, lanes, 1, model.time.last * len(rows) / lanes))
        return Job(program, self.seed, expected_rows(model, recorded, program.buffers, lanes), python)

    def _with_precomputed(self, plan: Plan, job: Job, rows: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Those of some rows that no block refuses, and all that their runs are handed."""
        variables, refused = variables_of(plan, self.cases, self.fixed, rows), dict[int, str]()
        for instance in (each for each in plan.model.instances if each.variables):
            for each in instance.precomputations.made.values():
                results, errors = each.for_rows(variables, len(rows))
                if ("variable", each.name) in job.program.cells:
                    variables[each.name] = results
                for index, error in errors.items():
                    refused.setdefault(int(rows[index]), instance.problem(*describe_failure(error)).cause)
        if not refused:
            return rows, variables
        self._refused |= refused
        self._pass_on_refused(_MOST_REFUSED_TOGETHER)
        kept = ~np.isin(rows, list(refused))
        return rows[kept], {name: values[kept] for name, values in variables.items()}

    def _chunk(self, plan: Plan, job: Job, rows: np.ndarray) -> Chunk:
        rows, variables = self._with_precomputed(plan, job, rows)
        python_values = {
            instance.path: {
                name: [concrete(value, {key: each[i] for key, each in variables.items()}) for i in range(len(rows))]
                for name, value in instance.given.items()
                if traced_values(value)
            }
            for instance in plan.varying_python
        }
        return Chunk(rows, self.cases.runs[rows], variables, python_values)
