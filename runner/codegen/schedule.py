"""A tick's nodes put in running order, each under the condition that it is needed.

A node that only a 5 Hz block uses is computed only at that block's ticks, and one that depends only on parameters is
computed once.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ..ir.nodes import VARIES, Node, Value, ancestors
from ..model.graphs import upstream_first
from ..model.memory import ALWAYS
from .link import Tick

PAUSED, HALTED, PYTHON_FAILED = 1, 2, 3
"""Why the kernel returned, if not because it had done all its ticks."""

EFFECTS = frozenset({"store", "write", "call"})
LOADS = frozenset({"load", "after", "item"})
"""Nodes that are only a place in memory, and are read where they are used."""

MOST_IN_FUNCTION = 2500
"""LLVM's time grows faster than a function's length, so long code is cut into pieces."""
_MOST_BY_STAGE = 8 * MOST_IN_FUNCTION
"""Past this, nodes go block by block and not stage by stage, so that fewer values pass from one piece to the next."""
_MOST_CONDITIONS = 3

Guard = frozenset[Node]
"""Conditions of which at least one must hold. Empty means always."""
_UNGUARDED: Guard = frozenset()


class Region(NamedTuple):
    guard: Guard
    nodes: list[Node]


class Schedule(NamedTuple):
    """Lists of functions, each a list of regions."""

    setup: list[list[Region]]
    start: list[list[Region]]
    tick: list[list[Region]]


def share_duplicates(nodes: list[Node]) -> tuple[list[Node], dict[Node, Node]]:
    """The same graph with one node for each computation, and the node that now stands for each of the old ones."""
    first: dict[tuple, Node] = {}
    shared: dict[Node, Node] = {}
    for node in nodes:
        args = tuple([shared.get(arg, arg) for arg in node.args])
        key = (node.op, node.data, args)
        if key not in first:
            # Some nodes belong to the model, which is compiled more than once, so none is changed in place.
            first[key] = node if args == node.args else Node(node.op, args, node.data, node.flags)
        shared[node] = first[key]
    return list(first.values()), shared


def _own_guard(effect: Node) -> Guard:
    return _UNGUARDED if effect.args[0] == ALWAYS else frozenset(effect.args[:1])


def _snapshot(value: Value) -> Value:
    """A state's value from before the commits, which may overwrite it."""
    return Node("copy", (value,)) if type(value) is Node and value.op == "load" else value


def _arranged(nodes: list[Node], last: Iterable[Node]) -> list[Region]:
    """Group nodes by guard. Each runs as late as it can, which keeps those of one guard together."""
    guards: dict[Node, Guard] = {}
    depths: dict[Node, int] = {}

    def note_use(user: Node, guard: Guard, depth: int) -> None:
        for arg in user.args:
            if type(arg) is Node:
                needed = arg.args[0] if arg.op in LOADS and arg.args else arg
                known = guards.get(needed)
                if known is None or known == guard:
                    guards[needed] = guard
                    depths[needed] = max(depth, depths.get(needed, 0))
                else:
                    either = known | guard if known and guard else _UNGUARDED
                    guards[needed] = either if len(either) <= _MOST_CONDITIONS else _UNGUARDED
                    mixed.add(needed)
                    depths[needed] = max(depth, depths[needed])

    mixed: set[Node] = set()
    for node in last:
        note_use(node, _own_guard(node), 0)
    placed = []
    for node in reversed(nodes):
        guard = _own_guard(node) if node.op in EFFECTS else guards[node]
        # A node that is used under another guard than its own must come in an earlier group.
        depth = depths.get(node, 0) + (node in mixed or guards.get(node, guard) != guard)
        note_use(node, guard, depth)
        placed.append((depth, guard, node))
    ranks: dict[Guard, int] = {}
    placed.reverse()
    placed.sort(key=lambda each: (-each[0], ranks.setdefault(each[1], len(ranks))))
    return [Region(guard, [each[2] for each in group]) for guard, group in groupby(placed, key=lambda each: each[1])]


def _in_functions(regions: Iterable[Region]) -> list[list[Region]]:
    functions: list[list[Region]] = [[]]
    size = 0
    for guard, nodes in regions:
        for start in range(0, len(nodes), MOST_IN_FUNCTION):
            piece = nodes[start : start + MOST_IN_FUNCTION]
            if size + len(piece) > MOST_IN_FUNCTION:
                functions.append([])
                size = 0
            functions[-1].append(Region(guard, piece))
            size += len(piece)
    return functions


def schedule(tick: Tick, first_stores: list[Node]) -> Schedule:
    commits = [Node(each.op, tuple(map(_snapshot, each.args)), each.data, VARIES) for each in tick.commits]
    pause = Node("exit", (ALWAYS, tick.pause), PAUSED, VARIES)
    halt = Node("exit", (ALWAYS, tick.halt), HALTED, VARIES)
    nodes, shared = share_duplicates(ancestors([*tick.effects, *commits, pause, halt, *first_stores]))
    commits, first_stores = (list(dict.fromkeys(map(shared.__getitem__, each))) for each in (commits, first_stores))
    pause, halt = shared[pause], shared[halt]
    closing = [pause, *commits, halt]
    if len(nodes) > _MOST_BY_STAGE:
        nodes = upstream_first({node: [arg for arg in node.args if type(arg) is Node] for node in reversed(nodes)})
    conditions = ancestors((node.args[0] for node in nodes if node.op in EFFECTS), VARIES)
    elsewhere = {*closing, *conditions, *first_stores}
    setup = [node for node in nodes if not node.flags & VARIES and node.op not in LOADS]
    body = [node for node in nodes if node.flags & VARIES and node.op not in LOADS and node not in elsewhere]

    by_guard: dict[Guard, list[Node]] = {}
    for commit in commits:
        by_guard.setdefault(_own_guard(commit), []).append(commit)
    regions = [
        Region(_UNGUARDED, [node for node in conditions if node.op not in LOADS]),
        *_arranged(body, closing),
        Region(_UNGUARDED, [pause]),
        *(Region(guard, each) for guard, each in by_guard.items()),
        Region(_UNGUARDED, [halt]),
    ]
    return Schedule(*map(_in_functions, ([Region(_UNGUARDED, setup)], [Region(_UNGUARDED, first_stores)], regions)))
