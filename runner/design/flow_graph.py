"""A diagram at an operating point as a signal-flow graph: the slopes of each block's own equations.

The vertices are the states, then the wires. Keeping the wires lets a loop be opened anywhere, and keeps NaN in a block
that does not matter from spreading.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import qr

from ..errors import DiagramError
from ..ir.derivatives import NumericJacobian
from ..ir.nodes import Node, Value
from ..ir.simplify import apply
from ..model.clocks import EVERY_TICK, Periodic, Rate
from ..model.reading.instances import Instance
from .dynamics import Dynamics
from .jacobians import numbers, reached, sparse_jacobian
from .switching import refuse_on_a_switch

MOST_VERTICES = 3000
_FAR = 1e9
_JUST_AHEAD = 1e-6
"""The part of a step by which to look ahead, to tell a state that presses on its limit from one that leaves it."""


class Vertex(NamedTuple):
    name: str
    is_state: bool
    clock: Periodic | None = None
    """When a state jumps, or when a held wire takes a new value."""
    delay: float = 0.0
    """For a signal's past: by how many seconds it trails its equation."""
    is_held: bool = False
    """Whether that signal is held between ticks."""
    is_constraint: bool = False
    """Whether it takes the value that makes its equation zero."""


@dataclass
class FlowGraph:
    """A wire, or a state after its jump, is `value @ vertices`. A state's derivative is `flow @ vertices`."""

    vertices: list[Vertex]
    value: np.ndarray
    flow: np.ndarray
    inputs: list[int]
    """Places among the vertices."""
    outputs: list[int | None]
    """None where no input reaches it."""
    opened: list[int]
    """The wires whose readers get only the inputs."""


class Slopes:
    """The Jacobians of the whole diagram."""

    def __init__(self, dynamics: Dynamics, x: np.ndarray) -> None:
        self.dynamics, self.x, model, states = dynamics, x, dynamics.model, dynamics.states
        self.auxiliary = dynamics.auxiliary(x)
        wires = [wire for signal in model.widths.wires.values() for wire in signal.items]
        self.places = {wire: place for place, wire in enumerate(wires, len(x))}
        self.owners: list[Instance] = [state.owner.instance for state in states] + [wire.data[0] for wire in wires]
        outputs = [value for output in model.widths.wires for value in self._output(*output)]
        values = dynamics.instant([*(state.updated for state in states), *outputs])
        flows = dynamics.instant([*(state.slope for state in states), *[0.0] * len(wires)])
        jacobians = [NumericJacobian(rows, [*dynamics.x, *wires]) for rows in (values, flows)]
        signals = dynamics.evaluate(dynamics.linked(wires), x).tolist()
        point = {**dynamics.point(x), **dict(zip(wires, signals, strict=True))}
        self.value, self.flow = (sparse.lil_array(sparse_jacobian(each, point)) for each in jacobians)
        if dynamics.opaque:
            # Their outputs are NaN, which does not mark every slope that rests on them: a switch just picks a side.
            far = [
                {node: side if np.isnan(value) else value for node, value in point.items()} for side in (-_FAR, _FAR)
            ]
            for matrix, jacobian in zip((self.value, self.flow), jacobians, strict=True):
                matrix[(sparse_jacobian(jacobian, far[0]) - sparse_jacobian(jacobian, far[1])).nonzero()] = np.nan
        self.delays = numbers(dynamics.instant(state.past.seconds if state.past else 0.0 for state in states), point)
        self.bound = np.zeros(len(self.owners), dtype=bool)
        """The states that follow from others, or cannot move."""
        self._apply_constraints(x + _JUST_AHEAD * model.time.step * np.nan_to_num(numbers(flows[: len(x)], point)))

    def _output(self, instance: Instance, port: str) -> list[Value]:
        if instance not in self.dynamics.opaque:
            return self.dynamics.blocks[instance].outputs[port]
        widths = self.dynamics.model.widths
        inputs = [wire for tap in instance.sources.values() for wire in widths.signal(tap).items]
        return [reduce(partial(apply, "add"), inputs, 0.0)] * widths.wires[instance, port].size  # any may pass on

    def _apply_constraints(self, x: np.ndarray) -> None:
        """Drop the states that `constrain` determines: one number of a quaternion, or an integrator at its limit."""
        dynamics = self.dynamics
        projection = sparse_jacobian(NumericJacobian(dynamics.projection.results, dynamics.x), dynamics.point(x))
        for index, state in enumerate(dynamics.states):  # a disabled subsystem may keep a continuous state reset
            is_continuous = state.owner.equations.slopes is not None and not state.past
            self.bound[index] = is_continuous and not (self.value.rows[index] or self.flow.rows[index])
        for block in dynamics.blocks.values():
            if block.equations.constrained is None:
                continue
            own = np.array([i for i, state in enumerate(dynamics.states) if state.owner is block and not state.past])
            _, sizes, directions = np.linalg.svd(np.nan_to_num(_part(projection, own, own)))
            normals = directions[sizes < 0.5]
            if len(normals):
                order = qr(normals, pivoting=True)[-1]
                bound, kept = order[: len(normals)], order[len(normals) :]
                follows = sparse.csr_array(np.round(-np.linalg.solve(normals[:, bound], normals[:, kept]), 15))
                for matrix in (self.value, self.flow) if len(kept) else ():
                    matrix[:, own[kept]] += matrix[:, own[bound]] @ follows
                self.bound[own[bound]] = True

    def between(self, inputs: Sequence[Node], outputs: Sequence[Node], opened: Sequence[Node]) -> FlowGraph:
        """The part that lies on a path from the inputs to the outputs. Either may be empty, to ask for no such end."""
        starts, ends = [self.places[wire] for wire in inputs], [self.places[wire] for wire in outputs]
        is_free = sparse.diags_array(~self.bound * 1.0)
        links = sparse.csr_array(is_free @ ((self.value != 0) + (self.flow != 0)) @ is_free)
        is_closed = np.ones(len(self.owners))
        is_closed[[self.places[wire] for wire in opened]] = 0
        closed = sparse.csr_array(links @ sparse.diags_array(is_closed))
        states = [] if starts else self._own_states()
        moved = reached(closed, links[:, starts].nonzero()[0]) if starts else reached(closed, states)
        seen = reached(sparse.csr_array(closed.T), ends or states)
        used = np.flatnonzero(moved & seen)
        self._check(used, starts, np.flatnonzero(is_closed == 0))
        kept = np.union1d(used, starts).astype(int)
        # An input's own equation is left out unless something that matters leads to it.
        value, flow = (np.where(np.isin(kept, used)[:, None], _part(m, kept, kept), 0) for m in (self.value, self.flow))
        vertices = [self._vertex(index) if index in used else Vertex("", False) for index in kept]
        place = {index: position for position, index in enumerate(kept.tolist())}
        cuts = np.flatnonzero(is_closed[kept] == 0).tolist()
        return FlowGraph(vertices, value, flow, [place[i] for i in starts], [place.get(i) for i in ends], cuts)

    def _own_states(self) -> list[int]:
        """Those that make up a model which has no inputs."""
        states = enumerate(self.dynamics.states)
        return [index for index, state in states if not (self.auxiliary[index] or self.bound[index] or state.past)]

    def _check(self, used: np.ndarray, starts: list[int], opened: np.ndarray) -> None:
        dynamics = self.dynamics
        if len(used) > MOST_VERTICES:
            raise dynamics.refusal(f"the linear model would join more than {MOST_VERTICES:,} states and signals")
        columns = np.union1d(used, starts).astype(int)
        finite = np.isfinite(np.sum(_part(self.value, used, columns) + _part(self.flow, used, columns), axis=1))
        counting = {self.owners[index] for index in np.flatnonzero(self.auxiliary)}
        for index, is_finite in zip(used, finite, strict=True):
            owner = self.owners[index]
            culprit = (not is_finite and dynamics.opaque_behind([owner])) or owner
            reason = dynamics.opaque.get(culprit) or dynamics.blocks[culprit].why_not_linear
            reason = reason or ("it counts its samples, so its slopes keep changing" if culprit in counting else "")
            if reason or not is_finite:
                cause = f"it cannot be linearised, as {reason or 'its slope at this point is infinite or NaN'}"
                raise DiagramError([culprit.problem(cause, "Choose other signals, or another operating point.")])
        refuse_on_a_switch(dynamics, self.x, dynamics.present, used[used < len(self.x)], "linearised")
        for index in np.intersect1d(used, opened):
            if dynamics.blocks[self.owners[index]].equations.first_guess is not None:
                cause = "its output cannot be opened, as that is all that solves its equation"
                raise DiagramError([self.owners[index].problem(cause, "Choose a signal outside its algebraic loop.")])

    def _vertex(self, index: int) -> Vertex:
        block = self.dynamics.blocks[self.owners[index]]
        clock = clock_of(block.rate if block.is_discrete else EVERY_TICK)
        if index >= len(self.dynamics.states):
            is_constraint = block.equations.first_guess is not None
            return Vertex("", False, clock if block.is_discrete else None, is_constraint=is_constraint)
        state = self.dynamics.states[index]
        if state.past:
            return Vertex(state.name, False, None, self.delays[index], state.past.is_held)
        jumps = self.value.rows[index] != [index] or self.value[index, index] != 1
        return Vertex(state.name, True, clock if jumps else None)


def clock_of(rate: Rate) -> Periodic:
    """An even rate as a period and a phase, in ticks."""
    clock, period = next(iter(rate.sampled.clocks)), rate.period or 1
    return Periodic(period, (clock.offset if isinstance(clock, Periodic) else int(clock.ticks[0])) % period)


def _part(matrix: Any, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[np.ix_(rows, columns)].toarray()
