"""NumPy calls give the same numbers compiled as on plain arrays, alone and in SIMD lanes."""

import numpy as np
import pytest

from seablocks.blocks import linear, lookup, wrap_angle

GRID = np.linspace(-2, 2, 17)
WEIGHTS = np.sin(np.arange(40.0 * 30)).reshape(40, 30)
UNARY = (
    "sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh exp exp2 expm1 log log2 log10 log1p sqrt "
    "cbrt square reciprocal abs sign floor ceil rint trunc isnan isinf isfinite logical_not radians degrees nan_to_num "
    "cumsum diff flip sum prod mean var std min max any all argmin argmax nansum count_nonzero round"
)
BINARY = (
    "add subtract multiply divide floor_divide mod fmod power arctan2 hypot minimum maximum fmin fmax copysign less "
    "greater_equal equal not_equal logical_and logical_or logical_xor heaviside dot cross outer kron polyval convolve"
)
CALLS = [
    *(f"np.{name}(a)" for name in UNARY.split()),
    *(f"np.{name}(a, b)" for name in BINARY.split()),
    "0 * a",
    "a - a",
    "a / a",
    "a**2 + a**-1 + a**0.5",
    "np.clip(a, -0.5, 0.5)",
    "np.clip(0.1, a, b)",
    "np.where(a > b, a, 2)",
    "np.select([a > 1, b > 0], [a, b], -1)",
    "(a > 0) + (b > 0)",
    "(a > 0).astype(float) + (b > 0)",
    "np.sum(a > 0)",
    "sum(a > 0)",
    "np.sum(a[:1] > 0) + (b > 0)",
    "np.cumsum(a > 0)",
    "1 * (a > 0) + (b > 0) / 1 + (a > b) ** 1",
    "(a > 0) * (b > 0) + (a < 1)",
    "np.where(True, a > 0, 2) + (b > 0)",
    "np.isclose(a, b + 1e-7)",
    "np.hstack([a[0], b[::-1], 1])",
    "np.array([a[0], -b[1]]) * 2",
    "np.stack([a, b]).T @ np.stack([b, a])",
    "np.stack([a, b]).max(axis=0)",
    "np.einsum('i,j->ji', a, b)",
    "np.pad(a, 1)",
    "np.roll(a, 1) + np.tile(b[:1], 3) + a[[2, 0, 1]]",
    "np.linalg.norm(a) + np.linalg.norm(b, 1)",
    "np.diag([1.0, 0.0, 2.0]) @ a",
    "np.interp(a, GRID, GRID**2)",
    "np.interp(a, GRID, GRID**2, left=-7, right=7)",
    "np.searchsorted(GRID, a) + np.searchsorted(GRID, b, side='right')",
    "lookup(WEIGHTS[:, :2], 10 * a)",
    "lookup(b, a[0])",
    "wrap_angle(5 * a)",
    "np.tanh(WEIGHTS @ np.tile(a, 10)) @ WEIGHTS",
    "np.exp(np.outer(np.tile(a, 4), np.tile(b, 3)) @ np.outer(np.tile(b, 3), np.tile(a, 3)) / 500)[3]",
    "(WEIGHTS @ np.tile(np.stack([a, b], axis=1), (10, 1)))[:5]",
]
FINITE_CALLS = [
    "np.linalg.solve(np.diag(a) + np.outer(b, b) + 9.1 * np.eye(3)[::-1], b)",
    "np.linalg.inv(np.eye(3)[[1, 2, 0]] * (3 + a))",
    "linear(np.diag([1.0, 0.0, 2.0]), a)",
    "linear(np.eye(30)[::-1], np.tile(a, 10))",
    "np.interp(a[0], np.cumsum(abs(b) + 0.1), a)",
]
BLOCK = """
    import numpy as np
    from seablocks.blocks import Block, linear, lookup, wrap_angle

    GRID = np.linspace(-2, 2, 17)
    WEIGHTS = np.sin(np.arange(40.0 * 30)).reshape(40, 30)

    class Call(Block):
        def output(self, a, b):
            return np.ravel({})
"""
DIAGRAM = """
    python: [call.py]
    time: {step: 1, stop: 0}
    parameters: {a: [0, 0, 0], b: [0, 0, 0]}
    blocks:
      a: {type: ZeroOrderHold}
      b: {type: ZeroOrderHold}
      first: {type: Expression, value: 'where(a == 99, nan, a) + 0 * t'}
      second: {type: Expression, value: 'where(b == 99, nan, b) + 0 * t'}
      call: {type: Call}
    connections: [first -> a, second -> b, a -> call.a, b -> call.b]
    report: {out: call}
"""


@pytest.mark.parametrize("call", CALLS + FINITE_CALLS)
def test_matches_numpy(call, diagram_from):
    generator = np.random.default_rng(0)
    choices = [0.0, 1.0, -1.0, 0.25, -0.5, 2.5, *generator.normal(size=6), *[99.0] * (call in CALLS)]
    cases = {name: generator.choice(choices, (40, 3)) for name in "ab"}
    names = {"np": np, "linear": linear, "lookup": lookup, "wrap_angle": wrap_angle, "GRID": GRID, "WEIGHTS": WEIGHTS}
    with np.errstate(all="ignore"):
        inputs = zip(*(np.where(each == 99, np.nan, each) for each in cases.values()), strict=True)
        wanted = np.array([np.ravel(eval(call, names | {"a": a, "b": b})) for a, b in inputs], dtype=float)
    diagram = diagram_from(DIAGRAM, {"call.py": BLOCK.format(call)})
    in_lanes = diagram.batch(cases=cases, workers=1).table.filter(like="out").to_numpy()
    np.testing.assert_allclose(in_lanes, wanted, rtol=1e-11, atol=1e-13)
    alone = [diagram.run({"a": a, "b": b}, record=[]).report["out"] for a, b in zip(*cases.values(), strict=True)]
    np.testing.assert_array_equal(alone, in_lanes)


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("a if a[0] > 0 else b", "np.where"),
        ("__import__('math').sin(a[0])", "np.sin"),
        ("GRID[a[0]]", "lookup"),
        ("np.sort(a)", "np.where"),
        ("a.astype(int) & 4", "//"),
        ("np.linalg.eigvals(np.diag(a))", "eigvals"),
    ],
)
def test_code_that_cannot_be_traced_names_its_line_and_both_ways_out(code, advice, refusal):
    message = refusal(DIAGRAM, {"call.py": BLOCK.format(code)})
    assert all(words in message for words in ("call.py:9", advice, "PythonBlock"))
