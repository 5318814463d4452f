"""Short runs go through the kernel many at a time, and must come out as they do alone."""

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


@pytest.mark.parametrize(("stop", "endings"), [(2, 4), (0, 1)])
def test_each_row_is_the_run_alone(diagram_from, monkeypatch, stop, endings):
    monkeypatch.setattr(work, "stack_size", lambda *_: 7)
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
