"""A tick's nodes put in running order, each under the condition that it is needed.

A node that only a 5 Hz block uses is computed only at that block's ticks, and one that depends only on parameters is
computed once.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ..ir.nodes import ALWAYS, VARIES, Node, Value, ancestors
from ..ir.operations import EFFECTS, PLACES, TRUTHS
from ..ir.procedures import Branch, Procedure, Statement
from ..ir.simplify import NOTHING, share_duplicates
from ..model.graphs import upstream_first
from ..model.memory import STAGE
from ..model.status import HALTED, PAUSED
from ..solvers.handover import Advance
from .tick import Tick

_MOST_BY_STAGE = 20_000
"""Past this, nodes go block by block and not stage by stage, so that fewer values pass from one piece to the next."""
_MOST_CONDITIONS = 3
_FEWEST_CHOSEN = 32
"""A test of the clocks that chooses so many values at once is worth a branch around what they are computed from."""

Conditions = frozenset[Node]
"""At least one must hold. Empty means always."""
_UNCONDITIONAL: Conditions = frozenset()


class Schedule(NamedTuple):
    setup: Procedure
    """Computes what depends only on parameters."""
    start: Procedure
    """Stores the initial values that are not constants."""
    tick: Procedure
    resume: Procedure
    """Goes on with a step that the solver has left part way."""


class Work(NamedTuple):
    """A tick's effects, by when they happen."""

    effects: list[Node]
    commits: list[Node]
    first_stores: list[Node]
    handed: list[Node]
    """What a solver needs in order to finish a step."""
    set_up: list[Node]
    ends: list[Node]


def _own_conditions(effect: Node) -> Conditions:
    return _UNCONDITIONAL if effect.args[0] == ALWAYS else frozenset(effect.args[:1])


def _branch(conditions: Conditions, nodes: Iterable[Node]) -> Branch:
    return Branch(tuple(sorted(conditions, key=lambda node: node.serial)), list(nodes))


def _wide_tests(nodes: list[Node]) -> set[Node]:
    counts = Counter(node.args[0] for node in nodes if node.op == "select")
    return {test for test, count in counts.items() if count >= _FEWEST_CHOSEN and _is_of_clocks(test)}


def _is_of_clocks(test: Node) -> bool:
    return test.flags == VARIES and test.op in TRUTHS


def _arranged(nodes: list[Node], last: Iterable[Node], wide_tests: set[Node]) -> list[Branch]:
    """Group nodes by their conditions. Each runs as late as it can, which keeps a group together."""
    needed_if: dict[Node, Conditions] = {}
    groups_after: dict[Node, int] = {}
    has_several_users: set[Node] = set()

    def note_use(args: Iterable[Value], conditions: Conditions, depth: int) -> None:
        for arg in args:
            if type(arg) is Node:
                used = arg.args[0] if arg.op in PLACES and arg.args else arg
                known = needed_if.setdefault(used, conditions)
                groups_after[used] = max(depth, groups_after.get(used, 0))
                if known != conditions:
                    either = known | conditions if known and conditions else _UNCONDITIONAL
                    needed_if[used] = either if len(either) <= _MOST_CONDITIONS else _UNCONDITIONAL
                    has_several_users.add(used)

    for node in last:
        note_use(node.args, _own_conditions(node), 0)
    placed = []
    for node in reversed(nodes):
        conditions = _own_conditions(node) if node.op in EFFECTS else needed_if[node]
        is_used_in_another_group = node in has_several_users or needed_if.get(node, conditions) != conditions
        depth = groups_after.get(node, 0) + is_used_in_another_group
        if node.op == "select" and node.args[0] in wide_tests and not conditions:
            note_use(node.args[::2], conditions, depth)
            note_use(node.args[1:2], frozenset(node.args[:1]), depth + 1)
        else:
            note_use(node.args, conditions, depth)
        placed.append((depth, conditions, node))
    ranks: dict[Conditions, int] = {}
    placed.reverse()
    placed.sort(key=lambda each: (-each[0], ranks.setdefault(each[1], len(ranks))))
    return [_branch(key, (each[2] for each in group)) for key, group in groupby(placed, key=lambda each: each[1])]


def _at_the_tick(advance: Advance, *groups: list[Node]) -> tuple[list[Node], list[list[Node]]]:
    """The nodes that some effects need, with each computed once and no marker left, and those effects."""
    nodes = ancestors(effect for group in groups for effect in group)
    if advance.at_ticks:
        replaced = advance.at_ticks(nodes)
        groups = tuple([replaced.get(effect, effect) for effect in group] for group in groups)
        nodes = ancestors(effect for group in groups for effect in group)
    values: dict[Node, Value] = {node: NOTHING for node in nodes if node is STAGE or node.op == "at_tick"}
    nodes = share_duplicates(nodes, values)
    effects = [list(dict.fromkeys(values[effect] for effect in group)) for group in groups]
    needed = {effect for group in effects for effect in group}
    for node in reversed(nodes):
        if node in needed:
            needed.update(node.args)
    return [node for node in nodes if node in needed], effects


def _from_before(commits: list[Node]) -> tuple[list[Node], list[Node]]:
    """Copies of the memory that some commits use, since they may overwrite it, and the commits with those."""
    loads = {arg: None for commit in commits for arg in commit.args if type(arg) is Node and arg.op == "load"}
    copies = {load: Node("copy", (load,)) for load in loads if load.flags & VARIES}
    return [*copies.values()], [Node(c.op, tuple(copies.get(a, a) for a in c.args), c.data, VARIES) for c in commits]


def ends_of(pause: Value = 0.0, halt: Value = 0.0, unfinished: Value = 0.0) -> list[Node]:
    """The last only carries its condition."""
    pairs = (pause, PAUSED), (halt, HALTED), (unfinished, None)
    return [Node("exit", (ALWAYS, condition), status, VARIES) for condition, status in pairs]


def work_of(tick: Tick, first_stores: list[Node]) -> tuple[list[Node], Work]:
    """All the nodes that a tick needs, and its effects."""
    advance, handover = tick.advance, tick.advance.handover
    handed, set_up = (handover.stores, handover.setup) if handover else ([], [])
    ends = ends_of(tick.pause, tick.halt, advance.is_unfinished)
    nodes, groups = _at_the_tick(advance, tick.effects, tick.commits, first_stores, handed, set_up, ends)
    return nodes, Work(*groups)


def schedule(tick: Tick, first_stores: list[Node]) -> Schedule:
    return in_order(*work_of(tick, first_stores), tick.advance.finish)


def in_order(nodes: list[Node], work: Work, finishing: Procedure | None) -> Schedule:
    _, old_commits, first_stores, handed, set_up, ends = work
    (pause, halt, unfinished), (copies, commits) = ends, _from_before(old_commits)
    if len(nodes) > _MOST_BY_STAGE:
        nodes = upstream_first({node: [arg for arg in node.args if type(arg) is Node] for node in reversed(nodes)})
    wide_tests = _wide_tests(nodes)
    conditions = ancestors([*(node.args[0] for node in nodes if node.op in EFFECTS), *wide_tests], VARIES)
    elsewhere = {*ends, *old_commits, *conditions, *first_stores, *handed, *set_up}
    setup = [node for node in nodes if not node.flags & VARIES and node.op not in PLACES]
    body = [node for node in nodes if node.flags & VARIES and node.op not in PLACES and node not in elsewhere]

    by_conditions: dict[Conditions, list[Node]] = {}
    for commit in commits:
        by_conditions.setdefault(_own_conditions(commit), []).append(commit)
    if_unfinished = tuple(each for each in unfinished.args[1:] if each != ALWAYS)
    finish: list[Statement] = [Node("run", (ALWAYS,), finishing, VARIES)] if finishing else []
    statements: list[Statement] = [
        Branch((), [node for node in conditions if node.op not in PLACES]),
        *_arranged(body + copies, [*ends, *handed, *commits], wide_tests),
        Branch((), [pause]),
        *([Branch(if_unfinished, [*handed])] if handed else []),
        *(_branch(*each) for each in by_conditions.items()),
        *([Branch(if_unfinished, finish)] if finish else []),
        Branch((), [halt]),
    ]
    bodies = setup + set_up, first_stores, statements, finish
    return Schedule(*(Procedure(name, list(body).copy) for name, body in zip(Schedule._fields, bodies, strict=True)))
