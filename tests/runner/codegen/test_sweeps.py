"""Copies in a loop, against the same copies compiled one by one."""

import numpy as np
import pytest

from seablocks.runner import DiagramError, load
from seablocks.runner.codegen.program import Request
from seablocks.runner.model.reading import flatten

SERVO = """
inputs: [goal, runs]
outputs: {angle: motor.x, effort: pid, late: delay, mean: average, seen: sensor}
parameters: {kp: 2, x0: 0}
blocks:
  gate: {type: Enable, states: reset}
  noise: {type: GaussMarkov, std: 0.01, time_constant: 1, period: 0.05}
  sensor: {type: Sum}
  pid: {type: PID, kp: kp, ki: 1, upper: 3, period: 0.05}
  motor: {type: ODE, inputs: [u], equations: {x': v, v': u - v - sin(x)}, initial: {x: x0}}
  delay: {type: Delay, by: 0.1}
  average: {type: MovingAverage, length: 5, period: 0.02}
connections:
  - runs -> gate
  - goal -> pid.setpoint
  - motor.x -> sensor.in1, delay, average
  - noise -> sensor.in2
  - sensor -> pid.measurement
  - pid -> motor
"""
BALL = """
outputs: {height: ball.h}
parameters: {start: 1}
blocks:
  ball:
    type: ODE
    equations: {h': v, v': -9.81}
    initial: {h: start}
    events: [{when: h < 0, set: {v: -0.8 * v, h: 0}}]
"""
FILES = {"servo.yaml": SERVO, "ball.yaml": BALL}
SERVOS = "servos: {type: servo.yaml, copies: 9, kp: gain + index / 4, x0: index / 7}"
RUNS = "runs: {type: Pulse, period: 0.9, duty: 0.8}"
DIAGRAMS = {
    "one signal for all": ([SERVOS, RUNS, "goal: {type: Sine, frequency: 1}"], ["runs, goal -> servos"]),
    "a constant for each": (
        [SERVOS, RUNS, f"goal: {{type: Constant, value: {list(range(9))}}}"],
        ["runs, goal -> servos"],
    ),
    "a sampled law over them all": (
        [
            *(SERVOS, RUNS, "hold: {type: UnitDelay, period: 0.1}"),
            "goal: {type: Expression, inputs: [x], value: 1 + sum(x) / 9 - x}",
        ],
        ["runs, goal -> servos", "servos.angle -> hold", "hold -> goal.x"],
    ),
    "copies that feed copies": (
        [
            *(SERVOS, RUNS, "goal: {type: Noise, copies: 9, std: 1 + index, period: 0.2}"),
            "total: {type: Expression, inputs: [x], value: x - sum(x)}",
            "scaled: {type: Gain, copies: 9, gain: 1 + index}",
        ],
        ["runs, goal -> servos", "servos.effort -> total.x", "total -> scaled"],
    ),
    "values from a list": (
        [
            "lags: {type: Integrator, copies: 8, initial: '[[3, 1], [4, 1], [5, 9], [2, 6]][floor(index / 2)]'}",
            "rates: {type: Constant, copies: 8, value: '[2, 7, 1, 8, 2, 8, 1, 8][index]'}",
        ],
        ["rates -> lags"],
    ),
    "tables, matrices and delays that differ": (
        [
            "waves: {type: Sine, copies: 11, frequency: 1 + index / 3}",
            "lookup: {type: Lookup, copies: 11, breakpoints: [-1, 0, 0.2, 1], values: [3, 1, 4, 1]}",
            f"spread: {{type: Gain, copies: 11, gain: {np.arange(1.0, 31).tolist()}}}",
            f"mix: {{type: Gain, copies: 11, gain: {np.cos(np.arange(900)).reshape(30, 30).tolist()}}}",
            "late: {type: Delay, copies: 11, by: 0.25}",
        ],
        ["waves -> lookup", "lookup -> spread", "spread -> mix", "mix -> late"],
    ),
    "events": (["balls: {type: ball.yaml, copies: 9, start: gain / 4 + index / 8}"], []),
    "sampled copies beside a continuous state": (
        [
            *("wave: {type: Sine, frequency: 1}", "area: {type: Integrator}", "mean: {type: Integrator}"),
            "samples: {type: UnitDelay, copies: 8, initial: index, period: 0.1}",
        ],
        ["wave -> area", "area -> samples", "samples -> mean"],
    ),
    "a stop in one copy": (
        [
            "ramps: {type: Ramp, copies: 8, slope: gain + index}",
            "over: {type: Compare, copies: 8, operator: '>', to: 5}",
            "stops: {type: Stop, copies: 8}",
        ],
        ["ramps -> over", "over -> stops"],
    ),
}


def text_of(blocks, wires, solver="auto", more=""):
    lines = [f"time: {{step: 0.01, stop: 2, solver: {solver}}}", "parameters: {gain: 2}", "blocks:"]
    pairs = [wire.split(" -> ") for wire in wires]
    joined = [
        f"{source} -> {target}{f'.{source}' * (',' in sources)}"
        for sources, target in pairs
        for source in sources.split(", ")
    ]
    return "\n".join([*lines, *(f"  {each}" for each in blocks), f"connections: {joined}", more])


def is_looped(diagram):
    return diagram.model.overrides.index is not None


@pytest.fixture
def both_ways(diagram_from, monkeypatch):
    """What some job gives with the copies in a loop, and without."""

    def both_ways(text, job):
        looped = diagram_from(text, FILES)
        assert is_looped(looped)
        found = job(looped)
        with monkeypatch.context() as patch:
            patch.setattr(flatten, "FEWEST_LOOPED", 100)
            unrolled = load(looped.file)
            assert not is_looped(unrolled)
            return found, job(unrolled)

    return both_ways


@pytest.mark.parametrize("name", DIAGRAMS)
@pytest.mark.parametrize(("solver", "margin"), [("rk4", 0), ("auto", 1e-4)])
def test_a_loop_gives_what_the_copies_give_one_by_one(both_ways, name, solver, margin):
    got, wanted = both_ways(text_of(*DIAGRAMS[name], solver), lambda diagram: diagram.run())
    assert list(got) == list(wanted)
    for signal in wanted:
        np.testing.assert_array_equal(got[signal].time, wanted[signal].time)
        np.testing.assert_allclose(got[signal].values, wanted[signal].values, rtol=0, atol=margin, strict=True)


@pytest.mark.parametrize(("name", "signal"), [("events", "balls.height"), ("a stop in one copy", "ramps")])
def test_each_run_of_a_study_is_as_it_is_alone(diagram_from, name, signal):
    diagram = diagram_from(text_of(*DIAGRAMS[name], more=f"report: {{last: '{signal}[5]'}}"), FILES)
    gains = [1.0, 2.0, 3.5, 5.0, 7.0, 1.5, 2.5, 4.0, 6.0]
    table = diagram.batch(vary={"gain": gains}, workers=1).table
    assert list(table["last"]) == [diagram.run({"gain": gain}).report["last"] for gain in gains]


def test_stiff_copies_have_a_solver_each(diagram_from):
    blocks = ["lags: {type: ODE, copies: 8, equations: {x': 10^index * (cos(t) - x) - sin(t)}, initial: {x: 1}}"]
    diagram = diagram_from(text_of(blocks, []))
    result = diagram.run()
    assert is_looped(diagram)
    np.testing.assert_allclose(result["lags.x"].values[-1], np.full(8, np.cos(2)), rtol=1e-5)


@pytest.mark.parametrize("solver", ["rk4", "auto"])
def test_a_failure_names_its_copy(diagram_from, solver):
    blocks = ["runaway: {type: ODE, copies: 8, equations: {x': x^2}, initial: {x: 0.1 + (index == 6)}}"]
    diagram = diagram_from(text_of(blocks, [], solver))
    assert is_looped(diagram)
    with pytest.raises(DiagramError, match=r"runaway\[6\]: "):
        diagram.run()


def test_a_lane_to_spare_fails_no_run(diagram_from):
    """It starts as the last copy does, but takes only unchecked steps, at which this lag blows up."""
    diagram = diagram_from(text_of(["lags: {type: ODE, copies: 9, equations: {x': 1e6 * (index - x)}}"], []))
    assert is_looped(diagram)
    np.testing.assert_allclose(diagram.run()["lags.x"].values[-1], np.arange(9), rtol=1e-6)


def test_copies_in_lanes_have_the_bits_of_copies_in_a_study(diagram_from):
    """There the runs take the lanes, and the copies go one by one. A slider that recompiles changes nothing either."""
    friction = "{x': v, v': (1 + index / 4) * sin(gain * t) - 1.5 * sign(v)}"
    blocks = [f"crates: {{type: ODE, copies: 9, equations: {friction}}}"]
    diagram = diagram_from(text_of(blocks, [], more="report: {x: crates.x}"))
    rows = diagram.batch(vary={"gain": list(range(2, 10))}, workers=1).table[[f"x[{k}]" for k in range(9)]].to_numpy()
    simulation = diagram.start()
    simulation.advance(1)
    simulation.set("gain", 2)
    simulation.advance(1)
    assert is_looped(diagram)
    assert rows[0].tolist() == diagram.run({"gain": 2}).report["x"].tolist()
    np.testing.assert_allclose(simulation["crates.x"], rows[0], rtol=0, atol=1e-7)
    assert abs(rows[0, 0]) < 1e-5 < 0.1 < rows[0, -1]


def test_a_stepped_run_goes_into_and_out_of_the_loop(both_ways):
    def job(diagram):
        simulation = diagram.start()
        for name, value in [("gain", 3), ("servos.kp", 1), ("servos[2].kp", 5)]:
            simulation.advance(0.2)
            simulation.set(name, value)
        state = simulation.state
        simulation.advance(0.1)
        return [*simulation["servos.angle"], *simulation["servos.mean"], *state["servos[7].motor"]]

    got, wanted = both_ways(text_of(*DIAGRAMS["one signal for all"], "rk4"), job)
    assert got == wanted


@pytest.mark.parametrize("solver", ["rk4", "auto"])
@pytest.mark.parametrize("is_leaving_the_loop", [False, True])
def test_each_copy_remembers_its_events_through_a_recompile(diagram_from, solver, is_leaving_the_loop):
    """The change itself turns some conditions true. Others hold already, and must not fire again."""
    counter = "type: ODE, copies: 9, equations: {n': 0}, events: [{when: %s, set: {n: n + 1}}]"
    blocks = [f"a: {{{counter % 'gain > index + 0.5'}}}", f"b: {{{counter % 'gain < index - 0.5'}}}"]
    diagram = diagram_from(text_of(blocks, [], solver))
    simulation = diagram.start()
    simulation.advance(0.1)
    simulation.set("gain", 5)
    if is_leaving_the_loop:
        simulation.set("a[3].initial", {"n": 0})
    simulation.advance(0.1)
    assert is_looped(diagram)
    assert simulation["a.n"].tolist() == [0, 0, 1, 1, 1, 0, 0, 0, 0]
    assert not simulation["b.n"].any()


def test_no_copy_takes_on_the_tolerance_of_another_on_leaving_the_loop(diagram_from):
    """The solver remembers how large each state has been, and one solver lists them in another order than many."""
    blocks = [
        "large: {type: ODE, copies: 8, equations: {x': v, v': -x}, initial: {x: 1e12}}",
        "small: {type: ODE, copies: 8, equations: {x': 90 * v, v': -90 * x * (index == 0)}, initial: {x: 1}}",
    ]
    diagram = diagram_from(text_of(blocks, []))
    simulation = diagram.start()
    simulation.advance(0.1)
    simulation.set("small[3].initial", {"x": 1})
    simulation.advance(0.9)
    assert is_looped(diagram)
    np.testing.assert_allclose(simulation["small.x"][0], np.cos(90), atol=1e-3)


def test_a_study_checks_the_parameters_of_every_copy(diagram_from):
    blocks = ["noise: {type: Noise, copies: 8, std: gain - index / 4}"]
    diagram = diagram_from(text_of(blocks, [], more="report: {last: 'noise[0]'}"))
    assert is_looped(diagram)
    assert np.isnan(diagram.batch(vary={"gain": [2, 1.5, 3]}, workers=1).table["last"]).tolist() == [False, True, False]


def test_a_list_that_is_too_short_for_the_copies_is_refused(refusal):
    message = refusal(text_of(["c: {type: Constant, copies: 8, value: '[1, 2, 3][index]'}"], []))
    assert "case.yaml:4: c[3].value" in message


def test_the_code_does_not_grow_with_the_copies(diagram_from):
    def lines(count):
        blocks, wires = DIAGRAMS["one signal for all"]
        diagram = diagram_from(text_of(blocks, wires, "rk4").replace("copies: 9", f"copies: {count}"), FILES)
        return diagram.planner.plan({}).program(Request(diagram.model.record, diagram.model.record)).source.text

    assert lines(3000).count("\n") < 1.05 * lines(20).count("\n")


def test_wide_outputs_are_recorded_reported_and_held(diagram_from):
    blocks = [
        "ramps: {type: Ramp, copies: 3000, slope: '[index, -index, 1]'}",
        "hold: {type: ZeroOrderHold, period: 0.5}",
        "late: {type: UnitDelay, period: 0.5}",
    ]
    text = text_of(blocks, ["ramps -> hold", "ramps[1:40] -> late"], "rk4", "report: {odd: 'ramps[1::2]'}")
    result = diagram_from(text).run({"time.step": 0.25})
    slopes = np.array([[index, -index, 1] for index in range(3000)])
    np.testing.assert_array_equal(result["ramps"].values, np.multiply.outer(np.arange(9) / 4, slopes))
    np.testing.assert_array_equal(result["hold"].values[1], slopes / 2)
    np.testing.assert_array_equal(result["late"].values[2], slopes[1:40] / 2)
    np.testing.assert_array_equal(result.report["odd"], 2 * slopes[1::2])


def test_copies_that_would_fill_the_memory_are_refused(refusal):
    blocks = ["wave: {type: Sine, frequency: 1}", "late: {type: Delay, copies: 10000, by: 1000}"]
    assert "the 10,000 copies would remember more than the limit" in refusal(text_of(blocks, ["wave -> late"], "rk4"))
