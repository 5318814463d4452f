import numpy as np
import pytest
from numpy.testing import assert_allclose

from seablocks.blocks import Formula
from seablocks.blocks.formula_terms import FormulaError

VALUES = {"A": np.array([[0.0, 1], [-2, -3]]), "B": np.array([0.0, 1]), "K": np.array([4.0, 5]), "G": np.ones((2, 1))}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("A - outer(B, K)", [[0, 1], [-6, -8]]),
        ("inv(A)", [[-1.5, -0.5], [1, 0]]),
        ("solve(A, K)", [-8.5, 4]),
        ("solve(A, A) - eye(2)", [[0, 0], [0, 0]]),
        ("multiply(A, A) + pow(A, 2)", [[0, 2], [8, 18]]),
        ("divide(A, A + 1)", [[0, 0.5], [2, 1.5]]),
        ("[[2]] * A / 4 + dot(B, K)", [[5, 5.5], [4, 3.5]]),
        ("B * K ^ 2 / K + B @ K", [5, 10]),
        ("inv(4) + solve(2, 1)", 0.75),
        ("60 * rpm", 2 * np.pi),
    ],
)
def test_matrix_arithmetic(text, wanted):
    assert_allclose(Formula(text)(**VALUES), wanted, atol=1e-15)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *[(text, r"@.*multiply\(") for text in ("A * A", "G * transpose(G)", "A - B * K", "A * K", "K * A", "G * K")],
        *[(text, "a matrix and a vector") for text in ("A / K", "A + K", "A > K", "max(A, K)", "multiply(A, K)")],
        *[(text, r"@.*divide\(") for text in ("A / A", "1 / A")],
        *[(text, r"@.*pow\(") for text in ("A ^ 2", "A ** -1", "e ^ A")],
        *[(text, r"outer\(") for text in ("A - B @ K", "-B @ K + A", "A - G @ K")],
        ("inv(G)", "square"),
        ("solve(A, [1, 2, 3])", "as many rows"),
        ("eye(1.5)", "whole number"),
        ("eye(1e6)", "limit"),
    ],
)
def test_what_could_be_read_two_ways_is_refused_with_both_spellings(text, words):
    with pytest.raises(FormulaError, match=words):
        Formula(text)(**VALUES)


def test_matrix_functions_take_signals(diagram_from):
    text = """
        time: {step: 0.25, stop: 1}
        blocks:
          y:
            type: Expression
            value: inv(eye(2) + outer([1, t], [t, 2])) @ solve([[t, 1], [3, 1]], [1, 2])
    """
    trace = diagram_from(text).run()["y"]
    for t, value in zip(trace.time, trace.values, strict=True):
        assert_allclose(np.array([[t, 1], [3, 1]]) @ (np.eye(2) + np.outer([1, t], [t, 2])) @ value, [1, 2])
