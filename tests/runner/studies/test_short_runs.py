"""Short runs go through the kernel many at a time, and must come out as they do alone."""

from itertools import count

import numpy as np
import pytest

from seablocks.runner import SimulationError
from seablocks.runner.studies import work

DIAGRAM = """
time: {step: 0.1, stop: 2}
parameters: {k: 1, start: [1, 1], ceiling: 1e300, deadline: 9}
blocks:
  noise: {type: Noise, std: 1}
  grows: {type: ODE, inputs: [w], equations: {x': k * x^2 + w / 100}, initial: {x: start}}
  high: {type: Expression, inputs: [x], value: max(x) > ceiling}
  stop: {type: Stop}
  clock: {type: Clock}
  late: {type: CheckRange, upper: deadline}
connections: [noise -> grows, grows -> high, high -> stop, clock -> late]
report: {x: grows, t: clock}
"""
VARIED = {
    "k": {"uniform": [-4, 1]},
    "start": {"uniform": [[0, 0], [1, 2]]},
    "ceiling": {"choice": [1.9, *[1.7e308] * 5]},
    "deadline": {"choice": [1.95, *[9] * 20]},
}


@pytest.mark.parametrize(("stop", "endings", "is_compacting"), [(2, 4, False), (2, 4, True), (0, 1, False)])
def test_each_row_is_the_run_alone(diagram_from, monkeypatch, stop, endings, is_compacting):
    monkeypatch.setattr(work, "stack_size", lambda *_: 7)
    monkeypatch.setattr(work, "repays_compaction", lambda *_: is_compacting)
    diagram = diagram_from(DIAGRAM)
    study = diagram.batch(203, VARIED, parameters={"time.stop": stop}, workers=1)
    seen = set()
    for row, values in study.table.iterrows():
        try:
            report = diagram.run(study.parameters(row), run=row).report
        except SimulationError as error:
            assert (values["status"], study.failures[row]) == ("failed", error.cause)
            assert np.isnan(values["t"])
            seen.add(error.cause.partition(":")[0])
        else:
            assert values[["status", "x[0]", "x[1]", "t"]].tolist() == ["ok", *report["x"], report["t"]]
            seen.add(report["t"] == stop)
    assert len(seen) == endings  # at the stop time, at a Stop, by diverging, and by a check at the very last tick


EVENTFUL = """
time: {step: 0.1, stop: 12}
parameters: {bounce: 0.9, lag: 1, growth: 1}
blocks:
  floor: {type: Table, times: [0, 3, 6, 9], values: [0, -0.2, 0.1, 0]}
  ball:
    type: ODE
    inputs: [floor]
    equations: {height': speed, speed': -9.81, seen': (height - seen) / lag}
    initial: {height: 5}
    events: [{when: height < floor, set: {height: floor, speed: -bounce * speed}}]
  compound: {type: UnitDelay, initial: 1, period: 0.2}
  interest: {type: Gain, gain: growth}
connections: [floor -> ball, compound -> interest, interest -> compound]
report: {height: ball.height, seen: ball.seen}
"""


def test_runs_that_are_moved_between_memories_are_as_they_are_alone(diagram_from, monkeypatch):
    """Their events fall on different ticks. A few are stiff, and a few fail in a discrete block."""
    orders, finish = [], work.RunStack.finish
    monkeypatch.setattr(work, "repays_compaction", lambda *_: True)
    monkeypatch.setattr(work.RunStack, "finish", lambda stack: orders.append(stack.order.ravel()) or finish(stack))
    varied = {
        "bounce": {"uniform": [0.85, 1]},
        "lag": {"choice": [1e-6, *[9] * 30]},
        "growth": {"choice": [1e7, *[1] * 30]},
    }
    diagram = diagram_from(EVENTFUL)
    study = diagram.batch(300, varied, workers=1)
    assert any(np.any(np.diff(order) < 0) for order in orders)
    assert 0 < len(study.failures) < 30
    for row, values in study.table.iterrows():
        try:
            found = list(diagram.run(study.parameters(row), record=[]).report.values())
        except SimulationError as error:
            assert study.failures[row] == error.cause
        else:
            assert values[["height", "seen"]].tolist() == found


def test_a_stack_is_left_once_all_its_memories_have_stopped(diagram_from, monkeypatch):
    """A run that a block ends may have a stop time that it would never reach."""
    checks = count()

    def check_cancelled(*_):
        assert next(checks) < 5000

    monkeypatch.setattr(work, "repays_compaction", lambda *_: True)
    monkeypatch.setattr(work._Work, "check_cancelled", check_cancelled)
    stop = "  late: {type: Expression, value: t > 2.95}\n  end: {type: Stop}\nconnections: [late -> end, "
    diagram = diagram_from(EVENTFUL.replace("stop: 12", "stop: 1e9").replace("connections: [", stop))
    study = diagram.batch(100, {"bounce": {"uniform": [0.85, 1]}}, workers=1)
    assert study.table["height"][99] == diagram.run(study.parameters(99), record=[]).report["height"]
