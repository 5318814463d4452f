"""Enabled and triggered subsystems, against values worked out by hand or by a plain loop."""

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal

from seablocks.runner import DiagramError
from seablocks.runner.results.errors import SimulationError

TICKS = np.arange(13)
ON = [0, 0, 1, 1, 1, 0, 0, 1, 1, 0, 1, 1, 1]
CLOCK = {"type": "Clock"}
ONE = {"type": "Constant", "value": 1}


def held(values):
    return {"type": "Table", "times": list(range(len(values))), "values": values, "interpolate": False}


@pytest.fixture
def part(tmp_path):
    """Writes a subsystem whose input `on` drives `gate`, and whose output `y` is `block` unless given."""

    def part(gate, blocks, connections=("u -> block",), output="block", name="part.yaml"):
        tree = {
            "inputs": ["on", "u"],
            "blocks": {"gate": gate, **blocks},
            "connections": ["on -> gate", *connections],
            "outputs": {"y": output},
        }
        (tmp_path / name).write_text(yaml.safe_dump(tree))
        return {"type": name}

    return part


@pytest.fixture
def around(build):
    def around(subsystem, u=ONE, on=None, **sections):
        blocks = {"on": on or held(ON), "u": u, "sub": subsystem}
        return build(blocks, ["on -> sub.on", "u -> sub.u"], **{"step": 1, "stop": 12} | sections)

    return around


@pytest.mark.parametrize("block", ["Integrator", "DiscreteIntegrator"])
@pytest.mark.parametrize(
    ("states", "outputs", "expected"),
    [
        ("hold", "hold", [-1, -1, 5, 6, 7, 7, 7, 8, 9, 9, 10, 11, 12]),
        ("reset", "hold", [-1, -1, 5, 6, 7, 7, 7, 5, 6, 6, 5, 6, 7]),
        ("hold", "reset", [-1, -1, 5, 6, 7, -1, -1, 8, 9, -1, 10, 11, 12]),
        ("reset", "reset", [-1, -1, 5, 6, 7, -1, -1, 5, 6, -1, 5, 6, 7]),
    ],
)
def test_enable_holds_or_resets_states_and_outputs(part, around, block, states, outputs, expected):
    gate = {"type": "Enable", "states": states, "outputs": outputs, "initial": {"y": -1}}
    result = around(part(gate, {"block": {"type": block, "initial": 5}})).run()
    assert_allclose(result["sub.y"].values, expected)


def test_an_enabled_output_is_continuous_through_solver_stages(part, build):
    blocks = {"on": {"type": "Step", "at": 2, "before": 1, "after": 0}, "u": CLOCK, "area": {"type": "Integrator"}}
    blocks["sub"] = part({"type": "Enable", "outputs": "reset"}, {}, [], output="u")
    result = build(blocks, ["on -> sub.on", "u -> sub.u", "sub -> area"], step=1, stop=4).run()
    assert_allclose(result["area"].values, [0, 0.5, 2, 2, 2])


def test_a_slow_block_keeps_its_rate_and_misses_the_samples_while_disabled(part, around):
    blocks = {"slow": {"type": "ZeroOrderHold", "period": 3}, "twice": {"type": "Gain", "gain": 2}}
    blocks["block"] = {"type": "DiscreteIntegrator", "method": "backward"}
    result = around(part({"type": "Enable"}, blocks, ["u -> slow", "slow -> twice", "twice -> block"]), CLOCK).run()
    assert_array_equal(result["sub.block"].time, [0, 3, 6, 9, 12])
    assert_allclose(result["sub.y"].values, [0] * 3 + [3 * 2 * 3] * 9 + [3 * 2 * (3 + 12)])


def test_a_reset_between_samples_is_not_missed(part, around):
    counter = {"type": "DiscreteIntegrator", "period": 2, "method": "backward"}
    on = held([1, 1, 1, 1, 1, 0, 1, 1, 0, 1, 1, 1, 1])
    result = around(part({"type": "Enable", "states": "reset"}, {"block": counter}), on=on).run()
    assert_allclose(result["sub.y"].values, [2, 2, 4, 4, 6, 6, 2, 2, 2, 0, 2, 2, 4])


@pytest.mark.parametrize(("edge", "fires"), [("rising", [2, 7, 10]), ("falling", [5, 9]), ("either", [2, 5, 7, 9, 10])])
def test_a_trigger_samples_a_continuous_signal_and_holds_it(part, build, edge, fires):
    blocks = {"on": held(ON), "u": CLOCK, "area": {"type": "Integrator"}}
    blocks["sub"] = part({"type": "Trigger", "edge": edge}, {}, [], output="u")
    result = build(blocks, ["on -> sub.on", "u -> sub.u", "sub -> area"], step=1, stop=12).run()
    expected = np.maximum.accumulate(np.where(np.isin(TICKS, fires), TICKS, 0))
    assert_array_equal(result["sub.y"].values, expected)
    assert_allclose(result["area"].values[1:], np.cumsum(expected)[:-1])


COUNTER = {"next": {"type": "Sum"}, "last": {"type": "UnitDelay"}}
COUNTING = ["u -> next.in1", "last -> next.in2", "next -> last"]


def test_a_triggered_loop_runs_once_for_each_edge_of_a_slow_input(part, around):
    slow = {"type": "PRBS", "order": 2, "period": 2}  # 1, 1, -1, again and again
    result = around(part({"type": "Trigger"}, COUNTER, COUNTING, "next"), on=slow).run()
    assert_array_equal(result["sub.y"].time, TICKS[::2])
    assert_array_equal(result["sub.y"].values, [1, 1, 1, 2, 2, 2, 3])


def test_a_triggered_block_takes_its_period_as_the_time_between_triggers(part, around):
    block = {"type": "DiscreteIntegrator", "period": 0.25, "method": "backward"}
    result = around(part({"type": "Trigger"}, {"block": block})).run()
    assert_allclose(result["sub.y"].values, [0] * 2 + [0.25] * 5 + [0.5] * 3 + [0.75] * 3)


def test_a_subsystem_can_be_both_enabled_and_triggered(part, around):
    blocks = COUNTER | {"beat": {"type": "Trigger"}, "pulse": {"type": "Expression", "value": "1 - t % 2"}}
    gate = {"type": "Enable", "states": "reset", "outputs": "reset"}
    result = around(part(gate, blocks, [*COUNTING, "pulse -> beat"], "next")).run()
    assert_array_equal(result["sub.y"].values, [0, 0, 1, 1, 2, 0, 0, 0, 1, 0, 1, 1, 2])


@pytest.mark.parametrize(
    ("states", "expected"),
    [("hold", [0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 4, 4, 4]), ("reset", [0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0])],
)
def test_an_inner_subsystem_runs_only_while_the_outer_one_does(part, around, states, expected):
    inner = part({"type": "Enable"}, {"block": {"type": "Integrator"}}, name="inner.yaml")
    blocks = {"block": inner, "middle": held([0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0])}
    outer = part({"type": "Enable", "states": states}, blocks, ["middle -> block.on", "u -> block.u"])
    assert_allclose(around(outer).run()["sub.y"].values, expected)


def test_a_disabled_subsystem_neither_stops_the_run_nor_takes_in_nan(part, around):
    blocks = {"block": {"type": "Integrator"}, "check": {"type": "Assertion"}}
    u = {"type": "Expression", "value": "1 if 2 <= t <= 5 else nan"}
    diagram = around(part({"type": "Enable"}, blocks, ["u -> block, check"]), u)
    with pytest.raises(SimulationError, match=r"sub\.check: the assertion failed at t = 7 s"):
        diagram.run()


def test_a_sample_that_came_before_a_trigger_is_still_new_at_it(part, around):
    blocks = {"block": {"type": "KalmanFilter", "A": 1, "C": 1, "Q": 0, "R": 1, "period": 1}}
    pings = {"type": "Noise", "std": 0, "mean": 6, "period": 6}
    result = around(part({"type": "Trigger"}, blocks, output="block.state"), pings).run()
    # The triggers at 2 and 7 each find one unseen ping, and the one at 10 finds none.
    assert_allclose(result["sub.y"].values[[2, 7, 10]], [6 / 2, 12 / 3, 12 / 3])


def test_a_moving_average_starts_afresh_after_a_pause(part, around):
    result = around(part({"type": "Enable"}, {"block": {"type": "MovingAverage", "length": 2}}), CLOCK).run()
    assert_allclose(result["sub.y"].values, [0, 0, 2, 2.5, 3.5, 3.5, 3.5, 7, 7.5, 7.5, 10, 10.5, 11.5])


def test_runs_of_a_study_are_enabled_each_at_its_own_times(part, around):
    blocks = {"slow": {"type": "DiscreteIntegrator", "period": 2}, "block": {"type": "Integrator"}}
    subsystem = part({"type": "Enable", "states": "reset"}, blocks, ["u -> slow", "slow -> block"])
    diagram = around(subsystem, on={"type": "Step", "at": "at"}, parameters={"at": 0}, report={"y": "sub.y"})
    starts = [0, 2, 5, 8, 11, 20]
    expected = [sum(2 * max(0, (tick - start - start % 2) // 2) for tick in range(12)) for start in starts]
    assert_allclose(diagram.batch(vary={"at": starts}).table["y"], expected)


def test_nan_at_a_gate_fails_the_run(part, around):
    diagram = around(part({"type": "Enable"}, {}, [], "u"), on={"type": "Step", "at": 3, "after": "nan"})
    with pytest.raises(SimulationError, match=r"sub\.gate: .* is NaN at t = 3 s"):
        diagram.run()


@pytest.mark.parametrize(
    ("gate", "block", "message"),
    [
        ({"type": "Trigger"}, {"type": "Integrator"}, "continuous state cannot run only when sub.gate fires"),
        ({"type": "Trigger"}, {"type": "DiscreteIntegrator"}, "takes as the time between triggers"),
        ({"type": "Trigger"}, {"type": "UnitDelay", "offset": 1}, "can have no offset"),
        ({"type": "Trigger"}, {"type": "MovingAverage", "length": 2, "period": 1}, "past at even times"),
        ({"type": "Enable"}, {"type": "Enable"}, "already has sub"),
        ({"type": "Enable", "initial": {"yy": 1}}, {"type": "Abs"}, "no output 'yy'. Did you mean 'y'"),
    ],
)
def test_what_cannot_be_gated_is_refused(part, around, gate, block, message):
    with pytest.raises(DiagramError, match=message):
        around(part(gate, {"block": block}))


TALLY = """
from seablocks.blocks import PythonBlock

class Tally(PythonBlock):
    def initial_state(self): return []
    def output(self, x, u, dt): return sum(x) + u * dt
    def update(self, x, u, dt):
        x.append(u * dt)  # in place, so that a call while paused would show
        return x
"""


@pytest.mark.parametrize(
    ("gate", "period", "wanted"),
    [
        ({"type": "Enable"}, 1, [0, 0, 1, 2, 3, 3, 3, 4, 5, 5, 6, 7, 8]),
        ({"type": "Enable", "states": "reset", "outputs": "reset"}, 1, [0, 0, 1, 2, 3, 0, 0, 1, 2, 0, 1, 2, 3]),
        ({"type": "Enable", "states": "reset", "outputs": "reset"}, 2, [0, 0, 2, 2, 4, 0, 0, 0, 2, 0, 2, 2, 4]),
        ({"type": "Trigger"}, 5, [0, 0, 5, 5, 5, 5, 5, 10, 10, 10, 15, 15, 15]),
    ],
)
def test_a_plain_python_block_is_paused(part, around, tmp_path, gate, period, wanted):
    (tmp_path / "own.py").write_text(TALLY)
    simulation = around(part(gate, {"block": {"type": "Tally", "period": period}}), python=["own.py"]).start()
    assert [(simulation["sub.y"], simulation.advance())[0] for _ in TICKS] == wanted


def test_a_gate_outside_a_subsystem_is_refused(build):
    with pytest.raises(DiagramError, match="is not in one"):
        build({"one": ONE, "gate": {"type": "Enable"}}, ["one -> gate"])


def test_a_gate_that_is_fed_by_a_block_it_governs_is_an_algebraic_loop(part, around):
    blocks = {"block": {"type": "UnitDelay"}, "beat": {"type": "Trigger"}}
    with pytest.raises(DiagramError, match=r"sub\.beat says whether sub\.block\.out is computed"):
        around(part({"type": "Enable"}, blocks, ["u -> block", "block -> beat"]))


def test_a_gated_output_keeps_its_name_beside_a_block_of_that_name(diagram_from):
    part = """
        inputs: [go]
        outputs: {now: now}
        blocks: {gate: {type: Enable}, now: {type: Clock}}
        connections: [go -> gate]
    """
    text = """
        time: {step: 1, stop: 5}
        blocks: {go: {type: Step, at: 3, before: 1, after: 0}, part: {type: part.yaml}}
        connections: [go -> part]
    """
    diagram = diagram_from(text, {"part.yaml": part})
    simulation, result = diagram.start(), diagram.run()
    simulation.advance(5)
    assert (simulation["part.now"], result["part.now"].values[-1], result["part.now.out"].values[-1]) == (2, 2, 5)
