"""Every operation's slope, forward, in reverse and as a Jacobian, against finite differences."""

import numpy as np
import pytest

from seablocks.runner.ir.derivatives import forward, jacobian, reverse
from seablocks.runner.ir.interpreter import evaluate
from seablocks.runner.ir.nodes import Node, ancestors, symbol
from seablocks.runner.ir.operations import ARITHMETIC, MARKERS, OPERATIONS, Type
from seablocks.runner.ir.tracing import traced

ON_BITS = {"power_of_two", "mantissa", "bits", *(op for op, each in OPERATIONS.items() if each.type is Type.WORD)}
"""Only the elementary functions and noise are made of these, and those have slopes of their own."""
WEIGHTS = np.sin(np.arange(24.0 * 20)).reshape(24, 20)
STEP = 1e-6


def slopes(outputs, inputs, points):
    """The Jacobian at each point by the three methods, with the shape (3, outputs, inputs, points)."""
    columns = [forward(outputs, {node: 1.0}) for node in inputs]
    by_forward = [column[row] for row in range(len(outputs)) for column in columns]
    by_reverse = [slope for output in outputs for slope in reverse([output], [1.0], inputs)]
    by_jacobian = [row.get(column, 0.0) for row in jacobian(outputs, inputs) for column in range(len(inputs))]
    return values(by_forward + by_reverse + by_jacobian, inputs, points).reshape(3, len(outputs), len(inputs), -1)


def values(outputs, inputs, points):
    found = evaluate(outputs, dict(zip(inputs, points, strict=True)))
    return np.array([np.broadcast_to(each, points.shape[1:]) for each in found])


def check(outputs, inputs, points):
    steps = STEP * np.eye(len(inputs))[:, :, None]
    ahead, behind = ([values(outputs, inputs, points + sign * step) for step in steps] for sign in (1, -1))
    differences = np.subtract(ahead, behind).swapaxes(0, 1) / (2 * STEP)
    is_defined = np.isfinite(differences).all(axis=(0, 1))
    assert is_defined.sum() >= 3
    for found in slopes(outputs, inputs, points):
        np.testing.assert_allclose(found[..., is_defined], differences[..., is_defined], rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("op", sorted({*ARITHMETIC, *MARKERS} - ON_BITS))
def test_each_operation(op):
    inputs = [symbol() for _ in range(OPERATIONS[op].arity)]
    points = np.random.default_rng(0).uniform(-2.5, 2.5, (len(inputs), 40))
    points += np.copysign(0.1, points)  # away from poles
    args = [Node("lt", (inputs[0], 0.0)), *inputs[1:]] if op == "select" else inputs
    check([Node(op, tuple(args))], inputs, points)


@pytest.mark.parametrize("op", [op for op, each in ARITHMETIC.items() if each.arity == 2 and op not in ON_BITS])
def test_one_value_in_both_places_or_beside_a_constant(op):
    x = symbol()
    outputs = [Node(op, args) for args in [(x, 2.0), (0.7, x), *[(x, x)] * (op != "fmod")]]
    check(outputs, [x], np.random.default_rng(0).uniform(0.1, 2.5, (1, 20)))


@pytest.mark.parametrize(
    ("function", "op"),
    [
        (lambda x: WEIGHTS @ np.tile(x, 5), "matmul"),
        (lambda x: np.tile(x, 6) @ WEIGHTS, "matmul"),
        (lambda x: np.outer(np.tile(x, 2), np.tile(x, 2)) @ np.outer(np.tile(x, 2), np.tile(x[::-1], 2) + 1), "matmul"),
        *((lambda x, f=f: f(np.outer(x, x) + 3), "map") for f in (np.sin, np.cos, np.exp, np.log, np.tanh)),
        (lambda x: np.tanh(np.tanh(WEIGHTS @ np.tile(x, 5)) @ WEIGHTS), "map"),
        (lambda x: np.linalg.solve(np.outer(x, x) + np.diag(2 + x)[::-1], x), "select"),
        (lambda x: np.interp(x, [-2, 0, 0.5, 2], [1, 3, -1, 0]), "table"),
        (lambda x: np.where(x > 0, np.sqrt(x), x % 0.3), "sqrt"),
    ],
)
def test_whole_arrays_and_compositions(function, op):
    inputs = [symbol() for _ in range(4)]
    outputs = function(traced(inputs)).items[::3]
    assert op in {node.op for node in ancestors(outputs)}
    check(outputs, inputs, np.random.default_rng(0).uniform(-1, 1, (4, 6)))


@pytest.mark.parametrize(
    ("function", "point", "wanted"),
    [
        (lambda x: np.linalg.norm(x) * x[0], [0, 0], [0, 0]),
        (lambda x: np.hypot(*x) * x[0], [0, 0], [0, 0]),
        (lambda x: np.hypot(*x), [3e200, 4e200], [0.6, 0.8]),
        (lambda x: np.arctan2(*x), [3e200, 4e200], [4e-200 / 25, -3e-200 / 25]),
        (lambda x: np.arctan2(*x), [3e-200, 4e-200], [4e200 / 25, -3e200 / 25]),
        (lambda x: np.clip(x[0], 0, 1) + np.minimum(x[1], 2), [0, 2], [1, 1]),
        (lambda x: x[0] ** x[1], [0, 2], [0, 0]),
        (lambda x: x[0] ** np.floor(x[1]), [0, 0.5], [0, 0]),
        (lambda x: np.where(x[0] > 0, np.log(x[0]), x[1]), [0, 1], [0, 1]),
        (lambda x: np.tanh(x[0]) + x[1], [30, 0], [1 / np.cosh(30) ** 2, 1]),
    ],
)
def test_awkward_points(function, point, wanted):
    inputs = [symbol(), symbol()]
    found = slopes(function(traced(inputs)).items, inputs, np.array(point, dtype=float)[:, None])
    np.testing.assert_allclose(found.reshape(3, 2), [wanted] * 3, rtol=1e-12, atol=1e-20 * (point[0] == 30))
