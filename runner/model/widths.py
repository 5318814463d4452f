"""The width of every signal, found by tracing each block again until none changes."""

import dis
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np

from ...common.budget import spend
from ..errors import DiagramError, Problem
from ..ir.nodes import PER_RUN, VARIES, Node
from ..ir.tracing import Traced
from ..ir.tracing.types import ShapeError
from .equations import Equations, Shape
from .gates import GatedTracer
from .graphs import upstream_first
from .memory import Counters
from .rates import Rates
from .reading.copies import Entry
from .reading.instances import MOST_WIDTH, Instance, Tap
from .tracer import Tracer
from .trial import is_own

_MOST_CHANGES = 30


def _is_refusal(error: BaseException) -> bool:
    """Whether a `raise` statement outside NumPy said it, rather than an operation that failed."""
    trace: Any = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    is_raise = trace.tb_frame.f_code.co_code[trace.tb_lasti] == dis.opmap["RAISE_VARARGS"]
    return is_raise and not trace.tb_frame.f_globals["__name__"].startswith("numpy")


def _is_about_widths(error: BaseException) -> bool:
    """NumPy has no type for shapes that do not fit, but it is what makes an operation raise a plain `ValueError`."""
    if isinstance(error, ShapeError | IndexError) or isinstance(error.__context__, ShapeError | IndexError):
        return True
    return type(error) is ValueError and not _is_refusal(error)


def _describe(shape: Shape) -> str:
    if len(shape) > 1:
        return f"is a {' x '.join(map(str, shape))} matrix"
    return f"has width {shape[0]}" if shape else "is a scalar"


@dataclass
class Widths:
    rates: Rates
    counters: Counters = field(default_factory=Counters)
    wires: dict[tuple[Instance, str], Traced] = field(default_factory=dict)
    """For each output, the symbols that stand for it in the equations of the blocks that it feeds."""
    equations: dict[Instance, Equations] = field(default_factory=dict)
    unsure: set[Instance] = field(default_factory=set)
    """Blocks whose widths cannot be trusted, because of a mistake in or before them."""
    _tried: set[tuple] = field(default_factory=set)

    def signal(self, tap: Tap) -> Traced:
        value = self.wires[tap[:2]]
        for index in tap.selectors:
            whole = value
            try:
                value = (value if value.shape else value.ravel())[index]
            except IndexError:
                value = None
            if value is None or not value.size:
                first = f", so its indices run from 0 to {len(whole) - 1}" if whole.shape else ""
                raise IndexError(f"{tap} selects nothing: {tap._replace(indices=())} {_describe(whole.shape)}{first}")
        return value

    def infer(self, instances: list[Instance]) -> list[Problem]:
        feeders = {each: [tap.instance for tap in each.sources.values()] for each in instances}
        readers: dict[Instance, list[Instance]] = {each: [] for each in instances}
        for instance in instances:
            for feeder in feeders[instance]:
                readers[feeder].append(instance)
            for name, port in instance.outputs.items():
                self._reshape(instance, name, (port.size,) if port.size else ())
        # A failure may only mean that a width further round a loop is not known yet, so the last attempt counts.
        failures: dict[Instance, list[Problem] | Exception] = {}
        pending, changes = deque(upstream_first(feeders)), Counter()
        queued = set(pending)
        while pending:
            instance = pending.popleft()
            queued.remove(instance)
            if instance.faulty:
                continue
            failures[instance], outputs = self._trace(instance)
            resized = {
                name: value for name, value in outputs.items() if value.shape != self.wires[instance, name].shape
            }
            changes[instance] += bool(resized)
            if resized and (changes[instance] > _MOST_CHANGES or max(v.size for v in resized.values()) > MOST_WIDTH):
                cause = f"its output keeps growing, or is wider than the limit of {MOST_WIDTH:,}"
                fix = "Look for a Mux that is fed by its own output."
                raise DiagramError([*self.rates.problems, instance.problem(cause, fix)])
            for name, value in resized.items():
                self._reshape(instance, name, value.shape)
            fresh = [each for each in dict.fromkeys(readers[instance]) if each not in queued] if resized else []
            pending += fresh
            queued.update(fresh)
        return self._first_causes(failures, readers)

    def _reshape(self, instance: Instance, port: str, shape: Shape) -> None:
        spend(prod(shape), instance)
        symbols = [Node("wire", (), (instance, port), VARIES | PER_RUN) for _ in range(prod(shape))]
        self.wires[instance, port] = Traced(symbols, shape)

    def _input(self, instance: Instance, name: str, problems: list[Problem]) -> Traced:
        """An input's symbols or, if they do not fit, stand-ins with which tracing can go on."""
        tap, size = instance.sources[name], instance.inputs[name].size
        try:
            value = self.signal(tap)
        except IndexError as error:
            problems.append(Problem(instance.wire_places[name], str(error)))
            value = self.wires[tap[:2]].ravel()[0]
        if size is None or value.shape == (size,):
            return value
        if value.size != 1:
            cause = f"{instance.path}.{name} takes width {size}, but {tap} {_describe(value.shape)}"
            problems.append(Problem(instance.wire_places[name], cause, "Slice the source, or join parts with a Mux."))
        return Traced(value.items[:1] * size, (size,))

    def _tracer(self, instance: Instance, inputs: dict[str, Traced]) -> Tracer:
        arguments = instance, inputs, self.rates, self.counters
        return GatedTracer(*arguments, self.wires) if instance.gates else Tracer(*arguments)

    def _widened_by_own_state(
        self, instance: Instance, inputs: dict[str, Traced], outputs: dict[str, Traced]
    ) -> dict[str, Traced]:
        """Inputs that come round a loop may still be too narrow. Scalars in their place show the states' widths."""
        scalars = {name: each if instance.inputs[name].size else each.ravel()[0] for name, each in inputs.items()}
        with suppress(Exception):
            found = self._tracer(instance, scalars).trace().outputs
            return {port: max(value, outputs.get(port, value), key=np.size) for port, value in found.items()}
        return outputs

    def _trace(self, instance: Instance) -> tuple[list[Problem] | Exception, dict[str, Traced]]:
        problems: list[Problem] = []
        spend(len(instance.sources), instance)
        inputs = {name: self._input(instance, name, problems) for name in instance.sources}
        if not isinstance(instance.block, Entry):  # each copy has one, which takes only its own part
            spend(sum(value.size for value in inputs.values()) / 10)
        tracer = self._tracer(instance, inputs)
        self.equations[instance] = tracer.equations
        # One trial serves all uses of a class at the same widths.
        use = is_own(instance.block) and (type(instance.block), instance.variables, *map(np.shape, inputs.values()))
        tracer.is_on_trial = bool(use) and use not in self._tried
        try:
            with instance.precomputing():
                tracer.trace()
        except Exception as error:
            outputs = tracer.equations.outputs
            if tracer.equations.state and _is_about_widths(error):
                outputs = self._widened_by_own_state(instance, inputs, outputs)
            return problems or error, outputs
        if use:
            self._tried.add(use)
        return problems, tracer.equations.outputs

    def _first_causes(
        self, failures: dict[Instance, list[Problem] | Exception], readers: dict[Instance, list[Instance]]
    ) -> list[Problem]:
        """The failures that do not merely follow from one further upstream."""
        problems = []
        for instance in readers:
            if instance.faulty:
                self._distrust(instance, readers)
        for instance, failure in failures.items():
            is_about_widths = not isinstance(failure, Exception) or _is_about_widths(failure)
            doubted = any(self.is_doubted(tap) for tap in instance.sources.values())
            if failure and not (doubted and is_about_widths):
                problems += failure if isinstance(failure, list) else self._explain(instance, failure)
            if failure:
                self._distrust(instance, readers)
        return problems

    def is_doubted(self, tap: Tap) -> bool:
        return tap.instance in self.unsure and tap.instance.outputs[tap.port].size is None

    def _distrust(self, instance: Instance, readers: dict[Instance, list[Instance]]) -> None:
        pending = [instance]
        while pending:
            if (each := pending.pop()) not in self.unsure:
                self.unsure.add(each)
                pending += readers[each] if any(port.size is None for port in each.outputs.values()) else []

    def _explain(self, instance: Instance, failure: Exception) -> list[Problem]:
        try:
            with instance.blamed():
                raise failure
        except DiagramError as error:
            (problem,) = error.problems
        if not _is_about_widths(failure) or problem.fix:
            return [problem]
        facts = [
            f"{instance.path}.{name} (from {tap}) {_describe(self.signal(tap).shape)}"
            for name, tap in instance.sources.items()
        ]
        facts += [f"{name} has {len(value)} values" for name, value in instance.given.items() if _is_vector(value)]
        if is_own(instance.block) and len(self.equations[instance].state) == 1:
            facts.append("its state x is a scalar, unless initial_state gives a vector")
        is_plain = type(failure) is ValueError and not is_own(instance.block)
        cause = f"{instance.path}: the widths do not agree" if is_plain else problem.cause
        return [Problem(problem.place, f"{cause}: {'; '.join(facts[:12])}" if facts else cause)]


def _is_vector(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1
