"""Pacing, against a clock that only moves when a test or a sleep moves it."""

import signal

import numpy as np
import pytest

from seablocks.runner import Interrupted, SimulationError
from seablocks.runner.codegen.llvm.native import Kernel
from seablocks.runner.running import real_time

LAG = """
    time: {step: 0.1, stop: 3}
    blocks:
      noise: {type: Noise, std: 1, period: 0.2}
      lag: {type: ODE, inputs: [u], equations: {x': u - x}}
    connections: [noise -> lag]
"""


class Clock:
    now = 1000.0

    def sleep(self, seconds):
        self.now += seconds + 0.003  # a sleep always lasts too long


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(real_time, "perf_counter", lambda: clock.now)
    monkeypatch.setattr(real_time, "sleep", clock.sleep)
    return clock


def test_it_does_not_drift_and_gives_the_numbers_of_a_plain_run(clock, diagram_from):
    diagram, began = diagram_from(LAG), []

    def work(_simulation):
        began.append(clock.now - 1000)
        clock.now += 0.02

    paced = diagram.real_time(seed=3)
    result = paced.run(work)
    np.testing.assert_allclose(began, np.arange(30) * 0.1, atol=0.0031)
    assert clock.now == pytest.approx(1003, abs=0.0031)
    np.testing.assert_array_equal(result["lag.x"].values, diagram.run(seed=3)["lag.x"].values)
    assert str(paced) == "0 of 30 ticks were late. The longest took 20 ms, of a step of 100 ms."


def test_after_a_slow_tick_it_catches_up_and_skips_none(clock, diagram_from):
    def work(simulation):
        clock.now += 0.35 * (round(simulation.time, 6) == 1)

    paced = diagram_from(LAG).real_time()
    paced.run(work)
    assert (paced.ticks, paced.late_ticks, paced.worst_at) == (30, 3, 1)  # those that should end at 1.1, 1.2 and 1.3
    assert paced.worst_lateness == pytest.approx(0.25, abs=0.0031)
    assert clock.now == pytest.approx(1003, abs=0.0031)


def test_nothing_compiles_once_it_has_begun(clock, diagram_from, monkeypatch):
    paced = diagram_from(LAG.replace("u - x", "1e6 * (u - x)")).real_time()  # stiff, so it needs the implicit method
    monkeypatch.setattr(Kernel, "__init__", None)
    assert paced.run().end_time == 3


def test_an_interruption_keeps_what_was_recorded(clock, diagram_from):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    paced = diagram_from(LAG).real_time()
    with pytest.raises(Interrupted) as caught:
        paced.run(lambda simulation: signal.raise_signal(signal.SIGINT) if simulation.time == 1 else None)
    assert caught.value.result.status == "interrupted"
    assert caught.value.result["lag.x"].time[-1] == pytest.approx(1.1)


def test_a_stop_block_ends_it_and_a_failure_is_raised(clock, diagram_from):
    text = "time: {step: 1, stop: inf}\nblocks: {go: {type: Step, at: 4}, end: {type: Stop}}\nconnections: [go -> end]"
    assert diagram_from(text).real_time(record=[]).run().end_time == 4
    with pytest.raises(SimulationError, match="end"):
        diagram_from(text.replace("Stop", "Assertion")).real_time(record=[]).run()


def test_the_command_prints_the_report_and_the_late_ticks(command):
    paced, plain = (command("run", "depth_hold", "--set", "time.stop=0.2", *more) for more in (["--real-time"], []))
    assert paced.stdout == plain.stdout != ""
    assert "of 20 ticks were late" in paced.stderr
