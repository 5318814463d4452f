"""The parameters that make a reported value least, by differential evolution or along the gradient."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import differential_evolution

from ...blocks.general.metrics import Metric
from ...common.arrays import element_names
from ...common.suggest import suggestion
from ..errors import UsageError, expect
from ..model.model import Model
from ..model.reading.variables import plain_override, split_index
from ..running.loaded import LoadedDiagram
from ..studies.batch import run_study
from ..studies.settings import StudySettings, check_reported
from .parameters import SavedSettings, SearchSpace, present_value, read_bounds, split_by_name
from .signals import upstream

STATISTICS: Mapping[str, Callable[..., np.ndarray]] = {"mean": np.mean, "median": np.median, "worst": np.max}
_CANDIDATES_A_NUMBER = 12
_AGREEMENT = 1e-4
"""The search ends when the candidates' spread is this fraction of their size, or a hundredth of that of the range."""
_INCOMPLETE = 1e80
"""For each sample that was left out, the score of a candidate that left out more than another."""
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


class _Found(NamedTuple):
    x: np.ndarray
    value: float
    converged: bool


class _Scorer:
    def __init__(
        self, diagram: LoadedDiagram, name: str, conditions: StudySettings, statistic: str, workers: int | None
    ) -> None:
        plan = diagram.planner.plan(diagram.overrides(conditions.parameters))
        self.column, self.sign = name.removeprefix("-"), -1 if name.startswith("-") else 1
        check_reported(plan.model, self.column)
        if statistic not in STATISTICS:
            raise UsageError(f"There is no statistic '{statistic}'. {suggestion(statistic, STATISTICS)}")
        if conditions.cases is not None:
            raise UsageError("Tuning takes its conditions from `runs` and `vary`, and not from `cases`.")
        self.diagram, self.statistic, self.workers = diagram, STATISTICS[statistic], workers
        # Setting a parameter in each copy takes them out of their loop, where each one's count can be read.
        metrics = _metrics_behind(plan.model, self.column) and _metrics_behind(plan.unrolled.model, self.column)
        self.conditions = replace(
            conditions,
            paired=True,
            record=False,
            require={},
            parameters={**conditions.parameters, **{f"{path}.count_missing": True for path in metrics}},
            also_report={f"missing in {path}": (path, "missing") for path in metrics},
        )
        self.runs, self.failure = 0, ""
        self.fewest_missing = np.inf
        """The fewest samples that the metrics have left out for any candidate."""

    def measure(self, candidates: Mapping[str, np.ndarray] | None, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's statistic, and the samples that its metrics left out as NaN."""
        fixed = {name: value for name, value in self.conditions.parameters.items() if name not in (candidates or ())}
        settings = replace(self.conditions, cases=candidates, parameters=fixed)
        study = run_study(self.diagram, settings, None, self.workers, None, None)
        self.runs, self.failure = self.runs + len(study.table), next(iter(study.failures.values()), self.failure)
        if len(study.failures) == len(study.table):
            return np.full(count, _FAILED), np.full(count, np.inf)
        values = self.sign * study.reported(self.column).reshape(count, -1)
        missing = sum(study.reported(name).reshape(count, -1).sum(axis=1) for name in settings.also_report)
        is_sound = np.abs(values).max(axis=1) < _INCOMPLETE
        statistic = self.statistic(np.where(is_sound[:, None], values, 0), axis=1)
        missing = np.where(is_sound, missing, np.inf)
        self.fewest_missing = min(self.fewest_missing, missing.min())
        return np.where(is_sound, statistic, _FAILED), missing

    def __call__(self, candidates: Mapping[str, np.ndarray], count: int) -> np.ndarray:
        """A model that turns NaN is scored on fewer samples, which must never count in its favour."""
        values, missing = self.measure(candidates, count)
        is_incomplete = (missing > self.fewest_missing) & (values < _FAILED)
        return np.where(is_incomplete, _INCOMPLETE * missing, values)


def _metrics_behind(model: Model, column: str) -> list[str]:
    """The blocks such as `RMSE` that a reported number comes from."""
    tap = model.report.get(column) or model.report[split_index(column)[0]]
    return sorted(each.path for each in upstream([tap.instance]) if isinstance(each.block, Metric))


def _bounds(diagram: LoadedDiagram, overrides: Mapping[str, Any], name: str, pair: Any, shape: tuple) -> np.ndarray:
    low, high = read_bounds(diagram, overrides, name, pair, shape)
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
    gradient: bool = False,
) -> Tuning:
    expect(minimize, str, "minimize", "the name of a value in the diagram's `report`")
    expect(over, Mapping, "over", "a mapping of parameters to (low, high)")
    expect(generations, Integral, "generations", "a whole number")
    if not over or generations < 1:
        raise UsageError("Tuning needs at least one parameter with its bounds, and at least one generation.")
    if gradient and statistic != "mean":
        raise UsageError("Tuning along the gradient takes only the statistic mean, as the others have kinks.")
    if both := over.keys() & conditions.vary.keys():
        raise UsageError(f"'{min(both)}' cannot be both tuned and varied.")
    score, fixed = _Scorer(diagram, minimize, conditions, statistic, workers), diagram.overrides(conditions.parameters)
    present = {name: present_value(diagram, fixed, name) for name in over}
    shapes = {name: np.shape(value) for name, value in present.items()}
    low, high = np.hstack([_bounds(diagram, fixed, name, over[name], shapes[name]) for name in over])
    own = np.hstack([np.ravel(value) for value in present.values()])
    (before,), (missing_before,) = score.measure(None, 1)
    is_own_allowed = ((low <= own) & (own <= high)).all()
    if not is_own_allowed:
        score.fewest_missing = np.inf
    search = _descend if gradient else _evolve
    found = search(score, SearchSpace(shapes, own, low, high), generations, progress)
    if is_own_allowed and before < found.value and missing_before <= score.fewest_missing:
        found = found._replace(x=own, value=before)
    best = {name: plain_override(value) for name, value in split_by_name(found.x, shapes).items()}
    is_at_bound = np.minimum(found.x - low, high - found.x) < _AGREEMENT * (high - low)
    names = [each for name, shape in shapes.items() for each in element_names(name, shape)]
    return Tuning(
        parameters=best,
        value=score.sign * float(found.value),
        before=score.sign * float(before) if before < _FAILED else np.nan,
        runs=score.runs,
        converged=found.converged,
        at_bounds=[names[index] for index in np.flatnonzero(is_at_bound)],
        overrides=fixed | best,
    )


def _evolve(score: _Scorer, space: SearchSpace, generations: int, progress: Callable[[float], None] | None) -> _Found:
    (shapes, own, low, high), seed = space, score.conditions.seed
    inset = 1e-9 * (high - low)  # SciPy may round a start on a bound to just outside it
    done, standards, leader = 0, [], [own]

    def energies(points: np.ndarray) -> np.ndarray:
        fewest, scores = score.fewest_missing, score(split_by_name(points.T, shapes), points.shape[1])
        if score.fewest_missing < fewest:
            leader[0] = points[:, np.argmin(scores)].copy()
        standards.append(score.fewest_missing)
        return scores

    def has_ended(intermediate_result: Any) -> bool:
        if progress:
            progress(done + intermediate_result.nit)
        if intermediate_result.fun >= _FAILED:
            cause = score.failure.rstrip(".") or f"{score.column} is NaN or infinite"
            raise UsageError(f"No candidate got through all its runs ({cause}). Try other bounds.")
        return standards[-1] < standards[0] or _agree(intermediate_result.population, high - low)

    options: dict[str, Any] = {"vectorized": True, "updating": "deferred", "polish": False, "tol": 1e-9}
    options["seed"] = np.random.default_rng(score.diagram.model.seed if seed is None else seed)
    options |= {"popsize": _CANDIDATES_A_NUMBER, "callback": has_ended, "x0": np.clip(own, low + inset, high - inset)}
    while True:
        standards.clear()
        found = differential_evolution(energies, np.stack([low, high], axis=1), maxiter=generations - done, **options)
        done += found.nit
        if standards[-1] == standards[0]:
            break
        # A candidate left out fewer samples than any before it, so the others' scores no longer hold.
        options |= {"init": np.clip(found.population, low, high), "x0": np.clip(leader[0], low + inset, high - inset)}
    return _Found(found.x, found.fun, bool(found.success) or _agree(found.population, high - low))


def _descend(score: _Scorer, space: SearchSpace, generations: int, progress: Callable[[float], None] | None) -> _Found:
    from ..gradients.gradient import Differentiable
    from .descent import descend

    function = Differentiable(score.diagram, score.column, score.conditions)
    found = descend(function, score.sign, space, generations, progress)
    score.runs += found.runs
    (value,), (missing,) = score.measure(split_by_name(found.x[None], space.shapes), 1)
    if missing > score.fewest_missing:
        raise UsageError("The gradient led to values at which more samples are NaN. Tune without it.")
    return _Found(found.x, value, found.converged)


def _agree(population: np.ndarray, ranges: np.ndarray) -> bool:
    return bool((population.std(axis=0) <= _AGREEMENT * (np.abs(population).mean(axis=0) + ranges / 100)).all())
