"""Conditions on a run's report, and the share of a study's runs that meet each."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ...blocks import Formula
from ...blocks.formula_terms import FormulaError
from ...common.arrays import element_names, plain
from ...common.suggest import suggestion
from ..errors import DiagramError, Place, Problem, gathering, mistake
from ..ir.tracing import Untraceable
from ..model.model import Model
from ..model.reading.scopes import Scope
from ..model.reading.variables import Overrides, concrete, split_index
from .cases import Cases

if TYPE_CHECKING:
    import pandas as pd

CONFIDENCE = 0.95
_KEYS = ("test", "share")


def read_requirements(require: Mapping[str, Any], model: Model, cases: Cases, place: Callable[..., Place]) -> dict:
    """Each as plain data, for a study's description: its test, the share that must pass, and what its names mean."""
    problems: list[Problem] = []
    found = {}
    for name, given in require.items():
        with gathering(problems):
            try:
                if name in ("run", "status", *model.report, *cases.columns):
                    raise ValueError("the table already has a column of that name")
                found[str(name)] = _requirement(given if isinstance(given, Mapping) else {"test": given}, model, cases)
            except (ValueError, FormulaError, Untraceable) as error:
                raise mistake(place("require", name), f"require.{name}: {error}") from None
    if problems:
        raise DiagramError(problems)
    return found


def _requirement(given: Mapping[str, Any], model: Model, cases: Cases) -> dict[str, Any]:
    test, share, scope = given.get("test"), given.get("share", 1), model.scopes[""]
    for key in given.keys() - set(_KEYS):
        raise ValueError(f"there is no key '{key}'. {suggestion(str(key), _KEYS)}")
    if not isinstance(test, str):
        raise ValueError('give a condition such as "error < 1", or {test: error < 1, share: 0.95}')
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share <= 1:
        raise ValueError("the share must be a number from 0 to 1")
    formula = Formula(test)
    formula.check_names([*model.report, *scope.bindings, *filter(scope.find, formula.names)])
    found: dict[str, Any] = {"test": test, "share": share, "reported": {}, "varied": [], "parameters": {}}
    for name in formula.names:
        if name in model.report:
            found["reported"][name] = list(model.widths.signal(model.report[name]).shape)
        elif isinstance(cases.columns.get(name), np.ndarray):
            found["varied"].append(name)
        elif scope.find(name):
            if not scope.is_number(name) or _follows_varied(name, scope, cases):
                raise ValueError(f"'{name}' is neither fixed nor a varied number. Report it from a Constant block")
            found["parameters"][name] = plain(concrete(scope.number(name), model.overrides.values))
    if not found["reported"]:
        raise ValueError(f"the condition uses no reported value. The diagram reports: {', '.join(model.report)}")
    _holds(found, {name: np.ones((1, *shape)) for name, shape in found["reported"].items()}, cases, slice(1))
    return found


def _follows_varied(name: str, scope: Scope, cases: Cases) -> bool:
    """Whether a parameter, or one that it is computed from, is varied in whole or in part."""
    reached = [name]
    for each in reached:  # it grows
        binding = scope.entry(each)
        for raw in (binding.raw, *(change.raw for change in binding.changes.values())):
            words = re.findall(r"[\w.]+", str(raw)) if isinstance(raw, str | list | dict) else []
            reached += {word for word in words if word not in reached and scope.find(word)}
    # With a dot at the end, one name begins another only if it is a mapping that holds it.
    ours, varied = [f"{each}." for each in reached], [f"{split_index(each)[0]}." for each in cases.columns]
    return any(a.startswith(b) or b.startswith(a) for a in ours for b in varied)


def _holds(requirement: Mapping[str, Any], reported: Mapping[str, np.ndarray], cases: Cases, rows: slice) -> np.ndarray:
    """It is traced for one run and then computed for all, so that `norm(v)` and `v[2]` keep their meaning."""
    values = {**reported, **{name: np.asarray(cases.columns[name][rows], float) for name in requirement["varied"]}}
    count = len(next(iter(values.values())))
    variables = Overrides({name: np.ones(each.shape[1:]) for name, each in values.items()}, frozenset(values))
    parameters = {name: np.asarray(each, dtype=float)[()] for name, each in requirement["parameters"].items()}
    with np.errstate(all="ignore"):
        traced = Formula(requirement["test"], parameters)(**{name: variables.claim(name) for name in values})
        truths = np.asarray(concrete(traced * 1.0, values, (count,)))
    truths = truths.reshape(count, -1) if truths.ndim else np.full((count, 1), truths)
    is_known = ~np.isnan(np.hstack([truths, *(each.reshape(count, -1) for each in values.values())])).any(axis=1)
    return is_known & (truths != 0).all(axis=1)


def passing_rows(requirement: Mapping[str, Any], report: Mapping[str, np.ndarray], cases: Cases) -> np.ndarray:
    """A row does not pass if any value that the condition uses is NaN, as all are in a run that failed."""
    missing = np.full(len(cases), np.nan)
    reported = {
        name: np.stack([report.get(each, missing) for each in element_names(name, tuple(shape))], -1).reshape(
            -1, *shape
        )
        for name, shape in requirement["reported"].items()
    }
    return _holds(requirement, reported, cases, slice(None))


def tally(requirements: Mapping[str, Any], table: "pd.DataFrame") -> "pd.DataFrame":
    import pandas as pd
    from scipy.stats import binomtest

    rows, runs = {}, len(table)
    for name, requirement in requirements.items():
        passed = int(np.count_nonzero(table[name]))
        share = passed / runs if runs else np.nan
        low, high = binomtest(passed, runs).proportion_ci(CONFIDENCE, "exact") if runs else (0.0, 1.0)
        rows[name] = passed, runs, share, low, high, requirement["share"], share >= requirement["share"]
    return pd.DataFrame.from_dict(rows, "index", columns=["passed", "runs", "share", "low", "high", "needed", "met"])
