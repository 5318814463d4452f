"""A run's program with a tape, and the pass back along that tape.

Each tick writes a row: the numbers from memory that its slopes need. The backward pass computes the tick again from
that row, and then its adjoint.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from ..codegen.program import Program, Request, compile_scheduled, schedule_of
from ..codegen.tick import tick_of
from ..ir.control import Array, Scalar, Subroutine, each, statements, when
from ..ir.nodes import Node, Value, Variable, symbol
from ..ir.procedures import Procedure, with_callees
from ..ir.simplify import remade
from ..ir.tracing import traced
from ..model.history import History
from ..model.hybrid import HybridSystem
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
from .tape import Tape, store_as_found
from .tick_graph import RingAccess, TickGraph
from .tick_lanes import TICK_LANES, TickLanes
from .unwinding import Unwinding

TAPE_NUMBERS = 1 << 20
"""For each lane: the size of the tape, and that of the solver's log."""
VALUE = "value"
_USUAL_REPEATS = 10
"""A search asks for a gradient again and again."""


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


def _set(array: Array, place: Any, slope: Any) -> None:
    array[place] = slope


def _add(array: Array, place: Any, slope: Any) -> None:
    if slope.items[0] != 0:
        array[place] += slope


class _Backward:
    def __init__(self, system: System, target: Target, wanted: list[Variable], lanes: int, is_careful: bool) -> None:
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
            advance.kept += [*self.stack.kept, *(history.pieces.count.cells for history in flow.hybrid.histories)]

        self.tape = Tape(graph, TICK_LANES if lanes == 1 else 1)
        self.tick_lanes = TickLanes(self.tape, len(activity.constants)) if lanes == 1 else None
        self.end = Scalar(key=("tape", "end"))
        """The tick at which each run gave its report."""

    def _in_rings(self, accesses: Iterable[RingAccess]) -> list[tuple[RingAccess, Array, Any]]:
        accesses = [each for each in accesses if each.ring in self.rings]
        starts = self.tape.computed([each.start for each in accesses])
        return [
            (each, self.rings[each.ring], start + each.offset) for each, start in zip(accesses, starts, strict=True)
        ]

    def _pull_back(
        self, weighted: list[tuple[Value, Any]], replaced: Iterable[Any], is_careful: bool, lanes: TickLanes | None
    ) -> None:
        """Add the slopes of some weighted values to the adjoints. Those of the `replaced` slots start from zero."""
        graph, replaced, constants = self.graph, set(replaced), self.activity.constants
        slots: list[Any] = [key for key in self.places if key in graph.old]
        reads = self._in_rings(graph.reads)
        inputs: list[Any] = [*(graph.old[slot] for slot in slots), *constants, *(each.value for each, *_ in reads)]
        weights = {symbol(): partial(getitem, weight.items, 0) for _, weight in weighted}
        found = iter(pulled_back(zip((value for value, _ in weighted), weights, strict=True), inputs, is_careful))
        slopes = dict.fromkeys((key for key in self.places if key in replaced), 0.0)
        slopes |= {key: next(found) for key in [*slots, *constants]}
        summed = [slopes.pop(constant) for constant in constants] if lanes else []
        carried = [
            (slope, partial(_set if key in replaced else _add, self.adjoints, self.places[key]))
            for key, slope in slopes.items()
        ]
        carried += [(next(found), partial(_add, ring, place)) for _, ring, place in reads]
        if lanes:
            lanes.undo_tick(carried, summed, weights)
        else:
            store_as_found(self.tape.computed([slope for slope, _ in carried], weights), [each for _, each in carried])

    def _seed(self) -> None:
        self._pull_back([(self.reported, scalar(1.0))], (), is_careful=True, lanes=None)

    def _undo_step(self, unwinding: Unwinding) -> None:
        adjoint, flow = unwinding.adjoint, unwinding.flow
        places = [self.places.get(node.data) for node in self.system.state]
        adjoint.state.assign(0.0 if place is None else self.adjoints[place] for place in places)
        adjoint.given.assign(self.tape.computed([self.graph.value(node) for node in flow.captured]))
        guesses = [sampled(value) for loop in flow.hybrid.loops for value in loop.solution]
        moved = [self.tick.advance.state[index] for index in flow.moving]
        taped = (traced([*map(self.tape.taped, values)]) for values in (self.system.start, guesses, moved))
        unwinding.through_tick(self.tape.now.value, *taped)
        for place, slope in zip(places, adjoint.state, strict=True):
            if place is not None:
                self.adjoints[place] = slope

    def _undo_tick(self) -> None:
        graph = self.graph
        written = [slot for slot in graph.new if slot in self.places]
        weighted = [(graph.new[slot], self.adjoints[self.places[slot]]) for slot in written]
        writes = self._in_rings(graph.writes)
        whens = self.tape.computed([each.when for each, *_ in writes])
        for (access, ring, place), is_due in zip(writes, whens, strict=True):
            weighted.append((remade("select", access.when, access.value, 0.0), weight := ring[place]))
            ring[place] = np.where(is_due != 0, 0.0, weight)
        if self.unwinding:
            adjoint = self.unwinding.adjoint
            captured = [graph.value(adjoint.flow.captured[index]) for index in adjoint.active]
            weighted += zip(captured, adjoint.captured, strict=True)
        self._pull_back(weighted, written, self.is_careful, self.tick_lanes)

    def _conclude(self) -> None:
        """From the initial values and the constants to the parameters."""
        graph = self.graph
        values = {key: key if type(key) is Node else graph.initial.get(key, 0.0) for key in self.places}
        adjoints = {key: self.adjoints[place] for key, place in self.places.items()}
        if self.tick_lanes:
            for index, constant in enumerate(self.activity.constants):
                adjoints[constant] = adjoints[constant] + self.tick_lanes.total(index)
        weighted = [(value, adjoints[key].items[0]) for key, value in values.items()]
        loads = [graph.variables.get((cells, i)) or symbol() for cells in self.wanted for i in range(cells.size)]
        Array(len(loads), key=("adjoint", "gradient")).assign(traced(pulled_back(weighted, loads, is_careful=True)))

    def procedure(self) -> Procedure:
        """It undoes the ticks from before `now` down to `first`. Writing it decides what the tape holds."""
        seed, undo_tick = Subroutine(self._seed), Subroutine(self._undo_tick)
        steps = [Subroutine(lambda: self._undo_step(unwinding))] if (unwinding := self.unwinding) else []
        tape = self.tape
        with_callees([seed, undo_tick, *steps])  # this writes their bodies

        def backward() -> None:
            Subroutine(tape.hoist, is_masked=False)()
            for _ in each(tape.now.value - tape.first.value):
                tape.step_back()
                with when(tape.now.value == self.end.value):
                    seed()
                with when(tape.now.value < self.end.value):
                    for part in (*steps, undo_tick):
                        part()
            with when(tape.now.value == 0):
                Subroutine(self._conclude)()

        return Procedure("backward", lambda: statements(backward))


def compile_gradient(
    system: System, target: Target, wanted: list[Variable], lanes: int, is_careful: bool
) -> GradientProgram:
    backward, last = _Backward(system, target, wanted, lanes, is_careful), system.model.time.last
    procedure = backward.procedure()
    rows, writes = backward.tape.close(TAPE_NUMBERS, last + 1)
    tick = replace(backward.tick, effects=backward.tick.effects + writes, own_lanes=backward.tape.lanes)
    tick.advance.kept.append(backward.tape.cells)
    request = Request({}, {VALUE: target.tap}, lanes, expected_ticks=_USUAL_REPEATS * last * lanes)
    program = compile_scheduled(system, request, tick, [*schedule_of(tick), procedure])
    histories = list(backward.flow.hybrid.histories) if backward.flow else []
    return GradientProgram(program, rows, backward.stack.rows - SPARE_ROWS if backward.stack else 0, histories)
