"""A study's settings, checked and turned into its rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...blocks.logs import read_table
from ...blocks.suggest import suggestion
from ..errors import DiagramError, Place, Problem, gathering, mistake
from ..reading.scopes import Binding
from ..reading.variables import concrete, plain_override
from ..running.run import Record
from .cases import SAMPLINGS, Cases, make_cases
from .distributions import read_variation

if TYPE_CHECKING:
    from ..diagram import Diagram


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
    record: Record | bool = False
    folder: Path | None = None
    """Where the files that it names are looked for first."""
    place: Callable[..., Place] | None = None
    """Where a setting stands, if it was read from a file."""

    def places(self, diagram: "Diagram") -> Callable[..., Place]:
        """Where to report a mistake in a setting: at its line, or else at the diagram."""
        return self.place or (lambda *_: Place(diagram.file))


def _table(cases: Any, folder: Path | None) -> Mapping[str, Sequence[Any]]:
    if isinstance(cases, str | Path):
        return read_table((folder or Path()) / cases)
    if isinstance(cases, Sequence):
        if not all(isinstance(row, Mapping) and row.keys() == cases[0].keys() for row in cases) or not cases:
            raise ValueError("each of the cases must be a mapping, and all must have the same names")
        return {name: [row[name] for row in cases] for name in cases[0]}
    columns = () if cases is None else cases.items()
    return {str(name): each.to_numpy() if hasattr(each, "to_numpy") else each for name, each in columns}


def plan_cases(diagram: "Diagram", design: StudySettings, seed: int) -> Cases:
    place = design.places(diagram)
    problems: list[Problem] = []
    scope, variations, table = diagram.model.scopes[""], {}, {}
    if isinstance(design.runs, bool) or not isinstance(design.runs, int | np.integer) or design.runs < 1:
        problems.append(Problem(place("runs"), "runs must be a whole number, at least 1"))
    if design.sampling not in SAMPLINGS:
        cause = f"there is no sampling '{design.sampling}'"
        problems.append(Problem(place("sampling"), cause, suggestion(str(design.sampling), SAMPLINGS)))
    for name, spec in design.vary.items():
        here = place("vary", name)

        def number(raw: Any, here: Place = here) -> Any:
            return concrete(Binding(plain_override(raw), scope, here).number(), diagram.overrides(None))

        with gathering(problems):
            try:
                variations[name] = read_variation(spec, number)
            except ValueError as error:
                raise mistake(here, f"vary.{name}: {error}") from None
    try:
        table = _table(design.cases, design.folder)
    except ValueError as error:
        problems.append(Problem(place("cases"), str(error)))
    if problems:
        raise DiagramError(problems)
    try:
        cases = make_cases(int(design.runs), variations, table, design.sampling, seed, design.paired)
    except ValueError as error:
        raise mistake(place("cases" if table else "runs"), str(error)) from None
    cases.folder = design.folder
    return cases
