import numpy as np
import pytest

from seablocks.runner.codegen.program import Request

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


def loosely_controlled(diagram_from, is_stiff):
    """At this tolerance, with two substeps, every step of `auto` is half a tick. A fast state makes it implicit."""
    return diagram_from(f"""
        time: {{step: 0.1, stop: 2, tolerance: 0.01}}
        parameters: {{level: 0.6}}
        blocks:
          o:
            type: ODE
            equations: {{x': -x^2 * cos(t), fast': {-1e12 * is_stiff} * (fast - x), seen': 0}}
            initial: {{x: 1, fast: 1}}
            events: [{{when: x < level, set: {{seen: t}}}}]
        report: {{x: o.x, seen: o.seen}}
    """)


@pytest.mark.parametrize("is_stiff", [False, True], ids=["Dormand-Prince", "Rodas5P"])
def test_measured_order_of_the_adaptive_methods(is_stiff, diagram_from):
    diagram, steps = loosely_controlled(diagram_from, is_stiff), 0.125 / 2.0 ** np.arange(3)
    results = [diagram.run({"time.step": step, "level": 0}, substeps=2) for step in steps]
    assert [each.effort.stiff_seconds > 1.95 for each in results] == [is_stiff] * 3
    errors = [abs(each.report["x"] - 1 / (1 + np.sin(2))) for each in results]
    assert np.polyfit(np.log(steps), np.log(errors), 1)[0] > 4.7


@pytest.mark.parametrize("is_stiff", [False, True], ids=["Dormand-Prince", "Rodas5P"])
def test_measured_order_of_the_dense_output(is_stiff, diagram_from):
    """A polynomial of order 4 errs by the fifth power of the step, and so does the time of an event."""
    diagram, steps, times = (
        loosely_controlled(diagram_from, is_stiff),
        0.5 / 2.0 ** np.arange(1, 4),
        np.linspace(0.3, 0.8, 9),
    )

    def error(step, time):
        return abs(diagram.run({"time.step": step, "level": 1 / (1 + np.sin(time))}, substeps=2).report["seen"] - time)

    errors = [max(error(step, time) for time in times) for step in steps]
    assert np.polyfit(np.log(steps), np.log(errors), 1)[0] > 4.5


def test_the_code_does_not_grow_with_the_substeps(diagram_from):
    plan = diagram_from(NONLINEAR).planner.plan({})
    few, many = (plan.program(Request({}, plan.model.report, substeps=count)).source.text for count in (2, 64))
    assert many.count("\n") == few.count("\n")
