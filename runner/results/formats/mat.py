"""MATLAB: a struct for each signal, a struct for the report, and the description."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import scipy.io
from scipy.io.matlab import MatReadError

from ....blocks.logs.own_rows import KEY
from ...errors import UsageError
from ..result import Result
from .description import describe, parse, rebuild

_REPORT = "report"
_MAX_NAME_LENGTH = 63
_MAX_VARIABLE_BYTES = 2**31 - 2**16  # MATLAB's limit for this version of the format, less room for the headers.
_KEYWORDS = {
    *("break", "case", "catch", "classdef", "continue", "else", "elseif", "end", "for", "function", "global"),
    *("if", "otherwise", "parfor", "persistent", "return", "spmd", "switch", "try", "while"),
}


def write(result: Result, path: Path) -> None:
    names = _matlab_names(result, reserved={KEY, _REPORT})
    variables: dict[str, Any] = {KEY: describe(result, names)}
    for name, trace in result.items():
        if trace.time.nbytes + trace.values.nbytes > _MAX_VARIABLE_BYTES:
            raise UsageError(f"{name!r} exceeds the 2 GB that a MAT variable holds. Save as .parquet or .npz.")
        variables[names[name]] = {"name": name, "time": trace.time, "values": trace.values, "unit": trace.unit}
    if result.report:
        variables[_REPORT] = {field: result.report[name] for name, field in _matlab_names(result.report).items()}
    with path.open("wb") as file:
        scipy.io.savemat(file, variables, long_field_names=True, oned_as="column")


def read(path: Path) -> Result:
    try:
        with path.open("rb") as file:
            variables = scipy.io.loadmat(file)
    except (MatReadError, NotImplementedError) as error:
        raise ValueError(error) from error
    description = parse(variables[KEY].item() if KEY in variables else None)
    return rebuild(description, lambda name: (variables[name]["time"].item(), variables[name]["values"].item()))


def _matlab_names(names: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """A valid and distinct identifier for each name."""
    taken = _KEYWORDS.union(reserved)
    identifiers = {}
    # Names that are valid already choose first, so that `a.b` never takes the place of `a_b`.
    for name in sorted(names, key=lambda name: _identifier(name) != name):
        stem = identifier = _identifier(name)
        count = 1
        while identifier in taken:
            count += 1
            identifier = f"{stem[: _MAX_NAME_LENGTH - 1 - len(str(count))]}_{count}"
        taken.add(identifier)
        identifiers[name] = identifier
    return identifiers


def _identifier(name: str) -> str:
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.sub(r"\W+", "_", unaccented.removesuffix("]"))
    return (words if words[:1].isalpha() else f"x{words}")[:_MAX_NAME_LENGTH]
