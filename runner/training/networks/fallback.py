"""A fallback for motions unlike the training data: a mixture of experts.

A network that has learned one vehicle's habits is wrong where they do not hold. Beside it runs a bank of trackers that
assume nothing of the speed or its direction: exponential smoothing of the least-squares velocity, once, twice and
three times over, so that they follow a level, a ramp and a curve. For each axis a small LSTM watches how far every
expert lies from the measurement, weighs the trackers, and decides how far to believe the specialist.
"""

import torch
from torch import Tensor, nn

from .base import Scales, VelocityNetwork, scan

RETENTIONS = (0.0, 0.5, 0.7, 0.85, 0.95, 0.99)  # the share of its past that a tracker keeps at each ping
ORDERS = 3
TRACKERS = (len(RETENTIONS) - 1) * ORDERS + 1  # the first retention only holds the measurement; one tracker is rest
HIDDEN = 24
CONTEXT = 6  # features that each axis gets from all three
LARGEST_RESIDUAL = 4.0  # in sigmas of the noise: a tracker further from the measurement is lagging


class WithFallback(VelocityNetwork):
    coasts = True
    least_squares: Tensor
    noise: Tensor
    retentions: Tensor

    def __init__(self, scales: Scales, specialist: VelocityNetwork) -> None:
        super().__init__(scales)
        self.specialist = specialist.requires_grad_(False)
        self.register_buffer("least_squares", torch.tensor(scales.least_squares.T).float())
        self.register_buffer("noise", torch.tensor(scales.velocity_noise).float())
        self.register_buffer("retentions", torch.tensor(RETENTIONS))
        self.memory_parts = [specialist.memory_size, 3 * HIDDEN, 3 * HIDDEN, len(RETENTIONS)]
        self.memory_parts += [3 * len(RETENTIONS)] * ORDERS
        self.memory_size = sum(self.memory_parts)
        residuals = TRACKERS + 1
        self.context = nn.Sequential(nn.Linear(3 * (residuals + 2) + 2, 3 * CONTEXT), nn.Tanh())
        self.lstm = nn.LSTM(residuals + 1 + CONTEXT, HIDDEN, batch_first=True)
        last = nn.Linear(HIDDEN, 2 * TRACKERS + 2)
        nn.init.normal_(last.weight, std=0.01)
        nn.init.zeros_(last.bias)
        self.head = nn.Sequential(nn.Linear(HIDDEN, HIDDEN), nn.Tanh(), last)

    def forward(self, beams: Tensor, usable: Tensor, imu: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        own_memory, hidden, cell, counts, *levels = memory.split(self.memory_parts, dim=1)
        special, own_memory = self.specialist(beams, usable, imu, own_memory)
        counts = scan(self.retentions, usable.expand(-1, -1, len(RETENTIONS)), counts)
        tracks, levels = _smooth(beams @ self.least_squares, usable / (counts + 1e-9), levels)
        measured = tracks[0][..., 0]
        rest = torch.zeros_like(special)[..., None]
        experts = torch.cat([*(track[..., 1:] for track in tracks), rest, special[..., None]], dim=3)
        misses = ((measured[..., None] - experts) / self.noise[:, None]).clamp(-25, 25)
        residuals, misses = misses.clamp(-LARGEST_RESIDUAL, LARGEST_RESIDUAL), misses / (1 + misses.abs() / 8)

        lead = torch.tanh((special - tracks[0][..., 2]) / self.noise)
        novelty = torch.tanh(self.velocity_scale(tracks[0][..., 2]) / 4)
        shared = [misses.flatten(2) / 2, lead, 2 * novelty, 1 - usable, 1 / (1 + counts[..., -1:])]
        context = self.context(torch.cat(shared, dim=2)).unflatten(2, (3, CONTEXT))
        features = torch.cat([misses, 2 * lead[..., None], context], dim=3)
        # The axes share one LSTM, as rows of its batch.
        state = hidden.reshape(1, -1, HIDDEN).clone(), cell.reshape(1, -1, HIDDEN).clone()
        summary, (hidden, cell) = self.lstm(features.transpose(1, 2).flatten(0, 1), state)
        decisions = self.head(summary).unflatten(0, (-1, 3)).transpose(1, 2)
        choice, shaping, belief = decisions.split([TRACKERS + 1, TRACKERS, 1], dim=3)

        # The spare choice is the measurement itself. Signed weights on top can shape a filter that resonates in waves.
        weights = torch.softmax(choice, dim=3)[..., :TRACKERS] + 0.1 * shaping
        general = measured - self.noise * (weights * residuals[..., :TRACKERS]).sum(dim=3)
        velocity = general + torch.sigmoid(2 * belief[..., 0]) * (special - general)
        states = [state.reshape(-1, 3 * HIDDEN) for state in (hidden, cell)]
        return velocity, torch.cat([own_memory, *states, counts[:, -1], *levels], dim=1)


def _smooth(measured: Tensor, gains: Tensor, levels: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
    """Each order's tracks (batch, pings, 3, retentions) and last levels. An order smooths what those before it left."""
    gains, track, tracks, latest = gains[:, :, None], torch.zeros_like(measured[..., None]), [], []
    for level in levels:
        smoothed = scan(1 - gains, gains * (measured[..., None] - track), level.unflatten(1, (3, -1)))
        track = track + smoothed
        tracks.append(track)
        latest.append(smoothed[:, -1].flatten(1))
    return tracks, latest
