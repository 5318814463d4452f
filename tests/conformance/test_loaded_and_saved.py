"""A loaded diagram is one fixed thing, and a study folder holds the runs of one such thing."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from seablocks.runner import DiagramError, UsageError, load, load_study

REFUSED = (DiagramError, UsageError)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def diagram(text):
    return load(write("case.yaml", text))


def python(script, *words):
    return subprocess.run([sys.executable, write("go.py", script), *words], capture_output=True, text=True)


REPLAY = """
time: {step: 1, stop: 2}
parameters: {k: 1}
blocks:
  r: {type: Replay, file: a.csv, columns: v}
  other: {type: Replay, file: b.csv, columns: v}
  g: {type: Gain, gain: k}
connections: [r -> g]
report: {y: g}"""


def logs(**values):
    for name, value in values.items():
        write(f"{name}.csv", f"time,v\n0,{value}\n2,{value}\n")


def test_a_log_is_frozen_at_load():
    logs(a=1, b=1)
    case = diagram(REPLAY)
    logs(a=100)
    assert case.run({"k": 1}).report["y"] == 1


def test_a_file_named_in_an_override_is_read_as_it_is_now():
    logs(a=1, b=1)
    case = diagram(REPLAY)
    for value in (10, 20, 30):
        logs(c=value)
        assert case.run({"r.file": "c.csv"}).report["y"] == value


def test_a_folder_is_refused_after_two_logs_swap():
    logs(a=1, b=100)
    diagram(REPLAY).batch(runs=4, folder="out")
    logs(a=100, b=1)
    with pytest.raises(REFUSED):
        diagram(REPLAY).batch(runs=4, folder="out")


def test_a_folder_is_refused_after_a_class_in_the_script_changes():
    script = """
from seablocks.blocks import Block, Signal
from seablocks.runner import Builder
class Scale(Block):
    def output(self, u: Signal) -> Signal:
        return u * %d
builder = Builder("case", step=1, stop=2)
builder.connect(builder.add("u", "Step"), builder.add("y", Scale))
builder.report(y="y")
builder.build().batch(runs=4, folder="out")"""
    assert python(script % 1).returncode == 0
    assert python(script % 100).returncode != 0


OWN = """
python: [own.py]
time: {step: 1, stop: 2}
blocks: {u: {type: Step}, y: {type: Scale}}
connections: [u -> y]
report: {y: y}"""
SCALE = """
import {0}
from seablocks.blocks import {1}
class Scale({1}):
    def output(self, u):
        return u * {0}.K
"""


def test_a_folder_is_refused_after_a_helper_that_the_script_imported_changes():
    write("case.yaml", OWN), write("own.py", SCALE.format("helper", "Block")), write("helper.py", "K = 1\n")
    script = "import helper\nfrom seablocks.runner import load\nload('case.yaml').batch(runs=4, folder='out')"
    assert python(script).returncode == 0
    write("helper.py", "K = 100\n")
    assert python(script).returncode != 0


def test_a_block_file_imports_the_module_beside_it():
    write("v2/case.yaml", OWN), write("v2/own.py", SCALE.format("constants", "Block"))
    write("constants.py", "K = 1\n"), write("v2/constants.py", "K = 200\n")
    assert (
        python("from seablocks.runner import load\nprint(load('v2/case.yaml').run().report['y'])").stdout == "200.0\n"
    )


def test_quick_edits_of_a_helper_are_seen():
    write("own.py", SCALE.format("quick", "Block"))
    for value in (1, 2, 3):
        write("quick.py", f"K = {value}\n")
        assert diagram(OWN).run().report["y"] == value


def test_workers_run_the_code_that_was_loaded():
    write("own.py", SCALE.format("shipped", "PythonBlock")), write("shipped.py", "K = 2\n")
    case = diagram(OWN)
    write("shipped.py", "K = 100\n")
    assert case.batch(runs=2, workers=2).table["y"].tolist() == [2, 2]


def test_saving_a_result_keeps_the_diagrams_own_log():
    logs(a=1, b=1)
    before = Path("a.csv").read_text()
    with suppress(*REFUSED):
        diagram(REPLAY).run().save("a.csv")
    assert Path("a.csv").read_text() == before


def test_a_study_redoes_what_its_folder_lost():
    logs(a=1, b=1)
    diagram(REPLAY).batch(runs=8, record=["g"], folder="out")
    min(Path("out/trajectories").rglob("*.parquet")).unlink()
    diagram(REPLAY).batch(runs=8, record=["g"], folder="out")
    assert (load_study("out").stack("g")[1] == 1).all()


def test_signals_that_differ_in_case_get_folders_that_differ_on_any_disk():
    case = diagram("time: {step: 1, stop: 1}\nblocks: {v: {type: Constant, value: 1}, V: {type: Constant, value: 24}}")
    case.batch(runs=2, record=["v", "V"], folder="out")
    assert len({folder.name.casefold() for folder in Path("out/trajectories").iterdir()}) == 2
