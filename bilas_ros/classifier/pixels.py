"""`Projection.pixels` in the form that kernels can use."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bilas_ros.core.arrays import kernel
from bilas_ros.core.view import View


class Raster(NamedTuple):
    left: float
    top: float
    column_step: float
    row_step: float


def raster_of(view: View) -> Raster:
    return Raster(*(float(getattr(view.projection, name)) for name in Raster._fields))


@kernel
def column_at(raster: Raster, azimuth: float) -> int:
    """Counted rightwards from the left edge, all the way round."""
    turns = (raster.left - azimuth) / math.tau
    return int((turns - np.floor(turns)) * (math.tau / raster.column_step))


@kernel
def row_at(raster: Raster, z: float, distance: float) -> int:
    return int(np.floor((raster.top - np.arctan(z / distance)) / raster.row_step))
