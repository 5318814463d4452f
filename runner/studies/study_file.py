"""A study's settings, from a YAML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...common.suggest import suggestion
from ..document.documents import Document, Files, read_sections
from ..document.yaml_tree import parse, read_text
from ..errors import DiagramError, Problem, mistake
from ..locating import locate
from ..running.loaded import LoadedDiagram
from .cases import located
from .settings import StudySettings

SECTIONS: Mapping[str, tuple[Any, str]] = {
    "format": (int, "a whole number"),
    "description": (str, "text"),
    "diagram": (str, "a file, or the name of a bundled diagram"),
    "runs": (int | float, "a whole number"),
    "seed": (int, "a whole number"),
    "vary": (dict, "a mapping of names to lists or distributions"),
    "cases": (str | list, "a CSV file, or a list of mappings"),
    "sampling": (str, "random, lhs or sobol"),
    "paired": (bool, "true or false"),
    "parameters": (dict, "a mapping of names to values"),
    "record": (list | bool, "a list of signals, or true for those that the diagram records"),
    "require": (dict, "a mapping of names to conditions, such as {on_track: error < 1}"),
    "worst": (str, "the name of a reported value"),
}


class StudyFile(NamedTuple):
    diagram: LoadedDiagram
    design: StudySettings
    worst: str | None


def read_study(file: Path, parameters: Mapping[str, Any] | None = None) -> StudyFile:
    file, problems = file.resolve(), list[Problem]()
    text = read_text(file)
    document = Document(file, read_sections(text, file, SECTIONS, problems), problems)
    settings = dict(document.tree)
    if "diagram" not in settings:
        if "blocks" in parse(text, file, []):
            fix = f"Write a file with `diagram: {file.name}`, `runs` and `vary`."
            raise mistake(document.place(), "this is a diagram, not a study", fix)
        raise mistake(document.place(), "a study names its diagram, as in `diagram: depth_hold.yaml`")
    if problems:
        raise DiagramError(problems)
    try:
        diagram_file = locate(settings["diagram"], file.parent)
    except DiagramError as error:
        raise mistake(document.place("diagram"), f"{settings['diagram']}: {error.cause}", error.fix) from None
    fixed = {name: located(value, file.parent) for name, value in settings.get("parameters", {}).items()}
    fixed |= {name: located(value, Path.cwd()) for name, value in (parameters or {}).items()}
    design = StudySettings(
        parameters=fixed,
        folder=file.parent,
        place=document.place,
        **{
            key: settings[key]
            for key in ("runs", "vary", "cases", "sampling", "paired", "seed", "record", "require")
            if key in settings
        },
    )
    diagram, worst = LoadedDiagram(diagram_file, Files(), fixed), settings.get("worst")
    columns = diagram.model.report_columns
    if worst and worst.removeprefix("-") not in columns:
        raise mistake(document.place("worst"), f"the diagram reports no '{worst}'", suggestion(worst, columns))
    return StudyFile(diagram, design, worst)
