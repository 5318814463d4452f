import numpy as np
import pytest

torch = pytest.importorskip("torch")

from seablocks.runner.training.networks.base import Scales  # noqa: E402
from seablocks.runner.training.settings import SNMNNDesign  # noqa: E402

UNSCALED = Scales(np.eye(3)[[0, 1, 2, 0]], 1.0, 0.0, np.zeros(3), np.ones(3), np.zeros(6), np.ones(6))


@pytest.mark.parametrize(("version", "sizes"), [(1, (50, 10)), (2, (60, 16))])
def test_it_has_the_papers_sizes(version, sizes):
    design = SNMNNDesign(type="SNMNN", version=version)
    assert design.build(UNSCALED, design.imu_window(100)[1]).hidden.from_neurons.weight.shape == sizes


def test_it_follows_the_memory_neuron_equations():
    torch.manual_seed(0)
    network = SNMNNDesign(type="SNMNN", version=1).build(UNSCALED, 1).requires_grad_(False)
    inputs = torch.randn(1, 12, 10)
    actual, _ = network(inputs[..., :4], None, inputs[..., None, 4:], torch.zeros(1, network.memory_size))

    first, second = network.hidden, network.output
    rates, memories = (first.memory_rate, second.memory_rate, network.memory_rate), map(torch.zeros, (10, 50, 3))
    for x, velocity in zip(inputs[0], actual[0], strict=True):
        m_x, m_h, m_y = memories = list(memories)
        h = torch.tanh(first.from_neurons.weight @ x + first.from_memories.weight @ m_x)
        y = second.from_neurons.weight @ h + second.from_memories.weight @ m_h + network.feedback[0] * m_y
        np.testing.assert_allclose(velocity, y, atol=1e-5)
        memories = [a * s + (1 - a) * m for a, s, m in zip(rates, (x, h, y), memories, strict=True)]
