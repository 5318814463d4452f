"""Exported C builds without a warning, and computes what the simulator does."""

import os
import re
import subprocess

import numpy as np
import pytest

from seablocks.blocks import PythonBlock
from seablocks.runner import Builder, DiagramError, UsageError, load
from seablocks.runner.ir.operations import ARITHMETIC
from seablocks.runner.locating import bundled
from seablocks.runner.running.export.part import Exported

PART = """
    inputs: [goal, speed]
    outputs: {force: limit, again: goal}
    parameters: {kp: 2, ki: kp / 4, most: 30}
    blocks:
      pid: {type: PID, kp: kp, ki: ki, period: 0.5}
      limit: {type: Saturation, lower: 0, upper: most}
    connections: [goal -> pid.setpoint, speed -> pid.measurement, pid -> limit]
"""
WHOLE = """
    time: {step: 0.25, stop: 2}
    blocks:
      one: {type: Constant, value: 1}
      cruise: {type: part.yaml}
    connections: ["one -> cruise.goal, cruise.speed"]
"""


@pytest.fixture
def called(run_c, write):
    def called(files, body):
        """The words that some statements print, with the state `s`, and `in`, `out` and `p`."""
        name = files[0].stem
        head = f'#include <math.h>\n#include <stdio.h>\n#include "{files[0]}"\nint main(void) {{\n'
        head += f"static {name}_state s; static {name}_inputs in; static {name}_outputs out;\n"
        head += f"{name}_parameters p = {name}_defaults; {name}_init(&s, &p);\n"
        return run_c(files[1], write("caller.c", f"{head}{body}\nreturn 0; }}\n"))[1].split()

    return called


@pytest.mark.parametrize("name", bundled())
def test_bundled_diagrams(name, tmp_path, difference_in_c):
    if name.startswith("snapir") and "SEABLOCKS_DATA" not in os.environ:
        pytest.skip("it replays the Snapir data, and SEABLOCKS_DATA is not set")
    assert difference_in_c(load(name).export(tmp_path, test_seconds=4)) <= 1e-9


@pytest.mark.parametrize("float32", [False, True])
def test_every_operation(float32, diagram_from, tmp_path, difference_in_c):
    code = f"""
        import numpy as np
        from seablocks.blocks import Discrete, Random, Stream, lookup
        from seablocks.runner.ir.operations import ARITHMETIC
        WEIGHTS = np.sin(np.arange(30.0 * 24)).reshape(30, 24)
        class All(Discrete):
            def output(self, u: Stream, random: Random):
                a, b, c = u.value
                plain = [each for each in ARITHMETIC.values() if isinstance(each.meaning, np.ufunc)]
                past = np.nan_to_num(u.window(8).ravel())
                return np.hstack([
                    *(1.0 * each.meaning(*[a, b][: each.arity]) for each in plain), np.where(a > b, c, -c),
                    lookup(WEIGHTS[:, :2], 9 * c), np.tanh(WEIGHTS @ past) @ WEIGHTS, WEIGHTS @ u.window(8).ravel(),
                    np.sin({1 if float32 else 1e9} * c), random.normal("n", 2), random.uniform("u"), 1e300 * (a > 99),
                ])
    """
    text = """
        python: [own.py]
        time: {step: 0.25, stop: 9}
        blocks:
          u: {type: Expression, value: "[t - 3.5, where(t == 5, nan, 2.125 - t / 2), sin(t)]"}
          held: {type: UnitDelay}
          all: {type: All}
        connections: [u -> held, held -> all]
    """
    files = diagram_from(text, {"own.py": code}).export(tmp_path, float32=float32, test_seconds=9)
    assert difference_in_c(files, flags=["-O1", "-Wconversion"] if float32 else []) <= (1e-5 if float32 else 0)
    functions = set(re.findall(r"(?:op_|f(?=abs))?(\w+?)f?\(", files[1].read_text()))
    signs = {"add", "sub", "mul", "div", "neg", "select", "lt", "le", "eq", "ne", "and", "or", "not"}
    assert float32 or set(ARITHMETIC) <= functions | signs


@pytest.mark.parametrize(
    ("name", "settings", "block"),
    [
        ("rov_survey", {"estimator": "INS"}, "estimate"),
        ("rov_mission", {}, "waves"),
        ("rov_mission", {}, "drive.allocator"),
    ],
)
def test_the_vectors_are_what_a_part_gives_in_its_place(name, settings, block):
    diagram = load(name, settings | {"time.stop": 3, "time.step": 0.01, "time.record_every": 0.01})
    exported, result = Exported.of(diagram, block, diagram.overrides({})), diagram.run(record=[block])
    vectors = exported.vectors(3)
    assert vectors.ticks == 301
    for member in exported.boundary.outputs:
        wanted = result[f"{block}.{member.name}"].held_at(np.arange(301) * 0.01)
        np.testing.assert_array_equal(vectors.values[member.cells], wanted.reshape(301, -1))


def test_the_exported_test_notices_a_wrong_number_and_the_example_runs(diagram_from, tmp_path, run_c):
    _, source, example, test = diagram_from(WHOLE, {"part.yaml": PART}).export(tmp_path, "cruise")
    assert run_c(source, example)[1].splitlines()[1] == "t = 0.25  force = 0  again = 1"
    source.write_text(source.read_text().replace("out->again = ", "out->again = 1e-8 + "))
    assert run_c(source, test) == (1, "cruise: FAILED. The largest difference in 9 ticks is 1e-08\n")


def test_inputs_from_one_source_stay_apart_and_parameters_can_be_tuned(diagram_from, tmp_path, called):
    files = diagram_from(WHOLE, {"part.yaml": PART}).export(tmp_path, "cruise")
    show = 'cruise_step(&s, &in, &out); printf("%g ", out.force);'
    change = 'printf("%d ", cruise_set_parameters(&s, &p));'
    body = f"in.goal = 5; in.speed = 2; {show} p.kp = 4; {change} {show} {show} p.most = -1; {change} {show} {show}"
    # The error is 3. The integral gains ki * 3 * 0.5 at each sample, and ki follows kp.
    assert called(files, body) == ["6", "0", "6", "12.75", "3", "12.75", "14.25"]


def test_a_logs_samples_are_marked_by_a_flag(diagram_from, tmp_path, called, difference_in_c):
    text = """
        time: {step: 1, stop: 7}
        blocks:
          log: {type: Replay, file: log.csv, columns: v}
          late: {type: UnitDelay}
        connections: [log -> late]
    """
    files = diagram_from(text, {"log.csv": "time,v\n0,1\n1,2\n4,3\n"}).export(tmp_path, "late")
    assert difference_in_c(files) == 0
    body = "for (int i = 0; i < 7; i++) { in.in = 10 + i; in.in_is_new = i % 3 == 0;"
    assert called(files, body + 'late_step(&s, &in, &out); printf("%g ", out.out); }') == [
        "0",
        "0",
        "0",
        "10",
        "10",
        "10",
        "13",
    ]


def test_float32_keeps_time_in_whole_ticks(diagram_from, tmp_path, called):
    text = """
        time: {step: 0.001, stop: 1}
        parameters: {size: 1}
        blocks:
          wave: {type: Sine, frequency: 0.25, amplitude: size}
          late: {type: Delay, by: 1}
        connections: [wave -> late]
        report: {late: late}
    """
    files = diagram_from(text).export(tmp_path, float32=True, parameters={"time.solver": "rk4"})
    body = "s.tick[0] = 4e9; for (int i = 0; i < 1502; i++) case_step(&s, &in, &out);"
    (found,) = called(files, body + 'printf("%.9g", (double)out.late);')
    assert float(found) == pytest.approx(np.sin(2 * np.pi * 0.25 * 0.501), abs=1e-6)


@pytest.mark.parametrize(
    ("block", "wanted"),
    [
        ("{type: Stop}", "1 at 3"),
        (r'{type: Assertion, message: "a \"b\" ??/ %s"}', '2 at 0 end: a "b" ??/ %s'),
        ("{type: ODE, inputs: [u], equations: {x': u * 1e308 * 1e308}}", "2 at 3 end: its state is no longer finite"),
    ],
)
def test_a_step_says_how_a_run_has_ended(block, wanted, diagram_from, tmp_path, called):
    text = f"time: {{step: 1, stop: 9, solver: rk4}}\nblocks:\n  go: {{type: Step, at: 3}}\n  end: {block}\n"
    files = diagram_from(text + "connections: [go -> end]").export(tmp_path)
    body = "int tick = 0, status; while (!(status = case_step(&s, &in, &out))) tick++;"
    body += 'printf("%d at %d %s", status, tick, case_failure(&s) ? case_failure(&s) : "");'
    assert " ".join(called(files, body)) == wanted


def test_awkward_names_and_text(tmp_path, write, difference_in_c, run_c):
    names = [
        "int",
        "NAN",
        "s",
        "a_b",
        "a__b",
        "_a_b",
        "é",
        "e",
        "深さ",
        "errno",
        "x" * 70,
        "x" * 71,
        "class",
        "M_PI",
        "tick",
    ]
    lines = [r'title: "*/ #error \\\n ??/ /* \u202e $name"', "time: {step: 1, stop: 2}", "parameters:"]
    lines += [f"  {name}: {index}.5" for index, name in enumerate(names) if name != "e"]
    lines += [
        "blocks:",
        *(f"  {name}: {{type: Sine, frequency: 0.1, amplitude: {index} * int}}" for index, name in enumerate(names)),
    ]
    lines += ["report:", *(f"  {name}: {name}" for name in names), '  "*/ 1 %d": s']
    files = load(write("math.yaml", "\n".join(lines))).export(tmp_path / "new" / "folder")
    assert difference_in_c(files, flags=["-std=gnu99", "-ffp-contract=off", f"-I{files[0].parent}"]) == 0
    assert run_c(*files[1:3], flags=[])[0] == 0
    assert "double a_b;" in files[0].read_text()


def test_the_code_is_grouped_by_block_and_has_no_global_state(tmp_path, run_c):
    header, source, *_ = load("rov_survey").export(tmp_path, "pilot", test_seconds=0)
    assert re.search(r"double position\[3\]; +/\* m; north, east, down", header.read_text())
    assert "/* pilot.steer: PID */" in source.read_text()
    subprocess.run(["cc", "-c", "-fno-stack-protector", source, "-o", tmp_path / "pilot.o"], check=True)
    symbols = re.findall(r"(\w) (\S+)$", subprocess.check_output(["nm", tmp_path / "pilot.o"], text=True), re.M)
    assert {kind.upper() for kind, _ in symbols} <= set("TRUS")  # code, constants and the C library
    assert not {"malloc", "calloc", "printf"} & {name for _, name in symbols}


def test_refusals(diagram_from, tmp_path, write):
    class Plain(PythonBlock):
        def output(self, u):
            return u

    builder = Builder("case", step=1, stop=1)
    builder.connect(builder.add("source", "Clock"), builder.add("plain", Plain))
    with pytest.raises(DiagramError, match="plain: it runs as plain Python"):
        builder.build().export(tmp_path)
    assert builder.build().export(tmp_path, "source")
    diagram = diagram_from(WHOLE, {"part.yaml": PART})
    for block, words in [("cruse", "cruise"), ("cruise.force", "is a signal"), ("cruise.goal", "is a signal")]:
        with pytest.raises(DiagramError, match=words):
            diagram.export(tmp_path, block)
    with pytest.raises(DiagramError, match="Export pilot"):
        load("rov_mission").export(tmp_path, "pilot.steer")
    own = write("cruise.c", "my own work")
    with pytest.raises(UsageError, match="would be lost"):
        diagram.export(tmp_path, "cruise")
    assert own.read_text() == "my own work"
    assert not (tmp_path / "cruise.h").exists()


def test_the_command_writes_the_same_files_each_time(command, tmp_path):
    texts = []
    for _ in range(2):
        done = command("export", "rov_survey", "--block", "drive.allocator", "-o", "out", "--test-seconds", 0.1)
        texts.append([(tmp_path / name).read_text() for name in done.stdout.split()])
    assert len(texts[0]) == 4
    assert texts[0] == texts[1]


def test_the_manuals_vehicle_steers(repository, tmp_path, write, run_c):
    (code,) = re.findall(r'title="vehicle.c"\n(.*?)```', (repository / "docs/export.md").read_text("utf-8"), re.S)
    survey = load("rov_survey", {"estimator": "INS", "controller": "ANN"})
    sources = [survey.export(tmp_path, block, test_seconds=0)[1] for block in ("estimate", "pilot", "drive.allocator")]
    main = """
        #include <stdio.h>
        int main(void) {
            estimate_inputs at_rest = {.accel = {0, 0, -9.81}};
            allocator_outputs thrust;
            int status = vehicle_start();
            for (int tick = 0; tick < 300; tick++) status |= vehicle_step(&at_rest, &thrust);
            printf("%g %g", thrust.command[0], thrust.command[4]);
            return status;
        }
    """
    status, printed = run_c(write("vehicle.c", code + main), *sources, flags=[])
    sideways, vertical = (abs(float(word)) for word in printed.split())
    assert status == 0
    assert vertical > 10 * sideways  # the route starts with a dive


@pytest.mark.parametrize(
    ("block", "wanted"),
    [
        ("{type: ODE, equations: {x': x^2}, initial: {x: 3}}", "bad: no step is short enough"),
        (
            "{type: ODE, equations: {x': v, v': -9}, initial: {x: 1},"
            " events: [{when: x < t / 9, set: {x: t / 9, v: 1 / 9 - (v - 1 / 9) / 2}}]}",
            "bad: its events pile up",
        ),
    ],
)
def test_a_failure_of_the_solver_names_its_block(block, wanted, diagram_from, tmp_path, run_c, write):
    good = "{type: ODE, equations: {a': -a, b': a}, initial: {a: 1}}"
    text = f"time: {{step: 1, stop: 9}}\nblocks:\n  before: {good}\n  bad: {block}\n  after: {good}"
    files = diagram_from(text).export(tmp_path)
    body = "case_init(&s, 0); for (int i = 0; i < 9 && !case_step(&s, &in, &out); i++) {} puts(case_failure(&s));"
    head = '#include <stdio.h>\n#include "case.h"\ncase_state s; case_inputs in; case_outputs out;\n'
    assert run_c(files[1], write("caller.c", f"{head}int main(void) {{ {body} }}\n"), flags=[])[1].startswith(wanted)


COPIED = """
    time: {step: 1, stop: 1}
    parameters: {k: 2, twice: 4, row: {from: row.csv}}
    blocks:
      u: {type: Constant, value: 1}
      g: {type: Gain, copies: 3, gain: twice}
      v: {type: Gain, copies: 3, gain: [k + index, 5]}
      y: {type: Expression, inputs: [g, v], value: "100 * sum(g) + 10 * v[2][0] + v[2][1] + sum(row)"}
    connections: [u -> g, u -> v, g -> y.g, v -> y.v]
    report: {y: y}
"""


@pytest.mark.parametrize(
    ("overrides", "wanted"),
    [
        ({"v.gain[1]": 7}, 1200 + 50 + 7),
        ({"g[0].gain": 7, "g.gain": 1}, 900 + 50 + 5),
        ({"g.gain": "2 * k"}, 1800 + 50 + 5),
        ({"twice": "2 * k"}, 1800 + 50 + 5),
    ],
)
def test_overrides_leave_copies_apart_and_follow_a_tuned_parameter(overrides, wanted, diagram_from, tmp_path, called):
    files = diagram_from(COPIED, {"row.csv": "0.25\n0.5"}).export(tmp_path, parameters=overrides)
    (found,) = called(files, 'p.k = 3; case_init(&s, &p); case_step(&s, &in, &out); printf("%g", out.y);')
    assert float(found) == wanted + 0.75


def test_float32_keeps_a_tuned_time_on_its_tick(diagram_from, tmp_path, called):
    text = """
        time: {step: 0.01, stop: 1, solver: rk4}
        parameters: {at: 1, wait: 1, gain: 2}
        blocks:
          step: {type: Step, at: at, after: gain}
          timer: {type: StateMachine, states: {before: {to: {later: after(wait)}}, later: {}}}
        report: {step: step, timer: timer}
    """
    files = diagram_from(text).export(tmp_path, float32=True)
    body = """for (int k = 1; k <= 200; k++) {
        int low = 0, waiting = 0;
        p.at = p.wait = k / 100.0;
        case_init(&s, &p);
        for (int i = 0; i < 210; i++) case_step(&s, &in, &out), low += !out.step, waiting += !out.timer;
        printf("%d %d ", low, waiting);
    }"""
    assert [*map(int, called(files, body))] == np.repeat(np.arange(1, 201), 2).tolist()
    assert "float gain;" in files[0].read_text()
