import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp


def test_parameters_in_named_formulas_change_without_compiling_again(build):
    decay = {"type": "ODE", "equations": {"y'": "-rate * y"}, "initial": {"y": "start"}}
    diagram = build({"decay": decay}, parameters={"rate": 1, "start": 1}, report={"y": "decay"})
    settings = [{"rate": 2.0, "start": 3.0}, {"rate": 0.5, "start": -1.0}]
    assert diagram.planner.plan(settings[0]) is diagram.planner.plan(settings[1])
    for each in settings:
        assert diagram.run(each).report["y"] == pytest.approx(each["start"] * np.exp(-each["rate"]))


def test_a_driven_pendulum_agrees_with_scipy(driven):
    equations = {
        "angle'": "rate",
        "rate'": "(torque - weight) / inertia + cos(t)",
        "weight": "9.81 * height",
        "height": "length * sin(angle)",
        "inertia": "length^2",
    }
    block = {"type": "ODE", "inputs": ["torque"], "equations": equations, "initial": {"angle": "30 * deg"}}
    result = driven(block, stop=3, torque="t", sections={"parameters": {"length": 2}}).run()

    def slopes(t, x):
        return x[1], (t - 9.81 * 2 * np.sin(x[0])) / 4 + np.cos(t)

    exact = solve_ivp(slopes, (0, 3), [np.pi / 6, 0], t_eval=np.linspace(0, 3, 301), rtol=1e-11, atol=1e-12).y
    assert_allclose([result["block.angle"].values, result["block.rate"].values], exact, atol=1e-7)


def test_vector_states_and_chosen_outputs(driven):
    equations = {"x'": "A @ x", "area'": "x", "radius": "norm(x)", "A": [[0, -1], [1, 0]]}
    block = {"type": "ODE", "equations": equations, "initial": {"x": [2, 0]}, "outputs": ["radius", "area"]}
    result = driven(block).run()
    assert_allclose(result["block.radius"].values, 2)
    assert_allclose(result["block.area"].values[-1], [2 * np.sin(1), 2 - 2 * np.cos(1)])


def test_only_outputs_that_use_an_input_feed_through(build):
    equations = {"y'": "u", "effort": "u^2"}
    ode = {"type": "ODE", "inputs": ["u"], "equations": equations, "initial": {"y": 1}, "outputs": ["y", "effort"]}
    blocks = {"ode": ode, "gain": {"type": "Gain", "gain": -2}}
    result = build(blocks, ["ode.y -> gain", "gain -> ode"]).run()
    assert result["ode.effort"].values[-1] == pytest.approx(4 * np.exp(-4))
    assert "algebraic loop" in str(build(blocks, ["ode.effort -> gain", "gain -> ode"]).notes[0])


def test_an_input_may_be_indexed_when_its_width_comes_round_a_loop(build):
    equations = {"p'": "swapped", "swapped": "[u[1], -u[0]]"}
    ode = {"type": "ODE", "inputs": ["u"], "equations": equations, "initial": {"p": [0, 1]}}
    result = build({"ode": ode, "gain": {"type": "Gain", "gain": 2}}, ["ode -> gain", "gain -> ode"]).run()
    assert_allclose(result["ode"].values[-1], [np.sin(2), np.cos(2)], atol=1e-7)
