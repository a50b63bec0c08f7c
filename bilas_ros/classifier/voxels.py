"""A window in metres as the verifier sees it: a block of voxels."""

from __future__ import annotations

import math

import numpy as np

from bilas_ros.classifier.pixels import Raster, column_at, raster_of, row_at
from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.view import View

COLUMNS = 24  # voxels along each side of the floor
LAYERS = 24  # of voxels, upwards
SIGHT_LAYERS = 7  # coarser layers that tell empty space from hidden space
CHANNELS = LAYERS + SIGHT_LAYERS + 1  # the last holds the range

_SAMPLES_PER_VOXEL = 2.5  # along a side; finer pixels are skipped
_SPARE = LAYERS  # a point outside the block is added to a sight layer, which is written later
_FAR = 8  # m; where the range channel reaches 1
_UNSEEN = 0.4  # between hidden (0) and seen to be empty (1)
_SLOPES, _STEEPEST = 2048, 4.0  # a table of arc tangents is far quicker than the function
_ANGLES = np.arctan((np.arange(_SLOPES) + 0.5) * (2 * _STEEPEST / _SLOPES) - _STEEPEST)


def voxels(view: View, floor_z: float, places: Array, window: tuple[float, float]) -> Array:
    """(n, COLUMNS away from the sensor, COLUMNS to the left, CHANNELS), from 0 to 1."""
    blocks = np.zeros((len(places), COLUMNS, COLUMNS, CHANNELS), np.float32)
    sines, raster = view.projection.sines, raster_of(view)
    _surfaces(blocks, view.depth, *sines, raster, floor_z, places, *window)
    _sight(blocks, view.depth, sines[1], raster, floor_z, places, *window)
    return blocks


@kernel
def _surfaces(
    blocks: Array,
    depth: Array,
    up: Array,
    out: Array,
    left: Array,
    ahead: Array,
    raster: Raster,
    floor_z: float,
    places: Array,
    width: float,
    height: float,
) -> None:
    """How much of each voxel's face the points in it cover, so that bars differ from boards."""
    rows, columns = depth.shape
    side, layer = width / COLUMNS, height / LAYERS
    middle, bottom = np.float32(COLUMNS / 2), np.float32(floor_z / layer - 0.5)
    us, hits = np.empty(columns, np.uint32), np.empty(columns, np.uint32)
    away, aside = np.empty(columns, np.float32), np.empty(columns, np.float32)
    ranges = np.empty(columns, np.float32)
    for n in range(len(places)):
        distance = max(np.hypot(places[n, 0], places[n, 1]), 0.1)
        bearing = np.arctan2(places[n, 1], places[n, 0])
        near, far = max(distance - width / 2, 0.1), distance + width / 2
        half = np.arctan2(width / 2, max(distance - width / 3, 0.1))
        across = max(1, int(side / _SAMPLES_PER_VOXEL / (distance * raster.column_step)))
        down = max(1, int(layer / _SAMPLES_PER_VOXEL / (distance * raster.row_step)))
        cos, sin = np.float32(np.cos(bearing) / side), np.float32(np.sin(bearing) / side)
        count = 0
        for step in range(math.ceil(2 * half / (across * raster.column_step))):
            u = column_at(raster, bearing + half - step * across * raster.column_step)
            if u < columns and count < columns:
                us[count] = u
                away[count], aside[count] = (
                    ahead[u] * cos + left[u] * sin,
                    left[u] * cos - ahead[u] * sin,
                )
                count += 1
        start = np.float32(middle - distance / side)
        area = np.float32(
            across * raster.column_step * down * raster.row_step * distance**2 / (side * layer)
        )
        first = min(row_at(raster, floor_z + height, near), row_at(raster, floor_z + height, far))
        block = blocks[n].reshape(-1)
        for v in range(max(first, 0), min(row_at(raster, floor_z - layer, near) + 1, rows), down):
            rise = np.float32(up[v] / layer)
            for j in range(count):
                ranges[j] = depth[np.uint32(v), us[j]]
            per_range = out[v]
            for j in range(count):
                flat, z = ranges[j] * per_range, ranges[j] * rise - bottom
                x, y = flat * away[j] + start, flat * aside[j] + middle
                inside = (
                    (ranges[j] > 0) & (min(x, y, z) >= 0) & (max(x, y) < COLUMNS) & (z < LAYERS)
                )
                voxel = (np.int32(x) * COLUMNS + np.int32(y)) * CHANNELS + np.int32(z)
                hits[j] = voxel if inside else _SPARE + (j & 3)
            for j in range(count):
                block[hits[j]] += area
        for i in range(len(block)):
            block[i] = np.sqrt(min(block[i], np.float32(1)))


@kernel
def _sight(
    blocks: Array,
    depth: Array,
    out: Array,
    raster: Raster,
    floor_z: float,
    places: Array,
    width: float,
    height: float,
) -> None:
    """Whether the sensor saw through each coarse voxel, so that hidden differs from absent."""
    side, rise = np.float32(width / COLUMNS), np.float32(height / SIGHT_LAYERS)
    lowest, per_side = np.float32(floor_z + rise / 2), np.float32(0.5) / side
    rows = np.floor((raster.top - _ANGLES) / raster.row_step).astype(np.int32)
    rows[rows >= depth.shape[0]] = -1
    for n in range(len(places)):
        distance = np.hypot(places[n, 0], places[n, 1])
        rightwards = (raster.left - np.arctan2(places[n, 1], places[n, 0]) + np.pi / 2) % math.tau
        for i, j in np.ndindex(COLUMNS, COLUMNS):
            x = np.float32(max(distance + (i + 0.5 - COLUMNS / 2) * side, 1e-3))
            y = np.float32((j + 0.5 - COLUMNS / 2) * side)
            flat = np.sqrt(x * x + y * y)
            angle = rightwards - np.pi / 2 - _ANGLES[_slope_entry(y / x)]
            angle += math.tau * ((angle < 0) - (angle >= math.tau))
            u, per_metre = np.uint32(angle / raster.column_step), np.float32(1) / flat
            for k in range(SIGHT_LAYERS):
                v = rows[_slope_entry((lowest + np.float32(k) * rise) * per_metre)]
                seen = np.float32(_UNSEEN)
                if v >= 0 and u < depth.shape[1] and depth[v, u] > 0:
                    beyond = (depth[v, u] * out[v] - flat) * per_side
                    seen = min(max(beyond, np.float32(0)), np.float32(1))
                blocks[n, i, j, LAYERS + k] = seen
            blocks[n, i, j, -1] = min(distance / _FAR, 1)


@kernel
def _slope_entry(slope: np.float32) -> np.uint32:
    entry = slope * np.float32(_SLOPES / 2 / _STEEPEST) + np.float32(_SLOPES / 2)
    return np.uint32(min(max(entry, np.float32(0)), np.float32(_SLOPES - 1)))
