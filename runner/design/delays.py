"""Delays as states: exact for a held signal in a sampled model, and otherwise by Padé's approximation."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..errors import UsageError
from ..model.clocks import Periodic, first_ticks_from
from .flow_graph import MOST_VERTICES, FlowGraph, Vertex

Realisation = tuple[np.ndarray, np.ndarray, np.ndarray, float]


def _pade(seconds: float, order: int) -> Realisation:
    # exp(-2x) = (1 - tanh x) / (1 + tanh x), and the continued fraction of tanh is a ladder that is well conditioned at
    # any order, as the polynomials are not.
    rungs = np.diag(1 / np.sqrt(4 * np.arange(1, order) ** 2 - 1), 1)
    inverse = np.linalg.inv(rungs - rungs.T + np.diag(np.eye(order)[0]))
    return -2 / seconds * inverse, 2 / seconds * inverse[:, 0], 2 * inverse[0], (-1.0) ** order


def _shift_register(length: int) -> Realisation:
    return np.eye(length, k=-1), np.eye(1, length)[0], np.eye(1, length, length - 1)[0], 0.0


def held_ticks(vertex: Vertex, step: float) -> int:
    """A held signal's delay in ticks, and zero for any other vertex."""
    return int(first_ticks_from(np.array(vertex.delay), step)) if vertex.is_held else 0


def approximated(graph: FlowGraph) -> list[int]:
    """The places of the delays that have no exact states."""
    is_sampled = any(vertex.clock for vertex in graph.vertices)
    return [place for place, each in enumerate(graph.vertices) if each.delay and not (each.is_held and is_sampled)]


def with_delay_states(graph: FlowGraph, orders: Mapping[int, int], step: float, clock: Periodic | None) -> FlowGraph:
    """`orders` are by place. `clock` is the finest one of a sampled model, and None for a continuous one."""
    delayed = {place: vertex for place, vertex in enumerate(graph.vertices) if vertex.delay}
    lengths = {place: held_ticks(each, step) // clock.period if clock else 0 for place, each in delayed.items()}
    added = sum(length or orders[place] for place, length in lengths.items())
    if added > MOST_VERTICES:
        raise UsageError(f"The delays would need {added:,} states, and the limit is {MOST_VERTICES:,}.")
    vertices, value, flow = list(graph.vertices), np.pad(graph.value, (0, added)), np.pad(graph.flow, (0, added))
    for place, vertex in delayed.items():
        a, b, c, d = _shift_register(lengths[place]) if lengths[place] else _pade(vertex.delay, orders[place])
        own, source = slice(len(vertices), len(vertices) + len(a)), value[place].copy()
        vertices += [Vertex(f"{vertex.name}[{k}]", True, clock if lengths[place] else None) for k in range(len(a))]
        vertices[place] = vertex._replace(clock=clock if lengths[place] else None)
        moves = value if lengths[place] else flow
        moves[own] = np.outer(b, source)
        moves[own, own] = a
        value[place] = d * source
        value[place, own] = c
    return replace(graph, vertices=vertices, value=value, flow=flow)
