"""Steady conditions: the states, and the values of some parameters, at which nothing changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...blocks import PythonBlock
from ..document.documents import START_KEY
from ..errors import UsageError
from ..model.reading.variables import plain_override
from ..results.errors import SimulationError
from ..running.loaded import LoadedDiagram
from .dynamics import Dynamics
from .parameters import SavedSettings, present_value, split_by_name
from .signals import Names, listed
from .steady import SteadyProblem

_MOST_BRANCHES = 5
_MOST_TICKS = 1_000_000


@dataclass
class Trim:
    """A steady condition. `trim["rov.velocity"]` is any signal's value there."""

    parameters: dict[str, Any]
    """The free parameters, as found."""
    states: dict[str, float]
    """The states that were solved for."""
    moving: list[str]
    """The states, and the running scores, that go on changing."""
    overrides: dict[str, Any]
    """The parameters that start a run or a study in this condition."""
    time: float
    _dynamics: Dynamics = field(repr=False)
    _x: np.ndarray = field(repr=False)

    def __getitem__(self, name: str) -> Any:
        model = self._dynamics.model
        (tap,) = model.find(name).values()
        signal = model.widths.signal(tap)
        return plain_override(
            self._dynamics.evaluate(self._dynamics.linked(signal.items), self._x).reshape(signal.shape)
        )

    def save(self, path: str | Path) -> None:
        """Write a YAML file for the option `--from`."""
        SavedSettings(self.overrides, self.time).save(path)


def trim(
    diagram: LoadedDiagram,
    hold: Mapping[str, Any],
    free: Names,
    moving: Names,
    time: float,
    parameters: Mapping[str, Any] | None,
) -> Trim:
    overrides, free, moving = diagram.overrides(parameters), listed(free), listed(moving)
    overrides |= {name: present_value(diagram, overrides, name) for name in free}
    # Equations that branch on a parameter hold only on one side, so a solution on the other side is sought again there.
    for _ in range(_MOST_BRANCHES):
        plan = diagram.planner.plan(overrides)
        if fixed := [name for name in free if name not in plan.model.overrides.cells]:
            raise UsageError(f"'{fixed[0]}' shapes the diagram, as a period or a size does, so it cannot be free.")
        problem = SteadyProblem(Dynamics(plan.system, overrides, time, free), hold, moving)
        x, values = problem.solve(partial(_state_after_run, diagram, overrides, time))
        shapes = {name: np.shape(overrides[name]) for name in free}
        found = {name: plain_override(value) for name, value in split_by_name(values, shapes).items()}
        overrides = overrides | found
        plan.python_blocks_for_run(overrides)
        if plan.model.overrides.hold_for(overrides):
            dynamics = Dynamics(plan.system, overrides, time)
            states = {problem.names[index]: float(x[index]) for index in problem.unknown_states}
            return Trim(
                found, states, problem.moving_names(x, values), overrides | _starts(dynamics, x), time, dynamics, x
            )
    raise UsageError("The free parameters keep changing which equations apply. Start them nearer the answer.")


def _state_after_run(diagram: LoadedDiagram, overrides: Mapping[str, Any], time: float) -> Mapping[str, np.ndarray]:
    """Where a stable diagram goes by itself. One with plain-Python blocks is not run, as they may drive a device."""
    if any(isinstance(instance.block, PythonBlock) for instance in diagram.planner.plan(overrides).model.instances):
        return {}
    simulation = diagram.start(overrides, record=[])
    try:
        simulation.advance(min(time or simulation.stop, _MOST_TICKS * simulation.step))
    except SimulationError:
        return {}
    return simulation.state


def _starts(dynamics: Dynamics, x: np.ndarray) -> dict[str, Any]:
    """The overrides that start each block in this state, for the blocks that would not anyway."""
    starts, initial = {}, dynamics.start()
    for instance, block in dynamics.blocks.items():
        own = [index for index, state in enumerate(dynamics.states) if state.owner is block and not state.past]
        if block.has_own_state and not np.array_equal(x[own], initial[own], equal_nan=True):
            starts[f"{instance.path}.{START_KEY}"] = np.hstack([x[own], instance.block.state_mark])
        if instance.block.transparent and "initial" in type(instance.block).model_fields:  # a delay or a hold
            (output,) = block.equations.outputs.values()
            values = dynamics.evaluate(dynamics.linked(output.items), x)
            starts[f"{instance.path}.initial"] = plain_override(values.reshape(output.shape))
    return starts
