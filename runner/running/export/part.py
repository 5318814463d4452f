"""What is exported: a part of a diagram with its tunable parameters, and the vectors that it is tested against."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....blocks.formula import parse
from ....blocks.formula_terms import CONSTANTS, FormulaError
from ...codegen.c.programs import Vectors
from ...codegen.program import Request, compile_system
from ...document.data_files import used_while_running
from ...errors import Place, UsageError, mistake
from ...model.boundary import Boundary, with_boundary
from ...model.model import Model
from ...model.reading.variables import may_vary, split_index
from ...model.reading.wiring import Part
from ..copied_parameters import common_value
from ..loaded import LoadedDiagram
from ..machine import Machine
from ..planning import Plan, Planner

_MOST_IN_VECTORS = 5_000_000


def _part(model: Model, path: str) -> Part:
    if not path:
        return model.top
    place = Place(model.document.file)
    part, port, indices = model.top.find(path, place)
    part = part.children.get(port, part) if port and port not in part.inputs else part
    if indices or part.path != path or part.type_name == "input":
        raise mistake(place, f"'{path}' is a signal", "Name a subsystem or a block to export.")
    if part.copies:
        raise mistake(part.place, f"{path} is several copies", "Export a subsystem that holds it, or the diagram.")
    return part


def _is_computed(raw: Any, model: Model) -> bool:
    """Whether a value is written in terms of parameters, or of `index`."""
    if isinstance(raw, list):
        return any(_is_computed(each, model) for each in raw)
    try:
        names = parse(raw.replace("$", ""))[1] if isinstance(raw, str) else ()
    except FormulaError:
        return False
    return any(name not in CONSTANTS or any(name in each.bindings for each in model.scopes.values()) for name in names)


def _own_parameters(model: Model, part: Part) -> list[str]:
    """Those of a block, or a subsystem's numbers that are not computed from its others."""
    if part.instance:
        return list(part.instance.given)
    scope = model.scopes[part.path]
    return [
        name
        for name, each in scope.bindings.items()
        if scope.is_number(name)
        and type(each.raw) is not bool
        and (each.scope is not scope or not _is_computed(each.raw, model))
    ]


def _tunable(plan: Plan, part: Part, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A part's own parameters, and any number that an override sets inside it."""
    prefix = f"{part.path}." if part.path else ""
    inside = [name for name in overrides if name.startswith(prefix) and not name.startswith("time.")]
    computed = {split_index(name)[0] for name in inside if _is_computed(overrides[name], plan.model)}
    given = [name for name in inside if split_index(name)[0] not in computed]
    values = {}
    for name in [*(prefix + each for each in _own_parameters(plan.model, part)), *given]:
        whole = split_index(name)[0]
        with suppress(UsageError):  # an entry of a mapping, a first state, or what differs among copies
            values[whole] = common_value(plan, whole, overrides)
    return {name: value for name, value in values.items() if isinstance(value, float | np.ndarray) and may_vary(value)}


def _started(plan: Plan, request: Request, overrides: Mapping[str, Any]) -> Machine:
    # The names of the watched signals are no key to them, so this program is not kept with the plan's.
    machine = Machine(compile_system(plan.system, request))
    machine.start(plan.model.seed, 0, plan.variables(overrides), plan.python_blocks_for_run(overrides))
    return machine


@dataclass
class Exported:
    diagram: LoadedDiagram
    overrides: dict[str, Any]
    plan: Plan
    boundary: Boundary

    @classmethod
    def of(cls, diagram: LoadedDiagram, path: str, overrides: dict[str, Any]) -> "Exported":
        whole = diagram.planner.plan(overrides)
        tunable = _tunable(whole, _part(whole.model, path), overrides)
        others = {name: value for name, value in overrides.items() if split_index(name)[0] not in tunable}
        plan = Planner(diagram.file, diagram.planner.files.copy()).plan(others | tunable).unrolled
        names = {name: name.removeprefix(f"{path}.") for name in tunable}
        return cls(diagram, overrides, plan, with_boundary(plan.model, _part(plan.model, path), names))

    def _inputs(self, ticks: int) -> tuple[int, dict[Any, np.ndarray]]:
        """What the inputs are in a run of the whole diagram, for as many of the ticks as that lasts."""
        inputs = [each for each in self.boundary.inputs if not each.announces]
        rows: list[list[Any]] = []
        if inputs:
            whole = self.diagram.planner.plan(self.overrides).unrolled
            terminals = _part(whole.model, self.boundary.path).inputs
            taps = {name: tap for name, each in terminals.items() if (tap := each.source())}
            with used_while_running(whole.python_files):
                machine = _started(whole, Request({}, taps, is_stepped=True), self.overrides)
                while len(rows) < ticks and not machine.finished:
                    machine.peek()
                    rows.append([machine.watched(name).flatten() for name in taps])
                    machine.advance(len(rows))
        values = {each.cells: np.array([row[index] for row in rows]) for index, each in enumerate(inputs)}
        for flag in (each for each in self.boundary.inputs if each.announces):
            (clock,) = flag.rate.clocks
            values[flag.cells] = np.isin(np.arange(len(rows)), getattr(clock, "ticks", ()))[:, None].astype(float)
        return len(rows) if inputs else ticks, values

    def vectors(self, seconds: float) -> Vectors:
        """The part in native code, on the inputs that it has in the diagram, each held through its step."""
        model, members = self.plan.model, [*self.boundary.inputs, *self.boundary.outputs]
        ticks = min(seconds / model.time.step, model.time.last) + 1
        if ticks * max(1, sum(each.cells.size for each in members)) > _MOST_IN_VECTORS:
            raise UsageError(f"The test vectors would hold over {_MOST_IN_VECTORS:,} numbers. Ask for fewer seconds.")
        ticks, values = self._inputs(round(ticks))
        machine, rows = _started(self.plan, Request({}, {}, is_stepped=True), model.overrides.values), []
        while len(rows) < ticks and not machine.finished:
            for cells, inputs in values.items():
                if cells.key in machine.cells:
                    machine.cells[cells.key][:, 0] = inputs[len(rows)]
            machine.advance(len(rows) + 1)
            rows.append([machine.cells[each.cells.key][:, 0].copy() for each in self.boundary.outputs])
        values = {cells: inputs[: len(rows)] for cells, inputs in values.items()}
        values |= {each.cells: np.array([row[i] for row in rows]) for i, each in enumerate(self.boundary.outputs)}
        ending = machine.endings.get(0)
        return Vectors(len(rows), values, "OK" if ending is None else "FAILED" if ending.failure else "STOPPED")
