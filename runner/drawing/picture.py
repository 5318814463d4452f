"""A level of a diagram, or a state machine, as shapes."""

from collections.abc import Collection, Mapping

import numpy as np

from ..document.level import Element, Level
from ..errors import Problem, UsageError
from ..outline import Outline
from .boxes import ROW, add_box, on_grid, width_of
from .detours import Router
from .graph import Net, Node, graph_of
from .layered import Layered
from .shapes import GRID, Picture, Point, Socket
from .sketch import Sketch
from .wires import add_wires

MOST_PARTS = 400
_MARGIN = 18


def draw(level: Level, positions: Mapping[str, Point] | None = None, all_ports: bool = False) -> Picture:
    """`positions` stand in for those that the file lacks. Optional inputs with no wire show only with `all_ports`."""
    if len(level.elements) > MOST_PARTS:
        raise UsageError(
            f"{level.path or 'The diagram'} has {len(level.elements):,} blocks side by side, and a picture holds "
            f"{MOST_PARTS}. Group them into subsystems."
        )
    known = {name: each for name, each in {**(positions or {}), **level.positions}.items() if name in level.elements}
    nodes, nets = graph_of(level, all_ports)
    return _finished(_placed(nodes, nets, known) if known else _laid_out(nodes, nets), nets)


def draw_chart(element: Element) -> Picture | None:
    """The states and transitions of a state machine that has no mistake, and None for any other element."""
    from ...blocks.general.state_machine import StateMachine
    from .chart import chart_of

    if not isinstance(element.block, StateMachine):
        return None
    nodes, nets = chart_of(element.block)
    if len(nodes) > MOST_PARTS:
        raise UsageError(f"{element.name} has {len(nodes):,} states, and a picture holds {MOST_PARTS}.")
    return _finished(_laid_out(nodes, nets), nets)


def draw_inside(sketch: Sketch, path: str, outline: Outline | None, problems: Collection[Problem] = ()) -> Picture:
    """The diagram, one of its subsystems or one of its state machines."""
    outer, _, name = path.rpartition(".")
    element = sketch.level(outer).elements.get(name) if name and sketch.has_level(outer) else None
    return (element and draw_chart(element)) or draw(sketch.level(path, outline, problems))


def _laid_out(nodes: list[Node], nets: list[Net]) -> Picture:
    picture = Picture()
    if nodes:
        layout = Layered(nodes, nets)
        picture.routes = layout.routes
        for node in nodes:
            add_box(picture, node, layout.positions[node])
    return picture


def _placed(nodes: list[Node], nets: list[Net], positions: Mapping[str, Point]) -> Picture:
    """Any block that has no position goes in a row below the others."""
    picture = Picture()
    x = min(each[0] for each in positions.values())
    y = max(positions[node.name][1] + (node.rows + 1) * ROW for node in nodes if node.name in positions)
    for node in nodes:
        left, top = positions.get(node.name, (x, y))
        add_box(picture, node, (on_grid(left), on_grid(top)))
        x += (width_of(node) + 8 * GRID) * (node.name not in positions)
    router = Router(picture.boxes)
    ends = {
        link: (Socket(link.source, link.output, False), Socket(link.target, link.input, True))
        for net in nets
        for link in net.links
    }
    drivers = {target: source for source, target in ends.values()}
    for socket, point in picture.sockets.items():
        router.reserve(point, socket.is_input, drivers.get(socket, socket))
    points = {link: (picture.sockets[source], picture.sockets[target]) for link, (source, target) in ends.items()}
    # Short wires go straight, and of those that return side by side the lowest goes innermost.
    for link in sorted(ends, key=lambda link: (abs(points[link][0][0] - points[link][1][0]), -points[link][0][1])):
        picture.routes[link] = router.route(*points[link], ends[link][0])
    return picture


def _finished(picture: Picture, nets: list[Net]) -> Picture:
    add_wires(picture, nets)
    corners = [corner for box in picture.boxes for corner in (box[:2], (box.x + box.width, box.y + box.height))]
    corners += [point for wire in picture.wires for line in wire.lines for point in line]
    if corners:
        (left, top), (right, bottom) = np.min(corners, axis=0).tolist(), np.max(corners, axis=0).tolist()
        picture.bounds = left - _MARGIN, top - _MARGIN, right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN
    return picture
