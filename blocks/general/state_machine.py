"""Modes and the transitions between them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ...common.suggest import suggestion
from ..block import TICK_TOLERANCE, Discrete, Surroundings
from ..formula import Formula
from ..formula_terms import TIMERS, FormulaError
from ..parameters import EntryError
from ..ports import Port, Signal
from .arithmetic import check_use, check_variable_names

MOST_STATES = 1000


class State(BaseModel):
    """One mode of a state machine."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    set: dict[str, Formula] = Field(default_factory=dict)
    """Outputs that are computed at every sample in this state."""
    enter: dict[str, Formula] = Field(default_factory=dict)
    """Outputs that are computed once, on entry, and kept while in this state."""
    to: dict[str, Formula] = Field(default_factory=dict)
    """For each state that may come next, the condition. They are tried in this order."""


class Transition(NamedTuple):
    source: str | None
    """None for a transition from any other state."""
    target: str
    condition: Formula


class Memory(NamedTuple):
    state: Signal
    age: Signal
    """Samples since entry. It is 0 only before the first sample."""
    streaks: tuple[Signal, ...]
    """For each `lasted`, the true samples in a row."""
    entered: dict[str, Signal]
    """What `enter` gave."""


def _is_true(value: Signal) -> Signal:
    return np.abs(value) > 0  # NaN is not


def _or(a: Signal, b: Signal) -> Signal:
    """NaN only if the answer rests on the missing side: a lost sensor must not mask a leak or a timeout."""
    return np.where(_is_true(a) | _is_true(b), 1.0, np.abs(a) + np.abs(b))


def _and(a: Signal, b: Signal) -> Signal:
    return np.where((a == 0) | (b == 0), 0.0, np.sign(np.abs(a) + np.abs(b)))


def _single(value: Signal, what: str) -> Signal:
    if np.size(value) != 1:
        raise FormulaError(f"{what} has {np.size(value)} values, not one. Use min() for all of them, or max() for any")
    return np.reshape(value, ())


class _Timers:
    """`after` and `lasted` at one sample. The calls of `lasted` come in the same order at every sample."""

    def __init__(self, memory: Memory, period: float) -> None:
        self.memory, self.period = memory, period
        self.streaks: list[Signal] = []

    def _span(self, samples: Signal, seconds: Signal) -> Signal:
        return np.where(samples >= seconds / self.period - TICK_TOLERANCE, 1.0, 0.0)

    def after(self, seconds: Signal) -> Signal:
        return self._span(self.memory.age, seconds)

    def lasted(self, test: Signal, seconds: Signal) -> Signal:
        holds, before = _is_true(test), self.memory.streaks[len(self.streaks)]
        self.streaks.append(np.where(holds, before + 1, 0.0))
        return np.where(holds, self._span(before, seconds), 0.0)


class StateMachine(Discrete):
    """At each sample the first true transition is taken, and the outputs are those of the state that it leads to.

    ```yaml
    mission:
      type: StateMachine
      inputs: [depth, locked, charge, position]
      outputs: {speed: 0, goal: [0, 0, 0]}
      from_any: {surface: charge < 0.2}
      states:
        dive: {set: {goal: [0, 0, 5]}, to: {survey: depth > 4.9}}
        survey: {set: {speed: 0.5}, to: {hold: "lasted(not locked, 2)", surface: after(600)}}
        hold: {enter: {goal: position}, to: {survey: locked}}
        surface: {}
    ```

    `after(s)` is true from s seconds after entry, and `lasted(test, s)` once the test has been true for s seconds
    without a break. A condition that is NaN is false. The output `state` is the state's index from 0.
    """

    holds_nan: ClassVar[bool] = True
    states: dict[str, State | None] = Field(min_length=1, max_length=MOST_STATES)
    """The states by name. The first is the initial one."""
    inputs: list[str] = Field(default_factory=list)
    """Names of the input ports. Formulas may use them, `t` and the diagram's parameters."""
    outputs: dict[str, Formula] = Field(default_factory=dict)
    """The output ports, each with its value wherever a state does not give one."""
    from_any: dict[str, Formula] = Field(default_factory=dict)
    """Transitions that are tried first, from every state but their target."""

    @cached_property
    def _states(self) -> dict[str, State]:
        return {name: state or State() for name, state in self.states.items()}

    @property
    def state_names(self) -> tuple[str, ...]:
        """In the order of the output `state`."""
        return tuple(self.states)

    @cached_property
    def transitions(self) -> tuple[Transition, ...]:
        """In the order in which they are tried."""
        ways = [(None, self.from_any), *((name, state.to) for name, state in self._states.items())]
        return tuple(Transition(source, *way) for source, each in ways for way in each.items())

    def _sections(self) -> Iterator[tuple[tuple[str, ...], Mapping[str, Formula]]]:
        """Each mapping of formulas, with the keys that lead to it."""
        yield ("outputs",), self.outputs
        yield ("from_any",), self.from_any
        for name, state in self._states.items():
            yield from ((("states", name, key), getattr(state, key)) for key in State.model_fields)

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        check_variable_names(self.inputs)
        for name in self.outputs:
            if name == "state" or not name.isidentifier():
                raise EntryError(f"'{name}' cannot be the name of an output; choose another", "outputs", name)
        for keys, formulas in self._sections():
            for name, formula in formulas.items():
                try:
                    self._check_entry(name, formula, is_condition=keys[-1] in ("to", "from_any"))
                except FormulaError as error:
                    raise EntryError(f"in {'.'.join(keys)}, {error}", *keys, name) from None
        for name, state in self._states.items():
            if both := sorted(state.set.keys() & state.enter.keys()):
                raise EntryError(f"the state {name} gives {both[0]} under both set and enter", "states", name)
        return self

    def _check_entry(self, name: str, formula: Formula, is_condition: bool) -> None:
        known, what = (self.states, "a state") if is_condition else (self.outputs, "one of the outputs")
        if name not in known:
            raise FormulaError(f"'{name}' is not {what}. {suggestion(name, known)}")
        if not is_condition and any(map(formula.count_calls, TIMERS)):
            raise FormulaError("after() and lasted() can be used only in the condition of a transition")
        formula.check_names([*self.inputs, "t"])

    def _unreachable(self) -> list[str]:
        reached, pending = set(), [self.state_names[0], *self.from_any]
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += self._states[name].to
        return [name for name in self.states if name not in reached]

    def connect(self, surroundings: Surroundings) -> Self:
        check_use(self.inputs, [each for _, formulas in self._sections() for each in formulas.values()], surroundings)
        for name in self._unreachable():
            surroundings.note(f"its state {name} cannot be reached from {self.state_names[0]}")
        return self

    def input_ports(self) -> Mapping[str, Port]:
        return dict.fromkeys(self.inputs, Port())

    def output_ports(self) -> Mapping[str, Port]:
        return dict.fromkeys([*self.outputs, "state"], Port())

    def initial_state(self) -> Memory:
        streaks = sum(each.condition.count_calls("lasted") for each in self.transitions)
        entered = {name: 0.0 for state in self._states.values() for name in state.enter}
        return Memory(0.0, 0.0, (0.0,) * streaks, entered)

    def _advanced(self, x: Memory, dt: float, values: Mapping[str, Signal]) -> Memory:
        """The memory after this sample's transition, if there is one."""
        timers, index = _Timers(x, dt), {name: float(number) for number, name in enumerate(self.states)}
        functions = {"after": timers.after, "lasted": timers.lasted, "or": _or, "and": _and}
        state, moves = x.state, np.False_
        for source, target, condition in reversed(self.transitions):  # so that an earlier one overrules a later
            applies = x.state != index[target] if source is None else x.state == index[source]
            test = _single(condition.with_functions(functions)(**values), f"the condition '{condition.text}'")
            taken = applies & _is_true(test)
            state, moves = np.where(taken, index[target], state), moves | taken
        enters, entered = moves | (x.age == 0), dict(x.entered)
        for number, each in enumerate(self._states.values()):
            for name, formula in each.enter.items():
                entered[name] = np.where(enters & (state == number), formula(**values), entered[name])
        return Memory(state, np.where(moves, 1.0, x.age + 1), tuple(timers.streaks), entered)

    def output(self, x: Memory, t: float, dt: float, **inputs: Signal) -> Mapping[str, Signal]:
        values = _by_name(t, inputs)
        now = self._advanced(x, dt, values)
        outputs = {name: formula(**values) for name, formula in self.outputs.items()}
        for number, state in enumerate(self._states.values()):
            given = {name: now.entered[name] for name in state.enter}
            given |= {name: formula(**values) for name, formula in state.set.items()}
            outputs |= {name: np.where(now.state == number, value, outputs[name]) for name, value in given.items()}
        return outputs | {"state": now.state}

    def update(self, x: Memory, t: float, dt: float, **inputs: Signal) -> Memory:
        return self._advanced(x, dt, _by_name(t, inputs))


def _by_name(t: float, inputs: Mapping[str, Signal]) -> dict[str, Signal]:
    """An input that is called `x` or `dt` arrives as `x.in` or `dt.in`, since the method has such an argument."""
    return {"t": t} | {name.removesuffix(".in"): value for name, value in inputs.items()}
