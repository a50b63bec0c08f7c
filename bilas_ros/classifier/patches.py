"""A window in metres as the cascade sees it: a small picture, facing the sensor."""

from __future__ import annotations

import numpy as np

from bilas_ros.classifier.pixels import Raster, column_at, raster_of, row_at
from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.target import Target
from bilas_ros.core.view import View

PANEL = 16  # a patch is two panels of this side, one above the other


def patches(view: View, floor_z: float, places: Array, target: Target) -> Array:
    """uint8 (n, 2 PANEL, PANEL): depth relative to the place, above what lies at that depth."""
    out = view.projection.sines[1]
    return _patches(view.depth, out, raster_of(view), floor_z, places, *target.patch_window)


@kernel
def _patches(
    depth: Array,
    out: Array,
    raster: Raster,
    floor_z: float,
    places: Array,
    width: float,
    height: float,
) -> Array:
    result = np.zeros((len(places), 2, PANEL * PANEL), np.uint8)
    columns, flats = np.empty(PANEL, np.uint32), np.empty(PANEL * PANEL, np.float32)
    for n in range(len(places)):
        distance = max(np.hypot(places[n, 0], places[n, 1]), 0.1)
        bearing, span = np.arctan2(places[n, 1], places[n, 0]), 2 * np.arctan(width / 2 / distance)
        for j in range(PANEL):
            columns[j] = column_at(raster, bearing + span * (0.5 - (j + 0.5) / PANEL))
        for i in range(PANEL):
            v = np.uint32(row_at(raster, floor_z + height * (1 - (i + 0.5) / PANEL), distance))
            for j in range(PANEL):
                in_view = (v < depth.shape[0]) & (columns[j] < depth.shape[1])
                flats[i * PANEL + j] = depth[v, columns[j]] * out[v] if in_view else 0
        for i in range(len(flats)):
            nearer = (distance - flats[i]) * (2 / width) if flats[i] > 0 else -1.0
            result[n, 0, i] = np.int32(127.5 * (min(max(nearer, -1.0), 1.0) + 1))
            result[n, 1, i] = np.int32(255 * min(max(2 - 2 * abs(nearer), 0.0), 1.0))
    return result.reshape(len(places), 2 * PANEL, PANEL)
