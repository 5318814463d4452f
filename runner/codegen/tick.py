"""One tick of a system: outputs, recording, updates, then integration (timing rule 2)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np

from ..ir.nodes import ALWAYS, Cells, Node, Value, store
from ..ir.simplify import apply
from ..model.looping import is_looped
from ..model.memory import TICK, TICK_CELL, held
from ..model.reading.instances import Tap
from ..model.status import ALIVE, FAILED, WATCHING
from ..model.system import System, Update
from ..solvers.handover import Advance
from .recording import RecordBuffer, plan_buffers


@dataclass
class Tick:
    """One tick as a graph. The kernel returns before the commits if `pause` holds, and after them if `halt` does."""

    advance: Advance
    effects: list[Node] = field(default_factory=list)
    commits: list[Node] = field(default_factory=list)
    pause: Value = 0.0
    halt: Value = 0.0
    initial: list[tuple[Cells, list[Value]]] = field(default_factory=list)
    buffers: list[RecordBuffer] = field(default_factory=list)
    own_lanes: int = 1
    """Of any procedure of the program that has its own."""


def _any(flags: Iterable[Value]) -> Value:
    return reduce(partial(apply, "or"), flags, 0.0)


def tick_of(
    system: System, advance: Advance, recorded: Mapping[str, Tap], watched: Mapping[str, Tap], last: float
) -> Tick:
    tick, watching, alive = Tick(advance), apply("ne", WATCHING.load(), 0.0), ALIVE.load()
    stops = []
    for instance, each in system.equations.items():
        tick.initial += each.initial
        tick.effects += system.linked(each.effects)
        tick.commits += system.linked(each.commits)
        if each.stop != 0.0:
            stops += system.linked([each.stop])
            tick.effects.append(store(ALWAYS, Cells(("stop", instance.path)), 0, stops[-1]))
    for loop in system.loops:
        stops.append(loop.is_unsolved)
        tick.effects.append(store(ALWAYS, Cells(("stop", loop.name)), 0, loop.is_unsolved))
        for index, (old, new) in enumerate(zip(loop.guess.loads(), loop.solution, strict=True)):
            tick.commits.append(store(ALWAYS, loop.guess, index, apply("select", apply("eq", new, new), new, old)))
    tick.pause = apply("or", watching, apply("and", alive, _any(stops)))
    for name, tap in watched.items():
        values = system.output(tap)
        cells = Cells(("watched", name), len(values))
        tick.effects += [store(watching, cells, index, item) for index, item in enumerate(values)]
    full = []
    for buffer, effects, commit, is_full in plan_buffers(system, recorded, last):
        tick.buffers.append(buffer)
        tick.effects += effects
        tick.commits.append(commit)
        full.append(is_full)
    moved = iter(advance.state)
    steps = [
        Update(instance, ALWAYS, [next(moved) for _ in each.state]) for instance, each in system.continuous.items()
    ]
    tick.commits += [store(ALWAYS, node.data[0], node.data[1], next(moved)) for node in system.conditions]
    if advance.finish:  # it checks its own states
        step_failed = apply("and", apply("not", advance.is_unfinished), _commit_states(system, tick, steps))
        failed = apply("or", _commit_states(system, tick, system.update), step_failed)
    else:
        failed = _commit_states(system, tick, [*system.update, *steps])
    failed = apply("and", alive, failed)
    tick.commits.append(store(ALWAYS, FAILED, 0, failed))
    tick.commits += [*system.model.widths.counters.commits, store(ALWAYS, TICK_CELL, 0, apply("add", TICK, 1.0))]
    tick.halt = _any([*full, failed])
    return tick


def _commit_states(system: System, tick: Tick, updates: Iterable[Update]) -> Value:
    """Store the next states, and give whether any has stopped being finite."""
    probes: dict[Value, Value] = {}
    # What is outside a loop over copies comes first, so that it is probed once.
    for instance, due, values in sorted(updates, key=lambda update: is_looped(update.instance)):
        for node, value in zip(system.equations[instance].state, values, strict=True):
            if value is not node:
                tick.commits.append(store(due, node.data[0], node.data[1], value))
                if instance.block.holds_nan:
                    value = apply("select", apply("eq", value, value), value, 0.0)
                if type(value) is Node or not np.isfinite(value):
                    # Zero times a number is zero, and zero times NaN or infinity is NaN.
                    probes[due] = Node("fma", (value, 0.0, probes.get(due, 0.0)))
    flags = [(due, apply("ne", probe, probe)) for due, probe in probes.items()]
    return _any(held(due, Cells(None), 0, flag) for due, flag in flags)
