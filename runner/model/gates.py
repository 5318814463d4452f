"""The equations of a block in an enabled or triggered subsystem.

The block is computed as usual, and selects then keep or drop what it gave. So runs that share SIMD lanes can each be
enabled at their own times.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ...blocks.general.conditional import Enable
from ..ir.nodes import ALWAYS, Cells, Node, Value, store
from ..ir.simplify import apply
from ..ir.tracing import Traced
from ..ir.tracing.arrays import broadcast
from .equations import TracedEvent
from .memory import Counters, held, now
from .rates import Rates
from .reading.gates import trigger_of
from .reading.instances import Instance
from .streams import TracedStream
from .tracer import Tracer

_DISABLED = -1.0
"""An event's condition while it is disabled. It is not zero, so that it can only turn true while enabled, and not
positive, so that a solver does not take the disabling itself for the event."""


class GatedTracer(Tracer):
    def __init__(
        self,
        instance: Instance,
        inputs: Mapping[str, Traced],
        rates: Rates,
        counters: Counters,
        wires: Mapping[tuple[Instance, str], Traced],
    ) -> None:
        super().__init__(instance, inputs, rates, counters)
        self.is_triggered = self.is_discrete and trigger_of(instance) is not None
        self.active: Value = 1.0
        self.resetting: Value = 0.0
        self._holding: Value = 0.0
        for gate in instance.gates:
            is_open = apply("ne", wires[gate, "out"].items[0], 0.0)
            if not isinstance(gate.block, Enable):  # a trigger's output is held between its samples
                is_open = apply("and", is_open, counters.due(rates.blocks[gate]))
            elif gate.block.states == "reset":
                self.resetting = apply("or", self.resetting, apply("not", is_open))
            else:
                self._holding = apply("or", self._holding, apply("not", is_open))
            self.active = apply("and", self.active, is_open)

    def _trace_at_ticks(self) -> None:
        super()._trace_at_ticks()
        equations = self.equations
        if self.is_triggered and any(commit.op == "write" for commit in equations.commits):
            raise ValueError("it needs its input's past at even times, so it cannot be in a triggered subsystem")
        if self.is_discrete:
            equations.outputs = {port: self._gated_output(port, value) for port, value in equations.outputs.items()}
        if equations.state:
            self._gate_state()
        equations.stop = apply("and", self.active, equations.stop)
        equations.active, equations.events = self.active, [*map(self._gated_event, equations.events)]

    def _gated_event(self, event: TracedEvent) -> TracedEvent:
        changes = {node: apply("select", self.active, value, node) for node, value in event.changes.items()}
        return TracedEvent(apply("select", self.active, event.condition, _DISABLED), changes)

    def _edge(self, sample: Value, between: Value) -> Value:
        return super()._edge(sample, apply("select", self.active, between, Node("sample", (sample,))))

    def _time(self) -> Any:
        if not (self.block.pauses_clock and self.is_discrete) or self._holding == 0.0:
            return super()._time()
        return Traced([apply("mul", apply("sub", now(), self._paused_ticks), self.rates.step)], ())

    @cached_property
    def _paused_ticks(self) -> Value:
        ticks = Cells(("paused", self.instance.path))
        self.equations.commits.append(store(ALWAYS, ticks, 0, apply("add", ticks.load(), self._holding)))
        return ticks.load()

    def _period(self) -> float:
        sampling = self.block.sampling()
        if not self.is_triggered or sampling is None:
            return super()._period()
        if sampling.period is None and sampling.follows_input:
            raise ValueError("its equations need a period. Give it one, which it takes as the time between triggers")
        return sampling.period or self.rates.step

    def _stream(self, port: str) -> TracedStream:
        stream = super()._stream(port)
        stream.reader_active = self.active
        return stream

    @cached_property
    def _python_gating(self) -> tuple[Value, Value]:  # pyright: ignore[reportIncompatibleMethodOverride]
        # A reset may fall between the block's samples, so it is counted until the next.
        resets = Cells(("resets", self.instance.path))
        self.equations.commits.append(store(ALWAYS, resets, 0, apply("add", resets.load(), self.resetting)))
        return self.active, resets.load()

    def _chosen(self, fresh: Value, last: Value, initial: Value) -> Value:
        runs = apply("and", self.equations.due, self.active)
        return apply("select", runs, fresh, apply("select", self.resetting, initial, last))

    def _gated_output(self, port: str, value: Traced) -> Traced:
        cells = Cells(("gated", self.instance.path, port), value.size)
        initial = broadcast(self.block.initial_output(), value.shape)
        items = list(map(self._chosen, value.items, cells.loads(), initial))
        self.equations.initial.append((cells, initial))
        self.equations.commits += [store(ALWAYS, cells, index, item) for index, item in enumerate(items)]
        return Traced(items, value.shape)

    def _gate_state(self) -> None:
        equations = self.equations
        initial = next(values for cells, values in equations.initial if cells is equations.state[0].data[0])
        if equations.slopes is not None:
            equations.slopes = [apply("select", self.active, slope, 0.0) for slope in equations.slopes]
        if self.resetting == 0.0:
            if equations.updated is not None:
                equations.updated = list(map(self._chosen, equations.updated, equations.state, initial))
            return
        # A reset may fall between the block's samples, so the state is now stored at every tick. The update itself is
        # still computed only at samples.
        scratch = Cells(None, len(equations.state))
        fresh = [held(equations.due, scratch, *each) for each in enumerate(equations.updated or equations.state)]
        equations.updated, equations.due = list(map(self._chosen, fresh, equations.state, initial)), ALWAYS
