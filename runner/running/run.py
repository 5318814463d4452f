"""What a single run is made of, whether it goes straight to its end or is stepped."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...common.arrays import plain
from ..codegen.recording import RecordBuffer, recording_rate
from ..errors import expect, mistake
from ..model.model import Model
from ..model.reading.instances import Tap
from ..results import Provenance, Result
from ..results.errors import Interrupted, SimulationError
from .interrupts import on_interrupt
from .machine import Machine
from .planning import Plan
from .solver_report import effort_of

MOST_RECORDED = 500_000_000
"""Numbers in one result: 4 GB."""

Record = Sequence[str] | Literal["all"] | bool | None
REPORTED = "report:"
"""Sets the report's names apart from signals' names, among the watched."""


def chosen_signals(model: Model, record: Record) -> dict[str, Tap]:
    if record is None or record is True:
        return model.record
    expect(record, Iterable | bool, "record", "a list of signals")
    if isinstance(record, str) and record == "all":
        return model.signals
    names = [record] if isinstance(record, str) else () if record is False else record
    return {name: tap for text in names for name, tap in model.find(text, whole_blocks=True).items()}


def reported_signals(model: Model) -> dict[str, Tap]:
    return {REPORTED + name: tap for name, tap in model.report.items()}


def expected_rows(
    model: Model, recorded: Mapping[str, Tap], buffers: Sequence[RecordBuffer], lanes: int = 1
) -> list[int]:
    """Room for all that a whole run records, which must be within the limit."""
    rates = [recording_rate(model, recorded[next(iter(buffer.columns))]) for buffer in buffers]
    rows = [rate.samples(model.time.last) + 2 for rate in rates]
    numbers = lanes * sum(count * buffer.width for count, buffer in zip(rows, buffers, strict=True))
    if numbers > MOST_RECORDED:
        raise mistake(
            model.document.place("time"),
            f"the run would record {numbers:.3g} numbers, and the limit is {MOST_RECORDED:,}",
            "List fewer signals under `record`, set `record_every` under `time`, or stop sooner.",
        )
    return [int(count) for count in rows]


@dataclass
class Run:
    """A machine with one lane, and all that its result must say of where it came from."""

    plan: Plan
    machine: Machine
    overrides: dict[str, Any]
    seed: int
    number: int
    sources: dict[str, str]
    inputs: Sequence[Path]
    names: Sequence[str]
    changes: list[tuple[float, str, Any]] = field(default_factory=list)

    def advance(self, until: float, progress: Callable[[float], None] | None = None) -> None:
        """Raises `Interrupted` or `SimulationError`, with the result so far, if the run does not get there."""
        machine = self.machine
        if until - machine.tick > 1:
            with on_interrupt(lambda: setattr(machine, "interrupted", True)):
                machine.advance(until, progress)
        else:  # changing the signal handler would take longer than the tick
            machine.advance(until, progress)
        if machine.interrupted:
            machine.interrupted = False
            interruption = Interrupted()
            interruption.result = self.result("interrupted")
            raise interruption
        self.raise_any_failure()

    def raise_any_failure(self) -> None:
        ending = self.machine.endings.get(0)
        if ending and ending.failure:
            error = SimulationError([ending.failure])
            error.result = self.result()
            raise error from self.machine.python.error

    def value(self, name: str) -> Any:
        value = self.machine.watched(name)[0]
        return value.copy() if value.shape else float(value)

    def result(self, status: str = "ok") -> Result:
        machine, model = self.machine, self.plan.model
        if not machine.finished:
            machine.peek()
        if machine.finished:  # perhaps in that very peek, if a plain-Python block raised
            machine.finish()
        ending = machine.endings.get(0)
        last = ending.tick if ending else machine.tick
        report = {name: self.value(REPORTED + name) for name in model.report}
        if machine.is_between_ticks:
            report = {name: value * np.nan for name, value in report.items()}
        provenance = Provenance(
            diagram=model.document.file.name,
            title=str(model.document.tree.get("title", "")),
            sources=self.sources,
            parameters=self.plan.parameters(self.overrides),
            overrides={name: plain(value) for name, value in self.overrides.items()},
            seed=self.seed,
            run=self.number,
            step=model.time.step,
            changes=list(self.changes),
        )
        traces = machine.traces(0, last)
        signals = {name: traces[name] for name in self.names}
        status = "failed" if ending and ending.failure else status
        end = max(last, 0) * model.time.step
        result = Result(signals, report, provenance, model.aliases(signals), end, status, self.inputs)
        result.effort = effort_of(machine.program, machine.cells, max(last, 0))
        return result
