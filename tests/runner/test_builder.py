import importlib
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seablocks.blocks import Block
from seablocks.runner import Builder, DiagramError, UsageError, bundled, load
from seablocks.runner.document.yaml_text import to_yaml
from seablocks.runner.document.yaml_tree import parse

TRICKY = ["1e3", "off", "045", "0o7", "0x1F", "null", "", "true", ".inf", "1_000", "a: b", "x[0], y", "<<", "-", "3."]
SCALARS = st.one_of(
    st.sampled_from(TRICKY),
    st.text(),
    st.floats(allow_nan=False),
    st.integers(-(10**17), 10**17),
    st.booleans(),
    st.none(),
)
KEYS = st.text(max_size=5) | st.sampled_from([each for each in TRICKY if each != "<<"])
TREES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3))


@settings(max_examples=40)
@given(st.dictionaries(KEYS, TREES, max_size=3))
def test_any_value_reads_back_the_same(tree):
    assert repr(parse(to_yaml(tree), Path("any.yaml"), [])) == repr(tree)


def test_numpy_values_and_nan_are_written_as_numbers():
    tree = parse(to_yaml({"a": np.eye(2), "b": np.float32(0.5), "c": (1e-7, math.nan)}), Path("any.yaml"), [])
    assert repr(tree) == repr({"a": [[1.0, 0.0], [0.0, 1.0]], "b": 0.5, "c": [1e-7, math.nan]})


def assert_same_results(a, b):
    assert list(a) == list(b) and a.report.keys() == b.report.keys()
    for name in a:
        np.testing.assert_array_equal(a[name].values, b[name].values)


def test_a_built_diagram_equals_its_file_and_saves(tmp_path):
    builder = Builder("Depth hold", step=0.01, stop=60, parameters={"depth": 5, "kp": 400})
    target = builder.add("target", "Step", at=1, after="depth")
    pid = builder.add("pid", "PID", kp="kp", ki="kp / 10", lower=-500, upper=500, period=0.1)
    force = builder.add("force", "Gain", gain=np.eye(6)[2])
    rov = builder.add("rov", "ROV", preset="rrc_rov_ii")
    for wire in ((target, pid.setpoint), (rov.position[1:][1], pid.measurement), (pid, force), (force, rov.force)):
        builder.connect(*wire)
    builder.record(target, rov.position)
    builder.report(final_depth=rov.position[-1])
    builder.save(tmp_path / "saved.yaml")
    expected = load("depth_hold").run({"kp": 300})
    assert_same_results(builder.build().run({"kp": 300}), expected)
    assert_same_results(load(tmp_path / "saved.yaml").run({"kp": 300}), expected)


@pytest.mark.parametrize("name", ["subsystem", "own_block", "cart_pole", "rov_survey"])
def test_a_mapping_saved_elsewhere_still_finds_its_files(name, tmp_path):
    file = bundled()[name]
    Builder.from_dict(parse(file.read_text(), file, []), file.parent).save(tmp_path / "moved.yaml")
    assert_same_results(*(load(each, {"time.stop": 2}).run() for each in (tmp_path / "moved.yaml", name)))


def test_paths_stay_relative_so_that_a_project_can_move(write, tmp_path):
    write("project/data/log.csv", "time,a.b\n0,7\n")
    (tmp_path / "project/models").mkdir()
    builder = Builder(step=1, stop=1, folder=tmp_path / "project", parameters={"log": "data/log.csv"})
    builder.add("named", "Replay", file="$log", columns="a.b")
    builder.add("whole", "Replay", file=tmp_path / "project/data/log.csv", columns="a.b")
    builder.report(named="named", whole="whole")
    builder.save(tmp_path / "project/models/replay.yaml")
    (tmp_path / "project").rename(tmp_path / "elsewhere")
    assert load(tmp_path / "elsewhere/models/replay.yaml").run().report == {"named": 7, "whole": 7}


def doubling(kind):
    builder = Builder(step=1, stop=1)
    builder.connect(builder.add("three", "Constant", value=3), builder.add("own", kind))
    builder.report(out="own")
    return builder


def test_a_class_is_a_type_and_is_saved_as_its_file(write, tmp_path, monkeypatch):
    write("doubler.py", "from seablocks.blocks import Block\nclass Twice(Block):\n def output(self, u): return 2 * u")
    monkeypatch.syspath_prepend(tmp_path)
    doubling(importlib.import_module("doubler").Twice).save(tmp_path / "saved.yaml")
    assert load(tmp_path / "saved.yaml").run().report == {"out": 6}


def test_a_class_with_no_file_runs_but_is_not_saved(tmp_path):
    class Twice(Block):
        def output(self, u):
            return 2 * u

    assert doubling(Twice).build().batch(2).table["out"].tolist() == [6, 6]
    with pytest.raises(UsageError, match="file of its own"):
        doubling(Twice).save(tmp_path / "saved.yaml")
    assert not list(tmp_path.iterdir())


def test_a_mistake_names_its_line_in_the_text():
    builder = doubling("Gian")
    with pytest.raises(DiagramError, match="Did you mean 'Gain'") as caught:
        builder.build()
    assert "Gian" in builder.text().splitlines()[caught.value.line - 1]


def test_what_a_file_cannot_hold_is_refused():
    builder = doubling("Abs")
    with pytest.raises(UsageError, match="already a block"):
        builder.add("own", "Abs")
    builder.add("odd", "Constant", value=print)
    with pytest.raises(UsageError, match="none of these"):
        builder.build()
