"""One level of a diagram, as nodes with pins and the nets that join them."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from ..document.level import OUTPUT_PREFIX, Element, Level, Link, Outlet
from .faces import TIMES, Face, face_of, input_labels
from .shapes import Kind

_HEADER_ROWS = 3


@dataclass(eq=False)
class Node:
    """A box or, with no kind, the place where a wire crosses a column. Heights are counted in rows, one for a pin."""

    name: str = ""
    type: str = ""
    kind: Kind | None = None
    inputs: dict[str, str] = field(default_factory=lambda: {"": ""})
    """The label of each port."""
    outputs: dict[str, str] = field(default_factory=lambda: {"": ""})
    face: Face = field(default_factory=Face)
    is_continuous: bool = False
    column: int = 0
    row: int = 0

    @property
    def title(self) -> str:
        return self.name.removeprefix(OUTPUT_PREFIX)

    @property
    def lists_its_ports(self) -> bool:
        return any(len(ports) > 1 or any(ports.values()) for ports in (self.inputs, self.outputs))

    @property
    def first_pin(self) -> int:
        if self.kind is None:
            return 0
        return _HEADER_ROWS + self.face.rows if self.lists_its_ports else 1 + self.face.rows // 2

    @property
    def rows(self) -> int:
        """Its height, with the space below it."""
        if self.kind is None:
            return 1
        return _HEADER_ROWS + self.face.rows + self.lists_its_ports * max(len(self.inputs), len(self.outputs)) + 1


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
    """An output, and the links from it with the input that each drives."""

    source: Pin
    outlet: Outlet
    links: dict[Link, Pin] = field(default_factory=dict)

    @property
    def targets(self) -> list[Pin]:
        return list(dict.fromkeys(self.links.values()))


def _node(element: Element, wired: set[tuple[str, str]], all_ports: bool) -> Node:
    ports = element.inputs.items()
    shown = [name for name, port in ports if all_ports or not port.optional or (element.name, name) in wired]
    labels = {name: "" if name == "in" and len(shown) == 1 else name for name in shown} | input_labels(element)
    is_plain = element.role == "input" or list(element.outputs) == ["out"]
    outputs = {name: "" if is_plain else name for name in element.outputs}
    kinds: dict[str, Kind] = {"input": "port", "output": "port", "subsystem": "subsystem", "missing": "faulty"}
    kind = "faulty" if element.mistakes else kinds.get(element.role, "block" if shown else "source")
    type_name = "no such block" if element.role == "missing" else PurePath(element.type).name
    type_name = f"{element.copies} {TIMES} {type_name}" if element.copies else type_name
    is_continuous = element.block is not None and element.block.has("derivative") and not element.block.sampling()
    return Node(
        element.name, type_name, kind, {name: labels[name] for name in shown}, outputs, face_of(element), is_continuous
    )


def graph_of(level: Level, all_ports: bool) -> tuple[list[Node], list[Net]]:
    wired = {(link.target, link.input) for link in level.links}
    nodes = {name: _node(element, wired, all_ports) for name, element in level.elements.items()}
    nets = {
        (name, port): Net(Pin(nodes[name], number), outlet)
        for name, element in level.elements.items()
        for number, (port, outlet) in enumerate(element.outputs.items())
    }
    for link in level.links:
        target = nodes[link.target]
        nets[link.source, link.output].links[link] = Pin(target, list(target.inputs).index(link.input))
    return list(nodes.values()), list(nets.values())
