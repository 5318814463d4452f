"""A block's equations at one instant: it has a sample, its noise is off, and its inputs' past is a symbol."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...blocks import PythonBlock, Random, Stream
from ...common.arrays import element_names
from ..ir.nodes import PER_RUN, VARIES, Node, Value
from ..ir.simplify import apply
from ..ir.tracing import Traced, elements
from ..ir.tracing.arrays import broadcast
from ..model.clocks import Rate
from ..model.equations import Tracer
from ..model.memory import Counters
from ..model.model import Model, usual_name
from ..model.reading.gates import trigger_of
from ..model.reading.instances import Instance
from .stand_ins import MOST_IN_WINDOW, stand_in


class Untreatable(Exception):
    """Why a block has no equations that can be differentiated."""


class Past(NamedTuple):
    """One number as it was some seconds ago."""

    symbol: Node
    source: Value
    seconds: Value
    initial: Value
    is_held: bool


class _Quiet(Random):
    """Every draw is its mean."""

    def normal(self, name: str, size: int | None = None) -> Any:
        return np.zeros(size or ())

    def uniform(self, name: str, size: int | None = None) -> Any:
        return np.full(size or (), 0.5)


@dataclass
class _FrozenStream(Stream):
    value: Traced
    rate: Rate
    tracer: "FrozenBlock"
    _rows: list[Traced] = field(default_factory=list)

    @property
    def period(self) -> float | None:
        return self.tracer.rates.seconds(self.rate)

    @property
    def is_new(self) -> Any:
        own, given = self.tracer.rate.sampled.clocks, self.rate.sampled.clocks
        if not all(any(clock.covers(each) for clock in given) for each in own):
            self.tracer.doubt = "it acts on an input at only some of its samples"
        return np.True_

    def window(self, count: int) -> Any:
        if self.period is None or count * self.value.size > MOST_IN_WINDOW:
            raise Untreatable(f"it takes a window of uneven samples, or of more than {MOST_IN_WINDOW} numbers")
        self._rows = self._rows or [self.value]
        while len(self._rows) < count:
            self._rows.append(self._earlier(self._rows[-1], self.period, self.value * 0.0, is_held=True))
        return np.stack(self._rows[:count][::-1])

    def delayed(self, seconds: Any, initial: Any = 0.0, longest: float | None = None) -> Any:
        if longest is not None:
            seconds = np.clip(seconds, self.tracer.rates.step, longest)
        elif float(seconds) == 0:
            return self.value + np.zeros(np.shape(initial))
        return self._earlier(self.value, seconds, initial, is_held=not self.rate.continuous)

    def _earlier(self, value: Traced, seconds: Any, initial: Any, is_held: bool) -> Traced:
        shape, lag = np.broadcast_shapes(value.shape, np.shape(initial)), elements(seconds)[0][0]
        pairs = zip(broadcast(value, shape), broadcast(initial, shape), strict=True)
        pasts = [Past(Node("past", flags=VARIES | PER_RUN), source, lag, first, is_held) for source, first in pairs]
        self.tracer.pasts += pasts
        return Traced([past.symbol for past in pasts], shape)


class FrozenBlock(Tracer):
    """One block of a checked model, traced again."""

    def __init__(self, instance: Instance, model: Model) -> None:
        inputs = {port: _input(instance, port, model) for port in instance.sources}
        super().__init__(instance, inputs, model.rates, Counters())
        self.block, self.equations.due = stand_in(self.block), 1.0
        self.pasts: list[Past] = []
        self.doubt = ""
        """Why it has steady states but no linear model."""
        self._frozen_streams: dict[str, _FrozenStream] = {}
        if isinstance(self.block, PythonBlock):
            raise Untreatable("it runs as plain Python")
        if trigger_of(instance):
            raise Untreatable("it is in a triggered subsystem")
        with np.errstate(all="ignore"):
            self.trace()
        for gate in instance.gates:
            self._stand_still_unless(apply("ne", model.widths.wires[gate, "out"].items[0], 0.0))
        if self.is_discrete and self.rate.period is None:
            self.doubt = "its samples are uneven"

    @property
    def has_own_state(self) -> bool:
        """Whether its state is laid out as in a run."""
        return self.block is self.instance.block

    def _replace_initial_state(self) -> None:
        if self.has_own_state:
            super()._replace_initial_state()

    def _stand_still_unless(self, enabled: Value) -> None:
        equations = self.equations
        if equations.slopes:
            equations.slopes = [apply("select", enabled, slope, 0.0) for slope in equations.slopes]
        if equations.updated:
            pairs = zip(equations.updated, equations.state, strict=True)
            equations.updated = [apply("select", enabled, new, old) for new, old in pairs]

    def _supply(self, name: str) -> Any:
        return _Quiet() if name == "random" else super()._supply(name)

    def _supply_at_start(self, name: str) -> Any:
        return _Quiet() if name == "random" else super()._supply_at_start(name)

    def _stream(self, port: str) -> Any:
        rate = self.rates.of(self.instance.sources[port])
        return self._frozen_streams.setdefault(port, _FrozenStream(self.inputs[port], rate, self))

    @property
    def initial(self) -> list[Value]:
        return self.equations.initial[0][1] if self.equations.state else []

    def state_names(self) -> list[str]:
        """Each number of the state goes by the first output that shows it, else by its field, else by its position."""
        path, state = self.instance.path, self.equations.state
        names = dict(zip(state, element_names(f"{path}.state", (len(state),) if state[1:] else ()), strict=False))
        if state and hasattr(self._layout, "_fields"):
            for name, part in self._supply("x")._asdict().items():
                names.update(_named(f"{path}.{name}", part) if isinstance(part, Traced) else ())
        for port, value in reversed(self.equations.outputs.items()):
            names.update(_named(usual_name(path, self.instance.outputs, port), value))
        return [names[node] for node in state]


def _input(instance: Instance, port: str, model: Model) -> Traced:
    value, size = model.widths.signal(instance.sources[port]), instance.inputs[port].size
    return value if size is None else Traced(broadcast(value, (size,)), (size,))


def _named(name: str, value: Traced) -> Iterator[tuple[Value, str]]:
    return zip(value.items, element_names(name, value.shape), strict=True)
