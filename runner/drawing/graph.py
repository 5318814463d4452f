"""One level of a diagram, as nodes with pins and the nets that join them."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from ..outline import Outline, Output
from .shapes import Kind

_PLAIN_PORTS = ("in", "out", "")
_HEADER_ROWS = 3


@dataclass(eq=False)
class Node:
    """A box or, with no kind, the place where a wire crosses a column. Heights are counted in rows, one for a pin."""

    name: str = ""
    type: str = ""
    kind: Kind | None = None
    inputs: list[str] = field(default_factory=lambda: [""])
    outputs: list[str] = field(default_factory=lambda: [""])
    is_continuous: bool = False
    column: int = 0
    row: int = 0

    @property
    def names_its_ports(self) -> bool:
        return any(port not in _PLAIN_PORTS for port in (*self.inputs, *self.outputs))

    @property
    def first_pin(self) -> int:
        return _HEADER_ROWS if self.names_its_ports else int(self.kind is not None)

    @property
    def rows(self) -> int:
        """Its height, with the space below it."""
        if self.kind is None:
            return 1
        return self.first_pin + max(len(self.inputs), len(self.outputs)) + 1 if self.names_its_ports else 4


class Pin(NamedTuple):
    node: Node
    number: int = 0

    @property
    def offset(self) -> int:
        return self.node.first_pin + self.number

    @property
    def row(self) -> int:
        return self.node.row + self.offset


@dataclass(eq=False)
class Net:
    """An output, and the inputs that it drives, each with the index that picks a part of it."""

    source: Pin
    output: Output
    targets: dict[Pin, str] = field(default_factory=dict)


def _node(name: str, part: Outline, wired: set[tuple[str, str]]) -> Node:
    if part.type == "input":
        return Node(name, "input", "port", [], [""])
    inputs = [port for port in part.inputs if (name, port) in wired]
    kind = "subsystem" if part.parts else "block" if inputs else "source"
    return Node(name, PurePath(part.type).name, kind, inputs, list(part.outputs), part.rate == "continuous")


def graph_of(level: Outline) -> tuple[list[Node], list[Net]]:
    wired = {(wire.target, wire.input) for wire in level.wires}
    nodes = {name: _node(name, part, wired) for name, part in level.parts.items()}
    nets = {
        (name, port): Net(Pin(nodes[name], number), output)
        for name, part in level.parts.items()
        for number, (port, output) in enumerate(part.outputs.items())
    }

    def net(source: str, port: str) -> Net:
        if (source, port) not in nets:  # A wire from inside a subsystem gets a pin of its own.
            outer, _, inner = source.partition(".")
            nodes[outer].outputs.append(f"{inner}.{port}")
            pin = Pin(nodes[outer], len(nodes[outer].outputs) - 1)
            nets[source, port] = Net(pin, level.find(source).outputs[port])
        return nets[source, port]

    for wire in level.wires:
        target = nodes[wire.target]
        index = level.parts[wire.target].indices.get(wire.input, "")
        net(wire.source, wire.output).targets[Pin(target, target.inputs.index(wire.input))] = index
    exits = [Node(name, "output", "port", [""], []) for name in level.exits]
    for node, (source, port, index) in zip(exits, level.exits.values(), strict=True):
        net(source, port).targets[Pin(node)] = index
    return [*nodes.values(), *exits], list(nets.values())
