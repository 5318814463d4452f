"""The equations between two ticks of the solver `auto`, with every switch locked on a given side."""

from collections.abc import Sequence
from typing import NamedTuple

from ..ir.functions import Function
from ..ir.nodes import Node, Value
from ..model.hybrid import HybridSystem


class Point(NamedTuple):
    """All that the equations take."""

    stage: Value
    state: list[Value]
    modes: list[Value]
    guesses: list[Value]
    captured: Sequence[Value]


class Guards(NamedTuple):
    margins: list[Value]
    crossed: list[Value]
    latched: list[Value]
    delayed: list[Value]


class LockedFlow:
    """No switch slides here, and no event rests."""

    def __init__(self, hybrid: HybridSystem) -> None:
        self.hybrid, self.system, self.moving = hybrid, hybrid.system, hybrid.moving
        functions = hybrid.derivative, hybrid.guards, hybrid.reset, self.system.projection
        self.captured: list[Node] = list(dict.fromkeys(node for each in functions for node in each.captured))
        """The parameters, and what the tick has sampled."""
        self.switches, self.guesses = len(hybrid.switches.all), sum(loop.guess.size for loop in hybrid.loops)
        self.jumping = set(hybrid.switches.jumps)
        jumps = {hybrid.switches.of_node[node] for node in self.jumping}
        self.is_jump = [switch in jumps for switch in hybrid.switches.all]
        """Whether the equations may jump at each switch. A mere kink leaves the adjoint as it is."""

    def _call(self, function: Function, at: Point, is_latching: bool = False) -> list[Value]:
        unused = [0.0] * (2 * self.switches + len(self.hybrid.resting))
        arguments = [at.stage, float(is_latching), *at.state, *at.modes, *unused, *at.guesses]
        return function(arguments, dict(zip(self.captured, at.captured, strict=True)))

    def slopes(self, at: Point) -> list[Value]:
        """Of the states that move, per second."""
        return self._call(self.hybrid.derivative, at)[: len(self.moving)]

    def guards(self, at: Point, is_latching: bool = False) -> Guards:
        seen, count = self._call(self.hybrid.guards, at, is_latching), self.switches
        delayed = seen[len(seen) - len(self.hybrid.delayed) :]
        return Guards(seen[:count], seen[count : 2 * count], seen[2 * count : 3 * count], delayed)

    def reset(self, at: Point) -> list[Value]:
        return self._call(self.hybrid.reset, at)

    def projection(self, at: Point) -> list[Value]:
        return self.system.projection(at.state, dict(zip(self.captured, at.captured, strict=True)))

    def moved(self, at: Point, stage: Value, moving: Sequence[Value]) -> Point:
        """The point at another stage, with other values of the states that move."""
        given = dict(zip(self.moving, moving, strict=True))
        return at._replace(stage=stage, state=[given.get(index, value) for index, value in enumerate(at.state)])
