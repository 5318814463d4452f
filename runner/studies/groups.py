"""A study's rows, grouped by the compiled diagram that serves them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import DiagramError, Problem
from ..running.planning import Names, Plan, Planner
from .cases import Cases, Labels

_MOST_TRIES = 10
"""If this many rows in a row cannot even be built, the study is at fault, and not an unlucky draw."""


class Group(NamedTuple):
    rows: np.ndarray
    plan: Plan | DiagramError
    """The error is that of a row whose values the diagram refuses."""


def _with_same_labels(cases: Cases, rows: np.ndarray) -> list[np.ndarray]:
    codes = [column.codes[rows] for column in cases.columns.values() if isinstance(column, Labels)]
    if not codes:
        return [rows] if len(rows) else []
    _, kinds, counts = np.unique(codes, axis=1, return_inverse=True, return_counts=True)
    return np.split(rows[np.argsort(kinds.ravel(), kind="stable")], np.cumsum(counts)[:-1])


def variables_of(plan: Plan, cases: Cases, fixed: Mapping[str, Any], rows: np.ndarray) -> dict[str, np.ndarray]:
    """Each variable's elements, with a row for each of some rows."""
    values = {}
    for name, cells in plan.model.overrides.cells.items():
        column = cases.columns.get(name)
        if isinstance(column, np.ndarray):
            values[name] = column[rows].reshape(len(rows), -1)
        else:
            single = fixed[name] if column is None else column.values[column.codes[rows[0]]]
            values[name] = np.broadcast_to(np.ravel(single), (len(rows), cells.size))
    return values


def _served(plan: Plan, cases: Cases, fixed: Mapping[str, Any], rows: np.ndarray) -> np.ndarray:
    """Which rows can use the plan that was made for the first."""
    if len(rows) == 1:
        return np.ones(1, dtype=bool)
    overrides = plan.model.overrides
    served = overrides.hold_for_each(variables_of(plan, cases, fixed, rows), len(rows))
    for name, column in cases.columns.items():
        if isinstance(column, np.ndarray) and name not in overrides.variable:
            served &= (column[rows] == column[rows[0]]).reshape(len(rows), -1).all(axis=1)
    served[0] = True
    return served


def check_cases(planner: Planner, cases: Cases, fixed: Mapping[str, Any], by_row: Names = frozenset()) -> list[Plan]:
    """Raise the mistakes of the study itself before anything runs, and give a plan for each kind of row."""
    plans = []
    for rows in _with_same_labels(cases, np.arange(len(cases))):
        errors = []
        for row in rows[:_MOST_TRIES]:
            try:
                plans.append(planner.plan({**fixed, **cases.values(row)}, by_row))
                break
            except DiagramError as error:
                errors.append(error)
        else:
            values = ", ".join(f"{name} = {str(value)[:40]}" for name, value in cases.values(rows[0]).items())
            if cases.place_of:
                place = cases.place_of(int(rows[0]))
                raise DiagramError(Problem(place, f"with {values}, {each}") for each in errors[0].problems)
            context = f" Row {rows[0]} of the study sets {values}." if values else ""
            raise DiagramError(each._replace(fix=(each.fix + context).strip()) for each in errors[0].problems)
    return plans


def groups(
    planner: Planner, cases: Cases, fixed: Mapping[str, Any], pending: np.ndarray, by_row: Names = frozenset()
) -> Iterator[Group]:
    for rows in _with_same_labels(cases, pending):
        plan = None
        while len(rows):
            values = {**fixed, **cases.values(rows[0])}
            try:
                if plan:
                    plan.check_parameters(values)
                plan = planner.plan(values, by_row)
            except DiagramError as error:
                yield Group(rows[:1], error)
                rows = rows[:0:-1]  # in a sweep, the next row is as bad, and the other end may give a plan
                continue
            served = _served(plan, cases, fixed, rows)
            yield Group(np.sort(rows[served]), plan)
            rows = rows[~served]
