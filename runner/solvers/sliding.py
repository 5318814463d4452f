"""Giving a boundary layer to a switch that chatters. `model/switches.py` says what the equations are inside one."""

from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, Table, each, when
from ..ir.derivatives import rounding_errors
from ..ir.functions import Function
from ..model.memory import STAGE
from ..model.switches import BELOW
from .crossings import Crossings
from .flow import Flow

_THINNESS = 1e-3
"""The motion on either side would cross a layer in this many tolerances of a tick."""
_ROUNDINGS = 1e7
"""A layer is at least so many rounding errors of its argument wide, so that a place in it has digits."""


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
        self.earlier_mode, self._arguments = Array(len(switches)), Array(2 * len(switches))
        self.is_entering, self._chatters = Scalar(dtype=bool), Array(len(switches), dtype=bool)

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

    def notice_chatter(self) -> None:
        """After a crossing, and once the modes have been latched."""
        flow, crossed, count = self.flow, self.crossings.crossed, len(self.earlier_mode)
        now, instant = flow.tick + flow.stage.value, flow.instant
        self.is_entering.value = False
        for j in each(count):
            turn, speed = flow.mode[j] - self.earlier_mode[j], self.crossings.speed[j]
            turns_back = (turn * self._last_turn[j] < 0) & (now - self._last_time[j] < instant)
            self._reversals[j] = np.where(
                crossed[j], np.where(turns_back, self._reversals[j] + 1, 0), self._reversals[j]
            )
            self._chatters[j] = crossed[j] & (self._reversals[j] > 1) & (self.can_slide[j] != 0)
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
                    is_rounding, low_side = self._is_rounding[j] != 0, np.minimum(flow.mode[j], self.earlier_mode[j])
                    flow.gain[j], flow.mode[j] = 0.5 / np.fmax(half, 1e-200), np.where(is_rounding, low_side, BELOW)
                    flow.centre[j] = np.where(is_rounding, self._arguments[j], 0.0)
