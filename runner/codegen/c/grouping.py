"""Which block each scheduled node comes from, and an order that keeps a block's nodes together for a reviewer."""

from collections.abc import Iterable

from ...ir.nodes import Node, Value, ancestors
from ...ir.operations import PLACES
from ...ir.procedures import Branch, Procedure, Statement, nodes_in
from ...ir.simplify import NOTHING, share_duplicates
from ...model.graphs import upstream_first
from ...model.memory import STAGE
from ...model.reading.instances import Instance
from ...model.system import System


class Grouping:
    """Scheduling rebuilds nodes, so a block's own are found again as duplicates of them."""

    def __init__(self, system: System, procedures: Iterable[Procedure]) -> None:
        self.owners: dict[Node, Instance] = {}
        self.signals: dict[Node, tuple[Instance, str, int | None]] = {}
        """The nodes that are outputs: of which block and port, and which element."""
        feeders = {each: [tap.instance for tap in each.sources.values()] for each in system.equations}
        self._ranks = {instance: rank for rank, instance in enumerate(upstream_first(feeders))}
        clocks = set(ancestors(system.model.widths.counters.commits))
        own = {instance: ancestors(system.equations[instance].values()) for instance in self._ranks}
        linked = {key: system.linked(n for n in nodes if n.args and n not in clocks) for key, nodes in own.items()}
        scheduled = ancestors(node for each in procedures for node in nodes_in(each.body))
        originals = ancestors(value for values in linked.values() for value in values)
        same: dict[Node, Value] = {node: NOTHING for node in originals if node is STAGE or node.op == "at_tick"}
        share_duplicates([*scheduled, *originals], same)
        found: dict[Value, Instance] = {}
        signals: dict[Value, tuple[Instance, str, int | None]] = {}
        for instance, values in linked.items():
            for value in values:
                found.setdefault(same.get(value), instance)
            for port, output in system.equations[instance].outputs.items():
                for index, value in enumerate(system.linked(output.items)):
                    signals.setdefault(same.get(value), (instance, port, index if output.shape else None))
        by_path = {each.path: each for each in self._ranks}
        for node in scheduled:
            if owner := found.get(same[node]) or by_path.get(_path_in(node)):
                self.owners[node] = owner
            if same[node] in signals:
                self.signals[node] = signals[same[node]]

    def title(self, owner: Instance | None) -> str:
        if owner is None:
            return "Clocks, the solver and checks"
        return (
            f"{owner.path}: {type(owner.block).__name__}" if owner.given or owner.inputs or owner.outputs else "Outputs"
        )

    def _ordered(self, nodes: list[Node]) -> list[Node]:
        """In rounds over the blocks. A node waits for the next round only if it needs a later block."""
        places: dict[Node, tuple[int, int]] = {}
        for node in nodes:
            rank = self._ranks[self.owners[node]] if node in self.owners else len(self._ranks)
            args = [arg.args[0] if arg.op in PLACES and arg.args else arg for arg in node.args if type(arg) is Node]
            rounds = [places[arg][0] + (places[arg][1] > rank) for arg in args if arg in places]
            places[node] = max(rounds, default=0), rank
        return sorted(nodes, key=places.__getitem__)

    def regrouped(self, procedure: Procedure) -> Procedure:
        """For a procedure of the schedule itself, within whose branches only arguments set the order."""
        body: list[Statement] = [
            each._replace(body=list(self._ordered(list(nodes_in(each.body))))) if isinstance(each, Branch) else each
            for each in procedure.body
        ]
        return Procedure(procedure.name, body.copy)


def _path_in(node: Node) -> str:
    """The block whose state a node stores."""
    key = node.data[0].key if node.op == "store" else None
    return key[1] if isinstance(key, tuple) and key[0] in ("state", "stop", "gated") else "."
