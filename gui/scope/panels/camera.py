"""From north, east and down to pixels."""

import numpy as np

_DISTANCE = 4.0
"""From the middle of the scene, in the scene's radii."""


class Camera:
    def __init__(self) -> None:
        self.reset()
        self._target, self._radius = np.zeros(3), 1.0
        self._axes, self._scale, self._middle = np.eye(3), 1.0, np.zeros(2)

    def reset(self) -> None:
        self.bearing, self.dip, self.zoom = np.radians(-32), np.radians(27), 1.0

    def turn(self, right: float, down: float) -> None:
        self.bearing += right
        self.dip = float(np.clip(self.dip + down, -0.3, np.pi / 2))

    def aim(self, corners: np.ndarray, subject: np.ndarray, width: float, height: float) -> None:
        """Fit some corners into the picture. Zooming in moves over to the subject."""
        (sin_b, sin_d), (cos_b, cos_d) = np.sin([self.bearing, self.dip]), np.cos([self.bearing, self.dip])
        right, ahead = np.array([-sin_b, cos_b, 0]), np.array([cos_b * cos_d, sin_b * cos_d, sin_d])
        self._axes = np.array([right, np.cross(ahead, right), ahead])
        self._target = (corners.min(axis=0) + corners.max(axis=0)) / 2
        self._radius = float(np.linalg.norm(corners - self._target, axis=1).max())
        self._scale, self._middle = 1.0, np.zeros(2)
        seen, size = self.project(corners), np.array([width, height])
        self._scale = self.zoom * float((size / np.ptp(seen, axis=0)).min())
        middle, share = (seen.min(axis=0) + seen.max(axis=0)) / 2 * self._scale, min(1 / self.zoom**2, 1)
        self._middle = size / 2 - share * middle - (1 - share) * self.project(subject)

    @property
    def pixels_a_metre(self) -> float:
        return self._scale / self._radius

    def depth(self, points: np.ndarray) -> np.ndarray:
        return (points - self._target) @ self._axes[2]

    def direction(self, vector: np.ndarray) -> np.ndarray:
        """Which way a vector points on the screen."""
        return self._axes[:2] @ vector

    def project(self, points: np.ndarray) -> np.ndarray:
        seen = (points - self._target) @ self._axes.T / self._radius
        return self._middle + self._scale * seen[..., :2] / np.maximum(1 + seen[..., 2:] / _DISTANCE, 0.05)
