"""The memory that the parts of the solver `auto` share, and a hybrid system's functions as procedures on it.

Time within a tick is counted in ticks, from 0 to 1. Slopes are per second.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, Table, each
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
SHARE_IF_PROPORTIONAL = 1e-60
"""The same for one whose slope is a multiple of itself. Like a population, it may fall very far and grow back."""
_TIMES_THE_TRAVEL = 10
"""Nor is it more than so many times the way that it has come from its first value, which an offset would hide."""
_SHARE_ON_CURVE = 1e-3
"""Of the tolerance, while sliding on a curved surface. That takes thousands of steps, whose errors all add up."""
_ROUNDING = 1e-14
_MOST_COPIED_UNROLLED = 64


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

        self.unsolved = [self.keep(loop.name, dtype=bool) for loop in hybrid.loops]
        self.mode, self.gain, self.centre = (self.keep(name, switches) for name in ("mode", "gain", "centre"))
        jumps = set(hybrid.switches.jumps.values())
        self.kinks = [j for j, switch in enumerate(hybrid.switches.all) if switch not in jumps]
        self.dead_bands = self.keep("dead bands", len(self.kinks))
        """By how much each kink must be passed to count as crossed. Zero, unless its argument is lost in the errors."""
        self.is_resting = self.keep("resting", len(hybrid.resting), dtype=bool)
        self.controlled = self.count + len(hybrid.delayed)
        """The error is controlled in the states that move and, after those, in the signals that are delayed."""
        self.peak, self.noise = (
            self.keep("peak", self.controlled, SMALLEST / SHARE_OF_PEAK),
            self.keep("noise", self.controlled),
        )
        """The noise is what rounding makes of a slope, or of a delayed signal."""
        self.origin, self.travel = self.keep("origin", self.controlled, np.nan), self.keep("travel", self.controlled)
        shares = np.where(hybrid.proportional, SHARE_IF_PROPORTIONAL, SHARE_OF_PEAK)
        self._shares = Table([*shares, *[SHARE_OF_PEAK] * len(hybrid.delayed)])
        self._least_sizes = Table([*np.multiply(hybrid.least_slopes, self.time.step), *[0.0] * len(hybrid.delayed)])
        self.leniency = self.keep("leniency")
        """A share of its peak by which any state may be off, while an oscillation is being damped on purpose."""
        self._curved = [j for j, switch in enumerate(hybrid.switches.all) if switch.is_curved]
        self._is_on_curve = Scalar(dtype=bool)
        self.damping = Array(self.controlled)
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

    def each_moving(self) -> Iterator[tuple[Any, Any]]:
        """A loop over the states that move: each one's place among those, and in the whole state."""
        indices = Table(self.hybrid.moving)
        for place in each(self.count, most_unrolled=_MOST_COPIED_UNROLLED):
            yield place, indices[place]

    def take_handed_over(self, moving: Array) -> None:
        for place, index in self.each_moving():
            moving[place] = self.handover.state[index]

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
        state = self.state(moving)
        for back, rests in enumerate(reversed(list(self.is_resting)), 1):  # it is armed again
            state[-back] = np.where(rests & self.ignores_rest.value, 0.0, state[-back])
        return self.handover.call(function, stage, is_latching, state, *layers, resting, *self.guesses, more)

    def _find_slopes(self) -> None:
        found = iter(self.call(self.hybrid.derivative, self.at.value, self.point))
        self.slope.assign(next(found) for _ in range(self.count))
        for guess, is_unsolved in zip(self.guesses, self.unsolved, strict=True):
            solution = traced([next(found).items[0] for _ in range(len(guess))])
            guess.assign(np.where(np.isfinite(solution), solution, traced(guess.items)))
            is_unsolved.value |= next(found) != 0

    def _observe(self) -> None:
        found = list(self.call(self.hybrid.guards, self.at.value, self.point, self.is_latching.value))
        for j, band in zip(self.kinks, self.dead_bands, strict=True):
            found[j] += band
            found[len(self.margin) + j] = (found[len(self.margin) + j] != 0) & ~((band > 0) & (found[j] > 0))
        seen = iter(found)
        for array in (self.margin, self.has_crossed, self.latched, self.phase, self.delayed):
            array.assign(next(seen) for _ in range(len(array)))

    def interpolate(self, share: Any) -> None:
        """Put the point at a share of the step."""
        self.at.value = self.stage.value + share * self.step.value
        for i in each(self.count):
            c0, c1, c2, c3 = (part[i] for part in self.dense)
            self.point[i] = self.x[i] + share * (c0 + (1 - share) * (c1 + share * (c2 + (1 - share) * c3)))

    def note_value(self, index: Any, value: Any) -> None:
        """Keep up with how large a controlled value has been, and how far from its first."""
        self.origin[index] = origin = np.where(np.isnan(self.origin[index]), value, self.origin[index])
        self.peak[index] = np.fmax(self.peak[index], abs(value))
        self.travel[index] = np.fmax(self.travel[index], abs(value - origin))

    def note_layers(self) -> None:
        if self._curved:
            self._is_on_curve.value = np.any(np.stack([self.gain[j] for j in self._curved]) != 0)

    def allowed_error(self, index: Any, before: Any, after: Any, noise_seconds: Any = 1.0) -> Any:
        """In a step that takes a controlled value from `before` to `after`."""
        peak, magnitude = self.peak[index], np.fmax(abs(before), abs(after))
        travel = np.fmax(np.fmax(self.travel[index], abs(after - self.origin[index])), SMALLEST)
        size = np.minimum(np.fmax(magnitude, self._shares[index] * peak), _TIMES_THE_TRAVEL * travel)
        if any(self.hybrid.least_slopes):
            size = np.maximum(size, self._least_sizes[index])
        if self._curved:
            size = size * np.where(self._is_on_curve.value, _SHARE_ON_CURVE, 1.0)
        floor = np.fmax(_ROUNDING * magnitude, self.leniency.value * peak if self.hybrid.can_slide else 0.0)
        return self.time.tolerance * size + floor + self.noise[index] * noise_seconds
