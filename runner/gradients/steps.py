"""One step of each of the solver's methods as a pure graph, with its error estimate, to be differentiated."""

from collections.abc import Callable, Sequence
from typing import Any

from ...blocks import multiply_add
from ..ir.derivatives import jacobian
from ..ir.functions import Function
from ..ir.nodes import Node, Value, symbol
from ..ir.tracing import Traced, elements, traced
from ..solvers import dormand_prince, rosenbrock
from ..solvers.dormand_prince import combination
from .locked_flow import LockedFlow, Point

_INSET = 1e-6
"""A delayed signal's slopes jump where it has a kink, so its history is not read at the very ends of a step."""

Method = Callable[[LockedFlow, Point, Any], tuple[list[Value], list[Value]]]
"""From a point and a length in ticks, the states that move and their errors."""


def scalar(value: Value) -> Any:
    return Traced([value], ())


def _inside(flow: LockedFlow, at: Point, length: Any, place: float, point: Any) -> Point:
    """At a place in the step."""
    place = float(min(max(place, _INSET), 1 - _INSET) if flow.hybrid.histories else place)
    stage = (scalar(at.stage) + place * length).items[0] if place else at.stage
    return flow.moved(at, stage, elements(point)[0])


def explicit_step(flow: LockedFlow, at: Point, length: Any) -> tuple[list[Value], list[Value]]:
    seconds, x = length * flow.system.model.time.step, traced(at.state)[flow.moving]
    slopes: list[Any] = [traced(flow.slopes(_inside(flow, at, length, 0, x)))]
    point = x
    for place, weights in list(zip(dormand_prince.PLACES, dormand_prince.STAGES, strict=True))[1:]:
        point = multiply_add(seconds, combination(weights, slopes, ...), x)
        slopes.append(traced(flow.slopes(_inside(flow, at, length, place, point))))
    return elements(point)[0], elements(seconds * combination(dormand_prince.ERROR, slopes, ...))[0]


def _solver(rows: Sequence[dict[int, Any]]) -> Callable[[Any], Any]:
    """Sparse elimination with no pivoting, as in the solver. `rows` are changed."""
    factors = []
    for k, pivot_row in enumerate(rows):
        pivot_row[k] = 1 / pivot_row[k]
        for i in range(k + 1, len(rows)):
            if k in rows[i]:
                factor = -rows[i].pop(k) * pivot_row[k]
                factors.append((i, k, factor))
                for j in sorted(pivot_row.keys() - {k}):
                    rows[i][j] = multiply_add(factor, pivot_row[j], rows[i].get(j, -0.0))

    def solve(right: Any) -> Any:
        x = list(right)
        for i, k, factor in factors:
            x[i] = multiply_add(factor, x[k], x[i])
        for k in reversed(range(len(rows))):
            for j in sorted(rows[k].keys() - {k}):
                x[k] = multiply_add(-rows[k][j], x[j], x[k])
            x[k] = x[k] * rows[k][k]
        return traced([elements(each)[0][0] for each in x])

    return solve


def _jacobian(flow: LockedFlow, at: Point) -> list[dict[int, Any]]:
    """In the states that move, and then in the stage."""
    inputs: list[Node] = [symbol() for _ in range(len(flow.moving) + 1)]
    rows = jacobian(flow.slopes(flow.moved(at, inputs[-1], inputs[:-1])), inputs)
    given = [*(at.state[index] for index in flow.moving), at.stage]
    entries = iter(Function(inputs, [entry for row in rows for entry in row.values()])(given))
    return [{column: scalar(next(entries)) for column in row} for row in rows]


def implicit_step(flow: LockedFlow, at: Point, length: Any) -> tuple[list[Value], list[Value]]:
    per_second, x = 1 / (length * flow.system.model.time.step), traced(at.state)[flow.moving]
    rows = _jacobian(flow, _inside(flow, at, length, 0, x))
    in_time = traced([row.pop(len(rows), scalar(0.0)).items[0] for row in rows])
    matrix = [{column: -entry for column, entry in row.items()} for row in rows]
    for index, row in enumerate(matrix):
        row[index] = row.get(index, -0.0) + per_second / rosenbrock.GAMMA
    solve, stages, point = _solver(matrix), [], x
    for place, weights, couplings, time_slope in zip(
        rosenbrock.PLACES, rosenbrock.STAGES, rosenbrock.COUPLINGS, rosenbrock.TIME_SLOPES, strict=True
    ):
        point = x + combination(weights, stages, ...)
        slopes = traced(flow.slopes(_inside(flow, at, length, place, point)))
        right = multiply_add(per_second, combination(couplings, stages, ...), slopes)
        stages.append(solve(multiply_add(time_slope * length, in_time, right) if time_slope else right))
    return (point + stages[-1]).items, stages[-1].items
