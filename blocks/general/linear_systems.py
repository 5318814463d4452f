"""Linear dynamics, continuous or sampled."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from ..block import Block, Sampling, Surroundings
from ..maths import linear
from ..parameters import Matrix, Vector
from ..ports import Port, Signal
from .routing import squeezed

_ORDERS = {"euler": 1, "heun": 2, "rk4": 4}


class ContinuousOrSampled(Block):
    """Base of the blocks that are discrete only if they are given a period."""

    period: PositiveFloat | None = None
    """Seconds between samples. Left out, the block is continuous."""

    def sampling(self) -> Sampling | None:
        return None if self.period is None else Sampling(self.period)


class LinearSystem(ContinuousOrSampled, ABC):
    """Base of the blocks whose one equation gives dx/dt or, with a period, the next x."""

    @abstractmethod
    def advance(self, x: Signal, u: Signal) -> Signal: ...

    def has(self, method: str) -> bool:
        return method != ("update" if self.period is None else "derivative") and super().has(method)

    def derivative(self, x: Signal, u: Signal) -> Signal:
        return self.advance(x, u)

    def update(self, x: Signal, u: Signal) -> Signal:
        return self.advance(x, u)


def state_matrices(a: Signal, b: Signal, c: Signal, d: Signal = 0.0) -> tuple[Signal, Signal, Signal, Signal]:
    """A, B, C and D as matrices, from the shorter ways to write them. Refuses sizes that do not agree."""
    a, c = np.atleast_2d(a), np.atleast_2d(c)
    b = b if np.ndim(b) == 2 else np.reshape(b, (-1, 1) if len(a) > 1 else (1, -1))
    states, inputs, outputs = len(a), b.shape[1], len(c)
    d = np.reshape(d, (outputs, -1)) if np.ndim(d) == 1 and np.size(d) % outputs == 0 else d
    matrices = a, b, c, d if np.ndim(d) else np.broadcast_to(d, (outputs, inputs))
    wanted = ((states, states), (states, inputs), (outputs, states), (outputs, inputs))
    for name, matrix, (rows, columns) in zip("ABCD", matrices, wanted, strict=True):
        if matrix.shape != (rows, columns):
            raise ValueError(f"{name} must be {rows} x {columns}, not {' x '.join(map(str, matrix.shape))}")
    return matrices


def discretized(a: Signal, b: Signal, period: float) -> tuple[np.ndarray, np.ndarray]:
    """A and B of the next x, from those of dx/dt, for an input that is held."""
    from scipy.linalg import expm

    rates = np.hstack([np.array(a, dtype=float), np.array(b, dtype=float)])
    step = expm(np.pad(rates * period, ((0, np.shape(b)[1]), (0, 0))))[: len(a)]
    return step[:, : len(a)], step[:, len(a) :]


def check_solvable(a: Signal, surroundings: Surroundings) -> None:
    """Refuse dx/dt = a x, for a small matrix, if a named solver would blow up on it."""
    if surroundings.solver == "auto":
        return
    z, growth = np.atleast_2d(a) * surroundings.step, np.eye(np.size(a, 0) if np.ndim(a) else 1)
    for order in reversed(range(_ORDERS[surroundings.solver])):  # each step multiplies x by a piece of exp(z)
        growth = np.eye(len(z)) + z @ growth / (order + 1)
    if len(z) == 2:  # by Jury's test, which unlike eigenvalues can be traced
        product = growth[0, 0] * growth[1, 1] - growth[0, 1] * growth[1, 0]
        radius = np.maximum(abs(product), abs(growth[0, 0] + growth[1, 1]) - product)
    else:
        radius = abs(growth[0, 0]) if len(z) == 1 else max(abs(np.linalg.eigvals(np.array(growth, dtype=float))))
    if radius > 1 + 1e-12:
        raise ValueError(
            f"its filter is too fast for the step, and {surroundings.solver} would blow up; "
            "use the solver auto, slow the filter, or shorten the step"
        )


def check_initial_state(initial: Signal, states: int) -> None:
    if np.size(initial) not in (1, states):
        raise ValueError(f"initial must have {states} values, one for each state")


class SectionsInSeries(LinearSystem):
    """Base of those that pass their input through one section after another, each with a state of its own."""

    @cached_property
    @abstractmethod
    def _sections(self) -> list[Any]:
        """Each has `output(x, u)` and `advance(x, u)`."""

    def _inputs(self, x: tuple[Signal, ...], u: Signal) -> list[Signal]:
        """Of each section."""
        inputs = [u]
        for section, state in zip(self._sections[:-1], x, strict=False):
            inputs.append(section.output(state, inputs[-1]))
        return inputs

    def output(self, x: tuple[Signal, ...], u: Signal) -> Signal:
        return self._sections[-1].output(x[-1], self._inputs(x, u)[-1])

    def advance(self, x: tuple[Signal, ...], u: Signal) -> tuple[Signal, ...]:
        parts = zip(self._sections, x, self._inputs(x, u), strict=True)
        return tuple(section.advance(state, fed) for section, state, fed in parts)


class StateSpace(LinearSystem):
    """dx/dt, or with a period the next x, = A x + B in; out = C x + D in: a state-space model.

    A single output is a scalar.
    """

    A: Matrix
    """States by states."""
    B: Matrix
    """States by inputs; a flat list is one input."""
    C: Matrix
    """Outputs by states; a flat list is one output."""
    D: Matrix = 0.0
    """Outputs by inputs; a number fills the matrix."""
    initial: Vector = 0.0
    """The state at t = 0."""

    @cached_property
    def _matrices(self) -> tuple[Signal, Signal, Signal, Signal]:
        return state_matrices(self.A, self.B, self.C, self.D)

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        check_initial_state(self.initial, len(self._matrices[0]))
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return {"in": Port(self._matrices[1].shape[1])}

    def initial_state(self) -> Signal:
        return np.broadcast_to(self.initial, len(self._matrices[0]))

    def output(self, x: Signal, u: Signal) -> Signal:
        _, _, c, d = self._matrices
        return squeezed(linear(c, x) + linear(d, u))

    def advance(self, x: Signal, u: Signal) -> Signal:
        a, b, _, _ = self._matrices
        return linear(a, x) + linear(b, u)
