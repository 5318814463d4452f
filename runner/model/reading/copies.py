"""Copies of a block or a subsystem: how many there are, and the blocks that deal out inputs and stack outputs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ....blocks import Block, Port, Signal
from ....common.budget import MOST_OPERATIONS, Budget, spend
from ....common.suggest import suggestion
from ...document.documents import COPIES_KEY, INDEX_NAME, MOST_COPIES, SHARED_KEY
from ...errors import Place, Problem, mistake
from ...ir.nodes import PER_RUN, VARIES, Node
from ...ir.tracing import Traced
from .instances import Instance, Tap
from .scopes import Binding, Scope
from .variables import Overrides
from .wiring import Part, Terminal

EACH = "[*]"
"""In a path, in place of the number of a copy, where one is traced for all."""
FEWEST_LOOPED = 8
_COPY_NUMBER = re.compile(r"\[(\d+|\*)\]")


class NoLoop(Exception):
    """The copies must be traced one by one."""


class Dealt(NamedTuple):
    """The data of a `call` that takes an entry for each copy, and gives the present copy's."""

    width: int


class Gathered(NamedTuple):
    """The data of a `call` that takes some values of the present copy, and gives those of every copy."""

    copies: int


def numbered(path: str, copy: int) -> str:
    return path.replace(EACH, f"[{copy}]")


def common_path(path: str) -> str:
    """What all copies of a block have in common: `cars.pid` for `cars[3].pid`."""
    return _COPY_NUMBER.sub("", path)


class Junction(Block):
    """Stands between copies and what is around them. No file names it."""

    port: str
    count: int
    unit: str = ""

    def output_ports(self) -> Mapping[str, Port]:
        return {self.port: Port(unit=self.unit)}

    def input_ports(self) -> Mapping[str, Port]:
        return {self.port: Port()}


class Entry(Junction):
    """One copy's entry of an input."""

    number: int = 0

    def is_for_all(self, signal: Any) -> bool:
        if np.shape(signal)[:1] != (self.count,) and np.size(signal) != 1:
            raise ValueError(
                f"its input '{self.port}' has {len(signal)} entries, and needs one for each of the {self.count} copies."
                f" To give each copy all of it, add `{SHARED_KEY}: [{self.port}]`"
            )
        return np.shape(signal)[:1] != (self.count,)

    def output(self, **inputs: Signal) -> Signal:
        (signal,) = inputs.values()
        return np.ravel(signal)[0] if self.is_for_all(signal) else self.entry_of(signal)

    def entry_of(self, signal: Any) -> Signal:
        return signal[self.number]


def _across_copies(signal: Traced, data: Dealt | Gathered, shape: tuple[int, ...]) -> Traced:
    call = Node("call", tuple(signal.items), data, VARIES | PER_RUN)
    spend(prod(shape))
    return Traced([Node("item", (call,), index) for index in range(prod(shape))], shape)


class Deal(Entry):
    """The same for copies in a loop."""

    def entry_of(self, signal: Any) -> Signal:
        return _across_copies(signal, Dealt(signal.size // self.count), signal.shape[1:])


class Stack(Junction):
    """An output of every copy, along a first axis."""

    def input_ports(self) -> Mapping[str, Port]:
        return {str(number): Port() for number in range(self.count)}

    def output(self, **inputs: Signal) -> Signal:
        if len(set(map(np.shape, inputs.values()))) > 1:
            raise ValueError(f"its output '{self.port}' must have the same width in every copy")
        return np.stack([*inputs.values()])


class Gather(Junction):
    """The same for copies in a loop."""

    def output(self, **inputs: Signal) -> Signal:
        (signal,) = inputs.values()
        return _across_copies(signal, Gathered(self.count), (self.count, *signal.shape))


def read_count(path: str, given: Binding, overrides: Overrides, around: int) -> int:
    """`around` is the number of copies of what holds them."""
    count = given.raw if isinstance(given.raw, bool) else overrides.settled(given.number())
    if not isinstance(count, float) or not count >= 1 or count % 1:
        raise mistake(given.place, f"{path}.{COPIES_KEY} must be a whole number from 1, not {_shown(count)}")
    if count * around > MOST_COPIES:
        cause = f"{path}: {count * around:,.0f} copies{' in all' * (around > 1)} are more than the limit"
        raise mistake(given.place, f"{cause} of {MOST_COPIES:,}", "For runs that do not meet, use a study.")
    return int(count)


def check_fit_one_by_one(budget: Budget, count: int) -> None:
    """Before copies are traced one by one: the one that was traced for all has shown what each takes."""
    looped = {each: operations for each, operations in budget.spent.items() if _is_of_each_copy(each)}
    if sum(looped.values()) * count > MOST_OPERATIONS:
        first = next(iter(looped))
        cause = f"{first.path}: its {count:,} copies must be compiled one by one, and are then too large for the limit"
        fix = "Use fewer, or put a sampled block between them and any continuous state that they drive."
        raise mistake(first.place, f"{cause} of {MOST_OPERATIONS:,} operations", fix)


def _is_of_each_copy(spender: Part | Instance | None) -> bool:
    if isinstance(spender, Instance):
        return EACH in spender.path or isinstance(spender.block, Deal)
    return spender is not None and EACH in spender.label


def _shown(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def read_shared(copy: Part, given: Binding | None) -> set[str]:
    if given is None or (given := given.followed()).raw is None:
        return set()
    names = given.raw if isinstance(given.raw, list) else [given.raw]
    for name in names:
        if not isinstance(name, str) or name not in copy.inputs:
            raise mistake(
                given.place, f"{copy.path} has no input '{name}' to share", suggestion(str(name), copy.inputs)
            )
    return set(names)


def with_index(scope: Scope, index: Any, place: Place) -> Scope:
    """The scope of the values beside `copies`."""
    inner = Scope(scope.files, dict(scope.bindings), {k: v for k, v in scope.known.items() if k != INDEX_NAME})
    inner.bindings[INDEX_NAME] = Binding(index, inner, place)
    return inner


def _junction(block: Junction, path: str, place: Place, drivers: Iterable[Terminal], wire: Place) -> Part:
    instance = Instance(path, place, block, {}, {}, inputs=block.input_ports(), outputs=block.output_ports())
    inputs = {
        name: Terminal(f"{path}.{name}", driver=driver, place=wire)
        for name, driver in zip(instance.inputs, drivers, strict=True)
    }
    output = Terminal(f"{path}.{block.port}", Tap(instance, block.port))
    return Part(path, place, inputs=inputs, outputs={block.port: output}, instance=instance)


class Copies:
    """Some copies, and the one part that stands for them all."""

    def __init__(self, whole: Part, copies: Sequence[Part], shared: set[str]) -> None:
        first = copies[0]
        self.whole, self.copies, self.shared = whole, copies, shared
        self.count, self.is_looped = whole.copies or 1, first.label.endswith(EACH)
        whole.inputs = {name: replace(each) for name, each in first.inputs.items()}
        self.stacks = [self._stack(name, each) for name, each in first.outputs.items()]
        whole.hidden = [*copies, *self.stacks]

    def _stack(self, name: str, first: Terminal) -> Part:
        for copy in self.copies:
            if name not in copy.outputs or copy.inputs.keys() != self.whole.inputs.keys():
                raise mistake(self.whole.place, f"{self.whole.path}: every copy must have the same ports")
        source = first
        while source.driver:
            source = source.driver
        unit = source.tap.instance.outputs[source.tap.port].unit if source.tap else ""
        block = Gather(port=name, count=self.count) if self.is_looped else Stack(port=name, count=len(self.copies))
        block, place = block.replace(unit=unit), self.whole.place
        stack = _junction(block, self.whole.label, place, (each.outputs[name] for each in self.copies), place)
        self.whole.outputs[name] = replace(stack.outputs[name], name=first.name, required=first.required)
        return stack

    def deal(self, stacks: "Mapping[Instance, tuple[Copies, Part]]") -> list[Part]:
        """Drive the copies' inputs, once all wires are known. Gives the blocks that this adds."""
        entries = []
        for name, outer in self.whole.inputs.items():
            if outer.place is None and not outer.required:
                continue
            tap = outer.source()
            feeder, stack = stacks.get(tap.instance, (None, None)) if tap and not tap.indices else (None, None)
            if name in self.shared or not tap:
                drivers = [outer] * len(self.copies)
            elif feeder and stack and feeder.count == self.count:  # so that a block sees which kind of block feeds it
                if feeder.is_looped != self.is_looped:
                    raise NoLoop
                drivers = [*stack.inputs.values()]
            else:
                fresh = [self._entry(name, number, outer) for number in range(len(self.copies))]
                drivers, entries = [each.outputs[name] for each in fresh], entries + fresh
            for copy, driver in zip(self.copies, drivers, strict=True):
                copy.inputs[name].driver, copy.inputs[name].place = driver, outer.place or self.whole.place
        self.whole.hidden += entries
        return entries

    def _entry(self, name: str, number: int, outer: Terminal) -> Part:
        block = (Deal if self.is_looped else Entry)(port=name, count=self.count, number=number)
        wire = outer.place or self.whole.place
        return _junction(block, self.whole.label, wire, [outer], wire)


def once_for_all_copies(problems: Iterable[Problem]) -> list[Problem]:
    """What is said alike of several copies is said of the first."""
    first: dict[Problem, Problem] = {}
    for problem in problems:
        alike = problem._replace(cause=common_path(problem.cause))
        first.setdefault(alike if "]" in problem.cause.partition(" ")[0] else problem, problem)
    return [*first.values()]
