"""Velocity from a trained network, one ping at a time."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from math import isclose
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from ..block import Surroundings
from ..marine.dvl import DVL, BeamGeometry, BeamReader, describe_geometry
from ..maths import chosen
from ..ports import Port, Signal
from ..quantities import BodyVelocity
from ..streams import Stream
from .pings import complete_ping, pool_imu
from .weights_file import Weights, find_weights, variant_name

_IMU_PORTS = {"accel": Port(3, "m/s²"), "gyro": Port(3, "rad/s")}
_WITHOUT_FALLBACK, _WITH_FALLBACK = 109, 313
"""The lengths of a shipped VelocityNet's state. The fallback's part comes last, and a stored state may lack it."""


class State(NamedTuple):
    velocity: Signal
    memory: Signal


class Estimate(NamedTuple):
    velocity: BodyVelocity


def _agree(first: Signal, second: Signal) -> bool:
    return not np.any(np.abs(first - second) > 1e-6)


class LearnedEstimator(BeamReader):
    """Base of the blocks that run weights from `seablocks train`."""

    weights: str | Path
    """A shipped name (`snapir`, for a 2 m/s AUV, or `rov`), or a file from `seablocks train`."""

    @property
    @abstractmethod
    def uses_imu(self) -> bool: ...

    @cached_property
    def trained(self) -> Weights:
        return find_weights(self.weights, variant_name(type(self).__name__, self.uses_imu))

    @model_validator(mode="after")
    def _has_weights(self) -> Self:
        _ = self.trained
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return {"beams": Port(4, "m/s"), **(_IMU_PORTS if self.uses_imu else {})}

    def connect(self, surroundings: Surroundings) -> Self:
        training = self.trained.training
        expected = self._trained_geometry
        if surroundings.upstream("beams", DVL) is None and not {"tilt", "azimuths"} & self.model_fields_set:
            mounting = self.mounting if "mounting" in self.model_fields_set else expected.mounting
            actual = self.replace(tilt=expected.tilt, azimuths=expected.azimuths, mounting=mounting)
            surroundings.note(f"no DVL feeds it, so it trusts the beams to have {describe_geometry(actual)}")
        else:
            actual = super().connect(surroundings)
        if len(actual.azimuths) != 4 or not self._can_take(actual.directions):
            raise self._mismatch(describe_geometry(expected), f"the beams have {describe_geometry(actual)}")
        self._check_rates(surroundings)
        surroundings.note("its weights know speeds from {:.2f} to {:.2f} m/s".format(*training.speed_range))
        return actual

    @cached_property
    def _trained_geometry(self) -> BeamGeometry:
        training = self.trained.training
        return BeamGeometry(tilt=training.tilt, azimuths=training.azimuths, mounting=training.mounting)

    def _can_take(self, directions: Signal) -> bool:
        return _agree(directions, self._trained_geometry.directions)

    def _check_rates(self, surroundings: Surroundings) -> None:
        training = self.trained.training
        fed = surroundings.period("beams")
        if fed is None and self.period is None:
            raise ValueError(f"its beams come at uneven times. Give it the period of its weights, {training.period:g}")
        # A period of its own resamples a log, but cannot make up for a DVL that pings at another rate.
        from_dvl = surroundings.upstream("beams", DVL) is not None
        for period in (self.period, fed if from_dvl or self.period is None else None):
            if period and not isclose(period, training.period, rel_tol=1e-6):
                raise self._mismatch(f"a ping every {training.period:g} s", f"it gets one every {period:g} s")
        for port in _IMU_PORTS if self.uses_imu else ():
            span, period = training.imu_seconds / self.trained.imu_bins, surroundings.period(port)
            if period is None:
                raise ValueError(f"its {port} comes at uneven times. Put a ZeroOrderHold with a period before it")
            if not isclose(span / period, round(span / period), rel_tol=1e-6):
                raise self._mismatch(f"IMU samples that fill spans of {span:g} s", f"{port} comes every {period:g} s")

    def _mismatch(self, trained_for: str, actual: str) -> ValueError:
        return ValueError(
            f"the weights '{self.weights}' were trained for {trained_for}, but {actual}. To retrain, copy the recipe "
            f"{self.trained.training.recipe}, change it to match, run `seablocks train` on it and give the new file "
            "as `weights`"
        )

    def initial_state(self) -> State:
        return State(np.zeros(3), np.zeros(self.trained.memory_size))

    def update(self, x: State, beams: Signal, accel: Stream | None = None, gyro: Stream | None = None) -> State:
        graph, training = self.trained
        imu = np.zeros(0)
        if accel is not None and gyro is not None:
            imu = np.hstack([self._pooled(accel), self._pooled(gyro)])
        beams, usable = complete_ping(beams, self.directions)
        if not _agree(self.directions, known := self._trained_geometry.directions):
            beams = known @ np.linalg.pinv(self.directions) @ beams
        after = State(*graph(beams, usable, imu, x.memory))
        return after if training.coasts else chosen(usable, after, x)

    def _pooled(self, stream: Stream) -> Signal:
        assert stream.period is not None
        samples = stream.window(round(self.trained.training.imu_seconds / stream.period))
        return pool_imu(samples, self.trained.imu_bins)

    def output(self, x: State, beams: Signal, accel: Stream | None = None, gyro: Stream | None = None) -> Estimate:
        return Estimate(self.update(x, beams, accel, gyro).velocity)


class PublishedEstimator(LearnedEstimator):
    version: Literal[1, 2]
    """Version 1 takes `accel` and `gyro` too; version 2 takes only `beams`."""

    @property
    def uses_imu(self) -> bool:
        return self.version == 1


class BeamsNet(PublishedEstimator):
    """Velocity from convolutions over the last pings and IMU samples. With fewer than three beams it holds."""


class SNMNN(PublishedEstimator):
    """Velocity from a spectrally normalised memory neuron network. With fewer than three beams it holds."""


class VelocityNet(LearnedEstimator):
    """Velocity from a running mean that an LSTM steers, with a fallback for motions unlike its training data.

    The DVL may be turned about the vertical, by its `mounting`. With fewer than three beams it coasts.
    """

    imu: bool = True
    """Whether it takes `accel` and `gyro` too."""

    @property
    def uses_imu(self) -> bool:
        return self.imu

    def given_state(self, values: Signal, size: int) -> Signal:
        """A fallback with no memory is shown one ping of the state's velocity, or it would coast from rest."""
        if (len(values), size) != (_WITHOUT_FALLBACK, _WITH_FALLBACK):
            return values
        values = np.array(values, dtype=float)
        state = np.pad(values, (0, size - len(values)))
        if values.any():
            beams, no_imu = self._trained_geometry.directions @ values[:3], np.full(6 * self.trained.imu_bins, np.nan)
            state[3:] = self.trained.graph(beams, 1.0, no_imu, state[3:])[1]
        return np.hstack([values, state[len(values) :]])

    def _can_take(self, directions: Signal) -> bool:
        """It sees only the least-squares velocity, so any beams will do that give it the same noise."""
        known = self._trained_geometry.directions
        return _agree(directions.T @ directions, known.T @ known)
