"""A compiled diagram. It holds no graph and names no file, so it can be sent to another process or machine."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ..errors import Place
from ..ir.nodes import Cells, Node
from ..model.memory import ALWAYS, store
from ..model.model import Model
from ..model.noise import RUN, SEED
from ..model.reading.instances import Tap
from ..model.settings import Time
from .link import ALIVE, FAILED, Linker
from .loops import PADDING
from .lower import Layout, lower
from .native import Kernel
from .recording import LAST_TICK, Column, Sheet, describe
from .schedule import schedule

_ALWAYS_OPTIMISED = 12_000
"""The most nodes that LLVM is asked to work hard on, however short the run."""
_TICKS_TO_REPAY = 50_000
"""Optimising a node takes about as long as it saves in this many ticks."""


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


class BlockFacts(NamedTuple):
    """What a run must know of a block, to say why it ended."""

    place: Place
    is_continuous: bool
    holds_nan: bool
    stop_failure: str | None


class PythonFacts(NamedTuple):
    place: Place
    period: float | None
    inputs: Mapping[str, tuple[int, ...]]
    outputs: Mapping[str, tuple[int, ...]]


@dataclass(eq=False)
class Program:
    text: str
    optimise: bool
    lanes: int
    time: Time
    size: int
    cells: dict[Hashable, slice]
    fills: list[tuple[slice, Any]]
    """What memory holds at the start, where that is not zero."""
    tables: np.ndarray
    sheets: list[Sheet]
    watched: dict[str, Column]
    calls: list[tuple[str, str]]
    blocks: dict[str, BlockFacts] = field(default_factory=dict)
    stoppers: list[str] = field(default_factory=list)
    python: dict[str, PythonFacts] = field(default_factory=dict)

    @cached_property
    def kernel(self) -> Kernel:
        return Kernel(self.text, self.optimise)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "kernel"}


def compile_model(model: Model, request: Request) -> Program:
    tick = Linker(model).link(
        request.recorded, request.watched, request.substeps, inf if request.is_stepped else model.time.last
    )
    layout = Layout()
    for cells in (SEED, RUN, ALIVE, FAILED, LAST_TICK, *model.overrides.cells.values()):
        layout.slot(cells)
    first_stores, first_values = [], []
    for cells, values in tick.initial:
        layout.slot(cells)
        first_values += [0.0 if type(value) is Node else value for value in values]
        first_stores += [store(ALWAYS, cells, i, value) for i, value in enumerate(values) if type(value) is Node]
    fills: list = [(slice(layout.size - len(first_values), layout.size), np.array(first_values).reshape(-1, 1))]
    order = schedule(tick, first_stores)
    nodes = sum(len(region.nodes) for function in order.tick for region in function)
    optimise = nodes <= _ALWAYS_OPTIMISED or repays_optimising(request.expected_ticks)
    text = lower(order, request.lanes, optimise, layout)
    places = {cells: slice(at, at + cells.size) for cells, at in layout.slots.items() if isinstance(cells, Cells)}
    program = Program(
        text=text,
        optimise=optimise,
        lanes=request.lanes,
        time=model.time,
        size=layout.size,
        cells={cells.key: place for cells, place in places.items() if cells.key},
        fills=fills + [(place, cells.fill) for cells, place in places.items() if cells.fill != 0],
        tables=np.frombuffer(b"".join([*layout.tables, bytes(8 * PADDING)])),
        sheets=tick.sheets,
        watched={name: describe(model, tap) for name, tap in request.watched.items()},
        calls=layout.calls,
    )
    _add_facts(program, model)
    return program


def _add_facts(program: Program, model: Model) -> None:
    for instance, each in model.widths.equations.items():
        block = instance.block
        if each.state or each.stop != 0.0:
            facts = BlockFacts(instance.place, each.slopes is not None, block.holds_nan, block.stop_failure())
            program.blocks[instance.path] = facts
        if each.stop != 0.0:
            program.stoppers.append(instance.path)
        if each.python_shapes is not None:
            period = model.rates.seconds(model.rates.blocks[instance])
            outputs = {port: value.shape for port, value in each.outputs.items()}
            program.python[instance.path] = PythonFacts(instance.place, period, each.python_shapes, outputs)
