"""Depths on an even grid: reading them from a file, and finding where a ray meets them."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...common.file_cache import cached_by_file
from ..logs import LogError
from ..maths import lookup
from ..ports import Signal

MOST_NODES = 1_000_000
_COLUMNS = ("north", "east", "depth")
_UNEVENNESS = 0.02
"""The share of a cell by which a coordinate may be off, as when it was rounded for the file."""
_MARCHES, _HALVINGS = 24, 4


class Grid(NamedTuple):
    corner: np.ndarray
    """North and east of depths[0, 0]."""
    spacing: np.ndarray
    depths: np.ndarray
    """A row for each north."""

    def depth_at(self, north: Signal, east: Signal) -> Signal:
        """Bilinear. Beyond the grid, its edges go on level."""
        (row, up), (column, across) = self._cell(north, 0), self._cell(east, 1)
        width = self.depths.shape[1]
        first = row * width + column
        a, b, c, d = lookup(self.depths.ravel(), np.stack([first, first + 1, first + width, first + width + 1]))
        southern, northern = a + across * (b - a), c + across * (d - c)
        return southern + up * (northern - southern)

    def _cell(self, coordinate: Signal, axis: int) -> tuple[Signal, Signal]:
        last = self.depths.shape[axis] - 1
        place = np.clip((coordinate - self.corner[axis]) * (1 / self.spacing[axis]), 0, last)
        cell = np.minimum(np.floor(place), last - 1)
        return cell, place - cell

    def ranges(self, origin: Signal, rays: Signal, reach: Signal) -> Signal:
        """How far each unit ray runs from a point above the seabed until it first meets it, or NaN if beyond reach."""

        def clearance(distance: Signal) -> Signal:
            north, east, down = (origin[axis] + distance * rays[:, axis] for axis in range(3))
            return self.depth_at(north, east) - down

        # Only the stretch between the shallowest and the deepest level needs searching, with a margin for rounding.
        sinking = np.maximum(rays[:, 2], 1e-9)
        near = np.clip((self.depths.min() - 1e-3 - origin[2]) / sinking, 0.0, reach)
        far = np.clip((self.depths.max() + 1e-3 - origin[2]) / sinking, 0.0, reach)
        step = (far - near) / _MARCHES
        distances = near + step * np.arange(1, _MARCHES + 1)[:, None]
        beyond = np.min(np.where(clearance(distances) <= 0, distances, np.inf), axis=0)
        before = np.where(beyond < np.inf, beyond - step, np.nan)
        for _ in range(_HALVINGS):
            step = step / 2
            before = np.where(clearance(before + step) > 0, before + step, before)
        above, below = clearance(np.stack([before, before + step]))
        return before + step * above / np.maximum(above - below, 1e-300)


@cached_by_file
def read_grid(file: Path) -> Grid:
    """A table with the columns north, east and depth, and a row for each node in any order."""
    table, lines = _read_table(file)
    axes, places = [], []
    for name, coordinates in zip(_COLUMNS[:2], table.T, strict=False):
        axis, place = np.unique(coordinates, return_inverse=True)
        even = np.linspace(axis[0], axis[-1], len(axis))
        if len(axis) < 2 or np.abs(axis - even).max() > _UNEVENNESS * (even[1] - even[0]):
            raise LogError(file, None, f"{name} must take two or more evenly spaced values. Grid the soundings first.")
        axes.append(even)
        places.append(place)
    north, east = axes
    nodes = places[0] * len(east) + places[1]
    found, first_rows = np.unique(nodes, return_index=True)
    if len(found) < len(nodes):
        again = np.setdiff1d(np.arange(len(nodes)), first_rows)[0]
        raise LogError(file, int(lines[again]), "this north and east have been given a depth already")
    if len(found) < len(north) * len(east):
        row, column = divmod(int(np.sum(found == np.arange(len(found)))), len(east))
        raise LogError(file, None, f"there is no depth at north {north[row]:g}, east {east[column]:g}. Fill the grid.")
    depths = table[first_rows, 2].reshape(len(north), len(east))
    if depths.max() < 0:
        raise LogError(file, None, "every depth is negative. Depths count downward, so change the sign of elevations.")
    depths.flags.writeable = False
    return Grid(np.array([north[0], east[0]]), np.array([north[1] - north[0], east[1] - east[0]]), depths)


def _read_table(file: Path) -> tuple[np.ndarray, np.ndarray]:
    """The three columns, and the line of each row."""
    import pandas as pd

    options = {"header": None, "dtype": str, "na_filter": False, "encoding": "utf-8-sig", "skipinitialspace": True}
    try:
        cells = pd.read_csv(file, sep=None, engine="python", skip_blank_lines=False, nrows=MOST_NODES + 2, **options)
    except OSError as error:
        raise LogError(file, None, f"it cannot be read: {error.strerror}") from None
    except (ValueError, csv.Error) as error:
        raise LogError(file, None, f"it cannot be read as a UTF-8 table that starts with its header: {error}") from None
    if len(cells) > MOST_NODES + 1:
        raise LogError(file, None, f"a grid may have at most {MOST_NODES:,} nodes. Crop or thin it.")
    cells = cells.fillna("")
    names = [re.sub(r"[\s_]*(\(m\)|\[m\]|_m)$", "", str(name).strip().lower()) for name in cells.iloc[0]]
    if any(names.count(name) != 1 for name in _COLUMNS):
        raise LogError(file, 1, f"the first line must name north, east and depth once each, in m. It has {names[:8]}.")
    rows = cells[(cells != "").any(axis=1)].iloc[1:, [names.index(name) for name in _COLUMNS]]
    table, lines = rows.apply(pd.to_numeric, errors="coerce").to_numpy(float), rows.index.to_numpy() + 1
    if not len(table):
        raise LogError(file, None, "it has no rows")
    if len(wrong := np.argwhere(~np.isfinite(table))):
        row, column = wrong[0]
        cause = f"{_COLUMNS[column]} is '{rows.iat[row, column]}'. It must be a number, with a point for its decimals."
        raise LogError(file, int(lines[row]), cause)
    return table, lines
