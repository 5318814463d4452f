"""The named solvers: one step a tick, or a fixed number, at a fixed cost."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..ir.control import Array, Subroutine, each, leave_if
from ..ir.simplify import NOTHING
from ..ir.tracing import traced
from ..model.status import ALIVE, FAILED, HALTED
from ..model.system import System
from .explicit import FIXED_STEP, runge_kutta
from .handover import Advance, Handover, inlined


def _step(system: System, call: Callable[..., Any], x: Any, start: Any, fraction: float) -> Any:
    """The state after a fraction of a tick."""
    time = system.model.time

    def slope_at(place: float, point: Any) -> Any:
        return call(system.derivative, start + place * fraction if place else start, point)

    for _ in range(2 if system.events else 0):  # the second round sees the conditions as the first has left them
        x = call(system.reset, start, x)
    moved = runge_kutta(FIXED_STEP[time.solver], slope_at, x, time.step * fraction)[0]
    moved = call(system.projection, moved)
    return call(system.reset, start + fraction, moved) if system.events else moved


def _in_substeps(handover: Handover, count: int) -> None:
    x = handover.state
    for substep in each(count, most_unrolled=0):
        x.assign(_step(handover.system, handover.call, traced(x.items), substep / count, 1 / count))
    handover.give_back()
    has_failed = ~np.all(np.isfinite(traced(x.items))) & (Array.on(ALIVE)[0] != 0)
    Array.on(FAILED)[0] = has_failed | (Array.on(FAILED)[0] != 0)
    leave_if(has_failed, HALTED)


def fixed_advance(system: System, substeps: int) -> Advance:
    if substeps == 1 or not system.state:
        return Advance(_step(system, inlined, traced(system.start), NOTHING, 1.0).items)
    handover = Handover(system, [system.derivative, system.projection, system.reset])
    return Advance(system.state, 1.0, Subroutine(partial(_in_substeps, handover, substeps), is_masked=False), handover)
