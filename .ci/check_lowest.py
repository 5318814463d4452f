"""Run the README's examples, and use each extra but torch's, on the lowest versions that pyproject.toml allows."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parent.parent
LEFT_OUT = ("train", "all", "dev")
FENCE = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
COMMANDS = (
    "--help",
    "run --help",
    "check rov_survey",
    "run rov_survey --set estimator=VelocityNet --set time.stop=20 -o survey.parquet --plot survey.png",
    "draw hold.yaml -o hold.svg",
)
BEYOND_THE_README = """
import distributed
from seablocks.runner import Builder, load, load_result, load_study
from seablocks.blocks import PythonBlock

class Double(PythonBlock):
    def output(self, u):
        return 2 * u

hold = load("hold.yaml", {"time.stop": 2})
for suffix in ("csv", "parquet", "npz", "mat"):
    hold.run().save("result." + suffix)
    assert len(load_result("result." + suffix).table()) == 201
hold.batch(8, {"depth": {"normal": [5, 1]}}, sampling="sobol", record=["pid"], folder="study")
load_study("study").plot("study.png")
assert hold.tune("final_depth", {"kp": (100, 500)}, generations=2).runs
assert hold.linearize("target", "rov.position[2]").system.ninputs == 1

builder = Builder(step=1, stop=1)
builder.connect(builder.add("log", "Replay", file="result.csv", columns="target"), builder.add("double", Double))
builder.report(y="double")
assert builder.build().batch(2, workers=2).table["y"].tolist() == [10, 10]
with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
    assert builder.build().batch(2, client=client).table["y"].tolist() == [10, 10]
"""


def lowest() -> list[str]:
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [each for name, some in project["optional-dependencies"].items() if name not in LEFT_OUT for each in some]
    if unbounded := [each for each in project["dependencies"] + extras if ">=" not in each]:
        sys.exit(f"These have no lower bound: {unbounded}")
    return [each.replace(">=", "==") for each in project["dependencies"] + extras]


def check(folder: Path) -> None:
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *words: object) -> None:
        arguments = [scripts / program, *map(str, words)]
        done = subprocess.run(arguments, cwd=work, capture_output=True, text=True, timeout=900)
        if done.returncode:
            sys.exit(f"{program} {words} gave status {done.returncode}:\n{done.stdout}{done.stderr}")
        print(f"ok: {program} {shlex.join(map(str, words))[:100]}", flush=True)

    venv.create(folder / "env", with_pip=True)
    with TemporaryDirectory() as name:
        work = Path(name)
        url = "git+" + REPOSITORY.as_uri().replace("file://", "file://localhost")
        run("python", "-m", "pip", "install", "--no-compile", *lowest(), url)
        for language, title, text in FENCE.findall((REPOSITORY / "README.md").read_text(encoding="utf-8")):
            if title or language == "python":
                (work / (title or "example.py")).write_text(text, encoding="utf-8")
            if language == "python" and not title:
                run("python", "example.py")
            for line in re.findall(r"^seablocks (.*)", text, re.MULTILINE) if language == "sh" else ():
                words = shlex.split(line, comments=True)
                run("seablocks", *words, *["--screenshot", "scope.png"] * (words[0] == "scope"))
        for line in COMMANDS:
            run("seablocks", *line.split())
        (work / "beyond.py").write_text(BEYOND_THE_README, encoding="utf-8")
        run("python", "beyond.py")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        check(Path(name))
