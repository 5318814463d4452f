"""How often the 95% intervals of `fit` hold the truth on ROV logs: python benchmarks/fit_intervals.py [LOGS]"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from seablocks.runner import Builder
from seablocks.runner.design.fitting.answer import Fit

TRUTH = {
    "rov.linear_damping[0]": 253.0,
    "rov.quadratic_damping[0]": 423.8,
    "rov.added_mass[0]": 21.14,
    "rov.linear_damping[2]": 1029.0,
    "rov.quadratic_damping[2]": 735.0,
    "rov.added_mass[2]": 92.45,
}


def _vehicle(folder: Path) -> Builder:
    builder = Builder(step=0.02, stop=60, folder=folder)
    builder.add("rov", "ROV", preset="rrc_rov_ii")
    builder.add("force", "Gain", gain=[[1, 0], [0, 0], [0, 1], [0, 0], [0, 0], [0, 0]])
    builder.connect("thrust", "force")
    builder.connect("force", "rov.force")
    return builder


def fits(folder: Path, count: int, excitation: float = 1.0) -> list[Fit]:
    """Each log is a minute of random thrust, and of velocities with 0.02 m/s of noise, ten times a second."""
    dive, most = _vehicle(folder), excitation * np.array([400, 1200])
    dive.add("thrust", "UniformNoise", lower=-most, upper=most, period=1)
    dive.add("noise", "Noise", std=0.02, size=3, period=0.1)
    dive.add("velocity", "Sum")
    dive.add("sampled", "ZeroOrderHold", period=0.1)
    dive.connect("rov.velocity", "velocity.in1")
    dive.connect("noise", "velocity.in2")
    dive.connect("velocity", "sampled")
    model = _vehicle(folder)
    model.add("thrust", "Replay", file="dive.csv", columns=["thrust[0]", "thrust[1]"])
    model.add("logged", "Replay", file="dive.csv", columns=[f"sampled[{axis}]" for axis in range(3)])
    truth, found = dive.build(TRUTH), []
    for seed in range(count):
        truth.run(seed=seed, record=["thrust", "sampled"]).save(folder / "dive.csv")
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
