"""Algebraic loops, solved by Newton's method with exact Jacobians and a backtracking line search."""

from functools import partial
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, routine, when, while_
from ..ir.derivatives import jacobian, rounding_errors
from ..ir.functions import Function
from ..ir.nodes import Value
from ..ir.tracing import Traced, elements, traced

_MOST_TRIES = 300
_CLOSE_ENOUGH, _CLOSE_ENOUGH_AT_CORNERS = 1e7, 100
"""In rounding errors of the residual. One more step follows, which doubles the digits unless a corner is in the way."""
_SHORTEST_STEP = 1e-9
_LOST_DIGITS = 1e-15


def _with_slopes(residual: Function) -> Function:
    """For each residual a row: itself, a bound on its rounding, and its slopes."""
    unknowns, results = residual.parameters, residual.results
    rounding = rounding_errors(results, dict.fromkeys([*unknowns, *residual.captured], 0.0))
    rows = zip(results, rounding, jacobian(results, unknowns), strict=True)
    values = [each for r, error, row in rows for each in (r, error, *(row.get(i, 0.0) for i in range(len(unknowns))))]
    return Function(unknowns, values)


def _newton_step(rows: Any) -> Any:
    return np.linalg.solve(rows[:, 2:], rows[:, 0])


def _iterate(local: Function, *given: Any) -> list[Any]:
    """Takes a guess, then what the residual captures. Gives NaN if it finds no root."""
    count = len(local.parameters)
    captures = {node: value.items[0] for node, value in zip(local.captured, given[count:], strict=True)}
    has_corners = any(node.op in ("min", "max", "lt", "le", "floor") for node in local.body)
    closeness = _CLOSE_ENOUGH_AT_CORNERS if has_corners else _CLOSE_ENOUGH
    point, step, scales = Array(count), Array(count), Array(count)
    share, best, tries, is_found = Scalar(), Scalar(), Scalar(), Scalar(dtype=bool)
    point.assign(given[:count])
    step.clear()
    scales.clear()
    share.value, best.value, tries.value, is_found.value = 1.0, np.inf, 0.0, False
    for _ in while_(lambda: ~is_found.value & (tries.value < _MOST_TRIES)):
        trial = traced(point.items) - share.value * traced(step.items)
        rows = Traced(local(trial.items, captures), (count, count + 2))
        is_found.value = np.all(
            (abs(rows[:, 0]) <= closeness * rows[:, 1]) & np.isfinite(rows[:, 0]) | (rows[:, 0] == 0)
        )
        is_better = (
            np.sum(abs(rows[:, 0]) * traced(scales.items)) < (1 - share.value / 4) * best.value
        ) | is_found.value
        tries.value += 1
        share.value = np.where(is_better, 1.0, share.value / 4)
        with when(is_better):
            point.assign(trial)
            step.assign(_newton_step(rows))
            scales.assign(1 / np.sum(abs(rows[:, 2:]), axis=1))
            best.value = np.sum(abs(rows[:, 0]) * traced(scales.items))
            # At a root that is exactly zero, the rounding errors shrink as fast as the residual does.
            lost, moves = _LOST_DIGITS * abs(np.stack(given[:count])), abs(traced(step.items))
            is_found.value |= np.all((abs(trial) < lost) & (moves > 0) & (moves < lost))
        is_stuck = ~np.isfinite(best.value + np.sum(traced(step.items))) | (share.value < _SHORTEST_STEP)
        with when(is_stuck & ~is_found.value):  # flat, undefined, or at a minimum that is no root: start further out
            point.assign(np.arange(1.0, count + 1) - 2 * traced(point.items))
            step.clear()
            scales.clear()
            share.value, best.value = 1.0, np.inf
            tries.value += 4
    return list(np.where(is_found.value, traced(point.items), np.nan))


def _is_smooth(residual: Function) -> bool:
    """Whether nothing in it jumps with the unknowns, which constant slopes alone would not show."""
    return all(node.op in ("add", "sub", "mul", "div", "fma", "neg", "matmul", "item") for node in residual.body)


def find_root(residual: Function, guess: list[Value]) -> tuple[list[Value], Value]:
    """The root, and whether there is none although nothing that it depends on is missing.

    The last step is taken in the graph itself. So the root has its true slopes, by the implicit function theorem.
    """
    count, local = len(guess), _with_slopes(residual)
    slopes = Function(residual.parameters, [each for i, each in enumerate(local.results) if i % (count + 2) > 1])
    if _is_smooth(residual) and set(slopes.results).isdisjoint([*slopes.body, *slopes.parameters]):  # it is linear
        root = 0.0 - _newton_step(Traced(local([0.0] * count), (count, count + 2)))
    else:
        search = routine(partial(_iterate, local), count + len(local.captured), count)
        near = traced(search(*guess, *local.captured))
        step = _newton_step(Traced(local(near.items), (count, count + 2)))
        root = near - np.where(np.isfinite(step), step, 0.0)
    is_missing = np.any(np.isnan(traced([0.0, *residual.captured])))
    return root.items, elements(~np.all(np.isfinite(root)) & ~is_missing)[0][0]
