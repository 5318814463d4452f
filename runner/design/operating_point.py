"""The point at which a diagram is linearised: its initial state, a trim, or a time in a run."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ..errors import UsageError
from ..ir.nodes import Node
from ..model.clocks import Listed
from ..model.model import Model
from ..model.reading.instances import Instance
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
    remembering = {instance for instance, block in dynamics.blocks.items() if _remembers(block, tick)}
    dynamics.pin(_outputs(dynamics.model, simulation, remembering))
    in_loops = {instance for loop in dynamics.system.loops for instance in loop.blocks}
    dynamics.start_loops_from(_outputs(dynamics.model, simulation, in_loops))
    return dynamics, dynamics.settled(dynamics.start(given), running)


def _remembers(block: BlockStates, tick: int) -> bool:
    """Whether its outputs do not follow from the states, as they are held or delayed."""
    now = Listed(np.array([tick], dtype=float).tobytes())
    is_holding = block.is_discrete and not any(clock.covers(now) for clock in block.rate.sampled.clocks)
    return bool(block.pasts or not block.has_own_state or (is_holding and block.instance.sources))


def _outputs(model: Model, simulation: Simulation, instances: Collection[Instance]) -> dict[Node, float]:
    values = {}
    for name, tap in model.signals.items():
        if tap.instance in instances:
            values |= zip(model.widths.signal(tap).items, np.ravel(simulation[name]).tolist(), strict=True)
    return values
