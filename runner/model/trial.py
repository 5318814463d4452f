"""A user's block, tried on plain numbers to see that its trace means what its code does.

A stand-in cannot notice everything: `np.random`, a value kept on `self`, or `isinstance(u, float)` all trace without
complaint, into something else than was written.
"""

from functools import partial
from typing import Any

import numpy as np

from ...blocks import Block, Random, Stream
from ..ir.interpreter import evaluate
from ..ir.nodes import Node, Value, Variable, ancestors, variables_in
from ..ir.operations import OPERATIONS
from ..ir.tracing import Traced, elements
from .noise import Draw
from .reading.instances import Instance
from .reading.variables import concrete, traced_values
from .states import leaves, with_leaves
from .streams import Novelty

_TRIALS = ((1, 0), (1, 0), (1, 0), (30, 0), (30, 0), (1e4, 0), (1e4, 0), (1, 0.5), (30, 0.5), (1, 1), (1, 1))
"""For each, the size of the numbers, and how much of the input is NaN."""
_FEWEST_DISAGREEMENTS = 2
"""One could be a rounding that fell on the other side of a comparison."""


def is_own(block: Block) -> bool:
    return not type(block).__module__.startswith("seablocks.")


def _numbers(result: Any) -> list[Any]:
    return [item for leaf in leaves(result, result) for item in elements(leaf)[0]]


def _plain_block(instance: Instance) -> Block:
    varying = {name: value for name in instance.given if traced_values(value := getattr(instance.block, name))}
    values = {each.name: each.value for each in variables_in(traced_values(varying))}
    plain = {name: concrete(value, values) for name, value in varying.items()}
    return instance.block.replace(**plain) if plain else instance.block


class _Trial:
    """Numbers for the inputs, the state and the time, each drawn when first needed."""

    def __init__(self, number: int) -> None:
        self._generator, (self._size, self._share_missing) = np.random.default_rng(number), _TRIALS[number]
        self._drawn: dict[Any, float] = {}

    def _draw(self, node: Node) -> float:
        if node.op == "load" and isinstance(node.data[0], Variable):
            return np.ravel(node.data[0].value).item(node.data[1])
        if isinstance(node.data, Novelty):
            return float(self._generator.random() < 0.5)
        if isinstance(node.data, Draw):
            return self._generator.random() if node.data.mean else self._generator.normal()
        is_missing = node.op == "wire" and self._generator.random() < self._share_missing
        return np.nan if is_missing else self._generator.normal() * self._size

    def numbers(self, values: list[Value]) -> list[Any]:
        known = {}
        for node in ancestors(values, ends=("read",)):
            if node.op == "read" or isinstance(node.data, Draw | Novelty) or OPERATIONS[node.op].arity == 0:
                # The block asks again on plain numbers, and gets new nodes for the same things.
                key = node if node.op == "wire" else (node.op, node.data)
                known[node] = self._drawn[key] if key in self._drawn else self._drawn.setdefault(key, self._draw(node))
        return evaluate(values, known)

    def plain(self, value: Any) -> Any:
        if type(value) is Traced:
            return np.reshape(self.numbers(value.items), value.shape).astype(value.dtype)[()]
        return _Plain(value, self) if isinstance(value, Stream | Random) else value


class _Plain:
    """A stream or a source of noise that gives plain numbers."""

    def __init__(self, traced: Stream | Random, trial: _Trial) -> None:
        self._traced, self._trial = traced, trial

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._traced, name)
        return partial(self._called, found) if callable(found) else self._trial.plain(found)

    def _called(self, method: Any, *args: Any, **options: Any) -> Any:
        return self._trial.plain(method(*args, **options))


def check_against_plain_numbers(instance: Instance, method: str, given: dict[str, Any], result: Any) -> None:
    """`result` is what the method gave for the `given` stand-ins. Raises `ValueError` if plain numbers give another."""
    if result is None:
        return
    arrays, traced = leaves(given, given), _numbers(result)
    block, disagreements = _plain_block(instance), 0
    for trial in map(_Trial, range(len(_TRIALS))):
        try:
            wanted = np.array(_numbers(getattr(block, method)(**with_leaves(given, map(trial.plain, arrays)))), float)
        except Exception:  # arbitrary numbers need not be ones that it can take
            continue
        found, known = np.array(trial.numbers(traced), dtype=float), np.isfinite(wanted)
        if wanted.shape == found.shape:
            margin = 1e-6 * max(1.0, np.abs(wanted[known]).max(initial=0) * 1e-3)  # large terms may cancel
            disagreements += not np.allclose(found[known], wanted[known], rtol=1e-6, atol=margin)
    if disagreements >= _FEWEST_DISAGREEMENTS:
        raise ValueError(
            f"{type(block).__name__}.{method} gives other numbers compiled than on plain arrays. Take noise from the "
            "argument `random`, keep what changes in the state `x`, use np.stack for np.array and np.ndim for "
            "isinstance, keep integers below 2^53, or derive the class from PythonBlock to run it as ordinary Python"
        )
