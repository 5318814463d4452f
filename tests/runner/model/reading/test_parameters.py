"""Parameters that are mappings, come from files, or state their bounds."""

import numpy as np
import openpyxl
import pytest
import scipy.io

from seablocks.runner import Builder, DiagramError, UsageError, load

TIME = "time: {step: 1, stop: 1}\n"
MOTOR = "R: 2\nL: 0.5\ntau: L / R\ngear: {ratios: [3, 4]}\n"
PART = """
    title: Flywheel
    outputs: {y: y}
    parameters:
      inertia: {unit: kg m^2, above: 0, description: About the shaft.}
      share: {default: 0.5, minimum: 0, maximum: most}
      most: 1
    blocks:
      y: {type: Expression, value: share / inertia}
"""


def constant(value, parameters="{}"):
    return f"{TIME}parameters: {parameters}\nblocks:\n  y:\n    type: Constant\n    value: {value}\nreport: {{y: y}}"


def value_of(diagram, overrides=None):
    return np.asarray(diagram.run(overrides).report["y"]).tolist()


@pytest.mark.parametrize(
    "motor", ["{R: 2, L: 0.5, tau: motor.L / motor.R, gear: {ratios: [3, 4]}}", "{from: motor.yaml}"]
)
def test_entries_are_read_set_and_varied(diagram_from, motor):
    diagram = diagram_from(constant("motor.tau * motor.gear.ratios", f"{{motor: {motor}}}"), {"motor.yaml": MOTOR})
    assert value_of(diagram) == [0.75, 1]
    assert value_of(diagram, {"motor.R": 0.25, "motor.gear.ratios[1]": 5}) == [6, 10]
    assert value_of(diagram, {"motor.L": "4 * motor.R"}) == [12, 16]
    assert diagram.batch(vary={"motor.R": [0.5, 1]}, workers=1).table["y[0]"].tolist() == [3, 1.5]
    assert diagram.planner.plan({"motor.R": 3.0}) is diagram.planner.plan({"motor.R": 4.0})
    simulation = diagram.start()
    simulation.set("motor.L", 2)
    assert simulation["y"].tolist() == [3, 4] and simulation.parameters["motor.L"] == 2
    with pytest.raises(DiagramError, match=r"motor has no entry 'Rs'. Did you mean 'R'"):
        diagram.run({"motor.Rs": 1})


@pytest.mark.parametrize("m", ["{w: 2 * m.v, v: [1, 2]}", "{from: m.yaml}"])
def test_an_element_is_set_after_those_that_its_vector_is_computed_from(diagram_from, m):
    diagram = diagram_from(constant("z", f"{{z: 3 * m.w, m: {m}}}"), {"m.yaml": "{w: 2 * v, v: [1, 2]}"})
    assert value_of(diagram, {"m.w[0]": 4, "m.v[1]": 5}) == [12, 30]
    assert value_of(diagram, {"z[0]": 1, "m.w[0]": 4, "m.v[1]": 5}) == [1, 30]


def test_a_second_name_for_a_mapping_has_its_own_entries(diagram_from):
    diagram = diagram_from(constant("[m.tau, n.tau]", "{m: {R: 2, L: 6, tau: m.L / m.R}, n: m}"))
    assert value_of(diagram, {"n.R": 4, "m.L": 8}) == [4, 2]


def test_an_entry_is_tuned(diagram_from):
    diagram = diagram_from(constant("(m.tau - 0.1)^2", "{m: {from: motor.yaml}}"), {"motor.yaml": MOTOR})
    assert diagram.planner.plan({}).parameter("m.gear.ratios[1]", {}) == 4
    assert diagram.tune("y", {"m.R": [1, 9]}, workers=1).parameters["m.R"] == pytest.approx(5, abs=0.1)


def test_a_mapping_is_handed_on_whole_or_with_changes(diagram_from):
    part = "outputs: {y: y}\nparameters: {m: {tau: 9}}\nblocks: {y: {type: Expression, value: m.tau}}"
    text = f"""
        {TIME}
        parameters: {{motor: {{from: motor.yaml}}, start: {{x: 1, v: 2}}, k: 5}}
        blocks:
          a: {{type: part.yaml, m: motor}}
          b: {{type: part.yaml, m: motor, m.L: 2 * k}}
          start: {{type: ODE, equations: {{x': 0, v': 0}}, initial: start}}
        report: {{a: a, b: b, x: start.x, v: start.v}}
    """
    diagram = diagram_from(text, {"motor.yaml": MOTOR, "part.yaml": part})
    assert diagram.run().report == {"a": 0.25, "b": 5, "x": 1, "v": 2}
    changed = {"motor.R": 1, "a.m.L": 3, "start.x": 7, "start.initial.v": 8}
    assert diagram.run(changed).report == {"a": 3, "b": 10, "x": 7, "v": 8}


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ("{motor: {R: 2, L: 6, tau: motor.L / motor.R}}", "motor"),
        ("{motor: {R: 2, L: 6, tau: ratio}, ratio: motor.L / motor.R}", "motor"),
        ("{rig: {motor: {R: 2, L: 6, tau: rig.motor.L / rig.motor.R}}}", "rig.motor"),
        ("{rig: {from: rig.yaml}}", "rig.motor"),
    ],
)
def test_entries_follow_one_that_is_changed_for_a_single_use(diagram_from, parameters, name):
    files = {
        "part.yaml": "outputs: {y: y}\nparameters: {m: {tau: 9}}\nblocks: {y: {type: Expression, value: m.tau}}",
        "outer.yaml": "outputs: {y: p}\nparameters: {n: 0}\nblocks: {p: {type: part.yaml, m: n, m.L: 12}}",
        "rig.yaml": "motor: {R: 2, L: 6, tau: motor.L / motor.R}",
    }
    text = f"""
        {TIME}
        parameters: {parameters}
        blocks:
          many: {{type: part.yaml, copies: 8, m: {name}, m.R: {name}.R + index}}
          twice: {{type: outer.yaml, n: {name}, n.R: 3}}
          same: {{type: part.yaml, m: {name}}}
        report: {{many: many, twice: twice, same: same}}
    """
    diagram = diagram_from(text, files)
    for overrides, inductances in [({}, 6), ({f"{name}.L": 1, "many[2].m.L": 5}, np.array([1, 1, 5, 1, 1, 1, 1, 1]))]:
        report = diagram.run(overrides).report
        assert report["many"] == pytest.approx(inductances / (2 + np.arange(8)))
        assert (report["twice"], report["same"]) == (12 / 3, np.min(inductances) / 2)


def test_a_name_that_a_block_and_a_mapping_both_have_is_refused_unless_it_is_handed_on(diagram_from):
    assert value_of(diagram_from(constant("2 * y.value", "{y: {value: 1}}")), {"y.value": 4}) == 8
    with pytest.raises(DiagramError, match="Rename one"):
        diagram_from(constant("3", "{y: {value: 1}}")).run({"y.value": 4})


def test_a_files_name_is_not_taken_for_an_entry(diagram_from):
    text = TIME + "parameters: {log: log.csv}\nblocks: {y: {type: Replay, file: $log, columns: v}}\nreport: {y: y}"
    assert value_of(diagram_from(text, {"log.csv": "time,v\n0,3\n1,3\n"})) == 3


CURVE = [["PWM (us)", "Force (N)", "note"], [1100, -30.5, "a"], [1500, 0, "b"], [1900, 40.25, "c"]]
GRID = [[0, 10, 20.5], [1, 1.5, 2, 3], [2, 4, 5, 6]]
PAIRS = [["mass", 11.5, "kg"], ["volume", 0.25, "m3"]]
TABLES = [
    (CURVE, "", "t.force + t.pwm", [1069.5, 1500, 1940.25]),
    (CURVE, ", take: Force (N)", "t", [-30.5, 0, 40.25]),
    (CURVE, ", take: [force, 0]", "t[2]", [40.25, 1900]),
    *[
        ([[corner, *GRID[0]], *GRID[1:]], ", layout: grid", "t.rows @ t.values + t.columns", [9.5, 22, 35.5])
        for corner in (None, "speed/load")
    ],
    (PAIRS, ", layout: pairs", "t.mass / t.volume", 46),
    ([["name", "value", "unit"], *PAIRS], ", layout: pairs", "t.mass / t.volume", 46),
    ([["unit", "value", "name"], ["kg", 11.5, "mass"]], ", layout: pairs", "t.mass", 11.5),
    (GRID[1:], "", "t[1]", [2, 4, 5, 6]),
    ([[*row, None] for row in GRID[1:]], "", "t[1]", [2, 4, 5, 6]),
    ([[1.5], [2]], "", "t", [1.5, 2]),
    ([["a", "b"], [1, 2], [3, 4]], ", layout: matrix", "t[1]", [3, 4]),
]


@pytest.mark.parametrize("form", ["commas", "semicolons", "workbook"])
@pytest.mark.parametrize(("rows", "options", "value", "wanted"), TABLES)
def test_tables(diagram_from, tmp_path, form, rows, options, value, wanted):
    if form == "workbook":
        book, name = openpyxl.Workbook(), "t.xlsx, sheet: Data"
        book.active.append(["Read me"])
        sheet = book.create_sheet("Data")
        for row in rows:
            sheet.append(row)
        book.save(tmp_path / "t.xlsx")
    else:
        text, name = "".join(",".join("" if c is None else str(c) for c in row) + "\n" for row in rows), "t.csv"
        is_german = form == "semicolons" and len(rows[0]) > 1
        (tmp_path / name).write_text(text.replace(",", ";").replace(".", ",") if is_german else text)
    assert value_of(diagram_from(constant(value, f"{{t: {{from: {name}{options}}}}}"))) == wanted


def test_a_matlab_file_feeds_a_table_of_three_dimensions(diagram_from, tmp_path):
    axes = np.empty(3, dtype=object)
    axes[:] = [np.array([[0], [1]], dtype=np.uint8), np.array([0, 1, 2]), np.array([0, 1, 2, 3])]
    table = {"axes": axes, "values": np.arange(24).reshape(2, 3, 4), "gain": np.float32(0.5), "name": "aero", "z": 1j}
    scipy.io.savemat(tmp_path / "aero.mat", {"aero": table})
    text = f"""
        {TIME}
        parameters: {{aero: {{from: aero.mat, take: aero}}}}
        blocks:
          u: {{type: Constant, value: aero.gain}}
          y: {{type: LookupND, breakpoints: aero.axes, values: {{from: aero.mat, take: aero.values}}}}
        connections: ["u -> y.in1, y.in2, y.in3"]
        report: {{y: y}}
    """
    assert value_of(diagram_from(text)) == 0.5 * (12 + 4 + 1)


def test_the_files_are_part_of_the_loaded_diagram(diagram_from, write, tmp_path):
    files = {"motor.yaml": MOTOR, "t.csv": "a,b\n1,2\n3,4\n"}
    diagram = diagram_from(constant("k * m.R * t.b", "{k: 1, m: {from: motor.yaml}, t: {from: t.csv}}"), files)
    assert {"motor.yaml", "t.csv"} <= {file.name for file in diagram.files}
    diagram.batch(vary={"k": [1, 2]}, workers=1, folder=tmp_path / "study")
    write("motor.yaml", "R: 7"), write("t.csv", "a,b\n0,0\n0,0\n")
    assert value_of(diagram, {"k": "1 + 1"}) == [8, 16]
    with pytest.raises(UsageError, match="study"):
        load(diagram.file).batch(vary={"k": [1, 2]}, workers=1, folder=tmp_path / "study")


def test_a_built_diagram_finds_its_parameter_files_from_where_it_is_saved(write, tmp_path):
    write("data/motor.yaml", MOTOR), (tmp_path / "out").mkdir()
    builder = Builder(step=1, stop=1, folder=tmp_path, parameters={"motor": {"from": "data/motor.yaml"}})
    builder.report(y=builder.add("y", "Constant", value="motor.tau"))
    builder.save(tmp_path / "out/saved.yaml")
    assert value_of(builder.build()) == value_of(load(tmp_path / "out/saved.yaml")) == 0.25


@pytest.mark.parametrize(
    ("value", "parameters", "words"),
    [
        ("m.r", "{m: {R: 1}}", ["case.yaml:6", "m has no entry 'r'. Did you mean 'R'"]),
        ("m", "{m: {R: 1}}", ["a mapping is not a number", "R"]),
        ("m.R", "{m: 1}", ["m is not a mapping"]),
        ("m.R", "{m: m.R}", ["m is not a mapping"]),
        ("m.a", "{m: {a: m.b, b: m.a}}", ["in a circle"]),
        ("{from: none.csv}", "{}", ["case.yaml:6", "no file"]),
        ("{from: t.xls}", "{}", ["case.yaml:6", ".xlsx"]),
        ("{from: t.csv}", "{}", ["case.yaml:6", "Name one entry: a, b"]),
        ("{from: t.csv, tak: a}", "{}", ["Did you mean 'take'"]),
        ("{from: t.csv, take: c}", "{}", ["case.yaml:6", "t.csv has no entry 'c'"]),
        ("{from: t.csv, take: b}", "{}", ["t.csv", "3", "'oops'"]),
        ("{from: t.csv, layout: grid}", "{}", ["t.csv", "not a number"]),
        ("{from: bad.csv, layout: matrix}", "{}", ["bad.csv:1", "both numbers and text"]),
        ("{from: bad.mat}", "{}", ["not a readable .mat file"]),
        ("m.R", "{m: {from: bad.yaml}}", ["bad.yaml:2", "'k' is not defined"]),
        ("m.again", "{m: {from: bad.yaml}}", ["too long a chain"]),
        ("k", "{k: {default: 1, min: 0}}", ["Write 'minimum'"]),
        ("k", "{k: {value: 1, unit: m}}", ["Write 'default'"]),
    ],
)
def test_mistakes(refusal, value, parameters, words):
    files = {
        "t.csv": "a,b\n1,2\n3,oops\n",
        "bad.mat": "x",
        "bad.csv": "1,#REF!\n3,4\n5,6\n",
        "bad.yaml": "L: 1\nR: k\nagain: {from: bad.yaml, take: again}",
    }
    message = refusal(constant(value, parameters), files)
    assert all(word in message for word in words), message


def caller(arguments):
    return f"{TIME}parameters: {{j: 2}}\nblocks:\n  y:\n    type: part.yaml\n    {arguments}\nreport: {{y: y}}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("inertia: -j", "/case.yaml:6: y: inertia must be greater than 0 kg m^2, not -2."),
        ("inertia: [1, nan]", "/case.yaml:6: y: inertia must be greater than 0 kg m^2, not [1, nan]."),
        ("share: j\n    inertia: 1", "/case.yaml:6: y: share must be at most 1, not 2."),
        ("share: 1", "/case.yaml:4: y: part.yaml needs the parameter 'inertia'."),
    ],
)
def test_a_subsystem_refuses_a_value_at_its_callers_line(refusal, arguments, message):
    assert refusal(caller(arguments), {"part.yaml": PART}) == message


def test_bounds_hold_for_values_that_vary(diagram_from):
    diagram = diagram_from(caller("inertia: j"), {"part.yaml": PART})
    assert value_of(diagram, {"j": 4}) == 0.125
    for attempt in (lambda: diagram.run({"j": -1}), lambda: diagram.start().set("y.inertia", -1)):
        with pytest.raises(DiagramError, match="greater than 0"):
            attempt()
    table = diagram.batch(vary={"j": [1, 2, -1]}, workers=1).table
    assert (table["status"] == "ok").tolist() == [True, True, False]


@pytest.mark.parametrize(
    "block",
    [
        "Expression, value: k",
        "ODE, equations: {x': k}",
        "StateMachine, states: {a: {to: {a: k}}}",
        "Constant, value: k",
    ],
)
def test_a_bad_argument_is_the_only_thing_reported(refusal, block):
    part = f"parameters: {{k: 1}}\nblocks: {{y: {{type: {block}}}}}"
    (line,) = refusal(caller("k: 2 * jj").removesuffix("report: {y: y}"), {"part.yaml": part}).splitlines()
    assert line.startswith("/case.yaml:6") and "'jj' is not defined" in line


def test_the_blocks_command_describes_a_subsystem(command, write):
    write("part.yaml", PART)
    printed = command("blocks", "part.yaml").stdout
    for words in (
        "Flywheel",
        "Outputs: y",
        "(kg m^2, greater than 0; required)",
        "About the shaft.",
        "most (default 1)",
    ):
        assert words in printed


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("TransportDelay", "Use Delay"),
        ("Rate Transition", "Use ZeroOrderHold"),
        ("discrete_transfer_fcn", "Use TransferFunction with a `period`"),
        ("Unit Delay", "Did you mean 'UnitDelay'"),
    ],
)
def test_simulinks_names_lead_to_their_equivalents(refusal, name, words):
    assert words in refusal(f"{TIME}blocks: {{y: {{type: {name}}}}}")


def test_a_long_list_may_stand_for_a_formula(diagram_from):
    first = [number / 7 for number in range(700)]
    text = f"""
        time: {{step: 1, stop: 0, solver: euler}}
        parameters: {{k: 3}}
        blocks: {{rod: {{type: ODE, equations: {{x': -x}}, initial: {{x: {[*first, "2 * k"]}}}}}}}
        report: {{x: rod.x}}
    """
    assert diagram_from(text).run().report["x"].tolist() == [*first, 6]


def test_a_mistake_in_copies_is_not_blamed_on_their_wires(refusal):
    part = "inputs: [u]\noutputs: {y: g}\nblocks: {g: {type: Gain}}\nconnections: [u -> g]"
    text = "time: {step: 1, stop: 1}\nblocks: {c: {type: Clock}, s: {type: part.yaml, copies: 2}}\n"
    (line,) = refusal(text + "connections: [c -> s.u]", {"part.yaml": part}).splitlines()
    assert "needs the parameter 'gain'" in line


def test_a_value_from_a_file_has_the_limit_of_any_other(refusal, tmp_path):
    scipy.io.savemat(tmp_path / "big.mat", {"v": np.zeros(1_000_001)}, do_compression=True)
    text = "time: {step: 1, stop: 1}\nblocks:\n  c: {type: Constant, value: {from: big.mat, take: v}}"
    assert "case.yaml:3: c.value: a value may hold at most 1,000,000 numbers" in refusal(text)
    assert "there is no file" in refusal(text.replace("big", "long" * 100))
