"""The models that learn to imitate the AFC, each fitted to one axis at a time."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch

from ....blocks.controllers.imitation import Model, Tensors, perceptron, sugeno
from .fitting import Draw, Pairs, Weights, hybrid_learning, levenberg_marquardt, until_no_better
from .samples import DataSet, Samples
from .scenarios import TRAINING_SEED

_CHECKED_ROWS = 20_000
_SETS = 5


def _layers(**sizes: tuple[int, ...]) -> Weights:
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in sizes.items()}
    return weights | {f"{name}_bias": 0.3 * torch.randn(shape[1:]) for name, shape in sizes.items()}


def _gain_network(tensors: Tensors, inputs: Any, library: Any) -> Any:
    """NNPID's network, whose three outputs move the gains on e, de and the integral."""
    hidden = library.tanh(inputs[:, :2] @ tensors["hidden"] + tensors["hidden_bias"])
    factors = 1 + library.tanh(hidden @ tensors["outer"] + tensors["outer_bias"])
    return (tensors["middles"] * factors * inputs).sum(1)


class Imitator(NamedTuple):
    model: Model
    inputs: int
    start: Callable[[], Weights]
    learning: Callable[[Model, Weights, Draw], Iterator[Weights]] = levenberg_marquardt


DESIGNS = {
    "ANN": Imitator(perceptron, 3, lambda: _layers(first=(3, 32), second=(32, 16), last=(16,))),
    "ANN_paper": Imitator(perceptron, 2, lambda: _layers(first=(2, 32), second=(32, 16), last=(16,))),
    "ANFIS": Imitator(
        sugeno,
        3,
        lambda: {"centres": torch.linspace(-0.8, 0.8, _SETS).repeat(2, 1), "widths": torch.full((2, _SETS), 0.25)},
        hybrid_learning,
    ),
    # The block learns only as it runs. This fit is for the paper's table, which scores it on the data too.
    "NNPID": Imitator(
        _gain_network, 3, lambda: _layers(hidden=(2, 5), outer=(5, 3)) | {"middles": torch.full((3,), 0.5)}
    ),
}


class Imitation(NamedTuple):
    tensors: dict[str, np.ndarray]
    """What the block's file holds."""
    curves: list[np.ndarray]
    """For each axis, a row for each epoch: the training and the validation MSE, in N²."""
    seconds: float
    test_mse: np.ndarray
    """For each axis, against the AFC's output, in N²."""
    test_variance: np.ndarray


def _scaled(samples: Samples, axis: int, count: int, ranges: np.ndarray) -> Pairs:
    inputs = np.clip(samples.inputs[:, :, axis, :count].reshape(-1, count) / ranges[:count], -1, 1)
    return Pairs(torch.tensor(inputs).float(), torch.tensor(samples.demand[:, :, axis].ravel() / ranges[-1]).float())


def _drawing(pairs: Pairs) -> Draw:
    """Nearly all samples lie near e = 0, so a quarter of each draw favours those far from it."""
    odds = (pairs.inputs[:, :2] ** 2).sum(1).double().cumsum(0)

    def draw(count: int) -> Pairs:
        rare = torch.searchsorted(odds, odds[-1] * torch.rand(count // 4, dtype=torch.float64))
        rows = torch.cat([rare, torch.randint(len(odds), (count - len(rare),))])
        return Pairs(pairs.inputs[rows], pairs.targets[rows])

    return draw


def fit(name: str, data: DataSet) -> Imitation:
    design, afc, began = DESIGNS[name], data.teacher, time.perf_counter()
    largest = [np.abs(each).max(axis=(0, 1)) for each in data.training]
    axes, curves, outputs = [], [], []
    with torch.random.fork_rng():
        torch.manual_seed(TRAINING_SEED)
        for axis, ranges in enumerate(np.column_stack(largest)):
            training, validation, test = (_scaled(each, axis, design.inputs, ranges) for each in data[1:])
            epochs = design.learning(design.model, design.start(), _drawing(training))
            weights, curve = until_no_better(design.model, epochs, training.draw(_CHECKED_ROWS), validation)
            axes.append({key: each.numpy() for key, each in weights.items()} | {"ranges": ranges})
            curves.append(np.array(curve) * ranges[-1] ** 2)
            outputs.append(design.model(weights, test.inputs, torch).numpy() * ranges[-1])
    tensors = {key: np.stack([each[key] for each in axes]) for key in axes[0]}
    tensors["gains"] = np.column_stack([gain * np.ones(3) for gain in (afc.kp, afc.ki, afc.kd)])
    tensors["filter"] = np.full(3, afc.filter or 0.0)
    truth = afc.limit(data.test.demand.reshape(-1, 3))
    test_mse = np.mean((afc.limit(np.column_stack(outputs)) - truth) ** 2, axis=0)
    return Imitation(tensors, curves, time.perf_counter() - began, test_mse, truth.var(axis=0))
