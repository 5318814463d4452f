"""Giving a boundary layer to a switch that chatters. `model/locking.py` says what the equations are inside one."""

from functools import reduce
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, Table, each, when
from ..ir.derivatives import jacobian, rounding_errors
from ..ir.functions import Function
from ..ir.simplify import NOTHING, remade
from ..model.locking import BELOW
from ..model.memory import STAGE
from .crossings import Crossings
from .flow import Flow

_THINNESS = 1e-3
"""The motion on either side would cross a layer in this many tolerances of a tick."""
_ROUNDINGS = 1e7
"""A layer is at least so many rounding errors of its argument wide, so that a place in it has digits."""
_FADED = 0.1
"""A layer is given up once its switch's effect has fallen to this share. It forms again, as much thinner."""
_DYING_REVERSALS, _DYING_INTERVAL, _DYING_SPEED = 20, 0.03, 1e-4
"""Crossings that quicken and slow down without end, as under bang-bang control of a position, are sliding of the second
order. That starts after so many reversals, each within so many ticks, at that share of the greatest speed. The
cost of following them grows as one over the speed, so this cannot wait for the tolerance."""
_DAMPING_STEPS, _DAMPING_REACH = 50, 300
"""What is left of that motion is then damped by so many implicit steps, the first of so many intervals."""


class Sliding:
    def __init__(self, flow: Flow, crossings: Crossings) -> None:
        self.flow, self.crossings, switches = flow, crossings, flow.hybrid.switches.all
        self.can_slide = Table([each.can_slide for each in switches])
        self._is_rounding = Table([bool(each.rounding) for each in switches])
        self._last_time, self._last_turn, self._last_speed = (
            flow.keep(f"crossing {name}", len(switches)) for name in ("time", "turn", "speed")
        )
        self._reversals = flow.keep("reversals", len(switches))
        """How often in a row it has been crossed back at once. A relay does so once, and then holds."""
        self._quick_reversals, self._top_speed = (flow.keep(name, len(switches)) for name in ("quick", "top speed"))
        self._damping_steps, self._least_width, self.first_step = flow.keep("damping"), Array(len(switches)), Scalar()
        self.longest_step = Scalar()
        self.earlier_mode, self._arguments = Array(len(switches)), Array(2 * len(switches))
        self.is_entering, self._chatters = Scalar(dtype=bool), Array(len(switches), dtype=bool)
        self._top_pull, self._has_faded = flow.keep("top pull", len(switches)), Array(len(switches), dtype=bool)
        self.has_any_faded = Scalar(dtype=bool)
        self.measure_pulls = Subroutine(self._measure_pulls, is_deferred=True)

    @property
    def crossing_time(self) -> Any:
        """In ticks."""
        return np.maximum(_THINNESS * self.flow.time.tolerance, 8 * self.flow.resolution)

    def _measure(self) -> None:
        """Each switch's argument, and then the rounding errors of those."""
        flow, hybrid = self.flow, self.flow.hybrid
        arguments = flow.handover.closed(hybrid.arguments)
        errors = rounding_errors(arguments, dict.fromkeys([STAGE, *hybrid.system.state], 0.0))
        self._arguments.assign(flow.call(Function(hybrid.parameters, arguments + errors), flow.stage.value, flow.x))

    def _measure_pulls(self) -> None:
        """How fast each layer draws its argument back, which is in proportion to its switch's effect."""
        flow, hybrid = self.flow, self.flow.hybrid
        states, centres = [hybrid.system.state[i] for i in hybrid.moving], [each.centre for each in hybrid.switches.all]
        normals = jacobian(flow.handover.closed(hybrid.arguments), states)
        effects = jacobian(flow.handover.closed(hybrid.derivative)[: flow.count], centres)
        pulls = []
        for j, normal in enumerate(normals):
            terms = [(slope, effects[i][j]) for i, slope in normal.items() if j in effects[i]]
            pulls.append(reduce(lambda total, term: remade("fma", *term, total), terms, NOTHING))
        found = Array(len(pulls))
        found.assign(abs(flow.call(Function(hybrid.parameters, pulls), flow.stage.value, flow.x)))
        for j in each(len(found)):
            self._top_pull[j] = top = np.fmax(self._top_pull[j], found[j])
            self._has_faded[j] = (found[j] > 0) & (found[j] < _FADED * top)
            self.has_any_faded.value |= self._has_faded[j]

    def drop_faded_layers(self) -> None:
        for j in each(len(self._has_faded)):
            self.flow.gain[j] = np.where(self._has_faded[j], 0.0, self.flow.gain[j])

    def count_step(self) -> None:
        self._damping_steps.value = left = np.maximum(self._damping_steps.value - 1, 0.0)
        self.flow.leniency.value = np.where(left > 0, 5 * _DYING_SPEED, 0.0)

    def _is_dying_out(self, j: Any, is_reversed: Any, interval: Any) -> Any:
        crossed, speed, count = self.crossings.crossed[j], self.crossings.speed[j], self._quick_reversals[j]
        self._top_speed[j] = top = np.fmax(self._top_speed[j], np.where(crossed, speed, 0.0))
        is_quick = is_reversed & (interval < _DYING_INTERVAL)
        self._quick_reversals[j] = count = np.where(
            crossed, np.where(is_quick, count + 1, count * (interval < self.flow.instant)), count
        )
        is_dying = crossed & is_quick & (count >= _DYING_REVERSALS) & (speed < _DYING_SPEED * top)
        is_dying &= self.can_slide[j] != 0
        # Crossings that are found at the very start of long steps gain energy from the dense output's error.
        self.longest_step.value = np.where(
            crossed & (count > 2), 30 * np.maximum(interval, self.flow.instant), self.longest_step.value
        )
        self._least_width[j] = np.where(is_dying, 10 * speed * interval, 0.0)
        self.first_step.value = np.where(is_dying, _DAMPING_REACH * interval, self.first_step.value)
        self._damping_steps.value = np.where(is_dying, _DAMPING_STEPS, self._damping_steps.value)
        return is_dying

    def notice_chatter(self) -> None:
        """After a crossing, and once the modes have been latched."""
        flow, crossed, count = self.flow, self.crossings.crossed, len(self.earlier_mode)
        now, instant = flow.tick + flow.stage.value, flow.instant
        self.is_entering.value, self.first_step.value = False, self.crossing_time / 4
        self.longest_step.value = 1.0
        for j in each(count):
            turn, speed = flow.mode[j] - self.earlier_mode[j], self.crossings.speed[j]
            is_reversed, interval = turn * self._last_turn[j] < 0, now - self._last_time[j]
            turns_back = is_reversed & (interval < instant)
            self._reversals[j] = np.where(
                crossed[j], np.where(turns_back, self._reversals[j] + 1, 0), self._reversals[j]
            )
            self._chatters[j] = crossed[j] & (self._reversals[j] > 1) & (self.can_slide[j] != 0)
            self._chatters[j] |= self._is_dying_out(j, is_reversed, interval)
            self.is_entering.value |= self._chatters[j]
            self.crossings.speed[j] = np.fmax(speed, self._last_speed[j])
            for array, value in ((self._last_time, now), (self._last_turn, turn), (self._last_speed, speed)):
                array[j] = np.where(crossed[j], value, array[j])
        with when(self.is_entering.value):
            Subroutine(self._measure)()
            for j in each(count):
                with when(self._chatters[j]):
                    half = np.fmax(
                        self.crossings.speed[j] * self.crossing_time, _ROUNDINGS * self._arguments[count + j]
                    )
                    half = np.fmax(half, self._least_width[j])
                    is_rounding, low_side = self._is_rounding[j] != 0, np.minimum(flow.mode[j], self.earlier_mode[j])
                    flow.gain[j], flow.mode[j] = 0.5 / np.fmax(half, 1e-200), np.where(is_rounding, low_side, BELOW)
                    flow.centre[j] = np.where(is_rounding, self._arguments[j], 0.0)
                    self._top_pull[j] = 0.0
