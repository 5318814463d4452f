"""The modified BeamsNet: convolutions over a window of pings and, in version 1, of IMU samples."""

import itertools

import torch
from torch import Tensor, nn

from .base import Scales, VelocityNetwork, with_past


class ResidualConvolution(nn.Module):
    """x + tanh(convolution of length 2), flattened. The oldest sample has no predecessor and is left out."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(channels, channels, kernel_size=2)

    def forward(self, windows: Tensor) -> Tensor:
        return (windows[:, :, 1:] + torch.tanh(self.convolution(windows))).flatten(1)


class BeamsNet(VelocityNetwork):
    def __init__(self, scales: Scales, imu_bins: int, past_pings: int, layers: list[int]) -> None:
        super().__init__(scales)
        self.past_pings, self.memory_size = past_pings, 4 * past_pings
        self.beam_head = ResidualConvolution(4)
        self.imu_head = ResidualConvolution(6) if imu_bins else None
        sizes = [4 * past_pings + 6 * max(imu_bins - 1, 0), *layers]
        self.dense = nn.Sequential(
            *(nn.Sequential(nn.Linear(*pair), nn.LeakyReLU(0.1)) for pair in itertools.pairwise(sizes))
        )
        self.last = nn.Linear(sizes[-1] + 8, 3)

    def forward(self, beams: Tensor, usable: Tensor, imu: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        windows, memory = with_past(self.beam_scale(beams), memory)
        windows = windows.flatten(0, 1)
        features = self.beam_head(windows)
        if self.imu_head is not None:
            features = torch.cat([features, self.imu_head(self.imu_scale(imu).flatten(0, 1).mT)], dim=1)
        past_mean, current = windows[:, :, :-1].mean(dim=2), windows[:, :, -1]
        velocity = self.last(torch.cat([self.dense(features), past_mean, current], dim=1))
        return self.velocity_scale.undo(velocity.unflatten(0, beams.shape[:2])), memory
