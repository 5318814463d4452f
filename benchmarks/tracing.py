"""Our tracer beside CasADi's ArrayInterface: the time to trace a block's method, and what becomes of NaN."""

from collections.abc import Callable
from typing import Any

import casadi
import numpy as np
from measuring import in_turns, seconds

from seablocks.runner.ir.nodes import VARIES, Cells, evaluate
from seablocks.runner.ir.tracing import traced

METHODS = {"a limited lag": lambda x, u: np.clip((u - x) / 0.3, -1, 1), "a cross product": np.cross}
OURS = Cells("x", 3, flags=VARIES)


def tracing_time(method: Callable[..., Any], symbol: Callable[[], Any]) -> Callable[[], float]:
    return lambda: seconds(lambda: [method(symbol(), symbol()) for _ in range(1000)]) / 1000


for name, method in METHODS.items():
    symbols = [lambda: traced(OURS.loads()), lambda: casadi.ArrayInterface(casadi.SX.sym("x", 3))]
    ours, theirs = in_turns([tracing_time(method, symbol) for symbol in symbols], 5)
    print(f"{name:16} {ours * 1e6:4.0f} us, CasADi {theirs * 1e6:4.0f} us: {theirs / ours:.1f} times as long")

symbol = casadi.SX.sym("x")
for name, method in {"0 * x": lambda x: 0 * x, "x - x": lambda x: x - x}.items():
    (ours,) = evaluate(method(traced(OURS.loads())[0]).items, lambda *_: np.nan)
    print(f"{name} at NaN: {ours}, CasADi {float(casadi.Function('f', [symbol], [method(symbol)])(np.nan))}")
