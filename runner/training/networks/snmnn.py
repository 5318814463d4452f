"""The spectrally normalised memory neuron network.

Every neuron's output s feeds a memory m(k) = a s(k - 1) + (1 - a) m(k - 1), with its own learned a in [0, 1]:

    h = tanh(W1 x + F1 m_x)        y = W2 h + F2 m_h + b * m_y
"""

import torch
from torch import Tensor, nn

from .base import Scales, VelocityNetwork, previous, scan, with_past

LAYERS = 2


class MemoryLayer(nn.Module):
    """W s + F m: a layer fed by the neurons before it and by their memories."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.from_neurons = nn.Linear(inputs, outputs, bias=False)
        self.from_memories = nn.Linear(inputs, outputs, bias=False)
        self.memory_rate = nn.Parameter(torch.rand(inputs))

    def forward(self, neurons: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        later = scan(1 - self.memory_rate, self.memory_rate * neurons, memory)
        return self.from_neurons(neurons) + self.from_memories(previous(later, memory)), later[:, -1]


class SNMNN(VelocityNetwork):
    def __init__(self, scales: Scales, imu_bins: int, past_pings: int, hidden: int, lipschitz: float) -> None:
        super().__init__(scales)
        inputs = 4 * (past_pings + 1) + 6 * imu_bins
        self.memory_parts = [4 * past_pings, inputs, hidden, 3]
        self.past_pings, self.memory_size = past_pings, sum(self.memory_parts)
        self.uses_imu = imu_bins > 0
        self.spectral_norm = lipschitz ** (1 / LAYERS)
        self.hidden = MemoryLayer(inputs, hidden)
        self.output = MemoryLayer(hidden, 3)
        self.feedback = nn.Parameter(torch.ones(1, 3))  # b, normalised as a matrix of one row
        self.memory_rate = nn.Parameter(torch.rand(3))
        self.constrain()

    def forward(self, beams: Tensor, usable: Tensor, imu: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        past, input_memory, hidden_memory, output_memory = memory.split(self.memory_parts, dim=1)
        windows, past = with_past(self.beam_scale(beams), past)
        inputs = windows.flatten(2)
        if self.uses_imu:
            inputs = torch.cat([inputs, self.imu_scale(imu).flatten(2)], dim=2)
        hidden, input_memory = self.hidden(inputs, input_memory)
        drive, hidden_memory = self.output(torch.tanh(hidden), hidden_memory)
        # y = drive + b m_y, put into the equation of m_y, leaves a recursion in m_y alone.
        rate = self.memory_rate
        later = scan(1 - rate + rate * self.feedback, rate * drive, output_memory)
        velocity = drive + self.feedback * previous(later, output_memory)
        return self.velocity_scale.undo(velocity), torch.cat([past, input_memory, hidden_memory, later[:, -1]], dim=1)

    @torch.no_grad()
    def constrain(self) -> None:
        for name, weights in self.named_parameters():
            if name.endswith("memory_rate"):
                weights.clamp_(0, 1)
            else:
                weights *= self.spectral_norm / torch.linalg.matrix_norm(weights, ord=2)
        self.feedback.clamp_(-1, 1)  # the norm alone allows a b above 1, with which the output would grow without end
