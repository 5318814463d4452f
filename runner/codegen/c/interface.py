"""What a caller sees of exported C: its name, and the structs of its inputs, outputs and parameters."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...ir.nodes import Variable
from ...model.boundary import Boundary, Member
from ...model.clocks import EVERY_TICK
from .precision import BOOL, Precision, literal
from .text import Names, comment, identifier, listed, paragraphs

MARK = "/* Written by seablocks export"
"""Every file starts so, and only a file that does is ever replaced."""
_HEADERS = "assert ctype features fenv limits locale math signal stdbool stddef stdint stdio stdlib string strings time"
"""A header of such a name would hide the C library's."""


def template(name: str) -> str:
    return (Path(__file__).with_name("templates") / f"{name}.txt").read_text(encoding="utf-8")


class Interface:
    def __init__(self, boundary: Boundary, name: str, is_single: bool) -> None:
        self.boundary, self.is_single, self.precision = boundary, is_single, Precision(is_single)
        name = identifier(name.lower()).rstrip("_")
        is_taken = name in _HEADERS.split() or name in ("do", "op", "y", "float", "fp")
        self.name = f"{name}_model" if is_taken else name
        self._fields: dict[Any, str] = {}
        for members in (boundary.inputs, boundary.outputs, boundary.parameters):
            names = Names()
            # A name that needs no change is served first, and so keeps it.
            for member in sorted(members, key=lambda each: identifier(each.name) != each.name):
                self._fields[member.cells] = names.of(member.cells, member.name)

    def field(self, member: Member) -> str:
        return self._fields[member.cells]

    def kind(self, member: Member) -> str:
        if member.announces:
            return BOOL
        return self.precision.of_cells(member.cells) if isinstance(member.cells, Variable) else self.precision.real

    def _notes(self, member: Member) -> str:
        if member.announces:
            return f"set it for the one step at which there is a new sample of {member.announces}"
        rate, port, notes = member.rate, member.port, [member.name] * (self.field(member) != member.name)
        notes += [port.unit, ", ".join(port.components)]
        if member in self.boundary.inputs and any(
            each.announces and each.rate == rate for each in self.boundary.inputs
        ):
            return "; ".join(filter(None, notes))
        timing = f"new {rate.describe(self.boundary.model.time.step)}" if rate.clocks and rate != EVERY_TICK else ""
        return "; ".join(filter(None, [*notes, timing]))

    def _members(self, members: list[Member]) -> str:
        lines = []
        for each in members:
            sizes, notes = "".join(f"[{size}]" for size in each.shape), self._notes(each)
            line = f"{self.kind(each)} {self.field(each)}{sizes};"
            lines.append(f"{line:<31} {comment(notes)}" if notes else line)
        return "\n    ".join(lines or ["char none; /* C has no empty struct */"])

    def _value(self, value: np.ndarray, kind: str) -> str:
        return (
            listed((self._value(each, kind) for each in value), "        ")
            if value.ndim
            else literal(value.item(), kind)
        )

    def initializer(self, members: list[Member], values: Iterable[Any]) -> str:
        pairs = zip(members, values, strict=True)
        lines = [
            f"    .{self.field(each)} = {self._value(np.asarray(value), self.kind(each))},\n" for each, value in pairs
        ]
        return f"{{\n{''.join(lines)}}}" if lines else "{0}"

    @cached_property
    def words(self) -> dict[str, str]:
        """What every template may use."""
        boundary, document = self.boundary, self.boundary.model.document
        source = f"{boundary.path} in {document.file.name}" if boundary.path else document.file.name
        about = [str(document.tree.get(key, "")) for key in ("title", "description") if not boundary.path]
        return {
            "mark": f"{MARK}. Exporting again replaces this file. */\n{paragraphs(f'From {source}.', *about)}",
            "name": self.name,
            "NAME": self.name.upper(),
            "step": repr(boundary.model.time.step),
            "inputs": self._members(boundary.inputs),
            "outputs": self._members(boundary.outputs),
            "parameters": self._members(boundary.parameters),
        }
