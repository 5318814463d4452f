"""The adaptive fuzzy controller."""

from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from ...common.suggest import suggestion
from ..general.controller import Memory
from ..ports import Signal
from .base import AdaptivePID, Errors
from .fuzzy import centroid, fire, memberships, weighted_average

_Spread = Annotated[float, Field(ge=0, le=1)]
_FIVE_SETS = {"NB": -1.0, "NS": -0.5, "ZE": 0.0, "PS": 0.5, "PB": 1.0}
_SLOPE = [
    "PB PB PS PS ZE",
    "PB PS PS ZE NS",
    "PS PS ZE NS NS",
    "PS ZE NS NS NB",
    "ZE NS NS NB NB",
]
_RAMP = [
    "PB PB PB PB PB",
    "PS PS PS PS PS",
    "ZE ZE ZE ZE ZE",
    "NS NS NS NS NS",
    "NB NB NB NB NB",
]
_BOWL = [
    "PB PB PS PB PB",
    "PB ZE ZE ZE PB",
    "PS ZE NS ZE PS",
    "PB ZE ZE ZE PB",
    "PB PB PS PB PB",
]


class AFC(AdaptivePID):
    """out = clip(Kp e + integral(Ki e) + Kd de), elementwise, with each gain set by Mamdani rules on e and de.

    Kp = kp (1 + kp_spread y), where y is what the rules conclude, and likewise Ki and Kd. By default Kp rises
    where e and de are negative and falls where they are positive, Ki falls a little as e rises, and Kd rises where
    either is large.
    """

    kp_spread: _Spread = 0.3
    """How far Kp may move from `kp`, as a share of it."""
    ki_spread: _Spread = 0.004
    """How far Ki may move from `ki`, as a share of it."""
    kd_spread: _Spread = 0.5
    """How far Kd may move from `kd`, as a share of it."""
    reference_scaling: NonNegativeFloat = 0.0
    """`error_range` and `rate_range` are multiplied by 1 + reference_scaling |setpoint|."""
    error_sets: dict[str, float] = _FIVE_SETS
    """The name and peak of each triangular set of e / error_range, in rising order. Each reaches the next peak."""
    rate_sets: dict[str, float] = _FIVE_SETS
    """The sets of de / rate_range."""
    gain_sets: dict[str, float] = _FIVE_SETS
    """The sets of y."""
    kp_rules: list[str] = _SLOPE
    """A line for each set of e, which names a gain set for each set of de."""
    ki_rules: list[str] = _RAMP
    """The same for Ki."""
    kd_rules: list[str] = _BOWL
    """The same for Kd."""
    inference: Literal["average", "centroid"] = "average"
    """`average` weights the conclusions' peaks by the rules' strengths; `centroid` is max-min with a true centroid."""

    @model_validator(mode="after")
    def _rules_fit_the_sets(self) -> Self:
        for name in ("error_sets", "rate_sets", "gain_sets"):
            peaks = getattr(self, name).values()
            if len(peaks) < 2 or any(low >= high for low, high in pairwise(peaks)):
                raise ValueError(f"{name} must be two or more sets, with their peaks in rising order")
        rows, columns = len(self.error_sets), len(self.rate_sets)
        for name in ("kp_rules", "ki_rules", "kd_rules"):
            table = [line.split() for line in getattr(self, name)]
            if [len(row) for row in table] != [columns] * rows:
                raise ValueError(f"{name} must have {rows} lines (error_sets) of {columns} names (rate_sets)")
            for unknown in (word for row in table for word in row if word not in self.gain_sets):
                raise ValueError(f"{name}: '{unknown}' is not in gain_sets. {suggestion(unknown, self.gain_sets)}")
        return self

    def factors(self, error: Signal, rate: Signal) -> list[Signal]:
        """Kp / kp, Ki / ki and Kd / kd."""
        rows = memberships(error / self.error_range, self.error_sets)
        columns = memberships(rate / self.rate_range, self.rate_sets)
        conclude = centroid if self.inference == "centroid" else weighted_average
        tables = (self.kp_spread, self.kp_rules), (self.ki_spread, self.ki_rules), (self.kd_spread, self.kd_rules)
        return [1 + spread * conclude(fire(rules, rows, columns), self.gain_sets) for spread, rules in tables]

    def demand(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> tuple[Errors, Signal, Signal]:
        """What it sees, its output before the limits, and the integral's growth."""
        seen, scale = self.observe(x, setpoint, measurement, dt), 1 + self.reference_scaling * np.abs(setpoint)
        return seen, *self.law(seen, self.factors(seen.error / scale, seen.rate / scale), dt)

    def feedback(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Signal:
        return self.demand(x, setpoint, measurement, dt)[1]

    def following(self, x: Memory, setpoint: Signal, measurement: Signal, dt: float) -> Memory:
        return self.memory_after(x, *self.demand(x, setpoint, measurement, dt))
