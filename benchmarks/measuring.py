"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent
SEABLOCKS = Path(sys.executable).with_name("seablocks")


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def in_turns(jobs: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The median of each job's own measurement. They take turns, so that all meet the same machine."""
    return [median(column) for column in zip(*[[job() for job in jobs] for _ in range(rounds)], strict=True)]


def build_c(folder: Path) -> Path:
    subprocess.run(["cc", "-O3", "-march=native", HERE / "rov_pid.c", "-lm", "-o", folder / "rov_pid"], check=True)
    return folder / "rov_pid"


def printed(*command: object, one_core: bool = False) -> list[float]:
    """What rov_pid.c or a rival prints: the seconds a run, then the final position."""
    pin = (lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})) if one_core else None
    output = subprocess.run([*map(str, command)], capture_output=True, text=True, check=True, preexec_fn=pin).stdout
    return [float(word) for word in output.splitlines()[-1].split()]


def peak_megabytes() -> float:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
