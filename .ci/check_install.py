"""Install the last commit from a wheel, as a user would, and use it far from the checkout.

The plain install must work without any extra's packages, and name each extra that a command lacks. The folder has a
blocks.py of its own, which must not be taken for ours.
"""

import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from scratch import GIT_URL, REPOSITORY, Scratch

FILES = {
    "blocks.py": """
from seablocks.blocks import PythonBlock

class Double(PythonBlock):
    def output(self, u):
        return 2 * u
""",
    "own.yaml": """
python: [blocks.py]
time: {step: 1, stop: 21}
blocks: {clock: {type: Clock}, double: {type: Double}}
connections: [clock -> double]
report: {answer: double}
""",
    "study.yaml": "diagram: own.yaml\nruns: 6",
    "dive.ulg": "ULog",
    "replay.yaml": "time: {step: 1, stop: 1}\nblocks: {log: {type: Replay, file: dive.ulg, columns: x}}",
    "plant.fmu": "",
    "plant.yaml": "python: [plant.fmu]\ntime: {step: 1, stop: 1}\nblocks: {plant: {type: FMU, file: plant.fmu}}",
    "system.py": "from seablocks.runner import load\nload('depth_hold').linearize(loop='pid').system",
}
LACKING_AN_EXTRA = (
    ("seablocks scope depth_hold", "scope", 2),
    ("seablocks train rov_snmnn_v2", "train", 2),
    ("seablocks batch study.yaml --scheduler inproc://unused", "cluster", 2),
    ("seablocks run replay.yaml", "logs", 2),
    ("seablocks run plant.yaml", "fmu", 2),
    ("seablocks export depth_hold -o hold.fmu", "fmu", 2),
    ("python system.py", "control", 1),
)


def build_wheel(scratch: Scratch) -> Path:
    scratch.pip("wheel", "--no-deps", GIT_URL)
    (wheel,) = scratch.work.glob("seablocks-*.whl")
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "common", "blocks", "runner", "gui", "diagrams"]
    tracked = subprocess.check_output(listing, cwd=REPOSITORY, text=True).splitlines()
    if missing := {f"seablocks/{name}" for name in tracked} - set(zipfile.ZipFile(wheel).namelist()):
        sys.exit(f"The wheel lacks {sorted(missing)}")
    return wheel


def check(scratch: Scratch) -> None:
    for name, text in FILES.items():
        scratch.write(name, text)
    wheel = build_wheel(scratch)
    scratch.install(wheel)
    for module in ("torch", "casadi", "PySide6"):
        scratch.expect(f"python -c 'import {module}'", "No module named", status=1)
    scratch.expect("seablocks run own.yaml", "42")
    scratch.expect("seablocks batch study.yaml --workers 2", "6 runs, 0 failed")
    scratch.expect("seablocks run depth_hold -o depth.parquet --plot depth.png", "final_depth")
    scratch.expect("seablocks run rov_survey --set estimator=VelocityNet --set controller=ANN")
    scratch.expect("seablocks linearize depth_hold --loop pid", "Phase margin")
    scratch.expect("seablocks export depth_hold --block pid -o firmware", "pid.c")
    for command, extra, status in LACKING_AN_EXTRA:
        scratch.expect(command, f'pip install "seablocks[{extra}]"', status)

    scratch.install(f"{wheel}[scope]")
    scratch.expect("seablocks scope rov_survey --screenshot scope.png")
    if not (scratch.work / "scope.png").stat().st_size:
        sys.exit("The scope saved no picture")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        check(Scratch(Path(name)))
