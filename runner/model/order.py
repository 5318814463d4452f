"""The order in which outputs are computed, and the loops that have none (timing rules 2 and 6)."""

from ..errors import Problem
from ..ir.nodes import VARIES, Node, ancestors
from .equations import Equations
from .graphs import circle_in, groups_in_order, is_circle
from .reading.instances import Instance

Output = tuple[Instance, str]
_MOST_HOPS_SHOWN = 40


def order_outputs(equations: dict[Instance, Equations], problems: list[Problem]) -> dict[Output, list[Node]]:
    """The nodes that compute each output, with every output after those that feed through to it."""
    nodes = {
        (instance, port): ancestors(value.items, VARIES)
        for instance, each in equations.items()
        for port, value in each.outputs.items()
    }
    feeds = {
        output: list(dict.fromkeys(node.data for node in own if node.op == "wire" and node.data in nodes))
        for output, own in nodes.items()
    }
    groups = groups_in_order(feeds)
    problems += [_loop(circle_in(group, feeds)) for group in groups if is_circle(group, feeds)]
    return {output: nodes[output] for group in groups for output in group}


def _loop(circle: list[Output]) -> Problem:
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
    fix = " Break it with a block that has memory: an Integrator, a UnitDelay or a low-pass TransferFunction."
    return Problem(
        min(places), "an algebraic loop, in which each output needs the one before it:\n" + "\n".join(shown) + "\n", fix
    )
