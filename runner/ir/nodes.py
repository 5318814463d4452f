"""The graph of scalar operations that a diagram becomes.

Simplifying is exact: nothing here changes a rounding or loses a NaN. A truth value is 1.0 or 0.0.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...common.budget import spend

VARIES = 1
"""The value may change during a run. One that does not is computed once, before the first tick."""
PER_RUN = 2
"""The value may differ between runs that share a kernel call."""

_serial_numbers = count()


class Node:
    """One operation. Its arguments are older than it is, so sorting by `serial` puts a graph in running order."""

    __slots__ = ("args", "data", "flags", "op", "serial")

    def __init__(self, op: str, args: "tuple[Value, ...]" = (), data: Any = None, flags: int = 0) -> None:
        for arg in args:
            if type(arg) is Node:
                flags |= arg.flags
        self.op, self.args, self.data, self.flags = op, args, data, flags
        self.serial = next(_serial_numbers)


Value: TypeAlias = Any
"""A `Node` or a float."""


@dataclass(eq=False, slots=True)
class Cells:
    """A stretch of a run's memory. Those with a `key` can be reached from Python, and outlive a recompile."""

    key: Hashable
    size: int = 1
    fill: float = 0.0
    flags: int = VARIES | PER_RUN

    def load(self, index: int = 0) -> Node:
        return Node("load", (), (self, index), self.flags)

    def loads(self) -> list[Node]:
        spend(self.size)
        return [Node("load", (), (self, index), self.flags) for index in range(self.size)]


@dataclass(eq=False, slots=True)
class Variable(Cells):
    """A parameter that is set anew for each run."""

    name: str = ""
    value: Any = 0.0
    """What it was when the diagram was traced."""
    assumptions: "list[Assumption]" = field(default_factory=list)
    """Tests on which the traced code branched. The trace holds only for values that give the same answers."""


class Assumption(NamedTuple):
    test: Node
    answer: bool
    names: frozenset[str]
    """The variables that it depends on."""


LIBM = ("pow", "fmod", "sinh", "cosh", "asinh", "acosh", "atanh", "expm1", "log1p", "log2", "log10", "cbrt")
"""The rarer functions, which the C library computes."""

NUMPY_OPS: Mapping[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "fma": lambda a, b, c: np.multiply(a, b) + c,
    "min": np.minimum,
    "max": np.maximum,
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "select": np.where,
    **{
        name: getattr(np, name)
        for name in ("abs", "sqrt", "floor", "ceil", "rint", "trunc", "copysign", "sin", "cos", "exp", "log", "tanh")
    },
    **{name: getattr(np, name) for name in ("atan2", *LIBM)},
}
"""What each arithmetic operation means."""

TRUTHS = frozenset({"lt", "le", "eq", "ne", "and", "or", "not"})
_SIMPLIFIED = frozenset({"add", "sub", "mul", "div", "fma", "min", "max", "select", "and", "or"})


def is_truth(value: Value) -> bool:
    return type(value) is Node and value.op in TRUTHS


def apply(op: str, *args: Value) -> Value:
    """An arithmetic operation, or something simpler that gives the same number."""
    constants = 0
    for arg in args:
        if type(arg) is not Node:
            constants += 1
    if constants == len(args):
        with np.errstate(all="ignore"):
            return float(NUMPY_OPS[op](*args))
    if constants and op in _SIMPLIFIED and (simpler := _simplify(op, *args)) is not None:
        return simpler
    if op == "select" and args[1] is args[2]:
        return args[1]
    if op == "neg" and args[0].op == "neg":
        return args[0].args[0]
    return Node(op, args)


def _simplify(op: str, a: Value, b: Value, c: Value = None) -> Value | None:
    if op == "select":
        if type(a) is not Node:
            return b if a else c
        return b if b == c else None
    if op == "fma":
        if c == 0:
            return apply("mul", a, b)
        product = apply("mul", a, b) if a in (0, 1, -1) or b in (0, 1, -1) else None
        return None if product is None else apply("add", product, c)
    if op == "sub":
        return a if b == 0 else apply("neg", b) if a == 0 else None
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
        return node if is_truth(node) else None
    return node if constant == {"add": 0, "min": np.inf, "max": -np.inf}[op] else None


def _vanishes(product: Node) -> bool:
    """Whether zero times, or over, a parameter is zero. With a signal it stays, since the signal may be NaN."""
    if product.flags & VARIES or not is_parametric([product]):
        return False
    is_finite = product.op == "mul" and any(type(arg) is Node and arg.op == "load" for arg in product.args)
    return is_finite or assume(Node("eq", (product, 0.0)))


def rebuild(node: Node, replacements: dict[Node, Value]) -> Value:
    """A node with some of its arguments replaced."""
    args = tuple([replacements.get(arg, arg) for arg in node.args])
    if args == node.args:
        return node
    if node.op not in NUMPY_OPS:
        return Node(node.op, args, node.data, node.flags)
    if 0.0 in args[:2] and node.op in ("mul", "div", "fma") and any(type(arg) is Node for arg in args[:2]):
        return Node(node.op, args)  # tracing is over, so it is too late to assume that this vanishes
    return apply(node.op, *args)


def ancestors(values: Iterable[Value], having: int = 0) -> list[Node]:
    """The nodes that some values are computed from, themselves included, in running order.

    With `having`, only those that have these flags.
    """
    seen: set[Node] = set()
    pending = list(values)
    while pending:
        value = pending.pop()
        if type(value) is Node and value not in seen and value.flags & having == having:
            seen.add(value)
            pending += value.args
    return sorted(seen, key=attrgetter("serial"))


def evaluate(values: list[Value], read: Callable[[Variable, int], Any] | Mapping[Node, Any]) -> list[Any]:
    """Compute arithmetic in NumPy. `read` gives each loaded value, as a number or as an array with one for each run."""
    known: dict[Node, Any] = {}
    with np.errstate(all="ignore"):
        for node in ancestors(values):
            if not node.args:
                known[node] = read(*node.data) if callable(read) else read[node]
            else:
                known[node] = NUMPY_OPS[node.op](*[known.get(arg, arg) for arg in node.args]) * 1.0
    return [known.get(value, value) for value in values]


def variables_in(values: Iterable[Value]) -> list[Variable]:
    return [node.data[0] for node in ancestors(values) if node.op == "load" and isinstance(node.data[0], Variable)]


def is_parametric(values: Iterable[Value]) -> bool:
    """Whether some values are plain arithmetic on variables, which `evaluate` can compute."""
    return all(
        node.op in NUMPY_OPS or (node.op == "load" and isinstance(node.data[0], Variable)) for node in ancestors(values)
    )


def assume(test: Node) -> bool:
    """Answer a test on variables from their present values, and remember that the trace rests on that answer."""
    answer = bool(evaluate([test], lambda variable, index: np.ravel(variable.value)[index])[0])
    variables = variables_in([test])
    variables[0].assumptions.append(Assumption(test, answer, frozenset(each.name for each in variables)))
    return answer
