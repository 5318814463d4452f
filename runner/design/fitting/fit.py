"""A fit, from what the user asks to its answer."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ....common.suggest import suggestion
from ...errors import UsageError, expect
from ...model.reading.variables import plain_override
from ...results import Trace
from ...running.loaded import LoadedDiagram
from ..parameters import present_value, read_bounds, split_by_name
from ..signals import Names, listed
from .answer import Fit
from .comparison import Comparison, Log, Runner
from .search import Search, Solution
from .uncertainty import Stretch, Uncertainty, estimate

MOST_SLOPES = 100_000_000
"""Samples times fitted numbers. The search holds several arrays of that size."""


def fit(
    diagram: LoadedDiagram,
    signals: Mapping[str, str],
    start: Mapping[str, Any] | Names,
    bounds: Mapping[str, Any],
    logs: Log | Sequence[Log] | None,
    parameters: Mapping[str, Any] | None,
    seed: int | None,
    workers: int | None,
    progress: Callable[[float], None] | None = None,
) -> Fit:
    expect(signals, Mapping, "signals", "a mapping of the model's signals to logged ones")
    expect(start, Mapping | Sequence, "start", "a mapping of parameters to first guesses, or a list of their names")
    expect(bounds, Mapping, "bounds", "a mapping of parameters to (low, high)")
    expect(logs, Mapping | Sequence | PathLike | None, "logs", "a list of files, or of mappings of parameters")
    logs = [{} if logs is None else logs] if isinstance(logs, str | PathLike | Mapping | None) else logs
    if not (signals and start and logs):
        raise UsageError("A fit needs at least one signal to compare, one parameter and one log.")
    if unknown := bounds.keys() - set(listed(start if isinstance(start, str) else list(start))):
        raise UsageError(f"'{min(unknown)}' has bounds, but is not fitted. {suggestion(min(unknown), list(start))}")
    fixed = diagram.overrides(parameters)
    first = _first_guesses(diagram, fixed, start)
    runner = Runner(diagram, {name: np.shape(value) for name, value in first.items()}, seed, workers)
    low, high = np.hstack([_bounds(diagram, fixed, name, bounds.get(name), first[name]) for name in first])
    comparisons = [Comparison(runner, signals, fixed, first, log) for log in logs]
    guess = np.hstack([np.ravel(value) for value in first.values()])
    search = Search(comparisons, guess, low, high)
    if len(search.noise) <= len(guess):
        raise UsageError(f"The logs have {len(search.noise)} samples, which is too few to fit {len(guess)} numbers.")
    if len(search.noise) * len(guess) > MOST_SLOPES:
        raise UsageError(
            f"The logs have {len(search.noise):,} samples, and with {len(guess):,} numbers to fit that makes more than "
            f"the limit of {MOST_SLOPES:,} slopes. Fit fewer numbers, or use shorter logs."
        )
    for comparison in comparisons:
        comparison.check(search.start)
    solution = search.solve(lambda: progress(runner.runs) if progress else None)
    return _answer(runner, search, solution, guess, fixed)


def _first_guesses(
    diagram: LoadedDiagram, fixed: Mapping[str, Any], start: Mapping[str, Any] | Names
) -> dict[str, Any]:
    """A parameter that has no guess starts from the diagram's value."""
    given = start if isinstance(start, Mapping) else dict.fromkeys(listed(start))
    overrides = diagram.overrides({**fixed, **{name: value for name, value in given.items() if value is not None}})
    return {name: present_value(diagram, overrides, name) for name in given}


def _bounds(diagram: LoadedDiagram, fixed: Mapping[str, Any], name: str, pair: Any, start: Any) -> np.ndarray:
    low, high = read_bounds(diagram, fixed, name, (None, None) if pair is None else pair, np.shape(start))
    if not (low < high).all():
        raise UsageError(f"The low bound of '{name}' must be below the high one.")
    return np.stack([low, high])


def _answer(runner: Runner, search: Search, solution: Solution, guess: np.ndarray, fixed: Mapping[str, Any]) -> Fit:
    point, series = solution.point, search.series
    residuals, (slopes, slope_errors) = search.residuals(point[None])[0], search.checked_jacobian(point)
    ends, noise = np.cumsum([len(each.time) for each in series])[:-1], search.noise[:, None]
    parts = zip(np.split(residuals / search.noise, ends), np.split(slopes / noise, ends), series, strict=True)
    found = estimate([Stretch(r, j, (each.log, each.time.tobytes())) for r, j, each in parts], slope_errors / noise)
    errors = np.where(found.is_unresolved, np.inf, np.sqrt(np.diag(found.covariance)))
    reach = errors * stdtrit(found.freedom, 0.975)
    # A first guess of zero says nothing of a parameter's size.
    is_vague = found.is_unresolved | ((guess != 0) & (reach > np.maximum(np.abs(point), np.abs(guess))))
    is_at_bound = np.minimum(point - search.low, search.high - point) < 1e-3 * np.where(is_vague, 0, errors)
    is_at_bound |= np.minimum(point - search.low, search.high - point) < 1e-7 * np.maximum(abs(point), abs(guess))
    names = runner.names
    undetermined, at_bounds = ([names[i] for i in np.flatnonzero(flags)] for flags in (is_vague, is_at_bound))
    labels = [f"{each.name} in {each.log}" if len(search.comparisons) > 1 else each.name for each in series]

    def by_name(values: np.ndarray) -> dict[str, Any]:
        return {name: plain_override(value) for name, value in split_by_name(values, runner.shapes).items()}

    def traces(parts: Sequence[np.ndarray]) -> dict[str, Trace]:
        rows = zip(labels, series, parts, strict=True)
        return {label: Trace(each.time, values, unit=each.unit) for label, each, values in rows}

    low, high = by_name(point - reach), by_name(point + reach)
    with np.errstate(all="ignore"):
        correlations = np.where(np.isinf(errors + errors[:, None]), np.nan, found.covariance / np.outer(errors, errors))
    notes = [note for each in search.comparisons for note in each.notes]
    return Fit(
        parameters=by_name(point),
        standard_errors=by_name(errors),
        intervals={name: (low[name], high[name]) for name in low},
        undetermined=undetermined,
        at_bounds=at_bounds,
        converged=solution.converged,
        runs=runner.runs,
        notes=notes + _notes(undetermined, at_bounds, found, labels, solution),
        correlations=pd.DataFrame(correlations, np.array(names), np.array(names)),
        residuals=traces(np.split(residuals, ends)),
        logged=traces([each.values for each in series]),
        overrides=dict(fixed) | by_name(point),
        title=runner.diagram.title,
    )


def _notes(
    undetermined: list[str], at_bounds: list[str], found: Uncertainty, labels: list[str], solution: Solution
) -> list[str]:
    correlated = [label for label, flag in zip(labels, found.is_correlated, strict=True) if flag]
    findings = {
        "The log does not determine {}. Excite the model more, or fit fewer parameters.": undetermined,
        "At a bound, beyond which there may be better, and where the standard errors do not hold: {}.": at_bounds,
        "The residuals of {} are correlated, and the errors allow for that. The model may lack something.": correlated,
    }
    notes = [text.format(", ".join(names)) for text, names in findings.items() if names]
    return notes + ([] if solution.converged else ["The search did not converge. Start from other values."])
