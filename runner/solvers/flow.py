"""The memory that the parts of the solver `auto` share, and a hybrid system's functions as procedures on it.

Time within a tick is counted in ticks, from 0 to 1. Slopes are per second.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, each
from ..ir.functions import Function
from ..ir.nodes import Cells
from ..ir.tracing import traced
from ..model.hybrid import HybridSystem
from ..model.memory import TICK_CELL
from .handover import Handover

SMALLEST = 1e-30
"""No state is held to the tolerance of a size below this, or one that starts from zero could never leave it."""
SHARE_OF_PEAK = 1e-3
"""A state's size is its present magnitude, but no less than this share of its greatest so far."""


class Flow:
    def __init__(self, hybrid: HybridSystem) -> None:
        self.hybrid, self.time, self.kept = hybrid, hybrid.system.model.time, list[Cells]()
        self.count, switches = len(hybrid.moving), len(hybrid.switches.all)
        functions = [hybrid.derivative, hybrid.guards, hybrid.arguments, hybrid.reset, hybrid.system.projection]
        self.handover = Handover(hybrid.system, functions)

        self.stage, self.step = self.keep("stage"), Scalar()
        """Where the present step starts, and its length."""
        self.x, self.first_slope, self.x_new, self.error = (Array(self.count) for _ in range(4))
        self.dense = [Array(self.count) for _ in range(4)]
        """The state at a share s of the step is x + s (c0 + (1 - s) (c1 + s (c2 + (1 - s) c3)))."""

        self.at, self.point, self.slope = Scalar(), Array(self.count), Array(self.count)
        """Where the system's functions are computed, and the slopes found there."""
        self.margin, self.has_crossed, self.latched = Array(switches), Array(switches, dtype=bool), Array(switches)
        self.phase, self.delayed = Array(len(hybrid.switches.phases)), Array(len(hybrid.delayed))
        self.is_latching, self.ignores_rest = Scalar(dtype=bool), Scalar(dtype=bool)
        self.guesses = [Array(loop.guess.size) for loop in hybrid.loops]

        self._unsolved = [self.keep(loop.name) for loop in hybrid.loops]
        self.mode, self.gain, self.centre = (self.keep(name, switches) for name in ("mode", "gain", "centre"))
        self.is_resting = self.keep("resting", len(hybrid.resting), dtype=bool)
        self.controlled = self.count + len(hybrid.delayed)
        """The error is controlled in the states that move and, after those, in the signals that are delayed."""
        self.peak, self.noise = (
            self.keep("peak", self.controlled, SMALLEST / SHARE_OF_PEAK),
            self.keep("noise", self.controlled),
        )
        """The noise is what rounding makes of a slope, or of a delayed signal."""
        self.damping = Array(self.count)
        """The magnitude of the Jacobian's diagonal, while an implicit method is in use."""

        self.find_slopes, self.observe = Subroutine(self._find_slopes), Subroutine(self._observe)

    def keep(self, name: str, size: int | None = None, fill: float = 0.0, dtype: type = float) -> Any:
        """Memory that lasts from tick to tick."""
        key = ("solver", name)
        array = Scalar(fill, key, dtype) if size is None else Array(size, fill, key, dtype)
        self.kept.append(array.cells)
        return array

    @property
    def tick(self) -> Any:
        """The one from which the step leads. The counter has already moved on."""
        return Array.on(TICK_CELL)[0] - 1

    @property
    def resolution(self) -> Any:
        """How closely a crossing is located, in ticks. The time itself has only so many digits."""
        return np.maximum(1e-12, 2e-15 * self.tick)

    @property
    def instant(self) -> Any:
        """Things that follow each other within this many ticks chatter, or pile up."""
        return np.maximum(1e-6, 100 * self.resolution)

    def state(self, moving: Iterable[Any]) -> list[Any]:
        """The whole state, from that part of it which moves."""
        given = dict(zip(self.hybrid.moving, moving, strict=True))
        return [given[i] if i in given else self.handover.state[i] for i in range(len(self.handover.state))]

    def set_state(self, values: Any, moving: Array) -> None:
        places = {index: place for place, index in enumerate(self.hybrid.moving)}
        for index, value in enumerate(values):
            (moving if index in places else self.handover.state)[places.get(index, index)] = value

    def call(
        self, function: Function, stage: Any, moving: Iterable[Any], is_latching: Any = False, more: Any = ()
    ) -> Any:
        resting = [each & ~self.ignores_rest.value for each in self.is_resting]
        layers = self.mode, self.gain, self.centre
        return self.handover.call(
            function, stage, is_latching, self.state(moving), *layers, resting, *self.guesses, more
        )

    def _find_slopes(self) -> None:
        found = iter(self.call(self.hybrid.derivative, self.at.value, self.point))
        self.slope.assign(next(found) for _ in range(self.count))
        for guess, is_unsolved in zip(self.guesses, self._unsolved, strict=True):
            solution = traced([next(found).items[0] for _ in range(len(guess))])
            guess.assign(np.where(np.isfinite(solution), solution, traced(guess.items)))
            is_unsolved.value = next(found)

    def _observe(self) -> None:
        seen = iter(self.call(self.hybrid.guards, self.at.value, self.point, self.is_latching.value))
        for array in (self.margin, self.has_crossed, self.latched, self.phase, self.delayed):
            array.assign(next(seen) for _ in range(len(array)))

    def interpolate(self, share: Any) -> None:
        """Put the point at a share of the step."""
        self.at.value = self.stage.value + share * self.step.value
        for i in each(self.count):
            c0, c1, c2, c3 = (part[i] for part in self.dense)
            self.point[i] = self.x[i] + share * (c0 + (1 - share) * (c1 + share * (c2 + (1 - share) * c3)))

    def allowed_error(self, index: Any, size: Any, seconds: Any = 1.0) -> Any:
        """For a state of some size, in a step of some seconds; or for a delayed signal."""
        return self.time.tolerance * np.fmax(size, SHARE_OF_PEAK * self.peak[index]) + self.noise[index] * seconds
