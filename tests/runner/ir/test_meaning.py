"""Own blocks mean what they mean in NumPy, and a constant folds to the bits that the kernel computes."""

import numpy as np
import pytest

from seablocks.blocks import Block, Discrete, Signal, Stream
from seablocks.runner import Builder, DiagramError


def vote(u):
    alarm = np.zeros_like(u)
    for i in range(3):
        alarm[i] = u[i] > 10
    return alarm[0] + alarm[1] + alarm[2]


def tally(u):
    count = np.zeros_like(u)
    count[:] = u > 10
    count += u > 20
    return count


def parity(u):
    return np.where(u > 10, u.astype(int) & 1, 0)


def through_a_view(u):
    copy = u.copy()
    np.asarray(copy)[0] = 5
    return copy


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("function", [vote, tally, parity, through_a_view])
def test_own_block_agrees_with_numpy(function, streamed):
    class Plain(Block):
        def output(self, u: Signal) -> Signal:
            return function(u)

    class Streamed(Discrete):
        def output(self, u: Stream) -> Signal:
            return function(u.value)

    builder = Builder("case", step=1, stop=1)
    builder.connect(builder.add("u", "Step", after=[30, 41, 50]), builder.add("y", Streamed if streamed else Plain))
    try:
        got = builder.build().run()["y"].values[-1]
    except DiagramError:
        assert function in (parity, through_a_view), "the manual recommends this form"
    else:
        assert np.array_equal(got, function(np.array([30.0, 41, 50])))


def test_overriding_a_parameter_with_its_own_value_changes_nothing(diagram_from):
    case = diagram_from("""
time: {step: 1, stop: 1}
parameters: {a: 0.1}
blocks:
  y: {type: Constant, value: [a, 0.7]}
  z: {type: Expression, inputs: [y], value: "dot([y[1], y[0]], [-1 / 0.7, 10])"}
connections: [y -> z]
report: {z: z}""")
    assert case.run().report == case.run({"a": 0.1}).report


@pytest.mark.parametrize(
    ("formula", "y", "wanted"),
    [
        ("hypot(3 * y, 4 * y)", 2.0**1000, 5 * 2.0**1000),
        ("hypot(3 * y, 4 * y)", 2.0**-1070, 5 * 2.0**-1070),
        ("atan2(0 - y, -1)", 0.0, np.pi),
        ("atan2(-y, -1)", 0.0, -np.pi),
    ],
)
def test_range_and_the_sign_of_zero_survive(formula, y, wanted):
    builder = Builder("case", step=1, stop=1)
    builder.connect(builder.add("y", "Step", after=y), builder.add("z", "Expression", inputs=["y"], value=formula))
    assert builder.build().run()["z"].values[-1] == wanted
