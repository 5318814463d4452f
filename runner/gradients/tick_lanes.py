"""A single run's pass back, with neighbouring ticks in the SIMD lanes that it leaves idle.

Only the adjoints of the state must go from one tick to the one before. What the run alone decides is computed ahead,
and the slopes in the parameters are summed afterwards, each for a whole group of ticks at once.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, when
from ..ir.nodes import VARIES, Node, Packed, Value, ancestors
from .tape import Sources, Store, Tape, store_as_found

TICK_LANES = 8
"""The same on every processor, as it sets the order of a sum."""


class _SideBySide:
    """Some numbers for each tick of a group."""

    def __init__(self, count: int, key: Any = None) -> None:
        self.floats = Array(count * TICK_LANES, key=key)
        self.vectors = Array.on(Packed.of(self.floats.cells, TICK_LANES))

    def of_tick(self, lane: Any, index: int) -> Value:
        return self.floats[lane, index * TICK_LANES].items[0]

    def of_group(self, index: int) -> Value:
        return self.vectors[index].items[0]


def _used(nodes: Sequence[Node], results: Sequence[Value]) -> list[Node]:
    """The nodes that vary, and that some others need or that are results, but for those others."""
    own, used = set(nodes), dict.fromkeys([*(arg for node in nodes for arg in node.args), *results])
    return [each for each in used if type(each) is Node and each.flags & VARIES and each not in own]


class TickLanes:
    def __init__(self, tape: Tape, sums: int) -> None:
        self.tape, self._sums = tape, _SideBySide(sums, ("adjoint", "sums"))
        self._end = Scalar(is_shared=True)
        """The lane after the first that has been undone in this group, or 0 between groups."""

    def total(self, index: int) -> Any:
        return sum(self._sums.floats[index * TICK_LANES + lane] for lane in range(TICK_LANES))

    def undo_tick(self, carried: list[tuple[Value, Store]], summed: list[Value], weights: Sources) -> None:
        """Store the `carried` slopes at once, and add the others to the sums by the end of the group."""
        tape, results, weighted = self.tape, [slope for slope, _ in carried], set(weights)
        for node in ancestors([*results, *summed], VARIES):
            if not weighted.isdisjoint(node.args):
                weighted.add(node)
        serial = [node for node in ancestors(results, VARIES) if node in weighted]
        done = {*serial, *weights}
        later = [node for node in ancestors(summed, VARIES, known=done) if node in weighted and node not in done]
        early = [node for node in _used([*serial, *later], [*results, *summed]) if node not in weighted]
        handed = [node for node in _used(later, summed) if node in done]
        ahead, behind = _SideBySide(len(early)), _SideBySide(len(handed))

        with when(self._end.value == 0):
            self._end.value = tape.lane.value + 1
            Subroutine(partial(self._compute_ahead, early, ahead), is_masked=False, lanes=TICK_LANES)()
        lane = tape.lane.value
        sources = {node: partial(ahead.of_tick, lane, index) for index, node in enumerate(early)}
        stores = [store for _, store in carried]
        stores += [partial(behind.floats.__setitem__, (lane, index * TICK_LANES)) for index in range(len(handed))]
        store_as_found(tape.computed([*results, *handed], {**sources, **weights}), stores)
        with when((tape.lane.value == 0) | (tape.now.value == tape.first.value)):
            sources = {node: partial(ahead.of_group, index) for index, node in enumerate(early)}
            sources |= {node: partial(behind.of_group, index) for index, node in enumerate(handed)}
            Subroutine(partial(self._add_up, summed, sources), is_masked=False, lanes=TICK_LANES)()
            self._end.value = 0.0

    def _compute_ahead(self, nodes: list[Node], ahead: _SideBySide) -> None:
        stores = [partial(ahead.vectors.__setitem__, index) for index in range(len(nodes))]
        store_as_found(self.tape.computed(nodes, in_lanes=True), stores)

    def _add_up(self, slopes: list[Value], sources: Sources) -> None:
        lane = Array.on(Packed.lane_numbers(TICK_LANES))[0]
        is_undone, sums = (self.tape.lane.value <= lane) & (lane < self._end.value), self._sums.vectors

        def add(index: int, slope: Any) -> None:
            if slope.items[0] != 0:
                sums[index] += np.where(is_undone, slope, 0.0)

        store_as_found(
            self.tape.computed(slopes, sources, in_lanes=True), [partial(add, i) for i in range(len(slopes))]
        )
