"""The parameters that make a reported value least, by differential evolution with a study for each generation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import differential_evolution

from ...common.arrays import element_names
from ...common.suggest import suggestion
from ..errors import UsageError, expect
from ..model.reading.variables import plain_override
from ..running.loaded import LoadedDiagram
from ..studies.batch import run_study
from ..studies.settings import StudySettings
from .parameters import SavedSettings, as_number, present_value, split_by_name

STATISTICS: Mapping[str, Callable[..., np.ndarray]] = {"mean": np.mean, "median": np.median, "worst": np.max}
_CANDIDATES_A_NUMBER = 12
_AGREEMENT = 1e-4
"""The search ends when the candidates' spread is this fraction of their size, or a hundredth of that of the range."""
_FAILED = 1e100
"""The score of a run that failed. It is finite so that SciPy can take the scores' spread."""


@dataclass
class Tuning:
    """The best parameters that were found."""

    parameters: dict[str, Any]
    value: float
    """The statistic of the reported value, with them."""
    before: float
    """And with the diagram's own values; NaN if those fail."""
    runs: int
    """How many the search took."""
    converged: bool
    at_bounds: list[str]
    """The parameters that ended at a bound, beyond which there may be better."""
    overrides: dict[str, Any] = field(repr=False)
    """The parameters, on top of those that were fixed."""

    def save(self, path: str | Path) -> None:
        """Write a YAML file for the option `--from`."""
        SavedSettings(self.overrides).save(path)


class _Scorer:
    def __init__(
        self, diagram: LoadedDiagram, name: str, conditions: StudySettings, statistic: str, workers: int | None
    ) -> None:
        known = diagram.planner.plan(diagram.overrides(conditions.parameters)).model.report_columns
        self.column, self.sign = name.removeprefix("-"), -1 if name.startswith("-") else 1
        if self.column not in known:
            fix = suggestion(self.column, known) if known else "Add it under `report`."
            raise UsageError(f"The diagram reports no single number '{self.column}'. {fix}")
        if statistic not in STATISTICS:
            raise UsageError(f"There is no statistic '{statistic}'. {suggestion(statistic, STATISTICS)}")
        if conditions.cases is not None:
            raise UsageError("Tuning takes its conditions from `runs` and `vary`, and not from `cases`.")
        self.diagram, self.statistic, self.workers = diagram, STATISTICS[statistic], workers
        self.conditions = replace(conditions, paired=True, record=False)
        self.runs, self.failure = 0, ""

    def __call__(self, candidates: Mapping[str, np.ndarray] | None, count: int) -> np.ndarray:
        fixed = {name: value for name, value in self.conditions.parameters.items() if name not in (candidates or ())}
        settings = replace(self.conditions, cases=candidates, parameters=fixed)
        study = run_study(self.diagram, settings, None, self.workers, None, None)
        table = study.table
        values = self.sign * np.asarray(table.get(f"report.{self.column}", table.get(self.column)), dtype=float)
        self.runs, self.failure = self.runs + len(table), next(iter(study.failures.values()), self.failure)
        values = values.reshape(count, -1)
        is_sound = np.abs(values).max(axis=1) < _FAILED
        return np.where(is_sound, self.statistic(np.where(is_sound[:, None], values, 0), axis=1), _FAILED)


def _bounds(diagram: LoadedDiagram, overrides: Mapping[str, Any], name: str, pair: Any, shape: tuple) -> np.ndarray:
    """Low and high, as two rows with a column for each number of a parameter."""
    if isinstance(pair, str | Mapping) or not hasattr(pair, "__len__") or len(pair) != 2:
        raise UsageError(f"The bounds of '{name}' must be [low, high].")
    ends = [as_number(diagram.planner.plan(overrides).model, overrides, end) for end in pair]
    if any(np.shape(end) not in ((), shape) for end in ends):
        raise UsageError(f"Each bound of '{name}' must be a number{f', or have the shape {shape}' if shape else ''}.")
    low, high = (np.broadcast_to(end, shape).ravel() for end in ends)
    if not (np.isfinite([low, high]).all() and (low <= high).all() and (low < high).any()):
        raise UsageError(f"The bounds of '{name}' must be finite, with low below high.")
    return np.stack([low, high])


def tune(
    diagram: LoadedDiagram,
    minimize: str,
    over: Mapping[str, Any],
    conditions: StudySettings,
    statistic: str,
    generations: int,
    workers: int | None,
    progress: Callable[[float], None] | None = None,
) -> Tuning:
    expect(minimize, str, "minimize", "the name of a value in the diagram's `report`")
    expect(over, Mapping, "over", "a mapping of parameters to (low, high)")
    expect(generations, Integral, "generations", "a whole number")
    if not over or generations < 1:
        raise UsageError("Tuning needs at least one parameter with its bounds, and at least one generation.")
    if both := over.keys() & conditions.vary.keys():
        raise UsageError(f"'{min(both)}' cannot be both tuned and varied.")
    score, fixed = _Scorer(diagram, minimize, conditions, statistic, workers), diagram.overrides(conditions.parameters)
    present = {name: present_value(diagram, fixed, name) for name in over}
    shapes = {name: np.shape(value) for name, value in present.items()}
    low, high = np.hstack([_bounds(diagram, fixed, name, over[name], shapes[name]) for name in over])
    inset = 1e-9 * (high - low)  # SciPy may round a start on a bound to just outside it
    own = np.hstack([np.ravel(value) for value in present.values()])
    before = score(None, 1)[0]

    def has_ended(intermediate_result: Any) -> bool:
        if progress:
            progress(intermediate_result.nit)
        if intermediate_result.fun >= _FAILED:
            cause = score.failure.rstrip(".") or f"{score.column} is NaN or infinite"
            raise UsageError(f"No candidate got through all its runs ({cause}). Try other bounds.")
        return _agree(intermediate_result.population, high - low)

    options: dict[str, Any] = {"vectorized": True, "updating": "deferred", "polish": False, "tol": 1e-9}
    options["seed"] = np.random.default_rng(diagram.model.seed if conditions.seed is None else conditions.seed)
    found = differential_evolution(
        lambda points: score(split_by_name(points.T, shapes), points.shape[1]),
        np.stack([low, high], axis=1),
        maxiter=generations,
        popsize=_CANDIDATES_A_NUMBER,
        callback=has_ended,
        x0=np.clip(own, low + inset, high - inset),
        **options,
    )
    if before < found.fun and ((low <= own) & (own <= high)).all():
        found.x, found.fun = own, before
    best = {name: plain_override(value) for name, value in split_by_name(found.x, shapes).items()}
    is_at_bound = np.minimum(found.x - low, high - found.x) < _AGREEMENT * (high - low)
    names = [each for name, shape in shapes.items() for each in element_names(name, shape)]
    return Tuning(
        parameters=best,
        value=score.sign * float(found.fun),
        before=score.sign * float(before) if before < _FAILED else np.nan,
        runs=score.runs,
        converged=bool(found.success) or _agree(found.population, high - low),
        at_bounds=[names[index] for index in np.flatnonzero(is_at_bound)],
        overrides=fixed | best,
    )


def _agree(population: np.ndarray, ranges: np.ndarray) -> bool:
    return bool((population.std(axis=0) <= _AGREEMENT * (np.abs(population).mean(axis=0) + ranges / 100)).all())
