"""Delays as states: exact for a held signal in a sampled model, and otherwise by Padé's approximation."""

from dataclasses import replace
from math import comb, perm

import numpy as np

from ..errors import UsageError
from ..model.clocks import Periodic, first_ticks_from
from .flow_graph import MOST_VERTICES, FlowGraph, Vertex

Realisation = tuple[np.ndarray, np.ndarray, np.ndarray, float]


def _pade(seconds: float, order: int) -> Realisation:
    # Time is counted in units that keep the coefficients near 1.
    unit = seconds / (2 * order)
    rising = np.array([comb(order, k) / perm(2 * order, k) * (2 * order) ** k for k in range(order + 1)])
    den, direct = rising / rising[-1], (-1.0) ** order
    num = den * (-1.0) ** np.arange(order + 1)
    a = np.eye(order, k=1)
    a[-1] = -den[:-1]
    return a / unit, np.eye(order)[-1] / unit, (num - direct * den)[:-1], direct


def _shift_register(length: int) -> Realisation:
    return np.eye(length, k=-1), np.eye(1, length)[0], np.eye(1, length, length - 1)[0], 0.0


def held_ticks(vertex: Vertex, step: float) -> int:
    """A held signal's delay in ticks, and zero for any other vertex."""
    return int(first_ticks_from(np.array(vertex.delay), step)) if vertex.is_held else 0


def with_delay_states(graph: FlowGraph, order: int, step: float, clock: Periodic | None) -> FlowGraph:
    """`clock` is the finest one of a sampled model, and None for a continuous one."""
    delayed = {place: vertex for place, vertex in enumerate(graph.vertices) if vertex.delay}
    lengths = {place: held_ticks(each, step) // clock.period if clock else 0 for place, each in delayed.items()}
    added = sum(length or order for length in lengths.values())
    if added > MOST_VERTICES:
        raise UsageError(f"The delays would need {added:,} states, and the limit is {MOST_VERTICES:,}.")
    vertices, value, flow = list(graph.vertices), np.pad(graph.value, (0, added)), np.pad(graph.flow, (0, added))
    for place, vertex in delayed.items():
        a, b, c, d = _shift_register(lengths[place]) if lengths[place] else _pade(vertex.delay, order)
        own, source = slice(len(vertices), len(vertices) + len(a)), value[place].copy()
        vertices += [Vertex(f"{vertex.name}[{k}]", True, clock if lengths[place] else None) for k in range(len(a))]
        vertices[place] = vertex._replace(clock=clock if lengths[place] else None)
        moves = value if lengths[place] else flow
        moves[own] = np.outer(b, source)
        moves[own, own] = a
        value[place] = d * source
        value[place, own] = c
    return replace(graph, vertices=vertices, value=value, flow=flow)
