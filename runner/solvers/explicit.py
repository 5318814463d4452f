"""Explicit Runge-Kutta methods, as Butcher tables."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...blocks import multiply_add
from ..ir.simplify import NOTHING


class ButcherTable(NamedTuple):
    stages: tuple[tuple[float, ...], ...]
    """For each stage, the weights of the earlier slopes. Their sum is the stage's place in the step."""
    weights: tuple[float, ...]
    """The weight of each stage's slope in the step, before dividing by their sum."""


FIXED_STEP = {
    "euler": ButcherTable(stages=((),), weights=(1.0,)),
    "heun": ButcherTable(stages=((), (1.0,)), weights=(1.0, 1.0)),
    "rk4": ButcherTable(stages=((), (0.5,), (0.0, 0.5), (0.0, 0.0, 1.0)), weights=(1.0, 2.0, 2.0, 1.0)),
}


def runge_kutta(table: ButcherTable, slope_at: Callable[[float, Any], Any], x: Any, step: float) -> tuple[Any, list]:
    """The state after one step, and the slopes of its stages. `slope_at` takes a place in the step, and a state."""
    slopes, total = [], NOTHING
    for row, weight in zip(table.stages, table.weights, strict=True):
        point = x
        for share, slope in zip(row, slopes, strict=True):
            point = multiply_add(share * step, slope, point) if share else point
        slopes.append(slope_at(float(sum(row)), point))
        total = multiply_add(weight, slopes[-1], total)
    return multiply_add(step / sum(table.weights), total, x), slopes
