"""What one block remembers, as the design tools see it: its state, and the past of its inputs."""

from collections.abc import Iterator
from functools import reduce
from math import prod
from typing import NamedTuple

from ...blocks import PythonBlock
from ...blocks.general.integrators import MovingAverage
from ...blocks.general.state_machine import StateMachine
from ...blocks.general.waveforms import PWM
from ...common.arrays import element_names
from ..ir.nodes import Node, Value, ancestors, symbol
from ..ir.simplify import apply
from ..ir.tracing import Traced
from ..ir.tracing.arrays import broadcast
from ..model.model import Model, usual_name
from ..model.reading.gates import trigger_of
from ..model.reading.instances import Instance
from ..model.streams import Novelty, Past, Window

MOST_IN_WINDOW = 2000
MOST_PRODUCTS = 100_000


class Untreatable(Exception):
    """Why a block has no equations that can be differentiated."""


class State(NamedTuple):
    """One number that the diagram remembers. Its values are the block's own, with wires in them."""

    node: Node
    name: str
    owner: "BlockStates"
    initial: Value
    slope: Value
    updated: Value
    constrained: Value
    past: Past | None = None
    """What it is the past of, if it is no part of the block's state."""


class BlockStates:
    def __init__(self, instance: Instance, model: Model) -> None:
        if isinstance(instance.block, PythonBlock):
            raise Untreatable("it runs as plain Python")
        if isinstance(instance.block, PWM):
            raise Untreatable("it never stops switching; its average is a Saturation from 0 to 1")
        if trigger_of(instance):
            raise Untreatable("it is in a triggered subsystem")
        self.instance, self.model, self.equations = instance, model, model.widths.equations[instance]
        self.rate, self.is_discrete = model.rates.blocks[instance], instance.block.sampling() is not None
        self.seconds = model.rates.seconds(self.rate) if self.is_discrete else None
        """The time between its samples, if they are even."""
        self.outputs = {port: value.items for port, value in self.equations.outputs.items()}
        self.states: list[State] = []
        self.pasts: dict[object, Node] = {}
        """The state that stands for each delayed number and each element of a window, under its `past_key`."""
        self.why_not_linear = "its samples are uneven" if self.is_discrete and self.seconds is None else ""
        """Why it has steady states but no linear model."""
        self._delayed: dict[Past, Node] = {}
        self.has_own_state = type(instance.block) is not MovingAverage or instance.block.length > MOST_IN_WINDOW
        """Whether its state is laid out as in a run."""
        if self.has_own_state:
            self._add_own_state()
            values = [value for state in self.states for value in (state.slope, state.updated)]
            values += [value for event in self.equations.events for value in (event.condition, *event.changes.values())]
            self._scan([*values, *(item for items in self.outputs.values() for item in items)])
        else:
            self._add_shift_register()

    @property
    def has_modes(self) -> bool:
        """Whether its events choose among its equations, by a state that nothing else moves."""
        is_set = {node for event in self.equations.events for node in event.changes}
        return not self.is_discrete and any(state.slope == 0 and state.node in is_set for state in self.states)

    @property
    def timers(self) -> set[Node]:
        """A state machine's counts of samples, which go on while it stays in one state."""
        if not isinstance(self.instance.block, StateMachine):
            return set()
        fields = self.equations.state_fields
        return {node for part in (fields["age"], *fields["streaks"]) for node in part.items}

    @property
    def mode(self) -> Node | None:
        """The number of a state machine's state."""
        is_machine = isinstance(self.instance.block, StateMachine)
        return self.equations.state_fields["state"].items[0] if is_machine else None

    def _add_own_state(self) -> None:
        equations, state = self.equations, self.equations.state
        if not state:
            return
        initial = next(values for cells, values in equations.initial if cells is state[0].data[0])
        changes = equations.slopes or [0.0] * len(state), equations.updated or state, equations.constrained or state
        rows = zip(state, self._state_names(), initial, *changes, strict=True)
        self.states += [State(node, name, self, *values) for node, name, *values in rows]

    def _add_shift_register(self) -> None:
        """A moving average runs as a sum and a count, which have no fixed slopes. A shift register does the same."""
        ((port, output),), length = self.equations.outputs.items(), vars(self.instance.block)["length"]
        rows = [broadcast(self.model.widths.signal(self.instance.sources["in"]), output.shape)]
        names = iter(element_names(f"{self.instance.path}.state", ((length - 1) * output.size,)))
        for _ in range(length - 1):
            rows.append([symbol() for _ in output.items])
            self.states += [State(x, next(names), self, 0.0, 0.0, u, x) for u, x in zip(*rows[-2:], strict=True)]
        totals = [reduce(lambda a, b: apply("add", a, b), column) for column in zip(*rows, strict=True)]
        self.outputs = {port: [apply("div", total, float(length)) for total in totals]}

    def _scan(self, values: list[Value]) -> None:
        for node in ancestors(values, ends=("label", "read")):
            if node.op == "matmul" and prod(node.data[:3]) > MOST_PRODUCTS:
                raise Untreatable(f"it holds a matrix product of more than {MOST_PRODUCTS:,} multiplications")
            if isinstance(node.data, Past):
                self._scan([node.data.seconds, node.data.initial])
                self.pasts[past_key(node)] = self._past(node.data)
            elif isinstance(node.data, Novelty):
                own, given = self.rate.sampled.clocks, node.data.rate.sampled.clocks
                if not all(any(clock.covers(each) for clock in given) for each in own):
                    self.why_not_linear = self.why_not_linear or "it acts on an input at only some of its samples"
            elif node.op == "read" and isinstance(node.data[0], Window) and past_key(node) not in self.pasts:
                self._add_window(node.data[0])

    def _past(self, past: Past) -> Node:
        if past not in self._delayed:
            node = self._delayed[past] = symbol()
            self.states.append(
                State(node, f"{self.instance.path}.past", self, past.initial, 0.0, past.source, node, past)
            )
        return self._delayed[past]

    def _add_window(self, window: Window) -> None:
        row, numbers = window.source.items, window.size // 2  # the ring holds each sample twice
        if window.period is None or numbers > MOST_IN_WINDOW:
            raise Untreatable(f"it takes a window of uneven samples, or of more than {MOST_IN_WINDOW} numbers")
        for start in reversed(range(0, numbers - len(row), len(row))):
            row = [self._past(Past(item, window.period, 0.0, is_held=True)) for item in row]
            self.pasts |= {(window, index): node for index, node in enumerate(row, start)}

    def _state_names(self) -> list[str]:
        """Each number of the state goes by the first output that shows it, else by its field, else by its position."""
        path, state = self.instance.path, self.equations.state
        names = dict(zip(state, element_names(f"{path}.state", (len(state),) if state[1:] else ()), strict=True))
        for name, part in self.equations.state_fields.items():
            names.update(_named(f"{path}.{name}", part) if isinstance(part, Traced) else ())
        for port, value in reversed(self.equations.outputs.items()):
            name = usual_name(path, self.instance.outputs, port)
            names.update((self._at_a_sample(item), each) for item, each in _named(name, value))
        return [names[node] for node in state]

    def _at_a_sample(self, output: Value) -> Value:
        """An output as the block computes it, before it is gated and held."""
        output = output.args[0] if getattr(output, "op", "") == "edge" else output
        if self.is_discrete and self.instance.gates and getattr(output, "op", "") == "select":
            output = output.args[1]
        output = output.args[0].args[1] if getattr(output, "op", "") == "after" else output
        while getattr(output, "op", "") == "add" and 0.0 in output.args:  # which changes only the sign of a zero
            output = output.args[output.args[0] == 0]
        return output


def past_key(node: Node) -> object:
    """What tells one read of the past from another, whether or not its wires have been replaced."""
    return id(node.data) if node.op == "label" else node.data


def _named(name: str, value: Traced) -> Iterator[tuple[Value, str]]:
    return zip(value.items, element_names(name, value.shape), strict=True)
