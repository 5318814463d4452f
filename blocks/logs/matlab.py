"""MATLAB's .mat files, through SciPy. Each vector is a column, and a struct's fields are named as in `run.depth`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.io
from scipy.io.matlab import matfile_version

from ...common.arrays import element_names
from .arrow import Cells
from .errors import LogError
from .files import MAX_VALUES
from .formats import Hints, Topics
from .header import TIME_NAMES, Header
from .own_rows import KEY
from .table import Table

_HDF5 = 2


@contextmanager
def topics(path: Path, _hints: Hints) -> Iterator[Topics]:
    with path.open("rb") as file:
        if matfile_version(file)[0] == _HDF5:
            raise LogError(path, None, "this is a version 7.3 file. In MATLAB, save it again with the option -v7.")
        if sum(prod(shape) for _, shape, _ in scipy.io.whosmat(file)) > MAX_VALUES:
            raise LogError(path, None, f"it holds more than {MAX_VALUES:,} values. Save only the variables you need.")
        loaded = scipy.io.loadmat(file, simplify_cells=True)
    variables = {name: value for name, value in loaded.items() if not name.startswith("__")}
    if KEY in variables:
        yield {"": partial(_SavedResult, path, variables)}
    else:
        logs = {name: each for name, each in variables.items() if isinstance(each, dict) and any(map(_is_time, each))}
        yield {name: partial(_table, path, each) for name, each in {"": variables, **logs}.items()}


def _is_time(name: str) -> bool:
    return name.rpartition(".")[2].lower() in (*TIME_NAMES, "tout")


def _table(path: Path, variables: dict[str, Any]) -> Table:
    arrays = dict(_arrays("", variables))
    if not arrays:
        fix = (
            "MATLAB's table and timeseries objects can be read only by MATLAB: save plain arrays, or a struct of them."
        )
        raise LogError(path, None, f"it holds no arrays of numbers. {fix}")
    times = [name for name, array in arrays.items() if _is_time(name) and array.ndim == 1]
    lengths, columns = {len(arrays[name]) for name in times}, {}
    for name, array in arrays.items():
        # Samples run along the axis that is as long as a time vector, or else along the longest.
        axis = next((n for n, size in enumerate(array.shape) if size in lengths), int(np.argmax(array.shape)))
        columns |= _columns(name, np.moveaxis(array, axis, 0))
    table = Table(Header(path, None, list(columns)), list(columns.values()))
    if len(times) == 1 and table.header.default_time() is None:
        table.own_time = list(columns).index(times[0])
    return table


def _arrays(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    """The arrays of real numbers in a variable, but for single numbers."""
    if isinstance(value, dict):
        for field, each in value.items():
            yield from _arrays(f"{name}.{field}".lstrip("."), each)
    elif isinstance(value, list):
        for index, each in enumerate(value):
            yield from _arrays(f"{name}[{index}]", each)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size > 1:
        yield name, value.astype(value.dtype.newbyteorder("="), copy=False)


def _columns(name: str, array: np.ndarray) -> dict[str, Cells]:
    columns = array.reshape(len(array), -1).T
    return {each: pa.chunked_array([columns[n]]) for n, each in enumerate(element_names(name, array.shape[1:]))}


class _SavedResult(Table):
    """A result has a struct for each signal. It reads as the same result does from Parquet."""

    def __init__(self, path: Path, variables: Mapping[str, Any]) -> None:
        described = json.loads(variables[KEY])["signals"]
        stored = {name: variables[each["stored"]] for name, each in described.items()}
        own_times = {name: np.atleast_1d(each["time"]) for name, each in stored.items()}
        time = reduce(np.union1d, own_times.values())
        columns, self._own_times = {"time": pa.chunked_array([time])}, [time]
        for name, own in own_times.items():
            values = np.asarray([stored[name]["values"]] if len(own) == 1 else stored[name]["values"])
            held = np.concatenate([np.full((1, *values.shape[1:]), np.nan), values])[own.searchsorted(time, "right")]
            columns |= _columns(name, held)
            self._own_times += [own] * (len(columns) - len(self._own_times))
        super().__init__(Header(path, None, list(columns)), list(columns.values()))

    def sampled_rows(self, indices: Sequence[int]) -> np.ndarray | None:
        return np.isin(self._own_times[0], np.concatenate([self._own_times[each] for each in indices or [0]]))
