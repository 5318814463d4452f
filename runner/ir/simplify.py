"""Making and rewriting nodes. Simplifying is exact: it changes no rounding, and loses no NaN and no sign of a zero.

The one exception is zero times, or over, a parameter, which is a plain zero so that sparse matrices stay sparse.
"""

from collections.abc import Iterable, Mapping
from math import copysign, inf

import numpy as np

from .exact import exactly
from .interpreter import evaluate
from .nodes import VARIES, Assumption, Node, Value, is_parametric, variables_in
from .operations import ARITHMETIC, MARKERS, TRUTHS

_SIMPLIFIED = frozenset({"add", "sub", "mul", "div", "fma", "min", "max", "select", "and", "or"})
_PLAIN = frozenset({"add", "sub", "mul", "div", "fma"})
_AT_TICK = dict.fromkeys(MARKERS, 0)
NOTHING = -0.0
"""What a sum starts from. Adding it changes no number, where adding 0.0 would change -0.0."""


def apply(op: str, *args: Value) -> Value:
    """An arithmetic operation, or something simpler that gives the same number."""
    constants = 0
    for arg in args:
        if type(arg) is not Node:
            constants += 1
    if constants == len(args):
        return exactly(op, *args)
    if constants and op in _SIMPLIFIED and (simpler := _simplify(op, *args)) is not None:
        return simpler
    if op == "select" and args[1] is args[2]:
        return args[1]
    if op == "neg" and args[0].op == "neg":
        return args[0].args[0]
    return Node(op, args)


def _is(value: Value, constant: float) -> bool:
    return value == constant and copysign(1, value) == copysign(1, constant)


def _simplify(op: str, a: Value, b: Value, c: Value = None) -> Value | None:
    if op == "select":
        if type(a) is not Node:
            return b if a else c
        return b if type(c) is type(b) is float and _is(b, c) else None
    if op == "fma":
        if _is(c, NOTHING):
            return apply("mul", a, b)
        product = apply("mul", a, b) if a in (0, 1, -1) or b in (0, 1, -1) else None
        return None if product is None else apply("add", product, c)
    if op == "sub":
        return a if _is(b, 0.0) else apply("neg", b) if _is(a, NOTHING) else None
    if op == "div":
        return a if b == 1 else 0.0 if a == 0 and _vanishes(Node(op, (a, b))) else None
    node, constant = (a, b) if type(a) is Node else (b, a)
    if op == "mul":
        if constant == 0 and _vanishes(Node(op, (a, b))):
            return 0.0
        return node if constant == 1 else apply("neg", node) if constant == -1 else None
    if op in ("and", "or"):
        if bool(constant) == (op == "or"):
            return float(op == "or")
        return node if node.op in TRUTHS else None
    if op == "add":
        return node if _is(constant, NOTHING) or (constant == 0 and _is_never_negative_zero(node)) else None
    return node if constant == (inf if op == "min" else -inf) else None


def _is_never_negative_zero(node: Node) -> bool:
    """A sum is -0.0 only if both its terms are."""
    if node.op == "add":
        return any(type(arg) is not Node and not _is(arg, NOTHING) for arg in node.args)
    return node.op in TRUTHS or node.op in ("abs", "exp")


def _vanishes(product: Node) -> bool:
    """Whether zero times, or over, a parameter is zero. With a signal it stays, since the signal may be NaN."""
    if product.flags & VARIES or not is_parametric([product]):
        return False
    is_finite = product.op == "mul" and any(type(arg) is Node and arg.op == "load" for arg in product.args)
    return is_finite or assume(Node("eq", (product, 0.0)))


def assume(test: Node) -> bool:
    """Answer a test on variables from their present values, and remember that the trace rests on that answer."""
    answer = bool(evaluate([test], lambda variable, index: np.ravel(variable.value)[index])[0])
    variables = variables_in([test])
    variables[0].assumptions.append(Assumption(test, answer, frozenset(each.name for each in variables)))
    return answer


def remade(op: str, *args: Value) -> Value:
    """Like `apply`, once tracing is over and it is too late to assume that a product vanishes."""
    if op in ("mul", "div", "fma") and 0.0 in args[:2] and (type(args[0]) is Node or type(args[1]) is Node):
        return Node(op, args)
    return apply(op, *args)


def rebuild(node: Node, replacements: Mapping[Node, Value]) -> Value:
    """A node with some of its arguments replaced."""
    args = tuple(map(replacements.get, node.args, node.args))
    if args == node.args:
        return node
    if node.op in _PLAIN and [*map(type, args)] == [*map(type, node.args)]:  # no new constant, so nothing to simplify
        return Node(node.op, args)
    if node.op in ARITHMETIC:
        return remade(node.op, *args)
    if node.op in ("sample", "copy") and type(args[0]) is not Node:
        return args[0]
    return Node(node.op, args, node.data, node.flags)


def substitute(nodes: Iterable[Node], values: dict[Node, Value]) -> None:
    """Extend `values` with what each of some nodes, in running order, becomes."""
    for node in nodes:
        if node.args and node not in values:
            values[node] = rebuild(node, values)


def share_duplicates(
    nodes: Iterable[Node],
    values: dict[Node, Value],
    markers: Mapping[str, int] = _AT_TICK,
    first: dict[tuple, Node] | None = None,
) -> list[Node]:
    """The same graph with one node for each computation, and each of the `markers` replaced by one of its arguments.

    `values` may replace some nodes from the start, and gains what stands for each of the others. `first` carries the
    computations from one call to the next.
    """
    first = {} if first is None else first
    kept: set[Node] = set()
    for node in nodes:
        if node in values:
            continue
        if node.op in markers:
            chosen = node.args[markers[node.op]]
            values[node] = values.get(chosen, chosen)
            continue
        # Some nodes belong to the model, which is compiled more than once, so none is changed in place.
        new = values[node] = rebuild(node, values) if node.args else node
        if type(new) is Node and new not in kept:
            key = (new.op, new.data, new.args) if new.args or new.op == "load" else (new,)
            if 0.0 in new.args:  # which equals -0.0
                key += tuple(copysign(1, arg) for arg in new.args if arg == 0)
            values[node] = first.setdefault(key, new)
            kept.add(values[node])
    return list(first.values())
