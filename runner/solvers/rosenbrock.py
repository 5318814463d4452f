"""Steinebach's Rodas5P: a stiffly accurate, L-stable Rosenbrock pair of orders 5 and 4.

Each stage solves (I / (gamma h) - J) k = f(x + sum a k) + h d df/dt + sum c k / h, with the exact Jacobian J.
"""

from functools import partial

import numpy as np

from ...blocks import multiply_add
from ..ir.control import MOST_UNROLLED, Array, Subroutine, each
from ..ir.derivatives import jacobian
from ..ir.functions import Function
from ..ir.nodes import Node
from ..ir.tracing import Traced
from ..model.memory import STAGE
from .dormand_prince import combination
from .flow import Flow
from .sparse_lu import SparseLU

GAMMA = 0.21193756319429014
PLACES = (0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1)
TIME_SLOPES = (GAMMA, -0.42387512638858027, -0.3384627126235924, 1.8046452872882734, 2.325825639765069, 0, 0, 0)
_LAST = (-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256, 0.030198172008377946)
STAGES = (
    (),
    (3.0,),
    (2.849394379747939, 0.45842242204463923),
    (-6.954028509809101, 2.489845061869568, -10.358996098473584),
    (2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641),
    _LAST,
    (*_LAST, 1),
    (*_LAST, 1, 1),
)
"""The new state is that of the last stage plus its k, which is also the error."""
# fmt: off
COUPLINGS = (
    (),
    (-14.155112264123755,),
    (-17.97296035885952, -2.859693295451294),
    (147.12150275711716, -1.41221402718213, 71.68940251302358),
    (165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306),
    (24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471),
    (30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623,
     -28.087943162872662),
    (37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002,
     -54.66780262877968, -9.48861652309627),
)
DENSE = (
    (25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204, 0.524948541321073,
     1.1241088310450404, 0.4272876194431874, -0.17202221070155493),
    (-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796, 20.176138334709044,
     15.98066361424651, -6.789040303419874, -6.710236069923372),
    (11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643, -52.072871366152654,
     -59.78993625266729, -0.15582684282751913, 4.883087185713722),
)
"""The weights of d0, d1 and d2 in x + s (x_new - x + (1 - s) (d0 + s (d1 + s d2)))."""
# fmt: on


class _Jacobian:
    """Of the slopes, in the states and in time. Entries that are constants are in memory from the start."""

    def __init__(self, flow: Flow) -> None:
        self.flow, hybrid, count = flow, flow.hybrid, flow.count
        inputs = [*(hybrid.system.state[index] for index in hybrid.moving), STAGE]
        rows = jacobian(flow.handover.closed(hybrid.derivative)[:count], inputs)
        self.in_time, self.lu = Array(count), SparseLU([row.keys() - {count} for row in rows])
        self.matrix = Array(len(self.lu.places), np.zeros(len(self.lu.places)))
        self.has_time = any(count in row for row in rows)
        self._computed = []
        for index, row in enumerate(rows):
            for column, value in row.items():
                if column == count:
                    self._computed.append((self.in_time, index, value))
                elif type(value) is Node:
                    self._computed.append((self.matrix, self.lu.places[index, column], value))
                else:
                    self.matrix.cells.fill[self.lu.places[index, column]] = value

    def compute(self) -> None:
        flow = self.flow
        function = Function(flow.hybrid.parameters, [value for *_, value in self._computed])
        for (array, place, _), value in zip(self._computed, flow.call(function, flow.stage.value, flow.x), strict=True):
            array[place] = np.where(np.isfinite(value), value, 0.0)  # as at sqrt(0). The error then sets the step


def implicit_step(flow: Flow, is_dense: bool) -> None:
    slopes, right = _Jacobian(flow), Array(flow.count)
    solve = partial(slopes.lu.solve, right)
    solve = solve if flow.count <= MOST_UNROLLED else Subroutine(solve)
    Subroutine(slopes.compute)()
    step: Traced = flow.step.value
    per_second, stages = 1 / (step * flow.time.step), [Array(flow.count) for _ in STAGES]
    slopes.lu.factorise(slopes.matrix, per_second / GAMMA)
    for stage, weights in enumerate(STAGES):
        if stage:
            flow.at.value = flow.stage.value + PLACES[stage] * step
            for i in each(flow.count):
                stages[stage - 1][i] = right[i]
                flow.point[i] = flow.x[i] + combination(weights, stages, i)
            flow.find_slopes()
        for i in each(flow.count):
            slope = flow.slope[i] if stage else flow.first_slope[i]
            if slopes.has_time and TIME_SLOPES[stage]:
                slope = multiply_add(TIME_SLOPES[stage] * step, slopes.in_time[i], slope)
            right[i] = multiply_add(per_second, combination(COUPLINGS[stage], stages, i), slope) if stage else slope
        solve()
    for i in each(flow.count):
        flow.error[i], flow.x_new[i] = right[i], flow.point[i] + right[i]
        flow.damping[i] = abs(slopes.matrix[slopes.lu.diagonals[i]])
        if is_dense:
            d0, d1, d2 = (combination(weights, [*stages[:-1], right], i) for weights in DENSE)
            for part, value in zip(flow.dense, (flow.x_new[i] - flow.x[i], d0, d1 + d2, -d2), strict=True):
                part[i] = value
