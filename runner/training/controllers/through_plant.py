"""A network controller that learns from the gradient of its own errors, through the vehicle."""

from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from torch import nn

from ....blocks.marine.vehicles import VEHICLES
from ...diagram import load
from ...locating import bundled
from ..export import export_network
from .scenarios import CURRENTS, LAW, MODEL_ERROR, TEST_SEED, TRAINING_SEED, random_cases
from .search import ACTIVITY_WEIGHT

STEPS, RUNS = 3000, 16
_RATE, _LONGEST_GRADIENT = 0.004, 1.0
_PERIOD, _MEMORIES, _UNITS = 0.1, 6, 8
_SCALES, _NEWTONS = (0.05, 0.35, 0.1), 500.0
"""A usual error, velocity and acceleration, and force."""
_FEATURES = 4 + _MEMORIES


class Pilot(nn.Module):
    """A recurrent cell for each body axis. It is odd, so it treats both directions alike.

    Each hidden unit is one weighted sum times the size of another, as drag is. It starts as a PI controller.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Parameter(0.3 * torch.randn(3, _FEATURES, 2 * _UNITS))
        weights, gains = torch.zeros(3, _FEATURES + _UNITS, 1 + _MEMORIES), torch.tensor([0.06, 0.2, 0.2])
        weights[:, 0, 0], weights[:, 0, 1], weights[:, 4, 0] = gains, gains, 1.0
        for memory, (source, rate) in enumerate([(0, 4.0), (0, 1.0), (1, 1.0), (2, 4.0), (4, 0.3)], 1):
            weights[:, source, 1 + memory], weights[:, 4 + memory, 1 + memory] = rate, -rate
        self.last = nn.Parameter(weights)

    def forward(
        self, error: torch.Tensor, velocity: torch.Tensor, acceleration: torch.Tensor, memory: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The last memory rises from 0 to 1, which lets it correct harder while the current is still unknown."""
        seen = [each / scale for each, scale in zip((error, velocity, acceleration), _SCALES, strict=True)]
        kept, settled = memory[:-1].reshape(3, _MEMORIES), memory[-1:]
        features = torch.cat([each[:, None] for each in (*seen, seen[0] * (1 - settled))] + [kept], 1)[:, None]
        sums = features @ self.hidden
        units = sums[..., :_UNITS] * sums[..., _UNITS:].tanh().abs()
        found = (torch.cat([features, 0.3 * units], 2) @ self.last)[:, 0]
        kept = kept + _PERIOD * found[:, 1:]
        return _NEWTONS * found[:, 0], torch.cat([kept.reshape(-1), settled + 0.04 * (1 - settled)])

    def save(self, file: Path) -> None:
        export_network(self, (*(torch.zeros(3) for _ in range(3)), torch.zeros(3 * _MEMORIES + 1)), file)


def wrong_vehicles(random: np.random.Generator, count: int) -> dict[str, np.ndarray]:
    """Cases in which the vehicle's masses and drags each differ from the preset by their own draw."""
    cases = {}
    for name in ("mass", "added_mass", "linear_damping", "quadratic_damping"):
        value = np.array(VEHICLES["rrc_rov_ii"][name])
        cases[f"rov.{name}"] = value * random.uniform(1 - MODEL_ERROR, 1 + MODEL_ERROR, (count, *value.shape))
    return cases


def _practice(random: np.random.Generator) -> dict[str, np.ndarray]:
    """Most currents are the scenario's. The others are weaker and come from any side. Every other one wanders."""
    speed, alpha, beta = random.uniform([0.5, 0, 0], [0.6, np.pi / 2, np.pi / 2], (RUNS, 3)).T
    others = slice(RUNS // 4)
    speed[others], alpha[others], beta[others] = random.uniform([0, -np.pi, -1.2], [0.4, np.pi, 1.2], (RUNS // 4, 3)).T
    wander = np.where(np.arange(RUNS) % 2, random.uniform(0.01, 0.06, RUNS), 1e-6)
    seas = {"current": speed, "alpha": alpha, "beta": beta, "sea.wander": wander}
    return {"run": random.integers(2**40, size=RUNS), **seas, **wrong_vehicles(random, RUNS)}


def train_through_plant(file: Path, steps: int = STEPS, progress: Callable[[int], object] | None = None) -> list[float]:
    """Write the weights for `TrainedNetwork`, and give the geometric mean of the cost at each step."""
    torch.manual_seed(TRAINING_SEED)
    pilot, random, costs = Pilot(), np.random.default_rng(TRAINING_SEED), []
    optimiser = torch.optim.Adam(pilot.parameters(), betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, steps, pct_start=0.1, cycle_momentum=False)
    with TemporaryDirectory() as folder:
        pilot.save(untrained := Path(folder) / "untrained.safetensors")
        practice = bundled()["rov_path"].parent / "parts" / "controller_practice.yaml"
        diagram = load(practice, {f"{LAW}.weights": str(untrained), "activity_weight": ACTIVITY_WEIGHT})
        cost = diagram.torch_function("cost")
        for step in range(steps):
            optimiser.zero_grad()
            loss = cost({LAW: pilot}, cases=_practice(random), seed=TRAINING_SEED).log().mean()
            loss.backward()
            nn.utils.clip_grad_norm_(pilot.parameters(), _LONGEST_GRADIENT)
            optimiser.step()
            schedule.step()
            costs.append(loss.exp().item())
            if progress:
                progress(step + 1)
    pilot.save(file)
    return costs


def compare(
    weights: Path | None = None, runs: int = 200, seed: int = TEST_SEED, scenarios: Iterable[str] = CURRENTS
) -> pd.DataFrame:
    """Mean scores in some scenarios. All controllers meet the same wrong vehicles, currents and noise."""
    rows = {}
    for scenario, wander, name in product(scenarios, (0.0, 0.05), ("AFC", "ModelTracker", "TrainedNetwork")):
        cases = random_cases(scenario, "AFC", runs, seed) | wrong_vehicles(np.random.default_rng([seed, 2]), runs)
        settings = {f"{LAW}.weights": str(weights)} if weights and name == "TrainedNetwork" else {}
        table = (
            load(scenario, {"controller": name, "sea.wander": wander} | settings).batch(cases=cases, seed=seed).table
        )
        rows[scenario, f"wander {wander} m/s", name] = {
            "path error, mm": 1e3 * table["path_error"].mean(skipna=False),
            "largest": 1e3 * table["path_error"].max(),
            "tracking error, mm": 1e3 * table["tracking_error"].mean(),
            "activity, N/s": table["activity"].mean(),
        }
    return pd.DataFrame(rows).T.sort_index()
