"""How often the 95% intervals of `fit` hold the truth on ROV logs: python benchmarks/fit_intervals.py [LOGS]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from rov_logs import DAMPING, LOG, LOGGED, dive, replay

from seablocks.runner.design.fitting.answer import Fit

TRUTH = DAMPING | {"rov.added_mass[0]": 21.14, "rov.added_mass[2]": 92.45}
SECONDS = 60


def fits(folder: Path, count: int, excitation: float = 1.0) -> list[Fit]:
    truth, model, found = dive(folder, SECONDS, 1, excitation).build(TRUTH), replay(folder, SECONDS), []
    for seed in range(count):
        truth.run(seed=seed, record=LOGGED).save(folder / LOG)
        found.append(model.build().fit({"rov.velocity": "logged"}, dict.fromkeys(TRUTH, 100), workers=1))
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        found = fits(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 200)
        (still,) = fits(Path(folder), 1, excitation=0)
    runs = np.median([each.runs for each in found])
    print(f"{len(found)} logs, {sum(each.converged for each in found)} converged, {runs:.0f} runs each")
    for name, truth in TRUTH.items():
        held = np.mean([low <= truth <= high for low, high in (each.intervals[name] for each in found)])
        error = np.median([each.standard_errors[name] for each in found])
        print(f"{name:<26}{truth:8.2f}  standard error {error:6.2f}  held in {held:.1%}")
    print(f"With no thrust, {len(still.undetermined)} of {len(TRUTH)} are undetermined.")


if __name__ == "__main__":
    main()
