"""LU factorisation of a matrix whose pattern is known beforehand.

The rows are ordered by minimum degree, which keeps the fill small, and there is no pivoting. A matrix I / h - J tends
to the identity as the step h shrinks, so a poor pivot only costs a step that is rejected.
"""

from collections.abc import Collection, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import accumulate
from typing import Any

from ...blocks import multiply_add
from ..ir.control import MOST_UNROLLED, Array, Scalar, Table, each


def _minimum_degree(pattern: Sequence[Collection[int]]) -> list[int]:
    neighbours = [set(row) - {index} for index, row in enumerate(pattern)]
    for index, row in enumerate(pattern):
        for column in set(row) - {index}:
            neighbours[column].add(index)
    queue, order = [(len(each), index) for index, each in enumerate(neighbours)], {}
    heapify(queue)
    while queue:
        degree, index = heappop(queue)
        if index in order or degree != len(neighbours[index]):
            continue
        order[index] = None
        if degree == len(pattern) - len(order):  # the rest is full
            break
        for other in neighbours[index]:
            neighbours[other] |= neighbours[index]
            neighbours[other] -= {index, other}
            heappush(queue, (len(neighbours[other]), other))
    return [*order | dict.fromkeys(range(len(pattern)))]


def _filled(rows: list[set[int]]) -> Iterator[list[int]]:
    """The columns of each row of L and U together."""
    upper: list[set[int]] = []
    for index, row in enumerate(rows):
        pending = sorted(column for column in row if column < index)
        while pending and len(row) < len(rows):
            fresh = upper[heappop(pending)] - row
            row |= fresh
            for column in fresh:
                if column < index:
                    heappush(pending, column)
        upper.append({column for column in row if column > index})
        yield sorted(row)


class SparseLU:
    """Of `shift` times the identity, less a matrix. Short loops are unrolled, so a small matrix has no index tables."""

    def __init__(self, pattern: Sequence[Collection[int]]) -> None:
        order = _minimum_degree(pattern)
        rank = {index: place for place, index in enumerate(order)}
        rows = list(_filled([{rank[column] for column in (index, *pattern[index])} for index in order]))
        starts = [0, *accumulate(map(len, rows))]
        entries = [(order[place], order[column]) for place, row in enumerate(rows) for column in row]
        self.size, self.places = len(order), {entry: place for place, entry in enumerate(entries)}
        """Where each (row, column) lies among the entries."""
        self._order, self._starts, self._columns = Table(order), Table(starts), Table([each for _, each in entries])
        self.diagonals = Table([self.places[index, index] for index in range(self.size)])
        self._ends = Table([starts[rank[index] + 1] for index in range(self.size)])
        self._factors, self._work, self._total = Array(len(entries)), Array(self.size), Scalar()
        """The diagonal of U is kept as its reciprocal."""

    def _span(self, start: Any, stop: Any) -> Iterator[Any]:
        return each(start, stop, MOST_UNROLLED if self.size <= MOST_UNROLLED else 0)

    def factorise(self, matrix: Array, shift: Any) -> None:
        factors, work, columns = self._factors, self._work, self._columns
        for place in each(self.size):
            row, start = self._order[place], self._starts[place]
            diagonal, end = self.diagonals[row], self._ends[row]
            for entry in self._span(start, end):
                work[columns[entry]] = -matrix[entry]
            work[row] += shift
            for entry in self._span(start, diagonal):
                pivot = self.diagonals[above := columns[entry]]
                work[above] = factor = work[above] * factors[pivot]
                for other in self._span(pivot + 1, self._ends[above]):
                    work[columns[other]] = multiply_add(-factor, factors[other], work[columns[other]])
            work[row] = 1 / work[row]
            for entry in self._span(start, end):
                factors[entry] = work[columns[entry]]

    def _reduced(self, vector: Array, row: Any, start: Any, stop: Any) -> Any:
        self._total.value = vector[row]
        for entry in self._span(start, stop):
            self._total.value = multiply_add(-self._factors[entry], vector[self._columns[entry]], self._total.value)
        return self._total.value

    def solve(self, vector: Array) -> None:
        """In place."""
        for place in each(self.size):
            row = self._order[place]
            vector[row] = self._reduced(vector, row, self._starts[place], self.diagonals[row])
        for back in each(self.size):
            diagonal = self.diagonals[row := self._order[self.size - 1 - back]]
            vector[row] = self._reduced(vector, row, diagonal + 1, self._ends[row]) * self._factors[diagonal]
