"""Studies through `diagram.batch`, beside C, and beside JAX and Jaxonomy if given a Python that has them.

python benchmarks/studies.py [PYTHON_WITH_JAXONOMY]
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import HERE, build_c, in_turns, peak_megabytes, printed, seconds

from seablocks.runner import load

RUNS = 1000
VARY = {"speed": {"uniform": [0, 0.5]}}


def study(name: str, runs: int, workers: int) -> float:
    """Seconds a run, with loading, compiling and the table."""
    return seconds(lambda: load(HERE / name).batch(runs, VARY, workers=workers).table) / runs


def two_copies(c: Path) -> float:
    with ThreadPoolExecutor() as threads:
        return max(threads.map(lambda _: printed(c, RUNS // 2)[0], range(2))) / 2


study("rov_pid.yaml", 8, 1)  # imports
with TemporaryDirectory() as folder:
    c = build_c(Path(folder))
    jobs = [lambda: study("rov_pid.yaml", RUNS, 1), lambda: study("rov_pid.yaml", RUNS, 2)]
    one, two, c_one, c_two = in_turns([*jobs, lambda: printed(c, RUNS)[0], lambda: two_copies(c)], 5)
    position = printed(c, 1)[1:]
print(f"C, one core             {1 / c_one:7.0f} runs/s   two copies gain {c_one / c_two:.2f}")
print(f"seablocks, one worker   {1 / one:7.0f} runs/s   {c_one / one:.2f} times C, with loading and compiling")
print(f"seablocks, two workers  {1 / two:7.0f} runs/s   gain {one / two:.2f}")

diagram = load(HERE / "rov_pid.yaml")
jobs = [lambda count=count: seconds(lambda: diagram.batch(RUNS, VARY, workers=count).table) / RUNS for count in (1, 2)]
again_one, again_two = in_turns(jobs, 5)
print(
    f"the same, once compiled {1 / again_one:7.0f} runs/s   {c_one / again_one:.2f} times C;",
    f"two workers gain {again_one / again_two:.2f}",
)

for name in ("jax", "jaxonomy") if sys.argv[1:] else ():
    theirs, *their_position = printed(sys.argv[1], HERE / "rivals" / f"rov_{name}.py", one_core=True)
    np.testing.assert_allclose(their_position, position, atol=1e-6, rtol=0)
    print(f"{name + ', one core':23} {1 / theirs:7.0f} runs/s   seablocks is {theirs / one:.1f} times as fast")

noisy = load(HERE / "rov_sensors.yaml")
singles, lanes = in_turns(
    [
        lambda: seconds(lambda: [noisy.run({"speed": 0.2}, run=run, record=[]) for run in range(100)]) / 100,
        lambda: study("rov_sensors.yaml", RUNS, 1),
    ],
    3,
)
print(f"noisy workload          {1 / lanes:7.0f} runs/s   {singles / lanes:.2f} times its single runs")
for runs in (10_000, 100_000):
    print(f"{runs:,} runs: {study('rov_pid.yaml', runs, 2) * runs:.1f} s, peak memory {peak_megabytes():.0f} MB")
