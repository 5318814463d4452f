"""Whole diagrams against answers from elsewhere: a C program, and a published sea trial."""

import shutil
import subprocess

import numpy as np
import pytest

from seablocks.blocks.marine.snapir_data import snapir_folder
from seablocks.runner import load


@pytest.mark.skipif(shutil.which("cc") is None, reason="needs a C compiler, to build the reference")
@pytest.mark.parametrize("stop", [20, 200])
def test_the_rov_matches_hand_written_c(stop, repository, tmp_path, command):
    benchmarks = repository / "benchmarks"
    subprocess.run(["cc", "-O2", benchmarks / "rov_pid.c", "-lm", "-o", tmp_path / "rov"], check=True)
    wanted = [float(word) for word in subprocess.check_output([tmp_path / "rov", "1", str(stop)]).split()[1:]]
    printed = command("run", benchmarks / "rov_pid.yaml", "--set", f"time.stop={stop}").stdout
    assert [float(word) for word in printed.partition("[")[2].strip("]\n").split(",")] == pytest.approx(
        wanted, abs=1e-6
    )


@pytest.mark.skipif(not snapir_folder().is_dir(), reason="needs the Snapir data: set SEABLOCKS_DATA or fetch it")
def test_least_squares_on_snapir_has_the_published_errors():
    diagram = load("snapir_least_squares")
    reports = [diagram.run(seed=seed).report for seed in range(20)]
    means = {name: np.mean([report[name] for report in reports]) for name in ("rmse", "mae", "r2", "vaf")}
    assert means["rmse"] == pytest.approx(0.257, abs=0.003)
    assert [means["mae"], means["r2"], means["vaf"] / 100] == pytest.approx([0.1855, 0.9301, 0.9302], abs=0.003)
