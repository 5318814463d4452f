"""`diagram.gradient`: a reported value and its slopes, for each of a study's conditions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...common.arrays import element_names
from ...common.suggest import suggestion
from ..codegen.lanes import lanes_for
from ..errors import DiagramError, Place, Problem, UsageError, expect
from ..ir.nodes import Variable
from ..model.model import Model
from ..model.reading.variables import plain_override
from ..model.settings import check_seed
from ..running.loaded import LoadedDiagram
from ..running.planning import Plan, Planner, collector_paused
from ..studies.cases import Cases
from ..studies.groups import check_cases, groups, variables_of
from ..studies.settings import StudySettings, plan_cases
from .backward import GradientProgram, Target, compile_gradient
from .checkpoints import Outcome, differentiate

_MOST_LANES = 8
_NUDGE = 1e-9
_programs: WeakKeyDictionary[Plan, dict[tuple, GradientProgram]] = WeakKeyDictionary()


@dataclass
class Gradient:
    """A reported value, and its slope in each parameter. Over several runs, both are means."""

    value: float
    gradient: dict[str, Any]
    """By name, each in its parameter's shape."""
    values: np.ndarray = field(repr=False)
    gradients: dict[str, np.ndarray] = field(repr=False)
    """Those of each run, in the order of a study's table."""


class NoGradient(DiagramError):
    """A run has failed, or has no derivative at these values. Others may."""


def _target(model: Model, name: str) -> Target:
    for whole, tap in model.report.items():
        if name in (names := element_names(whole, model.widths.signal(tap).shape)):
            return Target(name, tap, names.index(name))
    fix = suggestion(name, model.report_columns) if model.report else "Add it under `report`."
    raise UsageError(f"The diagram reports no single number '{name}'. {fix}")


class Differentiable:
    """A reported value as a function of some parameters, over fixed conditions."""

    def __init__(self, diagram: LoadedDiagram, of: str, conditions: StudySettings, first_run: int = 0) -> None:
        expect(of, str, "of", "the name of a value in the diagram's `report`")
        self.diagram, self.of, self.place = diagram, of, Place(diagram.file)
        self.fixed = diagram.overrides(conditions.parameters)
        self.seed = check_seed(diagram.model.seed if conditions.seed is None else conditions.seed, self.place)
        self.cases: Cases = plan_cases(diagram, conditions, self.seed)
        self.cases.runs = self.cases.runs + check_seed(first_run, self.place, "run number")

    def present(self, names: str | Iterable[str]) -> dict[str, Any]:
        """The values that some parameters have now."""
        expect(names, Iterable, "parameters to differentiate by", "a list of names")
        if not (names := [names] if isinstance(names, str) else [*map(str, names)]):
            raise UsageError("A gradient needs the name of at least one parameter.")
        plan, values = self.diagram.planner.plan(self.fixed), {}
        for name in names:
            if name in self.cases.columns:
                raise UsageError(f"'{name}' cannot be both varied and differentiated by.")
            if name.startswith("time.") and "time" not in plan.model.top.children:
                raise UsageError(f"There is no gradient in '{name}', which shapes the compiled diagram.")
            value = values[name] = plan.parameter(name, self.fixed)
            if not isinstance(value, float | np.ndarray) or not np.isfinite(value).all():
                raise UsageError(f"There is no gradient in '{name}', which does not hold finite, real numbers.")
        return values

    def __call__(self, values: Mapping[str, Any]) -> Gradient:
        planner, cases = self.diagram.planner, self.cases
        fixed = self.fixed | {name: plain_override(value) for name, value in values.items()}
        check_cases(planner, cases, fixed)
        sizes = [np.size(value) for value in values.values()]
        reported, slopes = np.empty(len(cases)), np.empty((len(cases), sum(sizes)))
        for rows, plan in groups(planner, cases, fixed, np.arange(len(cases))):
            if isinstance(plan, DiagramError):
                raise plan
            lanes = min(lanes_for(plan.system, len(rows)), _MOST_LANES)
            for first in range(0, len(rows), lanes):
                chosen = rows[np.arange(first, first + lanes).clip(0, len(rows) - 1)]  # spare lanes repeat the last
                reported[chosen], slopes[chosen] = self._in_lanes(plan, list(values), fixed, chosen)
        parts = zip(values.items(), np.split(slopes, np.cumsum(sizes), axis=1), strict=False)
        each = {name: part.reshape(-1, *np.shape(value)) for (name, value), part in parts}
        means = {name: plain_override(part.mean(axis=0)) for name, part in each.items()}
        return Gradient(float(reported.mean()), means, reported, each)

    def _in_lanes(
        self, plan: Plan, names: list[str], fixed: Mapping[str, Any], rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        target = _target(plan.model, self.of)
        variables = {name: value.T for name, value in variables_of(plan, self.cases, fixed, rows).items()}
        wanted = _variables(self.diagram.planner, plan.model, names, {**fixed, **self.cases.values(rows[0])})
        programs, key = _programs.setdefault(plan, {}), (self.of, *names, len(rows))
        for is_careful in (True,) if (*key, True) in programs else (False, True):
            if (*key, is_careful) not in programs:
                with collector_paused():
                    programs[*key, is_careful] = compile_gradient(plan.system, target, wanted, len(rows), is_careful)
            found = differentiate(programs[*key, is_careful], self.seed, self.cases.runs[rows], variables, self.place)
            reported = found.reported[:, target.element]
            for row, failure, value in zip(rows, found.failures, reported, strict=True):
                if failure or not isfinite(value):
                    raise self._failure(failure or Problem(self.place, f"no gradient, as '{self.of}' is {value}"), row)
            if np.isfinite(found.gradients).all():
                return reported, found.gradients
        raise self._not_finite(
            found, [each for name in names for each in element_names(name, np.shape(fixed[name]))], rows
        )

    def _not_finite(self, found: Outcome, names: list[str], rows: np.ndarray) -> NoGradient:
        lane, column = np.argwhere(~np.isfinite(found.gradients))[0]
        fix = "Look for a root or a division at zero, a switch that is only grazed, or a chaotic run."
        cause = f"the slope of '{self.of}' in '{names[column]}' is not finite"
        return self._failure(Problem(self.place, cause, fix), rows[lane])

    def _failure(self, problem: Problem, row: int) -> NoGradient:
        where = f" That is in row {row} of the conditions." * (len(self.cases) > 1)
        return NoGradient([problem._replace(fix=(problem.fix + where).strip())])


def _is_allowed(planner: Planner, overrides: Mapping[str, Any]) -> bool:
    try:
        return bool(planner.plan(overrides))
    except DiagramError:
        return False


def _variables(planner: Planner, model: Model, names: list[str], values: Mapping[str, Any]) -> list[Variable]:
    """The compiled equations must hold on both sides of each parameter, unless it may not go to one of them."""
    for name in names:
        if name not in model.overrides.cells:
            raise UsageError(f"There is no gradient in '{name}', since each value of it is compiled into the diagram.")
        nudge = _NUDGE * np.where(values[name] == 0, 1.0, np.abs(values[name]))
        sides = [{**values, name: plain_override(values[name] + change)} for change in (-nudge, nudge)]
        others = [side for side in sides if not model.overrides.hold_for(side)]
        if any(_is_allowed(planner, side) for side in others):
            cause = "at which a block's equations change their form. Start a little to one side"
            raise UsageError(f"There is no gradient in '{name}' at this very value, {cause}.")
    return [model.overrides.cells[name] for name in names]
