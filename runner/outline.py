"""A diagram's structure as plain data, for listing and drawing it."""

from dataclasses import dataclass
from typing import NamedTuple

from ..common.suggest import suggestion
from .codegen.recording import describe
from .errors import Place, UsageError
from .model.model import Model, usual_name
from .model.reading.wiring import Part, Terminal


class Output(NamedTuple):
    signal: str
    """Its name in results."""
    width: int | None
    """None for a scalar."""
    rate: str
    held: bool
    unit: str
    components: tuple[str, ...]
    shape: tuple[int, ...]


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
    indices: dict[str, str]
    """For each input, the index on the wire to it, such as "[2]", or else ""."""
    exits: dict[str, tuple[str, str, str]]
    """For each output of a subsystem, the part inside that drives it, that part's port, and the index."""
    copies: int | None = None
    """How many it stands for. Its parts are then those of the first."""

    def find(self, path: str) -> "Outline":
        """A part at any depth, by its dotted path from here."""
        found = self
        for name in filter(None, path.split(".")):
            if name not in found.parts:
                raise UsageError(f"There is no block or subsystem '{path}'. {suggestion(name, found.parts)}")
            found = found.parts[name]
        return found


def outline(model: Model, part: Part) -> Outline:
    outputs = {}
    for port, terminal in part.outputs.items():
        if tap := terminal.source():
            column, rate = describe(model, tap), model.rates.of(tap).describe(model.time.step)
            name = usual_name(tap.instance.path, tap.instance.outputs, tap.port) if part.type_name == "input" else ""
            width = column.shape[0] if column.shape else None
            signal = name + tap.index_text if name else usual_name(part.path, part.outputs, port)
            outputs[port] = Output(signal, width, rate, column.held, column.unit, column.components, column.shape)
    one = part.first_copy or part
    rate = model.rates.blocks[one.instance].describe(model.time.step) if one.instance else ""
    parts = {name: outline(model, child) for name, child in part.children.items()}
    wires = [*map(Wire._make, one.links)]
    indices = {port: _index(terminal) for port, terminal in part.inputs.items()}
    return Outline(
        part.path,
        part.type_name,
        part.place,
        rate,
        [*part.inputs],
        outputs,
        parts,
        wires,
        indices,
        _exits(one),
        part.copies,
    )


def _index(terminal: Terminal) -> str:
    tap = terminal.source()
    return tap._replace(indices=terminal.indices).index_text if tap else ""


def _exits(part: Part) -> dict[str, tuple[str, str, str]]:
    exits = {}
    for name, terminal in part.outputs.items():
        if part.children and terminal.driver and terminal.source():
            source, _, port = terminal.driver.name.removeprefix(part.path).lstrip(".").rpartition(".")
            exits[name] = source or port, port, _index(terminal)  # An input's one port has its own name.
    return exits
