"""Differential equations that are written in the diagram itself."""

import ast
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ...common.suggest import suggestion
from ..block import Block, Event, Surroundings
from ..formula import Formula, parse
from ..formula_terms import FormulaError
from ..ports import Port, Signal
from .arithmetic import check_use, check_variable_names

MOST_EVENTS = 1000


class Reset(BaseModel):
    """An event of an `ODE`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    when: Formula
    """It fires at the moment this turns true."""
    set: dict[str, Formula]
    """New values of states. Each formula sees the values from before."""


class ODE(Block):
    """dx/dt = f(x, inputs, t), written as formulas that may use the diagram's parameters.

    ```yaml
    pendulum:
      type: ODE
      inputs: [torque]
      equations:
        angle': rate
        rate': (torque - weight) / (mass * length^2)
        weight: mass * 9.81 * length * sin(angle)
      initial: {angle: 30 * deg}
    ```
    """

    equations: dict[str, Formula]
    """`name': formula` makes a state and gives its rate of change, and `name: formula` defines a value for the other
    formulas or for an output. They may come in any order, and a state or a value may be a vector."""
    inputs: list[str] = Field(default_factory=list)
    """Names of the input ports."""
    initial: dict[str, Formula] = Field(default_factory=dict)
    """Each state's value at t = 0. One that is left out starts at 0."""
    outputs: list[str] | None = None
    """The states and defined values that are output ports. Left out, all the states."""
    events: list[Reset] = Field(default_factory=list, max_length=MOST_EVENTS)
    """Jumps of the states, such as `{when: height < 0, set: {height: 0, speed: -0.8 * speed}}`."""

    @cached_property
    def _slopes(self) -> Mapping[str, Formula]:
        return {key[:-1]: formula for key, formula in self.equations.items() if key.endswith("'")}

    @cached_property
    def _definitions(self) -> dict[str, Formula]:
        """Each after those that it uses."""
        defined = {key: formula for key, formula in self.equations.items() if not key.endswith("'")}
        uses = {key: [name for name in formula.names if name in defined] for key, formula in defined.items()}
        try:
            return {key: defined[key] for key in TopologicalSorter(uses).static_order()}
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise ValueError(f"values are defined by one another in a circle: {circle}; a state needs a '") from None

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        if not self._slopes:
            raise ValueError("equations needs a state, written with a prime as in `x': -x`; or use an Expression")
        if any(name.endswith("'") for name in self._slopes):
            raise ValueError("write a second derivative as two states, as in `x': v` and `v': -x`")
        if "x" in self.inputs:
            raise ValueError("an input cannot be called 'x', though a state can; choose another name")
        own = [*self._slopes, *self._definitions]
        check_variable_names([*self.inputs, *own])
        _check_among(self.initial, self._slopes, "initial", "a state")
        _check_among(self.outputs or (), own, "outputs", "a state or a defined value")
        for key, formula in self.equations.items():
            _check_formula(f"the equation for {key}", formula, [*own, *self.inputs, "t"])
        for event in self.events:
            _check_among(event.set, self._slopes, "set", "a state")
            self._check_can_be_met(event.when)
            for key, formula in {"when": event.when, **event.set}.items():
                _check_formula(f"an event's {key}", formula, [*own, *self.inputs, "t"])
        for key, formula in self.initial.items():
            _check_formula(f"the initial {key}", formula, [])
        return self

    def _check_can_be_met(self, condition: Formula) -> None:
        test = parse(condition.text)[0]
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq):
            for name in (side.id for side in (test.left, test.comparators[0]) if isinstance(side, ast.Name)):
                if name == "t" or (name in self._slopes and self._slopes[name].text not in ("0", "0.0")):
                    raise ValueError(
                        f"{name} moves, so `{condition.text}` holds at no moment that a solver visits; use >= or <="
                    )

    def connect(self, surroundings: Surroundings) -> Self:
        of_events = [formula for event in self.events for formula in (event.when, *event.set.values())]
        check_use(self.inputs, [*self.equations.values(), *of_events], surroundings)
        return self

    def has(self, method: str) -> bool:
        return bool(self.events) if method == "state_events" else super().has(method)

    def input_ports(self) -> Mapping[str, Port]:
        return dict.fromkeys(self.inputs, Port())

    def output_ports(self) -> Mapping[str, Port]:
        return dict.fromkeys(self._slopes if self.outputs is None else self.outputs, Port())

    def initial_state(self) -> tuple[Signal, ...]:
        return tuple(self.initial[name]() if name in self.initial else 0.0 for name in self._slopes)

    def _values(self, wanted: Iterable[str], x: tuple[Signal, ...], /, **given: Signal) -> dict[str, Signal]:
        """Only the definitions that are needed are computed: in a loop, others may wait on an input's width."""
        values, needed = given | dict(zip(self._slopes, x, strict=True)), set(wanted)
        for name, formula in reversed(self._definitions.items()):
            needed.update(formula.names if name in needed else ())
        for name, formula in self._definitions.items():
            if name in needed:
                values[name] = formula(**values)
        return values

    def output(self, x: tuple[Signal, ...], t: float, **inputs: Signal) -> Mapping[str, Signal]:
        return self._values(self.output_ports(), x, t=t, **inputs)

    def derivative(self, x: tuple[Signal, ...], t: float, **inputs: Signal) -> tuple[Signal, ...]:
        values = self._values(self._definitions, x, t=t, **inputs)
        return tuple(formula(**values) for formula in self._slopes.values())

    def state_events(self, x: tuple[Signal, ...], t: float, **inputs: Signal) -> list[Event]:
        values = self._values(self._definitions, x, t=t, **inputs)

        def after(event: Reset) -> tuple[Signal, ...]:
            return tuple(event.set[name](**values) if name in event.set else values[name] for name in self._slopes)

        return [Event(event.when(**values), after(event)) for event in self.events]


def _check_among(names: Iterable[str], known: Collection[str], field: str, what: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"'{name}' under {field} is not {what}. {suggestion(name, known)}")


def _check_formula(where: str, formula: Formula, given: list[str]) -> None:
    try:
        formula.check_names(given)
    except FormulaError as error:
        raise ValueError(f"in {where}, {error}") from None
