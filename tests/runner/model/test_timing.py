"""The timing rules, one by one, as docs/timing.md gives them."""

import numpy as np
import pytest

from seablocks.runner import SimulationError

LOG = {"log.csv": "t,v\n0,1\n0.25,2\n0.3,\n0.9,4\n"}
STREAMS = """
    import numpy as np
    from seablocks.blocks import Discrete, Stream

    class Fresh(Discrete):
        def output(self, u: Stream):
            return u.is_new

    class Window(Discrete):
        def output(self, u: Stream):
            return u.window(3)
"""


def rates(diagram):
    return {name: part.rate for name, part in diagram.outline().parts.items()}


@pytest.mark.parametrize(
    ("time", "block", "words"),
    [
        ("step: 0.01, stop: 1", "type: ZeroOrderHold, period: 0.025", ["b: its period", "step of 0.005"]),
        ("step: 0.01, stop: 1", "type: ZeroOrderHold, period: 1 / 7", ["step of 1 / 700"]),
        ("step: 0.01, stop: 1", "type: ZeroOrderHold, period: 1e-9", ["b: its period"]),
        ("step: 0.01, stop: 1", "type: UnitDelay, period: 0.1, offset: 0.015", ["b: its offset"]),
        ("step: 0.01, stop: 1", "type: Delay, by: 0.015", ["b: its delay of a held signal"]),
        ("step: 0.01, stop: 1.005", "type: Gain, gain: 1", ["case.yaml:1", "time.stop"]),
        ("step: 0.01, stop: 1, record_every: 0.015", "type: Gain, gain: 1", ["time.record_every"]),
    ],
)
def test_a_time_off_the_grid_is_refused(time, block, words, refusal):
    message = refusal(f"time: {{{time}}}\nblocks:\n  u: {{type: Step}}\n  b: {{{block}}}\nconnections: [u -> b]")
    assert [word for word in words if word not in message] == []


def test_a_step_lands_on_its_tick_or_the_next(diagram_from):
    step = diagram_from(
        "time: {step: 0.1, stop: 1}\nblocks: {u: {type: Step, at: [0.3, 0.30000001, 0.31, 0.7]}}"
    ).run()["u"]
    assert step.values.argmax(axis=0).tolist() == [3, 3, 4, 7]


def test_rates_are_inherited(diagram_from):
    diagram = diagram_from(
        """
        time: {step: 0.1, stop: 1}
        blocks:
          one: {type: Constant, value: 1}
          clock: {type: Clock}
          a: {type: ZeroOrderHold, period: 0.2}
          b: {type: ZeroOrderHold, period: 0.3}
          c: {type: ZeroOrderHold, period: 0.4}
          nested: {type: Sum}
          mixed: {type: Sum}
          follower: {type: UnitDelay}
          from_constant: {type: UnitDelay}
          scaled: {type: Gain, gain: 2}
          circle: {type: UnitDelay}
          closing: {type: Sum}
          late: {type: Delay, by: 0.1}
        connections:
          - clock -> a, b, c
          - a -> nested.in1, mixed.in1, closing.in1, late
          - c -> nested.in2
          - b -> mixed.in2
          - mixed -> follower
          - one -> from_constant, scaled
          - circle -> closing.in2
          - closing -> circle
        """
    )
    found = rates(diagram)
    assert [found[name] for name in ("nested", "scaled", "clock")] == ["every 0.2 s", "constant", "continuous"]
    assert (found["from_constant"], found["circle"]) == ("every 0.1 s", "every 0.2 s")
    result = diagram.run()
    np.testing.assert_allclose(result["follower"].time, [0, 0.2, 0.3, 0.4, 0.6, 0.8, 0.9, 1])
    np.testing.assert_allclose(result["late"].time, [0, 0.1, 0.3, 0.5, 0.7, 0.9])


def test_a_loop_that_is_fed_at_two_rates_asks_for_a_period(refusal):
    message = refusal("""
        time: {step: 0.1, stop: 1}
        blocks:
          a: {type: Noise, std: 1, period: 0.2}
          b: {type: Noise, std: 1, period: 0.3}
          total: {type: Sum, signs: +++}
          last: {type: UnitDelay}
        connections: [a -> total.in1, b -> total.in2, last -> total.in3, total -> last]
    """)
    assert "last: it is in a loop that is fed at different rates" in message


def test_a_block_that_needs_a_period_asks_for_one_on_an_uneven_log(refusal):
    text = """
        time: {step: 0.1, stop: 1}
        blocks:
          log: {type: Replay, file: log.csv, columns: v}
          pid: {type: PID, kp: 1}
        connections:
          - log -> pid.setpoint, pid.measurement
    """
    assert "case.yaml:4: pid: its equations need a period" in refusal(text, LOG)


def test_a_log_is_held_or_interpolated(diagram_from):
    diagram = diagram_from("time: {step: 0.05, stop: 1}\nblocks: {log: {type: Replay, file: log.csv, columns: v}}", LOG)
    np.testing.assert_array_equal(diagram.run()["log"].values, [1, 2, np.nan, 4])
    joined = diagram.run({"log.interpolate": True})["log"].values
    np.testing.assert_allclose(joined[[0, 1, 5, 6, 17, 18, 20]], [1, 1.2, 2, np.nan, np.nan, 4, 4])


def test_an_output_is_initial_before_its_first_sample(diagram_from):
    result = diagram_from("""
        time: {step: 1, stop: 4}
        blocks: {clock: {type: Clock}, hold: {type: ZeroOrderHold, period: 2, offset: 2, initial: -1}}
        connections: [clock -> hold]
    """).run()
    assert result["hold"].time.tolist() == [2, 4]
    assert result.table()["hold"].tolist() == [-1, -1, 2, 2, 4]


def test_a_block_sees_each_sample_once_and_a_window_at_the_inputs_rate(diagram_from):
    result = diagram_from(
        """
        python: [own.py]
        time: {step: 1, stop: 12}
        blocks:
          clock: {type: Clock}
          ping: {type: ZeroOrderHold, period: 3, offset: 1}
          fresh: {type: Fresh, period: 2}
          window: {type: Window, period: 2}
        connections: [clock -> ping, "ping -> fresh, window"]
        """,
        {"own.py": STREAMS},
    ).run()
    assert result["fresh"].values.tolist() == [0, 1, 1, 0, 1, 1, 0]
    n = np.nan
    wanted = [[n, n, n], [n, n, 1], [n, 1, 4], [n, 1, 4], [1, 4, 7], [4, 7, 10], [4, 7, 10]]
    np.testing.assert_array_equal(result["window"].values, wanted)


@pytest.mark.parametrize("by", [0.1, 0.15, 0.3])
def test_a_delayed_ramp_is_interpolated_at_every_stage(by, diagram_from):
    result = diagram_from(f"""
        time: {{step: 0.1, stop: 2}}
        blocks: {{clock: {{type: Clock}}, late: {{type: Delay, by: {by}}}, x: {{type: Integrator}}}}
        connections: [clock -> late, late -> x]
    """).run()
    np.testing.assert_allclose(result["late"].values, np.maximum(result["late"].time - by, 0), atol=1e-12)
    assert result["x"].values[-1] - result["x"].values[10] == pytest.approx(((2 - by) ** 2 - (1 - by) ** 2) / 2)


def test_a_delay_closes_a_loop(diagram_from):
    # dx/dt = -x(t - 1) with x = 1 in the past is 1 - t, then 1 - t + (t - 1)^2 / 2.
    result = diagram_from("""
        time: {step: 0.01, stop: 2}
        blocks:
          x: {type: Integrator, initial: 1}
          late: {type: Delay, by: 1, initial: 1}
          minus: {type: Gain, gain: -1}
        connections: [x -> late, late -> minus, minus -> x]
    """).run()
    assert result["x"].values[[100, 200]] == pytest.approx([0, -0.5])


def test_record_every_thins_only_faster_signals_and_keeps_both_ends(diagram_from):
    result = diagram_from("""
        time: {step: 1, stop: 10, record_every: 4}
        blocks: {clock: {type: Clock}, fast: {type: ZeroOrderHold, period: 3}, slow: {type: ZeroOrderHold, period: 5}}
        connections: ["clock -> fast, slow"]
    """).run()
    assert result["clock"].values.tolist() == [0, 4, 8, 10]
    assert result["fast"].values.tolist() == [0, 3, 6, 9]
    assert result["slow"].time.tolist() == [0, 5, 10]


def test_nan_passes_through_arithmetic_limits_holds_and_delays(diagram_from):
    result = diagram_from("""
        time: {step: 1, stop: 5}
        blocks:
          lost: {type: Step, at: 1, after: .nan}
          zero: {type: Gain, gain: 0}
          limit: {type: Saturation, lower: -500, upper: 500}
          hold: {type: ZeroOrderHold}
          unit: {type: UnitDelay}
          late: {type: Delay, by: 1}
          test: {type: Expression, inputs: [u], value: 1 if u > 0 else -1}
        connections: [lost -> zero, zero -> limit, limit -> hold, hold -> unit, unit -> late, late -> test]
    """).run()
    np.testing.assert_array_equal(result["test"].values, [-1, -1, -1, np.nan, np.nan, np.nan])


@pytest.mark.parametrize(
    ("block", "words", "rows"),
    [
        ("type: Integrator", "case.yaml:4: x: its state became NaN at t = 4 s", 4),
        ("type: TransferFunction, num: 1, den: [1, 0.5], period: 2", "x: its state became NaN at t = 4 s", 5),
    ],
)
def test_a_state_that_fails_stops_the_run_and_keeps_the_record(block, words, rows, diagram_from):
    diagram = diagram_from(f"""
        time: {{step: 1, stop: 50}}
        blocks:
          lost: {{type: Step, at: 3, after: .nan}}
          x: {{{block}}}
        connections: [lost -> x]
    """)
    with pytest.raises(SimulationError, match=words) as caught:
        diagram.run()
    assert (len(caught.value.result["lost"].time), caught.value.result.status) == (rows, "failed")


@pytest.mark.parametrize("memory", ["type: UnitDelay, initial: 1", "type: Delay, by: 1, initial: 1"])
def test_a_loop_through_a_delay_may_not_overflow(memory, refusal):
    text = f"""
        time: {{step: 1, stop: 50}}
        blocks: {{x: {{{memory}}}, grow: {{type: Gain, gain: 1e100}}}}
        connections: [x -> grow, grow -> x]
    """
    assert "x: its state became infinite at t = 3 s" in refusal(text)
