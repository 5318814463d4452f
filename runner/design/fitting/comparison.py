"""Some of a model's signals beside their logged values, for many values of the parameters at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....blocks import Playback
from ....blocks.block import TICK_TOLERANCE
from ....common.arrays import element_names
from ...errors import DiagramError, UsageError
from ...model.clocks import first_ticks_from
from ...model.model import Model
from ...model.reading.instances import Tap
from ...results import Trace
from ...running.loaded import LoadedDiagram
from ...running.run import MOST_RECORDED
from ...studies.batch import run_study
from ...studies.settings import StudySettings
from ..parameters import split_by_name
from ..signals import upstream

Log = str | Path | Mapping[str, Any]
"""A file to replay in place of the diagram's own, or any parameters that make the diagram that of one experiment."""


class Series(NamedTuple):
    """The logged samples of one number."""

    name: str
    log: str
    """Tells its log from the others, if there are several."""
    time: np.ndarray
    values: np.ndarray
    unit: str


class _Pair(NamedTuple):
    """Where one series is found in a run."""

    modelled: str
    logged: str | None
    """None if it comes straight from the file, and so is the same in every run."""
    element: int
    times: np.ndarray


@dataclass
class Runner:
    """What the runs of all the logs share."""

    diagram: LoadedDiagram
    shapes: Mapping[str, tuple[int, ...]]
    """Those of the parameters that are fitted."""
    seed: int | None
    workers: int | None
    runs: int = 0

    @property
    def names(self) -> list[str]:
        """Those of the numbers that are fitted."""
        return [each for name, shape in self.shapes.items() for each in element_names(name, shape)]


def _only(model: Model, text: str) -> tuple[str, Tap]:
    ((name, tap),) = model.find(text).items()
    return name, tap


class Comparison:
    """One log. `signals` maps the model's signals to logged ones, and `start` holds the fitted parameters."""

    def __init__(
        self, runner: Runner, signals: Mapping[str, str], fixed: Mapping[str, Any], start: Mapping[str, Any], log: Log
    ) -> None:
        self.runner, self.series, self._pairs, self.notes = runner, list[Series](), list[_Pair](), list[str]()
        self.failure = ""
        """Why the last run that failed did."""
        if isinstance(log, Mapping) and (both := log.keys() & start.keys()):
            raise UsageError(f"'{min(both)}' cannot be both fitted and set for a log.")
        self._label = (
            ", ".join(f"{name}={value}" for name, value in log.items()) if isinstance(log, Mapping) else str(log)
        )
        overrides = self._overrides(signals, {**fixed, **start}, log)
        self._fixed = {name: value for name, value in overrides.items() if name not in start}
        self._fixed["time.record_every"] = self._model(overrides).time.step
        self.model = self._model({**self._fixed, **start})
        self._recorded = dict(_only(self.model, text) for text in signals)
        for modelled, logged in signals.items():
            self._add(modelled, logged, start)

    def _model(self, overrides: Mapping[str, Any]) -> Model:
        return self.runner.diagram.planner.plan(overrides).model

    def _overrides(self, signals: Mapping[str, str], fixed: dict[str, Any], log: Log) -> dict[str, Any]:
        diagram = self.runner.diagram
        overrides = diagram.overrides({**fixed, **log} if isinstance(log, Mapping) else fixed)
        model = self._model(overrides)
        if not isinstance(log, Mapping):
            files = {each: vars(each.block).get("file") for each in model.instances if isinstance(each.block, Playback)}
            logged = upstream([_only(model, text)[1].instance for text in signals.values()])
            if len(own := {files[each] for each in logged if files.get(each)}) != 1:
                raise UsageError(
                    f"The logged signals come from {len(own)} files, so it is unclear what {log} replaces. "
                    "Give each log as a mapping, such as {measured.file: dive.csv}."
                )
            path = str(Path(log).expanduser().resolve())
            overrides |= {f"{each.path}.file": path for each, file in files.items() if file in own}
            model = self._model(overrides)
        if np.isinf(model.time.stop) or not (isinstance(log, Mapping) or "time.stop" in overrides):
            logged = upstream([_only(model, text)[1].instance for text in signals.values()])
            ends = [track.times[-1] for each in logged for track in model.rates.tracks.get(each, {}).values()]
            if ends:
                overrides["time.stop"] = float(first_ticks_from(max(ends), model.time.step) * model.time.step)
        return overrides

    def _add(self, modelled: str, logged: str, start: Mapping[str, Any]) -> None:
        model, step = self.model, self.model.time.step
        (name, tap), (logged_name, source) = _only(model, modelled), _only(model, logged)
        shape, width = model.widths.signal(tap).shape, model.widths.signal(source).size
        if model.widths.signal(tap).size != width:
            raise UsageError(f"'{modelled}' has {model.widths.signal(tap).size} numbers, but '{logged}' has {width}.")
        is_replayed = isinstance(source.instance.block, Playback)
        if is_replayed:
            time, values = model.rates.tracks[source.instance][source.port]
            for index in source.selectors:
                values = values.reshape(len(time), -1)[:, index]
        else:
            self._recorded[logged_name] = source
            trace = self.runner.diagram.run({**self._fixed, **start}, seed=self.runner.seed, record=[logged_name])
            time, values = trace[logged_name].time, trace[logged_name].values
        ticks, values = first_ticks_from(time, step), values.reshape(len(time), width)
        is_inside = (time >= -TICK_TOLERANCE * step) & (ticks <= model.time.last)
        if late := np.count_nonzero(ticks > model.time.last):
            self.notes.append(f"{late:,} rows of {logged_name} come after time.stop, and are left out.")
        is_at_tick = np.abs(time / step - ticks) < TICK_TOLERANCE
        times = np.where(is_at_tick | self._moves_at_ticks(tap), ticks * step, time)
        for element, each in enumerate(element_names(name, shape)):
            used = is_inside & np.isfinite(values[:, element])
            if used.any():
                self.series.append(
                    Series(each, self._label, time[used], values[used, element], tap.instance.outputs[tap.port].unit)
                )
                self._pairs.append(_Pair(name, None if is_replayed else logged_name, element, times[used]))
        if not (is_inside[:, None] & np.isfinite(values)).any():
            raise UsageError(f"'{logged}' has no sample from t = 0 to time.stop ({model.time.stop:g} s).")

    def _moves_at_ticks(self, tap: Tap) -> bool:
        """Whether a row between two ticks belongs to the later: held signals and inputs change only there."""
        rates, step = self.model.rates, self.model.time.step
        inputs = [each for each in upstream([tap.instance]) if isinstance(each.block, Playback)]
        held = [each for each in inputs if not rates.of(Tap(each, next(iter(each.outputs)))).continuous]
        ticks = [track.times / step for each in held for track in rates.tracks[each].values()]
        return not rates.of(tap).continuous or any(
            (np.abs(each - np.rint(each)) > TICK_TOLERANCE).any() for each in ticks
        )

    def check(self, start: np.ndarray) -> None:
        """Refuse a start from which the model does not reach every sample."""
        ends = np.cumsum([len(each.time) for each in self.series])[:-1]
        for series, residuals in zip(self.series, np.split(self.residuals(start[None])[0], ends), strict=True):
            if not (is_finite := np.isfinite(residuals)).all():
                cause = (
                    self.failure.rstrip(".")
                    or f"{series.name} has no value at t = {series.time[is_finite.argmin()]:g} s"
                )
                raise UsageError(f"The fit cannot start from these values: {cause}.")

    def residuals(self, points: np.ndarray) -> np.ndarray:
        """Logged less modelled, with a row for each point and all the series end to end. NaN once a run has ended."""
        numbers = (self.model.time.last + 1) * sum(
            self.model.widths.signal(tap).size for tap in self._recorded.values()
        )
        at_once = max(1, int(MOST_RECORDED // (4 * numbers)))
        return np.vstack([self._study(points[first : first + at_once]) for first in range(0, len(points), at_once)])

    def _study(self, points: np.ndarray) -> np.ndarray:
        runner, found = self.runner, np.full((len(points), sum(len(each.time) for each in self.series)), np.nan)
        cases = split_by_name(points, runner.shapes)
        settings = StudySettings(
            cases=cases, paired=True, parameters=self._fixed, seed=runner.seed, record=list(self._recorded)
        )
        runner.runs += len(points)
        try:
            study = run_study(runner.diagram, settings, None, runner.workers, None, None)
        except DiagramError as error:  # a search may try values that a block refuses
            self.failure = error.problems[0].cause
            return found
        self.failure = next(iter(study.failures.values()), self.failure)
        for row in range(len(points)):
            if row not in study.failures:
                traces = study.trajectories(row)
                found[row] = np.hstack(
                    [self._residual(*each, traces) for each in zip(self.series, self._pairs, strict=True)]
                )
        return found

    def _residual(self, series: Series, pair: _Pair, traces: Mapping[str, Trace]) -> np.ndarray:
        logged = self._sampled(traces, pair.logged, pair) if pair.logged else series.values
        return logged - self._sampled(traces, pair.modelled, pair)

    def _sampled(self, traces: Mapping[str, Trace], name: str, pair: _Pair) -> np.ndarray:
        if name not in traces or not len(traces[name].time):
            return np.full(len(pair.times), np.nan)
        trace, rates = traces[name], self.model.rates
        for index in np.unravel_index(pair.element, trace.values.shape[1:] or 1):
            trace = trace.select(int(index))
        if not trace.held:
            return np.interp(pair.times, trace.time, trace.values, right=np.nan)
        period = rates.of(self._recorded[name]).period or np.inf
        is_reached = pair.times < trace.time[-1] + (period - 0.5) * rates.step
        return np.where(is_reached, trace.held_at(pair.times), np.nan)
