"""Windows in metres: each stands on the floor at a place and faces the sensor.

Depth gives the scale and the floor gives the height, so a place (x, y) is all that is searched.
These functions find a window's pixels, for `patches` and `voxels`.
"""

from __future__ import annotations

import math

import numpy as np

from bilas_ros.core.arrays import kernel
from bilas_ros.core.view import View

Grid = tuple[float, float, float, float]  # a projection's left, top and steps, as kernels take them


def grid_of(view: View) -> Grid:
    p = view.projection
    return float(p.left), float(p.top), float(p.column_step), float(p.row_step)


@kernel
def column_at(grid: Grid, azimuth: float) -> int:
    """Counted rightwards from the left edge, all the way round."""
    turns = (grid[0] - azimuth) / math.tau
    return int((turns - np.floor(turns)) * (math.tau / grid[2]))


@kernel
def row_at(grid: Grid, z: float, distance: float) -> int:
    return int(np.floor((grid[1] - np.arctan(z / distance)) / grid[3]))
