"""A share of a study's runs, done by one worker."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from ...blocks import Block
from ..compiling.program import Program
from ..errors import DiagramError
from ..results import Trace
from ..running.machine import Machine
from .shipping import PythonRecipe


class Job(NamedTuple):
    """What all the shares of one compiled diagram have in common."""

    program: Program
    seed: int
    expected_rows: list[int]
    python: Mapping[str, PythonRecipe]


class Share(NamedTuple):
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


def _python_blocks(job: Job, share: Share, index: int) -> dict[str, Block]:
    return {
        path: recipe.block({name: values[index] for name, values in share.python_values.get(path, {}).items()})
        for path, recipe in job.python.items()
    }


def do_share(job: Job, share: Share, cancel: Event | None = None) -> Outcome:
    program, count = job.program, len(share.rows)
    machine, lanes, began = Machine(program), program.lanes, time.perf_counter()
    machine.recorder.expected = job.expected_rows
    outcome, rows = Outcome(share.rows), share.rows.tolist()
    outcome.report = {name: np.full((count, *column.shape), np.nan) for name, column in program.watched.items()}

    def check_cancelled(_time: float) -> None:
        if cancel and cancel.is_set():
            raise Cancelled

    for first in range(0, count, lanes):
        check_cancelled(0)
        # Lanes to spare repeat the last run.
        chosen: Any = (
            slice(first, first + lanes)
            if first + lanes <= count
            else np.arange(first, first + lanes).clip(0, count - 1)
        )
        variables = {name: values[chosen].T for name, values in share.variables.items()}
        try:
            machine.start(job.seed, share.runs[chosen], variables, _python_blocks(job, share, first))
        except DiagramError as error:
            outcome.failures[rows[first]] = str(error)
            continue
        machine.advance(program.time.last, check_cancelled)
        if machine.interrupted:
            raise Cancelled
        machine.finish()
        for name, values in outcome.report.items():
            values[first : first + lanes] = machine.watched(name)[: count - first]
        for lane, row in enumerate(rows[first : first + lanes]):
            tick, failure = machine.endings[lane]
            if failure:
                outcome.failures[row] = failure.cause
            if program.sheets:
                outcome.traces[row] = machine.traces(lane, tick)
    outcome.seconds = time.perf_counter() - began
    return outcome
