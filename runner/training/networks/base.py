"""What the velocity networks have in common."""

from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn


class Scales(NamedTuple):
    """The DVL, and the statistics of the training data, which a network keeps with its weights."""

    directions: np.ndarray  # (4, 3), a row a beam
    period: float
    beam_noise: float
    velocity_mean: np.ndarray
    velocity_std: np.ndarray
    imu_mean: np.ndarray  # accel, then gyro
    imu_std: np.ndarray

    @property
    def least_squares(self) -> np.ndarray:
        """The matrix from beams to velocity."""
        return np.linalg.pinv(self.directions)

    @property
    def velocity_noise(self) -> np.ndarray:
        """The standard deviation of the least-squares velocity, by axis."""
        return self.beam_noise * np.linalg.norm(self.least_squares, axis=1)


class Standardize(nn.Module):
    """To zero mean and unit spread. A missing value becomes the mean."""

    mean: Tensor
    std: Tensor

    def __init__(self, mean: np.ndarray, std: np.ndarray) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean, dtype=torch.float32))
        self.register_buffer("std", torch.tensor(std, dtype=torch.float32))

    def forward(self, values: Tensor) -> Tensor:
        return torch.where(values.abs() < torch.inf, (values - self.mean) / self.std, 0.0)

    def undo(self, values: Tensor) -> Tensor:
        return values * self.std + self.mean


class VelocityNetwork(nn.Module):
    """A causal map from pings to velocities. Training passes it many pings at once, and a block one at a time.

    forward(beams (batch, pings, 4), usable (batch, pings, 1), imu (batch, pings, bins, 6), memory (batch, size))
    returns the velocities (batch, pings, 3) and the memory after the last ping. The memory starts as zeros.
    """

    # A network that does not coast is never shown an unusable ping: its block holds the output and the memory.
    coasts: ClassVar[bool] = False
    memory_size: int
    past_pings = 0  # how many pings the memory holds as they came

    def __init__(self, scales: Scales) -> None:
        super().__init__()
        beam_std = np.sqrt(scales.directions**2 @ scales.velocity_std**2 + scales.beam_noise**2)
        self.beam_scale = Standardize(scales.directions @ scales.velocity_mean, beam_std)
        self.velocity_scale = Standardize(scales.velocity_mean, scales.velocity_std)
        self.imu_scale = Standardize(scales.imu_mean, scales.imu_std)

    def constrain(self) -> None:
        """Put the weights back within their limits after a gradient step."""


def with_past(beams: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
    """Each ping after those before it (batch, pings, 4, past + 1), and the flat past for the next call."""
    joined = torch.cat([past.unflatten(1, (-1, 4)), beams], dim=1)
    return joined.unfold(1, past.shape[1] // 4 + 1, 1), joined[:, beams.shape[1] :].flatten(1)


def scan(keep: Tensor, add: Tensor, state: Tensor) -> Tensor:
    """state(k) = keep(k) state(k - 1) + add(k), for each ping k along the second axis."""
    states = []
    for kept, added in zip(keep.expand_as(add).unbind(1), add.unbind(1), strict=True):
        state = torch.addcmul(added, kept, state)
        states.append(state)
    return torch.stack(states, dim=1)


def previous(sequence: Tensor, before: Tensor) -> Tensor:
    """A sequence (batch, pings, size) delayed by one ping, starting with `before`."""
    return torch.cat([before[:, None], sequence[:, :-1]], dim=1)
