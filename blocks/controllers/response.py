"""Scores of a response, over all samples so far."""

from typing import Annotated, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from ..block import Discrete
from ..marine.route import Route
from ..parameters import Vector
from ..ports import Port, Signal
from ..quantities import Metres, Position, Seconds


class _Score(Discrete):
    holds_nan: ClassVar[bool] = True

    def initial_output(self) -> Signal:
        return np.nan


class Milestones(NamedTuple):
    tenth_at: Signal = np.nan
    nine_tenths_at: Signal = np.nan
    settled_at: Signal = np.nan
    peak: Signal = 0.0


class StepScores(NamedTuple):
    rise_time: Seconds
    settling_time: Seconds
    overshoot: Annotated[Signal, Port(unit="%")]


class StepResponse(_Score):
    """rise_time from 10% to 90%, settling_time into the band, and overshoot, of a response to a step.

    A time is NaN until the response has got there. A sample that is NaN is left out.
    """

    at: Vector = 0.0
    """Time of the step, from which the settling time counts."""
    before: Vector = 0.0
    """Where the response starts."""
    after: Vector = 1.0
    """Where it should end."""
    band: float = Field(0.02, gt=0, lt=1)
    """How near it must stay to count as settled, as a share of the step."""

    @model_validator(mode="after")
    def _is_a_step(self) -> Self:
        if np.any(self.before == self.after):
            raise ValueError("before and after must differ, in every component")
        return self

    def initial_state(self) -> Milestones:
        return Milestones()

    def update(self, x: Milestones, t: Signal, u: Signal) -> Milestones:
        share = np.where(t >= self.at, (u - self.before) / (self.after - self.before), np.nan)

        def first(known: Signal, has_happened: Signal) -> Signal:
            return np.where(np.isnan(known) & has_happened, t, known)

        miss = np.abs(share - 1)
        return Milestones(
            first(x.tenth_at, share >= 0.1),
            first(x.nine_tenths_at, share >= 0.9),
            np.where(miss > self.band, np.nan, first(x.settled_at, miss <= self.band)),
            np.where(share > x.peak, share, x.peak),
        )

    def output(self, x: Milestones, t: Signal, u: Signal) -> StepScores:
        now = self.update(x, t, u)
        overshoot = 100 * np.maximum(now.peak - 1, 0.0)
        return StepScores(now.nine_tenths_at - now.tenth_at, now.settled_at - self.at, overshoot)


class Fluctuation(_Score):
    """out = the highest input less the lowest, from t = `since` on. It is NaN until then."""

    since: Vector = 0.0
    """When the steady state begins."""

    def initial_state(self) -> tuple[Signal, Signal]:
        return np.nan, np.nan

    def update(self, x: tuple[Signal, Signal], t: Signal, u: Signal) -> tuple[Signal, Signal]:
        (lowest, highest), value = x, np.where(t >= self.since, u, np.nan)
        return np.fmin(lowest, value), np.fmax(highest, value)

    def output(self, x: tuple[Signal, Signal], t: Signal, u: Signal) -> Signal:
        lowest, highest = self.update(x, t, u)
        return highest - lowest


class Work(NamedTuple):
    count: Signal = 0.0
    squares: Signal = 0.0
    change_squares: Signal = 0.0
    last: Signal = 0.0


class Effort(NamedTuple):
    rms: Signal
    activity: Signal


class ControlEffort(_Score):
    """rms = sqrt(mean(|in|^2)) and activity = sqrt(mean(|d in / dt|^2)), where |in| is the vector's length."""

    def initial_state(self) -> Work:
        return Work()

    def update(self, x: Work, u: Signal) -> Work:
        change = np.where(x.count > 0, np.sum((u - x.last) ** 2), 0.0)
        return Work(x.count + 1, x.squares + np.sum(u**2), x.change_squares + change, u)

    def output(self, x: Work, dt: float, u: Signal) -> Effort:
        now = self.update(x, u)
        return Effort(np.sqrt(now.squares / now.count), np.sqrt(now.change_squares / np.maximum(x.count, 1.0)) / dt)


class Record(NamedTuple):
    count: Signal = 0.0
    squares: Signal = 0.0
    largest: Signal = 0.0
    reached: Signal = 0.0


class PathScores(NamedTuple):
    distance: Metres
    rms: Metres
    largest: Metres
    progress: Signal


class PathError(Route, _Score):
    """distance = how far `position` is from the nearest point of the path, with its rms and largest value so far.

    `progress` is the share of the waypoints after the start that have been reached, in order. NaN samples are left out.
    """

    radius: PositiveFloat = 0.5
    """How near a waypoint counts as reaching it, in m."""

    def _distance(self, position: Signal) -> Signal:
        offsets = position - self.waypoints[:-1]
        shares = np.clip(np.sum(offsets * self.legs, axis=1) * self.lengths**-2, 0.0, 1.0)
        return np.sqrt(np.min(np.sum((offsets - shares[:, None] * self.legs) ** 2, axis=1)))

    def initial_state(self) -> Record:
        return Record()

    def update(self, x: Record, position: Position) -> Record:
        distance = self._distance(position)
        known = np.nan_to_num(distance)
        arrives = np.where(self.is_near(position, x.reached + 1, self.radius), 1.0, 0.0)
        return Record(
            x.count + np.where(np.isnan(distance), 0.0, 1.0),
            x.squares + known**2,
            np.maximum(x.largest, known),
            np.minimum(x.reached + arrives, len(self.legs)),
        )

    def output(self, x: Record, position: Position) -> PathScores:
        now = self.update(x, position)
        rms = np.sqrt(now.squares / now.count)
        return PathScores(self._distance(position), rms, now.largest, now.reached / len(self.legs))
