"""The gradient of the reference workload with a cost, beside one run of hand-written C and the gradient in JAX.

An argument names a Python that has JAX, if this one does not.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import HERE, build_c, in_turns, printed, seconds

from seablocks.runner import load

GAINS = [f"{loop}.{gain}" for loop in ("position_loop", "heading_loop") for gain in ("kp", "ki", "kd")]
VEHICLE = ["mass", "center_of_buoyancy", "added_mass", "linear_damping", "quadratic_damping"]
MANY = [*GAINS, *(f"rov.{name}" for name in VEHICLE), "speed", "current.alpha", "current.beta", "goal.value"]
FULL_MATRICES = {
    "rov.added_mass": np.diag([21.14, 51.70, 92.45, 3.62, 2.64, 2.30]) + 0.01,
    "rov.linear_damping": np.diag([253, 1029, 1029, 97.78, 142.22, 71.11]) + 0.01,
}

file = HERE / "rov_pid_cost.yaml"
first = seconds(lambda: load(file).gradient("cost", GAINS))
diagram, full, auto = load(file), load(file, FULL_MATRICES), load(file, {"time.solver": "auto"})
jobs = {
    "12 gains": lambda: diagram.gradient("cost", GAINS),
    "12 gains, full matrices": lambda: full.gradient("cost", GAINS),
    "100 numbers, the same": lambda: full.gradient("cost", MANY),
    "12 gains, under auto": lambda: auto.gradient("cost", GAINS),
}
found, _, many, _ = (job() for job in jobs.values())
assert sum(np.size(each) for each in many.gradient.values()) == 100
with TemporaryDirectory() as folder:
    c = build_c(Path(folder))
    *ours, theirs = in_turns([*(lambda job=job: seconds(job) for job in jobs.values()), lambda: printed(c, 50)[0]], 9)

print(f"C, one run                      {theirs * 1e3:7.1f} ms")
for name, time in zip(jobs, ours, strict=True):
    print(f"gradient, {name:23}{time * 1e3:6.1f} ms   {time / theirs:.1f} times C's run")
print(f"the first, with loading         {first * 1e3:7.0f} ms")
slopes = np.vstack([np.transpose([found.gradient[name] for name in GAINS[:3]]), [found.gradient[n] for n in GAINS[3:]]])
for mode in ("forward", "reverse"):
    jax_first, jax, *numbers = printed(*sys.argv[1:] or [sys.executable], HERE / "rivals" / "rov_jax_gradient.py", mode)
    np.testing.assert_allclose(numbers, [found.value, *slopes.ravel()], rtol=1e-5)
    print(f"JAX, {mode} mode               {jax * 1e3:7.1f} ms   seablocks is {jax / ours[0]:.1f} times as fast")
    print(f"JAX's first                     {jax_first * 1e3:7.0f} ms")
