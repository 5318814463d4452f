"""The vehicles, about a unit long, as flat faces in the body frame: forward, right, down."""

from typing import NamedTuple

import numpy as np


class Hull(NamedTuple):
    parts: list[tuple[str, np.ndarray]]
    """Convex pieces with their colours."""
    upper: int = 0
    """How many of the first lie wholly above the rest, so that they cover the rest or are covered by it."""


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


def _tube(aft: tuple[float, float], fore: tuple[float, float]) -> np.ndarray:
    """Ten faces around the forward axis, between two rings that are each a place along it and a radius."""
    angles = np.linspace(0, 2 * np.pi, 11)
    back, front = (
        np.column_stack([np.full(11, place), radius * np.cos(angles), radius * np.sin(angles)])
        for place, radius in (aft, fore)
    )
    return np.stack([back[:-1], back[1:], front[1:], front[:-1]], axis=1)


_YELLOW, _ORANGE, _LIGHT_GREY, _DARK_GREY = "#F2B51D", "#F0702A", "#A9B7C5", "#5F7184"

HULLS = {
    "ROV": Hull(
        [  # the float, its bow, the pressure hull and two skids
            (_YELLOW, _box((-0.5, -0.32, -0.24), (0.22, 0.32, -0.04))),
            (_ORANGE, _box((0.22, -0.32, -0.24), (0.58, 0.32, -0.04), taper=0.4)),
            (_LIGHT_GREY, _box((-0.42, -0.17, -0.04), (0.4, 0.17, 0.18))),
            (_DARK_GREY, _box((-0.56, -0.36, -0.04), (0.3, -0.25, 0.26))),
            (_DARK_GREY, _box((-0.56, 0.25, -0.04), (0.3, 0.36, 0.26))),
        ],
        upper=2,
    ),
    "AUV": Hull(
        [  # from the nose to the tail, then the rudders and the stern planes
            (_ORANGE, _tube((0.68, 0.07), (0.75, 0))),
            (_ORANGE, _tube((0.52, 0.1), (0.68, 0.07))),
            (_YELLOW, _tube((-0.4, 0.1), (0.52, 0.1))),
            (_LIGHT_GREY, _tube((-0.75, 0), (-0.4, 0.1))),
            (_ORANGE, _box((-0.7, -0.01, -0.22), (-0.56, 0.01, -0.03))),
            (_DARK_GREY, _box((-0.7, -0.01, 0.03), (-0.56, 0.01, 0.22))),
            (_DARK_GREY, _box((-0.7, -0.22, -0.01), (-0.56, -0.03, 0.01))),
            (_DARK_GREY, _box((-0.7, 0.03, -0.01), (-0.56, 0.22, 0.01))),
        ]
    ),
}
