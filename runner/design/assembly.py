"""From the blocks' slopes to one state-space model, under the same timing rules as a run."""

from collections.abc import Collection, Mapping
from functools import cache
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from scipy.linalg import expm
from scipy.sparse.csgraph import connected_components, shortest_path

from ..errors import UsageError
from ..model.clocks import Periodic
from .delays import held_ticks, with_delay_states
from .flow_graph import FlowGraph
from .matrices import Matrices, balanced

MOST_SUBSTEPS = 100_000


class Timing(NamedTuple):
    step: float
    output_clock: Periodic | None
    """When the first output has its samples, if they are even."""


def realised(graph: FlowGraph, orders: Mapping[int, int], timing: Timing) -> tuple[Matrices, float]:
    """The matrices, and their period in seconds: 0 for a continuous model. `orders` are those of the delays."""
    step, clocks = timing.step, [vertex.clock for vertex in graph.vertices if vertex.clock]
    if not clocks:
        return Assembly(with_delay_states(graph, orders, step, None)).continuous(), 0.0
    # Each period starts when the first output has a sample or, if it has none of its own, when the slowest block does.
    first = max(filter(None, [timing.output_clock, *clocks]), key=lambda clock: clock.period).offset
    delays = [held_ticks(vertex, step) for vertex in graph.vertices]
    stride = gcd(*(clock.period for clock in clocks), *(clock.offset - first for clock in clocks), *delays)
    graph = with_delay_states(graph, orders, step, Periodic(stride, first % stride))
    matrices, ticks = Assembly(graph).sampled(stride, first, step)
    return matrices, ticks * step


class Assembly:
    """What is remembered (the states and the held wires), then the inputs, form a vector that matrices here act on."""

    def __init__(self, graph: FlowGraph) -> None:
        self.graph, count = graph, len(graph.vertices)
        self.remembered = [i for i, vertex in enumerate(graph.vertices) if vertex.is_state or vertex.clock]
        self.is_state = np.array([vertex.is_state for vertex in graph.vertices], dtype=bool)
        self.size = len(self.remembered)
        self.memory = np.zeros((count, self.size + len(graph.inputs)))
        self.memory[self.remembered, range(self.size)] = 1
        self.added = np.zeros_like(self.memory)
        self.added[graph.inputs, range(self.size, self.size + len(graph.inputs))] = 1
        self.is_closed = ~np.isin(np.arange(count), graph.opened)

    def _due(self, clocks: Collection[Periodic | None]) -> np.ndarray:
        return np.array([vertex.clock in clocks for vertex in self.graph.vertices], dtype=bool)

    def _signals(self, clocks: Collection[Periodic]) -> tuple[np.ndarray, np.ndarray]:
        """Each vertex as its block gives it, and as its readers get it, when these clocks have a sample."""
        is_computed = (~self.is_state & self._due([None, *clocks]))[:, None]
        value = is_computed * self.graph.value
        is_constraint = np.array([vertex.is_constraint for vertex in self.graph.vertices], dtype=bool)
        given = _solve(value * self.is_closed, value @ self.added + ~is_computed * self.memory, is_constraint)
        return given, self.is_closed[:, None] * given + self.added

    def _square(self, rows: np.ndarray, inputs_stay: float) -> np.ndarray:
        return np.vstack([rows[self.remembered], inputs_stay * np.eye(rows.shape[1])[self.size :]])

    def _flow(self) -> np.ndarray:
        return self._square(self.graph.flow @ self._signals(())[1], 0.0)

    def _matrices(self, motion: np.ndarray, clocks: Collection[Periodic]) -> Matrices:
        given, size = self._signals(clocks)[0], self.size
        rows = [np.zeros(len(motion)) if place is None else given[place] for place in self.graph.outputs]
        outputs = np.reshape(rows, (len(rows), len(motion)))
        names = [self.graph.vertices[index].name for index in self.remembered]
        return Matrices(motion[:size, :size], motion[:size, size:], outputs[:, :size], outputs[:, size:], names)

    def continuous(self) -> Matrices:
        return self._matrices(self._flow(), ())

    def sampled(self, stride: int, first: int, step: float) -> tuple[Matrices, int]:
        """The model from one common period to the next, from tick `first`, and that period in ticks."""
        clocks = {vertex.clock for vertex in self.graph.vertices if vertex.clock}
        period = lcm(*(clock.period for clock in clocks))
        if period // stride > MOST_SUBSTEPS:
            raise UsageError(
                f"The blocks' samples fall into a pattern only every {period * step:g} s, which is too long."
            )
        between = _exponential(self._flow() * stride * step)

        def due(tick: int) -> frozenset[Periodic]:
            return frozenset(clock for clock in clocks if (tick - clock.offset) % clock.period == 0)

        @cache
        def substep(sampling: frozenset[Periodic]) -> np.ndarray:
            given, received = self._signals(sampling)
            jumps = (self.is_state & self._due(sampling))[:, None]
            return between @ self._square(np.where(jumps, self.graph.value @ received, given), 1.0)

        motion = np.eye(len(between))
        for tick in range(first, first + period, stride):
            motion = substep(due(tick)) @ motion
        return self._matrices(motion, due(first)), period


def _solve(links: np.ndarray, right: np.ndarray, is_constraint: np.ndarray) -> np.ndarray:
    """The x for which links @ x + right is x or, in a constraint's row, zero. Zeros stay exact."""
    is_linked = links != 0
    if (
        is_linked.diagonal().any()
        or is_constraint.any()
        or connected_components(is_linked, True, "strong")[0] < len(links)
    ):
        try:
            x = np.linalg.solve(np.diag(~is_constraint * 1.0) - links, right)
        except np.linalg.LinAlgError:
            raise UsageError(
                "A loop that passes through no state has no single solution here. "
                "If it holds a delay, try another order for that; otherwise another operating point."
            ) from None
        return np.where(np.isfinite(shortest_path(is_linked, unweighted=True)) @ np.abs(right), x, 0.0)
    x, before = right, None
    while before is None or not np.array_equal(x, before, equal_nan=True):
        x, before = links @ x + right, x
    return x


def _exponential(matrix: np.ndarray) -> np.ndarray:
    """exp(matrix), with exact zeros where no chain of entries leads from one state to another."""
    even, scales = balanced(matrix)
    return np.where(np.isfinite(shortest_path(matrix != 0, unweighted=True)), expm(even) * scales[:, None] / scales, 0)
