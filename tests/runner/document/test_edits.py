import shutil
from collections import Counter
from random import Random

import numpy as np
import pytest
import yaml

from seablocks.runner import UsageError, bundled, load
from seablocks.runner.document.editing import Link
from seablocks.runner.locating import BUNDLED
from seablocks.runner.scope_layout import write_tuned

LOOP = """\
# A loop
time: {step: 0.1, stop: 2}
parameters: {k: 2, half: k / 2}  # gains

blocks:
  r: {type: Step}
  e:    # the error
    type: Sum
    signs: "+-"  # negative feedback
  g: {type: Gain, gain: half}
  x: {type: Integrator}

connections:
  - r -> e.in1
  - x ->  e.in2   # back
  - e -> g  # forward
  - g -> x
record: [x, g]
report: {last: x, push: g.out}
scope: {plots: [[g], [x, g]], sliders: {g.gain: [0, 5]}}
"""


@pytest.fixture
def loop(write, editor):
    return editor(write("loop.yaml", LOOP))


def changed(old, new):
    return [line for line in new.splitlines() if line not in old.splitlines()]


def test_a_new_name_is_followed_everywhere(loop):
    loop.at().rename("g", "gain")
    assert changed(LOOP, loop.text) == [
        "  gain: {type: Gain, gain: half}",
        "  - e -> gain  # forward",
        "  - gain -> x",
        "record: [x, gain]",
        "report: {last: x, push: gain.out}",
        "scope: {plots: [[gain], [x, gain]], sliders: {gain.gain: [0, 5]}}",
    ]
    for name, message in (("x", "taken"), ("a b", "cannot be a name")):
        with pytest.raises(UsageError, match=message):
            loop.at().rename("e", name)


def test_a_deleted_block_takes_its_wires_and_mentions_along(loop):
    loop.at().delete(["g"])
    assert changed(LOOP, loop.text) == ["record: [x]", "report: {last: x}", "scope: {plots: [[x]], sliders: {}}"]
    assert [(link.source, link.target) for link in loop.at().level.links] == [("r", "e"), ("x", "e")]
    assert [name for name, each in loop.at().level.elements.items() if each.mistakes] == ["x"]


def test_a_wire_branches_and_replaces_the_one_that_drove_its_input(loop):
    loop.at().connect(Link("e", "out", "x", "in"))
    assert changed(LOOP, loop.text) == ["  - e -> g, x  # forward"] and "g -> x" not in loop.text


def test_one_link_of_a_wire_that_joins_ports_by_name(write, editor):
    text = "blocks:\n  rov: {type: ROV, preset: rrc_rov_ii}\n  imu: {type: IMU}\nconnections:\n  - rov -> imu\n"
    edited = editor(write("d.yaml", text))
    first, *others = edited.at().level.links
    edited.at().delete(links=[first])
    assert others and [link[:4] for link in edited.at().level.links] == [link[:4] for link in others]


def test_pasted_blocks_bring_their_wires_comments_and_parameters(loop, editor, tmp_path):
    copied = loop.at().copy(["e", "g"], {})
    assert list(loop.at().paste(copied, (0, 0))) == ["e2", "g2"]
    assert changed(LOOP, loop.text) == [
        "  e2:    # the error",
        "  g2: {type: Gain, gain: half}",
        "  - e2 -> g2  # forward",
    ]
    other = editor(tmp_path / "new.yaml", is_new=True)
    other.at().paste(copied, (0, 0))
    assert "parameters: {k: 2, half: k / 2}" in other.text and "# negative feedback" in other.text


@pytest.mark.parametrize(("names", "name"), [("eg", "control"), ("gx", "g"), ("regx", "whole")])
def test_grouping_changes_no_number_and_is_undone(loop, names, name):
    before = loop.diagram().run({"k": 3})
    loop.group(list(names), name)
    assert [file.name for file in loop.file.parent.iterdir()] == ["loop.yaml"]
    loop.draft.undo()
    assert (loop.text, loop.draft.unsaved) == (LOOP, [])
    loop.draft.redo()
    loop.draft.save()
    after = load(loop.file).run({"k": 3})
    assert after.report == before.report and np.array_equal(after[f"{name}.g"].values, before["g"].values)
    assert ("# negative feedback" in loop.file.with_name(f"{name}.yaml").read_text()) == ("e" in names)


def test_names_inside_a_subsystem_are_followed_from_outside(loop):
    before = loop.diagram().run().report
    loop.group(["e", "g"], "control")
    loop.draft.save()
    for old, new in (("g", "gain"), ("r", "goal"), ("outputs.out", "push")):
        loop.at("control").rename(old, new)
    assert loop.diagram().run().report == before
    assert "control.gain.gain" in loop.text and "-> control.goal" in loop.text


def test_a_wire_that_joins_ports_by_name_outlasts_a_change_of_the_ports(write, editor):
    write("two.yaml", "outputs: {setpoint: a, feedforward: b}\nblocks: {a: {type: Step}, b: {type: Step, after: 7}}")
    write("one.yaml", "outputs: {y: c}\nblocks: {c: {type: Constant, value: 0.5}}")
    text = """
        time: {step: 1, stop: 1}
        blocks: {two: {type: two.yaml}, one: {type: one.yaml}, pid: {type: PID, kp: 2}}
        connections: [two -> pid, one -> pid.measurement]
        report: {pid: pid}
    """
    edited = editor(write("d.yaml", text))
    edited.at("two").rename("outputs.feedforward", "push")
    extra = edited.at("one").add("output")
    edited.at("one").connect(Link("c", "out", extra, ""))
    assert edited.diagram().run().report["pid"] == 2 * (1 - 0.5) + 7


def test_positions_are_stored_only_once_a_block_is_moved(loop):
    loop.at().add("Clock", at=(8, 8))
    assert "positions" not in loop.text
    unmoved = loop.text
    loop.at().move({"r": (16, 32), "clock": (80, 0)})
    loop.at().rename("r", "goal")
    assert loop.at().level.positions == {"goal": (16, 32), "clock": (80, 0)}
    loop.at().rename("goal", "r")
    loop.at().tidy()
    assert loop.text == unmoved


def test_tuned_values_are_written_so_that_other_uses_of_a_subsystem_stay(write, editor):
    write("part.yaml", "outputs: {y: c}\nparameters: {k: 1}\nblocks:\n  c: {type: Step, after: 2 * k}\n")
    text = """
        time: {step: 1, stop: 1}
        parameters: {v: [1, 2 * 3], w: 4}
        blocks: {a: {type: part.yaml}, b: {type: part.yaml, k: 5}, c: {type: Constant, value: v * w}}
        report: {a: a, b: b, c: c}
    """
    edited = editor(write("top.yaml", text))
    for tuned, expected in (
        ({"a.c.after": 7.5, "v[0]": 3, "w": 0.5}, (7.5, 10, [1.5, 3])),
        ({"a.c.after": 8, "b.c.at": 9, "c.value[1]": -1}, (8, 0, [1.5, -1])),
    ):
        with edited.draft.editing("tune") as open_file:
            write_tuned(open_file, edited.sketch().file_at, edited.diagram(), tuned)
        report = edited.diagram().run().report
        assert (report["a"], report["b"], report["c"].tolist()) == expected
    assert "parameters: {v: [3, 2 * 3], w: 0.5}" in edited.text and "c_after2" not in edited.text


def test_a_tuned_value_keeps_its_declaration_and_leaves_what_shared_its_anchor(write, editor):
    text = """
        time: {step: 1, stop: 1}
        parameters: {k: {default: &two 2, unit: m}}
        blocks:
          a: &source
            type: Step
            after: 5
          b: {<<: *source, before: 1}
          c: *source
          d: {type: Constant, value: [k, *two]}
        report: {a: a, b: b, c: c, d: d}
    """
    edited = editor(write("d.yaml", text))
    with edited.draft.editing("tune") as open_file:
        write_tuned(open_file, edited.sketch().file_at, edited.diagram(), {"k": 3, "a.after": 7})
    assert np.hstack([*edited.diagram().run().report.values()]).tolist() == [7, 5, 5, 3, 2]
    assert yaml.safe_load(edited.text)["parameters"] == {"k": {"default": 3, "unit": "m"}}


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    ignored = shutil.ignore_patterns("recipes", "studies", "__pycache__")
    return shutil.copytree(BUNDLED, tmp_path_factory.mktemp("bundled") / "diagrams", ignore=ignored).resolve()


def edit_at_random(edited, random):
    sketch = edited.sketch()
    inside = [name for name, each in sketch.level().elements.items() if each.role == "subsystem"]
    path = random.choice(["", "", *inside[:2]])
    edits = edited.at(path)
    level, fresh = edits.level, f"n{random.randrange(10**6)}"
    blocks = [name for name, each in level.elements.items() if each.role in ("block", "subsystem")]
    some = random.sample(blocks, min(len(blocks), 2))
    ends = [
        [(n, port) for n, each in level.elements.items() for port in getattr(each, side)]
        for side in ("outputs", "inputs")
    ]
    kind = random.choice(["add", "rename", "delete", "cut", "set", "wire", "move", "paste", "group"])
    kind = "add" if not (some and all(ends)) else "wire" if kind == "cut" and not level.links else kind
    {
        "add": lambda: edits.add(random.choice(["Gain", "Sum", "Clock"])),
        "rename": lambda: edits.rename(random.choice(list(level.elements)), fresh),
        "delete": lambda: edits.delete(some[:1]),
        "cut": lambda: edits.delete(links=[random.choice(level.links)]),
        "set": lambda: edits.set(("blocks", some[0], "period"), random.choice([0.5, "a[0], b", [1, 2]])),
        "wire": lambda: edits.connect(Link(*random.choice(ends[0]), *random.choice(ends[1]))),
        "move": lambda: edits.move({name: (random.randrange(500), 8) for name in some}),
        "paste": lambda: edits.paste(edits.copy(some, {}), (0, 0)),
        "group": lambda: edited.group(some, fresh, path),
    }[kind]()
    return kind


@pytest.mark.parametrize("name", bundled())
def test_a_bundled_diagram_keeps_its_bytes_through_saving_and_through_undone_edits(name, copies, editor):
    edited, random = editor(copies / bundled()[name].relative_to(BUNDLED)), Random(name)
    before = {file: file.read_bytes() for file in copies.rglob("*.yaml")}
    original = edited.text
    assert edited.draft.save() == []
    done = Counter()
    for _ in range(12):
        done[edit_at_random(edited, random)] += 1
        edited.draft.save()
    last = edited.text
    assert len(done) > 3 and last != original
    assert all(line in last for line in original.splitlines() if line.lstrip().startswith("#"))
    for _ in range(12):
        edited.draft.undo()
    edited.draft.save()
    assert {file: file.read_bytes() for file in before} == before
    for _ in range(12):
        edited.draft.redo()
    assert edited.text == last
