"""A run against a more accurate one. Under a named solver, a step can be too long without anything blowing up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..model.settings import TIGHTEST_TOLERANCE
from ..results import Result
from ..results.errors import SimulationError
from ..running.loaded import LoadedDiagram

TOLERANCE = 1e-3
"""Of a signal's size."""
_ROUNDING = 1e-12
_MOST_SHOWN = 20


class Difference(NamedTuple):
    absolute: float
    """The largest, which is infinite where only one of the runs has a number."""
    relative: float
    """That, as a fraction of the largest magnitude that the signal reaches."""
    time: float


@dataclass
class StepCheck:
    step: float
    solver: str
    differences: dict[str, Difference]
    """For each recorded signal and, as `report.name`, each reported value; the largest first."""
    remark: str = ""
    """Why the runs cannot be compared to the end, if so."""

    @property
    def passed(self) -> bool:
        return not self.remark and all(each.relative <= TOLERANCE for each in self.differences.values())

    def __str__(self) -> str:
        shown = list(self.differences.items())[:_MOST_SHOWN]
        width = max((len(name) for name, _ in shown), default=0)
        is_auto = self.solver == "auto"
        lines = [f"With {'a tighter tolerance' if is_auto else 'the solver auto'}, the largest changes are:"]
        setting, fix = ("tolerance", "a smaller time.tolerance") if is_auto else ("step", "--set time.solver=auto")
        lines += [
            f"{name:<{width}}  {each.absolute:8.2g}  ({each.relative:.2g} of its size, at t = {each.time:g} s)"
            for name, each in shown
        ]
        verdict = (
            f"The {setting} is fine: nothing changes by more than {TOLERANCE:.1%} of its size."
            if self.passed
            else f"The results depend on the {setting}. Try {fix}."
        )
        return "\n".join([*lines, f"{self.remark} {verdict}".lstrip()])


def _difference(coarse: Any, fine: Any, times: Any, size: float = 0.0) -> Difference:
    count = min(len(coarse), len(fine))
    coarse, fine = (np.reshape(values[:count], (count, -1)) for values in (coarse, fine))
    with np.errstate(all="ignore"):
        agree = (coarse == fine) | (np.isnan(coarse) & np.isnan(fine))
        gaps = np.where(agree, 0.0, np.nan_to_num(np.abs(coarse - fine), nan=np.inf, posinf=np.inf)).max(axis=1)
    size = np.abs(fine[np.isfinite(fine)]).max(initial=size)
    gap = float(gaps.max())
    return Difference(gap, gap / max(float(size), _ROUNDING / TOLERANCE), float(times[gaps.argmax()]))


def check_step(diagram: LoadedDiagram, coarse: Result, parameters: Mapping[str, Any] | None = None) -> StepCheck:
    origin, remark = coarse.provenance, ""
    model = diagram.planner.plan(diagram.overrides(parameters)).model
    tighter = max(model.time.tolerance / 100, TIGHTEST_TOLERANCE)
    accurate = {"time.tolerance": tighter} if model.time.solver == "auto" else {"time.solver": "auto"}
    try:
        fine = diagram.run({**(parameters or {}), **accurate}, seed=origin.seed, run=origin.run, record=list(coarse))
    except SimulationError as error:
        fine, remark = error.result, f"More accurately, {error.cause}."
    if not remark and fine.end_time != coarse.end_time:
        remark = f"More accurately, the run ends at {fine.end_time:g} s and not at {coarse.end_time:g} s."
    pairs = {name: (trace, fine[name]) for name, trace in coarse.items() if len(trace.time) and len(fine[name].time)}
    differences = {name: _difference(a.values, b.values, a.time) for name, (a, b) in pairs.items()}
    # A reported value may have decayed to nearly nothing, so it is measured against its signal's size, if recorded.
    sizes = {model.record[name][:2]: np.abs(np.nan_to_num(b.values)).max() for name, (_, b) in pairs.items()}
    for name, value in coarse.report.items():
        size = sizes.get(model.report[name][:2], 0.0)
        differences[f"report.{name}"] = _difference([value], [fine.report[name]], [coarse.end_time], size)
    return StepCheck(
        origin.step, model.time.solver, dict(sorted(differences.items(), key=lambda pair: -pair[1].relative)), remark
    )
