"""The adjoint between two ticks of the solver `auto`, and the memory that its parts share."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..ir.control import Array, Scalar, Subroutine
from ..ir.nodes import Cells, Node, Value, ancestors
from ..ir.tracing import traced
from .locked_flow import LockedFlow, Point
from .slopes import pulled_back
from .step_stack import Kind, StepStack
from .steps import scalar


class Slopes(NamedTuple):
    """Of some weighted outputs."""

    state: Any
    captured: Any
    stage: Any
    reads: dict[Node, Value]
    """By the numbers that were read from histories."""


class FlowAdjoint:
    def __init__(
        self, flow: LockedFlow, stack: StepStack, active: list[int], rings: Mapping[Cells, Array], is_careful: bool
    ) -> None:
        """`active` has the positions of the captured values that need a slope, and `rings` the histories' adjoints."""
        self.flow, self.stack, self.active, self.rings, self._is_careful = flow, stack, active, rings, is_careful
        self.given = Array(len(flow.captured))
        """The values that the equations capture in this tick."""
        self.state, self.captured = Array(len(flow.system.state)), Array(len(active))
        """The slopes of the reported value, in the state at the present point and in the active captured values."""
        self._push = Subroutine(stack.push)

    def push(self, kind: Kind) -> None:
        self.stack.row.kind.value = float(kind)
        self._push()

    def point(self, stage: Scalar) -> Point:
        """That of the stack's row."""
        row = self.stack.row
        return Point(stage.items[0], row.state.items, row.modes.items, row.guesses.items, self.given.items)

    def slopes(self, at: Point, weighted: Iterable[tuple[Value, Value]], is_careful: bool = False) -> Slopes:
        weighted, own = list(weighted), [*at.state, *(at.captured[index] for index in self.active), at.stage]
        reads = [n for n in ancestors(output for output, _ in weighted) if n.op == "read" and n.data[0] in self.rings]
        found = pulled_back(weighted, own + reads, is_careful or self._is_careful)
        state, captured = traced(found[: len(at.state)]), traced(found[len(at.state) : len(own) - 1])
        return Slopes(state, captured, scalar(found[len(own) - 1]), dict(zip(reads, found[len(own) :], strict=True)))

    def add(self, slopes: Slopes, replaces: bool) -> None:
        """If it `replaces`, the slopes in the state are the whole of the new adjoint."""
        self.state.assign(slopes.state if replaces else traced(self.state.items) + slopes.state)
        self.captured.assign(traced(self.captured.items) + slopes.captured)
        for read, slope in slopes.reads.items():
            self.rings[read.data[0]][scalar(read.args[0]) + read.data[1]] += scalar(slope)

    def pull_back(self, at: Point, weighted: Iterable[tuple[Value, Value]], replaces: bool = False) -> Any:
        """Add the slopes of some weighted outputs, and give that in the stage."""
        self.add(slopes := self.slopes(at, weighted, is_careful=True), replaces)
        return slopes.stage
