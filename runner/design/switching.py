"""Points that lie on a switch, where a rate has no slope: a body that sticks, or one that rests on an event."""

from collections.abc import Sequence

import numpy as np

from ..errors import DiagramError
from ..ir.derivatives import rounding_errors
from ..ir.nodes import Node
from ..model.reading.instances import Instance
from .dynamics import Dynamics
from .jacobians import Point, numbers
from .signals import upstream

_NEAR = 1e-9


def refuse_on_a_switch(dynamics: Dynamics, x: np.ndarray, free: np.ndarray, chosen: np.ndarray, verb: str) -> None:
    """Name the block that makes the rate of one of the `chosen` states jump, as the state moves by a hair."""
    states, wires = [dynamics.states[index] for index in chosen], dynamics.model.widths.wires
    # A discrete block acts only at its samples, so nothing sticks to its switches.
    sampled = [wire for (each, _), signal in wires.items() if each.block.sampling() for wire in signal.items]
    sampled = [each for each in dynamics.linked(sampled) if type(each) is Node and each.args]
    held = dict(zip(sampled, numbers(sampled, dynamics.point(x, free)).tolist(), strict=True))
    hair = _NEAR * np.maximum(np.abs(x), 1) * np.random.default_rng(0).uniform(0.5, 1, len(x))
    hair *= [each.slope != 0 for each in dynamics.states]
    points = [{**dynamics.point(x + share * hair, free), **held} for share in (1, -1, 100, -100)]
    for index in np.flatnonzero(_jumps([dynamics.flow[index] for index in chosen], points, dynamics.x)):
        owner = states[index].owner.instance
        outputs = {each: [w for port in each.outputs for w in wires[each, port].items] for each in upstream([owner])}
        jumping = [each for each, own in outputs.items() if _jumps(dynamics.linked(own), points, dynamics.x).any()]
        first = (each for each in jumping if not any(tap.instance in jumping for tap in each.sources.values()))
        reason = f"the rate of {states[index].name} jumps at this point, as when a body sticks"
        raise _refusal(next(first, owner), verb, reason)
    for block in dict.fromkeys(state.owner for state in states if not state.owner.is_discrete):
        conditions = dynamics.linked(event.condition for event in block.equations.events)
        if (numbers(conditions, points[0]) != numbers(conditions, points[1])).any():
            raise _refusal(block.instance, verb, "this point is on the edge of one of its events")


def _jumps(values: list, points: Sequence[Point], x: list[Node]) -> np.ndarray:
    """Which values change as much between the first two points as between the last two, which are further apart."""
    up, down, far_up, far_down = (numbers(values, point) for point in points)
    with np.errstate(invalid="ignore"):
        found = np.abs(up - down) > 0.5 * np.abs(far_up - far_down)
    rows = np.flatnonzero(found)
    rounding = numbers(rounding_errors([values[row] for row in rows], dict.fromkeys(x, 0.0)), points[0])
    found[rows] = np.abs(up[rows] - down[rows]) > 1e3 * rounding
    return found


def _refusal(instance: Instance, verb: str, reason: str) -> DiagramError:
    fix = "Choose another operating point, or smooth the switch, as `smoothing` does for Friction."
    return DiagramError([instance.problem(f"it cannot be {verb}, as {reason}", fix)])
