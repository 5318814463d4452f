import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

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


@pytest.mark.parametrize(
    ("edited", "old", "new"),
    [
        ("log.csv", "1,5", "1,6"),
        ("part.yaml", "Twice}", "Gain, gain: 3}"),
        ("case.yaml", "k: k,", "k: 2 * k,"),
        ("case.yaml", "std: 1", "std: 2"),
        ("offset.txt", "100", "101"),
        ("own/winch.py", "2 * u", "3 * u"),
        ("own/winch.py", ") + float", ") - float"),
        ("own/beside.py", "k * u", "k + u"),
    ],
)
def test_an_edit_that_changes_what_runs_makes_it_another_study(edited, old, new, with_python, tmp_path):
    with_python.batch(vary={"k": [0, 1]}, folder=tmp_path / "out", workers=1)
    (tmp_path / edited).write_text((tmp_path / edited).read_text().replace(old, new))
    with pytest.raises(UsageError, match="different study"):
        load(with_python.file).batch(vary={"k": [0, 1]}, folder=tmp_path / "out", workers=1)


def test_it_resumes_in_another_process_after_comments_and_a_move(with_python, command, write, tmp_path):
    write("study.yaml", "diagram: case.yaml\nvary: {k: [1, 2], noise.period: [0.1, 0.2]}")
    load(with_python.file).run({"k": 0})
    with_python.batch(vary={"k": [1, 2], "noise.period": [0.1, 0.2]}, folder=tmp_path / "out", workers=1)
    files = list(tmp_path.iterdir())
    (tmp_path / "moved").mkdir()
    for file in files:
        file.rename(tmp_path / "moved" / file.name)
    for name in ("case.yaml", "own/winch.py", "own/beside.py"):
        write(f"moved/{name}", "# A comment.\n" + (tmp_path / "moved" / name).read_text())
    done = command("batch", "moved/study.yaml", "-o", "moved/out")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_change_that_only_a_later_value_meets_makes_it_another_study(diagram_from, tmp_path):
    def study(high):
        own = f"""
            from seablocks.blocks import Block
            class Level(Block):
                k: float
                def output(self):
                    return {high} if self.k > 5 else 0.0
        """
        text = "python: [own.py]\ntime: {step: 1, stop: 1}\nblocks: {y: {type: Level, k: 0}}\nreport: {y: y}"
        return diagram_from(text, {"own.py": own}).batch(vary={"y.k": [1, 9]}, folder=tmp_path / "out")

    assert study(1.0).table["y"].tolist() == [0, 1]
    with pytest.raises(UsageError, match="other equations"):
        study(2.0)


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda file: file.write_bytes(b""), lambda file: os.truncate(file, 99)]
)
@pytest.mark.parametrize("pattern", ["parts/*", "trajectories/x/*", "cases.parquet", "table.parquet", "study.json"])
def test_what_a_folder_loses_is_redone(pattern, damage, decay, tmp_path):
    whole = decay.batch(**SETTINGS)
    decay.batch(**SETTINGS, folder=tmp_path / "out")
    damage(min((tmp_path / "out").glob(pattern)))
    decay.batch(**SETTINGS, folder=tmp_path / "out")
    opened = load_study(tmp_path / "out")
    assert opened.table.equals(whole.table) and pd.read_parquet(tmp_path / "out/table.parquet").equals(whole.table)
    np.testing.assert_array_equal(opened.stack("x")[1], whole.stack("x")[1])
    assert len(pd.read_parquet(tmp_path / "out/trajectories/x")) == 50 * 11


def test_a_lost_trajectory_is_named_and_the_table_still_opens(decay, tmp_path):
    table = decay.batch(**SETTINGS, folder=tmp_path / "out").table
    (tmp_path / "out/trajectories/x/000000000.parquet").unlink()
    assert load_study(tmp_path / "out").table.equals(table)
    with pytest.raises(UsageError, match=r"000000000\.parquet is missing"):
        load_study(tmp_path / "out").stack("x")


def test_a_folder_that_lost_its_description_still_refuses_another_study(decay, tmp_path):
    decay.batch(**SETTINGS, folder=tmp_path / "out")
    (tmp_path / "out/study.json").write_text("")
    with pytest.raises(UsageError, match="not this study"):
        decay.batch(**SETTINGS, seed=1, folder=tmp_path / "out")


def test_each_signal_has_a_folder_that_any_disk_takes(diagram_from, tmp_path):
    names = ["v", "V", "aux", "x" * 300]
    blocks = ", ".join(f"{name}: {{type: Constant, value: {value}}}" for value, name in enumerate(names))
    diagram_from(f"time: {{step: 1, stop: 1}}\nblocks: {{{blocks}}}").batch(record=names, folder=tmp_path / "out")
    assert {each.name for each in (tmp_path / "out/trajectories").iterdir()} == {"v", "V~2", "%61ux", "x" * 200}
    assert [load_study(tmp_path / "out").stack(name)[1][0, 0] for name in names] == [0, 1, 2, 3]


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
