"""Levenberg-Marquardt and ANFIS's hybrid learning, as steps for one loop with early stopping."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from ....blocks.controllers.imitation import Model, rule_shares, sugeno

MOST_EPOCHS = 500
PATIENCE, PROGRESS = 6, 0.98
"""Training stops after this many epochs in which the validation error has not fallen to this share of its best."""
JACOBIAN_ROWS = 4000
LEAST_SQUARES_ROWS = 20_000
_LARGEST_DAMPING = 1e6

Weights = dict[str, Tensor]


class Pairs(NamedTuple):
    inputs: Tensor
    targets: Tensor

    def draw(self, count: int) -> "Pairs":
        rows = torch.randint(len(self.targets), (count,))
        return Pairs(self.inputs[rows], self.targets[rows])

    def error(self, model: Model, weights: Weights) -> Tensor:
        return torch.mean((model(weights, self.inputs, torch) - self.targets) ** 2)


Draw = Callable[[int], Pairs]
"""Gives that many training samples, drawn afresh."""


def levenberg_marquardt(model: Model, weights: Weights, draw: Draw) -> Iterator[Weights]:
    """w -= (J'J + damping)^-1 J'r, with the Jacobian J of a fresh subsample in each epoch."""
    sizes, damping = [each.numel() for each in weights.values()], 1e-2
    gradients = torch.vmap(torch.func.grad(lambda trial, row: model(trial, row[None], torch)[0]), in_dims=(None, 0))
    while damping < _LARGEST_DAMPING:
        batch, check = draw(JACOBIAN_ROWS), draw(JACOBIAN_ROWS)
        jacobian = torch.cat([each.reshape(JACOBIAN_ROWS, -1) for each in gradients(weights, batch.inputs).values()], 1)
        residuals = model(weights, batch.inputs, torch) - batch.targets
        curvature, slope = (jacobian.T @ jacobian).double(), (jacobian.T @ residuals).double()
        # A step is judged on other rows too, or the damping would fall until each step fitted only its own subsample.
        both = Pairs(*map(torch.cat, zip(batch, check, strict=True)))
        before = both.error(model, weights)
        while damping < _LARGEST_DAMPING:
            step = torch.linalg.solve(curvature + damping * JACOBIAN_ROWS * torch.eye(len(slope)), slope).float()
            parts = zip(weights.items(), step.split(sizes), strict=True)
            trial = {name: each - part.reshape(each.shape) for (name, each), part in parts}
            if both.error(model, trial) < before:
                weights, damping = trial, damping / 5
                break
            damping *= 5
        yield weights


def hybrid_learning(_: Model, weights: Weights, draw: Draw) -> Iterator[Weights]:
    """Each epoch solves for the rules' conclusions by least squares, then moves the sets down the gradient."""
    sets = {name: weights[name].clone().requires_grad_() for name in ("centres", "widths")}
    optimiser = torch.optim.Adam(sets.values(), lr=0.02)
    while True:
        batch, fixed = draw(LEAST_SQUARES_ROWS), {name: each.detach().clone() for name, each in sets.items()}
        terms, targets = torch.nn.functional.pad(batch.inputs, (0, 1), value=1.0).double(), batch.targets.double()
        # The rules depart from one common plane, so that a rule with little data keeps to it rather than to zero.
        plane = torch.linalg.lstsq(terms, targets[:, None]).solution
        design = (terms[:, :, None] * rule_shares(fixed, batch.inputs, torch)[:, None, :]).flatten(1)
        normal = design.T @ design + 1e-7 * len(design) * torch.eye(design.shape[1])
        departures = torch.linalg.solve(normal, design.T @ (targets - (terms @ plane)[:, 0]))
        rules = (plane + departures.reshape(len(plane), -1)).float()
        conclusions = {"slopes": rules[:-1], "offsets": rules[-1]}
        yield fixed | conclusions
        optimiser.zero_grad()
        batch.error(sugeno, sets | conclusions).log().backward()
        optimiser.step()
        sets["widths"].data.clamp_(min=0.1)  # narrower sets could leave a gap in which no rule fires


def until_no_better(
    model: Model, epochs: Iterator[Weights], training: Pairs, validation: Pairs
) -> tuple[Weights, list]:
    """The weights that did best on the validation data, and each epoch's training and validation error."""
    best, least, mark, waited, curve = {}, float("inf"), float("inf"), 0, []
    for _, weights in zip(range(MOST_EPOCHS), epochs, strict=False):
        error = float(validation.error(model, weights))
        curve.append((float(training.error(model, weights)), error))
        if error < least:
            best, least = weights, error
        mark, waited = (error, 0) if error < PROGRESS * mark else (mark, waited + 1)
        if waited >= PATIENCE:
            break
    return best, curve
