"""States that start on a surface, follow one or slide along one, against closed forms."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from seablocks.runner import Builder

FALLS = {"h'": "v", "v'": -10}
FOLLOWS = """
    time: {step: 0.1, stop: 4}
    parameters: {g: 1}
    blocks:
      still: {type: Constant, value: 0}
      held: {type: Pulse, at: 0.52, period: 1, duty: 0.33}
      target: TARGET
      x: {type: Integrator}
      area: {type: Integrator}
    connections: [still -> x.in, held -> x.reset, target -> x.reset_to, x -> area]
    report: {x: x, area: area}
"""


def run(equations, initial, stop, solver="auto", **block):
    builder = Builder("case", step=0.1, stop=stop)
    builder.add("o", "ODE", equations=equations, initial=initial, **block)
    return builder.build().run({"time.solver": solver})


@pytest.mark.parametrize("when", ["h <= 0", "not h > 0"])
def test_bodies_that_start_on_the_floor_stay_above_it(when):
    """One is at rest, one moves into the floor, and one away from it."""
    events = [{"when": when, "set": {"h": 0, "v": "-0.5 * v"}}]
    height = run(FALLS, {"h": [0, 0, 0], "v": [0, -5, 5]}, 3, events=events)["o.h"].values
    np.testing.assert_allclose(height[2], [0, 0.3, 0.8], atol=1e-9)
    assert height.min() > -1e-9 and np.abs(height[-1]).max() < 1e-9


@pytest.mark.parametrize(("solver", "late"), [("auto", 0), ("rk4", 0.1)])
def test_only_a_condition_that_starts_on_its_surface_fires_at_once(solver, late):
    events = [{"when": "T <= 18", "set": {"heat": 2}}, {"when": "t < 1", "set": {"T": 0}}]
    result = run({"T'": "heat - 1", "heat'": 0}, {"T": [18, 17], "heat": [0, 0]}, 2, solver, events=events)
    np.testing.assert_allclose(result["o.T"].values[-1], [20 - 2 * late, 15], atol=1e-9)


def test_a_body_that_is_enabled_on_the_floor_stays_there(diagram_from):
    body = """
        inputs: [go]
        outputs: {h: o.h}
        blocks:
          gate: {type: Enable}
          o: {type: ODE, equations: {h': v, v': -10}, events: [{when: h <= 0, set: {v: 0}}]}
        connections: [go -> gate]
    """
    text = "time: {step: 0.1, stop: 2}\nblocks: {go: {type: Step, at: 1}, b: {type: b.yaml}}\nconnections: [go -> b.go]"
    assert np.abs(diagram_from(text, {"b.yaml": body}).run()["b.h"].values).max() < 1e-9


@pytest.mark.parametrize(
    ("target", "x", "area"), [("{type: Ramp, slope: g}", 3.85, 7.1802), ("{type: Step, at: 3.83, after: g}", 1, 0.17)]
)
def test_an_integrator_follows_its_reset_value_while_it_is_held(target, x, area, diagram_from):
    diagram = diagram_from(FOLLOWS.replace("TARGET", target))
    assert diagram.run().report == pytest.approx({"x": x, "area": area})
    assert diagram.gradient("area", ["g"]).gradient["g"] == pytest.approx(area)


def test_it_follows_in_an_enabled_subsystem_too(diagram_from):
    part = """
        inputs: [go, held, target]
        outputs: {x: x}
        blocks: {gate: {type: Enable}, x: {type: Integrator}, still: {type: Constant, value: 0}}
        connections: [go -> gate, still -> x.in, held -> x.reset, target -> x.reset_to]
    """
    text = """
        time: {step: 0.1, stop: 1}
        blocks:
          clock: {type: Clock}
          held: {type: Pulse, at: 0.52, period: 1, duty: 0.33}
          part: {type: part.yaml}
        connections: ["clock -> part.go, part.target", held -> part.held]
    """
    assert diagram_from(text, {"part.yaml": part}).run()["part.x"].values[-1] == pytest.approx(0.85)


def test_sliding_on_a_circle_keeps_its_pace():
    result = run({"x'": "x * k - y", "y'": "x + y * k", "k": "1 if hypot(x, y) < 2 else -1"}, {"x": 1}, 4)
    assert result["o.x"].values[-1] == pytest.approx(2 * np.cos(4), rel=1e-5)


def test_sliding_on_a_surface_that_swings_keeps_its_pace():
    result = run({"x'": "-(3 + sin(y)) * s", "y'": "2 + cos(y) * s", "s": "sign(x - sin(t))"}, {}, 4)
    wanted = solve_ivp(lambda t, y: 2 - np.cos(y) * np.cos(t) / (3 + np.sin(y)), (0, 4), [0], rtol=1e-11, atol=1e-11)
    assert result["o.y"].values[-1] == pytest.approx(wanted.y[0, -1], rel=2e-5)
