"""The margins of a loop with a delay.

A Padé approximation of low order loses the delay's phase at high frequencies, where a resonance may still turn the loop
unstable. So its order is raised until it is exact wherever the phase can matter. That is wherever the gain round the
delays may reach 1; by the small-gain theorem, the other frequencies add no unstable pole.
"""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from ..errors import UsageError
from .assembly import Assembly, Timing, realised
from .delays import approximated
from .flow_graph import FlowGraph
from .linear_model import LinearModel
from .margins import Margins
from .matrices import Matrices

MOST_STATES = 600
_SPARE_ORDER = 16


def _order(radians: float) -> int:
    """The order at which Padé's approximation is exact to nine digits, up to this phase lag."""
    return ceil(0.55 * radians) + _SPARE_ORDER


@dataclass
class TrueDelay:
    graph: FlowGraph
    timing: Timing

    def __call__(self, model: LinearModel) -> tuple[LinearModel, Margins]:
        """A model of a high enough order, and its margins."""
        places = approximated(self.graph)
        delays, cut = [self.graph.vertices[place].delay for place in places], _cut(self.graph, places)
        around = [_as_model(*realised(cut, {}, self.timing))]
        band = 0.0
        if model.dt:  # what happens between samples, and is folded down by them
            between = replace(cut, vertices=[each._replace(delay=0.0) for each in cut.vertices])
            around.append(_as_model(Assembly(between).continuous(), 0.0))
            poles = around[-1].poles
            band = np.abs(np.imag(poles[np.real(poles) * model.dt > -10])).max(initial=0) * 1.5
        factor, orders, found = 1.0, [], None
        while True:
            band = max(band, *(_last_crossover(each, model.frequencies(4), factor) for each in around))
            if found and all(_order(band * delay) <= order for delay, order in zip(delays, orders, strict=True)):
                return found
            orders = [_order(1.25 * band * delay) for delay in delays]
            if sum(orders) > MOST_STATES:
                raise UsageError(
                    f"The loop's gain is still high at {band:.3g} rad/s, so its margins with a delay of "
                    f"{max(delays):g} s would need more than {MOST_STATES} states. Lower the gain, or filter the loop."
                )
            matrices, dt = realised(self.graph, dict(zip(places, orders, strict=True)), self.timing)
            finer = _as_model(matrices.negated().pruned(), dt, is_loop=True)
            margins = finer.margins_up_to(2 * max(order / delay for delay, order in zip(delays, orders, strict=True)))
            found = finer, margins
            factor = max(margins.gain, 1 / margins.gain) if np.isfinite(margins.gain) else 1.0


def _as_model(matrices: Matrices, dt: float, is_loop: bool = False) -> LinearModel:
    return LinearModel(*matrices[:4], dt, matrices.states, [], [], is_loop)


def _cut(graph: FlowGraph, places: list[int]) -> FlowGraph:
    """The graph with an output in place of what enters each of some delays, and an input for what leaves it."""
    vertices = [each._replace(delay=0.0) if place in places else each for place, each in enumerate(graph.vertices)]
    ends = {name: [*getattr(graph, name), *places] for name in ("inputs", "outputs", "opened")}
    return replace(graph, vertices=vertices, **ends)


def _last_crossover(cut: LinearModel, grid: np.ndarray, factor: float) -> float:
    """A frequency above which the gain round the delays stays below 1, with the loop closed at `factor` times its gain.

    A gain that does not fall off with frequency need only have settled.
    """

    def gain_round(gains: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            through_loop = gains[:, 1:, :1] * gains[:, :1, 1:] * factor / (1 - factor * gains[:, :1, :1])
        sizes = np.nan_to_num(np.abs(gains[:, 1:, 1:] + through_loop), nan=1e100, posinf=1e100)
        return np.abs(np.linalg.eigvals(sizes)).max(axis=1)

    grid = np.union1d(grid, cut.frequencies(4))
    final = 0.0 if cut.dt else gain_round(cut.D[None])[0]
    matters = np.abs(gain_round(cut.response(grid)) - final) > max(0.9 * abs(1 - final), 0.01 * final)
    return 1.05 * grid[matters].max(initial=0)
