"""What makes two studies the same one: all that decides their numbers, and nothing that changes when files move."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...blocks import PythonBlock
from ...common.arrays import plain
from ..document.behaviour import Behaviour
from ..document.data_files import files_at, paths_in
from ..document.documents import Files
from ..errors import DiagramError
from ..ir.tracing import traced
from ..model.reading.variables import concrete, traced_values
from ..running.planning import Plan, Planner
from ..running.run import Record, chosen_signals
from .cases import Cases, Labels
from .equations_digest import equations_digest
from .groups import groups, variables_of


def digest(*parts: Any) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(part.tobytes() if isinstance(part, np.ndarray) else json.dumps(part, default=plain).encode())
    return whole.hexdigest()[:32]


def _file_digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _of_settings(cases: Cases, description: Mapping[str, Any]) -> dict[str, str]:
    columns = [
        part
        for name, each in cases.columns.items()
        for part in ((name, *each) if isinstance(each, Labels) else (name, each))
    ]
    return {
        "runs or varied values": digest(cases.runs, *columns),
        **{key: digest(description[key]) for key in ("seed", "parameters", "recorded")},
    }


def fingerprints(
    planner: Planner, cases: Cases, fixed: Mapping[str, Any], record: Record, description: Mapping[str, Any]
) -> dict[str, str]:
    """Each key says, in a message, what differs."""

    @cache
    def contents(path: Path) -> list[tuple[str, str]]:
        return [(Path(os.path.relpath(file, path)).as_posix(), _file_digest(file)) for file in files_at(path)]

    def python_blocks(plan: Plan, rows: np.ndarray) -> Iterator[Any]:
        variables = variables_of(plan, cases, fixed, rows)
        for instance in (each for each in plan.model.instances if isinstance(each.block, PythonBlock)):
            yield Behaviour(instance.block, code=planner.files.code.get(type(instance.block))).digest()
            yield [contents(path) for path in paths_in(instance.given)]
            if varying := traced_values(instance.given):
                yield concrete(traced(varying), variables, (len(rows),))

    equations, python = [], []
    # A new planner, since which values a used one keeps as variables depends on what it has met before.
    for rows, plan in groups(Planner(planner.file, planner.files), cases, fixed, np.arange(len(cases)), cases.names):
        if not isinstance(plan, DiagramError):
            equations.append(digest(rows, equations_digest(plan.model, chosen_signals(plan.model, record))))
            python += [digest(part) for part in python_blocks(plan, rows)]
    return {
        "equations or data": digest(equations),
        "plain-Python code or its data": digest(python),
        **_of_settings(cases, description),
    }


def format_1_fingerprints(
    files: Files, cases: Cases, description: Mapping[str, Any], theirs: Mapping[str, Any]
) -> dict[str, str]:
    """Those of a folder in format 1, which knew its diagram only by a list of files."""
    texts = set(files.texts.values())
    return {
        "diagram files": digest(sorted(text for text in theirs["sources"].values() if text in texts)),
        "data files": digest(sorted(_file_digest(file) for file in files.data if file.is_file())),
        **_of_settings(cases, description),
    }
