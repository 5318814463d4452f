"""The 13 sea missions of the Snapir AUV (Cohen and Klein, 2025), read from disk and put on one clock."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

MISSIONS = range(1, 14)
PINGS = 400
IMU_SAMPLES_PER_PING = 100
LATITUDE = np.radians(32.86)

# The IMU row that lines up with the first ping of each mission, fitted against the logged attitude.
_IMU_OFFSETS = dict(zip(MISSIONS, (-42, -46, -47, -43, 49, 43, -44, -42, -41, -46, 44, 47, -46), strict=True))
_TO_FORWARD_RIGHT_DOWN = np.array([1.0, -1.0, 1.0])
_EQUATORIAL_RADIUS, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3


class Mission(NamedTuple):
    """One mission from t = 0 to 399 s. The arrays are shared between callers, and so read-only."""

    velocity: np.ndarray  # (400, 3) at 1 Hz, body frame
    accel: np.ndarray  # (39901, 3) at 100 Hz
    gyro: np.ndarray  # (39901, 3) at 100 Hz
    attitude: np.ndarray  # (400, 3) at 1 Hz
    position: np.ndarray  # (400, 3) at 1 Hz: north and east of the start, and depth


def snapir_folder() -> Path:
    """Where the missions are kept: under $SEABLOCKS_DATA, else in the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SEABLOCKS_DATA") or user_cache_path("seablocks")).expanduser() / "snapir"


def mission_file(kind: str, number: int) -> str:
    """The path of a mission's DVL, GT or IMU file inside the data set."""
    return f"Trajectory{number}/{kind}_trajectory{number}.csv"


def load_mission(number: int) -> Mission:
    if number not in MISSIONS:
        raise ValueError(f"Snapir has missions {MISSIONS[0]} to {MISSIONS[-1]}, not {number}")
    return _read_mission(snapir_folder(), int(number))


@cache
def _read_mission(folder: Path, number: int) -> Mission:
    def read(kind: str, columns: list[str], rows: int) -> np.ndarray:
        return _read_columns(folder / mission_file(kind, number), columns, rows)

    # The files' time columns are stretched to end at 400 s, so rows are counted instead.
    samples = (PINGS - 1) * IMU_SAMPLES_PER_PING + 1
    velocity = read("DVL", [f"DVL {axis} [m/s]" for axis in "XYZ"], PINGS)
    angles = [f"{angle} [rad]" for angle in ("Roll", "Pitch", "Yaw", "Latitude", "Longitude")]
    pose = read("GT", [*angles, "Altitude [m]"], PINGS)[:PINGS]
    imu = read("IMU", [f"ACC {axis} [m/s^2]" for axis in "XYZ"] + [f"GYRO {axis} [rad/s]" for axis in "XYZ"], samples)
    imu = imu.take(np.arange(samples) + _IMU_OFFSETS[number], axis=0, mode="clip")
    accel, gyro = imu[:, :3] * _TO_FORWARD_RIGHT_DOWN, imu[:, 3:] * _TO_FORWARD_RIGHT_DOWN
    mission = Mission(velocity[:PINGS], accel, gyro, pose[:, :3], _local_position(*pose[:, 3:].T))
    for array in mission:
        array.flags.writeable = False
    return mission


def _local_position(latitude: np.ndarray, longitude: np.ndarray, altitude: np.ndarray) -> np.ndarray:
    """On the plane that touches the WGS 84 ellipsoid at the first point."""
    shortening = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude[0]) ** 2
    normal_radius = _EQUATORIAL_RADIUS / np.sqrt(shortening)
    meridian_radius = normal_radius * (1 - _ECCENTRICITY_SQUARED) / shortening
    north = (latitude - latitude[0]) * meridian_radius
    east = (longitude - longitude[0]) * normal_radius * np.cos(latitude[0])
    return np.column_stack([north, east, -altitude])


def _read_columns(file: Path, columns: list[str], least_rows: int) -> np.ndarray:
    from pyarrow import ArrowException, csv

    remedy = "run `seablocks fetch snapir`"
    if not file.is_file():
        raise ValueError(f"the Snapir file {file} is missing: {remedy}, or set SEABLOCKS_DATA to where the data is")
    options = csv.ConvertOptions(column_types=dict.fromkeys(columns, "float64"), include_columns=columns)
    try:
        table = csv.read_csv(file, convert_options=options)
    except (ArrowException, OSError) as error:
        raise ValueError(f"the Snapir file {file} is damaged ({error}): {remedy}") from error
    if table.num_rows < least_rows:
        raise ValueError(f"the Snapir file {file} has only {table.num_rows} of {least_rows} rows: {remedy}")
    # to_numpy() on a column would import pandas, which takes longer than reading the file.
    return np.asarray(table.combine_chunks().to_batches()[0].to_tensor(null_to_nan=True))
