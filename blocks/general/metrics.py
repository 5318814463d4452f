"""Scores of an estimate against the truth, over all samples so far."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..block import Discrete
from ..ports import Port, Signal


class Moments(NamedTuple):
    """A running count, mean and sum of squared deviations, kept by Welford's method so that no digits cancel."""

    count: Signal
    mean: Signal
    spread: Signal

    def including(self, value: Signal, present: Signal) -> "Moments":
        count = self.count + present
        deviation = np.where(present, value - self.mean, 0.0)
        shift = deviation / np.maximum(count, 1.0)
        return Moments(count, self.mean + shift, self.spread + deviation * (deviation - shift))

    def pooled(self) -> "Moments":
        count = np.sum(self.count)
        mean = np.sum(self.count * self.mean) / count
        return Moments(count, mean, np.sum(self.spread + self.count * (self.mean - mean) ** 2))

    @property
    def mean_square(self) -> Signal:
        return self.spread / self.count + self.mean**2


class Metric(Discrete, ABC):
    pooled: bool = True
    """Pool all components into one score, about one common mean. Otherwise, a score for each."""
    count_missing: bool = False
    """Add the output `missing`: how many numbers have been left out as NaN."""

    def output_ports(self) -> Mapping[str, Port]:
        return {"out": Port(), "missing": Port(optional=True)} if self.count_missing else {"out": Port()}

    @abstractmethod
    def score(self, error: Moments, truth: Moments) -> Signal: ...

    def error(self, estimate: Signal, truth: Signal) -> Signal:
        return estimate - truth

    def initial_output(self) -> Signal:
        return np.nan

    def initial_state(self) -> tuple[Any, ...]:
        """The moments of the error and of the truth, then any count of the missing."""
        return Moments(0.0, 0.0, 0.0), Moments(0.0, 0.0, 0.0), *[0.0] * self.count_missing

    def update(self, x: tuple[Any, ...], estimate: Signal, truth: Signal) -> tuple[Any, ...]:
        error = self.error(estimate, truth)
        present = ~np.isnan(error)
        missing = [count + np.sum(np.where(present, 0.0, 1.0)) for count in x[2:]]
        return x[0].including(error, present), x[1].including(truth, present), *missing

    def output(self, x: tuple[Any, ...], estimate: Signal, truth: Signal) -> dict[str, Signal]:
        after = self.update(x, estimate, truth)
        score = self.score(*(part.pooled() if self.pooled else part for part in after[:2]))
        return dict(zip(self.output_ports(), (score, *after[2:]), strict=True))


class RMSE(Metric):
    """out = sqrt(mean((estimate - truth)^2)) so far, at the rate of `estimate`. NaN samples are left out."""

    def score(self, error: Moments, truth: Moments) -> Signal:
        return np.sqrt(error.mean_square)


class MAE(Metric):
    """out = mean(|estimate - truth|) so far, at the rate of `estimate`. NaN samples are left out."""

    def error(self, estimate: Signal, truth: Signal) -> Signal:
        return np.abs(estimate - truth)

    def score(self, error: Moments, truth: Moments) -> Signal:
        return np.where(error.count > 0, error.mean, np.nan)


class R2(Metric):
    """out = 1 - mean((estimate - truth)^2) / var(truth) so far. NaN samples are left out."""

    def score(self, error: Moments, truth: Moments) -> Signal:
        return 1 - error.mean_square * truth.count / truth.spread


class VAF(Metric):
    """out = 100 (1 - var(estimate - truth) / var(truth)) so far, in percent. NaN samples are left out."""

    def score(self, error: Moments, truth: Moments) -> Signal:
        return 100 * (1 - error.spread / truth.spread)
