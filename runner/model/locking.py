"""A system's equations with each switch locked on one side.

Locked, the equations are smooth, so a solver can step across a switch and then look for the crossing.

A switch that chatters is given a thin boundary layer, across which the equations blend from one side to the other. As
the layer narrows, that tends to the sliding motion of Filippov and Utkin.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..ir.nodes import Node, Value
from ..ir.operations import OPERATIONS, Type
from ..ir.simplify import rebuild, remade
from ..ir.tracing import Traced
from .switches import Switch, Switches, branch_cut

BELOW, LEVEL, ABOVE, UNORDERED = -1.0, 0.0, 1.0, 2.0
"""The modes of a switch between two values. That of a rounding is the whole number that it gives."""


def _scalar(value: Value) -> Any:
    return Traced([value], ())


def _item(scalar: Any) -> Value:
    return scalar.items[0]


class Guard(NamedTuple):
    """What is seen of a switch."""

    argument: Value
    latched: Value
    """The mode that it would take now."""
    has_crossed: Value
    margin: Value
    """Falls through zero at a crossing."""


class _Sides(NamedTuple):
    """A stepwise value on the two sides of the boundary layers, and the share of the high side."""

    low: Value
    high: Value
    share: Value


def _blend(sides: _Sides) -> Value:
    if sides.share == 0 or sides.low is sides.high:
        return sides.low
    low, high, share = map(_scalar, sides)
    return np.where((share == 0) | (low == high), low, low + share * (high - low)).items[0]


class Locking:
    """Rewrites a graph with its switches locked. Where `is_latching` holds, each takes the mode that it now has.

    `originals` leads from the nodes of another form of the graph to those in which the switches were found. In that
    form, only the switches that can slide are rewritten.
    """

    def __init__(
        self,
        switches: Switches,
        is_latching: Value,
        values: dict[Node, Value] | None = None,
        originals: Mapping[Node, Value] | None = None,
    ) -> None:
        self.switches, self.values, self._originals = switches, values or {}, originals
        self.guards: dict[Switch, Guard] = {}
        self._is_latching = _scalar(is_latching) != 0
        self._modes: dict[tuple, _Sides] = {}
        self._sides: dict[Node, _Sides] = {}
        self._choices: set[Node] = set()
        """Stepwise values that are blended whole. Arithmetic on them is done on their blends."""

    def value(self, value: Value) -> Value:
        return self.values.get(value, value)

    def rewrite(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if not node.args or node in self.values or (node.op == "sample" and self._originals is None):
                continue
            known = node if self._originals is None else self._originals.get(node)
            known = known if type(known) is Node and known.op == node.op != "sample" else None
            switch = self.switches.of_node.get(known) if known else None
            if switch and (switch.can_slide or self._originals is None):
                self._lock(node, known, switch)
            elif known and any(arg in self._sides for arg in node.args):
                self._blend(node, self.switches.is_stepwise(known))
            else:
                self.values[node] = rebuild(node, self.values)

    def watch(self, switch: Switch) -> Guard:
        """The guard of a switch, even of one that no node depends on."""
        if switch not in self.guards:
            self._mode(switch, *switch.operands)
        return self.guards[switch]

    def _mode(self, switch: Switch, *operands: Value) -> _Sides:
        key = (switch, *operands)
        if key not in self._modes:
            first, second = (_scalar(self.value(each)) for each in operands)
            self._modes[key] = self._observed(switch, first, second)
        return self._modes[key]

    def _observed(self, switch: Switch, first: Any, second: Any) -> _Sides:
        stored, gain, centre = (_scalar(self.value(each)) for each in (switch.mode, switch.gain, switch.centre))
        if switch.rounding:
            argument = first / second
            present = _scalar(remade(switch.rounding, argument.items[0]))
        else:
            argument = first - second
            level = np.where(first == second, LEVEL, UNORDERED)
            present = np.where(first > second, ABOVE, np.where(first < second, BELOW, level))
        has_layer, share = (gain != 0) & switch.can_slide, 0.5 + (argument - centre) * gain
        is_inside = has_layer & (share >= 0) & (share <= 1)
        slides = is_inside | (has_layer & ~self._is_latching)
        latched = np.where(is_inside, stored, present)
        mode: Any = np.where(self._is_latching, latched, stored)
        differs = present != stored
        if switch.rounding:
            differs &= ~(np.isnan(present) & np.isnan(stored))
            below = {"floor": 0.0, "ceil": 1.0, "rint": 0.5, "trunc": mode <= 0}[switch.rounding]
            above = {"floor": 1.0, "ceil": 0.0, "rint": 0.5, "trunc": mode >= 0}[switch.rounding]
            margin, high = (argument - (mode - below)) * (mode + above - argument), mode + 1
        else:
            margin, high = np.where(mode == LEVEL, -abs(argument), mode * argument), ABOVE
            if switch.radius is not None:  # a near pass is a sharp V in the distance, but a parabola in its square
                radius = _scalar(switch.radius)
                margin = margin * (0.5 + abs((argument - radius) * np.where(radius == 0, 0.0, 0.5 / radius)))
        seen = (
            argument,
            latched,
            np.where(has_layer, ~is_inside, differs),
            np.where(slides, share * (1 - share), margin),
        )
        self.guards[switch] = Guard(*(_item(each) for each in seen))
        return _Sides(*map(_item, (mode, np.where(slides, high, mode), np.where(slides, share, 0.0))))

    def _lock(self, node: Node, known: Any, switch: Switch) -> None:
        args, is_swapped = node.args, False
        if node.op in ("copysign", "abs"):
            is_swapped = switch.operands[0] is not known.args[-1]
            operands = args[-1], 0.0
        elif node.op == "atan2":
            operands = args[0], branch_cut(self.value(args[1]))
        elif switch.rounding:
            operands = args[0], args[1] if node.op == "fmod" else 1.0
        else:
            is_swapped, operands = switch.operands != known.args, args
        modes = self._mode(switch, *(operands[::-1] if is_swapped else operands))
        a, b = (_scalar(self.value(each)) for each in (args[0], args[-1]))

        def in_mode(mode: Any) -> Value:
            is_below, is_above = mode == (ABOVE if is_swapped else BELOW), mode == (BELOW if is_swapped else ABOVE)
            match node.op:
                case "lt" | "le":
                    value = is_below | ((mode == LEVEL) & (node.op == "le"))
                case "min" | "max":
                    is_second = is_above if node.op == "min" else is_below
                    value = np.where(is_second, b, np.where(mode == UNORDERED, a + b, a))
                case "abs":
                    value = np.where(is_below, -a, a + 0.0)
                case "copysign":
                    value = np.copysign(a, np.where(is_below, -1.0, np.where(is_above, 1.0, b)))
                case "atan2":
                    angle = np.arctan2(a, b)
                    turn = np.where(
                        is_above & (angle < 0), 2 * np.pi, np.where(is_below & (angle > 0), -2 * np.pi, -0.0)
                    )
                    value = angle + np.where(b < 0, turn, -0.0)
                case "fmod":
                    value = a - b * mode
                case _:
                    value = mode
            return _item(value)

        low = in_mode(_scalar(modes.low))
        sides = _Sides(low, in_mode(_scalar(modes.high)) if modes.share != 0 else low, modes.share)
        self.values[node] = _blend(sides)
        if modes.share != 0 and node.type is not Type.REAL:
            self._sides[node] = sides
            self._choices.add(node)

    def _join(self, node: Node) -> None:
        """Two switches that slide each on its own surface hold at once for the product of their shares."""
        a, b = (_scalar(self.value(arg)) * 1.0 for arg in node.args)
        value = a * b if node.op == "and" else a + b - a * b
        is_whole = (value == 0) | (value == 1)
        sides = np.where(is_whole, value, 0.0), np.where(is_whole, value, 1.0), np.where(is_whole, 0.0, value)
        self.values[node], self._sides[node] = _item(value), _Sides(*map(_item, sides))
        self._choices.add(node)

    def _blend(self, node: Node, is_stepwise: bool) -> None:
        """A node that is computed from a sliding switch."""
        chooses = node.op == "select" or node.op in ("table", "read")
        two_sided = [arg for arg in (node.args if is_stepwise else node.args[:chooses]) if arg in self._sides]
        if not two_sided:
            self.values[node] = rebuild(node, self.values)
            return
        share: Value = 0.0
        for low, high, own in (self._sides[arg] for arg in two_sided):  # the one that makes a difference
            share = own if share is own or share == 0 else remade("select", remade("ne", low, high), own, share)
        if (
            node.op in ("and", "or")
            and self._choices.issuperset(two_sided)
            and len({self._sides[arg].share for arg in two_sided}) > 1
        ):
            self._join(node)
            return

        def on_side(side: int, args: Iterable[Node]) -> Value:
            return rebuild(node, {arg: self.value(arg) for arg in node.args} | {a: self._sides[a][side] for a in args})

        if is_stepwise:
            self._sides[node] = _Sides(on_side(0, two_sided), on_side(1, two_sided), share)
        among_choices = chooses and self._choices.issuperset(two_sided)
        if is_stepwise and (among_choices or OPERATIONS[node.op].type in (Type.TRUTH, Type.INTEGER)):
            self.values[node] = _blend(self._sides[node])
            self._choices.add(node)
        elif chooses and node.args[0] in self._sides:
            first = node.args[:1]
            self.values[node] = _blend(_Sides(on_side(0, first), on_side(1, first), self._sides[first[0]].share))
        else:
            self.values[node] = rebuild(node, self.values)
