"""Events that stop a motion on their own surface, as a plastic impact does.

A crossing is located just past the surface, so such an event leaves its condition true. It could not fire again, and
the state would slip through. So while it is in contact, its condition holds only as the state moves further in.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..ir.derivatives import forward
from ..ir.functions import Function
from ..ir.nodes import VARIES, Node, Value, ancestors
from ..ir.simplify import remade, substitute
from ..ir.tracing import elements, traced
from .equations import TracedEvent
from .memory import STAGE

FREE = 1.0
"""What is remembered of a surface that is not touched. In contact, it is minus the inward speed that the event left."""
_STOPPED = 1e-9
"""The share of its speed that rounding may leave of a motion."""
_NEAR_TICKS, _NEAR_ROUNDING = 1e-3, 1e-15
"""A state is on a surface if it crossed within so many ticks, or lies within this share of the surface's own size."""


class Surface(NamedTuple):
    """A comparison in an event's condition, whose crossing the event may stop."""

    event: int
    depth: Value
    """How far the state is from it."""
    speed: Value
    """At which the depth grows, per tick."""
    is_near: Value


def _comparisons(condition: Value) -> list[Node]:
    return [node for node in ancestors([condition], VARIES, ends=("sample",)) if node.op in ("lt", "le")]


def _hold_on_their_surfaces(condition: Value) -> set[Node]:
    """The comparisons that favour a condition where their two sides are equal: `<=`, and `<` under a `not`."""
    nots = [node for node in ancestors([condition], VARIES, ends=("sample",)) if node.op == "not"]
    negated = set(ancestors(nots, VARIES, ends=("sample",)))
    return {node for node in _comparisons(condition) if (node.op == "le") != (node in negated)}


def states_in(value: Value, states: Mapping[Node, Value]) -> set[Node]:
    return {node for node in ancestors([value], VARIES, ends=("sample",)) if node in states}


def rate_of(value: Value, slopes: Mapping[Node, Value], step: float) -> Value:
    """Per second. A sample of a state does not move with it, so it is hidden from the differentiator."""
    motion = {state: slopes[state] for state in states_in(value, slopes) if slopes[state] != 0} | {STAGE: 1 / step}
    held = dict.fromkeys(Function([*motion], [value]).captured, 0.0)
    return forward([value], held | motion)[0]


def _after(event: TracedEvent, values: list[Value]) -> list[Value]:
    return Function([*event.changes], values)(event.changes.values())


def surfaces_of(events: list[TracedEvent], slopes: Mapping[Node, Value], step: float) -> list[Surface]:
    """The events and the states' slopes are as they move through a step."""
    surfaces = []
    for number, event in enumerate(events):
        moved = {state for state in event.changes if slopes[state] != 0}
        loose = _hold_on_their_surfaces(event.condition)
        for comparison in _comparisons(event.condition) if moved else ():
            gap, (low, high) = remade("sub", *comparison.args[::-1]), _after(event, list(comparison.args))
            is_left_false = comparison not in loose and (low is high or low == high)
            changes_mode = not states_in(gap, event.changes) <= moved
            if is_left_false or changes_mode or moved.isdisjoint(states_in(rate := rate_of(gap, slopes, step), slopes)):
                continue
            is_true, distance, speed, size = traced([comparison, gap, rate, comparison.args[0]])
            side = np.where(is_true, 1.0, -1.0)
            depth, speed = side * distance, side * step * speed
            is_near = depth <= _NEAR_TICKS * speed + _NEAR_ROUNDING * abs(size)
            surfaces.append(Surface(number, *depth.items, *speed.items, *is_near.items))
    return surfaces


def strictly(condition: Value, moving: Mapping[Node, Value]) -> Value:
    """A condition that leaves out the surfaces of its comparisons of `moving` states: `<=` becomes `<`."""
    nodes, values = ancestors([condition], VARIES, ends=("sample",)), {}
    loose = _hold_on_their_surfaces(condition)
    for node in nodes:
        if node in loose and states_in(node, moving):
            values[node] = remade("lt" if node.op == "le" else "le", *node.args)
        elif node.op != "sample" and any(arg in values for arg in node.args):
            substitute([node], values)
    return values.get(condition, condition)


def past_the_start(memory: Node, condition: Value, strict: Value) -> list[Value]:
    """Whether a state is still on the surface where it started, and the condition, which is false until it leaves.

    Or else `height <= 0` would never turn true for a body that starts on the floor. A disabled event starts anew.
    """
    was_there, holds, holds_strictly = traced([memory, condition, strict])
    is_there = (was_there != 0) & (holds > 0) & (holds_strictly == 0)
    return [elements(each)[0][0] for each in (is_there | (holds < 0), np.where(is_there, 0.0, holds))]


def presses(surface: Surface, memory: Node) -> Value:
    """Whether a surface lets its event's condition hold. While it is free, a solver finds nothing in this to locate."""
    speed, left = traced([surface.speed, memory])
    return elements(np.where(left == FREE, FREE, speed + left) > 0)[0][0]


def remembered(surface: Surface, memory: Node, event: TracedEvent, fires: Value) -> Value:
    """What is remembered of a surface next."""
    depth, speed, is_near, left, holds, has_fired = traced([*surface[1:], memory, event.condition, fires])
    new_depth, new_speed, still_holds = traced(_after(event, [surface.depth, surface.speed, event.condition]))
    arrives = (is_near != 0) & (speed > 0) & (new_speed <= _STOPPED * speed)
    touches = (arrives | (left != FREE)) & (new_depth <= depth) & (still_holds != 0)
    fresh = np.where(touches, -np.maximum(new_speed, 0.0), FREE)
    return elements(np.where(has_fired, fresh, np.where(holds, left, FREE)))[0][0]
