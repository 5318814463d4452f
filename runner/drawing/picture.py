"""Placed nodes and routed nets, as shapes."""

from dataclasses import replace
from itertools import zip_longest
from unicodedata import east_asian_width

from ..errors import UsageError
from ..outline import Outline
from .graph import Net, Node, Pin, graph_of
from .placing import place
from .routing import Trunk, route
from .shapes import Box, Label, Picture, Point, Wire

MOST_PARTS = 400
_ROW, _TRACK, _CLEARANCE, _MARGIN, _STUB, _ARROW = 15, 9, 15, 12, 7, 7
_TITLE_SIZE, _SMALL_SIZE = 13, 11
_LONGEST_TEXT = 32


def draw(level: Outline) -> Picture:
    """A diagram, or the inside of one of its subsystems."""
    if len(level.parts) > MOST_PARTS:
        raise UsageError(
            f"{level.path or 'The diagram'} has {len(level.parts):,} blocks side by side, and a picture holds "
            f"{MOST_PARTS}. Group them into subsystems."
        )
    nodes, nets = graph_of(level)
    crossings = place(nodes, nets)
    return _Sheet([*nodes, *crossings.values()], nets, route(nets, crossings)).picture()


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else "…" + text[1 - _LONGEST_TEXT :]


def _text_width(text: str, size: float) -> float:
    """Enough for the common sans-serif fonts, since the one that will be used is not known."""
    return size * sum(
        1.0 if letter in "mwMW" or east_asian_width(letter) in "WF" else 0.36 if letter in "iljtfr." else 0.66
        for letter in _shortened(text)
    )


def _width(node: Node) -> float:
    if node.kind is None:
        return 0
    rows = zip_longest(node.inputs, node.outputs, fillvalue="") if node.names_its_ports else ()
    ports = max((sum(_text_width(port, _SMALL_SIZE) for port in row) for row in rows), default=0)
    return max(_text_width(node.name, 1.12 * _TITLE_SIZE), _text_width(node.type, _SMALL_SIZE), ports + 6, 30) + 14


def _joined(wire: Wire) -> Wire:
    """With level lines that meet end to end made one, since each joint would show as a bump."""
    lines: list[tuple[Point, Point]] = []
    for start, end in sorted(wire.lines, key=lambda line: (line[0][1], line[1][1], line[0][0])):
        if lines and lines[-1][1] == start and lines[-1][0][1] == end[1]:
            start = lines.pop()[0]
        lines.append((start, end))
    return replace(wire, lines=lines)


class _Sheet:
    def __init__(self, nodes: list[Node], nets: list[Net], channels: dict[int, list[Trunk]]) -> None:
        self.nodes, self.nets, self.channels = nodes, nets, channels
        self.top = min(node.row for node in nodes)
        self.floor = max(node.row + node.rows - 1 for node in nodes if node.kind)
        self.widths = {node: _width(node) for node in nodes}
        self.labels: list[Label] = []
        self.wires: dict[tuple[Net, str], Wire] = {}
        self.channel_starts: list[float] = []
        self.column_middles: list[float] = []
        x = _MARGIN
        for number in range(max(node.column for node in nodes) + 2):
            trunks = channels.get(number, [])
            indices = [trunk.net.targets.get(pin, "") for trunk in trunks for pin in trunk.right]
            self.channel_starts.append(x + _CLEARANCE * (number > 0))
            x = self.channel_starts[-1] + _TRACK * max((trunk.track for trunk in trunks), default=0)
            x += max((_CLEARANCE + 2 + _text_width(index, _SMALL_SIZE) for index in indices), default=0)
            width = max((self.widths[node] for node in nodes if node.column == number), default=0)
            self.column_middles.append(x + width / 2)
            x += width
        self.width = x + _MARGIN

    def picture(self) -> Picture:
        boxes = [self._box(node) for node in self.nodes if node.kind]
        for number, trunks in self.channels.items():
            for trunk in trunks:
                self._trunk(trunk, self.channel_starts[number] + _TRACK * trunk.track)
        for net in self.nets:
            if not net.targets:
                x, y = self._edge(net.source.node, 1), self._y(net.source.row)
                self._wire(net).lines.append(((x, y), (x + _STUB, y)))
        bottom = max(*(box.y + box.height for box in boxes), *(self._y(node.row) for node in self.nodes))
        return Picture(self.width, bottom + _MARGIN, boxes, self.labels, [*map(_joined, self.wires.values())])

    def _y(self, row: int) -> float:
        """Below the last box there are only wires, which can lie closer together."""
        return _MARGIN + 4 + (min(row, self.floor) - self.top) * _ROW + max(row - self.floor, 0) * _TRACK

    def _edge(self, node: Node, side: int) -> float:
        return self.column_middles[node.column] + side * self.widths[node] / 2

    def _box(self, node: Node) -> Box:
        assert node.kind
        left, middle, right = (self._edge(node, side) for side in (-1, 0, 1))
        top, height = self._y(node.row) - 4, 2 * _ROW + 8
        if node.names_its_ports:
            top, height = top + 6, (node.rows - 1) * _ROW - 6
            for number, port in enumerate(node.inputs):
                self.labels.append(
                    Label(left + 5, self._y(Pin(node, number).row), _shortened(port), _SMALL_SIZE, "left")
                )
            for number, port in enumerate(node.outputs):
                y = self._y(Pin(node, number).row)
                self.labels.append(Label(right - 5, y, _shortened(port), _SMALL_SIZE, "right"))
        self.labels.append(Label(middle, top + 12, _shortened(node.name), _TITLE_SIZE, is_title=True))
        self.labels.append(Label(middle, top + 27, _shortened(node.type), _SMALL_SIZE))
        return Box(left, top, right - left, height, node.kind, node.name)

    def _wire(self, net: Net, index: str | None = None) -> Wire:
        """The branch of a net that carries one part of its signal or, by default, that all its branches share."""
        if index is None:
            indices = set(net.targets.values())
            index = indices.pop() if len(indices) == 1 else ""
        is_vector = net.output.width is not None and (not index or ":" in index)
        return self.wires.setdefault((net, index), Wire(net.output.signal + index, 2.0 if is_vector else 1.1))

    def _trunk(self, trunk: Trunk, x: float) -> None:
        shared, span = self._wire(trunk.net), trunk.span
        if len(span) > 1:
            shared.lines.append(((x, self._y(span[0])), (x, self._y(span[-1]))))
        rows = [pin.row for pin in (*trunk.left, *trunk.right)]
        shared.dots += [
            (x, self._y(row)) for row in set(rows) if rows.count(row) + (row > span[0]) + (row < span[-1]) > 2
        ]
        for pin in trunk.left:
            shared.lines.append(((self._edge(pin.node, 1), self._y(pin.row)), (x, self._y(pin.row))))
        for pin in trunk.right:
            index, end, y = trunk.net.targets.get(pin), self._edge(pin.node, -1), self._y(pin.row)
            wire = self._wire(trunk.net, index)
            if index is not None:
                wire.arrowheads.append(((end, y), (end - _ARROW, y - 3.5), (end - _ARROW, y + 3.5)))
                end -= _ARROW
            wire.lines.append(((x, y), (end, y)))
            if index:
                self.labels.append(Label(end - 2, y - 7.5, _shortened(index), _SMALL_SIZE, "right"))
