"""A diagram, or one part of it, cut out to run under a caller that gives its inputs and takes its outputs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

from ...blocks import Block, Port, PythonBlock
from ..errors import DiagramError, mistake
from ..ir.nodes import ALWAYS, VARIES, Cells, Node, store
from ..ir.simplify import apply
from ..ir.tracing import traced
from .clocks import Listed, Rate
from .equations import Equations, Shape
from .memory import Counters
from .model import Model
from .order import order_outputs
from .reading.instances import Instance, Tap
from .reading.wiring import Part, Terminal
from .widths import Widths


class Member(NamedTuple):
    """An input, an output or a parameter, as the caller sees it."""

    name: str
    cells: Cells
    shape: Shape
    port: Port = Port()
    rate: Rate = Rate()
    announces: str = ""
    """For a flag: the inputs that have a new sample when it is set."""


@dataclass
class Boundary:
    model: Model
    path: str
    """Of the part, or empty for the whole diagram."""
    inputs: list[Member]
    outputs: list[Member]
    parameters: list[Member]


class _Inlet(Block):
    value: Any = None

    def output(self) -> Any:
        return self.value


class _Counters(Counters):
    def follow(self, rate: Rate, due: Node) -> None:
        """Let a rate have its samples when the caller says so, and not at its own ticks."""
        cells = Cells(("samples", rate), flags=VARIES)
        self._known[rate] = due, cells.load()
        self.commits.append(store(ALWAYS, cells, 0, apply("add", cells.load(), due)))


def _member(model: Model, kind: str, name: str, tap: Tap) -> Member:
    shape, port = model.widths.signal(tap).shape, tap.instance.outputs[tap.port]
    port = replace(port, components=()) if tap.indices else port
    return Member(name, Cells((kind, name), prod(shape)), shape, port, model.rates.of(tap))


def _through(terminal: Terminal | None, inlets: Mapping[Terminal, Instance]) -> Tap | None:
    """The inlet that drives a terminal, if one does."""
    indices = ()
    while terminal and terminal not in inlets:
        terminal, indices = terminal.driver, terminal.indices + indices
    return Tap(inlets[terminal], "out", indices) if terminal else None


def _rewire(part: Part, inside: list[Instance], inlets: Mapping[Terminal, Instance]) -> None:
    for each in (parts := [part]):
        parts += each.hidden or each.children.values()
        for name, terminal in each.inputs.items():
            if each.instance and (tap := _through(terminal, inlets)):
                each.instance.sources[name] = tap
    known = {*inside, *inlets.values()}
    for instance in inside:
        if any(tap.instance not in known for tap in instance.sources.values()):
            cause = "a gated subsystem that wires an input straight to an output cannot be exported"
            raise DiagramError([instance.problem(cause, "Put a Gain of 1 in between.")])


def _flags(inputs: list[Member], counters: _Counters) -> list[Member]:
    """Samples that came at a log's times come when the caller says so."""
    flags = []
    for clock in dict.fromkeys(c for each in inputs for c in each.rate.clocks if isinstance(c, Listed)):
        names, rate = [each.name for each in inputs if clock in each.rate.clocks], Rate(frozenset({clock}))
        cells = Cells(("new", names[0]), flags=VARIES)
        counters.follow(rate, apply("ne", cells.load(), 0.0))
        flags.append(Member(f"{names[0]}_is_new", cells, (), rate=rate, announces=", ".join(names)))
    return flags


def _cut(model: Model, part: Part) -> tuple[list[Member], dict[str, Tap]]:
    """Leave only a part's blocks in the model, at the rates and widths that they have in their place."""
    inside = [each for each in model.instances if f"{each.path}.".startswith(f"{part.path}.")]
    inside = [part.instance] if part.instance else inside  # without the blocks that a gate adds under its own path
    if outer := [gate for each in inside for gate in each.gates if gate not in inside]:
        owner = outer[0].path.rpartition(".")[0]
        raise mistake(part.place, f"{part.path} runs only when {outer[0].path} says so", f"Export {owner}.")
    inputs, inlets = [], {}
    for name, terminal in part.inputs.items():
        if tap := terminal.source():
            inputs.append(member := _member(model, "input", name, tap))
            block = _Inlet.model_construct(value=traced(member.cells.loads(), member.shape))
            inlets[terminal] = Instance(f"{part.path}.{name}", part.place, block, {}, {}, outputs={"out": member.port})
            model.rates.blocks[inlets[terminal]] = member.rate
    outputs = {name: _through(terminal, inlets) or terminal.source() for name, terminal in part.outputs.items()}
    _rewire(part, inside, inlets)
    model.instances, model.widths = [*inlets.values(), *inside], Widths(model.rates, counters := _Counters())
    inputs += _flags(inputs, counters)
    problems = model.widths.infer(model.instances)
    model.order = order_outputs(model.widths, problems, [])
    if problems:
        raise DiagramError(problems)
    return inputs, {name: tap for name, tap in outputs.items() if tap}


def with_boundary(model: Model, part: Part, tunable: Mapping[str, str]) -> Boundary:
    """It changes the model, which must be its own. `tunable` gives the caller's name for each override."""
    inputs, taps = _cut(model, part) if part.path else ([], model.report or model.record)
    if python := [each for each in model.instances if isinstance(each.block, PythonBlock)]:
        cause = "it runs as plain Python, so it cannot be exported"
        raise DiagramError(
            [each.problem(cause, "Write it as a Block, or export a part without it.") for each in python]
        )
    outputs = [_member(model, "output", name, tap) for name, tap in taps.items()]
    stores: list[Node] = [
        store(ALWAYS, member.cells, *each)
        for member, tap in zip(outputs, taps.values(), strict=True)
        for each in enumerate(model.widths.signal(tap).items)
    ]
    model.widths.equations[Instance(part.path, part.place, _Inlet(), {}, {})] = Equations(ALWAYS, effects=stores)
    parameters = []
    for name, variable in model.overrides.cells.items():
        variable.fill = variable.value
        if name in tunable:
            parameters.append(Member(tunable[name], variable, getattr(variable.value, "shape", ())))
    return Boundary(model, part.path, inputs, outputs, parameters)
