"""How large an error the solver `auto` allows in each state, and how a step measures against that."""

from itertools import groupby
from typing import Any

import numpy as np

from ..ir.control import Array, Scalar, Subroutine, Table, each, when
from ..ir.derivatives import rounding_errors
from ..ir.functions import Function
from ..ir.nodes import Node, symbol
from ..model.memory import STAGE
from .flow import SHARE_OF_PEAK, Flow

_FEWEST_IN_FIELD, _SHARE_OF_FIELD = 50, 1e-3
"""A long vector is a field, such as a rod's temperatures. The peak of each element counts as at least this share of the
greatest, or the solver would follow a front all the way down its vanishing tail."""
_NOISE_MARGIN = 8
_MOST_NOISE = 1e6
"""In peaks a tick, or in what it was at the tick. Next to a pole rounding errors grow without bound, and they must not
excuse a step across it."""
_DEAD_BAND = 1e-4
"""As a share of what the states' errors make of a kink's margin."""


class Accuracy:
    def __init__(self, flow: Flow) -> None:
        self.flow, hybrid = flow, flow.hybrid
        states = [hybrid.system.state[index] for index in hybrid.moving]
        self.holds_nan = Table([hybrid.owners[state].block.holds_nan for state in states])
        self._fields, start = [], 0
        for _, members in groupby(states, hybrid.vectors.get):
            size = len(list(members))
            self._fields += [(start, start + size)] * (size >= _FEWEST_IN_FIELD)
            start += size
        self.ratio, self.worst = Scalar(), Scalar()
        """The greatest error of the step over what is allowed, and where that is."""
        self.weights = flow.keep("weights", flow.count, 1e200)
        """For the screen of the next RK4 steps."""
        self.is_noisy = flow.keep("noisy", dtype=bool)
        """Whether rounding matters to any state, or errors to any kink. Those are then measured anew for each step."""
        self.measure_noise = Subroutine(self._measure_noise, is_deferred=True)

    def note(self, index: Any, ratio: Any) -> None:
        is_worse = ~(ratio <= self.ratio.value) & ~np.isnan(self.ratio.value)
        self.worst.value = np.where(is_worse, index, self.worst.value)
        self.ratio.value = np.where(is_worse, ratio, self.ratio.value)

    def _noise_seconds(self, i: Any, seconds: Any) -> Any:
        """For how long noise in a slope adds up, before the step ends or the state's own damping takes it away."""
        return seconds / (1 + seconds * self.flow.damping[i])

    def measure_step(self) -> None:
        flow, seconds = self.flow, self.flow.step.value * self.flow.time.step
        self.ratio.value = 0.0
        for i in each(flow.count):
            error = abs(flow.error[i]) + 0.0 * flow.x_new[i]
            if self.holds_nan.values.any():
                error = np.where(np.isnan(flow.x_new[i]) & (self.holds_nan[i] != 0), 0.0, error)
            self.note(i, error / flow.allowed_error(i, flow.x[i], flow.x_new[i], self._noise_seconds(i, seconds)))

    def raise_peaks(self) -> None:
        flow, greatest, furthest = self.flow, Scalar(), Scalar()
        for i in each(flow.count):
            flow.note_value(i, flow.x[i])
        for start, stop in self._fields:
            greatest.value = furthest.value = 0.0
            for i in each(start, stop):
                greatest.value = np.maximum(greatest.value, flow.peak[i])
                furthest.value = np.maximum(furthest.value, flow.travel[i])
            for i in each(start, stop):
                flow.peak[i] = np.maximum(flow.peak[i], _SHARE_OF_FIELD * greatest.value)
                flow.travel[i] = np.maximum(flow.travel[i], _SHARE_OF_FIELD**2 * furthest.value)

    def set_weights(self) -> None:
        flow, seconds = self.flow, self.flow.time.step
        for i in each(flow.count):
            self.weights[i] = seconds / 6 / flow.allowed_error(i, flow.x[i], flow.x[i], self._noise_seconds(i, seconds))

    def _measure_noise(self) -> None:
        """A state that is zero but for rounding has no size to be accurate to. Nor has one that it drives."""
        flow, hybrid = self.flow, self.flow.hybrid
        states = [hybrid.system.state[index] for index in hybrid.moving]
        jitters, jitter = [symbol() for _ in states], Array(flow.count)
        values = flow.handover.closed(hybrid.derivative)[: flow.count]
        values += flow.handover.closed(hybrid.guards)[-len(flow.delayed) :] if hybrid.delayed else []
        bounds = rounding_errors(values, dict(zip(states, jitters, strict=True)) | {STAGE: 0.0})
        function, seconds = Function([*hybrid.parameters, *jitters], bounds), flow.step.value * flow.time.step

        def bound() -> None:
            found = _NOISE_MARGIN * flow.call(function, flow.at.value, flow.point, more=jitter)
            flow.noise.assign(np.where(np.isfinite(found), found, 0.0))

        find_bounds, most = Subroutine(bound), Array(flow.controlled)
        jitter.clear()
        flow.at.value = 0.0
        flow.take_handed_over(flow.point)
        find_bounds()
        for i in each(flow.controlled):
            most[i] = _MOST_NOISE * np.maximum(flow.noise[i], flow.peak[i] / flow.time.step)
        flow.at.value = flow.stage.value
        flow.point.assign(flow.x)
        for _ in each(2, most_unrolled=0):
            find_bounds()
            for i in each(flow.controlled):
                flow.noise[i] = np.minimum(flow.noise[i], most[i])
            for i in each(flow.count):
                own = flow.noise[i] * self._noise_seconds(i, seconds)
                jitter[i] = np.where(own > flow.time.tolerance * flow.peak[i], np.minimum(own, flow.peak[i]), 0.0)
        self.is_noisy.value = False
        for i in each(flow.controlled):
            span = np.where(i < flow.count, self._noise_seconds(i, flow.time.step), 1.0)
            self.is_noisy.value |= flow.noise[i] * span > SHARE_OF_PEAK * flow.time.tolerance * flow.travel[i]
        with when(~self.is_noisy.value):
            flow.noise.clear()
        if flow.kinks:
            self._measure_dead_bands(states)

    def _measure_dead_bands(self, states: list[Node]) -> None:
        """A stiff state that has died away changes its sign at every step, by less than its error."""
        flow, errors, allowed = self.flow, [symbol() for _ in states], Array(len(states))
        guards = flow.handover.closed(flow.hybrid.guards)
        margins = [guards[j] for j in flow.kinks]
        bounds = rounding_errors(margins, dict(zip(states, errors, strict=True)))
        for i in each(flow.count):
            allowed[i] = flow.allowed_error(i, flow.x[i], flow.x[i], 0.0)
        function = Function([*flow.hybrid.parameters, *errors], margins + bounds)
        margin, bound = flow.call(function, flow.stage.value, flow.x, more=allowed).reshape(2, -1)
        is_lost = (abs(margin) < bound) & np.isfinite(bound)
        flow.dead_bands.assign(np.where(is_lost, _DEAD_BAND * bound, 0.0))
        self.is_noisy.value |= np.any(is_lost)
