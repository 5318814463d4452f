"""The Jacobian of a block's own function, from the differentiator."""

from collections.abc import Callable
from typing import Any

from ..nodes import Node, Value, ancestors, symbol
from ..simplify import substitute
from .arrays import Traced, elements


def traced_jacobian(function: Callable[[Any], Any], point: Traced) -> Traced:
    from ..derivatives import jacobian  # it is itself written in traced NumPy

    # The function is traced on symbols, as the point may have constants, or nodes that the function also uses itself.
    symbols = [symbol() for _ in point.items]
    outputs, shape = elements(function(Traced(list(symbols), point.shape)))
    slopes = [row.get(column, 0.0) for row in jacobian(outputs, symbols) for column in range(len(symbols))]
    values: dict[Node, Value] = dict(zip(symbols, point.items, strict=True))
    substitute(ancestors(slopes), values)
    return Traced([values.get(each, each) for each in slopes], shape + point.shape)
