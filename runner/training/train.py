"""From a recipe to a file of weights."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from ...blocks.estimators.weights_file import Training, variant_name
from ..errors import Place, mistake
from ..files import check_output_path
from ..locating import locate
from .batches import Track
from .data import prepare, split
from .export import export_network
from .fitting import fit, track_errors
from .networks.base import VelocityNetwork
from .recipe import Recipe, read_recipe

Progress = Callable[[float], object]
"""Receives the fraction of the work that is done."""


def train(recipe: str | Path, output: str | Path, folds: int = 0, progress: Progress = lambda *_: None) -> Training:
    """Train a recipe (a file or a bundled name) and write its weights. A mistake raises DiagramError.

    With `folds`, it is also trained that many more times, each without a share of the data, to score it on the rest.
    """
    file = locate(recipe, what="recipe")
    settings = read_recipe(file)
    output = check_output_path(output, [".safetensors"])
    try:
        return _train(settings, file, output, folds, progress)
    except ValueError as error:
        raise mistake(Place(file), str(error)) from None


def _train(recipe: Recipe, file: Path, output: Path, folds: int, progress: Progress) -> Training:
    tracks, sensor, imu_seconds = prepare(recipe)
    if folds and not 2 <= folds <= len(tracks):
        raise ValueError(f"folds must be at least 2, and at most the number of missions, logs or runs, {len(tracks)}")

    def fit_to(seen: list[Track], stage: int) -> VelocityNetwork:
        settings = recipe.network, sensor, recipe.schedule, recipe.augmentation, recipe.seed
        return fit(*settings, seen, lambda fraction: progress((stage + fraction) / (folds + 1)))

    errors = []
    for fold in range(folds):
        seen, held_out = split(tracks, fold, folds)
        network = fit_to(seen, fold)
        errors += [track_errors(network, track, sensor) for track in held_out]
    network = fit_to(tracks, folds)

    speeds = np.linalg.norm(np.concatenate([track.velocity for track in tracks]), axis=1)
    training = Training(
        variant=variant_name(recipe.network.type, recipe.network.uses_imu),
        tilt=recipe.dvl.tilt,
        azimuths=recipe.dvl.azimuths.tolist(),
        mounting=recipe.dvl.mounting.tolist(),
        period=sensor.period,
        speed_range=(np.nanmin(speeds), np.nanmax(speeds)),
        imu_seconds=imu_seconds,
        past_pings=network.past_pings,
        coasts=network.coasts,
        parameters=sum(weights.numel() for weights in network.parameters()),
        recipe=file.name,
        held_out_rmse=np.sqrt(np.mean(np.concatenate(errors) ** 2, axis=0)).tolist() if errors else None,
    )
    shapes = [(1, 1, 4), (1, 1, 1), (1, 1, *tracks[0].imu.shape[1:]), (1, network.memory_size)]
    export_network(network, tuple(map(torch.zeros, shapes)), output, **training.model_dump())
    return training
