"""The point at which a diagram is linearised: its initial state, a trim, or a time in a run."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import UsageError
from ..ir.nodes import Node
from ..model.clocks import Listed
from ..running.loaded import LoadedDiagram
from ..running.simulation import Simulation
from .block_states import BlockStates
from .dynamics import Dynamics
from .parameters import SavedSettings
from .signals import tick_at
from .trim import Trim


def operating_point(
    diagram: LoadedDiagram, at: float | Trim | SavedSettings, parameters: Mapping[str, Any]
) -> tuple[Dynamics, np.ndarray]:
    is_trim = isinstance(at, Trim | SavedSettings)
    overrides = diagram.overrides({**at.overrides, **parameters} if is_trim else parameters)
    time = at.time if is_trim else at
    dynamics = Dynamics(diagram.planner.plan(overrides).system, overrides, time)
    tick = tick_at(dynamics.model, time)
    if is_trim or not tick:
        return dynamics, dynamics.settled(dynamics.start())
    simulation = diagram.start(overrides, record=[])
    simulation.advance(time)
    if simulation.finished:
        raise UsageError(f"The run ends at t = {simulation.time:g} s, before the time of the linear model.")
    given = simulation.state
    running = {each for each in dynamics.blocks.values() if each.has_own_state and each.rate.samples(tick - 1) >= 1}
    dynamics.pin(_remembered_signals(dynamics, simulation, tick))
    return dynamics, dynamics.settled(dynamics.start(given), running)


def _remembered_signals(dynamics: Dynamics, simulation: Simulation, tick: int) -> dict[Node, float]:
    """The run's values of the signals that do not follow from its states: held ones, and delayed ones."""
    model, now = dynamics.model, Listed(np.array([tick], dtype=float).tobytes())

    def remembers(block: BlockStates) -> bool:
        is_holding = block.is_discrete and not any(clock.covers(now) for clock in block.rate.sampled.clocks)
        return bool(block.pasts or not block.has_own_state or (is_holding and block.instance.sources))

    values = {}
    for name, tap in model.signals.items():
        if tap.instance in dynamics.blocks and remembers(dynamics.blocks[tap.instance]):
            values |= zip(model.widths.signal(tap).items, np.ravel(simulation[name]).tolist(), strict=True)
    return values
