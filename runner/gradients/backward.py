"""A run's program with a tape, and the pass back along that tape.

Each tick writes a row: the numbers from memory that its slopes need. The backward pass computes the tick again from
that row, and then its adjoint.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..codegen.program import Program, Request, compile_scheduled, schedule_of
from ..codegen.tick import tick_of
from ..ir.control import Array, Scalar, Subroutine, each, statements, when
from ..ir.functions import Function
from ..ir.nodes import ALWAYS, PER_RUN, VARIES, Cells, Node, Value, Variable, ancestors, read, symbol, write
from ..ir.procedures import Procedure
from ..ir.simplify import apply, remade
from ..ir.tracing import traced
from ..model.history import History
from ..model.hybrid import HybridSystem
from ..model.memory import TICK, TICK_CELL
from ..model.reading.instances import Tap
from ..model.system import System, sampled
from ..solvers import advance_of
from ..solvers.auto import auto_advance
from ..solvers.handover import Advance
from . import refusals
from .activity import Activity
from .flow_adjoint import FlowAdjoint
from .locked_flow import LockedFlow
from .slopes import pulled_back
from .step_stack import SPARE_ROWS, StepStack
from .steps import scalar
from .tick_graph import RingAccess, TickGraph
from .unwinding import Unwinding

TAPE_NUMBERS = 1 << 20
"""For each lane: the size of the tape, and that of the solver's log."""
VALUE = "value"


class Target(NamedTuple):
    """The reported number."""

    name: str
    tap: Tap
    element: int


class GradientProgram(NamedTuple):
    program: Program
    tape_rows: int
    log_rows: int
    """How many of the solver's steps can be logged."""
    histories: list[History]


def _flow_of(system: System) -> LockedFlow | None:
    hybrid = HybridSystem(system) if system.model.time.solver == "auto" else None
    return LockedFlow(hybrid) if hybrid and (hybrid.moving or system.events or hybrid.delayed) else None


class _Backward:
    def __init__(self, system: System, target: Target, wanted: list[Variable], is_careful: bool) -> None:
        refusals.check_blocks(system)
        self.system, self.wanted, self.is_careful = system, wanted, is_careful
        self.flow = flow = _flow_of(system)
        self.stack = StepStack(flow, TAPE_NUMBERS) if flow else None
        advance = auto_advance(system, 1, self.stack.log) if self.stack else advance_of(system, 1)
        last = system.model.time.last
        self.tick = tick_of(system, advance, {}, {VALUE: target.tap}, last)
        # Under `auto` the graph ends where the step begins.
        pure = tick_of(system, Advance(system.start), {}, {}, last) if flow else self.tick
        reported, lengths = system.output(target.tap)[target.element], refusals.delay_lengths(system)
        others = [reported, *(flow.captured if flow else ()), *(seconds for _, seconds in lengths)]
        self.graph = graph = TickGraph(pure, others)
        self.reported = graph.value(reported)
        self.activity = activity = Activity(graph, flow, self.reported, wanted)
        with_slope = {cells for (cells, _), node in graph.variables.items() if node in activity.active}
        refusals.check_paths(system, pure.commits, reported, target.name, [v for v in wanted if v not in with_slope])
        refusals.check_delays(lengths, graph, activity)

        slots = [slot for slot in {**graph.old, **graph.new} if slot in activity.active]
        self.places: dict[Any, int] = {key: place for place, key in enumerate([*slots, *activity.constants])}
        self.adjoints = Array(len(self.places), key=("adjoint", "memory"))
        rings = [each.ring for each in graph.reads + graph.writes]
        rings += [history.pieces.ring.cells for history in flow.hybrid.histories] if flow else []
        self.rings = {
            ring: Array(ring.size, key=("adjoint", "ring", number))
            for number, ring in enumerate(dict.fromkeys(rings))
            if ring in activity.active
        }
        self.unwinding = None
        if flow and self.stack:
            refusals.check_histories(flow, activity)
            active = [index for index, leaf in enumerate(activity.captured) if leaf in activity.active]
            self.unwinding = Unwinding(FlowAdjoint(flow, self.stack, active, self.rings, is_careful))
            advance.kept += self.stack.kept

        self.first, self.now = (Scalar(key=("tape", name), is_shared=True) for name in ("first", "now"))
        """The tick of the tape's first row, and the one that is being undone."""
        self.end = Scalar(key=("tape", "end"))
        """The tick at which each run gave its report."""
        self.columns: dict[Node, int] = {}
        self._row_start, self.tape = Scalar(is_shared=True), Cells(("tape", "rows"))
        self._constants: dict[Node, Cells] = {}

    def _taped(self, value: Value) -> Value:
        """One of the tick's own values, as it was at the tick that is being undone."""
        if type(value) is not Node:
            return value
        if value.op == "load" and value.data[0] is TICK_CELL:
            return self.now.items[0]
        return read(self.tape, self._row_start.items[0], self.columns.setdefault(value, len(self.columns)))

    def _computed(self, values: Sequence[Value], given: dict[Node, Value]) -> Any:
        """Some values of the graph, from the tape and from what stands for other symbols."""
        leaves = [node for node in ancestors(values, VARIES) if node in self.graph.leaves]
        function = Function([*leaves, *given], values)
        for node in function.captured:
            if node.op != "load":
                self._constants.setdefault(node, Cells(None, flags=VARIES | node.flags & PER_RUN))
        hoisted = {node: self._constants[node].load() for node in function.captured if node in self._constants}
        return traced(function([*(self._taped(self.graph.leaves[leaf]) for leaf in leaves), *given.values()], hoisted))

    def _in_rings(self, accesses: Iterable[RingAccess]) -> list[tuple[RingAccess, Array, Any]]:
        accesses = [each for each in accesses if each.ring in self.rings]
        starts = self._computed([each.start for each in accesses], {})
        return [
            (each, self.rings[each.ring], start + each.offset) for each, start in zip(accesses, starts, strict=True)
        ]

    def _pull_back(self, weighted: list[tuple[Value, Any]], replaced: Iterable[Any], is_careful: bool) -> None:
        """Add the slopes of some weighted values to the adjoints. Those of the `replaced` slots start from zero."""
        graph, replaced = self.graph, set(replaced)
        keys: list[Any] = [key for key in self.places if type(key) is Node or key in graph.old]
        reads = self._in_rings(graph.reads)
        inputs: list[Any] = [graph.old.get(key, key) for key in keys] + [each.value for each, *_ in reads]
        weights = {symbol(): weight.items[0] for _, weight in weighted}
        found = pulled_back(zip((value for value, _ in weighted), weights, strict=True), inputs, is_careful)
        slopes = self._computed(found, weights)
        changes = {key: scalar(0.0) for key in self.places if key in replaced}
        for key, slope in zip(keys, slopes, strict=False):
            if key in replaced or slope.items[0] != 0:
                changes[key] = slope
        # In the order in which the pass back finds them, so that few values wait in registers.
        for key, slope in sorted(changes.items(), key=lambda pair: getattr(pair[1].items[0], "serial", 0)):
            place = self.places[key]
            self.adjoints[place] = slope if key in replaced else self.adjoints[place] + slope
        for (_, ring, place), slope in zip(reads, slopes[len(keys) :], strict=True):
            if slope.items[0] != 0:
                ring[place] += slope

    def _seed(self) -> None:
        self._pull_back([(self.reported, scalar(1.0))], (), is_careful=True)

    def _undo_step(self, unwinding: Unwinding) -> None:
        adjoint, flow = unwinding.adjoint, unwinding.flow
        places = [self.places.get(node.data) for node in self.system.state]
        adjoint.state.assign(0.0 if place is None else self.adjoints[place] for place in places)
        adjoint.given.assign(self._computed([self.graph.value(node) for node in flow.captured], {}))
        guesses = [sampled(value) for loop in flow.hybrid.loops for value in loop.solution]
        moved = [self.tick.advance.state[index] for index in flow.moving]
        taped = (traced([*map(self._taped, values)]) for values in (self.system.start, guesses, moved))
        unwinding.through_tick(self.now.value, *taped)
        for place, slope in zip(places, adjoint.state, strict=True):
            if place is not None:
                self.adjoints[place] = slope

    def _undo_tick(self) -> None:
        graph = self.graph
        written = [slot for slot in graph.new if slot in self.places]
        weighted = [(graph.new[slot], self.adjoints[self.places[slot]]) for slot in written]
        writes = self._in_rings(graph.writes)
        whens = self._computed([each.when for each, *_ in writes], {})
        for (access, ring, place), is_due in zip(writes, whens, strict=True):
            weighted.append((remade("select", access.when, access.value, 0.0), weight := ring[place]))
            ring[place] = np.where(is_due != 0, 0.0, weight)
        if self.unwinding:
            adjoint = self.unwinding.adjoint
            captured = [graph.value(adjoint.flow.captured[index]) for index in adjoint.active]
            weighted += zip(captured, adjoint.captured, strict=True)
        self._pull_back(weighted, written, self.is_careful)

    def _conclude(self) -> None:
        """From the initial values and the constants to the parameters."""
        graph = self.graph
        values = {key: key if type(key) is Node else graph.initial.get(key, 0.0) for key in self.places}
        weighted = [(value, self.adjoints[self.places[key]].items[0]) for key, value in values.items()]
        loads = [graph.variables.get((cells, i)) or symbol() for cells in self.wanted for i in range(cells.size)]
        Array(len(loads), key=("adjoint", "gradient")).assign(traced(pulled_back(weighted, loads, is_careful=True)))

    def _hoist(self) -> None:
        for node, cells in self._constants.items():
            Array.on(cells)[0] = scalar(node)

    def procedure(self) -> Procedure:
        """It undoes the ticks from before `now` down to `first`. Writing it decides what the tape holds."""
        seed, undo_tick = Subroutine(self._seed), Subroutine(self._undo_tick)
        steps = [Subroutine(lambda: self._undo_step(unwinding))] if (unwinding := self.unwinding) else []
        for part in (seed, undo_tick, *steps):
            _ = part.body

        def backward() -> None:
            Subroutine(self._hoist, is_masked=False)()
            for _ in each(self.now.value - self.first.value):
                self.now.value -= 1
                self._row_start.value = (self.now.value - self.first.value) * len(self.columns)
                with when(self.now.value == self.end.value):
                    seed()
                with when(self.now.value < self.end.value):
                    for part in (*steps, undo_tick):
                        part()
            with when(self.now.value == 0):
                Subroutine(self._conclude)()

        return Procedure("backward", lambda: statements(backward))


def compile_gradient(
    system: System, target: Target, wanted: list[Variable], lanes: int, is_careful: bool
) -> GradientProgram:
    backward, last = _Backward(system, target, wanted, is_careful), system.model.time.last
    procedure, width = backward.procedure(), max(len(backward.columns), 1)
    rows = int(min(max(TAPE_NUMBERS // width, 2), last + 1))
    backward.tape.size = rows * width
    start = apply("mul", apply("sub", TICK, backward.first.cells.load()), float(len(backward.columns)))
    writes = [write(ALWAYS, backward.tape, start, column, value) for value, column in backward.columns.items()]
    tick = replace(backward.tick, effects=backward.tick.effects + writes)
    tick.advance.kept.append(backward.tape)
    request = Request({}, {VALUE: target.tap}, lanes, expected_ticks=last * lanes)
    program = compile_scheduled(system, request, tick, [*schedule_of(tick), procedure])
    histories = list(backward.flow.hybrid.histories) if backward.flow else []
    return GradientProgram(program, rows, backward.stack.rows - SPARE_ROWS if backward.stack else 0, histories)
