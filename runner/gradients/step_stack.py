"""The stack on which the solver `auto` logs its steps, and from which the backward pass takes its work."""

from enum import IntEnum
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, each, when
from ..solvers.flow import Flow
from .locked_flow import LockedFlow

SPARE_ROWS = 512
"""Above the log, for the halves of a step and the events at its end."""


class Kind(IntEnum):
    LOGGED = 0
    """A step of the solver, and all that happens at its end."""
    STEP = 1
    CROSSING = 2
    """The moment before a switch changes."""
    PROJECTION = 3
    RESET = 4
    LEAVING = 5
    """The moment after all that a crossing has caused."""
    SAMPLE = 6
    """A point at which the delayed signals went into their histories."""


class Row:
    """One entry, in memory of its own. Times are in ticks."""

    def __init__(self, flow: LockedFlow) -> None:
        self.kind, self.tick, self.start, self.end, self.is_implicit, self.number = (Scalar() for _ in range(6))
        """`number` is that of a crossing's switch, of a step's row in the histories, or of a sample in its step."""
        self.state, self.moved = Array(len(flow.system.state)), Array(len(flow.moving))
        """The state at the start, and those that move at the end."""
        self.modes, self.guesses = Array(flow.switches), Array(flow.guesses)
        self.parts: list[Array] = list(vars(self).values())


class StepStack:
    def __init__(self, flow: LockedFlow, numbers: int) -> None:
        self.row, self._flow = Row(flow), flow
        self._width = sum(map(len, self.row.parts))
        self.rows = max(numbers // self._width, 2 * SPARE_ROWS)
        self.height = Scalar(key=("steps", "height"))
        """It goes on counting once the stack is full."""
        self.has_overflowed = Scalar(key=("steps", "overflowed"))
        self.sliding, self.resting = Scalar(key=("steps", "sliding")), Scalar(key=("steps", "resting"))
        """One more than the number of a switch that has slid, and of an event that has come to rest."""
        self.memory = Array(self.rows * self._width, key=("steps", "stack"))
        self.kept = [each.cells for each in (self.height, self.has_overflowed, self.sliding, self.resting, self.memory)]

    def _start_of(self, row: Any) -> Any:
        return np.clip(row, 0, self.rows - 1) * self._width

    def _parts(self, start: Any) -> list[tuple[Array, Any]]:
        offsets = np.cumsum([0, *map(len, self.row.parts)]).tolist()
        return [(part, start + offset) for part, offset in zip(self.row.parts, offsets, strict=False)]

    def push(self) -> None:
        for part, start in self._parts(self._start_of(self.height.value)):
            for index in each(len(part)):
                self.memory[start + index] = part[index]
        self.height.value += 1
        self.has_overflowed.value = np.where(self.height.value > self.rows, 1.0, self.has_overflowed.value)

    def pop(self) -> None:
        self.height.value -= 1
        for part, start in self._parts(self._start_of(self.height.value)):
            for index in each(len(part)):
                part[index] = self.memory[start + index]

    def has_work_of(self, tick: Any) -> Any:
        latest = self.memory[self._start_of(self.height.value - 1) + 1]
        return (self.height.value > 0) & (latest == tick) & (self.has_overflowed.value == 0)

    def log(self, flow: Flow, end: Any, is_implicit: Any) -> None:
        row, hybrid = self.row, flow.hybrid
        row.kind.value, row.tick.value, row.is_implicit.value = float(Kind.LOGGED), flow.tick, is_implicit
        row.start.value, row.end.value = flow.stage.value, end
        row.number.value = next((history.pieces.count.value for history in hybrid.histories), 0.0)
        row.state.assign(flow.state(flow.x))
        row.moved.assign(flow.x_new)
        row.modes.assign(flow.mode)
        row.guesses.assign(value for loop in hybrid.loops for value in Array.on(loop.guess))
        self.push()
        for noted, flags in ((self.sliding, flow.gain), (self.resting, flow.is_resting)):
            for index in each(len(flags)):
                with when(flags[index] != 0):
                    noted.value = index + 1
