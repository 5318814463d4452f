"""The rows of a study: each run's number and the values that vary."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import Place
from ..model.noise import text_number
from ..model.reading.variables import frozen, may_vary, plain_override
from ..model.settings import MOST_SEED
from .distributions import MOST_RUNS, Choice, Distribution, Variation, draws_for

SAMPLINGS = ("random", "lhs", "sobol")
MOST_VALUES = 200_000_000


class Labels(NamedTuple):
    """A column that is not numbers of one shape: for each row, an index into its few values."""

    codes: np.ndarray
    values: list[Any]


Column = np.ndarray | Labels


def as_column(values: Sequence[Any] | np.ndarray) -> Column:
    if isinstance(values, list) and set(map(type, values)) == {float}:
        values = np.array(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf" and np.isfinite(values).all():
        return values
    plain = [plain_override(value) for value in values]
    if all(map(may_vary, plain)) and len(set(map(np.shape, plain))) == 1:
        return np.array(plain)
    distinct: dict[Any, tuple[int, Any]] = {}
    codes = [distinct.setdefault(frozen(value), (len(distinct), value))[0] for value in plain]
    return Labels(np.array(codes), [value for _, value in distinct.values()])


def _taken(column: Column, rows: np.ndarray) -> Column:
    return Labels(column.codes[rows], column.values) if isinstance(column, Labels) else column[rows]


@dataclass
class Cases:
    runs: np.ndarray
    """The run number of each row, which decides its noise."""
    columns: dict[str, Column]
    folder: Path | None = None
    """Where files that the values name are looked for first."""
    place_of: Callable[[int], Place] | None = None
    """For a row, the line of the table that it comes from."""

    def __len__(self) -> int:
        return len(self.runs)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self.columns)

    def values(self, row: int) -> dict[str, Any]:
        return {
            name: located(column.values[column.codes[row]], self.folder)
            if isinstance(column, Labels)
            else plain_override(column[row])
            for name, column in self.columns.items()
        }


def located(value: Any, folder: Path | None) -> Any:
    is_file = folder and isinstance(value, str) and Path(value).suffix and os.path.isfile(folder / value)
    return str((folder / value).resolve()) if folder and is_file else value


def unit_samples(sampling: str, seed: int, sizes: Mapping[str, int], points: int, runs: int) -> dict[str, np.ndarray]:
    """For each name, numbers between 0 and 1: a row for each run at each point of the grid."""
    if sampling == "random" or not sizes:
        # Each name has its own stream, so that varying another leaves its draws as they were.
        streams = {name: np.random.default_rng([seed, text_number(name)]) for name in sizes}
        samples = {name: stream.random((points * runs, sizes[name])) for name, stream in streams.items()}
    else:
        from scipy.stats import qmc

        engine, names = qmc.LatinHypercube if sampling == "lhs" else qmc.Sobol, sorted(sizes)
        with warnings.catch_warnings(action="ignore"):  # Sobol prefers a power of two, which the docs say
            designs = [engine(sum(sizes.values()), rng=np.random.default_rng([seed, each])) for each in range(points)]
            whole = np.concatenate([design.random(runs) for design in designs])
        samples = dict(zip(names, np.split(whole, np.cumsum([sizes[name] for name in names]), axis=1), strict=False))
    return {name: np.clip(each, 2.0**-54, 1 - 2.0**-53) for name, each in samples.items()}


def drawn_column(variation: Variation, units: np.ndarray) -> Column:
    """The values for a row each of numbers between 0 and 1. Those of a list are equally likely."""
    if isinstance(variation, Distribution):
        return as_column(variation.quantile(units.reshape(-1, *variation.shape)))
    values = variation.values if isinstance(variation, Choice) else variation
    return _taken(as_column(values), (units[:, 0] * len(values)).astype(int))


def make_cases(
    runs: int,
    variations: Mapping[str, Variation],
    table: Mapping[str, Sequence[Any]],
    sampling: str,
    seed: int,
    paired: bool,
) -> Cases:
    """Every row of the table, at every point of the grid, `runs` times. The last list varies fastest."""
    if len({len(column) for column in table.values()}) > 1 or any(len(column) == 0 for column in table.values()):
        raise ValueError("the columns of the cases must have the same number of rows, and at least one")
    if both := table.keys() & variations.keys():
        raise ValueError(f"'{min(both)}' is both in the cases and under vary")
    for name in (names := [*table, *variations]):
        if "[" in name and (whole := name.partition("[")[0]) in names:
            raise ValueError(f"'{whole}' and its element '{name}' are both varied. Keep one of them")
    grids = {name: values for name, values in variations.items() if isinstance(values, list)}
    lengths = [len(next(iter(table.values()), [None])), *map(len, grids.values())]
    points = prod(lengths)
    sizes = {name: draws_for(each) for name, each in variations.items() if name not in grids}
    if points * runs > MOST_RUNS or points * runs * (sum(sizes.values()) + len(grids) + len(table)) > MOST_VALUES:
        raise ValueError(f"the study has {points * runs:,} runs; the limit is {MOST_RUNS:,}, or {MOST_VALUES:,} values")
    rows = np.arange(points * runs)
    table_rows, *grid_rows = np.unravel_index(rows // runs, lengths)
    columns = {name: _taken(as_column(values), table_rows) for name, values in table.items()}
    numbers = columns.pop("run", None)
    if numbers is None:
        numbers = rows % runs if paired else rows
    elif runs > 1 or isinstance(numbers, Labels) or np.any((numbers % 1 != 0) | (numbers < 0) | (numbers > MOST_SEED)):
        raise ValueError("a `run` column of the cases holds whole numbers from 0, and needs runs to be 1")
    drawn = unit_samples(sampling, seed, sizes, 1 if paired else points, runs)
    for name, each in variations.items():
        if isinstance(each, list):
            columns[name] = _taken(as_column(each), grid_rows[list(grids).index(name)])
            continue
        column = drawn_column(each, drawn[name])
        columns[name] = _taken(column, rows % runs) if paired else column
    return Cases(numbers.astype(np.int64), columns)
