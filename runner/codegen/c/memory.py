"""A run's memory as the members of a struct, under the diagram's own names."""

from typing import NamedTuple

from ...ir.nodes import Cells, Node
from ...ir.operations import Type
from ..layout import MemoryLayout
from .expressions import Expression
from .precision import Precision
from .text import Names


class Field(NamedTuple):
    name: str
    kind: str
    size: int


def size_of_array(node: Node) -> int:
    if node.op == "matmul":
        return node.data[0] * node.data[2]
    return node.data.results.size if node.op == "call" else len(node.args)


class Struct:
    """Only what the code uses becomes a member."""

    def __init__(self, layout: MemoryLayout, precision: Precision, path: str) -> None:
        self.layout, self.precision, self._path = layout, precision, path
        self.fields: dict[Cells | Node, Field] = {}
        self._saved: dict[str, dict[Node, int]] = {}
        self._names = Names(["saved_double", "saved_float"])

    def local_name(self, path: str) -> str:
        """A block's path from the part that is exported."""
        return path.removeprefix(self._path + ".") if path != self._path else path.rpartition(".")[2]

    def _wish(self, owner: Cells | Node) -> str:
        if isinstance(owner, Node) or not owner.key:
            return owner.op if isinstance(owner, Node) else "work"
        if not isinstance(owner.key, tuple):
            return str(owner.key)
        use, *words = [each for each in owner.key if isinstance(each, str)]
        return "_".join([*map(self.local_name, words), "parameter" if use == "variable" else use])

    def array(self, owner: Cells | Node) -> Field:
        """Some cells, or the result of an operation on whole arrays."""
        if owner not in self.fields:
            if isinstance(owner, Cells):
                kind, size = self.precision.of_cells(owner), owner.size
            else:
                kind, size = self.precision.real, size_of_array(owner)
            self.fields[owner] = Field(self._names.of(owner, self._wish(owner)), kind, max(size, 1))
        return self.fields[owner]

    def element(self, owner: Cells | Node, index: int | str) -> Expression:
        field = self.array(owner)
        return Expression(f"s->{field.name}[{index}]", field.kind)

    def is_saved(self, node: Node) -> bool:
        """Whether its value is needed in another function, or past its branch."""
        return node in self.layout.slots and node.type is not Type.ARRAY

    def place(self, node: Node) -> Expression:
        """Where a node's value can be loaded from."""
        if self.is_saved(node):
            kind = self.precision.working(node)
            saved = self._saved.setdefault(kind, {})
            return Expression(f"s->saved_{kind}[{saved.setdefault(node, len(saved))}]", kind)
        return self.element(*whereabouts(node))

    def members(self) -> list[Field]:
        saved = [Field(f"saved_{kind}", kind, len(nodes)) for kind, nodes in self._saved.items()]
        is_named = {field: bool(getattr(owner, "key", None)) for owner, field in self.fields.items()}
        return [*sorted(is_named, key=lambda field: (not is_named[field], field.name)), *saved]


def whereabouts(place: Node) -> tuple[Cells | Node, int]:
    return (place.args[0], place.data) if place.op == "item" else place.data
