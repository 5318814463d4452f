"""A loaded diagram, and the ways to run it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .codegen.program import Program, Request
from .document.documents import Files
from .errors import Place, Problem, UsageError, expect
from .locating import bundled, locate
from .model.reading.variables import plain_override
from .model.settings import Time, check_seed
from .outline import Outline, outline
from .results import Result
from .running.machine import Machine
from .running.planning import Plan, Planner
from .running.run import Record, Run, chosen_signals, expected_rows, reported_signals
from .running.simulation import Simulation, stepped_program

if TYPE_CHECKING:
    from .design.linear_model import LinearModel
    from .design.parameters import SavedSettings
    from .design.step_check import StepCheck
    from .design.trim import Trim
    from .design.tune import Tuning
    from .studies.study import Study


MOST_SUBSTEPS = 64


@lru_cache(maxsize=1024)
def _name_from(diagram: Path, file: Path) -> str:
    return (file.relative_to(diagram.parent) if file.is_relative_to(diagram.parent) else file).as_posix()


def load(name: str | os.PathLike, parameters: Mapping[str, Any] | None = None) -> "Diagram":
    """Read and check a YAML file, or a bundled diagram by name. `parameters` then apply to every run."""
    expect(name, str | os.PathLike, "name", "a path, or the name of a bundled diagram")
    return Diagram(locate(name), Files(), parameters)


class Diagram:
    """A checked diagram. It compiles when first run, and later edits to its files do not change it.

    Wherever `parameters` are taken, a key is a parameter's name, `block.parameter`, `time.stop` or one element such
    as `rov.added_mass[2]`, and a value is what the file could hold there.
    """

    def __init__(self, file: Path, files: Files, parameters: Mapping[str, Any] | None = None) -> None:
        self.file, self._files = file, files
        self.planner = Planner(file, files)
        self._overrides: dict[str, Any] = {}
        self._overrides = self.overrides(parameters)
        self.model = self.planner.plan(self._overrides).model

    def __repr__(self) -> str:
        return f"<Diagram {self.file.name!r} of {len(self.model.instances)} blocks>"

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
        return self.planner.plan(self._overrides).parameters(self._overrides)

    @property
    def files(self) -> list[Path]:
        """Every file that it was read from: YAML, own blocks, logs and weights."""
        return [*self._files.texts, *sorted(self._files.data)]

    @property
    def sources(self) -> dict[str, str]:
        """The text of its YAML and Python files, by path from its own folder."""
        return {_name_from(self.file, file): text for file, text in self._files.texts.items()}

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
        model, recorded = plan.model, chosen_signals(plan.model, record)
        program = plan.program(Request(recorded, reported_signals(model), 1, substeps, model.time.last))
        rows = expected_rows(model, recorded, program.sheets)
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
        plan = self.planner.plan(overrides)
        names = list(chosen_signals(plan.model, record))
        return Simulation(
            self.planner, self._begin(plan, stepped_program(plan, record), overrides, seed, run, names), record
        )

    def batch(
        self,
        runs: int = 1,
        vary: Mapping[str, Any] | None = None,
        *,
        cases: Any = None,
        sampling: str = "random",
        paired: bool = False,
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        record: Record = False,
        folder: str | os.PathLike | None = None,
        workers: int | None = None,
        client: Any = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> "Study":
        """Run `runs` times at each of the `cases` and each point of the grid. docs/studies.md has the details.

        Under `vary`, a list is an axis of the grid, and anything else a distribution. `record` keeps trajectories.
        With a `folder`, the study is kept there and resumes from there. `client` is a Dask client or address.
        """
        from .studies.batch import run_study
        from .studies.settings import StudySettings

        design = StudySettings(runs, vary or {}, cases, sampling, paired, parameters or {}, seed, record)
        expect(progress, Callable | None, "progress", "a function")
        expect(workers, Integral | None, "workers", "a whole number")
        return run_study(self, design, Path(folder).expanduser() if folder else None, workers, client, progress)

    def linearize(
        self,
        inputs: str | Sequence[str] = (),
        outputs: str | Sequence[str] = (),
        *,
        loop: str | None = None,
        opened: str | Sequence[str] = (),
        at: "float | Trim | SavedSettings" = 0.0,
        pade: int = 6,
        parameters: Mapping[str, Any] | None = None,
    ) -> "LinearModel":
        """The linear model from small additions to some signals to the changes in others, or else the gain of a `loop`.

        The `opened` signals pass on no change. `at` is a time in a run, or a trim. `pade` is the order with which a
        delay is approximated. docs/design-tools.md has the details of this and the next three.
        """
        from .design.linearize import linearize

        expect(loop, str | None, "loop", "the name of one signal")
        return linearize(self, inputs, outputs, loop, opened, at, pade, parameters)

    def trim(
        self,
        hold: Mapping[str, Any] | None = None,
        free: str | Sequence[str] = (),
        *,
        moving: str | Sequence[str] = (),
        at: float = 0.0,
        parameters: Mapping[str, Any] | None = None,
    ) -> "Trim":
        """The steady state, and the `free` parameters, that `hold` some signals at given values.

        The `moving` states need not be steady. Sources give what they would at the time `at`.
        """
        from .design.trim import trim

        expect(hold, Mapping | None, "hold", "a mapping of signals to values")
        return trim(self, hold or {}, free, moving, at, parameters)

    def tune(
        self,
        minimize: str,
        over: Mapping[str, Any],
        *,
        runs: int = 1,
        vary: Mapping[str, Any] | None = None,
        sampling: str = "random",
        statistic: str = "mean",
        parameters: Mapping[str, Any] | None = None,
        seed: int | None = None,
        generations: int = 200,
        workers: int | None = None,
    ) -> "Tuning":
        """The parameters, each `over` its `(low, high)`, for which a reported value is least; with `-name`, greatest.

        Every candidate meets the same `runs` and `vary` as a study would, and scores their `statistic`.
        """
        from .design.tune import tune
        from .studies.settings import StudySettings

        conditions = StudySettings(runs, vary or {}, sampling=sampling, parameters=parameters or {}, seed=seed)
        return tune(self, minimize, over, conditions, statistic, generations, workers)

    def check_step(
        self, parameters: Mapping[str, Any] | None = None, *, seed: int | None = None, run: int = 0
    ) -> "StepCheck":
        """How much the recorded and reported values change when the solver's step is halved."""
        from .design.step_check import check_step

        return check_step(self, self.run(parameters, seed=seed, run=run), parameters)

    def _begin(
        self, plan: Plan, program: Program, overrides: dict[str, Any], seed: int | None, run: int, names: list[str]
    ) -> Run:
        seed = plan.model.seed if seed is None else check_seed(seed, Place(self.file))
        run, machine = check_seed(run, Place(self.file), "run number"), Machine(program)
        machine.start(seed, run, plan.variables(overrides), plan.python_blocks_for_run(overrides))
        return Run(plan, machine, overrides, seed, run, self.sources, names)
