"""Long runs of stores that only copy the copies' gathered outputs, turned into loops."""

from collections.abc import Iterator
from itertools import groupby

from ..ir.nodes import VARIES, Node, read, symbol, write
from ..ir.procedures import Branch, Statement, Sweep

_MOST_UNROLLED = 16


def _stretches(statements: list[Statement]) -> Iterator[list[Node]]:
    """Stores that together copy a long stretch of what has been gathered."""
    alike: dict[tuple, list[Node]] = {}
    for node in statements:
        if type(node) is Node and node.op in ("store", "write"):
            when, value, *start = node.args
            if type(value) is Node and value.op == "after" and value.args[0].op == "call":
                key = when, *start, node.data[0], value.data[0], node.data[1] - value.data[1]
                alike.setdefault(key, []).append(node)
    for stores in alike.values():
        stores.sort(key=lambda node: node.data[1])
        for _, group in groupby(enumerate(stores), lambda pair: pair[1].data[1] - pair[0]):
            if len(stretch := [node for _, node in group]) > _MOST_UNROLLED:
                yield stretch


def _as_loop(stretch: list[Node]) -> Sweep:
    (when, first, *start), (target, offset) = stretch[0].args, stretch[0].data
    counter = symbol(flags=VARIES)
    value, place = read(first.data[0], counter, first.data[1]), Node("add", (counter, start[0] if start else 0.0))
    return Sweep(counter, 0.0, float(len(stretch)), [value, place, write(when, target, place, offset, value)])


def with_stretches_as_loops(branch: Statement) -> Iterator[Statement]:
    """So that the code that records the copies' outputs does not grow with their number."""
    assert isinstance(branch, Branch)
    stretches = {node: stretch for stretch in _stretches(branch.body) for node in stretch}
    plain: list[Statement] = []
    for node in branch.body:
        if type(node) is not Node or node not in stretches:
            plain.append(node)
        elif stretch := stretches[node]:  # all of it is done where it begins
            yield from (branch._replace(body=plain), branch._replace(body=[_as_loop(stretch)]))
            plain = []
            stretch.clear()
    yield branch._replace(body=plain)
