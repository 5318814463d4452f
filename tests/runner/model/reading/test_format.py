import numpy as np
import pytest

from seablocks.runner import load

VALUE = """\
time: {{step: 1, stop: 0}}
parameters: {parameters}
blocks:
  c:
    type: Constant
    value: {value}
report: {{c: c}}
"""


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        ("20 * deg", np.pi / 9),
        ("2 * k^2 + 1", 19),
        ("7 / 2", 3.5),
        ("$k", 3),
        ("[k, -k, 'atan2(1, 1)']", [3, -3, np.pi / 4]),
        ("2 * v", [2, 6]),
        ("v[1] + max(v) + min(1, 2)", 7),
        ("later", 4),
        ("0x10", 16),
        ("1 if k > 2 else 1 / 0", 1),
    ],
)
def test_expressions(value, wanted, diagram_from):
    text = VALUE.format(parameters="{later: k + 1, k: 3, v: [1, k]}", value=value)
    assert diagram_from(text).run().report["c"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"---\n# Profondeur à tenir\n\n{text}\n\n...\n".encode(),
        lambda text: text.replace("\n", "  \n").rstrip().encode(),
    ],
)
def test_a_file_as_people_save_it(save, tmp_path):
    (tmp_path / "é.yaml").write_bytes(save(VALUE.format(parameters="{côté: 2}", value="côté * 2")))
    assert load(tmp_path / "é.yaml").run().report["c"] == 4


def test_anchors_and_merge_keys(diagram_from):
    result = diagram_from("""
        time: {step: 1, stop: 0}
        blocks:
          a: &step {type: Step, after: 5, at: 0}
          b: {<<: *step, after: 6}
    """).run()
    assert (result["a"].values[0], result["b"].values[0]) == (5, 6)


SWAP = {
    "parts/double.yaml": "inputs: [u]\noutputs: {y: g}\nparameters: {k: 2}\n"
    "blocks: {g: {type: Gain, gain: k}}\nconnections: [u -> g]",
    "parts/logged.yaml": "inputs: [u]\noutputs: {y: log}\nblocks: {log: {type: Replay, file: log.csv, columns: v}}",
    "parts/log.csv": "t,v\n0,42\n",
    "outer.yaml": "inputs: [u]\noutputs: {y: inner}\nparameters: {kind: none}\n"
    "blocks: {inner: {type: $kind}}\nconnections: [u -> inner]",
}


def test_one_parameter_swaps_a_part_and_paths_follow_their_files(diagram_from):
    diagram = diagram_from(
        """
        time: {step: 1, stop: 0}
        parameters: {part: parts/double.yaml}
        blocks: {three: {type: Constant, value: 3}, outer: {type: outer.yaml, kind: $part}}
        connections: [three -> outer]
        report: {y: outer}
        """,
        SWAP,
    )
    settings = [
        {},
        {"part": "parts/logged.yaml"},
        {"part": "Integrator"},
        {"outer.inner.k": 5},
        {"outer.inner.g.gain": 7},
    ]
    assert [diagram.run(each).report["y"] for each in settings] == [6, 42, 0, 15, 21]
    assert diagram.run()["outer.inner.g.out"].values.tolist() == [6]


def test_a_width_is_found_through_a_loop_with_a_mux_and_a_matrix(diagram_from):
    result = diagram_from("""
        time: {step: 0.01, stop: 1}
        blocks:
          x: {type: Integrator}
          one: {type: Constant, value: 1}
          both: {type: Mux}
          slope: {type: Gain, gain: [[0, 1, 0], [0, 0, 1]]}
        connections: [x -> both.in1, one -> both.in2, both -> slope, slope -> x]
    """).run()
    assert result["x"].values[-1] == pytest.approx([0.5, 1])


def test_an_installed_package_adds_a_type(diagram_from, write, monkeypatch, tmp_path):
    from seablocks.blocks import registry

    write(
        "site/winches.py",
        "from seablocks.blocks import Block\nclass Winch(Block):\n  def output(self):\n    return 8\n",
    )
    write("site/winches-1.dist-info/METADATA", "Name: winches\nVersion: 1\n")
    write("site/winches-1.dist-info/entry_points.txt", "[seablocks.blocks]\nWinch = winches:Winch\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(registry, "_installed", registry._installed.__wrapped__)
    assert diagram_from("time: {step: 1, stop: 0}\nblocks: {w: {type: Winch}}").run()["w"].values.tolist() == [8]


def test_a_module_beside_an_own_block_is_read_afresh(diagram_from):
    own = "import helper\nfrom seablocks.blocks import Block\n"
    own += "class Own(Block):\n  def output(self):\n    return helper.VALUE\n"
    text = "python: [blocks.py]\ntime: {step: 1, stop: 0}\nblocks: {o: {type: Own}}"
    loaded = [diagram_from(text, {"blocks.py": own, "helper.py": f"VALUE = {value}"}) for value in (1, 22)]
    assert [each.run()["o"].values[0] for each in loaded] == [1, 22]
