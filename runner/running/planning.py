"""Which model serves which overrides, so that changing a number compiles nothing again."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...blocks import Block, Formula, PythonBlock
from ...blocks.formula_terms import FormulaError
from ...common.arrays import plain
from ...common.collector import collector_paused
from ...common.suggest import suggestion
from ..codegen.program import Program, Request, compile_system, repays_optimising
from ..document.data_files import DataFile, paths_in
from ..document.documents import Files
from ..errors import DiagramError, Problem, UsageError, gathering
from ..ir.tracing import Traced, traced
from ..model.model import Model, build_model
from ..model.reading.copies import Junction, common_path
from ..model.reading.instances import Instance
from ..model.reading.parameters import find_entry
from ..model.reading.variables import (
    Overrides,
    Structural,
    concrete,
    frozen,
    may_vary,
    plain_override,
    split_index,
    traced_values,
)
from ..model.system import System
from ..solvers.newton import find_root

_MOST_KEPT = 32

Names = frozenset[str]


def _with_own_containers(block: Block) -> Block:
    copies = {
        name: deepcopy(value)
        for name in type(block).model_fields
        if isinstance(value := getattr(block, name), list | dict | set)
    }
    return block.replace(**copies) if copies else block


def _computed(formula: Formula) -> Any:
    try:
        formula.check_names(())
        return plain_override(np.asarray(formula(), dtype=float))
    except FormulaError:
        return None


@dataclass(eq=False)
class Plan:
    """A model and its compiled programs."""

    model: Model
    files: Mapping[Path, DataFile]
    """The data files that it names."""
    _programs: dict[Hashable, Program] = field(default_factory=dict)
    _ticks: dict[Hashable, float] = field(default_factory=dict)
    """For how many each program has been asked, as many short runs repay optimising too."""
    _last_checked: tuple[Hashable, dict[str, Any]] | None = None

    @cached_property
    def unrolled(self) -> "Plan":
        """The same with no copies in a loop, for whatever reads the equations."""
        if not (overrides := self.model.overrides).index:
            return self
        files, file = self.model.scopes[""].files, self.model.document.file
        with collector_paused():
            return Plan(build_model(files, file, overrides.afresh()), self.files)

    @property
    def system(self) -> System:
        return self.unrolled._system

    @cached_property
    def _system(self) -> System:
        with collector_paused():
            return System(self.model, find_root)

    @cached_property
    def varying_python(self) -> list[Instance]:
        """The plain-Python blocks whose parameters depend on variables."""
        return [each for each in self.model.instances if each.variables and each.path in self._python]

    @cached_property
    def _python(self) -> dict[str, Block]:
        return {each.path: each.block for each in self.model.instances if isinstance(each.block, PythonBlock)}

    @cached_property
    def python_files(self) -> list[DataFile]:
        """The files that plain-Python blocks open as they run."""
        given = [each.given for each in self.model.instances if each.path in self._python]
        return [self.files[path] for path in paths_in(given)]

    def variables(self, overrides: Mapping[str, Any]) -> dict[str, Any]:
        return {name: overrides[name] for name in self.model.overrides.cells}

    def serves(self, overrides: Mapping[str, Any], changed: str) -> bool:
        """Whether it still does after one value has changed. Quicker than asking the planner."""
        cells, value = self.model.overrides.cells.get(changed), overrides[changed]
        is_alike = cells and getattr(value, "shape", ()) == getattr(cells.value, "shape", ()) and may_vary(value)
        return bool(is_alike) and self.model.overrides.hold_for(overrides)

    def check_parameters(self, overrides: Mapping[str, Any]) -> None:
        """Raise what blocks say of other values of the variables, without reading the diagram again.

        Values that pass may still be refused by the planner.
        """
        own, problems = self.model.overrides, list[Problem]()
        if any(frozen(overrides[name]) != frozen(own.values[name]) for name in own.values.keys() - own.variable):
            return
        instances, computed = self._checked
        if computed.size and not np.isfinite(concrete(computed, overrides)).all():
            return  # the expression at fault says more than the block
        for instance in instances:
            with gathering(problems):
                instance.checked_at(overrides)
        if problems:
            raise DiagramError(problems)

    @cached_property
    def _checked(self) -> tuple[list[Instance], Traced]:
        """The compiled blocks whose parameters depend on variables, and what expressions compute for them."""
        instances = [each for each in self.model.instances if each.variables and each.path not in self._python]
        nodes = traced_values([each.given for each in instances])
        return instances, traced([node for node in nodes if node.op != "load"])

    def python_blocks_for_run(self, overrides: Mapping[str, Any]) -> dict[str, Block]:
        """The plain-Python blocks at these values of the variables, with no list that an earlier run changed."""
        fresh = {path: _with_own_containers(block) for path, block in self._python.items()}
        return fresh | {instance.path: instance.checked_at(overrides) for instance in self.varying_python}

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        scope = self.model.scopes[""]
        return {
            name: scope.number(name) if scope.is_number(name) and type(each.raw) is not bool else each.followed().raw
            for name, each in scope.bindings.items()
        }

    def parameters(self, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """The top-level parameters as plain Python values."""
        variables = self.model.overrides.cells
        return {
            name: plain(overrides[name] if name in variables else concrete(value, overrides))
            for name, value in self._parameters.items()
        }

    def parameter(self, name: str, overrides: Mapping[str, Any]) -> Any:
        """What `kp`, `pid.kp` or `rov.linear_damping[0]` stands for. A diagram's parameter that is text gives None."""
        whole, index = split_index(name)
        owner, _, key = whole.rpartition(".")
        if "[" in owner and self.unrolled is not self:
            return self.unrolled.parameter(name, overrides)
        if (entry := find_entry(self.model.scopes, whole)) is not None:
            values = {key: entry}
        elif scope := self.model.scopes.get(owner):
            values = {each: scope.number(each) if scope.is_number(each) else None for each in scope.bindings}
        elif instance := self._instances.get(owner):
            values = self._block_parameters(instance, overrides)
        elif (entries := self._block_entries(owner, overrides)) is not None:
            values = entries
        else:
            known = filter(None, [*self._instances, *self.model.scopes])
            raise UsageError(f"There is no block '{owner}'. {suggestion(owner, known)}")
        if key not in values:
            raise UsageError(f"{owner or 'The diagram'} has no parameter '{key}'. {suggestion(key, values)}")
        value = concrete(values[key], overrides)
        try:
            return plain_override(np.asarray(value)[index]) if index else value
        except IndexError:
            raise UsageError(f"There is no element '{name}'.") from None

    def _block_parameters(self, instance: Instance, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """Several are often asked for in a row."""
        key, last = (instance, *(frozen(overrides[name]) for name in sorted(instance.variables))), self._last_checked
        if not last or last[0] != key:
            last = self._last_checked = key, dict(instance.checked_at(overrides))
        return last[1]

    def _block_entries(self, name: str, overrides: Mapping[str, Any]) -> dict[str, Any] | None:
        """Those of a block's mapping, such as `tank.initial`. A formula that needs no signal gives its number."""
        path, _, key = name.rpartition(".")
        entries = self._block_parameters(self._instances[path], overrides).get(key) if path in self._instances else None
        if not isinstance(entries, Mapping):
            return None
        return {key: _computed(each) if isinstance(each, Formula) else each for key, each in entries.items()}

    @cached_property
    def _instances(self) -> dict[str, Instance]:
        """The first of some copies stands for all."""
        named = [each for each in self.model.instances if not isinstance(each.block, Junction)]
        return {common_path(each.path): each for each in reversed(named)} | {each.path: each for each in named}

    def program(self, request: Request) -> Program:
        key = (tuple(request.recorded), tuple(request.watched), request.lanes, request.substeps, request.is_stepped)
        # A stepped run asks again at a change of parameters, which must not wait for another compile.
        self._ticks[key] = request.expected_ticks + (0 if request.is_stepped else self._ticks.get(key, 0))
        program, request = self._programs.get(key), request._replace(expected_ticks=self._ticks[key])
        if program is None or (not program.source.optimise and repays_optimising(request.expected_ticks)):
            with collector_paused():
                program = self._programs[key] = compile_system(self._system, request)
        return program


class Planner:
    """It reads each file once, so all its plans agree on what the files hold."""

    def __init__(self, file: Path, files: Files) -> None:
        self.file, self.files = file, files
        self._structural: dict[Hashable, Names] = {}
        self._plans: OrderedDict[Hashable, list[Plan]] = OrderedDict()
        self._lock = threading.RLock()

    def copy(self) -> "Planner":
        """A planner that starts with the same files and plans."""
        planner = Planner(self.file, self.files.copy())
        planner._structural = dict(self._structural)
        planner._plans = OrderedDict((key, list(plans)) for key, plans in self._plans.items())
        return planner

    def plan(self, overrides: Mapping[str, Any], by_row: Names = frozenset()) -> Plan:
        """`by_row` names those that differ between the rows of a study. Such a plan serves only that study's runs."""
        numeric = frozenset(name for name, value in overrides.items() if may_vary(value))
        forms = frozenset(
            (name, getattr(v, "shape", ()) if name in numeric else frozen(v)) for name, v in overrides.items()
        )
        family = forms, by_row

        def key(structural: Names) -> Hashable:
            return family, frozenset((name, frozen(overrides[name])) for name in structural)

        with self._lock:
            structural = self._structural.get(family, frozenset())
            for plan in self._plans.get(key(structural), ()):
                if plan.model.overrides.hold_for(overrides):
                    self._plans.move_to_end(key(structural))
                    return plan
            plan = self._build(overrides, numeric - structural, by_row)
            structural = self._structural[family] = numeric - plan.model.overrides.variable
            self._plans.setdefault(key(structural), []).append(plan)
            if len(self._plans) > _MOST_KEPT:
                self._plans.popitem(last=False)
            return plan

    def _build(self, overrides: Mapping[str, Any], variable: Names, by_row: Names) -> Plan:
        """A plan in which as many as can of some overrides stay variables."""
        try:
            with collector_paused():
                self.files.named.clear()
                model = build_model(self.files, self.file, Overrides(overrides, variable, by_row), may_loop=True)
            return Plan(model, {path: self.files.data[path] for path in self.files.named})
        except Structural as found:
            variable -= found.names
        except DiagramError:
            if not variable:
                raise
            variable = frozenset()  # with plain numbers the message is clearer, and a gain of zero closes no loop
        return self._build(overrides, variable, by_row)
