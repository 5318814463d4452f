"""What an FMU holds: its variables as ports, and its files on disk."""

import re
from collections.abc import Iterable
from functools import cached_property
from importlib.util import find_spec
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ...common.file_cache import cached_by_file
from ..ports import SUPPLIED

_ELEMENT = re.compile(r"(.+)\[(\d+(?:, *\d+)*)\]")
_NOT_NUMBERS = ("String", "Binary", "Clock")


class Group(NamedTuple):
    """One variable, or the scalars that stand for the elements of an array, row by row."""

    name: str
    kind: str
    """As it stands in the names of FMPy's methods, such as getReal."""
    references: list[int]
    size: int
    unit: str


def _groups(variables: Iterable[Any], is_fmi3: bool, taken: Iterable[str] = ()) -> dict[str, Group]:
    """By a name that a wire can hold."""
    arrays: dict[tuple[str, str], list[tuple[tuple[int, ...], Any]]] = {}
    for variable in variables:
        if variable.type not in _NOT_NUMBERS:
            element = _ELEMENT.fullmatch(variable.name)
            name, index = (element[1], tuple(map(int, element[2].split(",")))) if element else (variable.name, ())
            arrays.setdefault((name, variable.type), []).append((index, variable))
    groups = {}
    for (name, kind), elements in sorted(arrays.items(), key=lambda pair: not pair[0][0].isidentifier()):
        own = [variable for _, variable in sorted(elements, key=lambda pair: pair[0])]
        port = "_".join(re.findall(r"\w+", name)) or "_"
        while port in groups or port in taken:
            port += "_"
        kind = kind if kind != "Enumeration" else "Int64" if is_fmi3 else "Integer"
        unit = own[0].unit or getattr(own[0].declaredType, "unit", None) or ""
        groups[port] = Group(
            name, kind, [each.valueReference for each in own], sum(prod(v.shape or ()) for v in own), unit
        )
    return groups


class Contents:
    def __init__(self, file: Path) -> None:
        import fmpy

        try:
            self.description: Any = fmpy.read_model_description(str(file), validate=False)
        except Exception as error:  # FMPy has no type of its own for these
            raise ValueError(f"{file.name} cannot be read as an FMU: {error}") from None
        version, variables = self.description.fmiVersion, self.description.modelVariables
        if not version.startswith(("2.", "3.")) or self.description.coSimulation is None:
            raise ValueError(f"{file.name} is not for co-simulation in FMI 2.0 or 3.0. Export it again as that")
        self.file, self.is_fmi3 = file, version.startswith("3.")
        self.inputs = _groups((v for v in variables if v.causality == "input"), self.is_fmi3, {*SUPPLIED, "self"})
        self.outputs = _groups((v for v in variables if v.causality == "output"), self.is_fmi3)
        starting = (v for v in variables if v.start is not None and v.variability != "constant")
        self.settable = _groups((v for v in starting if v.causality != "structuralParameter"), self.is_fmi3)

    def _extracted(self) -> TemporaryDirectory:
        import fmpy

        if fmpy.platform not in fmpy.supported_platforms(str(self.file)):
            raise ValueError(f"{self.file.name} has no binary for this computer ({fmpy.platform_tuple})")
        folder = TemporaryDirectory(prefix="seablocks-", ignore_cleanup_errors=True)
        fmpy.extract(str(self.file), folder.name)
        return folder

    @cached_property
    def _shared_folder(self) -> TemporaryDirectory:
        return self._extracted()

    def folder(self) -> TemporaryDirectory:
        """An FMU that allows one instance in a process gets a copy of its library for each."""
        is_alone = self.description.coSimulation.canBeInstantiatedOnlyOncePerProcess
        return self._extracted() if is_alone else self._shared_folder


_contents = cached_by_file(Contents)


def contents_of(file: Path) -> Contents:
    if find_spec("fmpy") is None:
        raise ValueError('an FMU needs fmpy. Install it with: pip install "seablocks[fmu]"')
    return _contents(file)
