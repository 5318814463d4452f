"""Sobol indices: how much of a reported value's variance each varied name accounts for."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import DiagramError, Problem, UsageError, expect, mistake
from ..model.settings import check_seed
from ..running.loaded import LoadedDiagram
from .batch import Progress, run_study
from .cases import MOST_VALUES, Labels, drawn_column, unit_samples
from .distributions import MOST_RUNS, Variation, draws_for
from .requirements import CONFIDENCE
from .settings import StudySettings, check_reported, read_variations

if TYPE_CHECKING:
    import pandas as pd

USUAL_RUNS = 1024
_FEWEST_RUNS, _RESAMPLES = 16, 500


def _saltelli_cases(variations: Mapping[str, Variation], runs: int, seed: int) -> dict[str, Any]:
    """Two independent samples, A and B, then for each name A with that name's values from B.

    Noise goes with its sample, like one more varied name, so that it is not put down to any of the others.
    """
    sizes = {name: 2 * draws_for(each) for name, each in variations.items()}
    units, count = unit_samples("sobol", seed, sizes, 1, runs), len(variations)
    a, b = np.arange(runs), runs + np.arange(runs)
    cases: dict[str, Any] = {"run": np.concatenate([a, b, *[a] * count])}
    for name, variation in variations.items():
        rows = np.concatenate([a, b, *(b if other == name else a for other in variations)])
        column = drawn_column(variation, np.concatenate(np.hsplit(units[name], 2)))
        cases[name] = (
            [column.values[code] for code in column.codes[rows]] if isinstance(column, Labels) else column[rows]
        )
    return cases


def _indices(values: np.ndarray, seed: int) -> np.ndarray:
    """From a row of values for each sample: the estimates, then the intervals' ends, each as (first, total)."""
    from scipy.stats import bootstrap, sobol_indices

    def estimate(chosen: np.ndarray) -> np.ndarray:
        a, b, *mixed = values[:, None, chosen]
        with np.errstate(invalid="ignore", divide="ignore"):  # a resample may have no variance
            # SciPy fails on a single name, so one more is added that has no effect.
            found = sobol_indices(func={"f_A": a, "f_B": b, "f_AB": np.array([*mixed, a])}, n=len(chosen))
        return np.concatenate([found.first_order[:-1], found.total_order[:-1]])

    # SciPy's own intervals for these indices take no seed, and memory in the square of the runs.
    everything = np.arange(values.shape[1])
    options: dict[str, Any] = {"vectorized": False, "method": "percentile", "batch": 10, "rng": seed}
    spread = bootstrap([everything], estimate, n_resamples=_RESAMPLES, confidence_level=CONFIDENCE, **options)
    return np.reshape([estimate(everything), *spread.confidence_interval], (3, 2, -1))


def sensitivity(
    diagram: LoadedDiagram,
    of: str,
    design: StudySettings,
    folder: Path | None,
    workers: int | None,
    client: Any,
    progress: Progress | None,
) -> "pd.DataFrame":
    import pandas as pd

    expect(of, str, "of", "the name of a value in the diagram's `report`")
    place, problems = design.places(diagram), list[Problem]()
    check_reported(diagram.planner.plan(diagram.overrides(design.parameters)).model, of)
    if not design.vary or design.cases is not None or "run" in design.vary:
        raise mistake(
            place("vary"), "a sensitivity needs parameters under `vary`, other than `run`, and takes no `cases`"
        )
    if not isinstance(design.runs, Real) or design.runs % 1 or design.runs < _FEWEST_RUNS:
        raise mistake(place("runs"), f"runs must be a whole number, at least {_FEWEST_RUNS}")
    variations = read_variations(diagram, design, problems)
    if problems:
        raise DiagramError(problems)
    runs = 1 << (int(design.runs) - 1).bit_length()
    total = runs * (len(variations) + 2)
    if total > MOST_RUNS or total * sum(map(draws_for, variations.values())) > MOST_VALUES:
        raise mistake(
            place("runs"), f"this takes {total:,} runs; the limit is {MOST_RUNS:,}, or {MOST_VALUES:,} values"
        )
    seed = diagram.model.seed if design.seed is None else check_seed(design.seed, place("seed"))
    cases = _saltelli_cases(variations, runs, seed)
    settings = replace(design, runs=1, vary={}, cases=cases, paired=False, record=False, require={})
    study = run_study(diagram, settings, folder, workers, client, progress)
    values = study.reported(of)
    if len(lost := np.flatnonzero(~np.isfinite(values))):
        cause = study.failures.get(lost[0], f"{of} is NaN or infinite").rstrip(".")
        raise UsageError(
            f"{len(lost):,} of {total:,} runs gave no {of}, and leaving them out would bias the indices. "
            f"Narrow what is varied. The first ({cause}) is:\n  {study.command(lost[0])}"
        )
    samples = values.reshape(-1, runs)
    if np.ptp(samples[:2]) == 0:
        raise UsageError(f"{of} is {values[0]:g} in every draw, so there is no variance to share out.")
    samples = samples - np.median(samples[:2])
    (first, total), low, high = _indices(samples / np.abs(samples).max(), seed)  # squares of huge values would overflow
    intervals = {"first_low": low[0], "first_high": high[0], "total_low": low[1], "total_high": high[1]}
    return pd.DataFrame({"first": first, "total": total, **intervals}, index=pd.Index(list(variations)))


def plot_sensitivity(indices: "pd.DataFrame", of: str, path: str | Path) -> None:
    from ..results.plotting import save_figure
    from .figure import draw_sensitivity

    save_figure(path, lambda: draw_sensitivity(indices, of))
