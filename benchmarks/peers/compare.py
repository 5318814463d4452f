"""Ten of PathSim's examples in both tools: how well they agree, and their times. python benchmarks/peers/compare.py

PathSim is timed with each example's own solver and tolerances. Those are loose, so it is also run at tight ones, to
show which of the two tools a difference comes from.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pathsim
from pathsim.blocks import Scope
from pathsim.solvers import RKDP87
from scipy.interpolate import CubicSpline

from seablocks.runner import Result, load

sys.path.append(str(Path(__file__).parent.parent))
from measuring import in_turns, seconds
from pathsim_models import MODELS

HERE = Path(__file__).parent
TIGHT = {"Solver": RKDP87, "dt": 0.01, "tolerance_lte_rel": 1e-10, "tolerance_lte_abs": 1e-11}
ROUNDS = 3


def in_pathsim(name: str, **settings: Any) -> tuple[pathsim.Simulation, Scope]:
    model, scope = MODELS[name](), Scope()
    feeds = model.feeds | {scope: model.shown}
    wires = [pathsim.Connection(source, block[port]) for block in feeds for port, source in enumerate(feeds[block])]
    return pathsim.Simulation(list(feeds), wires, log=False, **model.settings | settings), scope


def gap(result: Result, name: str, **settings: Any) -> float:
    """The largest difference at any of PathSim's own times, as a fraction of the signal's largest size."""
    simulation, scope = in_pathsim(name, **settings)
    simulation.run(result.end_time)
    times, signals = scope.read()
    inside, gaps = times <= result.end_time, []
    for trace, theirs in zip(result.values(), signals, strict=True):
        # An input jumps only at a whole second, so each second gets its own spline, with no corner in it.
        ours, per_second = np.empty(inside.sum()), round(1 / result.provenance.step)
        second = np.minimum(times[inside], result.end_time - 0.5).astype(int)
        for each in np.unique(second):
            piece = slice(each * per_second, (each + 1) * per_second + 1)
            ours[second == each] = CubicSpline(trace.time[piece], trace.values[piece])(times[inside][second == each])
        gaps.append(np.abs(ours - theirs[inside]).max() / np.abs(theirs).max())
    return max(gaps)


def _times(name: str) -> list[float]:
    """Each tool from nothing to its result, and seablocks once compiled."""
    file = HERE / f"{name}.yaml"
    compiled = load(file)
    compiled.run()
    jobs = (lambda: in_pathsim(name)[0].run(compiled.time.stop), lambda: load(file).run(), compiled.run)
    return in_turns([lambda job=job: seconds(job) for job in jobs], ROUNDS)


def main() -> None:
    print(f"PathSim {pathsim.__version__}. Times in ms, the median of {ROUNDS}.\n")
    print("| Example | Gap, as published | Gap, tight | PathSim | seablocks, with compiling | seablocks, again |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or MODELS:
        result = load(HERE / f"{name}.yaml").run()
        times = " | ".join(f"{1000 * each:,.1f}" for each in _times(name))
        print(f"| {name} | {gap(result, name):.0e} | {gap(result, name, **TIGHT):.0e} | {times} |", flush=True)


if __name__ == "__main__":
    main()
