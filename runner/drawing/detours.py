"""Routes between boxes that stand wherever the user put them: the simplest that is clear of boxes and wires."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise

from .shapes import GRID, Box, Point

_STUB = 2 * GRID
_MOST_COLUMNS, _MOST_ROWS, _MOST_SIDESTEPS = 24, 80, 8
_FEEDBACK_DROP = 12 * GRID
"""Feedback returns below the blocks, unless the way above them is much shorter."""
_THROUGH_A_BOX, _ALONG_A_WIRE = 3, 10
_BOX = object()


def elbow(start: Point, end: Point) -> list[Point]:
    """A route that looks out for nothing, for a wire that is being dragged."""
    (x0, y0), (x1, y1) = start, end
    if x1 - x0 >= 2 * _STUB:
        return [start, ((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), end]
    return _around(start, end, x0 + _STUB, (y0 + y1) / 2, x1 - _STUB)


def _around(start: Point, end: Point, first: float, y: float, last: float) -> list[Point]:
    return [start, (first, start[1]), (first, y), (last, y), (last, end[1]), end]


def _outward(middle: float, count: int) -> Iterator[float]:
    middle = GRID * round(middle / GRID)
    return (middle + GRID * ((number + 1) // 2 if number % 2 else -number // 2) for number in range(count))


class Router:
    def __init__(self, boxes: Iterable[Box]) -> None:
        self._taken: tuple[dict, dict] = defaultdict(list), defaultdict(list)
        """Along each row of the grid, and down each column: from where, to where and by what."""
        self._trunks: dict[Hashable, list[float]] = defaultdict(list)
        for x, y, width, height, *_ in boxes:
            for row in range(GRID * int(y // GRID), int(y + height) + GRID, GRID):
                self._taken[0][row].append((x + 1, x + width - 1, _BOX))
            for column in range(int(x) - GRID, int(x + width) + 2 * GRID, GRID):
                self._taken[1][column].append((y - 4, y + height + 4, _BOX))

    def reserve(self, port: Point, is_input: bool, net: Hashable) -> None:
        """Keep other wires away from the front of a port."""
        self._take([port, (port[0] + (-_STUB if is_input else _STUB), port[1])], net)

    def route(self, start: Point, end: Point, net: Hashable) -> list[Point]:
        best: tuple[float, list[Point]] = float("inf"), []
        for points in self._candidates(start, end, net):
            best = min(best, (self._cost(points, net), points), key=lambda each: each[0])
            if best[0] == 0 or (len(points) == 4 and end[0] - start[0] < 2 * _STUB):
                break
        self._take(best[1], net)
        self._trunks[net].append(best[1][1][0])
        return best[1]

    def _candidates(self, start: Point, end: Point, net: Hashable) -> Iterator[list[Point]]:
        (x0, y0), (x1, y1) = start, end
        for x in dict.fromkeys([*self._trunks[net], *_outward((x0 + x1) / 2, _MOST_COLUMNS), x0 + _STUB, x1 - _STUB]):
            if x0 + _STUB <= x <= x1 - _STUB:
                yield [start, (x, y0), (x, y1), end]
        if 0 < x1 - x0 < 2 * _STUB:  # Two boxes that nearly touch
            yield [start, (x0 + GRID, y0), (x0 + GRID, y1), end]
        steps = range(_STUB, _STUB + GRID * _MOST_SIDESTEPS, GRID)
        is_level = abs(y1 - y0) < _FEEDBACK_DROP
        for number, y in enumerate(_outward(y0 if x1 > x0 else max(y0, y1) + _FEEDBACK_DROP * is_level, _MOST_ROWS)):
            if y in (y0, y1) or (number % 8 != 1 and self._cost([(x0 + _STUB, y), (x1 - _STUB, y)], net)):
                continue
            first = min((x0 + step for step in steps), key=lambda x: self._cost([start, (x, y0), (x, y)], net))
            last = min((x1 - step for step in steps), key=lambda x: self._cost([(x, y), (x, y1), end], net))
            yield _around(start, end, first, y, last)

    def _stretches(self, points: list[Point]) -> Iterator[tuple[list, float, float]]:
        for (x0, y0), (x1, y1) in pairwise(points):
            if y0 != y1:
                yield self._taken[1][x0], min(y0, y1), max(y0, y1)
            else:
                yield self._taken[0][y0], min(x0, x1), max(x0, x1)

    def _cost(self, points: list[Point], net: Hashable) -> int:
        return sum(
            _THROUGH_A_BOX if owner is _BOX else _ALONG_A_WIRE
            for taken, low, high in self._stretches(points)
            for start, end, owner in taken
            if start <= high and low <= end and owner != net
        )

    def _take(self, points: list[Point], net: Hashable) -> None:
        for taken, low, high in self._stretches(points):
            taken.append((low, high, net))
