"""A study's settings, checked and turned into its rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...blocks.logs import LogError
from ...common.suggest import suggestion
from ..document.documents import TIME_KEYS
from ..errors import DiagramError, Place, Problem, UsageError, expect, gathering, mistake
from ..model.model import Model
from ..model.reading.flatten import overruling_state
from ..model.reading.scopes import Binding
from ..model.reading.variables import concrete, is_numeric, plain_override, split_index
from ..running.loaded import LoadedDiagram
from ..running.run import Record
from .case_table import read_table
from .cases import SAMPLINGS, Cases, located, make_cases
from .distributions import Variation, read_variation


@dataclass
class StudySettings:
    """Which runs a study is made of."""

    runs: int = 1
    vary: Mapping[str, Any] = field(default_factory=dict)
    cases: Any = None
    sampling: str = "random"
    paired: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    record: Record = False
    require: Mapping[str, Any] = field(default_factory=dict)
    also_report: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """Signals for the table, besides the diagram's report: each a block's path and a port, which copies do not hide."""
    folder: Path | None = None
    """Where the files that it names are looked for first."""
    place: Callable[..., Place] | None = None
    """Where a setting stands, if it was read from a file."""

    def __post_init__(self) -> None:
        expect(self.vary, Mapping, "vary", "a mapping of names to lists or distributions")
        expect(self.parameters, Mapping, "parameters", "a mapping of names to values")
        expect(self.require, Mapping, "require", "a mapping of names to conditions")

    def places(self, diagram: LoadedDiagram) -> Callable[..., Place]:
        """Where to report a mistake in a setting: at its line, or else at the diagram."""
        return self.place or (lambda *_: Place(diagram.file))


def _cases_file(file: Path, model: Model) -> tuple[Mapping[str, Sequence[Any]], Callable[[int], Place]]:
    """The table, and where each of its rows stands."""
    known = ["run", *model.scopes[""].bindings, *(f"time.{key}" for key in TIME_KEYS)]
    known += [f"{path}.{name}" for path, scope in model.scopes.items() if path for name in scope.bindings]
    known += [f"{each.path}.{name}" for each in model.instances for name in type(each.block).model_fields]
    try:
        table = read_table(file, known)
    except LogError as error:
        if error.line is None:  # so the line that names the file says more
            raise
        raise mistake(Place(error.path, error.line), error.message) from None
    # A name with a dot may belong to a part that another column swaps in, so it is left to the diagram.
    for name in table.columns:
        if "." not in name and split_index(name)[0] not in known:
            cause = f"the diagram has no parameter '{name}'"
            raise mistake(Place(file, table.header_line), cause, f"{suggestion(name, known)} Or delete the column.")
    for row, number in enumerate(table.columns.get("run", ())):
        if not isinstance(number, float) or number % 1 or number < 0:
            raise mistake(Place(file, table.line_of(row)), f"`run` must be a whole number from 0, not {number}")
    return table.columns, lambda row: Place(file, table.line_of(row))


def _table(cases: Any) -> Mapping[str, Sequence[Any]]:
    if isinstance(cases, Sequence):
        if not all(isinstance(row, Mapping) and row.keys() == cases[0].keys() for row in cases) or not cases:
            raise ValueError("each of the cases must be a mapping, and all must have the same names")
        return {name: [row[name] for row in cases] for name in cases[0]}
    if cases is not None and not hasattr(cases, "items"):
        raise ValueError("the cases must be a file, a table, a mapping of names to columns, or a list of mappings")
    columns = () if cases is None else cases.items()
    return {str(name): each.to_numpy() if hasattr(each, "to_numpy") else each for name, each in columns}


def check_reported(model: Model, name: str) -> None:
    """Refuse a name that is no single number of the report."""
    if name not in (known := model.report_columns):
        fix = suggestion(name, known) if known else "Add it under `report`."
        raise UsageError(f"The diagram reports no single number '{name}'. {fix}")


def read_variations(diagram: LoadedDiagram, design: StudySettings, problems: list[Problem]) -> dict[str, Variation]:
    """An expression in them sees the diagram's parameters as the study sets them."""
    place, own, variations = design.places(diagram), diagram.model.scopes[""], {}
    # A block's parameter may belong to a part that only a row swaps in.
    changed = {name: value for name, value in design.parameters.items() if own.find(split_index(name)[0])}
    overrides = diagram.overrides({name: located(value, design.folder) for name, value in changed.items()})
    for name, spec in design.vary.items():
        here = place("vary", name)

        def number(raw: Any, here: Place = here) -> Any:
            raw = plain_override(raw)
            scope = own if is_numeric(raw) else diagram.planner.plan(overrides).model.scopes[""]
            return concrete(Binding(raw, scope, here).number(), overrides)

        with gathering(problems):
            try:
                variations[name] = read_variation(spec, number)
            except ValueError as error:
                raise mistake(here, f"vary.{name}: {error}") from None
    return variations


def plan_cases(diagram: LoadedDiagram, design: StudySettings, seed: int) -> Cases:
    place = design.places(diagram)
    problems: list[Problem] = []
    table = {}
    if (
        isinstance(design.runs, bool)
        or not isinstance(design.runs, int | float | np.integer)
        or design.runs % 1
        or design.runs < 1
    ):
        problems.append(Problem(place("runs"), "runs must be a whole number, at least 1"))
    if design.sampling not in SAMPLINGS:
        cause = f"there is no sampling '{design.sampling}'"
        problems.append(Problem(place("sampling"), cause, suggestion(str(design.sampling), SAMPLINGS)))
    variations = read_variations(diagram, design, problems)
    place_of_case = None
    try:
        if isinstance(design.cases, str | Path):
            file = (design.folder or Path()) / Path(design.cases).expanduser()
            table, place_of_case = _cases_file(file.resolve(), diagram.model)
        else:
            table = _table(design.cases)
    except DiagramError as error:
        problems += error.problems
    except ValueError as error:
        problems.append(Problem(place("cases"), str(error)))
    if problems:
        raise DiagramError(problems)
    try:
        cases = make_cases(int(design.runs), variations, table, design.sampling, seed, design.paired)
    except ValueError as error:
        raise mistake(place("cases" if table else "runs"), str(error)) from None
    if both := design.parameters.keys() & cases.columns.keys():
        raise mistake(place("vary", min(both)), f"'{min(both)}' is both set and varied", "Do only one of the two.")
    for name in cases.columns:
        if state := overruling_state(name, diagram.overrides(design.parameters)):
            raise mistake(place("vary", name), f"varying '{name}' would have no effect, as {state} is set")
    cases.folder = design.folder
    if place_of_case:
        rows_a_case = len(cases) // len(next(iter(table.values())))
        cases.place_of = lambda row: place_of_case(row // rows_a_case)
    return cases
