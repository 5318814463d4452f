"""A diagram that has passed every check, and the one pass that gathers its mistakes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...blocks import PythonBlock
from ...common.arrays import element_names
from ...common.budget import Budget, OverBudget, end_reading, limited
from ...common.suggest import suggestion
from ..document.documents import Document, Files
from ..errors import AlreadyReported, DiagramError, Place, Problem, gathering, mistake
from .looping import check_loop, memory_problems
from .order import Stage, order_outputs
from .rates import Neighbourhood, Rates
from .reading.copies import EACH, NoLoop, check_fit_one_by_one, common_path, once_for_all_copies
from .reading.flatten import Flattener, walk
from .reading.instances import Instance, Tap
from .reading.scopes import Scope
from .reading.variables import Overrides, Structural
from .reading.wiring import Part
from .settings import Time, check_seed, read_time
from .widths import Widths


@dataclass(eq=False)
class Model:
    document: Document
    top: Part
    instances: list[Instance]
    scopes: Mapping[str, Scope]
    overrides: Overrides
    time: Time
    rates: Rates
    widths: Widths
    order: list[Stage] = field(default_factory=list)
    seed: int = 0
    record: dict[str, Tap] = field(default_factory=dict)
    report: dict[str, Tap] = field(default_factory=dict)
    notes: list[Problem] = field(default_factory=list)

    @cached_property
    def signals(self) -> dict[str, Tap]:
        """Every output of every block and subsystem, by its usual name."""
        named: dict[str, Tap] = {}
        for part in walk(self.top, into_copies=False):
            for name, tap in _outputs(part).items():
                if named.setdefault(name, tap) != tap:  # its subsystem has an output of that name
                    named[f"{name}.out"] = tap
        return named

    @cached_property
    def _outermost(self) -> dict[Tap, str]:
        return {tap: name for name, tap in sorted(self.signals.items(), key=lambda pair: -pair[0].count("."))}

    def name_of(self, tap: Tap) -> str:
        """A signal's name as near to the top level as it has one."""
        return self._outermost.get(tap) or self._outermost[tap._replace(indices=())] + tap.index_text

    @property
    def report_columns(self) -> list[str]:
        """The name of each number in the report, as a study's table has it."""
        return [
            each for name, tap in self.report.items() for each in element_names(name, self.widths.signal(tap).shape)
        ]

    def find(self, text: Any, place: Place | None = None, whole_blocks: bool = False) -> dict[str, Tap]:
        """The signal that some text names, under its usual name. With `whole_blocks`, a block gives all its outputs."""
        place = place or Place(self.document.file)
        part, port, indices = self.top.find(text, place)
        if whole_blocks and port is None and not indices and not part.broken and part.outputs:
            return _outputs(part)
        if port not in part.outputs and port in part.inputs:
            terminal = part.inputs[port]
        else:
            port = part.port("output", port, place)
            terminal = part.outputs[port]
        if (tap := terminal.source()) is None:
            raise AlreadyReported if terminal.required else mistake(place, f"{terminal.name} is not connected")
        tap = tap._replace(indices=tap.indices + indices)
        try:
            self.widths.signal(tap)
        except IndexError as error:
            raise (AlreadyReported if self.widths.is_doubted(tap) else mistake(place, str(error))) from None
        return {usual_name(part.path, part.outputs, port) + "".join(text.partition("[")[1:]).replace(" ", ""): tap}

    @cached_property
    def _other_names(self) -> dict[str, str]:
        others = {}
        for part in walk(self.top, into_copies=False):
            if len(part.outputs) == 1:
                (port,) = part.outputs
                usual = usual_name(part.path, part.outputs, port)
                others[usual] = part.path if usual != part.path else f"{part.path}.{port}"
        return others

    def aliases(self, names: Collection[str]) -> dict[str, str]:
        """The other way to write each of some signals' names: with its block's only port, or without."""
        others, split = self._other_names, [(name, *name.partition("[")) for name in names]
        return {others[base] + bracket + rest: name for name, base, bracket, rest in split if base in others}


def usual_name(path: str, ports: Collection[str], port: str) -> str:
    """A signal goes by its block's name alone if it is that block's one port `out`."""
    return path if len(ports) == 1 and port == "out" and port in ports else f"{path}.{port}"


def _outputs(part: Part) -> dict[str, Tap]:
    return {
        usual_name(part.path, part.outputs, port): tap
        for port, terminal in part.outputs.items()
        if (tap := terminal.source())
    }


def build_model(files: Files, file: Path, overrides: Overrides, may_loop: bool = False) -> Model:
    """Read and check a diagram. Raises `DiagramError` with every mistake that can be found.

    With `may_loop`, one copy stands for many where it can. Such a model is only good for compiling.
    """
    document, reader, budget = (
        files.document(file),
        Flattener(files, overrides, "loop" if may_loop else "each"),
        Budget(),
    )
    try:
        with limited(budget), np.errstate(all="ignore"):
            return _checked_model(document, reader, overrides)
    except (NoLoop, Structural) as error:
        if isinstance(error, Structural) and EACH not in error.names:
            raise
        check_fit_one_by_one(budget, overrides.index.count if overrides.index else 1)
        return build_model(files, file, overrides.afresh())
    except (OverBudget, MemoryError) as error:
        if reader.problems:  # looking for the likely fixes of thousands of mistakes is work too
            raise DiagramError(reader.problems) from None
        limit = "the memory" if isinstance(error, MemoryError) else f"the limit of {error}"
        place, path = (budget.spender.place, f"{budget.spender.path}: ") if budget.spender else (document.place(), "")
        fix = "Use fewer blocks, narrower signals or smaller matrices."
        raise mistake(place, f"{path}by here, the diagram is too large for {limit}", fix) from None


def _checked_model(document: Document, reader: Flattener, overrides: Overrides) -> Model:
    top, problems = reader.flatten(document), reader.problems
    end_reading()
    time = read_time(document, reader)
    problems += _top_level_problems(document, top, overrides)
    if time is None:
        raise DiagramError(once_for_all_copies(problems))
    rates = Rates(time.step, problems, time.solver)
    model = Model(document, top, reader.instances, reader.scopes, overrides, time, rates, Widths(rates))
    rates.infer(model.instances)
    for instance in model.instances:
        try:
            _connect(instance, model)
        except DiagramError as error:
            problems += error.problems
            instance.faulty = True
    problems += model.widths.infer(model.instances)
    model.order = order_outputs(model.widths, problems, model.notes)
    if overrides.index:
        if not overrides.hold_for_each(overrides.values, 1).all():
            raise NoLoop
        check_loop(model.widths, model.order, time.solver)
        problems += memory_problems(model.widths, overrides.index.count)
    _read_requests(model, problems)
    if problems:
        raise DiagramError(once_for_all_copies(problems))
    model.notes = once_for_all_copies(model.notes)
    return model


def _connect(instance: Instance, model: Model) -> None:
    if not instance.faulty:
        with instance.blamed(), instance.precomputing():
            connected = instance.block.connect(Neighbourhood(instance, model.rates, model.notes, model.time.stop))
            if isinstance(connected, PythonBlock):  # it is made again from `given`, for each run and on each worker
                before, fields = vars(instance.block), type(connected).model_fields
                instance.given |= {
                    name: value for name in fields if (value := getattr(connected, name)) is not before[name]
                }
            if connected is not instance.block:
                instance.block, instance.inputs = connected, connected.input_ports()


def _top_level_problems(document: Document, top: Part, overrides: Overrides) -> list[Problem]:
    problems = []
    if top.inputs:
        fix = "Use this file as a block's type in another diagram, or replace the inputs with sources."
        problems.append(Problem(document.place("inputs"), "only a subsystem can have inputs", fix))
    if not document.section("blocks"):
        problems.append(Problem(document.place("blocks"), "the diagram has no blocks"))
    if unused := [name for name in overrides.values if name not in overrides.used]:
        parts = {part.path: part for part in walk(top)}
        for name in unused:
            owner = name.rpartition(".")[0]
            if not any(part.broken and common_path(name).startswith(path + ".") for path, part in parts.items()):
                cause = f"'{name}' cannot be set, as there is no block '{owner}'"
                problems.append(Problem(document.place("blocks"), cause, suggestion(owner, [*parts, "time"])))
    return problems


def _read_requests(model: Model, problems: list[Problem]) -> None:
    """The seed, and what to record and to report."""
    document = model.document
    with gathering(problems):
        model.seed = check_seed(document.section("seed"), document.place("seed"))
    for name, text in document.section("report").items():
        with gathering(problems):
            (model.report[name],) = model.find(text, document.place("report", name)).values()
    for index, text in enumerate(document.section("record")):
        with gathering(problems):
            model.record |= model.find(text, document.place("record", index), whole_blocks=True)
    if "record" not in document.tree:
        with gathering(problems):
            model.record = model.signals
