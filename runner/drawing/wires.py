"""Routes as wires: a dot where one branches, a bridge where it crosses another, and its width and rate."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from .boxes import SMALL_SIZE, TINY_SIZE, shortened, text_width
from .faces import TIMES
from .graph import Net
from .shapes import Label, Picture, Point, Socket, Wire

_STUB, _ARROW = 7, 7
_BRIDGE = [(-3.6 * np.cos(angle), -4.2 * np.sin(angle)) for angle in np.linspace(0, np.pi, 7).tolist()]
_THICK, _THIN = 2.0, 1.1
Line = tuple[Point, Point]


def caption(net: Net) -> str:
    """A vector's width and a sampled signal's period."""
    shape = net.outlet.shape if not all(link.subscript for link in net.links) else ()
    width = "".join(f"{TIMES}{size}" for size in shape or ()).removeprefix(TIMES * (len(shape or ()) > 1))
    rate = net.outlet.rate.removeprefix("every ")
    return f"{width}  {rate if len(rate) < 12 else rate[:10] + '…'}".strip()


def _joined(routes: Iterable[list[Point]]) -> list[Line]:
    """With lines that meet end to end, or overlap, made one."""
    pieces = {(min(pair), max(pair)) for route in routes for pair in pairwise(route) if pair[0] != pair[1]}
    lines: list[Line] = []
    for along in (0, 1):
        parallel = [line for line in pieces if line[0][along] != line[1][along]]
        run: list[Line] = []
        for start, end in sorted(parallel, key=lambda line: (line[0][1 - along], line)):
            if run and run[-1][1][1 - along] == start[1 - along] and start <= run[-1][1]:
                start, end = run[-1][0], max(run.pop()[1], end)
            run.append((start, end))
        lines += run
    return lines


def _branchings(lines: list[Line]) -> list[Point]:
    """The points from which lines go three ways or four."""
    level = [line for line in lines if line[0][1] == line[1][1]]
    return [
        (x, y)
        for (x, top), (_, bottom) in (line for line in lines if line[0][1] != line[1][1])
        for (left, y), (right, _) in level
        if left <= x <= right and top <= y <= bottom and (left < x < right or top < y < bottom)
    ]


def _clear_side(route: list[Point], distance: float, length: float = 28) -> float:
    """A label at a route's start goes above it, unless the route turns up through it."""
    return distance if route[2][1] < route[0][1] and abs(route[1][0] - route[0][0]) < length else -distance


def add_wires(picture: Picture, nets: list[Net]) -> None:
    """From the picture's routes."""
    owners: list[int] = []
    for number, net in enumerate(nets):
        node = net.source.node
        x, y = picture.sockets[Socket(node.name, list(node.outputs)[net.source.number], False)]
        wires: dict[tuple[str, bool], Wire] = {}
        for link in net.links:
            picks = link.subscript.count("[") + link.subscript.count(",") - link.subscript.count(":")
            thickness = _THICK if len(net.outlet.shape or ()) > picks else _THIN
            wire = wires.setdefault(
                (link.subscript, link.is_faulty), Wire(net.outlet.signal + link.subscript, thickness, node.name)
            )
            wire.links.append(link)
            tip, height = picture.routes[link][-1]
            wire.arrowheads.append(((tip, height), (tip - _ARROW, height - 3.5), (tip - _ARROW, height + 3.5)))
            label = Label(
                tip - _ARROW - 2,
                height + _clear_side(picture.routes[link][::-1], 7.5),
                shortened(link.subscript),
                SMALL_SIZE,
                link.target,
                "right",
            )
            picture.labels += [label] * bool(link.subscript)
        for wire in wires.values():
            routes = [picture.routes[link] for link in wire.links]
            wire.lines = _joined([*route[:-1], (route[-1][0] - _ARROW, route[-1][1])] for route in routes)
        if wires:
            side = max(
                _clear_side(picture.routes[link], 6.5, text_width(caption(net), TINY_SIZE)) for link in net.links
            )
            next(iter(wires.values())).dots = _branchings(_joined(picture.routes[link] for link in net.links))
            picture.labels += [
                Label(x + 3, y + (side if len(node.outputs) == 1 else -6.5), caption(net), TINY_SIZE, node.name, "left")
            ] * bool(caption(net))
        else:
            stub = Wire(
                net.outlet.signal, _THICK if net.outlet.shape else _THIN, node.name, lines=[((x, y), (x + _STUB, y))]
            )
            wires["", False] = stub
        picture.wires += wires.values()
        owners += [number] * len(wires)
    _add_bridges(picture.wires, owners)


def _add_bridges(wires: list[Wire], owners: list[int]) -> None:
    lines = [(*start, *end, owner) for wire, owner in zip(wires, owners, strict=True) for start, end in wire.lines]
    x, top, _, bottom, crossed = np.array([line for line in lines if line[1] != line[3]]).reshape(-1, 5).T
    for wire, owner in zip(wires, owners, strict=True):
        for start, end in wire.lines:
            y, points = start[1], [start]
            if y == end[1]:
                is_crossing = (start[0] < x) & (x < end[0]) & (top < y) & (y < bottom) & (crossed != owner)
                points += [(each + dx, y + dy) for each in sorted(set(x[is_crossing].tolist())) for dx, dy in _BRIDGE]
            wire.strokes.append([*points, end])
