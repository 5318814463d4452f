"""A compiled diagram. Pickled, it holds no graph and names no file, so it can go to another process or machine."""

import threading
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ...common.collector import collector_paused
from ..ir.nodes import ALWAYS, Cells, Node, store
from ..ir.procedures import Procedure, nodes_in
from ..model.model import Model
from ..model.noise import RUN, SEED
from ..model.reading.instances import Tap
from ..model.settings import Time
from ..model.status import ALIVE, FAILED
from ..model.system import System
from ..solvers import advance_of
from .cell_names import interleaved_orders, named_cells
from .facts import BlockFacts, PythonFacts, Suspect, block_facts, python_facts, stoppers_of, suspects_of
from .layout import PADDING, MemoryLayout
from .llvm.native import Kernel, register_lanes
from .llvm.statements import module_text
from .recording import LAST_TICK, Column, RecordBuffer, describe
from .schedule import Schedule, schedule
from .sweeps import swept_schedule
from .tick import Tick, tick_of

_ALWAYS_OPTIMISED = 12_000
"""The most nodes that LLVM is asked to work hard on, however short the run."""
_TICKS_TO_REPAY = 50_000
"""Optimising a node takes about as long as it saves in this many ticks."""
_PATIENCE_A_BYTE = 1e-7
"""In seconds: about a third of what it takes to optimise a module's text."""
_STEPS_A_TICK = 4
"""A deferred procedure is part of a solver, which runs it several times a tick."""
_extending = threading.RLock()


def repays_optimising(ticks: float) -> bool:
    return ticks >= _TICKS_TO_REPAY


class Request(NamedTuple):
    """What a program is compiled to do."""

    recorded: Mapping[str, Tap]
    watched: Mapping[str, Tap]
    """Signals whose value can be read at any tick."""
    lanes: int = 1
    substeps: int = 1
    expected_ticks: float = 0
    is_stepped: bool = False
    """Whether it may go on past the stop time."""


class Source(NamedTuple):
    """An LLVM module."""

    text: str
    optimise: bool


class Footprint(NamedTuple):
    """The memory that the modules so far need. Each deferred one adds to the end of it."""

    size: int
    fills: list[tuple[slice, Any]]
    """What memory holds at the start, where that is not zero."""
    tables: np.ndarray
    deferred: frozenset[int] = frozenset()
    """The numbers of the deferred procedures that it has room for."""


def _footprint(layout: MemoryLayout, fills: list[tuple[slice, Any]], start: int) -> Footprint:
    """`fills` are those of the slots before `start`."""
    filled = [(at, each) for each, at in layout.slots.items() if at >= start and isinstance(each, Cells)]
    filled = [(at, each) for at, each in filled if (each.fill if type(each.fill) is float else np.any(each.fill))]
    fresh = [(slice(at, at + each.size), np.reshape(each.fill, (-1, 1))) for at, each in filled]
    return Footprint(layout.size, fills + fresh, np.frombuffer(b"".join([*layout.tables, bytes(8 * PADDING)])))


def _source(layout: MemoryLayout, roots: list[Procedure], request: Request, may_hurry: bool = False) -> Source:
    """With `may_hurry`, a large module is left unoptimised unless the run is long, as it can be replaced later."""
    procedures, is_deferred = layout.place(roots), roots[0].is_deferred
    repeated = [each for each in procedures if is_deferred or each.name not in ("setup", "start")]
    nodes, calls = sum(1 for each in repeated for _ in nodes_in(each.body)), _STEPS_A_TICK if is_deferred else 1
    is_small = nodes <= _ALWAYS_OPTIMISED * (1 if may_hurry else calls)
    optimise = is_small or repays_optimising(request.expected_ticks * calls)
    return Source(module_text(procedures, [] if is_deferred else roots, layout, request.lanes, optimise), optimise)


@dataclass(eq=False)
class Program:
    source: Source
    lanes: int
    time: Time
    footprint: Footprint
    cells: dict[Hashable, slice]
    buffers: list[RecordBuffer]
    watched: dict[str, Column]
    calls: list[tuple[str, str]]
    interleaved: dict[Hashable, np.ndarray]
    blocks: dict[str, BlockFacts]
    stoppers: list[str]
    python: dict[str, PythonFacts]
    suspects: dict[str, list[Suspect]]
    """For the solver `auto`, by the names of `Suspects`."""
    deferred_sources: dict[int, Source] = field(default_factory=dict)
    deferred_kernels: dict[int, Kernel] = field(default_factory=dict)
    unwritten: tuple[MemoryLayout, Request] | None = None
    """What it takes to write the deferred procedures."""
    _patience: float = inf
    """For how many more seconds the first may run unoptimised."""
    _replaced: list[Kernel] = field(default_factory=list)
    """Another thread may still be running one."""

    @cached_property
    def kernel(self) -> Kernel:
        return Kernel(*self.source)

    def _write(self, number: int, may_hurry: bool = False) -> None:
        if number not in self.deferred_sources and self.unwritten:
            layout, request = self.unwritten
            with collector_paused():
                self.deferred_sources[number] = _source(layout, [layout.deferred[number]], request, may_hurry)
            grown = _footprint(layout, self.footprint.fills, self.footprint.size)
            self.footprint = grown._replace(deferred=frozenset(self.deferred_sources))

    def load_deferred(self, number: int) -> None:
        with _extending:
            may_hurry = self.lanes == 1 and number == 0  # only a hard model needs more, and a study has many runs
            self._write(number, may_hurry)
            if number not in self.deferred_kernels:
                self.deferred_kernels[number] = Kernel(*(source := self.deferred_sources[number]))
                if may_hurry and not source.optimise:
                    self._patience = _PATIENCE_A_BYTE * len(source.text)

    def note_running(self, seconds: float) -> bool:
        """Optimise the first deferred procedure once its runs have proved long. Gives whether it has just done so."""
        self._patience -= seconds
        if self._patience > 0 or not self.unwritten:
            return False
        layout, request = self.unwritten
        with _extending, collector_paused():
            self._patience = inf
            source = _source(layout, layout.deferred[:1], request._replace(expected_ticks=inf))
            self._replaced.append(self.deferred_kernels[0])
            self.deferred_sources[0], self.deferred_kernels[0] = source, Kernel(*source)
        return True

    def _write_all(self) -> None:
        with _extending:
            for number, _ in enumerate(self.unwritten[0].deferred if self.unwritten else ()):  # the list grows
                self._write(number)

    def load_all(self) -> None:
        """Compile now all that a run could need."""
        self._write_all()
        for number in self.deferred_sources:
            self.load_deferred(number)
        if self._patience < inf:
            self.note_running(self._patience)
        _ = self.kernel

    def __getstate__(self) -> dict[str, Any]:
        self._write_all()
        state = {name: value for name, value in vars(self).items() if name != "kernel"}
        return state | {"deferred_kernels": {}, "unwritten": None, "_replaced": []}


def scheduled(system: System, request: Request) -> tuple[Tick, Schedule]:
    """All that a back end prints."""
    last = inf if request.is_stepped else system.model.time.last
    tick = tick_of(system, advance_of(system, request.substeps), request.recorded, request.watched, last)
    if index := system.model.overrides.index:
        lanes = register_lanes() if request.lanes == 1 else 1  # copies take the lanes that a study's runs do not
        return swept_schedule(system, tick, _first_stores(tick), index.count, lanes)
    return tick, schedule_of(tick)


def _first_stores(tick: Tick) -> list[Node]:
    initial = [(cells, index, value) for cells, values in tick.initial for index, value in enumerate(values)]
    return [store(ALWAYS, *each) for each in initial if type(each[2]) is Node]


def schedule_of(tick: Tick) -> Schedule:
    return schedule(tick, _first_stores(tick))


def compile_system(system: System, request: Request) -> Program:
    return compile_scheduled(system, request, *scheduled(system, request))


def compile_scheduled(system: System, request: Request, tick: Tick, procedures: Iterable[Procedure]) -> Program:
    model, layout, first_values = system.model, MemoryLayout(tick.own_lanes), list[float]()
    for cells, values in tick.initial:
        first_values += [0.0] * (layout.slot(cells) - len(first_values))
        first_values += [0.0 if type(value) is Node else value for value in values]
    for cells in (SEED, RUN, ALIVE, FAILED, LAST_TICK, *model.overrides.cells.values(), *tick.advance.kept):
        layout.slot(cells)
    source = _source(layout, list(procedures), request)
    fills = [(slice(len(first_values)), np.reshape(first_values, (-1, 1)))]
    named = named_cells(system, layout)
    return Program(
        source=source,
        lanes=request.lanes,
        time=model.time,
        footprint=_footprint(layout, fills, len(first_values)),
        cells=named,
        interleaved=interleaved_orders(model, layout),
        buffers=tick.buffers,
        watched=_watched_columns(model, request, tick.buffers),
        calls=layout.python,
        blocks=block_facts(system),
        stoppers=stoppers_of(system),
        python=python_facts(model),
        suspects=suspects_of(tick.advance, named),
        unwritten=(layout, request) if layout.deferred else None,
    )


def _watched_columns(model: Model, request: Request, buffers: list[RecordBuffer]) -> dict[str, Column]:
    recorded = {request.recorded[name]: column for each in buffers for name, column in each.columns.items()}
    return {name: recorded.get(tap) or describe(model, tap) for name, tap in request.watched.items()}
