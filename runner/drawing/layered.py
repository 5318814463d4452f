"""Positions and routes for a level in which no block has been moved."""

from ..document.level import Link
from .boxes import ROW, SMALL_SIZE, TINY_SIZE, on_grid, text_width, width_of
from .graph import Net, Node, Pin
from .placing import place
from .routing import route
from .shapes import GRID, Point
from .wires import caption

_CLEARANCE = 2 * GRID


class Layered:
    """Columns of boxes, with a channel between each two for the upright parts of the wires."""

    def __init__(self, nodes: list[Node], nets: list[Net]) -> None:
        self._crossings = place(nodes, nets)
        self._top = min(node.row for node in (*nodes, *self._crossings.values()))
        self._floor = max(node.row + node.rows - 1 for node in nodes)
        self._trunks: dict[tuple[Net, int], float] = {}
        self._widths = {node: width_of(node) for node in nodes}
        self.positions: dict[Node, Point] = {}
        channels, x = route(nets, self._crossings), 0
        for number in range(max(node.column for node in nodes) + 2):
            trunks = channels.get(number, [])
            leaving = [trunk.net for trunk in trunks if trunk.net.source in trunk.left]
            ends = [self.positions[net.source.node][0] + self._widths[net.source.node] for net in leaving]
            captions = [end + text_width(caption(net), TINY_SIZE) + 4 for end, net in zip(ends, leaving, strict=True)]
            x = on_grid(max(x + _CLEARANCE, *captions, 0))
            self._trunks |= {(trunk.net, number): x + GRID * trunk.track for trunk in trunks}
            subscripts = [
                link.subscript for each in trunks for link, pin in each.net.links.items() if pin in each.right
            ]
            x += GRID * max((trunk.track for trunk in trunks), default=0) + _CLEARANCE
            x += on_grid(max((text_width(each, SMALL_SIZE) for each in subscripts), default=0))
            column = [node for node in nodes if node.column == number]
            width = max((self._widths[node] for node in column), default=0)
            self.positions |= {node: (x + (width - self._widths[node]) / 2, self._y(node.row)) for node in column}
            x += width
        self.routes: dict[Link, list[Point]] = {
            link: self._route(net, target) for net in nets for link, target in net.links.items()
        }

    def _y(self, row: int) -> float:
        """Below the last box there are only wires, which can lie closer together."""
        return (min(row, self._floor) - self._top) * ROW + max(row - self._floor, 0) * GRID

    def _route(self, net: Net, target: Pin) -> list[Point]:
        source, last = net.source.node, target.node.column
        if last > source.column:
            turns = [(column, self._crossings[net, column].row) for column in range(source.column + 1, last)]
        else:
            turns = [(source.column + 1, self._crossings[net, source.column].row)]
        points = [(self.positions[source][0] + self._widths[source], self._y(net.source.row))]
        for channel, row in (*turns, (last, target.row)):
            points += [(self._trunks[net, channel], points[-1][1]), (self._trunks[net, channel], self._y(row))]
        return [*points, (self.positions[target.node][0], points[-1][1])]
