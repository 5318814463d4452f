"""The one search that gives every controller its gains."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...diagram import load
from .scenarios import CURRENTS, SEARCH_SEED, as_overrides, random_cases

POPULATION = 32
CURRENTS_EACH = 12
"""How many currents of each scenario a candidate meets."""
ACTIVITY_WEIGHT = 1e-5
"""Metres of error that one N/s of change in the thrust is worth."""
_COST_OF_FAILURE = 1e3


class Range(NamedTuple):
    low: float
    high: float
    by_axis: bool = False
    """Whether surge gets one value, and sway and heave, whose drag is alike, another."""


_PID = {
    "kp": Range(300, 20_000, by_axis=True),
    "ki": Range(30, 20_000, by_axis=True),
    "kd": Range(10, 5000, by_axis=True),
    "filter": Range(0.01, 2),
}
_RANGES = {"error_range": Range(0.3, 3), "rate_range": Range(0.3, 3)}
SPACES: Mapping[str, Mapping[str, Range]] = {
    "PID": _PID,
    "AFC": _PID | _RANGES | {"kp_spread": Range(0.1, 0.5), "kd_spread": Range(0.1, 0.5)},
    "NNPID": _PID | {"spread": Range(0.1, 0.5), "learning_rate": Range(0.1, 100), "forgetting_time": Range(1, 100)},
    "ANFIS": _PID,
    "ANN": _PID,
    "ANN_paper": {name: each for name, each in _PID.items() if name != "ki"},
    "ModelTracker": {
        "position_gain": Range(0.2, 10, by_axis=True),
        "velocity_gain": Range(0.2, 20, by_axis=True),
        "force_gain": Range(0.02, 3),
        "current_sigma": Range(0.1, 2),
        "current_drift": Range(1e-3, 0.1),
        "drag_sigma": Range(0.01, 0.5),
        "force_sigma": Range(0.01, 1),
    },
}


def _candidates(space: Mapping[str, Range], logarithms: np.ndarray) -> dict[str, np.ndarray]:
    """Each parameter's values, a row for each candidate, from a column of logarithms for each."""
    rows = iter(np.exp(logarithms))
    return {
        name: np.stack([next(rows), next(rows)], axis=1)[:, [0, 1, 1]] if each.by_axis else next(rows)
        for name, each in space.items()
    }


def cost(table: Any) -> np.ndarray:
    """Of each run in a study of a scenario."""
    total = (table["path_error"] + table["tracking_error"]) / 2 + ACTIVITY_WEIGHT * table["activity"]
    return np.nan_to_num(total.to_numpy(), nan=_COST_OF_FAILURE)


def search(
    controller: str, generations: int, fixed: Mapping[str, Any], workers: int | None = None
) -> tuple[dict[str, Any], float]:
    """The parameters with the least mean cost, to three digits, and that cost. `fixed` are other parameters."""
    from scipy.optimize import differential_evolution
    from scipy.stats import qmc

    space = SPACES[controller]
    diagrams = {name: load(name, {"controller": controller} | as_overrides(fixed)) for name in CURRENTS}

    def mean_costs(logarithms: np.ndarray) -> np.ndarray:
        candidates, count = as_overrides(_candidates(space, logarithms)), logarithms.shape[1]
        gains = {name: np.repeat(values, CURRENTS_EACH, axis=0) for name, values in candidates.items()}
        costs = []
        for name, diagram in diagrams.items():
            seas = random_cases(name, controller, CURRENTS_EACH, SEARCH_SEED)
            cases = {key: np.concatenate([values] * count) for key, values in seas.items()} | gains
            costs.append(cost(diagram.batch(cases=cases, seed=SEARCH_SEED, workers=workers).table).reshape(count, -1))
        return np.hstack(costs).mean(axis=1)

    bounds = np.log([each[:2] for each in space.values() for _ in range(1 + each.by_axis)])
    first = qmc.scale(qmc.LatinHypercube(len(bounds), rng=SEARCH_SEED).random(POPULATION), *bounds.T)
    options: dict[str, Any] = {"init": first, "maxiter": generations - 1, "tol": 0, "polish": False, "rng": SEARCH_SEED}
    found = differential_evolution(
        mean_costs, bounds, mutation=(0.4, 0.8), recombination=0.9, vectorized=True, updating="deferred", **options
    )
    rounded = np.vectorize(lambda value: float(f"{value:.3g}"))
    return {name: rounded(each[0]).tolist() for name, each in _candidates(space, found.x[:, None]).items()}, found.fun
