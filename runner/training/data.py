"""A recipe's data, ready to train on."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from .batches import Sensor, Track
from .recipe import Recipe
from .resampling import to_track, usual_interval

Item = TypeVar("Item")


class Data(NamedTuple):
    tracks: list[Track]
    sensor: Sensor
    imu_seconds: float


def prepare(recipe: Recipe) -> Data:
    dvl, tracks, imu_seconds, imu_bins = recipe.dvl, [], 0.0, 0
    assert dvl.period is not None
    for recording in recipe.source.recordings(recipe.seed):
        if recipe.network.uses_imu and not tracks:
            per_ping = max(round(dvl.period / usual_interval(recording, "accel")), 1)
            samples, imu_bins = recipe.network.imu_window(per_ping)
            imu_seconds = dvl.period * samples / per_ping
        tracks.append(to_track(recording, dvl.directions, dvl.period, imu_seconds, imu_bins))
    measured = [track.beam_errors for track in tracks if track.beam_errors is not None]
    noise = float(np.nanstd(np.concatenate(measured))) if measured else dvl.noise
    return Data(tracks, Sensor(dvl.directions, dvl.period, dvl.bias, dvl.scale_factor, noise), imu_seconds)


def split(tracks: Sequence[Item], fold: int, folds: int) -> tuple[list[Item], list[Item]]:
    """The tracks to train on, and those held out: whole ones, as neighbouring pings are much alike."""
    return [track for index, track in enumerate(tracks) if index % folds != fold], list(tracks[fold::folds])
