"""The explicit Runge-Kutta pair of Dormand and Prince, of orders 5 and 4, with Shampine's dense output."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...blocks import multiply_add
from ..ir.control import Array, Scalar, each
from ..ir.simplify import NOTHING
from .flow import Flow

PLACES = (0, 1 / 5, 3 / 10, 4 / 5, 8 / 9, 1, 1)
STAGES = (
    (),
    (1 / 5,),
    (3 / 40, 9 / 40),
    (44 / 45, -56 / 15, 32 / 9),
    (19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729),
    (9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656),
    (35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84),
)
"""The last stage is taken at the new state."""
ERROR = (71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40)
DENSE = (
    -12715105075 / 11282082432,
    0,
    87487479700 / 32700410799,
    -10690763975 / 1880347072,
    701980252875 / 199316789632,
    -1453857185 / 822651844,
    69997945 / 29380423,
)


def combination(weights: Sequence[float], arrays: Sequence[Array], index: Any) -> Any:
    total = NOTHING
    for weight, array in zip(weights, arrays, strict=False):
        total = multiply_add(float(weight), array[index], total) if weight else total
    return total


def explicit_step(flow: Flow, stiffness: Scalar, is_dense: bool) -> None:
    """`stiffness` gets the square of the step times the fastest rate, by Hairer's estimate from the last two stages."""
    seconds, slopes = flow.step.value * flow.time.step, [flow.first_slope, *(Array(flow.count) for _ in STAGES[1:])]
    for stage, (place, weights) in list(enumerate(zip(PLACES, STAGES, strict=True)))[1:]:
        flow.at.value = flow.stage.value + place * flow.step.value
        for i in each(flow.count):
            if stage > 1:
                slopes[stage - 1][i] = flow.slope[i]
            if stage == len(STAGES) - 1:
                flow.x_new[i] = flow.point[i]
            flow.point[i] = multiply_add(seconds, combination(weights, slopes, i), flow.x[i])
        flow.find_slopes()
    apart = Scalar()
    stiffness.value, apart.value = 0.0, 0.0
    for i in each(flow.count):
        slopes[-1][i], x, x_new = flow.slope[i], flow.x[i], flow.point[i]
        flow.error[i] = seconds * combination(ERROR, slopes, i)
        # A state that has only just left zero would look fast by its own size.
        weight = np.where(abs(x_new) < 1.1 * flow.peak[i], 1 / flow.peak[i], 0.0)
        stiffness.value += (weight * (slopes[-1][i] - slopes[-2][i])) ** 2
        apart.value += (weight * (x_new - flow.x_new[i])) ** 2
        flow.x_new[i] = x_new
        if is_dense:
            bend = seconds * slopes[0][i] - (x_new - x)
            flow.dense[0][i], flow.dense[1][i] = x_new - x, bend
            flow.dense[2][i] = (x_new - x) - seconds * slopes[-1][i] - bend
            flow.dense[3][i] = seconds * combination(DENSE, slopes, i)
    stiffness.value = seconds * seconds * stiffness.value / apart.value
