import numpy as np
import pytest

# dx/dt = -x^2 cos t from x = 1 has the solution 1 / (1 + sin t).
NONLINEAR = """
    time: {step: 0.1, stop: 2, solver: rk4}
    blocks:
      slope: {type: Expression, inputs: [x], value: -x^2 * cos(t)}
      x: {type: Integrator, initial: 1}
    connections: [x -> slope, slope -> x]
    report: {x: x}
"""


@pytest.mark.parametrize(("solver", "order"), [("euler", 1), ("heun", 2), ("rk4", 4)])
def test_measured_order(solver, order, diagram_from):
    diagram, steps = diagram_from(NONLINEAR), 0.02 / 2.0 ** np.arange(3)
    finals = [diagram.run({"time.step": step, "time.solver": solver}).report["x"] for step in steps]
    errors = np.abs(np.subtract(finals, 1 / (1 + np.sin(2))))
    assert np.polyfit(np.log(steps), np.log(errors), 1)[0] == pytest.approx(order, abs=0.1)


def test_substeps_are_a_shorter_step(diagram_from):
    diagram = diagram_from(NONLINEAR)
    assert diagram.run(substeps=2).report["x"] == pytest.approx(diagram.run({"time.step": 0.05}).report["x"], rel=1e-13)
