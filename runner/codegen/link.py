"""All blocks' equations joined into one tick: outputs, recording, updates, then integration (timing rule 2)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..ir.nodes import VARIES, Cells, Node, Value, ancestors, apply, rebuild
from ..model.equations import Equations
from ..model.memory import ALWAYS, STAGE, TICK, TICK_CELL, held, store
from ..model.model import Model
from ..model.reading.instances import Instance, Tap
from ..solvers.explicit import SOLVERS
from .recording import Sheet, plan_sheets

Values = dict[Node, Value]

WATCHING = Cells("watching", flags=VARIES)
"""Set to compute a tick's outputs, leave the watched ones in memory, and return without changing any state."""
ALIVE = Cells("alive", fill=1.0)
"""Cleared for a run that has ended while others in the same call go on."""
FAILED = Cells("failed")


@dataclass
class Tick:
    """One tick as a graph. The kernel returns before the commits if `pause` holds, and after them if `halt` does."""

    effects: list[Node] = field(default_factory=list)
    commits: list[Node] = field(default_factory=list)
    pause: Value = 0.0
    halt: Value = 0.0
    initial: list[tuple[Cells, list[Value]]] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)


def _substitute(nodes: Iterable[Node], values: Values, at_tick: Values | None = None) -> None:
    """Extend `values` with what each node becomes, at the tick or, given the values there, at a solver stage."""
    for node in nodes:
        if node in values:
            continue
        if node.args:
            values[node] = rebuild(node, values)
        elif node.op == "at_tick":
            values[node] = 0.0 if at_tick is None else at_tick[node.data]
        elif node.op == "wire" and at_tick is not None:
            values[node] = at_tick[node]  # a held signal; the continuous ones have been filled in


def _resolved(items: list[Value], values: Values) -> list[Value]:
    _substitute(ancestors(items, VARIES), values)
    return [values.get(item, item) for item in items]


def _any(flags: Iterable[Value]) -> Value:
    result = 0.0
    for flag in flags:
        result = apply("or", result, flag)
    return result


class Linker:
    def __init__(self, model: Model) -> None:
        self.model, self.equations = model, model.widths.equations
        self.at_tick: Values = {STAGE: 0.0}
        for output, nodes in model.order.items():
            self._define(output, nodes, self.at_tick, None)
        self.flowing = {instance: each for instance, each in self.equations.items() if each.slopes is not None}
        self._slope_nodes = {instance: ancestors(each.slopes or (), VARIES) for instance, each in self.flowing.items()}
        self._stage_outputs = self._continuous_outputs_behind(self._slope_nodes.values())

    def _define(self, output: tuple[Instance, str], nodes: list[Node], values: Values, at_tick: Values | None) -> None:
        _substitute(nodes, values, at_tick)
        definition = self.equations[output[0]].outputs[output[1]]
        for wire, item in zip(self.model.widths.wires[output].items, definition.items, strict=True):
            values[wire] = values.get(item, item)

    def _continuous_outputs_behind(self, graphs: Iterable[list[Node]]) -> list[tuple[Instance, str]]:
        needed = {node.data for nodes in graphs for node in nodes if node.op == "wire"}
        outputs = []
        for output, nodes in reversed(self.model.order.items()):
            if output in needed and self.model.rates.of(Tap(*output)).continuous:
                outputs.append(output)
                needed.update(node.data for node in nodes if node.op == "wire")
        return outputs[::-1]

    def signal(self, tap: Tap) -> list[Value]:
        return [self.at_tick[wire] for wire in self.model.widths.signal(tap).items]

    def slopes(self, state: Mapping[Node, Value], stage: float) -> list[Value]:
        """The derivative of the continuous state, some way into the step."""
        values: Values = {STAGE: stage, **state}
        for output in self._stage_outputs:
            self._define(output, self.model.order[output], values, self.at_tick)
        slopes = []
        for instance, each in self.flowing.items():
            _substitute(self._slope_nodes[instance], values, self.at_tick)
            slopes += [values.get(slope, slope) for slope in each.slopes or ()]
        return slopes

    def _integrated(self, state: Values, start: float, fraction: float) -> Values:
        """The continuous state after a fraction of a step."""
        solver, step = SOLVERS[self.model.time.solver], self.model.time.step * fraction
        stage_slopes: list[list[Value]] = []
        total: list[Value] = [0.0] * len(state)
        for row, weight in zip(solver.stages, solver.weights, strict=True):
            point = list(state.values())
            for share, earlier in zip(row, stage_slopes, strict=True):
                if share:
                    point = [apply("fma", share * step, k, x) for k, x in zip(earlier, point, strict=True)]
            stage_slopes.append(self.slopes(dict(zip(state, point, strict=True)), start + sum(row) * fraction))
            total = [apply("fma", weight, k, so_far) for k, so_far in zip(stage_slopes[-1], total, strict=True)]
        scale = step / sum(solver.weights)
        moved = {node: apply("fma", scale, k, x) for (node, x), k in zip(state.items(), total, strict=True)}
        for each in self.flowing.values():
            if each.constrained is not None:
                own = {node: moved[node] for node in each.state}
                moved.update(zip(each.state, _resolved(each.constrained, own | {STAGE: 1.0}), strict=True))
        return moved

    def _updated(self, equations: Equations) -> list[Value]:
        return list(equations.state) if equations.updated is None else _resolved(equations.updated, self.at_tick)

    def _next_states(self, substeps: int) -> Iterable[tuple[Instance, Value, list[Value]]]:
        """For each block with a state: when it changes, and to what."""
        state: Values = {}
        for instance, each in self.equations.items():
            if instance in self.flowing:
                pairs = zip(each.state, self._updated(each), strict=True)
                state |= {node: apply("select", each.due, new, node) for node, new in pairs}
            elif each.updated is not None:
                yield instance, each.due, self._updated(each)
        for substep in range(substeps):
            state = self._integrated(state, substep / substeps, 1 / substeps)
        for instance, each in self.flowing.items():
            yield instance, ALWAYS, [state[node] for node in each.state]

    def link(self, recorded: Mapping[str, Tap], watched: Mapping[str, Tap], substeps: int, last: float) -> Tick:
        tick, watching, alive = Tick(), apply("ne", WATCHING.load(), 0.0), ALIVE.load()
        stops = []
        for instance, each in self.equations.items():
            tick.initial += each.initial
            tick.effects += _resolved(each.effects, self.at_tick)
            tick.commits += _resolved(each.commits, self.at_tick)
            if each.stop != 0.0:
                stops += _resolved([each.stop], self.at_tick)
                tick.effects.append(store(ALWAYS, Cells(("stop", instance.path)), 0, stops[-1]))
        tick.pause = apply("or", watching, apply("and", alive, _any(stops)))
        for name, tap in watched.items():
            cells = Cells(("watched", name), self.model.widths.signal(tap).size)
            tick.effects += [store(watching, cells, index, item) for index, item in enumerate(self.signal(tap))]
        full = []
        for sheet, effects, commit, is_full in plan_sheets(self.model, recorded, self.signal, last):
            tick.sheets.append(sheet)
            tick.effects += effects
            tick.commits.append(commit)
            full.append(is_full)
        failed = apply("and", alive, self._commit_states(tick, substeps))
        tick.commits.append(store(ALWAYS, FAILED, 0, failed))
        tick.commits += [*self.model.widths.counters.commits, store(ALWAYS, TICK_CELL, 0, apply("add", TICK, 1.0))]
        tick.halt = _any([*full, failed])
        return tick

    def _commit_states(self, tick: Tick, substeps: int) -> Value:
        """Store the next states, and give whether any has stopped being finite."""
        probes: dict[Value, Value] = {}
        for instance, due, values in self._next_states(substeps):
            for node, value in zip(self.equations[instance].state, values, strict=True):
                if value is not node:
                    tick.commits.append(store(due, node.data[0], node.data[1], value))
                    if instance.block.holds_nan:
                        value = apply("select", apply("eq", value, value), value, 0.0)
                    if type(value) is Node or not np.isfinite(value):
                        # Zero times a number is zero, and zero times NaN or infinity is NaN.
                        probes[due] = Node("fma", (value, 0.0, probes.get(due, 0.0)))
        flags = [(due, apply("ne", probe, probe)) for due, probe in probes.items()]
        return _any(held(due, Cells(None), 0, flag) for due, flag in flags)
