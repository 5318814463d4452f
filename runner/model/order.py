"""The order in which outputs are computed, and the loops among them (timing rules 2 and 6)."""

from typing import NamedTuple

from ..errors import Problem
from ..ir.nodes import VARIES, Node, Value, ancestors
from .algebraic import MOST_UNKNOWNS, Circle, circles_among
from .graphs import circle_in, groups_in_order, is_circle
from .reading.copies import Gather, NoLoop, Stack
from .reading.instances import Instance
from .widths import Widths

Output = tuple[Instance, str]
_MOST_HOPS_SHOWN = 40


class Stage(NamedTuple):
    """An output, or several that feed through to one another."""

    definitions: dict[Node, Value]
    """What drives each of their wires."""
    nodes: list[Node]
    circles: list[Circle]


def order_outputs(widths: Widths, problems: list[Problem], notes: list[Problem]) -> list[Stage]:
    """Every output after those that feed through to it."""
    equations = widths.equations
    values = {(instance, port): value for instance, each in equations.items() for port, value in each.outputs.items()}
    nodes = {output: ancestors(value.items, VARIES) for output, value in values.items()}
    feeds = {
        output: list(dict.fromkeys(node.data for node in own if node.op == "wire" and node.data in nodes))
        for output, own in nodes.items()
    }
    stages = []
    for group in groups_in_order(feeds):
        pairs = (zip(widths.wires[each].items, values[each].items, strict=False) for each in group)
        stage = Stage({wire: value for each in pairs for wire, value in each}, nodes[group[0]], [])
        discrete = next((each for each in group if each[0].block.sampling()), None)
        if is_circle(group, feeds) and any(isinstance(each[0].block, Gather) for each in group):
            raise NoLoop
        if discrete and any(isinstance(each[0].block, Stack) for each in group):
            # One copy may well feed the next, so only a circle among single numbers counts.
            circles = [each for each in circles_among(stage.definitions, equations) if each.unknowns]
            outputs = (wire.data for each in circles for wire in [*each.unknowns, *each.others])
            discrete = next((each for each in outputs if each[0].block.sampling()), None)
        if is_circle(group, feeds) and discrete:
            problems.append(_refusal(circle_in([discrete, *group], feeds), discrete[0]))
        elif is_circle(group, feeds) or equations[group[0][0]].first_guess is not None:
            stage.circles.extend(circles_among(stage.definitions, equations))
            for circle in stage.circles:
                _report(circle, stage, problems, notes)
        stages.append(stage)
    return stages


def blocks_of(circle: Circle) -> list[Instance]:
    return list(dict.fromkeys(wire.data[0] for wire in [*circle.others, *circle.unknowns]))


def _report(circle: Circle, stage: Stage, problems: list[Problem], notes: list[Problem]) -> None:
    if not circle.unknowns:
        return
    blocks, first = blocks_of(circle), circle.unknowns[0]
    names = ", ".join(each.path for each in blocks[:_MOST_HOPS_SHOWN]) + ", ..." * (len(blocks) > _MOST_HOPS_SHOWN)
    if not circle.others and len(circle.unknowns) == 1 and first not in ancestors([stage.definitions[first]]):
        cause = "its output does not feed through to its input, so no value of it can make that zero"
        problems.append(blocks[0].problem(cause, "Constrain the rate of change of a state, and not the state itself."))
    elif len(circle.unknowns) > MOST_UNKNOWNS:
        cause = f"the algebraic loop through {names} has more than the limit of {MOST_UNKNOWNS} unknowns"
        problems.append(Problem(blocks[0].place, cause, "Break it with a block that has memory."))
    else:
        notes.append(Problem(blocks[0].place, f"an algebraic loop through {names} is solved at every step"))


def _refusal(circle: list[Output], discrete: Instance) -> Problem:
    hops, places = [], []
    for source, (instance, port) in zip([circle[-1], *circle], circle, strict=False):
        entry = next((name for name, tap in instance.sources.items() if tap[:2] == source), None)
        if entry is None:
            hops.append(f"  {source[0].path} says whether {instance.path}.{port} is computed")
            continue
        places.append(instance.wire_places[entry])
        hops.append(
            f"  {instance.sources[entry]} -> {instance.path}.{entry}, which feeds through to {instance.path}.{port}"
        )
    shown = hops[:_MOST_HOPS_SHOWN] + ["  ..."] * (len(hops) > _MOST_HOPS_SHOWN)
    cause = f"an algebraic loop through the discrete block {discrete.path}, in which each output needs the one before:"
    fix = " Break it with a block that has memory: an Integrator, a UnitDelay or a low-pass TransferFunction."
    return Problem(min(places), "\n".join([cause, *shown, ""]), fix)
