"""What copies cost: the start of 10 and of 1,000 ROVs, a step for each, and 300 vehicles with an INS."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import HERE, in_turns, peak_megabytes, printed, seconds

from seablocks.runner import load

ROV, INS = HERE / "rov_pid.yaml", HERE.parent / "diagrams" / "ins_outage.yaml"


def fleet(folder: Path, vehicle: Path, output: str, count: int, solver: str) -> Path:
    """A diagram as a subsystem with one output, and copies of that."""
    text = re.sub(r"type: parts/", f"type: {vehicle.parent.as_posix()}/parts/", vehicle.read_text())
    (folder / vehicle.name).write_text(f"{text}\noutputs: {{out: {output}}}\n")
    values = ", speed: 0.2 + index / 10000" if vehicle == ROV else ""
    file = folder / f"{count}_{solver}_{vehicle.name}"
    file.write_text(
        f"time: {{step: 0.01, stop: 1000, solver: {solver}, record_every: 1}}\n"
        f"blocks: {{fleet: {{type: {vehicle.name}, copies: {count}{values}}}}}\n"
    )
    return file


def start(file: Path) -> float:
    return seconds(lambda: load(file).run({"time.stop": 0.01}))


def step(file: Path, count: int) -> float:
    """For each copy, once all is compiled."""
    simulation, ticks = load(file).start(), 1_000_000 // count
    simulation.advance(1)
    return seconds(lambda: simulation.advance(ticks * 0.01)) / ticks / count


def main(folder: Path) -> None:
    for solver in ("rk4", "auto"):
        one, ten, thousand = (fleet(folder, ROV, "rov.position", count, solver) for count in (1, 10, 1000))
        few, many = in_turns([lambda ten=ten: start(ten), lambda file=thousand: start(file)], 3)
        print(f"{solver}: 10 ROVs start in {few:.2f} s, and 1,000 in {many:.2f} s ({many / few:.1f} times)")
        alone, each = in_turns([lambda one=one: step(one, 1), lambda file=thousand: step(file, 1000)], 3)
        print(f"{solver}: a step takes {alone * 1e9:.0f} ns for one ROV, and {each * 1e9:.0f} ns for each of 1,000")
    taken, megabytes = printed(sys.executable, __file__, fleet(folder, INS, "position_error", 300, "auto"))
    print(f"300 vehicles with an INS start in {taken:.2f} s and {megabytes:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:]:  # in a process of its own, for the peak of its memory
        print(start(Path(sys.argv[1])), peak_megabytes())
    else:
        with TemporaryDirectory() as temporary:
            main(Path(temporary))
