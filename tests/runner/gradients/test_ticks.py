"""Gradients through discrete blocks, noise and delays, in lanes and from checkpoints."""

import numpy as np
import pytest

from seablocks.runner import DiagramError, UsageError, load
from seablocks.runner.gradients import backward, checkpoints

LOOP = """
time: {step: 0.01, stop: 3, solver: rk4}
parameters: {kp: 2, mass: 1.5, start: 0.2, spread: 0.05, unused: 1}
blocks:
  goal: {type: Step, at: 0.1}
  noise: {type: Noise, std: spread, period: 0.02}
  measured: {type: Expression, inputs: [x, n], value: x + n}
  average: {type: FIR, coefficients: [0.5, 0.3, 0.2], period: 0.02}
  pid: {type: PID, kp: kp, ki: 1, kd: 0.3, period: 0.04}
  late: {type: Delay, by: 0.07}
  plant:
    type: ODE
    inputs: [u]
    equations: {x': v, v': (u - v - sin(x)) / mass}
    initial: {x: start}
  error: {type: RMSE, period: 0.05}
connections:
  - plant.x -> measured.x
  - noise -> measured.n
  - measured -> average
  - average -> pid.measurement
  - goal -> pid.setpoint
  - pid -> late
  - late -> plant.u
  - plant.x -> error.estimate
  - goal -> error.truth
report: {cost: error, x: plant.x}
"""
VALUES = {"kp": 2, "pid.ki": 1, "mass": 1.5, "start": 0.2, "spread": 0.05, "late.initial": 0.0}


@pytest.mark.parametrize("solver", ["rk4", "euler", "auto"])
def test_a_noisy_loop_of_several_rates_agrees_with_differences(diagram_from, differences, agree, solver):
    diagram = diagram_from(LOOP.replace("rk4", solver))
    found = diagram.gradient("cost", list(VALUES), seed=3, run=2)
    assert found.value == pytest.approx(diagram.run(seed=3, run=2).report["cost"], rel=1e-12)
    agree(found.gradient, differences(diagram, "cost", VALUES, seed=3, run=2))


@pytest.mark.parametrize("solver", ["rk4", "auto"])
def test_checkpoints_change_no_bit_and_stay_few(diagram_from, monkeypatch, solver):
    text = LOOP.replace("rk4", solver)
    whole = diagram_from(text).gradient("cost", list(VALUES))
    alive, most = set(), []

    class Counted(checkpoints._Checkpoint):
        def __init__(self, *_):
            alive.add(id(self))
            most.append(len(alive))

        def __del__(self):
            alive.discard(id(self))

    monkeypatch.setattr(backward, "TAPE_NUMBERS", 64)
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 4)
    monkeypatch.setattr(checkpoints, "_Checkpoint", Counted)
    assert diagram_from(text).gradient("cost", list(VALUES)).gradient == whole.gradient
    assert len(most) > 300
    assert max(most) < 30


@pytest.mark.parametrize("solver", ["rk4", "auto"])
def test_each_lane_gives_what_its_run_gives_alone_even_if_it_stops_early(diagram_from, solver):
    stopping = "  far: {type: Expression, inputs: [x], value: x > 0.9}\n  end: {type: Stop}\nconnections:\n"
    wires = "  - plant.x -> far\n  - far -> end\n"
    diagram = diagram_from(LOOP.replace("rk4", solver).replace("connections:\n", stopping + wires))
    masses = [0.5, 1.0, 2.0, 40.0, 3.0]
    assert len({diagram.run({"mass": mass}).end_time for mass in masses}) == 5
    study = diagram.gradient("cost", ["kp", "start"], vary={"mass": masses})
    alone = [diagram.gradient("cost", ["kp", "start"], parameters={"mass": m}, run=i) for i, m in enumerate(masses)]
    np.testing.assert_array_equal(study.values, diagram.batch(vary={"mass": masses}).table["cost"])
    np.testing.assert_allclose(study.gradients["kp"], [each.gradient["kp"] for each in alone], rtol=1e-12)
    assert study.gradient["start"] == pytest.approx(np.mean([each.gradient["start"] for each in alone]))


def test_a_stopped_run_is_differentiated_at_its_last_tick(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 10}
        parameters: {rate: 0.7}
        blocks:
          ramp: {type: ODE, equations: {x': rate}}
          far: {type: Expression, inputs: [x], value: x > 1}
          end: {type: Stop}
        connections: [ramp -> far, far -> end]
        report: {x: ramp}
    """)
    assert diagram.gradient("x", "rate").gradient["rate"] == pytest.approx(1.5)


def test_the_reference_workload_with_vectors_of_gains(repository, differences, agree):
    near = {"time.stop": 5, "goal.value": [0.2, 0.1, 0.2]}  # so that no limit switches
    diagram = load(repository / "benchmarks" / "rov_pid_cost.yaml", near)
    values = {"position_loop.kp": [300, 600, 600], "heading_loop.kd": 10, "rov.mass": 113.2, "speed": 0.2}
    found = diagram.gradient("cost", list(values))
    assert found.gradient["position_loop.kp"].shape == (3,)
    agree(found.gradient, differences(diagram, "cost", values, step=1e-4))


def test_a_missing_sample_that_is_left_out_does_no_harm(diagram_from):
    diagram = diagram_from("""
        time: {step: 1, stop: 3}
        parameters: {gain: 2}
        blocks:
          source: {type: Expression, value: "gain * sqrt(t - 1.5)"}
          held: {type: UnitDelay}
          zero: {type: Constant, value: 0}
          error: {type: MAE}
        connections: [source -> held, held -> error.estimate, zero -> error.truth]
        report: {cost: error}
    """)
    assert diagram.gradient("cost", "gain").gradient["gain"] == pytest.approx(np.sqrt(0.5) / 2)


def test_a_parameter_without_effect_has_the_slope_zero(diagram_from):
    assert diagram_from(LOOP).gradient("cost", "unused").gradient == {"unused": 0.0}


@pytest.mark.parametrize(
    ("of", "by", "error", "words"),
    [
        ("cots", "kp", UsageError, "reports no single number 'cots'.*cost"),
        ("cost", "kq", UsageError, "no parameter 'kq'"),
        ("cost", [], UsageError, "at least one parameter"),
        ("cost", "time.step", UsageError, "no gradient in 'time.step'"),
        ("cost", "pid.period", UsageError, "no gradient in 'pid.period'"),
        ("cost", "late.by", UsageError, "no gradient in 'late.by'"),
        ("cost", "pid.upper", UsageError, "no gradient in 'pid.upper'"),
        ("cost", "goal.at", DiagramError, "no slope in 'goal.at'.*comparisons"),
    ],
)
def test_what_has_no_gradient_is_refused_by_name(diagram_from, of, by, error, words):
    with pytest.raises(error, match=words):
        diagram_from(LOOP).gradient(of, by)


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("{type: Expression, value: sqrt(a - 1)}", "slope of 'y' in 'a' is not finite"),
        ("{type: Expression, value: sqrt(-a)}", "'y' is nan"),
        ("{type: Expression, value: floor(a * t)}", "no slope in 'a'"),
        ("{type: ODE, equations: {x': x^2}, initial: {x: 10 * a}}", r"case.yaml:\d+: source: "),
        ("{type: Outside}", r"case.yaml:\d+: source: no gradient, as it runs outside"),
    ],
)
def test_a_run_without_a_derivative_is_refused(diagram_from, block, words):
    own = """
        from seablocks.blocks import PythonBlock

        class Outside(PythonBlock):
            def output(self, t):
                return t
    """
    head = "time: {step: 0.1, stop: 1}\npython: [own.py]\nparameters: {a: 1}\nreport: {y: source}\n"
    diagram = diagram_from(f"{head}blocks:\n  source: {block}\n", {"own.py": own})
    with pytest.raises(DiagramError, match=words):
        diagram.gradient("y", "a")


def test_a_delay_whose_length_moves_is_refused(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 1, solver: rk4}
        parameters: {lag: 0.3}
        blocks:
          wave: {type: Sine, frequency: 1}
          length: {type: Constant, value: lag}
          late: {type: VariableDelay, longest: 1}
        connections: [wave -> late.in, length -> late.by]
        report: {y: late}
    """)
    with pytest.raises(DiagramError, match="late: no gradient, as the length of its delay"):
        diagram.gradient("y", "lag")


def test_a_value_at_which_the_equations_change_form_is_refused(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 1}
        blocks:
          sea: {type: Current, speed: 1}
        report: {flow: sea}
    """)
    with pytest.raises(UsageError, match=r"no gradient in 'sea\.wander'"):
        diagram.gradient("flow[0]", "sea.wander")
    found = diagram.gradient("flow[0]", "sea.wander[0]", parameters={"sea.wander": [0.1, 0.1, 0.1]})
    assert found.gradient["sea.wander[0]"] == pytest.approx((found.value - 1) / 0.1)


def test_copies(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 1}
        parameters: {rate: 0.1}
        blocks:
          decays: {type: ODE, copies: 20, equations: {x': -rate * index * x}, initial: {x: 1}}
          total: {type: Expression, inputs: [x], value: sum(x)}
        connections: [decays -> total]
        report: {total: total}
    """)
    for rate in (0.1, 0.2):
        found = diagram.gradient("total", "rate", parameters={"rate": rate})
        assert found.gradient["rate"] == pytest.approx(-sum(k * np.exp(-rate * k) for k in range(20)), rel=1e-5)


def test_a_parameter_that_differs_among_copies_is_refused(diagram_from):
    diagram = diagram_from("""
        time: {step: 1, stop: 1}
        blocks: {c: {type: Constant, copies: 3, value: 2 + index}}
        report: {last: "c[2]"}
    """)
    assert diagram.gradient("last", "c[2].value").value == 4
    with pytest.raises(UsageError, match=r"not the same in every copy.*c\[1\].value"):
        diagram.gradient("last", "c.value")
