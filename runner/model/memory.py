"""What a run remembers besides its states: the tick, held values, and the counters behind each clock."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from ..ir.nodes import ALWAYS, PER_RUN, VARIES, Cells, Node, Value, store, symbol
from ..ir.simplify import apply
from ..ir.tracing.functions import table_reader
from .clocks import EVERY_TICK, Clock, Listed, Rate

MOST_REMEMBERED = 100_000_000

TICK_CELL = Cells("tick", flags=VARIES)
TICK = TICK_CELL.load()
STAGE = symbol("stage", VARIES)
"""How far into the step the solver is, from 0 to 1. At the tick it is -0.0, which costs no addition."""


def now() -> Value:
    """The time, in ticks."""
    return apply("add", TICK, STAGE)


def after(effect: Node, cells: Cells, index: int) -> Node:
    """A load that waits for an effect of the same tick."""
    return Node("after", (effect,), (cells, index), VARIES | PER_RUN)


def held(when: Value, cells: Cells, index: int, value: Value) -> Value:
    """A value that is computed only at some ticks, and remembered in between."""
    return value if when == ALWAYS else after(store(when, cells, index, value), cells, index)


@dataclass
class Counters:
    """For each rate in use: whether it has a sample at this tick, and how many came before."""

    commits: list[Node] = field(default_factory=list)
    rings: dict[Hashable, int] = field(default_factory=dict)
    """How many numbers each delay line and window remembers."""
    remembered: int = 0
    _known: dict[Rate, tuple[Value, Value]] = field(default_factory=dict)

    def remember(self, ring: Hashable, numbers: int) -> None:
        """Make room for a ring buffer. Its block may be traced again, at another width."""
        total = self.remembered - self.rings.get(ring, 0) + numbers
        if total > MOST_REMEMBERED:
            raise ValueError(
                f"delays and windows would remember more than the limit of {MOST_REMEMBERED:,} numbers in all. "
                "Shorten it, or use a longer step"
            )
        self.remembered, self.rings[ring] = total, numbers

    def due(self, rate: Rate) -> Value:
        return self._counter(rate.sampled)[0]

    def earlier(self, rate: Rate) -> Value:
        return self._counter(rate.sampled)[1]

    def so_far(self, rate: Rate) -> Value:
        """The number of samples, with any at this tick."""
        return apply("add", *self._counter(rate.sampled))

    def _counter(self, rate: Rate) -> tuple[Value, Value]:
        if rate == EVERY_TICK:
            return ALWAYS, TICK
        if rate not in self._known:
            cells = Cells(("samples", rate), flags=VARIES)
            count, due = cells.load(), 0.0
            for clock in rate.clocks:
                is_alone = len(rate.clocks) == 1
                due = apply("or", due, _is_due(clock, count) if is_alone else self.due(Rate(frozenset({clock}))))
            self._known[rate] = due, count
            self.commits.append(store(ALWAYS, cells, 0, apply("add", count, due)))
        return self._known[rate]


def _is_due(clock: Clock, count: Value) -> Value:
    if isinstance(clock, Listed):
        return apply("eq", TICK, table_reader(np.append(clock.ticks, np.inf))(count)[0])
    return apply("eq", TICK, apply("add", apply("mul", count, float(clock.period)), float(clock.offset)))
