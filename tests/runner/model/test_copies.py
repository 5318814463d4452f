"""What `copies` mean: against closed forms, and against the same diagram with every copy written out."""

import numpy as np
import pytest
from scipy.signal import lsim

from seablocks.runner import Builder, DiagramError, load, load_result

TANK = """
inputs: [u]
outputs: {level: lag}
parameters: {tau: {default: 1, above: 0}}
blocks:
  lag: {type: TransferFunction, num: 1, den: [tau, 1]}
connections: [u -> lag]
"""
SERVO = """
inputs: [goal, runs]
outputs: {angle: motor.x, effort: pid, late: delay}
parameters: {kp: 2, x0: 0}
blocks:
  gate: {type: Enable, states: reset}
  pid: {type: PID, kp: kp, ki: 1, upper: 3, period: 0.05}
  motor: {type: ODE, inputs: [u], equations: {x': v, v': u - v - sin(x)}, initial: {x: x0}}
  delay: {type: Delay, by: 0.1}
connections: [runs -> gate, goal -> pid.setpoint, "motor.x -> pid.measurement, delay", pid -> motor]
"""
FILES = {"tank.yaml": TANK, "servo.yaml": SERVO}


def tanks(keys, source="{type: Step}", more=""):
    blocks = f"blocks:\n  u: {source}\n  tanks: {{type: tank.yaml, {keys}}}"
    return f"time: {{step: 0.01, stop: 1}}\n{blocks}\nconnections: [u -> tanks]\n{more}"


def filled(tau):
    return 1 - np.exp(-1 / np.asarray(tau, float))


def last(result, name="tanks.level"):
    return result[name].values[-1]


@pytest.mark.parametrize("solver", ["rk4", "euler", "auto"])
@pytest.mark.parametrize("count", [1, 3])
def test_copies_give_the_bits_of_the_diagram_written_out(write, tmp_path, solver, count):
    write("servo.yaml", SERVO)
    short, long = (Builder(step=0.01, stop=2, time={"solver": solver}, folder=tmp_path) for _ in range(2))
    for builder in (short, long):
        builder.add("goals", "Sine", frequency=0.3, amplitude=list(range(1, count + 1)))
        builder.add("runs", "Pulse", period=0.9, duty=0.8)
    short.add("servos", "servo.yaml", copies=count, kp="2 + index", x0="index / 7")
    short.connect("goals", "servos.goal")
    short.connect("runs", "servos.runs")
    for index in range(count):
        long.add(f"s{index}", "servo.yaml", kp=2 + index, x0=index / 7)
        long.connect(f"goals[{index}]", f"s{index}.goal")
        long.connect("runs", f"s{index}.runs")
    got, wanted = short.build().run(), long.build().run()
    for port in ("angle", "effort", "late"):
        columns = [wanted[f"s{index}.{port}"].values for index in range(count)]
        np.testing.assert_array_equal(got[f"servos.{port}"].values, np.stack(columns, axis=1), strict=True)


@pytest.mark.parametrize("count", [3, 40])
def test_an_input_is_dealt_out_or_shared(diagram_from, count):
    values = list(range(1, count + 1))
    source = f"{{type: Constant, value: {values}}}"
    dealt = diagram_from(tanks(f"copies: {count}", source), FILES).run()
    np.testing.assert_allclose(last(dealt), filled(1) * np.array(values), rtol=1e-6)
    shared = diagram_from(tanks(f"copies: {count}, shared: [u], tau: 1 + index", "{type: Constant, value: [1, 2, 3]}"))
    np.testing.assert_allclose(last(shared.run()), np.outer(filled(values), [1, 2, 3]), rtol=1e-6)
    rows = diagram_from(tanks(f"copies: {count}", f"{{type: Constant, value: {[[v, -v] for v in values]}}}")).run()
    np.testing.assert_allclose(last(rows), filled(1) * np.outer(values, [1, -1]), rtol=1e-6)


NESTED = """
time: {step: 0.1, stop: 0.2}
blocks:
  rows: {type: row.yaml, copies: ROWS, row: index}
"""
ROW = """
outputs: {out: cells}
parameters: {row: 0}
blocks:
  cells: {type: Constant, copies: 2, value: [row, index, 7]}
"""


@pytest.mark.parametrize("suffix", [".npz", ".csv", ".mat"])
@pytest.mark.parametrize("rows", [3, 20])
def test_copies_nest_and_their_results_are_saved(diagram_from, tmp_path, suffix, rows):
    result = diagram_from(NESTED.replace("ROWS", str(rows)), {"row.yaml": ROW}).run()
    wanted = [[[row, cell, 7] for cell in range(2)] for row in range(rows)]
    np.testing.assert_array_equal(last(result, "rows"), wanted)
    result.save(file := tmp_path / f"saved{suffix}")
    np.testing.assert_array_equal(last(load_result(file), "rows"), wanted)


NOISY = """
time: {step: 0.01, stop: 20}
parameters: {count: 3}
blocks:
  noise: {type: Noise, std: 1, copies: count}
"""


def test_each_copy_has_its_own_noise_however_many_there_are(diagram_from):
    diagram = diagram_from(NOISY)
    few, many = diagram.run()["noise"].values, diagram.run({"count": 30})["noise"].values
    np.testing.assert_array_equal(few, many[:, :3])
    assert abs(np.corrcoef(many.T) - np.eye(30)).max() < 5 / np.sqrt(len(many))


@pytest.mark.parametrize("count", [3, 20])
@pytest.mark.parametrize(
    ("overrides", "taus"),
    [
        ({"tanks.tau": 2}, [2, 2, 2]),
        ({"tanks.tau": "3 + index"}, [3, 4, 5]),
        ({"tanks[1].tau": 9}, [1, 9, 3]),
        ({"tanks[1].tau": 9, "tanks.tau": 4}, [4, 9, 4]),
        ({"tanks.lag.den": [5, 1], "tanks[2].lag.den[0]": 6}, [5, 5, 6]),
        ({"tanks.copies": 2}, [1, 2]),
    ],
)
def test_overrides_reach_all_copies_or_one(diagram_from, overrides, taus, count):
    result = diagram_from(tanks(f"copies: {count}, tau: 1 + index"), FILES).run(overrides)
    np.testing.assert_allclose(last(result)[:3], filled(taus), rtol=1e-6)


@pytest.mark.parametrize("count", [3, 20])
def test_a_study_varies_what_the_copies_are_made_from(diagram_from, count):
    more = "parameters: {base: 1}\nreport: {level: 'tanks.level[2]'}"
    diagram = diagram_from(tanks(f"copies: {count}, tau: base + index", more=more), FILES)
    bases = np.linspace(0.5, 3, 11)
    table = diagram.batch(vary={"base": bases.tolist()}, workers=1).table
    np.testing.assert_allclose(table["level"], filled(bases + 2), rtol=1e-6)


@pytest.mark.parametrize("count", [3, 20])
def test_the_linear_model_has_the_pole_of_each_copy(diagram_from, count):
    diagram = diagram_from(tanks(f"copies: {count}, tau: 1 + index", "{type: Constant, value: 0}"), FILES)
    model = diagram.linearize("u", "tanks.level")
    np.testing.assert_allclose(model.A, np.diag(-1 / np.arange(1, count + 1)))


BANK = """
inputs: [u]
outputs: {level: tanks.level}
parameters: {base: 1}
blocks: {tanks: {type: tank.yaml, copies: 8, tau: base + index}}
connections: [u -> tanks]
"""
WITH_BANK = """
time: {step: 0.01, stop: 1}
parameters: {base: 1}
connections: [u -> bank]
blocks:
  u: {type: Step}
  bank: {type: bank.yaml, base: base}
"""


def test_a_fit_reaches_through_copies(diagram_from):
    log = "time,y\n" + "".join(f"{t},{1 - np.exp(-t / 4.7)}\n" for t in np.arange(11) / 10)
    text = WITH_BANK + "  logged: {type: Replay, file: log.csv, columns: y}"
    diagram = diagram_from(text, FILES | {"bank.yaml": BANK, "log.csv": log})
    assert diagram.fit({"bank.level[3]": "logged"}, "base").parameters["base"] == pytest.approx(1.7, rel=1e-4)


def test_a_subsystem_that_holds_copies_is_exported_with_each_of_them(diagram_from, tmp_path):
    diagram = diagram_from(WITH_BANK, FILES | {"bank.yaml": BANK})
    header = diagram.export(tmp_path / "c", "bank")[0]
    assert "level[8]" in header.read_text()
    with pytest.raises(DiagramError, match="is several copies"):
        diagram.export(tmp_path / "other", "bank.tanks")


def test_a_discrete_copy_may_feed_the_next(diagram_from):
    text = """
    time: {step: 0.1, stop: 0.3}
    blocks:
      first: {type: Constant, value: 1}
      before: {type: Mux}
      stages: {type: PID, copies: 4, kp: 2, period: 0.1}
      zero: {type: Constant, value: 0}
    connections:
      - first -> before.in1
      - stages[:-1] -> before.in2
      - before -> stages.setpoint
      - zero -> stages.measurement
    """
    assert last(diagram_from(text).run(), "stages").tolist() == [2, 4, 8, 16]


def test_a_parameter_that_is_called_copies_stays_a_parameter(diagram_from):
    part = "outputs: {out: n}\nparameters: {copies: 1}\nblocks: {n: {type: Constant, value: copies}}"
    text = "time: {step: 1, stop: 1}\nblocks: {press: {type: press.yaml, copies: 4}}"
    assert last(diagram_from(text, {"press.yaml": part}).run(), "press").tolist() == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (tanks("copies: 0"), "case.yaml:4: tanks.copies must be a whole number from 1, not 0"),
        (tanks("copies: 2.5"), "not 2.5"),
        (tanks("copies: true"), "not true"),
        (tanks("copies: 1e9"), "1,000,000,000 copies are more than the limit of 10,000"),
        (tanks("copies: 3, shared: [v]"), "tanks has no input 'v' to share"),
        (tanks("copies: 30", "{type: Constant, value: [1, 2]}"), "has 2 entries, and needs one for each of the 30"),
        (tanks("copies: 30, tau: 20 - index"), "tau must be greater than 0, not 0"),
        (tanks("copies: 30, tua: 1"), "tanks has no parameter 'tua'"),
        (tanks("copies: 3", more="record: [tanks.lag]"), "only the outputs can be seen"),
        (tanks("copies: 3", more="record: ['tanks[1].level']"), "Write tanks.level[1]"),
        (tanks("copies: 30").replace("[u -> tanks]", "[]"), "the input tanks.u is not connected"),
    ],
)
def test_a_mistake_is_reported_once(refusal, text, words):
    message = refusal(text, FILES)
    assert words in message
    assert len(message.splitlines()) == 1


def test_an_override_of_one_copy_is_not_blamed_for_another_mistake(diagram_from):
    with pytest.raises(DiagramError, match="greater than 0") as caught:
        diagram_from(tanks("copies: 3"), FILES).run({"tanks.tau": -1, "tanks[2].tau": 1})
    assert len(caught.value.problems) == 1


def test_copies_are_listed_and_drawn_as_one_block(diagram_from):
    diagram = diagram_from(tanks("copies: 12"), FILES)
    part = diagram.outline().parts["tanks"]
    assert (part.copies, part.outputs["level"].shape, list(part.parts)) == (12, (12,), ["u", "lag"])
    assert "12 \N{MULTIPLICATION SIGN} tank.yaml" in diagram._repr_svg_()


def test_each_car_of_the_platoon_filters_the_speed_of_the_one_ahead():
    result = load("platoon").run(record=["lead_speed", "cars.speed"])
    time, ahead = result["lead_speed"].time, result["lead_speed"].values - 25
    headway, lag, gain = 1.2, 0.4, 0.4
    car = [1, gain], [headway * lag, headway, 1 + gain * headway, gain]
    for speed in result["cars.speed"].values.T[:4]:
        ahead = lsim(car, ahead, time)[1]
        np.testing.assert_allclose(speed - 25, ahead, atol=2e-3)
