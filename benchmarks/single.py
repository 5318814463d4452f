"""One run of the reference workload, beside hand-written C and PathSim."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import HERE, SEABLOCKS, build_c, in_turns, printed, seconds

from seablocks.runner import load

with TemporaryDirectory() as folder:
    c, diagram = build_c(Path(folder)), load(HERE / "rov_pid.yaml")
    position = diagram.run().report["position"]
    ours, theirs = in_turns(
        [lambda: seconds(lambda: [diagram.run() for _ in range(50)]) / 50, lambda: printed(c, 50)[0]], 9
    )
    pathsim = [sys.executable, HERE / "rivals" / "rov_pathsim.py"]
    pathsim_run, *pathsim_position = printed(*pathsim)
    np.testing.assert_allclose([printed(c, 1)[1:], pathsim_position], [position] * 2, atol=1e-6, rtol=0)

cold = [SEABLOCKS, "run", HERE / "rov_pid.yaml"]
our_command, their_script = in_turns(
    [
        lambda: seconds(lambda: subprocess.run(cold, check=True, capture_output=True)),
        lambda: seconds(lambda: printed(*pathsim)),
    ],
    5,
)
print(f"diagram.run()     {ours * 1e3:8.2f} ms")
print(f"C                 {theirs * 1e3:8.2f} ms   seablocks takes {ours / theirs:.2f} times as long")
print(f"PathSim           {pathsim_run * 1e3:8.0f} ms   seablocks is {pathsim_run / ours:.0f} times as fast")
print(f"seablocks run     {our_command:8.2f} s    a cold process; nothing compiled is ever cached")
print(f"PathSim's script  {their_script:8.2f} s    seablocks is {their_script / our_command:.1f} times as fast")
