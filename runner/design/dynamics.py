"""A whole diagram at one instant, as functions of one long state vector."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..errors import DiagramError, Place, mistake
from ..ir.derivatives import NumericJacobian, jacobian
from ..ir.functions import Function
from ..ir.nodes import Node, Value, symbol
from ..ir.simplify import remade
from ..model.reading.instances import Instance
from ..model.system import System
from .block_states import BlockStates, Untreatable
from .instant import UNKNOWN, Instant
from .jacobians import Point, dependence_matrix, numbers, reached
from .signals import tick_at, upstream


class Dynamics:
    """The `free` overrides stay symbols. A block that cannot be treated puts out NaN, and is listed in `opaque`."""

    def __init__(self, system: System, overrides: Mapping[str, Any], time: float, free: Sequence[str] = ()) -> None:
        self.system, self.model, self.overrides = system, system.model, overrides
        self.blocks: dict[Instance, BlockStates] = {}
        self.opaque: dict[Instance, str] = {}
        for instance in self.model.instances:
            try:
                self.blocks[instance] = BlockStates(instance, self.model)
            except Untreatable as reason:
                self.opaque[instance] = str(reason)
        self.states = [state for block in self.blocks.values() for state in block.states]
        self.x = [state.node for state in self.states]
        symbols = {name: [symbol() for _ in range(np.size(overrides[name]))] for name in free}
        self.free = [each for name in free for each in symbols[name]]
        self.present = np.hstack([[], *(np.ravel(overrides[name]) for name in free)])
        """The values that the free parameters have now."""
        fixed = {name: np.ravel(overrides[name]).astype(float).tolist() for name in self.model.overrides.cells}
        self.instant = Instant(self.blocks.values(), tick_at(self.model, time), fixed | symbols)
        self._pinned: dict[Node, float] = {}
        self._guesses: dict[Value, Node] = {}
        for loop in system.loops:
            guesses = self.instant.memory[loop.guess] = [symbol() for _ in loop.solution]
            self._pinned |= zip(guesses, loop.guess.fill.tolist(), strict=True)
            self._guesses |= zip(loop.solution, guesses, strict=True)
        self._replace_outputs()

    def _replace_outputs(self) -> None:
        """Those of the blocks whose own equations are not used."""
        for instance, port in self.model.widths.wires:
            block, own = self.blocks.get(instance), self.system.equations[instance].outputs[port].items
            if block is None:
                computed = [item for item in own if type(item) is Node and item.op != "wire"]
                self.instant.values |= dict.fromkeys(self.system.linked(computed), UNKNOWN)
            elif not block.has_own_state:
                self.instant.substitutes |= zip(
                    self.system.linked(own), self.system.linked(block.outputs[port]), strict=True
                )

    def pin(self, wires: Mapping[Node, float]) -> None:
        """Give some wires these values at every point. They keep their dependence on the states."""
        linked = dict(zip(self.system.linked(wires), wires.values(), strict=True))
        for node in sorted(
            (each for each in linked if type(each) is Node and each.op != "load"), key=attrgetter("serial")
        ):
            marker = self.instant.values[node] = Node("sample", tuple(self.instant([node])))
            self._pinned[marker] = linked[node]

    def start_loops_from(self, wires: Mapping[Node, float]) -> None:
        """Choose among an algebraic loop's solutions, by the values of its wires."""
        for linked, value in zip(self.system.linked(wires), wires.values(), strict=True):
            solution = linked.args[0] if getattr(linked, "op", "") == "sample" else linked
            if solution in self._guesses:
                self._pinned[self._guesses[solution]] = value

    def linked(self, values: Iterable[Value]) -> list[Value]:
        """Some of the blocks' own values, as functions of the state."""
        return self.instant(self.system.linked(values))

    def point(self, x: np.ndarray, free: np.ndarray | None = None) -> Point:
        values = np.hstack([x, self.present if free is None else free, np.nan]).tolist()
        return dict(zip([*self.x, *self.free, UNKNOWN], values, strict=True)) | self._pinned

    def evaluate(self, values: Sequence[Value], x: np.ndarray) -> np.ndarray:
        return numbers(values, self.point(x))

    def dependence(self, values: Sequence[Value]) -> np.ndarray:
        """Which values are computed from which states. An opaque block's output may be computed from any."""
        uses = dependence_matrix(values, [*self.x, UNKNOWN])
        return uses[:, :-1] | uses[:, -1:]

    @cached_property
    def flow(self) -> list[Value]:
        """The state's derivative."""
        return self.linked(state.slope for state in self.states)

    @cached_property
    def jump(self) -> list[Value]:
        """The state after a sample."""
        return self.linked(state.updated for state in self.states)

    @cached_property
    def projection(self) -> Function:
        """A state as the blocks correct it after a step: within its limits, and each quaternion of unit length."""
        return Function(self.x, self.instant(state.constrained for state in self.states))

    @cached_property
    def _periods(self) -> list[float]:
        """The time between each state's jumps. Any will do where they are uneven, as a steady state has none."""
        return [state.owner.seconds or self.model.time.step for state in self.states]

    @cached_property
    def rate(self) -> list[Value]:
        """How fast each state changes on average, in flow and jumps together, as far as its limits let it."""
        step = self.model.time.step

        def plus_change(rate: Value, before: Value, after: Value, seconds: float) -> Value:
            return (
                rate if after is before else remade("add", rate, remade("div", remade("sub", after, before), seconds))
            )

        rates = list(map(plus_change, self.flow, self.x, self.jump, self._periods))
        ahead = [remade("fma", step, rate, x) for x, rate in zip(self.x, rates, strict=True)]
        return list(map(plus_change, rates, ahead, self.projection(ahead), [step] * len(rates)))

    @cached_property
    def rate_uses(self) -> np.ndarray:
        """Which states' rates are computed from which states."""
        return self.dependence(self.rate)

    @cached_property
    def is_timer(self) -> np.ndarray:
        """Which states are a state machine's counts of samples."""
        timers = {node for block in self.blocks.values() for node in block.timers}
        return np.array([node in timers for node in self.x], dtype=bool)

    def start(self, given: Mapping[str, np.ndarray] | None = None) -> np.ndarray:
        """The initial state, or else each block's `given` one."""
        values = []
        for instance, block in self.blocks.items():
            own = (given or {}).get(instance.path) if block.has_own_state else None
            known = [] if own is None else own[: len(own) - len(instance.block.state_mark)].tolist()
            values += known + [state.initial for state in block.states[len(known) :]]
        return self.evaluate(self.linked(values), np.zeros(len(values)))

    def settled(self, x: np.ndarray, running: Collection[BlockStates] = ()) -> np.ndarray:
        """A state in which whatever only remembers recent samples remembers the present ones.

        Before its first sample a PID has no last measurement, and so no derivative action. The `running` blocks have
        had samples, and keep their own states.
        """
        uses = self.dependence(self.jump)
        groups = connected_components(uses, connection="strong")[1]
        is_kept = np.array([each.owner in running and not each.past for each in self.states], dtype=bool)
        forgets = (np.bincount(groups)[groups] == 1) & (uses.diagonal() == 0) & ~is_kept
        jump, flow = ([values[i] for i in np.flatnonzero(forgets)] for values in (self.jump, self.flow))
        periods, x = np.array(self._periods)[forgets], x.copy()
        for _ in range(len(jump)):
            before, x[forgets] = x[forgets], self.evaluate(jump, x) + periods * self.evaluate(flow, x)
            if np.array_equal(x[forgets], before, equal_nan=True):
                break
        return x

    def auxiliary(self, x: np.ndarray) -> np.ndarray:
        """The states that never settle and are no part of the dynamics: those of sampled sources and running scores."""
        is_sampled = np.array([state.owner.is_discrete for state in self.states], dtype=bool)
        is_source = np.array([not state.owner.instance.sources for state in self.states], dtype=bool)
        is_count = self._unsteered(is_sampled & ~self.is_timer & (self.evaluate(self.rate, x) != 0), x)
        owners = np.array([id(state.owner) for state in self.states])
        uses, same_block = self.rate_uses, owners == owners[:, None]
        # A score is a block that counts, or waits with NaN for something to happen, and that drives no other's state.
        drives = same_block @ (uses & ~same_block).any(axis=0)
        is_score = same_block @ (is_count | (is_sampled & np.isnan(x))) & ~drives
        return (is_sampled & is_source) | is_score | reached(uses & same_block, is_count)

    def _unsteered(self, chosen: np.ndarray, x: np.ndarray) -> np.ndarray:
        """Those of some states whose rates have no slope in anything, at any point."""
        symbols, rows = [*self.x, *self.free, UNKNOWN], np.flatnonzero(chosen)
        here = NumericJacobian([self.rate[row] for row in rows], symbols).at(self.point(x))
        rows = [row for row, slopes in zip(rows, here, strict=True) if not any(slopes.values())]
        found = np.zeros_like(chosen)
        found[rows] = [not slopes for slopes in jacobian([self.rate[row] for row in rows], symbols)]
        return found

    def refusal(self, cause: str, fix: str = "") -> DiagramError:
        return mistake(Place(self.model.document.file), cause, fix)

    def opaque_behind(self, instances: Sequence[Instance]) -> Instance | None:
        """A block that cannot be treated, among these or upstream of them."""
        return next((each for each in upstream(instances) if each in self.opaque), None)
