"""What a newcomer tries: each either works as it reads, or is refused with its cause."""

import math

import numpy as np
import pytest

from seablocks.runner import Builder, DiagramError, UsageError, load

TANK = """
time: {step: 0.01, stop: 1}
parameters: {q: 0}
blocks:
  inflow: {type: Constant, value: q}
  tank: {type: ODE, inputs: [u], equations: {h': u - h, g': -g}, initial: {h: 1, g: 2}}
connections: [inflow -> tank]
report: {h: tank.h, g: tank.g}
"""
OWN = "python: [own.py]\ntime: {step: 1, stop: 2}\nblocks: {c: {type: Clock}, b: {type: Own}}\nconnections: [c -> b]\n"
HEAD = "from seablocks.blocks import Block, PythonBlock\n"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda d: d.run(substeps=0), "substeps"),
        (lambda d: d.run(substeps=2, changes=[(0, "q", 1)]), "substeps"),
        (lambda d: d.run(d.trim()), "`overrides`"),
        (lambda d: d.run("q=1"), "`parameters` must be a mapping"),
        (lambda d: d.run(changes=(10, "q", 1)), "time, name, value"),
        (lambda d: d.run(changes=[("q", 10, 1)]), "time, name, value"),
        (lambda d: d.run(record=3), "`record`"),
        (lambda d: d.run(progress=True), "`progress`"),
        (lambda d: d.start().advance("10"), "number of seconds"),
        (lambda d: d.start().set("tank.initial_state", [9, 9]), "only at t = 0"),
        (lambda d: d.batch(vary=["q"]), "`vary`"),
        (lambda d: d.batch(cases=3), "the cases must be"),
        (lambda d: d.batch(workers="2"), "`workers`"),
        (lambda d: d.batch(runs=2.5), "whole number"),
        (lambda d: d.batch(vary={"q": [1, 2]}, parameters={"q": 3}), "both set and varied"),
        (lambda d: d.batch(vary={"tank.initial.h": [1]}, parameters={"tank.initial_state": [1, 1]}), "no effect"),
        (lambda d: d.run({"tank.initial.h[0]": 1}), "whole entry"),
        (lambda d: d.trim(hold=["tank.h"]), "`hold`"),
        (lambda d: d.tune("h", ["q"]), "`over`"),
        (lambda d: d.tune(print, {"q": (0, 1)}), "`minimize`"),
        (lambda d: d.linearize(loop=["inflow"]), "`loop`"),
        (lambda d: d.linearize(loop="inflow"), "in no feedback loop"),
        (lambda d: load(d), "`name`"),
    ],
)
def test_a_wrong_argument_is_named(diagram_from, call, words):
    with pytest.raises((UsageError, DiagramError), match=words):
        call(diagram_from(TANK))


def test_arguments_that_read_well_are_taken(diagram_from):
    diagram = diagram_from(TANK)
    assert (len(diagram.run(record=True)), len(diagram.run(record=False))) == (3, 0)
    assert len(diagram.batch(runs=1e1).table) == 10
    assert np.asarray(diagram.run()["tank.h"]) == pytest.approx(np.exp(-np.arange(101) / 100))
    builder = Builder(step=0.01, stop=30)
    builder.connect(builder.add("u", type="Step"), builder.add("y", "ZeroPoleGain", poles=np.roots([1, 2, 2])))
    assert builder.build().run()["y"].values[-1] == pytest.approx(0.5)


def test_one_entry_of_a_mapping_is_set_or_varied(diagram_from):
    diagram = diagram_from(TANK)
    assert diagram.run({"tank.initial.h": 9}).report == pytest.approx({"h": 9 / math.e, "g": 2 / math.e})
    table = diagram.batch(vary={"tank.initial.g": [1, 3]}).table
    assert table["g"].tolist() == pytest.approx([1 / math.e, 3 / math.e])
    assert diagram.run({"tank.initial.h": [1, 2]}).report["h"] == pytest.approx([1 / math.e, 2 / math.e])
    with pytest.raises(DiagramError, match="'k' under initial is not a state"):
        diagram.run({"tank.initial.k": 9})


def test_tuning_never_ends_worse_than_it_began(diagram_from):
    found = diagram_from(TANK).tune("h", {"q": (0, 1)}, generations=2)
    assert (found.parameters, found.value) == ({"q": 0}, pytest.approx(1 / math.e))


def test_a_trim_is_a_start_for_each_command_and_replaces_no_diagram(write, command, tmp_path):
    write("tank.yaml", TANK), write("other.yaml", TANK), write("study.yaml", "diagram: tank.yaml\nruns: 2")
    trim = ["trim", "tank.yaml", "--hold", "tank.h=4", "--free", "q", "-o"]
    assert "other than an earlier answer" in command(*trim, "other.yaml").stderr
    assert (tmp_path / "other.yaml").read_text() == TANK.lstrip()
    assert [command(*trim, "steady.yaml").returncode for _ in range(2)] == [0, 0]
    assert "h = 4," in command("batch", "study.yaml", "--from", "steady.yaml").stdout
    assert "no effect" in command("run", "tank.yaml", "--from", "steady.yaml", "--set", "tank.initial.h=9").stderr
    assert "seablocks batch" in command("run", "study.yaml").stderr


def test_a_run_points_out_an_input_that_a_constant_stands_in_for(write, command):
    blocks = "blocks: {c: {type: Clock}, y: {type: Expression, inputs: [err], value: 2 * e}}"
    write("d.yaml", f"time: {{step: 1, stop: 1}}\n{blocks}\nconnections: [c -> y]")
    assert "d.yaml:2: y: no formula uses its input err" in command("run", "d.yaml").stderr


def test_a_summary_counts_the_runs_that_gave_no_number(diagram_from):
    text = "time: {step: 1, stop: 1}\nparameters: {k: 1}\nblocks: {y: {type: Expression, value: sqrt(k + 0 * t)}}"
    study = diagram_from(text + "\nreport: {y: y}").batch(vary={"k": [1, -1, -2]})
    assert "leave out 2 ok runs in which y is NaN" in study.summary()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parameters: {k: 0,5}\nblocks: {c: {type: Constant, value: k}}", "write decimals with a point"),
        ("parameters: {t: 3}\nblocks: {c: {type: Expression, value: t}}", "rename the parameter"),
        ('blocks: {c: {type: Replay, file: "C:\\Users\\log.csv", columns: x}}', "backslash"),
        ("blocks: {d: {type: DVL, tilt: 22.5}}", "radians"),
    ],
)
def test_a_slip_in_a_diagram_is_named(refusal, text, words):
    assert words in refusal("time: {step: 1, stop: 1}\n" + text)


def test_a_path_from_windows_and_a_typeset_minus_are_read(diagram_from):
    blocks = "blocks: {a: {type: Replay, file: '.\\logs\\a.csv', columns: x}, b: {type: Constant, value: \u22121.5}}"
    result = diagram_from("time: {step: 1, stop: 0}\n" + blocks, {"logs/a.csv": "t,x\n0,7"}).run()
    assert (result["a"].values, result["b"].values) == (7, -1.5)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("class Own(Block):\n k = 2.0", "gain: float"),
        ("class Own(Block):\n def outputs(self, u): return u", "no equations"),
        ("class Own(PythonBlock):\n n: int = 0\n def output(self, u): self.n += 1", "in the state `x`"),
        ("class Own(Block):\n def output(self, x): return x\n def derivative(self, x, u): return x[1]", "state x is a"),
    ],
)
def test_a_slip_in_an_own_block_is_named(refusal, code, words):
    assert words in refusal(OWN, {"own.py": HEAD + code})


def test_one_run_leaves_nothing_in_a_python_block_for_the_next(diagram_from):
    code = "class Own(PythonBlock):\n seen: list = []\n def output(self, u): self.seen.append(u); return len(self.seen)"
    diagram = diagram_from(OWN, {"own.py": HEAD + code})
    assert [diagram.run()["b"].values[-1] for _ in range(2)] == [3, 3]


def test_what_a_python_block_takes_from_its_surroundings_reaches_a_study(diagram_from):
    code = "class Own(PythonBlock):\n k: float = 0\n def connect(self, around): return self.replace(k=5 * around.step)"
    diagram = diagram_from(OWN + "report: {y: b}", {"own.py": HEAD + code + "\n def output(self, u): return self.k"})
    assert (diagram.run().report["y"], *diagram.batch(workers=1).table["y"]) == (5, 5)


def test_each_set_is_checked_whatever_was_set_before(diagram_from):
    text = "time: {step: 1, stop: 9}\nparameters: {low: 0, high: 1, u: 5}\nconnections: [c -> s]\n"
    simulation = diagram_from(
        text + "blocks: {c: {type: Constant, value: u}, s: {type: Saturation, lower: low, upper: high}}"
    ).start()
    for name, value, expected in (("high", 3, 3), ("low", 2, 3), ("u", 0, 2), ("u", [0, 0], None), ("high", 1, None)):
        if expected is None:
            with pytest.raises(DiagramError):
                simulation.set(name, value)
        else:
            simulation.set(name, value)
        assert simulation["s"] == (expected or 2)
