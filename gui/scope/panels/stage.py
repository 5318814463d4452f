"""What the 3-D view draws behind the paths: the seabed or a plain floor, and the surface."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter

from ...theme import Theme
from ...widgets import pen, polygon
from .camera import Camera

DepthMap = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From north and east to depth."""

_SMALLEST_SCENE = 2.0
_SAND = "#B8955A"
_FACETS = 2
"""Along each side of a square of the grid, where the seabed is not a plane."""


def _round_step(length: float) -> float:
    power = 10 ** np.floor(np.log10(length))
    return float(power * next(digit for digit in (1, 2, 5, 10) if digit * power >= length))


def mean_plane(path: np.ndarray, soundings: np.ndarray) -> DepthMap | None:
    """The plane of some soundings along a path, each a depth and two slopes."""
    known = np.isfinite(path).all(axis=1) & (np.abs(soundings) < 1e100).all(axis=1)
    if not known.any():
        return None
    middle, (depth, *slope) = path[known].mean(axis=0), soundings[known].mean(axis=0)
    return lambda north, east: depth + slope[0] * (north - middle[0]) + slope[1] * (east - middle[1])


class Stage:
    """A grid of round spacing, `step`, that is wide enough for some points."""

    def __init__(self, points: np.ndarray, seabed: DepthMap | None, surface: float | None) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        size = max(float((high - low).max()), _SMALLEST_SCENE, 1e-9 * float(np.abs(points).max()))
        self.step, spare = _round_step(size / 12), np.maximum(0.6 * size - (high - low), 0.08 * size) / 2
        floor, top = max(high[2], -np.inf if surface is None else surface) + 0.12 * size, low[2] - 0.05 * size
        self._has_seabed, self._surface = seabed is not None, surface
        self._depth: DepthMap = seabed or (lambda north, _: np.full(np.shape(north), floor))
        low, high = np.floor((low - spare) / self.step), np.ceil((high + spare) / self.step)
        axes = (np.linspace(low[i], high[i], _FACETS * int(high[i] - low[i]) + 1) * self.step for i in (0, 1))
        self._mesh = self.beneath(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1))
        self._corners = self._mesh[[0, 0, -1, -1], [0, -1, -1, 0]]
        sample = points[:: len(points) // 100 + 1] * (1, 1, 0) + (0, 0, top)
        sheet = [] if surface is None else [self._at_surface(self._corners)]
        self.outline = np.vstack([self._mesh.reshape(-1, 3), sample, *sheet])
        """What the camera must take in."""

    def beneath(self, points: np.ndarray) -> np.ndarray:
        north, east = points[..., 0], points[..., 1]
        return np.stack([north, east, self._depth(north, east)], axis=-1)

    def _at_surface(self, points: np.ndarray) -> np.ndarray:
        return points * (1, 1, 0) + np.array([0, 0, self._surface])

    def paint(self, painter: QPainter, camera: Camera, theme: Theme) -> None:
        seen = camera.project(self._mesh)
        rows, columns = seen[::_FACETS], seen.swapaxes(0, 1)[::_FACETS]
        if any(np.ptp(np.diff(self._mesh[..., 2], axis=axis)) > 1e-6 * self.step for axis in (0, 1)):
            self._paint_relief(painter, camera, theme)
        else:
            if self._has_seabed:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.faded(_SAND, 0.3))
                painter.drawPolygon(polygon(*camera.project(self._corners).T))
            painter.setPen(pen(theme.faded(_SAND, 0.65) if self._has_seabed else theme.faded(theme.accent, 0.3)))
            painter.drawLines([QLineF(*line[0], *line[-1]) for line in (*rows, *columns)])
        if self._surface is not None:
            self._paint_surface(painter, camera, theme)

    def _paint_relief(self, painter: QPainter, camera: Camera, theme: Theme) -> None:
        """From the back to the front, shaded by each facet's slope."""
        mesh = self._mesh
        facets = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], axis=2).reshape(-1, 4, 3)
        shades = np.round(0.4 + 0.25 * np.tanh((facets[:, 1, 2] - facets[:, 3, 2]) * _FACETS / self.step), 2)
        seen = camera.project(facets)
        for facet in np.argsort(-camera.depth(facets).mean(axis=1)):
            shade = float(shades[facet])
            painter.setPen(pen(theme.faded(_SAND, shade + 0.12)))
            painter.setBrush(theme.faded(_SAND, shade))
            painter.drawPolygon(polygon(*seen[facet].T))

    def _paint_surface(self, painter: QPainter, camera: Camera, theme: Theme) -> None:
        water, top = QColor(theme.accent), camera.project(self._at_surface(self._corners))
        water.setAlpha(28)
        painter.setPen(pen(theme.faded(theme.accent, 0.25)))
        painter.drawLines([QLineF(*a, *b) for a, b in zip(top, camera.project(self._corners), strict=True)])
        painter.setPen(pen(theme.faded(theme.accent, 0.55)))
        painter.setBrush(water)
        painter.drawPolygon(polygon(*top.T))
