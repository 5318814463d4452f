"""A diagram that is read and checked, and its single runs. Studies and the design tools build on this."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any

from ..codegen.program import Program, Request
from ..document.data_files import used_while_running
from ..document.documents import Files
from ..errors import Place, Problem, UsageError, expect
from ..locating import bundled
from ..model.reading.variables import plain_override
from ..model.settings import Time, check_seed
from ..outline import Outline, outline
from ..results import Result
from .machine import Machine
from .planning import Plan, Planner
from .run import Record, Run, chosen_signals, expected_rows, reported_signals
from .simulation import Simulation, stepped_program

MOST_SUBSTEPS = 64


@lru_cache(maxsize=1024)
def _name_from(diagram: Path, file: Path) -> str:
    return (file.relative_to(diagram.parent) if file.is_relative_to(diagram.parent) else file).as_posix()


class LoadedDiagram:
    """All of `Diagram` but its studies and design tools."""

    def __init__(self, file: Path, files: Files, parameters: Mapping[str, Any] | None = None) -> None:
        self.file = file
        self._overrides: dict[str, Any] = {}
        self._overrides = self.overrides(parameters)
        self._loaded = Planner(file, files)
        self._plan = self._loaded.plan(self._overrides)
        self.model, self._planner = self._plan.model, self._loaded.copy()

    def __repr__(self) -> str:
        return f"<Diagram {self.file.name!r} of {len(self.model.instances)} blocks>"

    @property
    def planner(self) -> Planner:
        """It has the diagram's own files as they were loaded, and those that only overrides name as they are now."""
        if self._planner.files.is_stale(self._loaded.files):
            self._planner = self._loaded.copy()
        return self._planner

    @property
    def name(self) -> str:
        """What `load` takes to find it again."""
        return self.file.stem if bundled().get(self.file.stem) == self.file else str(self.file)

    @property
    def title(self) -> str:
        return str(self.model.document.tree.get("title", self.file.stem))

    @property
    def time(self) -> Time:
        return self.model.time

    @property
    def parameters(self) -> dict[str, Any]:
        return self._plan.parameters(self._overrides)

    @property
    def files(self) -> list[Path]:
        """Every file that it was read from: YAML, own blocks, logs and weights."""
        files = self._planner.files
        return [*files.texts, *sorted(each for path, data in files.data.items() for each in data.stamps or [path])]

    @property
    def sources(self) -> dict[str, str]:
        """The text of its YAML and Python files, by path from its own folder."""
        return {_name_from(self.file, file): text for file, text in self._planner.files.texts.items()}

    @property
    def scope(self) -> dict[str, Any]:
        """The file's `scope` section."""
        return self.model.document.section("scope")

    @property
    def notes(self) -> list[Problem]:
        """What is not a mistake, but may not be what was meant."""
        return self.model.notes

    def outline(self) -> Outline:
        """Its blocks, subsystems, ports and wires."""
        return outline(self.model, self.model.top)

    def overrides(self, parameters: Mapping[str, Any] | None) -> dict[str, Any]:
        """Some parameters in plain form, on top of those that it was loaded with."""
        parameters = {} if parameters is None else parameters
        expect(parameters, Mapping, "parameters", "a mapping of names to values, such as a trim's `overrides`")
        return self._overrides | {str(name): plain_override(value) for name, value in parameters.items()}

    def run(
        self,
        parameters: Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        run: int = 0,
        record: Record = None,
        changes: Iterable[tuple[float, str, Any]] = (),
        substeps: int = 1,
        progress: Callable[[float], None] | None = None,
    ) -> Result:
        """Run from 0 to the stop time.

        `run` picks the noise of that row of a study. `record` replaces the file's list, or is "all". `changes` repeats
        the `(time, name, value)` settings of a stepped run. `substeps` divides the solver's step and leaves all else
        as it is. `progress` is called now and then with the time reached.
        """
        expect(progress, Callable | None, "progress", "a function")
        if not isinstance(substeps, Integral) or not 1 <= substeps <= MOST_SUBSTEPS or (substeps > 1 and changes):
            raise UsageError(f"`substeps` must be a whole number from 1 to {MOST_SUBSTEPS}, and 1 with `changes`.")
        if changes := list(changes):
            return self.start(parameters, seed=seed, run=run, record=record).replay(changes, progress)
        overrides = self.overrides(parameters)
        plan = self.planner.plan(overrides)
        plan = plan.unrolled if substeps > 1 else plan
        model, recorded = plan.model, chosen_signals(plan.model, record)
        program = plan.program(Request(recorded, reported_signals(model), 1, substeps, model.time.last))
        rows = expected_rows(model, recorded, program.buffers)
        with used_while_running(plan.python_files):
            started = self._begin(plan, program, overrides, seed, run, list(recorded))
            started.machine.recorder.expected = rows
            started.advance(model.time.last, progress)
            started.machine.finish()
        started.raise_any_failure()
        return started.result()

    def start(
        self,
        parameters: Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        run: int = 0,
        record: Record = None,
    ) -> Simulation:
        """Begin a run at t = 0, to be stepped from your own loop."""
        overrides = self.overrides(parameters)
        planner = self.planner
        plan = planner.plan(overrides)
        names = list(chosen_signals(plan.model, record))
        with used_while_running(plan.python_files, may_go_on=True):
            started = self._begin(plan, stepped_program(plan, record), overrides, seed, run, names)
        return Simulation(planner, started, record)

    def _begin(
        self, plan: Plan, program: Program, overrides: dict[str, Any], seed: int | None, run: int, names: list[str]
    ) -> Run:
        seed = plan.model.seed if seed is None else check_seed(seed, Place(self.file))
        run, machine = check_seed(run, Place(self.file), "run number"), Machine(program)
        machine.start(seed, run, plan.variables(overrides), plan.python_blocks_for_run(overrides))
        return Run(plan, machine, overrides, seed, run, self.sources, self.data_files(plan), names)

    def data_files(self, plan: Plan) -> list[Path]:
        """Those that a plan was made from, which nothing that is saved from it may overwrite."""
        return [file for each in (self._plan, plan) for data in each.files.values() for file in data.stamps]
