from itertools import product

import casadi as ca
import numpy as np
import pytest

from seablocks.runner.design.symbolic import Translator
from seablocks.runner.ir.nodes import NUMPY_OPS, Node

POINTS = [-2.5, -1.5, -0.3, 0.0, 0.5, 1.0, 1.5, 2.7]


def translated(op, count, same=False):
    nodes, symbols = [Node("wire") for _ in range(count)], [ca.SX.sym("a") for _ in range(count)]
    node = Node(op, (nodes[0],) * 2 if same else tuple(nodes))
    return ca.Function("f", symbols, Translator(dict(zip(nodes, symbols, strict=True)), None)([node]))


@pytest.mark.parametrize("op", NUMPY_OPS)
def test_each_operation_means_what_it_does_in_numpy(op):
    count = getattr(NUMPY_OPS[op], "nin", 3)
    arguments = np.array(list(product(POINTS, repeat=count))).T
    with np.errstate(all="ignore"):
        wanted = NUMPY_OPS[op](*arguments) * 1.0
    got = translated(op, count)(*arguments[:, None]).full().ravel()
    np.testing.assert_allclose(got, wanted, rtol=1e-14)


def test_nan_passes_limits_and_can_be_tested_for():
    for op, pair in product(("min", "max"), ((np.nan, 1), (1, np.nan))):
        assert np.isnan(float(translated(op, 2)(*pair)))
    assert [float(translated("ne", 1, same=True)(value)) for value in (np.nan, 1)] == [1, 0]
