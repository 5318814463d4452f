"""Stiff and eventful models beside OpenModelica, which compiles them to C.

python benchmarks/hard.py OMC, the path of its compiler, such as that of conda-forge's `omcompiler`.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from measuring import HERE, in_turns, seconds

from seablocks.runner import load

TUNED = {
    "robertson": ("Robertson", "a", 0.715827069),
    "van_der_pol": ("StiffVanDerPol", "x", -1.51060694),
    "ball": ("Ball", "height", 0.851054026),
    "buck": ("Buck", "i", 2.47435117),
    "rectifier": ("Rectifier", "v", 3.45519868),
}
"""For each diagram: its twin, the variable to compare, and its right value."""
OTHERS = {
    "cylinder": ("Cylinder", "x", 0.142190683),
    "thermostat": ("Thermostat", "T", 19.7545913),
    "orbit": ("Orbit", "x", -1.9),
}
SOLVERS = ("dassl", "ida", "cvode", "gbode", "rungekutta")
WRONG = 1e-3
"""A solver that misses the answer by more than this share of it is left out."""
KNOWN_TO = 2e-9
"""How closely the right values are given."""


def build(folder: Path, model: str) -> None:
    script = f'if loadFile("models.mo") then buildModel({model}, tolerance=1e-6); end if; getErrorString();'
    (folder / "build.mos").write_text('setCompiler("cc"); setCXXCompiler("c++");\n' + script)
    subprocess.run([sys.argv[1], "build.mos"], cwd=folder, check=True, capture_output=True)


def simulate(folder: Path, model: str, variable: str, solver: str) -> tuple[float, float]:
    """The seconds by its own timer, which leaves out starting and reading its files, and the answer. It writes none."""
    command = [folder / model, "-s", solver, "-lv=LOG_STATS", "-noemit", f"-output={variable}"]
    try:
        text = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=20).stdout
    except subprocess.TimeoutExpired:
        text = ""
    taken, answer = re.search(r"(\S+)s \[100.0%\] total", text), re.search(rf"\b{variable}=(\S+)", text)
    return (float(taken[1]), float(answer[1])) if taken and answer else (float("inf"), float("inf"))


def compare(folder: Path, name: str, model: str, variable: str, right: float) -> float:
    file, building = HERE / "hard" / f"{name}.yaml", seconds(lambda: build(folder, model))
    found = {solver: min(simulate(folder, model, variable, solver) for _ in range(3)) for solver in SOLVERS}
    errors = {solver: abs(answer / right - 1) for solver, (_, answer) in found.items()}
    usable = [solver for solver in SOLVERS if errors[solver] < WRONG] or [min(SOLVERS, key=errors.__getitem__)]
    solver, tolerance = min(usable, key=found.__getitem__), 1e-6
    while (error := abs(load(file, {"time.tolerance": tolerance}).run().report["answer"] / right - 1)) > max(
        errors[solver], KNOWN_TO
    ):
        tolerance /= 10
    first, diagram = seconds(lambda: load(file).run()), load(file, {"time.tolerance": tolerance})
    diagram.run(record=[])
    jobs = [
        lambda: seconds(lambda: [diagram.run(record=[]) for _ in range(20)]) / 20,
        lambda: simulate(folder, model, variable, solver)[0],
    ]
    ours, theirs = in_turns(jobs, 9)
    print(
        f"{name:12}{solver:11}{theirs * 1e3:7.2f}{errors[solver]:9.0e}{tolerance:11.0e}{ours * 1e3:7.2f}{error:9.0e}",
        f"{theirs / ours:7.1f}{building:8.2f}{first:8.3f}{building / first:7.1f}",
        flush=True,
    )
    return theirs / ours


with TemporaryDirectory() as name:
    shutil.copy(HERE / "hard" / "models.mo", name)
    print("model       its solver      ms    error  tolerance     ms    error   ratio   build   first  ratio")
    for models in (TUNED, OTHERS):
        ratios = [compare(Path(name), each, *twin) for each, twin in models.items()]
        print(f"geometric mean {geometric_mean(ratios):.1f}")
