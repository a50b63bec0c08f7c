"""A view from above: the cells of the floor that something stands over, and at what heights."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.view import View

CELL = 0.1  # m
REACH = 10.0  # m; beyond it a pixel is as wide as a cell
BAND_EDGES = (0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 1.15, 1.4, 1.7, 2.1)  # m above the floor
BANDS = len(BAND_EDGES) - 1
SIDE = 2 * round(REACH / CELL)

_BIT_AT_CENTIMETRE = np.array(
    [
        1 << band - 1 if 0 < band <= BANDS else 0
        for band in np.digitize(np.arange(256) / 100, BAND_EDGES)
    ],
    np.uint16,
)
_PLACES = (np.indices((SIDE, SIDE)).reshape(2, -1).T.copy() + 0.5) * CELL - REACH
_FLOOR_GUESSES = (0.0, 0.2, 0.4)  # m under the lowest points
_SENSOR_HEIGHTS = (0.1, 2.0)


@dataclass(frozen=True, eq=False)
class Plan:
    floor_z: float
    grid: Array  # (SIDE, SIDE) by x and y: bit b is set where band b holds a point
    cell_of_pixel: Array  # an index into the flat grid, or its size for pixels in no band

    @cached_property
    def cells(self) -> Array:
        """The occupied cells, as indices into the flat grid."""
        return np.flatnonzero(self.grid.ravel() != 0)

    def cells_under(self, height: float) -> Array:
        """The cells that could belong to an object of that height."""
        bands = max(1, bisect_left(BAND_EDGES, 0.9 * height))
        return self.cells[self.grid.ravel()[self.cells] & ((1 << bands) - 1) != 0]


def places_of(cells: Array) -> Array:
    """The level-frame (x, y) of cells."""
    return _PLACES.take(cells, axis=0)


@lru_cache(maxsize=1)  # attention and the classifier, and all classes, share them
def plans_of(view: View) -> tuple[Plan, ...]:
    """One plan, or where the floor is unknown one for each guess at it."""
    floors = _guess_floors(view) if view.floor_z is None else [view.floor_z]
    return tuple(
        Plan(z, *_drop(view.depth, *view.projection.sines, z, _BIT_AT_CENTIMETRE)) for z in floors
    )


def _guess_floors(view: View) -> list[float]:
    depth = view.depth[:, ::4]
    heights = (depth * view.projection.sines[0][:, None])[(depth > 0) & (depth < REACH)]
    if not len(heights):
        return []
    depths = np.array(_FLOOR_GUESSES) - np.quantile(heights, 0.005)
    return sorted({-float(depth) for depth in depths.clip(*_SENSOR_HEIGHTS)})


@kernel
def _drop(
    depth: Array, up: Array, out: Array, left: Array, ahead: Array, floor_z: float, bits: Array
) -> tuple[Array, Array]:
    grid = np.zeros(SIDE * SIDE + 1, np.uint16)
    cell_of_pixel = np.empty(depth.shape, np.uint16)
    levels = np.empty(depth.shape[1], np.uint8)
    middle, floor = np.float32(SIDE / 2), np.float32(100 * floor_z)
    for v in range(depth.shape[0]):
        per_cell, per_centimetre = np.float32(out[v] / CELL), np.float32(100 * up[v])
        for u in range(depth.shape[1]):
            flat, level = depth[v, u] * per_cell, depth[v, u] * per_centimetre - floor
            inside = (flat > 0) & (flat < middle - 1)
            inside &= (level >= 100 * BAND_EDGES[0]) & (level < 100 * BAND_EDGES[-1])
            cell = np.int32(flat * ahead[u] + middle) * SIDE + np.int32(flat * left[u] + middle)
            cell_of_pixel[v, u] = cell if inside else SIDE * SIDE
            levels[u] = np.int32(level) if inside else 0
        for u in range(depth.shape[1]):
            grid[cell_of_pixel[v, u]] |= bits[levels[u]]
    return grid[:-1].reshape(SIDE, SIDE), cell_of_pixel


@kernel
def peaks(places: Array, values: Array, radius: float) -> Array:
    """Indices by falling value, leaving out places within `radius` of an earlier one."""
    kept, count = np.empty(len(values), np.int64), 0
    for i in np.argsort(-values, kind="mergesort"):
        free = True
        for j in kept[:count]:
            free &= (places[i, 0] - places[j, 0]) ** 2 + (
                places[i, 1] - places[j, 1]
            ) ** 2 > radius**2
        kept[count] = i
        count += free
    return kept[:count]
