"""Points become images: the field of view follows the cloud, and the nearest point wins."""

from __future__ import annotations

import math

import numpy as np

from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.view import Projection
from bilas_ros.render.holes import fill_holes
from bilas_ros.render.rays import TICK, TURN, Rays, as_float32, to_rays

_PIXELS = 90_000  # the paper's 300 x 300
_ASPECT = 1.5  # a pixel's width over its height, as when 180 x 120 degrees make a square
_STEPS = math.radians(0.2), math.radians(0.6)  # a column's least and greatest width
_PANORAMA_GAP = math.radians(20)  # a smaller blind sector is drawn as part of a panorama
_MIN_SIDE = 16  # pixels
_SECTOR = 16  # ticks; the field of view's sides are found to this
_BLOCK = 2048  # points whose pixels are worked out at a time, within the cache
_EMPTY = np.iinfo(np.int64).max


def project(
    points: Array, reflectance: Array | None, level_pose: Array, min_range: float, max_range: float
) -> tuple[Array, Array | None, Projection]:
    """The depth and reflectance images of points (n, 3), seen from `level_pose` in their frame."""
    rays = to_rays(points, level_pose, min_range, max_range)
    projection = choose_projection(rays, _PIXELS, _STEPS)
    depth, winners = nearest_points(rays, projection)
    grey = None if reflectance is None else _to_grey(as_float32(reflectance), winners)
    fill_holes(depth, grey, projection)
    return depth, grey, projection


def nearest_points(rays: Rays, projection: Projection) -> tuple[Array, Array]:
    """Each pixel's least range and the index of that ray; 0 and -1 where there is none."""
    span = projection.width * projection.column_step
    ranges, winners = _scatter(
        rays.azimuths,
        rays.elevations,
        rays.ranges.view(np.int32),
        (projection.height, projection.width),
        round((projection.left - span / 2) / TICK),
        np.float32(projection.top / TICK),
        np.float32(TICK / projection.column_step),
        np.float32(TICK / projection.row_step),
    )
    return ranges.view(np.float32), winners


def choose_projection(rays: Rays, pixels: int, steps: tuple[float, float]) -> Projection:
    """The rays' field of view in about so many pixels, or in as many as there are rays."""
    occupied, lowest, highest, count = _extent(*rays)
    middle, span = _azimuth_range(occupied) if count else (0.0, 0.0)
    bottom, top = (lowest * TICK, highest * TICK) if count else (0.0, 0.0)
    step = math.sqrt(span * (top - bottom) * _ASPECT / min(max(count, 1), pixels))
    step = min(max(step, steps[0]), steps[1])
    width = max(round(span / step), _MIN_SIDE)
    if span == math.tau:
        step = math.tau / width
    row_step = step / _ASPECT
    height = max(round((top - bottom) / row_step), _MIN_SIDE)
    left, top = middle + width * step / 2, (top + bottom + height * row_step) / 2
    return Projection(width, height, left, top, step, row_step)


def _azimuth_range(occupied: Array) -> tuple[float, float]:
    """The middle and the span of what lies opposite the widest gap."""
    azimuths = (np.flatnonzero(occupied) + 0.5) * (_SECTOR * TICK)
    gaps = np.append(azimuths[1:], azimuths[0] + math.tau) - azimuths
    widest = gaps.argmax()
    if gaps[widest] < _PANORAMA_GAP:
        return 0.0, math.tau
    middle = math.remainder(azimuths[widest] + gaps[widest] / 2 + math.pi, math.tau)
    return middle, math.tau - float(gaps[widest])


def _to_grey(reflectance: Array, winners: Array) -> Array | None:
    """Stretch the 1st to 99th percentile over 0 to 255, whatever the sensor's scale."""
    for stride in (23, 1):  # a sample will do, unless it is all one value
        sample = winners.reshape(-1)[::stride]
        values = reflectance[sample[sample >= 0]]
        values = np.sort(values[np.isfinite(values)])
        for tail in (len(values) // 100, 0):
            if len(values) and values[tail] < values[-1 - tail]:
                low, high = float(values[tail]), float(values[-1 - tail])
                return _shade(reflectance, winners, low, 255 / (high - low))
    return None


@kernel
def _extent(azimuths: Array, elevations: Array, ranges: Array) -> tuple[Array, int, int, int]:
    sectors = TURN // _SECTOR
    occupied = np.zeros(sectors + 1, np.bool_)  # the last takes the points that are not drawn
    lowest, highest, count = TURN, -TURN, 0
    for i in range(len(ranges)):
        drawn, elevation = ranges[i] > 0, elevations[i]
        lowest = min(lowest, elevation if drawn else TURN)
        highest = max(highest, elevation if drawn else -TURN)
        count += drawn
    for i in range(len(ranges)):
        sector = azimuths[i] // _SECTOR
        occupied[np.uint32(sector if ranges[i] > 0 else sectors)] = True
    return occupied[:sectors], lowest, highest, count


@kernel
def _scatter(
    azimuths: Array,
    elevations: Array,
    range_bits: Array,
    shape: tuple[int, int],
    middle: int,
    top: np.float32,
    columns_per_tick: np.float32,
    rows_per_tick: np.float32,
) -> tuple[Array, Array]:
    height, width = shape
    size, zero = height * width, np.float32(0)
    pixels, nearest = np.empty(_BLOCK, np.uint32), np.full(size + 1, _EMPTY)
    for start in range(0, len(range_bits), _BLOCK):
        block = slice(start, start + _BLOCK)
        left, up, bits = azimuths[block], elevations[block], range_bits[block]
        for i in range(len(bits)):
            u = np.float32(np.int16(middle - left[i])) * columns_per_tick + np.float32(width / 2)
            v = (top - np.float32(up[i])) * rows_per_tick
            column = np.int32(min(max(u, zero), np.float32(width - 1)))
            row = np.int32(min(max(v, zero), np.float32(height - 1)))
            pixels[i] = row * width + column if bits[i] else size
        # Positive floats sort as their bits do, so one minimum keeps both the range and its ray.
        for i in range(len(bits)):
            nearest[pixels[i]] = min(nearest[pixels[i]], np.int64(bits[i]) << 32 | start + i)
    least, winners = np.empty(size, np.int32), np.empty(size, np.int32)
    for i in range(size):
        least[i] = 0 if nearest[i] == _EMPTY else nearest[i] >> 32
        winners[i] = nearest[i]  # the low half, which is -1 in _EMPTY
    return least.reshape(shape), winners.reshape(shape)


@kernel
def _shade(reflectance: Array, winners: Array, low: float, gain: float) -> Array:
    grey = np.empty(winners.shape, np.uint8)
    values = np.empty(winners.shape[1], np.float32)
    for row in range(len(winners)):
        for column in range(len(values)):  # apart, or the next loop would not be vectorised
            values[column] = reflectance[np.uint32(max(winners[row, column], 0))]
        for column in range(len(values)):
            value = (values[column] - low) * gain + 0.5
            shown = (winners[row, column] >= 0) & (value > 0)
            grey[row, column] = np.int32(min(value, 255.0) if shown else 0.0)
    return grey
