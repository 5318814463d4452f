"""Columns and rows for the nodes, by Sugiyama's method: cut the loops, layer, untangle, straighten."""

from collections import defaultdict

import numpy as np

from ..model.graphs import groups_in_order
from .graph import Net, Node, Pin

_SWEEPS = 4

Crossings = dict[tuple[Net, int], Node]
"""Where each net crosses each column that lies between its ends."""
_Links = dict[Node, list[tuple[Pin, Pin]]]
"""For each node, its pins and what they join in the column to one side."""


def place(nodes: list[Node], nets: list[Net]) -> Crossings:
    _choose_columns(nodes, nets)
    crossings: Crossings = {}
    leftward: _Links = defaultdict(list)
    rightward: _Links = defaultdict(list)
    for net in nets:
        pin = net.source
        for column in range(pin.node.column + 1, max((each.node.column for each in net.targets), default=0) + 1):
            reached = [each for each in net.targets if each.node.column == column]
            if any(each.node.column > column for each in net.targets):
                crossings[net, column] = Node(column=column)
                reached.append(Pin(crossings[net, column]))
            for each in reached:
                leftward[each.node].append((each, pin))
                rightward[pin.node].append((pin, each))
            pin = reached[-1]
    columns: list[list[Node]] = [[] for _ in range(max(node.column for node in nodes) + 1)]
    for node in (*nodes, *crossings.values()):
        columns[node.column].append(node)
    for column in columns:
        _stack(column, [0] * len(column))
    for sweep in range(2 * _SWEEPS):
        links, order = (rightward, columns[::-1]) if sweep % 2 else (leftward, columns)
        for column in order:
            _align(column, links, may_reorder=sweep < 2 * _SWEEPS - 2)
    for column in columns:
        _align(column, leftward, may_reorder=False)
    for column in columns:  # Sources have nothing to their left, so they follow what they feed.
        links = {node: leftward[node] or rightward[node] for node in column}
        _align(column, links, may_reorder=False)
    _close_gaps([*nodes, *crossings.values()])
    _add_return_lanes(nets, columns, crossings)
    return crossings


def _choose_columns(nodes: list[Node], nets: list[Net]) -> None:
    feeders: dict[Node, list[Node]] = {node: [] for node in nodes}
    for net in nets:
        for target in net.targets:
            if target.node is not net.source.node:
                feeders[target.node].append(net.source.node)
    rank = {node: index for index, node in enumerate(nodes)}
    while loops := [group for group in groups_in_order(feeders) if len(group) > 1]:
        for loop in loops:
            # A loop is drawn to end at its plant, which as a rule is continuous and has the most outputs.
            plant = max(loop, key=lambda node: (node.is_continuous, len(node.outputs), rank[node]))
            for node in loop:
                feeders[node] = [each for each in feeders[node] if each is not plant]
    order = [node for (node,) in groups_in_order(feeders)]
    fed: dict[Node, list[Node]] = defaultdict(list)
    for node in order:
        node.column = max((each.column + 1 for each in feeders[node]), default=0)
        for each in feeders[node]:
            fed[each].append(node)
    for node in reversed(order):  # Sources move up to what they feed, which shortens their wires.
        if fed[node] and len(feeders[node]) <= len(fed[node]):
            node.column = min(each.column for each in fed[node]) - 1


def _median(rows: list[int]) -> int:
    """One of the rows, so that at least one wire comes out straight."""
    return sorted(rows)[(len(rows) - 1) // 2]


def _align(column: list[Node], links: _Links, may_reorder: bool) -> None:
    """Move the nodes of a column towards the rows at which their wires to one side would be straight."""
    if may_reorder:
        column.sort(key=lambda node: np.mean([far.row for _, far in links[node]] or [Pin(node).row]))
    _stack(column, [_median([far.row - own.offset for own, far in links[node]] or [node.row]) for node in column])


def _stack(column: list[Node], wished: list[int]) -> None:
    """The rows nearest to those wished for that keep the order, with no overlap (pooling adjacent violators)."""
    pools: list[list[int]] = []
    heights_above, above = [], 0
    for node, row in zip(column, wished, strict=True):
        pools.append([row - above])
        while len(pools) > 1 and _median(pools[-2]) > _median(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
        heights_above.append(above)
        above += node.rows
    shifts = [shift for pool in pools for shift in [_median(pool)] * len(pool)]
    for node, shift, above in zip(column, shifts, heights_above, strict=True):
        node.row = shift + above


def _close_gaps(nodes: list[Node]) -> None:
    """Parts that no wire joins drift apart while the others are straightened."""
    floor, shift = min(node.row for node in nodes), 0
    for node in sorted(nodes, key=lambda node: node.row):
        shift += max(node.row - shift - floor, 0)
        node.row -= shift
        floor = max(floor, node.row + node.rows)


def _add_return_lanes(nets: list[Net], columns: list[list[Node]], crossings: Crossings) -> None:
    """Feedback runs straight back below all that it passes, with the short loops inside the long ones."""
    floors = [max((node.row + node.rows for node in column), default=0) for column in columns]
    spans = {
        net: range(min(each.node.column for each in net.targets), net.source.node.column + 1)
        for net in nets
        if net.targets
    }
    for net in sorted(filter(spans.get, spans), key=lambda net: (len(spans[net]), -net.source.row)):
        row = max(floors[column] for column in spans[net])
        for column in spans[net]:
            crossings[net, column], floors[column] = Node(column=column, row=row), row + 1
