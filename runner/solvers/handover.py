"""What a solver gives to the tick, and how the tick hands a step over to a procedure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..ir.control import Array
from ..ir.functions import Function
from ..ir.nodes import ALWAYS, PER_RUN, VARIES, Cells, Node, Value, store
from ..ir.procedures import Procedure
from ..ir.tracing import elements, traced
from ..model.hybrid import Suspects
from ..model.system import System


def inlined(function: Function, *arguments: Any) -> Any:
    """One of a system's functions, written into the tick. Arguments are joined end to end."""
    return traced(function([item for each in arguments for item in elements(each)[0]]))


class Handover:
    """Memory for all that some functions capture. A procedure runs after the tick has changed what that came from."""

    def __init__(self, system: System, functions: Iterable[Function]) -> None:
        self.system, self.state = system, Array(len(system.state))
        captured = dict.fromkeys(node for function in functions for node in function.captured)
        self.setup: list[Node] = []
        self.stores = [store(ALWAYS, self.state.cells, *each) for each in enumerate(system.start)]
        self._loads: dict[Node, Value] = {}
        for node in captured:
            if node.flags & VARIES or node.op != "load":
                cells = Cells(None, flags=VARIES | node.flags & PER_RUN)
                (self.stores if node.flags & VARIES else self.setup).append(store(ALWAYS, cells, 0, node))
                self._loads[node] = cells.load()

    def call(self, function: Function, *arguments: Any) -> Any:
        """One of the functions, inside a procedure."""
        values = [item for each in arguments for item in (each.items if isinstance(each, Array) else elements(each)[0])]
        return traced(function(values, self._loads))

    def closed(self, function: Function) -> list[Value]:
        """Its results with what it captures read from memory, so that no derivative reaches into that."""
        return function(function.parameters, self._loads)

    def give_back(self) -> None:
        """Store the state where its blocks keep it."""
        for index, node in enumerate(self.system.state):
            Array.on(node.data[0])[node.data[1]] = self.state[index]


@dataclass
class Advance:
    """How the continuous state gets to the next tick."""

    state: list[Value]
    is_unfinished: Value = 0.0
    """In the lanes where this holds, `finish` takes the step in place of that."""
    finish: Procedure | None = None
    handover: Handover | None = None
    kept: list[Cells] = field(default_factory=list)
    """What `finish` remembers from one tick to the next."""
    at_ticks: Callable[[list[Node]], dict[Node, Value]] | None = None
    """Replaces those nodes of the tick that depend on what it remembers."""
    suspects: Suspects | None = None
