import errno
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

from seablocks.runner import load, load_study
from seablocks.runner.errors import UsageError

SETTINGS = {"runs": 50, "vary": {"rate": {"uniform": [0, 2]}}, "record": True, "workers": 2}


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_folder_holds_what_memory_does(decay, tmp_path):
    vary = {"rate": {"uniform": [0, 2]}, "time.solver": ["euler", "rk4"], "start": [[1, 2], [3, 4]]}
    in_memory = decay.batch(3, vary, record=True)
    decay.batch(3, vary, record=True, folder=tmp_path / "out")
    opened = load_study(tmp_path / "out")
    assert opened.table.equals(in_memory.table) and opened.summary() == in_memory.summary()
    np.testing.assert_array_equal(opened.stack("x.out")[1], in_memory.stack("x")[1])
    np.testing.assert_array_equal(opened.trajectories(7)["x"].values, in_memory.trajectories(7)["x"].values)


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_killed_study_resumes_with_nothing_lost_or_repeated(
    stop, status, seablocks_command, command, write, tmp_path
):
    write("study.yaml", "diagram: depth_hold\nruns: 300\nvary: {depth: {uniform: [2, 9]}}\nrecord: [target]\n"
          "parameters: {time.stop: 2000, time.record_every: 500}")  # fmt: skip
    arguments, folder = ["batch", "study.yaml", "-o", "out", "--workers", "1"], tmp_path / "out"
    with subprocess.Popen(
        [*seablocks_command, *arguments], cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not list(folder.glob("parts/[0-9]*")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        assert process.wait(60) == status
    finished = {file: file.stat().st_mtime_ns for file in folder.glob("parts/[0-9]*")}
    assert 0 < len(load_study(folder).table) < 300
    assert command(*arguments).returncode == 0
    assert {file: file.stat().st_mtime_ns for file in finished} == finished
    diagram = load("depth_hold", {"time.stop": 2000, "time.record_every": 500})
    assert pd.read_parquet(folder / "table.parquet").equals(diagram.batch(300, {"depth": {"uniform": [2, 9]}}).table)
    assert sorted(pd.read_parquet(folder / "trajectories" / "target")["row"]) == np.repeat(range(300), 5).tolist()


@pytest.mark.parametrize("writes", [1, 2, 3, 4])
def test_a_full_disk_loses_nothing(writes, decay, tmp_path, monkeypatch):
    original, allowed = pyarrow.parquet.write_table, iter(range(writes))

    def write_until_full(table, path, **options):
        if next(allowed, None) is None:
            path.write_bytes(b"PAR1 half")
            raise OSError(errno.ENOSPC, "No space left on device")
        original(table, path, **options)

    with monkeypatch.context() as patch, pytest.raises(UsageError, match="No space left"):
        patch.setattr(pyarrow.parquet, "write_table", write_until_full)
        decay.batch(**SETTINGS, folder=tmp_path / "out")
    assert decay.batch(**SETTINGS | {"workers": 1}, folder=tmp_path / "out").table.equals(decay.batch(**SETTINGS).table)
    assert len(pd.read_parquet(tmp_path / "out" / "trajectories" / "x")) == 50 * 11


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"runs": 51}, {"record": False}, {"parameters": {"every": 0.2}}, {"sampling": "lhs"}]
)
def test_another_study_is_refused_and_the_folder_untouched(change, decay, tmp_path):
    decay.batch(**SETTINGS, folder=tmp_path / "out")
    before = snapshot(tmp_path / "out")
    with pytest.raises(UsageError, match="different study"):
        decay.batch(**SETTINGS | change, folder=tmp_path / "out")
    assert snapshot(tmp_path / "out") == before


@pytest.mark.parametrize("edited", ["log.csv", "part.yaml", "own/beside.py"])
def test_an_edited_file_makes_it_another_study(edited, with_python, tmp_path):
    with_python.batch(folder=tmp_path / "out", workers=1)
    (tmp_path / edited).write_text((tmp_path / edited).read_text() + "\n\n")
    with pytest.raises(UsageError, match="different study"):
        load(with_python.file).batch(folder=tmp_path / "out", workers=1)


def test_a_folder_of_other_files_is_refused(decay, tmp_path):
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match="other files"):
        decay.batch(folder=tmp_path)
    assert snapshot(tmp_path) == before


def test_two_cannot_run_in_one_folder(decay, tmp_path):
    def start_again(*_):
        decay.batch(folder=tmp_path / "out")

    with pytest.raises(UsageError, match="Another process"):
        decay.batch(folder=tmp_path / "out", progress=start_again)
