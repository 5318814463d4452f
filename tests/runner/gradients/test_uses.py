"""What is built on the gradient: tuning, and torch."""

import numpy as np
import pytest

from seablocks.runner import DiagramError, UsageError, load

BOWL = """
time: {step: 0.1, stop: 1}
parameters: {a: [1, 1], b: 0, shift: 0}
blocks:
  cost: {type: Expression, value: "(a[0] - 3)^2 + 100 * (a[1] - a[0] / 2)^2 + (b - shift)^2 + 1"}
  gain: {type: Gain, gain: -1}
connections: [cost -> gain]
report: {cost: cost, gain: gain}
"""


@pytest.mark.parametrize(("name", "best"), [("cost", 2), ("-gain", -2)])
def test_tuning_finds_the_least_mean_over_conditions(diagram_from, name, best):
    found = diagram_from(BOWL).tune(name, {"a": (-5, 5), "b": (0, 9)}, vary={"shift": [1, 3]}, gradient=True)
    np.testing.assert_allclose([*found.parameters["a"], found.parameters["b"], found.value], [3, 1.5, 2, best], 1e-5)
    assert (found.converged, found.at_bounds) == (True, [])
    assert found.runs < 200


def test_tuning_stops_at_a_bound_and_takes_only_the_mean(diagram_from):
    diagram = diagram_from(BOWL)
    assert diagram.tune("cost", {"a": (0, 2)}, gradient=True).at_bounds == ["a[0]"]
    with pytest.raises(UsageError, match="only the statistic mean"):
        diagram.tune("cost", {"a": (0, 2)}, statistic="worst", gradient=True)


def test_tuning_backs_away_from_runs_that_fail(diagram_from):
    diagram = diagram_from("""
        time: {step: 0.1, stop: 1}
        parameters: {k: 0.1}
        blocks:
          plant: {type: ODE, equations: {x': k * x^2, cost: (x - 2)^2}, initial: {x: 1}, outputs: [cost]}
        report: {cost: plant}
    """)
    assert diagram.tune("cost", {"k": (0, 10)}, gradient=True).parameters["k"] == pytest.approx(0.5, rel=1e-4)


def test_the_command_tunes_along_the_gradient(write, command):
    write("bowl.yaml", BOWL)
    done = command("tune", "bowl.yaml", "--minimize", "cost", "--over", "a=[0, 5]", "--gradient")
    assert "cost went from 30 to 1, in" in done.stdout, done.stderr


CONTROLLED = """
time: {step: 0.1, stop: 2, solver: euler}
parameters: {drag: 0.5, start: 1}
blocks:
  net: {type: Network, weights: net.safetensors}
  plant: {type: ODE, inputs: [u], equations: {x': u - drag * x, cost': x^2 + u^2}, initial: {x: start}}
connections: [plant.x -> net, net -> plant.u]
report: {cost: plant.cost}
"""


@pytest.fixture
def network(tmp_path):
    torch = pytest.importorskip("torch")
    from seablocks.runner.training.export import export_network

    torch.manual_seed(0)
    sizes = [(1, 21), (21, 21), (21, 1)]  # the middle product is large enough to stay a loop
    layers = [part for size in sizes for part in (torch.nn.Linear(*size), torch.nn.Tanh())]
    module = torch.nn.Sequential(*layers).double()
    export_network(module, (torch.zeros(1, dtype=torch.float64),), tmp_path / "net.safetensors")
    return module


def test_torch_gets_the_slopes_that_it_finds_for_the_same_loop_written_in_torch(diagram_from, network):
    import torch

    diagram, drag = diagram_from(CONTROLLED), torch.tensor(0.7, dtype=torch.float64, requires_grad=True)
    starts, weights = [1.0, -2.0, 0.5], torch.tensor([1.0, 2.0, -3.0])
    x, expected = torch.tensor(starts, dtype=torch.float64)[:, None], 0.0
    for _ in range(20):
        u = network(x)
        x, expected = x + 0.1 * (u - drag * x), expected + 0.1 * (x**2 + u**2)[:, 0]
    found = diagram.torch_function("cost")({"net": network, "drag": drag}, vary={"start": starts})
    torch.testing.assert_close(found, expected)
    slopes = [torch.autograd.grad((each * weights).sum(), [drag, *network.parameters()]) for each in (found, expected)]
    torch.testing.assert_close(*slopes)

    flat = diagram.gradient("cost", "net.flat_weights", parameters={"drag": 0.7}, vary={"start": starts})
    np.testing.assert_allclose(flat.values, expected.detach())
    with pytest.raises(UsageError, match="no tensor 'weight' of the shape"):
        diagram.torch_function("cost")({"net": torch.nn.Linear(1, 1)})
    with pytest.raises(UsageError, match="not a Network block"):
        diagram.torch_function("cost")({"plant": network})
    with pytest.raises(DiagramError, match="flat_weights has 2 numbers, but the network has 526"):
        diagram.run({"net.flat_weights": [1, 2]})


def test_tuning_a_motor_comes_near_evolution_in_far_fewer_runs():
    diagram, over = load("dc_motor"), {"kp": (0.01, 5), "ki": (0.1, 500)}
    downhill, evolved = diagram.tune("cost", over, gradient=True), diagram.tune("cost", over)
    assert downhill.before - downhill.value > 0.9 * (evolved.before - evolved.value)  # anti-windup makes local minima
    assert downhill.runs < evolved.runs / 3
