"""Saved results, logs and studies as recordings."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....runner import Result, Study, Trace, load_study
from ....runner.results import Provenance
from ....runner.results.log_result import LogTime, is_study, open_result
from .recording import Recording

MOST_BANDS = 8
_FEWEST_IN_BAND = 3
_MOST_STACKED = 30_000_000
_LEVELS = (5, 50, 95)


def open_recordings(path: Path, time: LogTime | None = None) -> list[Recording]:
    """One for a result or a log, and for a study one for each point of its grid."""
    if is_study(path):
        return _of_study(path.resolve().name, load_study(path))
    result, omissions = open_result(path, time or LogTime())
    recording = Recording(path.name, result)
    recording.file, recording.omissions = path, omissions
    return [recording]


def varied_columns(study: Study) -> list[str]:
    varied = study.description["varied"]
    return [
        name for name in study.table if name.removeprefix("parameters.").partition("[")[0] in varied or name in varied
    ]


def _grid_points(study: Study) -> dict[str, np.ndarray]:
    """The rows at each point, by its description. If there are too many points, or no grid, all rows are one."""
    table = study.table
    grid = [name for name in varied_columns(study) if 1 < len(table[name].unique()) <= MOST_BANDS]
    groups = list(table.groupby(grid, sort=False)) if grid else []
    if not 0 < len(groups) <= MOST_BANDS or min(len(rows) for _, rows in groups) < _FEWEST_IN_BAND:
        return {"": table.index.to_numpy()}
    return {", ".join(f"{name} = {rows[name].iloc[0]}" for name in grid): rows.index.to_numpy() for _, rows in groups}


def _bands(study: Study, signal: str, points: dict[str, np.ndarray]) -> list[list[Trace]]:
    if len(points) == 1:
        return [list(study.envelope(signal))]
    like, (time, values) = study.envelope(signal).median, study.stack(signal)
    with warnings.catch_warnings(action="ignore"):  # A time at which every run is NaN is simply a gap.
        percentile = np.nanpercentile if np.isnan(values).any() else np.percentile
        levels = [percentile(values[rows], _LEVELS, axis=0) for rows in points.values()]
    return [[replace(like, time=time, values=each) for each in band] for band in levels]


def _of_study(name: str, study: Study) -> list[Recording]:
    about, table, points = study.description, study.table, _grid_points(study)
    failures = study.failures
    kept = study.recorded if len(table) > len(failures) else []
    one_run = study.trajectories(next(row for row in table.index if row not in failures)).values() if kept else ()
    if any(each.values.size * about["rows"] > _MOST_STACKED for each in one_run):
        points = {"": table.index.to_numpy()}
    provenance = Provenance(Path(about["diagram"]).with_suffix(".yaml").name, study.title, about.get("sources", {}))
    bands, reported = {signal: _bands(study, signal, points) for signal in kept}, list(study.percentiles().index)
    medians = []
    for number, (point, rows) in enumerate(points.items()):
        levels = table.loc[rows, reported].quantile([level / 100 for level in _LEVELS])
        report = {f"{value}, {level}%": levels[value].iloc[n] for value in reported for n, level in enumerate(_LEVELS)}
        title = f"{point or name}: median and 5 to 95% of {len(rows):,} runs"
        low, median, high = (
            Recording(
                title, Result({each: bands[each][number][n] for each in kept}, report, provenance, about["aliases"])
            )
            for n in range(len(_LEVELS))
        )
        median.band, median.study, median.shade = (low, high), study, number
        medians.append(median)
    return medians
