"""Signals of different rates side by side in one table."""

from collections.abc import Iterable, Mapping

import numpy as np

from ...common.arrays import element_names
from .trace import Trace

TIME = "time"


def all_times(traces: Iterable[Trace]) -> np.ndarray:
    """Every time at which something was recorded."""
    times = np.empty(0)
    for time in sorted({id(trace.time): trace.time for trace in traces}.values(), key=len, reverse=True):
        if not len(times):
            times = time
        elif not np.array_equal(time, times):
            is_new = times.take(np.searchsorted(times, time), mode="clip") != time
            if is_new.any():
                # A stable sort merges two sorted runs in linear time.
                times = np.sort(np.concatenate([times, time[is_new]]), kind="stable")
    return times


def column_names(signals: Mapping[str, Trace]) -> dict[str, list[str]]:
    """Each signal's columns. A name that is taken, as by the time column, gains an underscore."""
    taken = {TIME}
    names: dict[str, list[str]] = {}
    # Vectors choose first, so that their columns stay a set when an element is also recorded alone.
    for signal, trace in sorted(signals.items(), key=lambda item: item[1].width is None):
        names[signal] = []
        for name in element_names(signal, trace.values.shape[1:]):
            while name in taken or (name != signal and trace.width is None and name in signals):
                name += "_"
            taken.add(name)
            names[signal].append(name)
    return {signal: names[signal] for signal in signals}


def table_columns(signals: Mapping[str, Trace]) -> dict[str, np.ndarray]:
    time = all_times(signals.values())
    columns = {TIME: time}
    for signal, names in column_names(signals).items():
        values = signals[signal].held_at(time).reshape(len(time), len(names))
        columns.update(zip(names, values.T, strict=True))
    return columns


def element_columns(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """A column for each element of values that have a row for each run: `name`, or `name[0]`, `name[1]`, ..."""
    shape = values.shape[1:]
    return {each: values[:, *index] for each, index in zip(element_names(name, shape), np.ndindex(shape), strict=True)}
