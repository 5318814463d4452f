"""The training loop."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.optim import lr_scheduler

from .batches import SMALLEST_SCALE, Batch, Sensor, Track, draw_windows, joined, measure, present, vary_motion
from .networks.base import Scales, VelocityNetwork
from .networks.fallback import WithFallback
from .settings import Augmentation, Design, Schedule, VelocityNetDesign
from .unfamiliar import make_unfamiliar

_FALLBACK_SCHEDULE = Schedule(epochs=1, windows=24, pings=150, decay="one_cycle", gradient_limit=0.3)


def fit(
    design: Design,
    sensor: Sensor,
    schedule: Schedule,
    changes: Augmentation,
    seed: int,
    tracks: Sequence[Track],
    on_step: Callable[[float], object],
) -> VelocityNetwork:
    """A trained network, on the CPU. Only `tracks` reach its weights and its scaling."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = design.build(measure_scales(tracks, sensor, changes), imu_bins=tracks[0].imu.shape[1])
    steps_per_epoch = sum(len(track.velocity) for track in tracks) / (schedule.windows * schedule.pings)
    steps = math.ceil(schedule.epochs * steps_per_epoch)
    more_steps = design.fallback_steps if isinstance(design, VelocityNetDesign) else 0

    def draw() -> Batch:
        windows = draw_windows(tracks, schedule.windows, schedule.pings, changes.pace, random)
        windows = vary_motion(windows, changes, sensor.period, random)
        return present(windows, measure(windows, sensor, changes, random), sensor.directions, network.coasts)

    def loss(errors: Tensor) -> Tensor:
        if schedule.loss == "squared":
            return errors.square().mean() / network.velocity_scale.std.square().mean()
        return _distance(errors, rounding=sensor.usual_noise / 15)

    _descend(network, draw, loss, schedule, steps, lambda done: on_step(done / (steps + more_steps)))
    if not more_steps:
        return network
    return add_fallback(
        network, sensor, changes, seed, tracks, more_steps, lambda done: on_step((steps + done) / (steps + more_steps))
    )


def add_fallback(
    specialist: VelocityNetwork,
    sensor: Sensor,
    changes: Augmentation,
    seed: int,
    tracks: Sequence[Track],
    steps: int,
    on_step: Callable[[int], object],
) -> VelocityNetwork:
    """The specialist as it is, with a fallback trained on its own tracks and on unfamiliar motions, side by side."""
    torch.manual_seed(seed)
    random = np.random.default_rng([seed, 1])
    network, schedule = WithFallback(measure_scales(tracks, sensor, changes), specialist), _FALLBACK_SCHEDULE

    def draw() -> Batch:
        familiar = schedule.windows * 3 // 8
        own = vary_motion(draw_windows(tracks, familiar, schedule.pings, 0, random), changes, sensor.period, random)
        other = draw_windows(tracks, schedule.windows - familiar, schedule.pings, 0, random)
        windows = joined(own, make_unfamiliar(other, sensor, random))
        return present(windows, measure(windows, sensor, changes, random), sensor.directions, network.coasts)

    def loss(errors: Tensor) -> Tensor:
        """Squared within the noise, so that hard motions count most, and not beyond, where outages would swamp it."""
        return _distance(errors / sensor.usual_noise, rounding=4)

    _descend(network, draw, loss, schedule, steps, on_step)
    return network


def _distance(errors: Tensor, rounding: float) -> Tensor:
    """The mean length of the errors, rounded off near zero, where a distance has no gradient."""
    return (errors.square().mean(dim=1) + rounding**2).sqrt().mean()


def _descend(
    network: VelocityNetwork,
    draw: Callable[[], Batch],
    measure_loss: Callable[[Tensor], Tensor],
    schedule: Schedule,
    steps: int,
    on_step: Callable[[int], object],
) -> None:
    """Gradient descent, which leaves the network on the CPU."""
    network.to("cuda" if torch.cuda.is_available() else "cpu").train()
    optimizer = _optimizer(network, schedule)
    decay = _decay(optimizer, schedule, steps)
    for step in range(steps):
        errors = _errors(network, draw())
        if not len(errors):
            continue
        loss = measure_loss(errors)
        if not loss.isfinite():
            raise ValueError(f"training diverged at step {step + 1} of {steps}: lower the learning_rate")
        optimizer.zero_grad()
        loss.backward()
        if schedule.gradient_limit:
            torch.nn.utils.clip_grad_norm_(network.parameters(), schedule.gradient_limit)
        optimizer.step()
        decay.step()
        network.constrain()
        on_step(step + 1)
    network.cpu().eval()


@torch.no_grad()
def track_errors(network: VelocityNetwork, track: Track, sensor: Sensor, draws: int = 20) -> np.ndarray:
    """The errors (n, 3) over a whole track from its first ping, for several draws of the beam noise."""
    copies = Track._make(None if field is None else np.stack([field] * draws) for field in track)
    beams = measure(copies, sensor, Augmentation(), np.random.default_rng(0))
    return _errors(network, present(copies, beams, sensor.directions, network.coasts)).numpy()


def measure_scales(tracks: Sequence[Track], sensor: Sensor, changes: Augmentation) -> Scales:
    velocity = np.concatenate([track.velocity for track in tracks])
    imu = np.concatenate([track.imu for track in tracks]).reshape(-1, 6) if tracks[0].imu.size else np.zeros((1, 6))
    if changes.mirror:
        velocity, imu = np.vstack([velocity, velocity * [1, -1, 1]]), np.vstack([imu, imu * [1, -1, 1, -1, 1, -1]])

    def statistics(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.nanmean(values, axis=0), np.maximum(np.nanstd(values, axis=0), SMALLEST_SCALE)

    return Scales(sensor.directions, sensor.period, sensor.usual_noise, *statistics(velocity), *statistics(imu))


def _errors(network: VelocityNetwork, batch: Batch) -> Tensor:
    device = network.velocity_scale.mean.device
    beams, usable, imu, truth = (torch.tensor(array, dtype=torch.float32, device=device) for array in batch)
    velocity, _ = network(beams, usable, imu, beams.new_zeros(len(beams), network.memory_size))
    return (velocity - truth)[truth.isfinite().all(dim=2)]


def _optimizer(network: VelocityNetwork, schedule: Schedule) -> torch.optim.Optimizer:
    named = list(network.named_parameters())
    groups = [
        {"params": [weights for name, weights in named if not name.endswith("memory_rate")]},
        {
            "params": [weights for name, weights in named if name.endswith("memory_rate")],
            "lr": schedule.memory_learning_rate or schedule.learning_rate,
        },
    ]
    kind = torch.optim.AdamW if schedule.optimizer == "adam" else torch.optim.SGD
    return kind(groups, lr=schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True)


def _decay(optimizer: torch.optim.Optimizer, schedule: Schedule, steps: int) -> lr_scheduler.LRScheduler:
    if schedule.decay == "one_cycle":
        peaks = [group["lr"] for group in optimizer.param_groups]
        return lr_scheduler.OneCycleLR(optimizer, peaks, total_steps=max(steps, 20), pct_start=0.1)
    milestones = [] if schedule.decay == "none" else [round(steps * schedule.decay / schedule.epochs)]
    return lr_scheduler.MultiStepLR(optimizer, milestones, gamma=0.1)
