"""The extended Kalman filter."""

from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from ...common.suggest import suggestion
from ..block import Discrete, Surroundings
from ..formula import Formula
from ..formula_terms import FormulaError
from ..maths import jacobian, linear, wrap_angle
from ..parameters import EntryError
from ..ports import Port, Signal
from ..streams import Stream
from .arithmetic import check_use, check_variable_names
from .kalman_filter import corrected
from .ode import ODE
from .weights import check_weight, square

Shapes = Mapping[str, tuple[int, ...]]
MOST_STATES = 100
_OWN_OUTPUTS = ("std", "covariance")


class ExtendedKalmanFilter(Discrete):
    """The best estimate of the states of a model that is written as formulas, as for an `ODE`.

    ```yaml
    ekf:
      type: ExtendedKalmanFilter
      period: 0.01
      inputs: [acceleration]
      equations: {position': velocity, velocity': acceleration}
      measurements: {gps: position, beacon: norm(position)}
      initial: {position: [10, 0], velocity: [0, 0]}
      Q: {velocity: 0.01}
      R: {gps: 4, beacon: 0.25}
    ```

    At each sample it takes in the measurements that have a new sample, less any component that is NaN, so each sensor
    may have its own rate. It then predicts by one RK4 step with the inputs held. The Jacobians are exact.

    Each state is an output. `covariance` is that of their errors, in the order of `equations`, and `std` is the root
    of its diagonal.
    """

    equations: dict[str, Formula]
    """`name': formula` makes a state and gives its rate of change, and `name: formula` defines a value for the other
    formulas."""
    measurements: dict[str, Formula] = Field(min_length=1)
    """An input port for each sensor, and the formula for what it should read."""
    R: dict[str, Formula]
    """For each measurement, the covariance of its noise: a matrix, its diagonal, or one number for all of that."""
    Q: dict[str, Formula] = Field(default_factory=dict)
    """For each state, the spectral density of the noise in its rate of change, written like R. By default 0."""
    inputs: list[str] = Field(default_factory=list)
    """Names of the other input ports. Left without a period, it runs at the rate of the first."""
    initial: dict[str, Formula] = Field(default_factory=dict)
    """Each state's estimate before the first measurement, which also gives its size. By default a scalar 0."""
    initial_covariance: dict[str, Formula] = Field(default_factory=dict)
    """For each state, the covariance of that estimate's error, written like R. By default 1."""
    angles: list[str] = Field(default_factory=list)
    """The measurements whose difference from the prediction is wrapped to +-pi."""
    discrete: bool = False
    """`name'` is the state's value at the next sample, and Q the covariance that one sample adds."""

    @cached_property
    def _model(self) -> ODE:
        """It puts out every state and defined value."""
        names = [key.removesuffix("'") for key in self.equations]
        return ODE.model_construct(equations=self.equations, inputs=self.inputs, initial=self.initial, outputs=names)

    @cached_property
    def _shapes(self) -> Shapes:
        states = [key[:-1] for key in self.equations if key.endswith("'")]
        return dict(zip(states, map(np.shape, self._model.initial_state()), strict=True))

    @model_validator(mode="after")
    def _is_well_posed(self) -> Self:
        try:
            ODE.model_validate(dict(self._model))
        except ValidationError as error:
            raise error.errors()[0].get("ctx", {}).get("error", error) from None
        check_variable_names([*self.inputs, *self.measurements])
        if sum(map(prod, self._shapes.values())) > MOST_STATES:
            raise ValueError(f"it has more than the limit of {MOST_STATES} states, with each element counted")
        if taken := [name for name in _OWN_OUTPUTS if name in self._shapes]:
            raise ValueError(f"a state cannot be called {taken[0]}, as an output is; choose another name")
        for name in self.angles:
            if name not in self.measurements:
                raise EntryError(f"'{name}' is not a measurement. {suggestion(name, self.measurements)}", "angles")
        if missing := [name for name in self.measurements if name not in self.R]:
            raise EntryError(f"R lacks the noise of the measurement {missing[0]}", "R")
        for field in ("measurements", "R", "Q", "initial_covariance"):
            for name, formula in getattr(self, field).items():
                try:
                    self._check_entry(field, name, formula)
                except ValueError as error:
                    raise EntryError(f"in {field}, {error}", field, name) from None
        return self

    def _check_entry(self, field: str, name: str, formula: Formula) -> None:
        if field == "measurements":
            formula.check_names([*self._model.output_ports(), *self.inputs, "t"])
            return
        known, what = (self.measurements, "a measurement") if field == "R" else (self._shapes, "a state")
        if name not in known:
            raise FormulaError(f"'{name}' is not {what}. {suggestion(name, known)}")
        formula.check_names([])
        if not np.all(np.isfinite(value := formula())):
            raise FormulaError(f"{name} must be finite")
        size = len(np.atleast_1d(value)) if field == "R" else prod(self._shapes[name])
        check_weight(name, value, size, definite=field == "R")

    def connect(self, surroundings: Surroundings) -> Self:
        check_use(self.inputs, [*self.equations.values(), *self.measurements.values()], surroundings)
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return dict.fromkeys([*self.inputs, *self.measurements], Port())

    def main_input(self) -> str:
        return next(iter(self.input_ports()))

    def output_ports(self) -> Mapping[str, Port]:
        states = {name: Port(shape[0] if len(shape) == 1 else None) for name, shape in self._shapes.items()}
        return states | dict.fromkeys(_OWN_OUTPUTS, Port())

    def initial_state(self) -> tuple[Signal, Signal]:
        return _joined(self._model.initial_state()), _block_diagonal(self.initial_covariance, self._shapes, 1.0)

    def _split(self, mean: Signal) -> tuple[Signal, ...]:
        shapes = self._shapes.values()
        ends = accumulate(map(prod, shapes))
        return tuple(mean[end - prod(shape) : end].reshape(shape) for shape, end in zip(shapes, ends, strict=True))

    def _expected(self, mean: Signal, t: float, inputs: Mapping[str, Signal]) -> list[Signal]:
        values = {**self._model.output(self._split(mean), t, **inputs), **inputs, "t": t}
        return [formula(**values) for formula in self.measurements.values()]

    def _right_side(self, mean: Signal, t: float, inputs: Mapping[str, Signal]) -> Signal:
        sides = self._model.derivative(self._split(mean), t, **inputs)
        for (name, shape), side in zip(self._shapes.items(), sides, strict=True):
            if np.shape(side) not in (shape, ()):
                raise ValueError(f"{name}' has the shape {np.shape(side)}, but its entry under initial has {shape}")
        return _joined(tuple(map(np.broadcast_to, sides, self._shapes.values())))

    def _predicted(self, mean: Signal, t: float, dt: float, inputs: Mapping[str, Signal]) -> Signal:
        first = self._right_side(mean, t, inputs)
        if self.discrete:
            return first
        second = self._right_side(mean + dt / 2 * first, t + dt / 2, inputs)
        third = self._right_side(mean + dt / 2 * second, t + dt / 2, inputs)
        fourth = self._right_side(mean + dt * third, t + dt, inputs)
        return mean + dt / 6 * (first + 2 * (second + third) + fourth)

    def _corrected(self, x: tuple[Signal, Signal], t: float, ports: Mapping[str, Stream]) -> tuple[Signal, Signal]:
        inputs, shapes, innovations, usable = {name: ports[name].value for name in self.inputs}, {}, [], []
        for name, expected in zip(self.measurements, self._expected(x[0], t, inputs), strict=True):
            measured, size = np.ravel(ports[name].value), np.size(expected)
            if len(measured) != size:
                raise ValueError(f"its input {name} has {len(measured)} values, but the formula for it gives {size}")
            if np.shape(square(self.R[name](), size)) != (size, size):
                raise ValueError(f"R of {name} must be a number, a diagonal of {size}, or a {size} x {size} matrix")
            shapes[name], innovation = (size,), measured - np.ravel(expected)
            innovations.append(wrap_angle(innovation) if name in self.angles else innovation)
            usable.append(~np.isnan(measured) & ports[name].is_new)
        slopes, used = jacobian(lambda mean: _joined(self._expected(mean, t, inputs)), x[0]), np.hstack(usable)
        slopes = np.where(used[:, None], slopes, 0.0)  # a sensor that is silent may have no slope here
        return corrected(*x, slopes, _block_diagonal(self.R, shapes, 0.0), np.hstack(innovations), used)

    def output(self, x: tuple[Signal, Signal], t: float, **ports: Stream) -> Mapping[str, Signal]:
        mean, covariance = self._corrected(x, t, ports)
        states = dict(zip(self._shapes, self._split(mean), strict=True))
        return states | {"std": np.sqrt(np.diagonal(covariance)), "covariance": covariance}

    def update(self, x: tuple[Signal, Signal], t: float, dt: float, **ports: Stream) -> tuple[Signal, Signal]:
        (mean, covariance), inputs = self._corrected(x, t, ports), {name: ports[name].value for name in self.inputs}
        transition = jacobian(lambda start: self._predicted(start, t, dt, inputs), mean)
        noise = _block_diagonal(self.Q, self._shapes, 0.0)
        if not self.discrete:  # by the trapezoidal rule, half of a period's noise enters at each end
            noise = noise * (dt / 2)
            covariance = covariance + noise
        covariance = linear(linear(transition, covariance), transition.T) + noise
        return self._predicted(mean, t, dt, inputs), (covariance + covariance.T) / 2


def _joined(parts: tuple[Signal, ...] | list[Signal]) -> Signal:
    return np.hstack([np.ravel(part) for part in parts])


def _block_diagonal(entries: Mapping[str, Formula], shapes: Shapes, default: float) -> Signal:
    sizes = {name: prod(shape) for name, shape in shapes.items()}
    rows, total = [], sum(sizes.values())
    for (name, size), end in zip(sizes.items(), accumulate(sizes.values()), strict=True):
        block = square(entries[name]() if name in entries else default, size)
        rows.append(np.hstack([np.zeros((size, end - size)), block, np.zeros((size, total - end))]))
    return np.vstack(rows)
