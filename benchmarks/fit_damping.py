"""Time `tune` as it recovers an ROV's surge and heave damping from a noisy log: python benchmarks/fit_damping.py"""

import tempfile
import time
from pathlib import Path

from rov_logs import DAMPING, LOG, LOGGED, dive, replay

from seablocks.runner.design.tune import Tuning

SECONDS = 120


def fit(folder: Path, seed: int = 0) -> Tuning:
    dive(folder, SECONDS, thrust_period=2).build().run(seed=seed, record=LOGGED).save(folder / LOG)
    model = replay(folder, SECONDS)
    error = model.add("error", "RMSE")
    model.connect("logged", error.estimate)
    model.connect("rov.velocity", error.truth)
    model.report(error=error)
    # The search starts from wrong values, and its bounds say nothing of the right ones.
    return model.build(dict.fromkeys(DAMPING, 100)).tune("error", dict.fromkeys(DAMPING, (0, 3000)), seed=seed)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        began, cpu = time.perf_counter(), time.process_time()
        found = fit(Path(folder))
        print(f"{found.runs:,} runs in {time.perf_counter() - began:.1f} s ({time.process_time() - cpu:.1f} s of CPU)")
    for name, value in found.parameters.items():
        print(f"{name:<26}{value:8.1f}  true {DAMPING[name]:6.1f}  off by {value / DAMPING[name] - 1:+.1%}")


if __name__ == "__main__":
    main()
