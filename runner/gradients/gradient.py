"""`diagram.gradient`: a reported value and its slopes, for each of a study's conditions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...blocks.networks.graph import Graph
from ...blocks.networks.network import Network
from ...common.arrays import element_names
from ...common.collector import collector_paused
from ..codegen.lanes import lanes_for
from ..errors import DiagramError, Place, Problem, UsageError, expect
from ..ir.nodes import Variable
from ..model.model import Model
from ..model.reading.variables import plain_override
from ..model.settings import check_seed
from ..running.copied_parameters import common_value
from ..running.loaded import LoadedDiagram
from ..running.planning import Plan, Planner
from ..studies.cases import Cases
from ..studies.groups import check_cases, groups, variables_of
from ..studies.settings import StudySettings, check_reported, plan_cases
from .backward import GradientProgram, Target, compile_gradient
from .checkpoints import differentiate

FLAT_WEIGHTS = ".flat_weights"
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
    check_reported(model, name)
    columns = ((tap, element_names(whole, model.widths.signal(tap).shape)) for whole, tap in model.report.items())
    return next(Target(name, tap, names.index(name)) for tap, names in columns if name in names)


class Differentiable:
    """A reported value as a function of some parameters, over fixed conditions."""

    def __init__(self, diagram: LoadedDiagram, of: str, conditions: StudySettings, first_run: int = 0) -> None:
        expect(of, str, "of", "the name of a value in the diagram's `report`")
        self.diagram, self.of, self.place = diagram, of, Place(diagram.file)
        self.fixed = diagram.overrides(conditions.parameters)
        self.seed = check_seed(diagram.model.seed if conditions.seed is None else conditions.seed, self.place)
        self.cases: Cases = plan_cases(diagram, conditions, self.seed)
        self.cases.runs = self.cases.runs + check_seed(first_run, self.place, "run number")

    def network(self, path: str) -> Graph | None:
        """That of a `Network` block."""
        blocks = (
            each.block for each in self.diagram.planner.plan(self.fixed).unrolled.model.instances if each.path == path
        )
        return next((block.graph for block in blocks if isinstance(block, Network)), None)

    def check_names(self, names: list[str]) -> None:
        if not names:
            raise UsageError("A gradient needs at least one parameter to differentiate by.")
        for name in names:
            if name in self.cases.columns:
                raise UsageError(f"'{name}' cannot be both varied and differentiated by.")
            if name.startswith("time.") and "time" not in self.diagram.model.top.children:
                raise UsageError(f"There is no gradient in '{name}', which shapes the compiled diagram.")

    def present(self, names: str | Iterable[str]) -> dict[str, Any]:
        """The values that some parameters have now."""
        expect(names, Iterable, "by", "a list of parameters' names")
        self.check_names(names := [names] if isinstance(names, str) else [*map(str, names)])
        plan, values = self.diagram.planner.plan(self.fixed), {}
        for name in names:
            is_set = isinstance(self.fixed.get(name), np.ndarray)
            value = values[name] = self.fixed[name] if is_set else common_value(plan, name, self.fixed)
            if (
                value is None
                and name.endswith(FLAT_WEIGHTS)
                and (graph := self.network(name.removesuffix(FLAT_WEIGHTS)))
            ):
                value = values[name] = graph.flat_weights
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
            plan = plan.unrolled
            wanted = _variables(planner, plan.model, list(values), {**fixed, **cases.values(rows[0])})
            lanes = min(lanes_for(plan.model, len(rows)), _MOST_LANES)
            for first in range(0, len(rows), lanes):
                chosen = rows[np.arange(first, first + lanes).clip(0, len(rows) - 1)]  # spare lanes repeat the last
                reported[chosen], slopes[chosen] = self._in_lanes(plan, wanted, fixed, chosen)
        parts = zip(values.items(), np.split(slopes, np.cumsum(sizes), axis=1), strict=False)
        each = {name: part.reshape(-1, *np.shape(value)) for (name, value), part in parts}
        means = {name: plain_override(part.mean(axis=0)) for name, part in each.items()}
        return Gradient(float(reported.mean()), means, reported, each)

    def _in_lanes(
        self, plan: Plan, wanted: list[Variable], fixed: Mapping[str, Any], rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        target = _target(plan.model, self.of)
        variables = {name: value.T for name, value in variables_of(plan, self.cases, fixed, rows).items()}
        names = [each.name for each in wanted]
        programs, key = _programs.setdefault(plan, {}), (self.of, *names, len(rows))

        def attempt(is_careful: bool) -> tuple[np.ndarray, np.ndarray]:
            if (*key, is_careful) not in programs:
                with collector_paused():
                    programs[*key, is_careful] = compile_gradient(plan.system, target, wanted, len(rows), is_careful)
            found = differentiate(programs[*key, is_careful], self.seed, self.cases.runs[rows], variables, self.place)
            reported = found.reported[:, target.element]
            for row, failure, value in zip(rows.tolist(), found.failures, reported, strict=True):
                if failure or not isfinite(value):
                    raise self._failure(failure or Problem(self.place, f"no gradient, as '{self.of}' is {value}"), row)
            return reported, found.gradients

        # The quick program lets a NaN through that the run has left out. It is rare, and never gives a finite slope.
        reported, slopes = attempt((*key, True) in programs)
        if not np.isfinite(slopes).all():
            reported, slopes = attempt(True)
        for lane, column in np.argwhere(~np.isfinite(slopes))[:1].tolist():
            name = [each for name in names for each in element_names(name, np.shape(fixed[name]))][column]
            fix = "Look for a root or a division at zero, a switch that is only grazed, or a chaotic run."
            problem = Problem(self.place, f"the slope of '{self.of}' in '{name}' is not finite", fix)
            raise self._failure(problem, rows.item(lane))
        return reported, slopes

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
    cells = model.overrides.cells
    if compiled := [name for name in names if name not in cells]:
        raise UsageError(
            f"There is no gradient in '{compiled[0]}', since each value of it is compiled into the diagram."
        )
    sides = [
        (name, {**values, name: values[name] + change * np.where(values[name] == 0, 1.0, np.abs(values[name]))})
        for name in names
        for change in (-_NUDGE, _NUDGE)
    ]
    columns = {name: np.array([side[name] for _, side in sides]) for name in cells}
    for (name, side), holds in zip(sides, model.overrides.hold_for_each(columns, len(sides)), strict=True):
        if not holds and _is_allowed(planner, side | {name: plain_override(side[name])}):
            cause = "at which a block's equations change their form. Start a little to one side"
            raise UsageError(f"There is no gradient in '{name}' at this very value, {cause}.")
    return [cells[name] for name in names]
