"""A small ROV of unit length, as flat faces in the body frame: forward, right, down."""

import numpy as np


def _box(low: tuple[float, ...], high: tuple[float, ...], taper: float = 1.0) -> np.ndarray:
    """Six faces. With a taper, the front is narrower."""
    faces = []
    for axis in range(3):
        for side in (0, 1):
            corners = np.roll([(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)], axis, axis=1)
            points = np.where(corners, high, low)
            points[corners[:, 0] == 1, 1] *= taper
            faces.append(points)
    return np.array(faces)


PARTS = [
    ("#F2B51D", _box((-0.5, -0.32, -0.24), (0.22, 0.32, -0.04))),
    ("#F0702A", _box((0.22, -0.32, -0.24), (0.58, 0.32, -0.04), taper=0.4)),
    ("#A9B7C5", _box((-0.42, -0.17, -0.04), (0.4, 0.17, 0.18))),
    ("#5F7184", _box((-0.56, -0.36, -0.04), (0.3, -0.25, 0.26))),
    ("#5F7184", _box((-0.56, 0.25, -0.04), (0.3, 0.36, 0.26))),
]
"""Convex pieces with their colours: the float, its orange bow, the pressure hull and two skids."""
