"""A PID whose gains a small network tunes as it runs."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from ..general.controller import Memory
from ..ports import Signal
from .base import AdaptivePID, Errors


class State(NamedTuple):
    memory: Memory
    hidden: Any  # a row of weights for each hidden unit: on e, de and 1
    outer: Any  # a row of weights for each gain: on the hidden units and 1


def _layer(weights: Any, inputs: list[Signal]) -> list[Signal]:
    return [np.tanh(sum(weight * value for weight, value in zip(row, inputs, strict=True))) for row in weights]


class NNPID(AdaptivePID):
    """out = clip(Kp e + integral(Ki e) + Kd de), where Kp = kp (1 + spread y) and so on, and y = network(e, de).

    Each component has a network of its own, with one hidden layer and tanh throughout. It starts at y = 0, and after
    each sample steps down the gradient of e^2 / 2, taking it that more output raises the measurement.
    """

    spread: float = Field(0.5, ge=0, le=1)
    """How far each gain may move from its middle, as a share of it."""
    units: int = Field(5, ge=1, le=32)
    """Size of the hidden layer."""
    learning_rate: NonNegativeFloat = 1.0
    """Per second, with e and de in units of their ranges."""
    forgetting_time: PositiveFloat = 30.0
    """Seconds over which the weights return to where they began. Noise alone would drive the gains to their limits."""

    def initial_state(self) -> State:
        # The hidden units start out facing evenly around the plane of e and de.
        angles = np.pi * np.arange(self.units) / self.units
        hidden = tuple((np.cos(angle), np.sin(angle), 0.0) for angle in angles)
        return State(super().initial_state(), hidden, ((0.0,) * (self.units + 1),) * 3)

    def memory_in(self, x: State) -> Memory:
        return x.memory

    def with_memory(self, x: State, **changes: Any) -> State:
        return x._replace(memory=x.memory._replace(**changes))

    def _forward(self, x: State, seen: Errors) -> tuple[list[Signal], list[Signal], list[Signal]]:
        inputs = [np.clip(seen.error / self.error_range, -1, 1), np.clip(seen.rate / self.rate_range, -1, 1), 1.0]
        hidden = [*_layer(x.hidden, inputs), 1.0]
        return inputs, hidden, _layer(x.outer, hidden)

    def _demand(self, x: State, seen: Errors, dt: float) -> tuple[Signal, Signal]:
        return self.law(seen, [1 + self.spread * y for y in self._forward(x, seen)[2]], dt)

    def feedback(self, x: State, setpoint: Signal, measurement: Signal, dt: float) -> Signal:
        return self._demand(x, self.observe(x.memory, setpoint, measurement, dt), dt)[0]

    def following(self, x: State, setpoint: Signal, measurement: Signal, dt: float) -> State:
        seen = self.observe(x.memory, setpoint, measurement, dt)
        wanted, growth = self._demand(x, seen, dt)
        inputs, hidden, outputs = self._forward(x, seen)
        error, rate, _ = inputs
        # Each gain multiplies e, e or de. None of them has any effect while the output is clipped.
        blame = np.where(wanted == self.limit(wanted), error, 0.0)
        outer = [blame * term * (1 - y**2) for term, y in zip((error, error, rate), outputs, strict=True)]
        inner = [
            (1 - hidden[unit] ** 2) * sum(row[unit] * delta for row, delta in zip(x.outer, outer, strict=True))
            for unit in range(self.units)
        ]
        start, kept = self.initial_state(), np.exp(-dt / self.forgetting_time)

        def stepped(weights: Any, origins: Any, deltas: list[Signal], values: list[Signal]) -> Any:
            return tuple(
                tuple(
                    origin + kept * (weight - origin) + self.learning_rate * dt * delta * value
                    for weight, origin, value in zip(row, origin_row, values, strict=True)
                )
                for row, origin_row, delta in zip(weights, origins, deltas, strict=True)
            )

        return State(
            self.memory_after(x.memory, seen, wanted, growth),
            stepped(x.hidden, start.hidden, inner, inputs),
            stepped(x.outer, start.outer, outer, hidden),
        )
