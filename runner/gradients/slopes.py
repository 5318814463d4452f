"""Reverse mode, as the backward pass uses it."""

from collections.abc import Iterable, Sequence

from ..ir.derivatives import reverse
from ..ir.nodes import Node, Value
from ..ir.simplify import remade


def pulled_back(weighted: Iterable[tuple[Value, Value]], inputs: Sequence[Node], is_careful: bool) -> list[Value]:
    """The gradient of some outputs, each with its weight.

    If it `is_careful`, an output whose weight is zero adds nothing even where its slope is not finite. That costs a
    test for each operation.
    """
    pairs = [(output, weight) for output, weight in weighted if type(output) is Node and weight != 0]
    if is_careful:
        pairs = [(remade("select", remade("ne", weight, 0.0), output, 0.0), weight) for output, weight in pairs]
    return reverse([output for output, _ in pairs], [weight for _, weight in pairs], inputs)
