"""The usual case of the solver `auto`: one RK4 step, written into the tick, and a test of whether it will do.

The test is the difference from an embedded method, h (k1 - 2 k3 + k4) / 6. For x' = a x that is (a h)^4 / 24, so unlike
|k1 - k2 - k3 + k4| it vanishes at no step. It cannot see between the stages, so the step must also cross no
switch, come near none, and turn no sine far.
"""

from typing import Any

import numpy as np

from ...blocks import multiply_add
from ...blocks.block import TICK_TOLERANCE
from ..ir.functions import Function
from ..ir.nodes import Value
from ..ir.simplify import NOTHING
from ..ir.tracing import elements, traced
from ..model.hybrid import HybridSystem
from ..model.system import sampled
from .explicit import FIXED_STEP, runge_kutta
from .handover import inlined

MOST_TURN = 1.5
"""In radians a step, of the angle of any sine."""


def screened_step(hybrid: HybridSystem, weights: Any) -> tuple[Any, Value]:
    """The new state, and whether it is in doubt. Each weight is one over a state's greatest k1 - 2 k3 + k4."""
    system, moving, switches = hybrid.system, hybrid.moving, len(hybrid.switches.all)
    start, guesses = traced(system.start), traced([sampled(value) for loop in hybrid.loops for value in loop.solution])
    no_layers = np.zeros(2 * switches + len(hybrid.resting))

    def whole(point: Any) -> Any:
        state = start.copy()
        state[moving] = point
        return state

    def call(function: Function, stage: float, point: Any, modes: Any = None) -> Any:
        given = (True, np.zeros(switches)) if modes is None else (False, modes)
        return inlined(function, stage, given[0], whole(point), given[1], no_layers, guesses)

    def guards(stage: float, point: Any, modes: Any = None) -> list[Any]:
        seen = call(hybrid.guards, stage, point, modes)
        return [*(seen[k * switches : (k + 1) * switches] for k in range(3)), seen[3 * switches :]]

    first_margin, _, modes, first_phase = guards(NOTHING, start[moving])
    points = []

    def slope_at(place: float, point: Any) -> Any:
        points.append(point)
        return call(hybrid.derivative, place or NOTHING, point, modes)[: len(moving)]

    x, (k1, _, k3, k4) = runge_kutta(FIXED_STEP["rk4"], slope_at, start[moving], system.model.time.step)
    if any(hybrid.proportional):  # these may shrink without bound between the ticks that set the weights
        own = system.model.time.step / 6 / (system.model.time.tolerance * abs(x) + 1e-300)
        weights = np.where(hybrid.proportional, np.maximum(weights, own), weights)
    errors = (multiply_add(-2.0, k3, k1) + k4) * weights
    if any(skipped := [hybrid.owners[system.state[index]].block.holds_nan for index in moving]):
        errors = np.where(np.isnan(x) & skipped, 0.0, errors)
    doubts = [~(_sum_of_squares(errors) <= 1)]

    # An edge that falls on the next tick belongs to that tick, but an event there has fired by then.
    last_margin, has_crossed, _, last_phase = guards(1.0 if system.events else 1 - 2 * TICK_TOLERANCE, x, modes)
    if switches:
        middle = (guards(0.5, points[1], modes)[0] + guards(0.5, points[2], modes)[0]) / 2
        least, bend = np.minimum(np.minimum(first_margin, middle), last_margin), first_margin - 2 * middle + last_margin
        doubts += [np.any(has_crossed), np.any((least < bend / 4) | (middle < 0))]
    if last_phase.size:
        doubts.append(np.any(abs(last_phase - first_phase) > MOST_TURN))
    if system.events:
        held = slice(-len(system.events), None)
        doubts.append(np.any(call(hybrid.reset, NOTHING, start[moving], modes)[held] != start[held]))
    return inlined(system.projection, whole(x)), elements(np.any(np.stack(doubts)))[0][0]


def _sum_of_squares(values: Any) -> Any:
    """In two chains, so that neither waits long for the other."""
    totals: list[Any] = [traced([NOTHING])[0]] * 2
    for index, value in enumerate(values):
        totals[index % 2] = multiply_add(value, value, totals[index % 2])
    return totals[0] + totals[1]
