"""A few thousand points with normals, spread evenly over the field of view."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.geometry import Vector
from bilas_ros.render.projection import choose_projection, nearest_points
from bilas_ros.render.rays import Rays, as_float32

_STEPS = math.radians(0.4), math.radians(3.0)  # a cell's least and greatest width
_REACH = 5  # cells; how far away a neighbour may be
_BASELINE, _BASELINE_PER_METRE = 0.05, 0.01  # a nearer neighbour would give mostly noise
_VEIL, _VEIL_PER_METRE = 0.04, 0.008  # a plane that passes this near the sensor is mixed pixels
_MAX_BEND = 0.8  # the least cosine between the two halves of a tangent


class Patches(NamedTuple):
    """The sensor is the origin. Each coordinate is a row, as vector instructions like it."""

    points: Array  # (3, n) float32
    normals: Array  # (3, n) float32, towards the sensor; zero at edges
    ranges: Array
    solid_angle: float  # that each stands for

    def turned(self, rotation: Array) -> Patches:
        """The same patches in the frame whose axes are the columns of `rotation`."""
        inverse = rotation.T.astype(np.float32)
        return self._replace(points=inverse @ self.points, normals=inverse @ self.normals)


def find_patches(points: Array, rays: Rays, pose: Array, cells: int) -> Patches:
    """Patches in the frame of the rays' `pose`, from a coarse image: point order plays no part."""
    grid = choose_projection(rays, cells, _STEPS)
    _, winners = nearest_points(rays, grid)
    image = _point_image(points, winners, as_float32(pose))
    across, down = _tangents(image, 1), _tangents(image, grid.width + 2 * _REACH)
    filled = np.flatnonzero(np.isfinite(image[0]))
    seen, across, down = (each.take(filled, axis=1) for each in (image, across, down))
    return Patches(seen, *_normals(seen, across, down), grid.column_step * grid.row_step)


@kernel
def _point_image(points: Array, winners: Array, pose: Array) -> Array:
    """(3, cells) row after row, NaN where blank. A margin gives each cell all its neighbours."""
    height, width = winners.shape
    stride = width + 2 * _REACH
    image = np.full((3, (height + 2 * _REACH) * stride), np.nan, np.float32)
    for v in range(height):
        for u in range(width):
            i = winners[v, u]
            if i >= 0:
                offset = _minus((points[i, 0], points[i, 1], points[i, 2]), _column(pose, 3))
                for axis in range(3):
                    along = _dot(offset, _column(pose, axis))
                    image[axis, (v + _REACH) * stride + u + _REACH] = along
    return image


def _tangents(image: Array, stride: int) -> Array:
    """From the neighbour on one side to that on the other; zero where the surface bends."""
    return _join(_to_neighbours(image, stride), _to_neighbours(image, -stride))


@kernel
def _to_neighbours(image: Array, stride: int) -> Array:
    """For each cell, the step to its first neighbour a baseline away, or else to its farthest."""
    steps = np.zeros_like(image)
    first = _REACH * abs(stride)
    x, y, z = image[0, first:-first], image[1, first:-first], image[2, first:-first]
    sx, sy, sz = steps[0, first:], steps[1, first:], steps[2, first:]
    for reach in range(1, _REACH + 1):
        start = first + reach * stride
        nx, ny, nz = image[0, start:], image[1, start:], image[2, start:]
        for i in range(len(x)):
            distance = np.sqrt(x[i] * x[i] + y[i] * y[i] + z[i] * z[i])
            baseline = np.float32(_BASELINE) + np.float32(_BASELINE_PER_METRE) * distance
            short = sx[i] * sx[i] + sy[i] * sy[i] + sz[i] * sz[i] <= baseline * baseline
            taken = short & (nx[i] == nx[i])
            sx[i] = nx[i] - x[i] if taken else sx[i]
            sy[i] = ny[i] - y[i] if taken else sy[i]
            sz[i] = nz[i] - z[i] if taken else sz[i]
    return steps


@kernel
def _join(ahead: Array, behind: Array) -> Array:
    tangents = np.empty_like(ahead)
    for i in range(ahead.shape[1]):
        a, b = _column(ahead, i), _column(behind, i)
        straight = -_dot(a, b) >= np.float32(_MAX_BEND) * np.sqrt(_dot(a, a) * _dot(b, b))
        x, y, z = _minus(a, b)
        tangents[0, i], tangents[1, i], tangents[2, i] = x * straight, y * straight, z * straight
    return tangents


@kernel
def _normals(points: Array, across: Array, down: Array) -> tuple[Array, Array]:
    """And the points' ranges."""
    normals, ranges = np.empty_like(points), np.empty(points.shape[1], np.float32)
    for i in range(len(ranges)):
        point, a, b = _column(points, i), _column(across, i), _column(down, i)
        x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
        ranges[i], length = np.sqrt(_dot(point, point)), np.sqrt(_dot((x, y, z), (x, y, z)))
        offset = _dot((x, y, z), point)
        solid = abs(offset) > (_VEIL + _VEIL_PER_METRE * ranges[i]) * length
        scale = (-1 if offset > 0 else 1) / length if solid else 0.0
        normals[0, i], normals[1, i], normals[2, i] = x * scale, y * scale, z * scale
    return normals, ranges


@kernel
def _column(rows: Array, i: int) -> Vector:
    return rows[0, i], rows[1, i], rows[2, i]


@kernel
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
