"""The switches in a system's equations: the comparisons, limits and roundings of what moves within a step."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite

from ..ir.nodes import VARIES, Node, Value, ancestors, symbol
from ..ir.operations import Type
from ..ir.simplify import remade
from .corners import Forms
from .memory import STAGE

_ROUNDINGS = ("floor", "ceil", "rint", "trunc")
_JUMPS = ("lt", "le", "copysign", "fmod", *_ROUNDINGS)
_LIMITS = ("min", "max")
_FLANK = -1.0
"""The exponent on a bell's flank. A step ends there too, since a pulse such as x exp(-x^2) is zero at its centre."""
_STEADY, _STEPWISE, _MOVING = range(3)
"""How a value behaves within a step: it stands, or changes only with a mode, or moves."""


def branch_cut(x: Value) -> Value:
    """The y at which atan2 is watched: along its branch cut, and on the other side at an angle that is seldom held."""
    return remade("mul", -0.377, remade("max", x, 0.0))


@dataclass(eq=False)
class Switch:
    rounding: str | None
    operands: tuple[Value, Value]
    """The two sides of a comparison, or a rounding's numerator and denominator."""
    can_slide: bool = False
    is_curved: bool = False
    """Whether it can slide on a surface that is not a plane in the state and the time."""
    is_peak: bool = False
    """Whether a narrow pulse may peak at it. A step must then end there, or its error may not show the pulse."""
    radius: Value | None = None
    """If it compares a distance with a fixed size: its argument where that distance is zero."""
    mode: Node = field(default_factory=symbol)
    gain: Node = field(default_factory=symbol)
    """One over the width of its boundary layer, or zero if it has none. In a layer, `mode` is that of the low side."""
    centre: Node = field(default_factory=symbol)


class Switches:
    """Finds the switches in some values, which are functions of the stage and a state."""

    def __init__(
        self, values: list[Value], slopes: Mapping[Node, Value], state: Iterable[Node], firm: Collection[Node]
    ) -> None:
        """`slopes` has those of the states that move. The `firm` comparisons are known never to chatter."""
        self.nodes = ancestors(values, VARIES, ends=("sample",))
        self.kinds = dict.fromkeys(state, _STEPWISE) | dict.fromkeys([STAGE, *slopes], _MOVING)
        self.of_node: dict[Node, Switch] = {}
        self.phases: list[Node] = []
        """The angles of sines, which a step must not outrun."""
        self._found: dict[tuple, Switch] = {}
        self._under_roots = {node.args[0] for node in self.nodes if node.op in ("sqrt", "pow")}
        self._under_roots = {each for each in self._under_roots if getattr(each, "op", "") in _LIMITS}
        """Limits that keep a root from a negative number. Locked, they would let one through."""
        self._forms = Forms(self.nodes, values, lambda value: self.kinds.get(value) == _MOVING)
        self._like_time, from_state, curved = {STAGE}, set(slopes), set()
        for node in self.nodes:
            if node.args and node.op != "sample":
                self._classify(node)
                if not from_state.isdisjoint(node.args):
                    from_state.add(node)
                if self.kinds[node] == _MOVING and (self._bends(node) or not curved.isdisjoint(node.args)):
                    curved.add(node)
        for node in self.nodes:
            if node.op in ("abs", "exp", "pow", "cosh") and self.kinds[node] == _MOVING:
                self._classify_by_form(node)
        for argument in self._forms.pulse_edges(filter(self._is_smooth_step, self.nodes)):
            self._peak_at(argument)
        for node in ancestors(slopes.values(), VARIES, ends=("sample",)):
            if node in self.of_node and node.op in _JUMPS and node in from_state and node not in firm:
                self.of_node[node].can_slide = True
                self.of_node[node].is_curved = not curved.isdisjoint(self.of_node[node].operands)
        self.all = list(self._found.values())

    def moves(self, value: Value) -> bool:
        return self.kinds.get(value, _STEADY) != _STEADY

    @property
    def jumps(self) -> dict[Node, Switch]:
        """The nodes that may jump at their switches. The others only bend."""
        return {node: switch for node, switch in self.of_node.items() if node.op not in (*_LIMITS, "abs")}

    def is_stepwise(self, node: Node) -> bool:
        return self.kinds.get(node) == _STEPWISE

    def _bends(self, node: Node) -> bool:
        """Whether it is other than piecewise linear in its arguments that move."""
        moves = [self.kinds.get(arg) == _MOVING for arg in node.args]
        if node.op in ("mul", "fma", "div"):
            return moves[1] and (moves[0] or node.op == "div")
        return node.op not in ("add", "sub", "neg", "select", "abs", *_LIMITS)

    def _classify(self, node: Node) -> None:
        op, args = node.op, node.args
        kinds = [self.kinds.get(arg, _STEADY) for arg in args]
        self.kinds[node] = max(kinds)
        if self.kinds[node] != _MOVING:
            return
        moving = [arg for arg, kind in zip(args, kinds, strict=True) if kind == _MOVING]
        if op == "sin" or op == "cos" or (op == "map" and node.data in ("sin", "cos")):
            self.phases += [each for each in moving if each not in self.phases[-8:]]
        elif self._like_time.issuperset(moving):
            is_scaled = len(moving) == 1 and (op in ("mul", "fma") or (op == "div" and args[0] is moving[0]))
            if is_scaled or op in ("add", "sub", "neg"):
                self._like_time.add(node)
            elif op in ("abs", "tanh") or (op in ("mul", "fma", "pow") and (op == "pow" or args[0] is args[1])):
                self._peak_at(moving[0])
        is_bounded = all(type(arg) is Node or isfinite(arg) for arg in args)
        if op in ("lt", "le", *_LIMITS) and is_bounded and args[0] is not args[1] and node not in self._under_roots:
            # What moves goes first, so that two switches on one surface have the same high side.
            self.of_node[node] = self._switch(None, *(args if kinds[0] == _MOVING else args[::-1]))
            if len(moving) == 1 and (nearest := self._forms.at_zero_distance(moving[0])) is not None:
                first, second = (nearest if each is moving[0] else each for each in self.of_node[node].operands)
                self.of_node[node].radius = remade("sub", first, second)
        elif op == "atan2":
            self.of_node[node] = self._switch(None, args[0], branch_cut(args[1]))
        elif op == "copysign" and kinds[1] == _MOVING:
            self.of_node[node] = self._switch(None, args[1], 0.0)
        elif op in _ROUNDINGS or op == "fmod":
            self.of_node[node] = self._switch(op, args[0], 1.0) if op != "fmod" else self._switch("trunc", *args)
        if node.type in (Type.TRUTH, Type.INTEGER):
            self.kinds[node] = _STEPWISE

    def _classify_by_form(self, node: Node) -> None:
        """Once it is known of every node whether it moves."""
        argument = node.args[-1]
        if self.kinds.get(argument) != _MOVING:
            return
        if node.op == "abs":
            if argument not in self._like_time and self._forms.is_corner(node):
                switch = self._switch(None, argument, 0.0)
                if node in self._forms.under_roots:  # locked, it would turn negative, so a step ends there instead
                    switch.is_peak = True
                else:
                    self.of_node[node] = switch
        elif node.op == "cosh" or (argument in self._like_time and self._forms.is_logistic(node)):
            self._peak_at(argument)
        elif (centres := self._forms.centres(argument)) or self._forms.is_periodic(argument):
            for centre in centres:
                self._peak_at(centre)
            self._peak_at(argument, _FLANK)

    def _is_smooth_step(self, node: Node) -> bool:
        is_step = node.op == "tanh" or (node.op == "exp" and self._forms.is_logistic(node))
        return is_step and self.kinds[node] == _MOVING

    def _peak_at(self, value: Node, level: float = 0.0) -> None:
        self._switch(None, value, level).is_peak = True

    def _switch(self, rounding: str | None, first: Value, second: Value) -> Switch:
        known = self._found.get((None, second, first)) if rounding is None else None
        return known or self._found.setdefault((rounding, first, second), Switch(rounding, (first, second)))
