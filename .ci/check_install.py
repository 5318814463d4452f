"""Install the last commit as a user would, from a wheel and from a git URL, and use it far from the checkout.

The environment has no torch, nothing is on the PATH (so no C compiler), and the folder has a blocks.py of its own.
"""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parent.parent
OWN_BLOCKS = """
from seablocks.blocks import PythonBlock

class Double(PythonBlock):
    def output(self, u):
        return 2 * u
"""
OWN_DIAGRAM = """
python: [blocks.py]
time: {step: 1, stop: 21}
blocks: {clock: {type: Clock}, double: {type: Double}}
connections: [clock -> double]
report: {answer: double}
"""


def check(folder: Path) -> None:
    scripts, work = folder / "env" / ("Scripts" if os.name == "nt" else "bin"), folder / "work"

    def pip(*words: object) -> None:
        subprocess.run([scripts / "python", "-m", "pip", "-q", *map(str, words)], check=True, cwd=folder)

    def expect(command: str, words: str, status: int = 0) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | {"PATH": ""}
        arguments = [scripts / "seablocks", *command.split()]
        done = subprocess.run(arguments, cwd=work, env=environment, capture_output=True, text=True, timeout=600)
        if done.returncode != status or words not in done.stdout + done.stderr:
            sys.exit(f"seablocks {command} gave status {done.returncode}:\n{done.stdout}{done.stderr}")
        print(f"ok: seablocks {command}", flush=True)

    def use() -> None:
        expect("run own.yaml", "42")
        expect("batch study.yaml --workers 2", "6 runs, 0 failed")
        expect("run depth_hold -o depth.parquet --plot depth.png", "final_depth")
        expect("run rov_survey --set estimator=VelocityNet --set controller=ANN", "")

    venv.create(folder / "env", with_pip=True)
    work.mkdir()
    (work / "blocks.py").write_text(OWN_BLOCKS)
    (work / "own.yaml").write_text(OWN_DIAGRAM)
    (work / "study.yaml").write_text("diagram: own.yaml\nruns: 6")
    url = "git+" + REPOSITORY.as_uri().replace("file://", "file://localhost")  # older pips want a host

    pip("wheel", "--no-deps", url)
    (wheel,) = folder.glob("seablocks-*.whl")
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "common", "blocks", "runner", "gui", "diagrams"]
    tracked = subprocess.check_output(listing, cwd=REPOSITORY, text=True).splitlines()
    if missing := {f"seablocks/{name}" for name in tracked} - set(zipfile.ZipFile(wheel).namelist()):
        sys.exit(f"The wheel lacks {sorted(missing)}")
    pip("install", wheel)
    use()
    expect("scope depth_hold", "seablocks[scope]", status=2)
    expect("train rov_snmnn_v2", "seablocks[train]", status=2)
    expect("batch study.yaml --scheduler tcp://127.0.0.1:1", "seablocks[cluster]", status=2)

    pip("uninstall", "-y", "seablocks")
    pip("install", f"seablocks[scope] @ {url}")
    use()
    expect("scope rov_survey --screenshot scope.png", "")
    if not (work / "scope.png").stat().st_size:
        sys.exit("The scope saved no picture")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        check(Path(name))
