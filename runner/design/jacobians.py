"""The differentiator's answers as matrices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..ir.derivatives import NumericJacobian, dependence
from ..ir.interpreter import evaluate
from ..ir.nodes import Node, Value

Point = Mapping[Node, float]
"""The value of each symbol."""


def numbers(values: Sequence[Value], point: Point) -> np.ndarray:
    return np.hstack([[], *evaluate(list(values), point)])


def sparse_jacobian(jacobian: NumericJacobian, point: Point) -> Any:
    rows = jacobian.at(point)
    entries, columns = [slope for row in rows for slope in row.values()], [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    shape = len(rows), len(jacobian.inputs)
    matrix = sparse.csr_array((np.array(entries, dtype=float), np.array(columns, dtype=int), starts), shape)
    matrix.eliminate_zeros()
    return matrix.sorted_indices()


def dependence_matrix(values: Sequence[Value], symbols: Sequence[Node]) -> np.ndarray:
    """Entry (i, j) says whether value i is computed from symbol j."""
    width = len(symbols) // 8 + 1
    content = b"".join(bits.to_bytes(width, "little") for bits in dependence(values, symbols))
    rows = np.frombuffer(content, dtype=np.uint8).reshape(-1, width)
    return np.unpackbits(rows, axis=1, count=len(symbols), bitorder="little").astype(bool)


def reached(links: Any, seeds: Any) -> np.ndarray:
    """Which variables the seeds lead to, where entry (i, j) leads from j to i."""
    found = np.zeros(links.shape[0], dtype=bool)
    found[seeds] = True
    while ((wider := found | (links @ found != 0)) != found).any():
        found = wider
    return found
