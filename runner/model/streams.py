"""An input's past, kept in ring buffers (timing rule 4)."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from ...blocks import Stream
from ...blocks.block import TICK_TOLERANCE
from ...blocks.precomputed import precomputed
from ...common.budget import spend
from ..ir.nodes import ALWAYS, PER_RUN, VARIES, Cells, Node, Value, read, store, write
from ..ir.simplify import apply
from ..ir.tracing import Traced, assume_answer, elements
from ..ir.tracing.arrays import elementwise
from ..ir.tracing.types import TRUTH
from .clocks import Rate, to_ticks
from .history import History
from .memory import MOST_REMEMBERED, STAGE, TICK, Counters, now
from .reading.variables import differs_by_row, traced_at

MOST_IN_WINDOW = 100_000
_LEAST_SHARED_TICKS, _SHARED_GROWTH = 512, 8
"""The rows of a study share a delay line of that length, or a power of that many times as long."""


class Past(NamedTuple):
    """The label of a delayed number."""

    source: Value
    seconds: Value
    initial: Value
    is_held: bool


class Novelty(NamedTuple):
    """The label of whether an input has a new sample."""

    name: str
    rate: Rate


@dataclass(eq=False, slots=True)
class Window(Cells):
    """The ring behind a window. A `read` at offset i is element i of the window, whose last row is the source."""

    source: Any = None
    period: float | None = None


def _scalar(value: Value) -> Any:
    return Traced([value], ())


def _row_start(sample: Any, rows: int, width: int) -> Value:
    """Where a sample's row begins in a ring."""
    return ((sample - rows * np.floor(sample / rows)) * width).items[0]


def _check_delay(seconds: float, step: float, is_whole: float) -> None:
    if is_whole:
        to_ticks(seconds, step, "the delay of a held signal", least=1)
    if seconds / step < 1 - TICK_TOLERANCE:
        raise ValueError(f"its delay is shorter than the step; use a step of {seconds:g} s or less")


def _room_for(ticks: Any) -> float:
    """The length of a delay line, for a delay that may differ between the rows of a study."""
    if type(ticks) is not Traced:
        return ticks
    room, needed = float(_LEAST_SHARED_TICKS), traced_at(ticks)
    while room < needed:
        room *= _SHARED_GROWTH
    assume_answer(ticks <= room)
    return room


@dataclass
class TracedStream(Stream):
    name: str
    latest: Traced
    rate: Rate
    reader_due: Value
    step: float
    counters: Counters
    commits: list[Node]
    reader_active: Value = 1.0
    """Whether the reader's subsystem is enabled, which may differ between runs."""
    histories: list[History] | None = None
    """Where to list the history of an input whose past the solver keeps, step by step."""
    _rings: dict[tuple[str, int], Cells] = field(default_factory=dict)

    @property
    def value(self) -> Traced:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.latest.copy()  # the block may write into it

    @property
    def period(self) -> float | None:
        return None if self.rate.period is None else self.rate.period * self.step

    @cached_property
    def is_new(self) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        seen = Cells(("seen", self.name), flags=VARIES if self.reader_active == 1.0 else VARIES | PER_RUN)
        so_far = self.counters.so_far(self.rate)
        self.commits.append(store(self.reader_due, seen, 0, apply("select", self.reader_active, so_far, seen.load())))
        return Traced([Node("label", (apply("lt", seen.load(), so_far),), Novelty(self.name, self.rate))], (), TRUTH)

    def _ring(self, use: str, rows: int, copies: int, when: Value, sample: Value) -> Cells:
        width = self.value.size
        if (use, rows) not in self._rings:
            self.counters.remember((use, self.name, rows), copies * rows * width)
            spend(copies * width)
            kind = partial(Window, source=self.value, period=self.period) if use == "window" else Cells
            ring = self._rings[use, rows] = kind((use, self.name, rows), copies * rows * width, np.nan)
            start = _row_start(_scalar(sample), rows, width)
            for copy in range(copies):
                for index, item in enumerate(self.value.items):
                    self.commits.append(write(when, ring, start, copy * rows * width + index, item))
        return self._rings[use, rows]

    def window(self, count: int) -> Any:
        if not 1 <= count * self.value.size <= MOST_IN_WINDOW:
            raise ValueError(f"a window holds from 1 to {MOST_IN_WINDOW:,} numbers")
        # Each sample is written twice, a ring's length apart, so that any window is one unbroken stretch.
        ring = self._ring("window", count, 2, self.counters.due(self.rate), self.counters.earlier(self.rate))
        so_far = _scalar(self.counters.so_far(self.rate))
        start = _row_start(so_far, count, self.value.size)
        spend(count * self.value.size)
        older = [read(ring, start, index) for index in range((count - 1) * self.value.size)]
        newest, _ = elements(np.where(so_far > 0, self.value, np.nan))
        return Traced(older + newest, (count, *self.value.shape))

    def delayed(self, seconds: Any, initial: Any = 0.0, longest: float | None = None) -> Any:
        is_fixed = longest is None
        if is_fixed:
            seconds = bound = seconds if differs_by_row(seconds) else float(seconds)
            if seconds == 0:
                return self.value + np.zeros(np.shape(initial))
        else:
            bound = float(longest)
        precomputed(_check_delay, bound, self.step, is_fixed and not self.rate.continuous)
        most = np.maximum(bound / self.step, 1.0) if type(bound) is Traced else max(bound / self.step, 1.0)
        room = _room_for(most)
        rows = ceil(min(room, MOST_REMEMBERED)) + 2
        ring = self._ring("delay", rows, 1, ALWAYS, TICK)
        wanted = Traced(*elements(seconds)) / self.step
        if wanted.size != 1:
            raise ValueError("its delay must be a single number")
        lag = np.fmin(np.fmax(wanted.reshape(()), 1.0), most)
        lag = np.where(abs(lag - np.rint(lag)) < TICK_TOLERANCE, np.rint(lag), lag)
        tick = _scalar(TICK)
        if self.rate.continuous:
            position = tick + _scalar(STAGE) - lag
            before = np.floor(position)
            first, fraction = self._at(ring, rows, before), position - before
            past = np.where(fraction == 0, first, first + fraction * (self._at(ring, rows, before + 1) - first))
        else:
            past = self._at(ring, rows, tick - np.ceil(lag))
        past = np.where(tick >= lag, past, initial)
        if self.histories is not None:
            is_whole = lag == np.rint(lag) if type(bound) is Traced or type(lag.items[0]) is float else False
            if type(bound) is Traced:  # rows that will be refused go with the many that are not whole
                is_whole &= wanted >= 1 - TICK_TOLERANCE
            past = self._from_history(past, lag, is_whole, self._history(most, room), initial)
        past = np.where(np.isnan(wanted), np.nan, past)

        def labelled(value: Value, *facts: Value) -> Value:
            return Node("label", (value,), Past(*facts, is_held=not self.rate.continuous), VARIES)

        return elementwise(labelled, past, self.value, lag * self.step + 0.0 * wanted.reshape(()), initial)

    def _history(self, longest: Any, room: float) -> History:
        assert self.histories is not None
        for each in self.histories if type(longest) is not Traced else ():
            if each.key == (self.name, room) and type(each.longest) is not Traced:
                return each
        self.histories.append(history := History(self.name, self.value.items, longest, room))
        self.counters.remember(("history", *history.key), history.size)
        return history

    def _from_history(self, from_ticks: Any, lag: Any, is_whole: Any, history: History, initial: Any) -> Any:
        """The samples at ticks serve where they are exact, which spares a history if no state feels the delay."""
        between = history.at(_scalar(now()) - lag, initial, self.value.shape)
        if self.rate.continuous and not assume_answer(is_whole):
            history.is_read_at_ticks = True
            return between
        return elementwise(lambda *forms: Node("edge", forms, None, VARIES), from_ticks, between)

    def _at(self, ring: Cells, rows: int, tick: Any) -> Any:
        start = _row_start(tick, rows, self.value.size)
        stored = Traced([read(ring, start, index) for index in range(self.value.size)], self.value.shape)
        # The solver's stages may need this tick's value before it has reached the ring.
        fresh = Traced([Node("at_tick", (), item, VARIES | PER_RUN) for item in self.value.items], self.value.shape)
        return np.where(tick == _scalar(TICK), fresh, stored) if self.rate.continuous else stored
