"""VelocityNet: a running mean of the least-squares velocity, steered by an LSTM.

The velocity is taken as a quick part, which the LSTM infers (a turn's sideslip, a wave), plus a slow level (the
cruise, the current). The level is a weighted mean of what the quick part leaves unexplained; the LSTM chooses how
much each ping counts, how much of the past to forget and how the level drifts. A mean settles from a cold start as
fast as the noise allows and holds at any speed, neither of which a bare recurrent network learns from little data.
"""

import torch
from torch import Tensor, nn

from .base import Scales, VelocityNetwork, previous, scan

IMU_FEATURES = 32


class VelocityNet(VelocityNetwork):
    coasts = True
    least_squares: Tensor
    noise: Tensor
    quarter_turn: Tensor

    def __init__(self, scales: Scales, imu_bins: int, hidden: int, agility: float, smoothing: float) -> None:
        super().__init__(scales)
        self.register_buffer("least_squares", torch.tensor(scales.least_squares.T).float())
        self.register_buffer("noise", torch.tensor(scales.velocity_noise).float())
        self.register_buffer("quarter_turn", torch.tensor([[0.0, -1, 0], [1, 0, 0], [0, 0, 0]]))
        self.period, self.agility, self.smoothing = scales.period, agility, smoothing
        self.memory_parts = [hidden, hidden, 3, 3, 3, 1]
        self.memory_size = sum(self.memory_parts)
        self.imu_head = nn.Sequential(nn.Linear(6 * imu_bins, IMU_FEATURES), nn.Tanh()) if imu_bins else None
        self.lstm = nn.LSTM(7 + (IMU_FEATURES if imu_bins else 0), hidden, batch_first=True)
        last = nn.Linear(hidden, 15)
        nn.init.normal_(last.weight, std=0.01)  # training starts from a plain exponential mean
        nn.init.zeros_(last.bias)
        self.head = nn.Sequential(nn.Linear(hidden, hidden), nn.Tanh(), last)

    def forward(self, beams: Tensor, usable: Tensor, imu: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        hidden, cell, level, weight, last_measured, last_usable = memory.split(self.memory_parts, dim=1)
        measured = beams @ self.least_squares - self.velocity_scale.mean
        # Ping-to-ping changes, in units of the noise, are too small to see in the velocities of a precise DVL.
        change = (measured - previous(measured, last_measured)) * previous(usable, last_usable) / self.noise
        features = [usable * measured / self.velocity_scale.std, usable * torch.tanh(change / 4), 1 - usable]
        if self.imu_head is not None:
            features.append(self.imu_head(self.imu_scale(imu).flatten(2)))
        summary, (hidden, cell) = self.lstm(torch.cat(features, dim=2), (hidden[None].clone(), cell[None].clone()))
        quick, correction, drift, keep, trust = self.head(summary).split(3, dim=2)

        trust = usable * torch.sigmoid(trust)
        weights = scan(torch.sigmoid(keep + self.smoothing), trust, weight)
        gain = trust / (weights + 1e-6)
        news = (
            gain * (measured - self.noise * quick)
            + (1 - gain) * self.agility * self.period * self.velocity_scale.std * drift
        )
        levels = (
            scan(1 - gain, news, level) if self.imu_head is None else self._turning_scan(1 - gain, news, level, imu)
        )
        # While few pings back the level, it is drawn towards the mean of the training data.
        confidence = weights / (weights + 0.5 * (self.noise / self.velocity_scale.std) ** 2)
        velocity = self.velocity_scale.mean + confidence * levels + self.noise * (quick + 0.3 * correction)
        latest = [sequence[:, -1] for sequence in (levels, weights, measured, usable)]
        return velocity, torch.cat([hidden[0], cell[0], *latest], dim=1)

    def _turning_scan(self, keep: Tensor, add: Tensor, level: Tensor, imu: Tensor) -> Tensor:
        """As `scan`, for a level that is fixed in the world, like a current, and so turns against the vehicle."""
        turn = self.period * self.imu_scale.undo(self.imu_scale(imu))[..., 5].mean(dim=2, keepdim=True)
        along = keep * torch.cat([turn.cos(), turn.cos(), torch.ones_like(turn)], dim=2)
        levels = []
        for added, kept, turned in zip(add.unbind(1), along.unbind(1), (keep * turn.sin()).unbind(1), strict=True):
            level = torch.addcmul(torch.addcmul(added, kept, level), turned, level @ self.quarter_turn)
            levels.append(level)
        return torch.stack(levels, dim=1)
