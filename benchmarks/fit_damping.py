"""Time `tune` as it recovers an ROV's surge and heave damping from a noisy log: python benchmarks/fit_damping.py"""

import tempfile
import time
from pathlib import Path

from seablocks.runner import Builder
from seablocks.runner.design.tune import Tuning

TRUTH = {
    "rov.linear_damping[0]": 253.0,
    "rov.quadratic_damping[0]": 423.8,
    "rov.linear_damping[2]": 1029.0,
    "rov.quadratic_damping[2]": 735.0,
}
NOISE = 0.02
"""In m/s, on each of ten samples a second."""


def _vehicle(folder: Path) -> Builder:
    builder = Builder(step=0.02, stop=120, folder=folder)
    builder.add("rov", "ROV", preset="rrc_rov_ii")
    builder.add("force", "Gain", gain=[[1, 0], [0, 0], [0, 1], [0, 0], [0, 0], [0, 0]])
    builder.connect("thrust", "force")
    builder.connect("force", "rov.force")
    return builder


def write_log(folder: Path, seed: int) -> None:
    dive = _vehicle(folder)
    dive.add("thrust", "UniformNoise", lower=[-400, -1200], upper=[400, 1200], period=2)
    dive.add("noise", "Noise", std=NOISE, size=3, period=0.1)
    dive.add("noisy", "Sum")
    dive.add("velocity", "ZeroOrderHold", period=0.1)
    dive.connect("rov.velocity", "noisy.in1")
    dive.connect("noise", "noisy.in2")
    dive.connect("noisy", "velocity")
    dive.build().run(seed=seed, record=["thrust", "velocity"]).save(folder / "dive.csv")


def fit(folder: Path, seed: int = 0) -> Tuning:
    write_log(folder, seed)
    model = _vehicle(folder)
    model.add("thrust", "Replay", file="dive.csv", columns=["thrust[0]", "thrust[1]"])
    model.add("logged", "Replay", file="dive.csv", columns=["velocity[0]", "velocity[1]", "velocity[2]"])
    error = model.add("error", "RMSE")
    model.connect("logged", error.estimate)
    model.connect("rov.velocity", error.truth)
    model.report(error=error)
    # The search starts from wrong values, and its bounds say nothing of the right ones.
    return model.build(dict.fromkeys(TRUTH, 100)).tune("error", dict.fromkeys(TRUTH, (0, 3000)), seed=seed)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        began, cpu = time.perf_counter(), time.process_time()
        found = fit(Path(folder))
        print(f"{found.runs:,} runs in {time.perf_counter() - began:.1f} s ({time.process_time() - cpu:.1f} s of CPU)")
    for name, value in found.parameters.items():
        print(f"{name:<26}{value:8.1f}  true {TRUTH[name]:6.1f}  off by {value / TRUTH[name] - 1:+.1%}")


if __name__ == "__main__":
    main()
