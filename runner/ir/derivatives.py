"""The differentiator: forward and reverse, from graphs to graphs, by the slopes in the table of operations."""

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple, TypeVar

import numpy as np

from .interpreter import evaluate
from .nodes import Node, Value, ancestors
from .operations import OPERATIONS, Type
from .simplify import remade
from .tracing import Traced, as_traced

Key = TypeVar("Key", bound=Hashable)
_ROUNDING = 2.0**-53


class Slope(NamedTuple):
    """How a node changes with one value that it is computed from."""

    source: Node
    factor: Value
    is_gate: bool = False
    """Whether the factor is a truth, which lets the source's change pass or not."""

    def times(self, change: Value) -> Value:
        return remade("select", self.factor, change, 0.0) if self.is_gate else remade("mul", self.factor, change)


def _is_sum_of_squares(value: Value) -> bool:
    pending = [value]
    while pending:
        node = pending.pop()
        is_square = type(node) is Node and node.op in ("mul", "fma") and node.args[0] is node.args[1]
        if node != 0 and not is_square and getattr(node, "op", "") != "add":
            return False
        pending += () if node == 0 else node.args[2:] if is_square else node.args
    return True


def _of_arithmetic(op: str, result: Node, args: Sequence[Value], varying: Container[Node]) -> Iterator[Slope]:
    partials = OPERATIONS[op].partials
    if partials is None or not any(arg in varying for arg in args):
        return
    y = Traced([result], ())
    found = partials(y, *[Traced([arg], ()) for arg in args])
    if op == "sqrt" and _is_sum_of_squares(args[0]):  # a norm, which like `hypot` has no slope at zero
        found = (np.where(y == 0, 0.0, found[0]),)
    for arg, partial in zip(args, found, strict=True):
        if partial is not None and arg in varying:
            partial = as_traced(partial)
            yield Slope(arg, partial.items[0], partial.dtype == bool)


def _terms(product: Node, index: int) -> Iterator[tuple[Value, Value]]:
    """The pairs whose products add up to one element of a matrix product."""
    rows, inner, columns, a_table, b_table = product.data
    row, column = divmod(index, columns)
    left, right = slice(row * inner, (row + 1) * inner), slice(column, None, columns)
    a = np.frombuffer(a_table)[left].tolist() if a_table else product.args[: rows * inner][left]
    b = np.frombuffer(b_table)[right].tolist() if b_table else product.args[-inner * columns :][right]
    return zip(a, b, strict=True)


def _of_product(product: Node, index: int) -> Iterator[Slope]:
    for first, second in _terms(product, index):
        yield from (Slope(first, second), Slope(second, first))


def _slopes(node: Node, varying: Container[Node]) -> list[Slope]:
    """Those in the values that vary. A factor that is always zero gives none."""
    array = node.args[0] if node.op == "item" else node
    if array is node:
        found = _of_arithmetic(node.op, node, node.args, varying)
    elif array.op == "map":
        found = _of_arithmetic(array.data, node, [array.args[node.data]], varying)
    else:
        found = _of_product(array, node.data) if array.op == "matmul" else ()
    return [each for each in found if each.source in varying and each.factor != 0]


def _linearized(outputs: Iterable[Value], inputs: Iterable[Node]) -> dict[Node, list[Slope]]:
    """The slopes of every node that changes with the inputs, in running order."""
    varying, slopes = set(inputs), {}
    for node in ancestors(outputs):
        if node not in varying and (own := _slopes(node, varying)):
            slopes[node] = own
            varying.add(node)
    return slopes


def slope_sources(outputs: Iterable[Value], inputs: Iterable[Node]) -> dict[Node, list[Node]]:
    """For each node that has a slope in the inputs, the values from which it gets that."""
    return {node: [each.source for each in slopes] for node, slopes in _linearized(outputs, inputs).items()}


def _plus(total: Value | None, slope: Slope, change: Value) -> Value:
    if total is None:
        return slope.times(change)
    return remade("add", total, slope.times(change)) if slope.is_gate else remade("fma", slope.factor, change, total)


def _carried(outputs: Sequence[Value], seeds: Mapping[Node, dict[Key, Value]]) -> list[dict[Key, Value]]:
    """Forward mode in several directions at once, each carried only through the nodes that it reaches."""
    tangents = dict(seeds)
    for node, slopes in _linearized(outputs, seeds).items():
        own = tangents[node] = {}
        for slope in slopes:
            if not own and slope.factor == 1:
                own.update(tangents[slope.source])
                continue
            for key, change in tangents[slope.source].items():
                own[key] = _plus(own.get(key), slope, change)
    return [tangents.get(output, {}) for output in outputs]


def forward(outputs: Sequence[Value], tangents: Mapping[Node, Value]) -> list[Value]:
    """How the outputs change when some nodes change by their `tangents`: a Jacobian times a vector."""
    return [row.get(0, 0.0) for row in _carried(outputs, {node: {0: change} for node, change in tangents.items()})]


def jacobian(outputs: Sequence[Value], inputs: Sequence[Node]) -> list[dict[int, Value]]:
    """For each output, its slopes by the position of the input. Those that are always zero are left out."""
    rows = _carried(outputs, {node: {column: 1.0} for column, node in enumerate(inputs)})
    return [{column: slope for column, slope in row.items() if slope != 0} for row in rows]


class NumericJacobian:
    """A Jacobian in numbers. It writes no node for an entry, so a large dense one costs only its arithmetic."""

    def __init__(self, outputs: Sequence[Value], inputs: Sequence[Node]) -> None:
        self.outputs, self.inputs, self._slopes = outputs, inputs, _linearized(outputs, inputs)
        self._factors = [slope.factor for slopes in self._slopes.values() for slope in slopes]

    def at(self, leaves: Mapping[Node, float]) -> list[dict[int, float]]:
        """For each output, its slopes by the position of the input."""
        factors = (np.asarray(factor).item() for factor in evaluate(self._factors, leaves))
        tangents = {node: {column: 1.0} for column, node in enumerate(self.inputs)}
        for node, slopes in self._slopes.items():
            own = tangents[node] = {}
            for slope, factor in zip(slopes, factors, strict=False):
                if not own and factor == 1:
                    own.update(tangents[slope.source])
                elif factor or not slope.is_gate:
                    for column, change in tangents[slope.source].items():
                        own[column] = own.get(column, 0.0) + factor * change
        return [tangents.get(output, {}) for output in self.outputs]


def _sources(node: Node) -> Iterable[Value]:
    """The values that a node is computed from, less any that is multiplied by a constant zero."""
    array = node.args[0] if node.op == "item" else node
    if node.op in ("mul", "fma") and 0 in node.args[:2]:
        return node.args[2:]
    if array is node or array.op not in ("map", "matmul"):
        return node.args
    if array.op == "map":
        return [array.args[node.data]]
    return [each for pair in _terms(array, node.data) if 0 not in pair for each in pair]


def dependence(outputs: Sequence[Value], inputs: Sequence[Node]) -> list[int]:
    """For each output, a bit for each input that it is computed from, even if only through a comparison."""
    bits = {node: 1 << column for column, node in enumerate(inputs)}
    for node in ancestors(outputs, known=bits):
        if node not in bits:
            bits[node] = reduce(or_, [bits.get(source, 0) for source in _sources(node)], 0)
    return [bits.get(output, 0) for output in outputs]


def reverse(outputs: Sequence[Value], weights: Sequence[Value], inputs: Sequence[Node]) -> list[Value]:
    """The gradient of the weighted sum of the outputs, in one pass back: a vector times a Jacobian."""
    adjoints: dict[Node, Value] = {}
    for output, weight in zip(outputs, weights, strict=True):
        adjoints[output] = remade("add", adjoints[output], weight) if output in adjoints else weight
    behind_gates: set[Node] = set()
    for node, slopes in reversed(_linearized(outputs, inputs).items()):
        for slope in slopes if node in adjoints else ():
            if node in behind_gates and not slope.is_gate and type(slope.factor) is Node:
                # A branch that is not taken may have a slope of NaN.
                slope = slope._replace(factor=remade("select", adjoints[node], slope.factor, 0.0))
            adjoints[slope.source] = _plus(adjoints.get(slope.source), slope, adjoints[node])
            if slope.is_gate or node in behind_gates:
                behind_gates.add(slope.source)
    return [adjoints.get(node, 0.0) for node in inputs]


def rounding_errors(outputs: Sequence[Value], errors: Mapping[Node, Value]) -> list[Value]:
    """Wilkinson's running error bound: by how much the outputs may jitter, as the inputs with their `errors` move."""

    def rounded(node: Node, error: Value | None) -> Value:
        return _plus(error, Slope(node, _ROUNDING), remade("abs", node))

    bounds = {node: rounded(node, error) for node, error in errors.items()}
    for node, slopes in _linearized(outputs, errors).items():
        total = None
        for slope in slopes:
            size = slope if slope.is_gate else slope._replace(factor=remade("abs", slope.factor))
            total = _plus(total, size, bounds[slope.source])
        is_exact = node.op in ("neg", "abs", "select", "min", "max") or node.type is not Type.REAL
        bounds[node] = total if is_exact else rounded(node, total)
    return [bounds.get(output, 0.0) for output in outputs]
