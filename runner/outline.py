"""A diagram's structure as plain data, for listing and drawing it."""

from dataclasses import dataclass
from typing import NamedTuple

from .checking.model import Model, usual_name
from .compiling.recording import describe
from .errors import Place
from .reading.wiring import Part


class Output(NamedTuple):
    signal: str
    """Its name in results."""
    width: int | None
    """None for a scalar."""
    rate: str
    held: bool
    unit: str
    components: tuple[str, ...]


class Wire(NamedTuple):
    """Between two parts of one diagram or subsystem, by their own names."""

    source: str
    output: str
    target: str
    input: str


@dataclass
class Outline:
    """A diagram, a subsystem, a block, or (of type "input") a subsystem's input as seen from inside."""

    path: str
    type: str
    place: Place
    rate: str
    """Empty for all but a block."""
    inputs: list[str]
    outputs: dict[str, Output]
    parts: dict[str, "Outline"]
    wires: list[Wire]


def outline(model: Model, part: Part) -> Outline:
    outputs = {}
    for port, terminal in part.outputs.items():
        if tap := terminal.source():
            column, rate = describe(model, tap), model.rates.of(tap).describe(model.time.step)
            name = usual_name(tap.instance.path, tap.instance.outputs, tap.port) if part.type_name == "input" else ""
            width = column.shape[0] if column.shape else None
            signal = name or usual_name(part.path, part.outputs, port)
            outputs[port] = Output(signal, width, rate, column.held, column.unit, column.components)
    rate = model.rates.blocks[part.instance].describe(model.time.step) if part.instance else ""
    parts = {name: outline(model, child) for name, child in part.children.items()}
    return Outline(
        part.path, part.type_name, part.place, rate, list(part.inputs), outputs, parts, [*map(Wire._make, part.links)]
    )
