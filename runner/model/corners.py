"""What the form of an equation says about its corners and narrow peaks, which a step's error estimate can miss."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from math import inf

from ..ir.nodes import Node, Value
from ..ir.simplify import substitute

_MOST_VISITED = 64
"""How many nodes one search looks at, so that all of them together stay linear in the size of the graph."""
_MOST_CENTRES = 3
_SUMS, _PRODUCTS = ("add", "sub", "neg"), ("mul", "div", "fma")
_ROOTS = ("sqrt", "pow", "log", "log2", "log10")


def _search(start: Node, onward: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The nodes nearest to one, itself first."""
    found = [start]
    for node in found:
        for each in onward(node):
            if len(found) == _MOST_VISITED:
                return found
            found += [each] * (each not in found)
    return found


def _is_test(node: Node) -> bool:
    """Whether it only asks if a magnitude is finite or not zero, or takes it as a search's bound on rounding."""
    return node.op in ("eq", "ne", "call") or (node.op in ("lt", "le") and (0.0 in node.args or inf in node.args))


class Forms:
    def __init__(self, nodes: list[Node], results: Iterable[Value], moves: Callable[[Value], bool]) -> None:
        """`moves` tells whether a value changes within a step, other than in jumps."""
        self._nodes, self._results, self._moves = nodes, set(results), moves

    @cached_property
    def _users(self) -> dict[Value, list[Node]]:
        users = defaultdict(list)
        for node in self._nodes:
            for arg in filter(self._moves, node.args if node.op != "sample" else ()):
                users[arg].append(node)
        return users

    @cached_property
    def under_roots(self) -> set[Node]:
        """What a root, a power or a logarithm is taken of, and all that goes into it."""
        found = set()
        for node in filter(self._moves, reversed(self._nodes)):
            found.update(node.args if node in found else node.args[: node.op in _ROOTS])
        return found

    def _factors(self, value: Value) -> list[Node]:
        """What moves, and makes a value zero by being zero."""

        def inner(node: Node) -> Iterable[Node]:
            return filter(self._moves, node.args[: {"mul": 2, "div": 1, "neg": 1, "abs": 1}.get(node.op, 0)])

        return _search(value, inner) if self._moves(value) else []

    def _common_zeros(self, first: Value, second: Value) -> list[Node]:
        of_second = self._factors(second)
        return [each for each in self._factors(first) if each in of_second]

    def is_corner(self, absolute: Node) -> bool:
        """Whether `abs` leaves a corner in the results. It leaves none in abs(v) v or v / (1 + abs(v))."""

        def smooths(user: Node, node: Node) -> bool:
            first, second = user.args[0], user.args[1 % len(user.args)]
            if user.op == "pow":
                return first is absolute and type(second) is not Node and second >= 2
            is_factor = user.op in _PRODUCTS and node not in user.args[2:]
            other = first if second is node else second if user.op != "div" else 0.0
            return is_factor and bool(self._common_zeros(absolute.args[0], other))

        def onward(node: Node) -> Iterable[Node]:
            users = self._users[node] if node is absolute or node.op in _SUMS + _PRODUCTS else []
            return (user for user in users if not smooths(user, node) and not _is_test(user))

        reached = _search(absolute, onward)
        is_felt = any(node.op not in _SUMS + _PRODUCTS for node in reached[1:]) or not self._results.isdisjoint(reached)
        return is_felt or len(reached) == _MOST_VISITED

    def _terms(self, exponent: Node) -> list[Node]:
        """What it is a weighted sum of, and the partial sums."""

        def inner(node: Node) -> list[Node]:
            moving = [arg for arg in node.args if self._moves(arg)]
            return moving if node.op in _SUMS + _PRODUCTS else []

        return _search(exponent, inner)

    def _zeros_of_bends(self, node: Node) -> Iterator[Node]:
        if node.op == "abs" or (node.op == "pow" and not self._moves(node.args[1])):
            yield node.args[0]
        elif node.op in ("mul", "fma"):
            yield from self._common_zeros(*node.args[:2])[-1:]

    def centres(self, exponent: Node) -> list[Node]:
        """A bell such as exp(-x^2) peaks where what is squared is zero."""
        zeros = (zero for term in self._terms(exponent) for zero in self._zeros_of_bends(term))
        return [*dict.fromkeys(zeros)][:_MOST_CENTRES]

    def is_periodic(self, exponent: Node) -> bool:
        """Whether it follows a sine, at whose crests it may give a train of pulses, as a diode does."""
        return any(term.op in ("sin", "cos") for term in self._terms(exponent))

    def _scaled_from(self, value: Node) -> list[Node]:
        """A value, then what it is a shifted multiple of, and so on."""
        path = [value]
        while path[-1].op in _SUMS + _PRODUCTS and len(moving := [*filter(self._moves, path[-1].args)]) == 1:
            if len(path) == _MOST_VISITED or (path[-1].op == "div" and moving[0] is path[-1].args[1]):
                break
            path += moving
        return path

    def at_zero_distance(self, value: Node) -> Value | None:
        """What a value would be if the norm that it measures were zero, or None if it measures none."""
        path = self._scaled_from(value)
        if path[-1].op not in ("sqrt", "hypot"):
            return None
        values: dict[Node, Value] = {path.pop(): 0.0}
        substitute(reversed(path), values)
        return values[value]

    def pulse_edges(self, steps: Iterable[Node]) -> list[Node]:
        """The arguments of those smooth steps that can make a pulse: one is squared, or two follow the same value."""
        by_source = defaultdict(list)
        for step in steps:
            is_squared = any(user.op == "pow" or user.args[:2] == (step, step) for user in self._users[step])
            by_source[self._scaled_from(step.args[0])[-1]] += [step.args[0]] * (1 + is_squared)
        return [argument for arguments in by_source.values() if len(arguments) > 1 for argument in arguments]

    def is_logistic(self, exponential: Node) -> bool:
        """Whether it is part of a step such as 1 / (1 + exp(x))."""
        sums = [user for user in self._users[exponential] if user.op == "add"]
        return any(user.op == "div" and user.args[1] is each for each in sums for user in self._users[each])
