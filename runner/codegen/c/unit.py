"""A system with a boundary, as a header and a source file."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from itertools import groupby
from string import Template
from typing import Any

import numpy as np

from ...ir.nodes import ALWAYS, VARIES, Cells, Node, Value, Variable, ancestors
from ...ir.operations import PLACES
from ...ir.procedures import Procedure, nodes_in
from ...model.boundary import Boundary, Member
from ...model.noise import SEED
from ...model.status import BUSY, FAILED, PAUSED, WATCHING
from ...model.system import System
from ..layout import MemoryLayout
from ..program import Request, scheduled
from .grouping import Grouping
from .interface import Interface, template
from .memory import Struct
from .precision import literal
from .statements import Functions
from .text import string

SolverCauses = Mapping[Any, tuple[str, str, str]]
"""For each way in which the solver gives up: the kind of its suspects, the cause and the fix."""


def _checking(boundary: Boundary) -> Procedure:
    """Leaves with a status if the parameters are not such as the trace rests on."""
    variables = list(boundary.model.overrides.cells.values())
    given = {each.cells for each in boundary.parameters}
    tests = [
        Node("not", (each.test,)) if each.answer else each.test
        for variable in variables
        for each in variable.assumptions
    ]
    tests += [
        Node("not", (Node("lt", (Node("abs", (x,)), np.inf)),)) for v in variables if v in given for x in v.loads()
    ]
    nodes = ancestors(Node("exit", (ALWAYS, test), 1, VARIES) for test in tests)
    return Procedure("check_parameters", lambda: [node for node in nodes if node.op not in PLACES])


class Unit:
    def __init__(self, system: System, boundary: Boundary, interface: Interface, solver_causes: SolverCauses) -> None:
        self._solver_causes = solver_causes
        self.system, self.boundary, self.interface = system, boundary, interface
        self.tick, schedule = scheduled(system, Request({}, {}, is_stepped=True))
        grouping, layout = Grouping(system, [schedule.setup, schedule.start, schedule.tick]), MemoryLayout()
        procedures = schedule._replace(tick=grouping.regrouped(schedule.tick))._asdict()
        procedures["check"] = _checking(boundary)
        layout.place(procedures.values())
        for deferred in layout.deferred:  # the list grows
            layout.place([deferred])
        interface.precision.find_times(node for each in procedures.values() for node in nodes_in(each.body))
        self.struct = Struct(layout, interface.precision, boundary.path)
        self.functions = Functions(self.struct, grouping, f"{interface.name}_state")
        self._entries = {key: self.functions.name_of(each) for key, each in procedures.items()}

    def _copies(self, members: list[Member], pointer: str, is_inward: bool = True) -> Iterator[str]:
        for member in members:
            inner, outer = f"s->{self.struct.array(member.cells).name}", f"{pointer}->{self.interface.field(member)}"
            if member.shape:
                target, source = (inner, outer) if is_inward else (outer, inner)
                yield f"memcpy({target}, {source}, sizeof {target});"
            else:
                yield f"{inner}[0] = {outer};" if is_inward else f"{outer} = {inner}[0];"
        if not members:
            yield f"(void)s, (void){pointer};"

    def _filling(self, cells: Cells, values: list[Value]) -> Iterator[str]:
        field = self.struct.array(cells)
        numbers = np.array([0.0 if type(value) is Node else value for value in values], dtype=float)
        if len({each.tobytes() for each in numbers}) > 1:
            table = self.functions.library.table(numbers.tobytes(), field.kind)
            yield f"memcpy(s->{field.name}, {table}, sizeof s->{field.name});"
        elif any(numbers.tobytes()):
            loop = f"for (long i = 0; i < {field.size}; i++) " * (field.size > 1)
            yield f"{loop}s->{field.name}[{'i' if loop else 0}] = {literal(numbers[0], field.kind)};"

    def _first_values(self) -> Iterator[str]:
        given = {each.cells for each in self.boundary.parameters}
        first = dict(self.tick.initial) | {SEED: [float(self.boundary.model.seed)]}
        for cells in [each for each in self.struct.fields if isinstance(each, Cells) and each not in given]:
            yield from self._filling(cells, first.get(cells) or np.ravel(cells.fill).tolist())

    def _condition(self, key: Hashable, test: str = "!= 0") -> str:
        """A test of one number in memory, or nothing if the code has no use for that number."""
        return f"{self.struct.element(self._cells[key], 0).text} {test}" if key in self._cells else ""

    @cached_property
    def _cells(self) -> dict[Hashable, Cells]:
        return {cells.key: cells for cells in self.struct.fields if isinstance(cells, Cells)}

    def _flagged(self, kind: str, causes: Mapping[str, str | None]) -> Iterator[str]:
        for path, cause in causes.items():
            if cause and (test := self._condition((kind, path))):
                yield f"if ({test}) return {string(f'{path}: {cause}')};"

    def _state_failures(self, is_continuous: bool) -> Iterator[str]:
        for instance, each in self.system.equations.items():
            cells = each.state[0].data[0] if each.state and (each.slopes is not None) == is_continuous else None
            if cells in self.struct.fields:
                test = f"{'isinf' if instance.block.holds_nan else '!isfinite'}({self.struct.element(cells, 'i').text})"
                cause = string(f"{instance.path}: its state is no longer finite")
                yield f"for (long i = 0; i < {cells.size}; i++) if ({test}) return {cause};"

    def _solver_failures(self) -> Iterator[str]:
        if not (suspects := self.tick.advance.suspects):
            return
        for failure, (kind, cause, _) in self._solver_causes.items():
            # The suspects of one block stand in a row, so the last of them serves for all.
            last = -1
            for path, same in groupby(each.path for each in getattr(suspects, kind)):
                last += len([*same])
                tests = self._condition(("solver", "failure"), f"== {int(failure)}")
                tests += f" && {self._condition(('solver', 'culprit'), f'<= {last}')}"
                yield f"if ({tests}) return {string(f'{path}: {cause}')};"

    def _failures(self) -> Iterator[str]:
        """A discrete state that fails takes continuous ones with it in the same tick, so it is blamed first."""
        stops = {instance.path: instance.block.stop_failure() for instance in self.system.equations}
        loops = {loop.name: "the algebraic loop has no solution" for loop in self.system.loops}
        yield from self._flagged("stop", stops | loops)
        yield f"if ({self.struct.element(FAILED, 0).text} == 0) return NULL;"
        yield from self._state_failures(is_continuous=False)
        yield from self._flagged("solver", loops)
        yield from self._solver_failures()
        yield from self._state_failures(is_continuous=True)

    def files(self) -> dict[str, str]:
        boundary, interface = self.boundary, self.interface
        lines = {
            "take_parameters": self._copies(boundary.parameters, "parameters"),
            "give_parameters": self._copies(boundary.parameters, "parameters", is_inward=False),
            "take_inputs": self._copies(boundary.inputs, "in"),
            "give_outputs": self._copies(boundary.outputs, "out", is_inward=False),
            "failures": self._failures(),
        }
        parts = {key: "\n    ".join(each) for key, each in lines.items()}
        parts |= {"watching": self.struct.element(WATCHING, 0).text, "paused": str(PAUSED), "busy": str(BUSY)}
        parts["first_values"] = "\n    ".join(self._first_values())
        parts["functions"] = "\n\n".join([self.functions.library.text(), *self.functions.texts]).lstrip()
        parts["defaults"] = interface.initializer(
            boundary.parameters, [each.cells.value for each in boundary.parameters if isinstance(each.cells, Variable)]
        )
        parts["state"] = "\n    ".join(f"{each.kind} {each.name}[{each.size}];" for each in self.struct.members())
        words = interface.words | self._entries | parts
        return {f"{interface.name}.{end}": Template(template(f"unit.{end}")).substitute(words) for end in "hc"}
