"""A user's block, tried on plain numbers to see that its trace means what its code does.

A stand-in cannot notice everything: `np.random`, a value kept on `self`, or `isinstance(u, float)` all trace without
complaint, into something else than was written.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...blocks import Block
from ...blocks.ports import signature
from ..ir.nodes import NUMPY_OPS, Node, Variable, ancestors, evaluate, variables_in
from ..ir.tracing import Traced, elements
from .reading.instances import Instance
from .reading.variables import concrete, traced_values
from .states import leaves, with_leaves

_SHARES_MISSING = (0, 0, 0, 0, 0.5, 0.5, 1, 1)
"""For each trial, how much of the input is NaN."""
_FEWEST_DISAGREEMENTS = 2
"""One could be a rounding that fell on the other side of a comparison."""
_LEAVES = ("wire", "load", "stage")


def is_own(block: Block) -> bool:
    return not type(block).__module__.startswith("seablocks.")


def _numbers(result: Any) -> list[Any]:
    return [item for leaf in leaves(result, result) for item in elements(leaf)[0]]


def _plain_block(instance: Instance) -> Block:
    varying = {name: value for name in instance.given if traced_values(value := getattr(instance.block, name))}
    values = {each.name: each.value for each in variables_in(traced_values(varying))}
    plain = {name: concrete(value, values) for name, value in varying.items()}
    return instance.block.replace(**plain) if plain else instance.block


def _trial_values(nodes: list[Node]) -> Iterator[dict[Node, float]]:
    """Numbers for the inputs, the state and the time."""
    generator = np.random.default_rng(0)
    for share_missing in _SHARES_MISSING:
        values = {}
        for node in nodes:
            if node.op == "wire":
                values[node] = np.nan if generator.random() < share_missing else generator.normal()
            elif node.op == "load" and isinstance(node.data[0], Variable):
                values[node] = np.ravel(node.data[0].value)[node.data[1]]
            elif node.op in _LEAVES:
                values[node] = generator.normal()
        yield values


def check_against_plain_numbers(instance: Instance, method: str, given: dict[str, Any], result: Any) -> None:
    """`result` is what the method gave for the `given` stand-ins. Raises `ValueError` if plain numbers give another."""
    asks = signature(type(instance.block), method)
    if result is None or asks.streams or "random" in asks.supplied:
        return
    arrays, traced = leaves(given, given), _numbers(result)
    nodes = ancestors([*traced, *_numbers(given)])
    if any(node.op not in NUMPY_OPS and node.op not in _LEAVES for node in nodes):
        return
    block, disagreements = _plain_block(instance), 0
    for values in _trial_values(nodes):
        plain = (
            np.reshape(evaluate(each.items, values), each.shape)[()] if type(each) is Traced else each
            for each in arrays
        )
        try:
            wanted = np.array(_numbers(getattr(block, method)(**with_leaves(given, plain))), dtype=float)
        except Exception:  # arbitrary numbers need not be ones that it can take
            continue
        found, known = np.array(evaluate(traced, values), dtype=float), np.isfinite(wanted)
        if wanted.shape == found.shape:
            disagreements += not np.allclose(found[known], wanted[known], rtol=1e-6, atol=1e-6)
    if disagreements >= _FEWEST_DISAGREEMENTS:
        raise ValueError(
            f"{type(block).__name__}.{method} gives other numbers compiled than on plain arrays. Take noise from the "
            "argument `random`, keep what changes in the state `x`, use np.stack for np.array and np.ndim for "
            "isinstance, or derive the class from PythonBlock to run it as ordinary Python"
        )
