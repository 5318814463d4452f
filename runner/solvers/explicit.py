"""Explicit Runge-Kutta methods, as Butcher tables."""

from typing import NamedTuple


class Solver(NamedTuple):
    stages: tuple[tuple[float, ...], ...]
    """For each stage, the weights of the earlier slopes. Their sum is the stage's place in the step."""
    weights: tuple[float, ...]
    """The weight of each stage's slope in the step, before dividing by their sum."""


SOLVERS = {
    "euler": Solver(stages=((),), weights=(1.0,)),
    "heun": Solver(stages=((), (1.0,)), weights=(1.0, 1.0)),
    "rk4": Solver(stages=((), (0.5,), (0.0, 0.5), (0.0, 0.0, 1.0)), weights=(1.0, 2.0, 2.0, 1.0)),
}
