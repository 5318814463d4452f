"""What has no derivative, or none that is computed here, is refused by name."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from ..errors import DiagramError, Problem, mistake
from ..ir.nodes import VARIES, Node, Value, Variable, ancestors
from ..model.reading.instances import Instance
from ..model.streams import Past
from ..model.system import System
from .activity import Activity, reached
from .locked_flow import LockedFlow
from .tick_graph import TickGraph

_CALLS_WITHOUT_SLOPE = ("iterate", "find_stretch", "find_piece")
"""Newton's search, whose root gets its slopes from a last step in the graph, and the searches of a history."""


def refusal(instance: Instance, cause: str, fix: str = "") -> DiagramError:
    return mistake(instance.place, f"{instance.path}: no gradient, as {cause}", fix)


def _own_nodes(system: System) -> Iterator[tuple[Instance, Node]]:
    for instance, each in system.equations.items():
        yield from ((instance, node) for node in ancestors(each.values(), VARIES))


def check_blocks(system: System) -> None:
    for instance, node in _own_nodes(system):
        if node.op == "python":
            fix = "Write it as a Block, whose equations are compiled."
            raise refusal(instance, "it runs outside the compiled diagram, and cannot be differentiated", fix)
        if node.op == "call" and node.data.procedure.name not in _CALLS_WITHOUT_SLOPE:
            raise refusal(instance, "its equations are a procedure, which cannot be differentiated")


def delay_lengths(system: System) -> list[tuple[Instance, Value]]:
    pasts = [(instance, node.data) for instance, node in _own_nodes(system) if isinstance(node.data, Past)]
    return [(instance, *system.linked([past.seconds])) for instance, past in pasts]


def check_delays(lengths: list[tuple[Instance, Value]], graph: TickGraph, activity: Activity) -> None:
    for instance, seconds in lengths:
        if graph.value(seconds) in activity.moved:
            raise refusal(instance, "the length of its delay depends on the parameters")


def _causes(system: System, commits: list[Node], reported: Value) -> set[Hashable]:
    """The memory on which a value depends in any way, even through a comparison or the end of the run."""
    edges: dict[Hashable, list[Hashable]] = defaultdict(list)
    stored = [(commit.data if commit.op == "store" else commit.data[0], commit) for commit in commits]
    for function in (system.derivative, system.reset, system.projection):
        stored += zip((node.data for node in system.state), function.results, strict=True)
    for each in system.equations.values():
        stored += [((cells, index), value) for cells, values in each.initial for index, value in enumerate(values)]
        stored += [(past.pieces.ring.cells, value) for past in each.histories for value in system.linked(past.source)]
    ends = [reported, *system.linked(each.stop for each in system.equations.values())]
    for slot, value in stored:
        edges[slot].append(value)
    for node in ancestors([*ends, *(value for _, value in stored)]):
        memory = [node.data] if node.op in ("load", "after") else [node.data[0]] if node.op == "read" else []
        edges[node] += [*node.args, *memory]
    return {each[0] for each in reached(ends, edges) if type(each) is tuple}


def check_paths(system: System, commits: list[Node], reported: Value, name: str, without_slope: list[Variable]) -> None:
    """A parameter that has no effect at all has the slope zero. One that acts only in jumps has none."""
    causes = _causes(system, commits, reported) if without_slope else set()
    fix = (
        "Only a switch that the solver auto locates between ticks has a slope. Use a study or `tune` without gradient."
    )
    if problems := [
        Problem(
            system.model.document.place("report"),
            f"'{name}' has no slope in '{each.name}', which acts on it only through comparisons or roundings",
            fix,
        )
        for each in without_slope
        if each in causes
    ]:
        raise DiagramError(problems)


def check_histories(flow: LockedFlow, activity: Activity) -> None:
    """A history keeps the time of each jump as a plain number, so no such time may move with the parameters."""
    if activity.moved.isdisjoint(activity.timings):
        return
    changed = {node for _, event in flow.system.events for node in event.changes}
    delayed = iter(flow.hybrid.delayed)
    for history, instance in flow.hybrid.histories.items():
        sources = ancestors([next(delayed) for _ in history.source], VARIES, ends=("sample",))
        if not (changed.isdisjoint(sources) and flow.jumping.isdisjoint(sources)):
            raise refusal(instance, "it delays a signal that may jump at a time that depends on the parameters")
