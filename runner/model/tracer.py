"""One block's methods, traced into its equations."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np

from ...blocks import Block, Event, Playback, PythonBlock
from ...blocks.general.constraint import AlgebraicConstraint
from ...blocks.ports import METHODS, signature
from ..ir.nodes import VARIES, Cells, Node, Value, store
from ..ir.simplify import apply
from ..ir.tracing import Traced, elements, traced
from ..ir.tracing.arrays import broadcast
from ..ir.tracing.types import ShapeError
from .calls import call_method, method_arguments, split_outputs
from .equations import Equations, Shape, TracedEvent
from .memory import TICK, Counters, after, held, now
from .noise import TracedRandom
from .playback import played
from .rates import Rates
from .reading.copies import Junction, common_path
from .reading.instances import Instance, Tap
from .states import leaves, with_leaves
from .streams import TracedStream
from .trial import check_against_plain_numbers, is_own

_MOST_WIDENINGS = 8


class Tracer:
    """Traces one block at given input widths. If it fails part way, `equations.outputs` still has what is known."""

    def __init__(self, instance: Instance, inputs: Mapping[str, Traced], rates: Rates, counters: Counters) -> None:
        self.instance, self.block, self.inputs = instance, instance.block, inputs
        self.rates, self.counters = rates, counters
        self.is_discrete = self.block.sampling() is not None
        self.rate = rates.blocks[instance]
        self.equations = Equations(counters.due(self.rate) if self.is_discrete else 1.0)
        self.has_edges = self.is_discrete and instance in rates.with_edges
        self._streams: dict[str, TracedStream] = {}
        self.is_on_trial = False
        self._layout: Any = None
        self._shapes: list[Shape] = []

    def trace(self) -> Equations:
        self._trace_at_ticks()
        if self.has_edges:
            self._between_ticks()
        return self.equations

    def _trace_at_ticks(self) -> None:
        if isinstance(self.block, Playback):
            for port, track in self.rates.tracks[self.instance].items():
                rate = self.rates.of(Tap(self.instance, port))
                self.equations.outputs[port] = played(self.block, track, rate, self.rates.step, self.counters)
        elif isinstance(self.block, PythonBlock):
            self._trace_python_calls()
        else:
            try:
                self._trace_state()
                self._replace_initial_state()
            except Exception:
                with suppress(Exception):  # their widths may be what the state's equations are waiting for
                    self._trace_outputs()
                raise
            self._trace_outputs()
            self._trace_events()
            if isinstance(self.block, AlgebraicConstraint):
                (output,) = self.equations.outputs.values()
                self.equations.first_guess = [
                    float(each) for each in traced(broadcast(self.block.initial, output.shape))
                ]
            if self.block.has("stop"):
                stopping = np.any(Traced(*elements(self._call("stop"))))
                self.equations.stop = apply("and", self.equations.due, elements(stopping)[0][0])

    def _time(self) -> Any:
        return Traced([apply("mul", now(), self.rates.step)], ())

    def _period(self) -> float:
        seconds = self.rates.seconds(self.rate) if self.is_discrete else self.rates.step
        if seconds is None:
            samples = self.rate.describe(self.rates.step)
            raise ValueError(
                f"its equations need a period, and its input's samples are irregular ({samples}). Give it one"
            )
        return seconds

    def _state_arrays(self) -> Iterator[Traced]:
        remaining = iter(self.equations.state)
        return (Traced([next(remaining) for _ in range(prod(shape))], shape) for shape in self._shapes)

    def _supply(self, name: str) -> Any:
        if name == "x":
            return with_leaves(self._layout, self._state_arrays())
        if name == "random":
            return self._random("", self.counters.earlier(self.rate) if self.is_discrete else TICK)
        return self._time() if name == "t" else self._period()

    def _random(self, suffix: str, sample: Value) -> TracedRandom:
        return TracedRandom(common_path(self.instance.path) + suffix, sample, self.instance.copy)

    def _call(self, method: str) -> Any:
        result = getattr(self.block, method)(**self._arguments(method))
        if self.is_on_trial:
            check_against_plain_numbers(self.instance, method, self._arguments(method), result)
        return result

    def _arguments(self, method: str) -> dict[str, Any]:
        is_stream = signature(type(self.block), method).takes_stream
        inputs = {port: self._stream(port) if is_stream(port) else value.copy() for port, value in self.inputs.items()}
        return method_arguments(self.block, method, self._supply, inputs)

    def _stream(self, port: str) -> TracedStream:
        if port not in self._streams:
            name, rate = f"{self.instance.path}.{port}", self.rates.of(self.instance.sources[port])
            due, commits = self.equations.due, self.equations.commits
            self._streams[port] = TracedStream(
                name, self.inputs[port], rate, due, self.rates.step, self.counters, commits
            )
            if self.rates.solver == "auto" and not self.is_discrete and self.rates.moves(self.instance.sources[port]):
                self._streams[port].histories = self.equations.histories
        return self._streams[port]

    def _supply_at_start(self, name: str) -> Any:
        if name == "random":
            return self._random("/start", 0.0)
        return self._period() if name == "dt" else 0.0

    def _trace_state(self) -> None:
        methods = [method for method in ("update", "derivative", "constrain") if self.block.has(method)]
        has_events = self.block.has("state_events")
        if not methods and not has_events and "x" not in signature(type(self.block), "output").supplied:
            return
        if (
            not methods
            and not has_events
            and is_own(self.block)
            and type(self.block).initial_state is Block.initial_state
        ):
            raise ValueError("`x` is the state, but it has no `derivative` or `update`. Add one, or call an input `u`")
        self._layout = call_method(self.block, "initial_state", self._supply_at_start, {})
        initial = [Traced(*elements(leaf)) for leaf in leaves(self._layout, self._layout)]
        wanted = [leaf.shape for leaf in initial]
        for _ in range(_MOST_WIDENINGS):
            cells = Cells(("state", self.instance.path), sum(map(prod, wanted)))
            self.equations.state, self._shapes = cells.loads(), list(wanted)
            results = {method: self._state_from(method) for method in methods}
            for arrays in results.values():
                pairs = zip(wanted, arrays, strict=True)
                wanted = [a if a == b.shape else np.broadcast_shapes(a, b.shape) for a, b in pairs]
            for conditions, arrays in self._events() if has_events else ():
                for index, (old, new) in enumerate(zip(self._state_arrays(), arrays, strict=True)):
                    if old.items != new.items:
                        wanted[index] = np.broadcast_shapes(wanted[index], new.shape) or conditions.shape
            if wanted == self._shapes:
                break
        else:
            raise ValueError("its state grows at every step")

        def flat(arrays: list[Traced]) -> list[Value]:
            return [item for leaf, shape in zip(arrays, wanted, strict=True) for item in broadcast(leaf, shape)]

        if hasattr(self._layout, "_fields"):
            self.equations.state_fields = self._supply("x")._asdict()
        self.equations.sizes = [*map(prod, wanted)]
        self.equations.initial.append((cells, flat(initial)))
        self.equations.updated, self.equations.slopes, self.equations.constrained = (
            flat(results[method]) if method in results else None for method in ("update", "derivative", "constrain")
        )

    def _replace_initial_state(self) -> None:
        if self.instance.start is not None:
            given, size, mark = np.ravel(self.instance.start), len(self.equations.state), self.block.state_mark
            is_marked = mark and len(given) == size + len(mark) and np.all(given[size:] == np.array(mark))
            values = elements(given[:size] if is_marked else self.block.given_state(given, size))[0]
            if len(values) != size:
                raise ValueError(f"its state holds {size} numbers, but initial_state gives {len(values)}")
            self.equations.initial[-1] = self.equations.initial[-1][0], values

    def _state_from(self, method: str) -> list[Traced]:
        return self._like_state(method, self._call(method))

    def _like_state(self, method: str, result: Any) -> list[Traced]:
        if result is not None:
            with suppress(KeyError):
                return [Traced(*elements(leaf)) for leaf in leaves(result, self._layout)]
        raise ValueError(f"its {method} method must return a state like that of initial_state")

    def _events(self) -> list[tuple[Traced, list[Traced]]]:
        """Each condition, and the state that follows it."""
        events = tuple(self._call("state_events"))
        if not all(isinstance(event, Event) for event in events):
            raise ValueError("its state_events method must return a list of Event(when, state)")
        return [(abs(traced(*elements(when))) > 0, self._like_state("state_events", state)) for when, state in events]

    def _trace_events(self) -> None:
        """A vector of conditions is an event for each element of the states that are as wide, and for all of others."""
        equations = self.equations
        if self.is_discrete and self.block.has("state_events") and not self.block.has("between_ticks"):
            raise ValueError("a discrete block changes only at its samples. Put its events into `update`")
        if not self.block.has("state_events") or (self.is_discrete and not self.has_edges):
            return
        equations.slopes = equations.slopes or [0.0] * len(equations.state)
        for conditions, arrays in self._events():
            changes: list[dict[Node, Value]] = [{} for _ in conditions.items]
            remaining = iter(equations.state)
            for array, shape in zip(arrays, self._shapes, strict=True):
                for index, value in enumerate(broadcast(array, shape)):
                    if value is not (node := next(remaining)):
                        for each in changes[index : index + 1] if shape == conditions.shape else changes:
                            each[node] = value
            equations.events += map(TracedEvent, conditions.items, changes)

    def _between_ticks(self) -> None:
        """Join each output's sample to what continuous states feel of it until the next tick."""
        outputs = self.equations.outputs
        for port, value in zip(outputs, split_outputs(self._call("between_ticks"), self.instance.outputs), strict=True):
            pairs = zip(outputs[port].items, broadcast(value, outputs[port].shape), strict=True)
            outputs[port] = Traced([self._edge(*pair) for pair in pairs], outputs[port].shape)

    def _edge(self, sample: Value, between: Value) -> Value:
        return Node("edge", (sample, between), None, VARIES)

    def _trace_outputs(self) -> None:
        ports = self.instance.outputs
        for port, value in zip(ports, split_outputs(self._call("output"), ports) if ports else (), strict=True):
            items, shape = elements(value)
            if (len(shape) > 2 and not isinstance(self.block, Junction)) or not items:
                raise ShapeError(
                    f"its output '{port}' has the shape {shape}, but a signal is a scalar, vector or matrix"
                )
            wanted = (size,) if (size := ports[port].size) else shape
            if self.is_discrete and np.ndim(self.block.initial_output()):
                wanted = np.broadcast_shapes(wanted, np.shape(self.block.initial_output()))
            items = broadcast(Traced(items, shape), wanted)
            if self.equations.due != 1.0:
                cells = self._held_cells(port, wanted)
                items = [held(self.equations.due, cells, index, item) for index, item in enumerate(items)]
            self.equations.outputs[port] = Traced(items, wanted)

    def _held_cells(self, port: str, shape: Shape) -> Cells:
        cells = Cells(("held", self.instance.path, port), prod(shape))
        self.equations.initial.append((cells, broadcast(self.block.initial_output(), shape)))
        return cells

    def _trace_python_calls(self) -> None:
        kind, equations = type(self.block), self.equations
        if any(signature(kind, method).streams for method in METHODS) or {"derivative", "stop"} & set(dir(kind)):
            raise ValueError("a PythonBlock has only output and update, and takes no Stream")
        if any("dt" in signature(kind, method).supplied for method in (*METHODS, "initial_state")):
            self._period()
        equations.python_shapes = {port: value.shape for port, value in self.inputs.items()}
        if self.block.has("update"):
            equations.effects += self._python_arguments("update")
            equations.commits.append(Node("python", (equations.due,), (self.instance.path, "update"), VARIES))
        if self.block.has("output"):
            call = Node(
                "python", (equations.due, *self._python_arguments("output")), (self.instance.path, "output"), VARIES
            )
            equations.effects.append(call)
            main = self.inputs.get(self.block.main_input() or "")
            for name, port in self.instance.outputs.items():
                shape = (port.size,) if port.size and port.size > 1 else () if port.size or main is None else main.shape
                cells = self._held_cells(name, shape)
                equations.outputs[name] = Traced([after(call, cells, index) for index in range(cells.size)], shape)

    @property
    def _python_gating(self) -> tuple[Value, Value]:
        """Whether the block's subsystem is running, and a number that grows whenever it is reset."""
        return 1.0, 0.0

    def _python_arguments(self, method: str) -> list[Node]:
        """Stores that hand the tick, the sample's number, the gating and the inputs to a method."""
        asks = signature(type(self.block), method)
        values = [TICK, self.counters.earlier(self.rate), *self._python_gating]
        for port, value in self.inputs.items():
            values += value.items if port in asks.arguments or asks.takes_all_inputs else [0.0] * value.size
        cells = Cells(("arguments", self.instance.path, method), len(values))
        return [store(self.equations.due, cells, index, value) for index, value in enumerate(values)]
