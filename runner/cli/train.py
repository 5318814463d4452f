"""`seablocks train`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from ..errors import UsageError
from ..extras import require_extra
from ..files import check_output_path
from .common import app, progress_bar, say


@app.command()
def train(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A YAML file, or the name of a bundled recipe.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default RECIPE.safetensors, here.")
    ] = None,
    folds: Annotated[
        int, typer.Option(min=0, help="Also score it on held-out data, training this many more times.")
    ] = 0,
) -> None:
    """Train a velocity network or a controller.

    A recipe gives weights for BeamsNet, SNMNN or VelocityNet.
    The recipe `controllers` tunes and trains all the ROV controllers, and writes into a folder: by default controllers.
    The recipe `network_controller` trains the controller TrainedNetwork through the vehicle.
    """
    require_extra("train", "Training")
    import torch

    from ..training.train import train as train_recipe

    torch.set_num_threads(1)  # layers this small gain nothing from more, and the weights would depend on the count
    torch.set_flush_denormal(True)
    if recipe == "controllers":
        return _train_controllers(output or Path(recipe), folds)
    output = output or Path(Path(recipe).stem + ".safetensors")
    if recipe == "network_controller":
        return _train_through_plant(output, folds)
    with progress_bar(100, "training, in percent") as show:
        training = train_recipe(recipe, output, folds, lambda fraction: show(round(100 * fraction)))
    print(f"Wrote {output}: {training.variant}, with {training.parameters:,} parameters.")
    print("It knows speeds from {:.2f} to {:.2f} m/s.".format(*training.speed_range))
    if axes := training.held_out_rmse:
        pooled = np.sqrt(np.mean(np.square(axes)))
        print("Held-out RMSE: {:.4f} m/s (surge {:.4f}, sway {:.4f}, heave {:.4f}).".format(pooled, *axes))


def _train_controllers(folder: Path, folds: int) -> None:
    from ..training.controllers.train import train_controllers

    if folds:
        raise UsageError("The recipe controllers holds out its own test runs, so it takes no --folds.")
    train_controllers(folder, say)
    print(f"The weights and gains.yaml are in {folder}.")


def _train_through_plant(file: Path, folds: int) -> None:
    from ..training.controllers.through_plant import STEPS, train_through_plant

    if folds:
        raise UsageError("The recipe network_controller draws new runs for every step, so it takes no --folds.")
    check_output_path(file, [".safetensors"])
    with progress_bar(STEPS, "steps") as show:
        costs = train_through_plant(file, STEPS, show)
    print(f"Wrote {file}. The cost went from {1e3 * costs[0]:.1f} mm to {1e3 * np.mean(costs[-50:]):.1f} mm.")
