"""Lines against one another, as a path in a plane or in space."""

from collections.abc import Sequence

import numpy as np

from ....runner import quaternion_from_euler, rotation_matrix
from .line import Line


def path_of(lines: Sequence[Line], end: float, slots: int = 250) -> tuple[np.ndarray, np.ndarray]:
    """Times, and a row of coordinates for each. Every line's extremes are among them, so no excursion is lost."""
    time = np.unique(np.concatenate([line.thinned(0, end, 2 * slots)[0] for line in lines]))
    points = np.column_stack([line.at(time) for line in lines])
    return time, np.where(np.abs(points) < 1e100, points, np.nan)


def point_of(lines: Sequence[Line], moment: float) -> np.ndarray:
    return np.array([line.at(moment) for line in lines])


def rotation_of(attitude: np.ndarray) -> np.ndarray:
    """From body to world, for roll, pitch and yaw or for a quaternion. Level and northward if it is not known."""
    if len(attitude) == 3 and np.isfinite(attitude).all():
        attitude = quaternion_from_euler(attitude)
    size = np.linalg.norm(attitude) if len(attitude) == 4 else 0
    return rotation_matrix(attitude / size) if 0 < size < np.inf else np.eye(3)


class Paths:
    """Keeps the paths of the last frame, since most runs do not change from one frame to the next."""

    def __init__(self) -> None:
        self._kept: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}
        self._used: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}

    def next_frame(self) -> None:
        self._kept, self._used = self._used, {}

    def get(self, lines: Sequence[Line], end: float) -> tuple[np.ndarray, np.ndarray]:
        key = (*lines, end)
        self._used[key] = self._kept.get(key) or path_of(lines, end)
        return self._used[key]
