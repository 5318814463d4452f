"""Scores of an estimate against the truth, over all samples so far."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..block import Discrete
from ..ports import Signal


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


class _Metric(Discrete, ABC):
    pooled: bool = True
    """Pool all components into one score, about one common mean. Otherwise, a score for each."""

    @abstractmethod
    def score(self, error: Moments, truth: Moments) -> Signal: ...

    def error(self, estimate: Signal, truth: Signal) -> Signal:
        return estimate - truth

    def initial_output(self) -> Signal:
        return np.nan

    def initial_state(self) -> tuple[Moments, Moments]:
        return Moments(0.0, 0.0, 0.0), Moments(0.0, 0.0, 0.0)

    def update(self, x: tuple[Moments, Moments], estimate: Signal, truth: Signal) -> tuple[Moments, Moments]:
        error = self.error(estimate, truth)
        present = ~np.isnan(error)
        return x[0].including(error, present), x[1].including(truth, present)

    def output(self, x: tuple[Moments, Moments], estimate: Signal, truth: Signal) -> Signal:
        return self.score(*(part.pooled() if self.pooled else part for part in self.update(x, estimate, truth)))


class RMSE(_Metric):
    """out = sqrt(mean((estimate - truth)^2)) so far, at the rate of `estimate`. NaN samples are left out."""

    def score(self, error: Moments, truth: Moments) -> Signal:
        return np.sqrt(error.mean_square)


class MAE(_Metric):
    """out = mean(|estimate - truth|) so far, at the rate of `estimate`. NaN samples are left out."""

    def error(self, estimate: Signal, truth: Signal) -> Signal:
        return np.abs(estimate - truth)

    def score(self, error: Moments, truth: Moments) -> Signal:
        return np.where(error.count > 0, error.mean, np.nan)


class R2(_Metric):
    """out = 1 - mean((estimate - truth)^2) / var(truth) so far. NaN samples are left out."""

    def score(self, error: Moments, truth: Moments) -> Signal:
        return 1 - error.mean_square * truth.count / truth.spread


class VAF(_Metric):
    """out = 100 (1 - var(estimate - truth) / var(truth)) so far, in percent. NaN samples are left out."""

    def score(self, error: Moments, truth: Moments) -> Signal:
        return 100 * (1 - error.spread / truth.spread)
