"""The floor: a level surface with next to nothing beneath it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bilas_ros.core.arrays import Array, kernel
from bilas_ros.render.patches import Patches

# Lengths are metres, and amounts of evidence are numbers of patches.
_MIN_HEIGHT, _MAX_HEIGHT = 0.06, 6.0  # of the sensor
_BIN = 0.02
_LEVEL, _SLANTED = 0.94, 0.6  # cosines of a patch's normal with up
_SURE = 1.0  # the weight of a level patch
_DOUBTFUL = 0.3  # that of slanted patches and edges, which is most of a floor seen in gaps
_MIN_SUPPORT, _MIN_LEVEL = 10, 5
_THICKNESS, _THICKNESS_PER_METRE = 0.025, 0.004  # how far a point may lie off its plane
_STIFFNESS = 0.01  # m^2; a surface much narrower than 0.3 m takes its tilt from the whole room
_NOISE, _NOISE_PER_METRE = 0.06, 0.015  # what is lower than this lies beneath a plane
_STRAYS, _STRAY_SHARE = 6, 0.008  # so few patches beneath a plane prove nothing
_TOP_AREAS, _TOP_HEIGHTS = (0.5, 5.0), (0.3, 1.3)  # of tables and beds
_HIGHEST_INDOORS = 2.1  # of a sensor that looks down on furniture


class Plane(NamedTuple):
    normal: Array
    height: float  # of the sensor above it
    support: float
    area: float  # in view, m^2

    def may_be_furniture(self, sensor_height: float) -> bool:
        """Whether a table or bed could be here, given the sensor's height above the real floor."""
        low, high = _TOP_HEIGHTS
        return low < sensor_height - self.height < high and self.area < _TOP_AREAS[1] / 2


def find_floor(patches: Patches) -> Plane | None:
    """The floor among patches that are already about level."""
    surfaces = patches.normals[2] != 0  # ghosts and mixed pixels form none
    points = patches.points.compress(surfaces, axis=1)
    noise = _NOISE + _NOISE_PER_METRE * patches.ranges[surfaces]
    floor, best_score = None, 0.0
    for plane in _level_planes(patches):
        depths = -(plane.normal.astype(np.float32) @ points + plane.height)
        beneath = depths[depths > noise]
        score = plane.support - len(beneath)
        if len(beneath) > _STRAYS + _STRAY_SHARE * plane.support:
            if _overlooks_drop(plane, beneath, floor):
                score = plane.support
            elif plane.area < _TOP_AREAS[1]:
                continue
        if score > best_score:
            floor, best_score = plane, score
    return floor


def _overlooks_drop(plane: Plane, beneath: Array, lower_floor: Plane | None) -> bool:
    """Whether what is beneath lies too deep for furniture: a stairwell, or a floor's reflection."""
    if lower_floor and lower_floor.height - plane.height < _TOP_HEIGHTS[1]:
        return False
    deep = np.count_nonzero(plane.height + beneath > _HIGHEST_INDOORS)
    indoors = plane.height < _HIGHEST_INDOORS
    return indoors and plane.area > _TOP_AREAS[0] and deep > len(beneath) / 10


def _level_planes(patches: Patches) -> Iterator[Plane]:
    """The largest and the lowest level surfaces under the sensor, from the bottom up."""
    upward = patches.normals[2]
    flat = ((upward > _SLANTED) | (upward == 0)) & (patches.points[2] < -_MIN_HEIGHT)
    points, ranges = patches.points.compress(flat, axis=1), patches.ranges[flat]
    weights = np.where(upward[flat] > _LEVEL, np.float32(_SURE), np.float32(_DOUBTFUL))
    bands = _THICKNESS + _THICKNESS_PER_METRE * ranges
    for guess in _likely_heights(-points[2], weights):
        a, b, offset, offs = _fit_plane(points, bands, weights, guess)
        support, level_support, cubes = _evidence(offs, weights, ranges)
        length = math.hypot(a, b, 1)
        height = offset / length
        if support >= _MIN_SUPPORT and level_support >= _MIN_LEVEL and height > _MIN_HEIGHT:
            area = cubes * patches.solid_angle / height
            yield Plane(np.array([-a, -b, 1]) / length, height, support, area)


def _likely_heights(heights: Array, weights: Array) -> list[float]:
    near = heights < _MAX_HEIGHT
    counts = np.bincount((heights[near] / _BIN).astype(int), weights[near], minlength=5)
    counts = np.convolve(counts, (1, 2, 3, 2, 1), "same") / 3
    peaks = []
    while counts[peak := int(counts.argmax())] > _MIN_SUPPORT / 2:
        peaks.append((peak + 0.5) * _BIN)
        counts[max(peak - 4, 0) : peak + 5] = 0
    return sorted({*peaks[:3], *sorted(peaks)[-2:]}, reverse=True)


@kernel
def _tukey(off: float) -> float:
    return max(1 - off * off, 0.0) ** 2


@kernel
def _evidence(offs: Array, weights: Array, ranges: Array) -> tuple[float, float, float]:
    """A plane's support, that from level patches, and its patches' summed cubes of range."""
    support = level_support = cubes = 0.0
    for i in range(len(offs)):
        on, just_above = weights[i] * _tukey(offs[i]), weights[i] * _tukey(offs[i] - 2)
        support += on - 1.5 * just_above  # a slice through clutter or walls has as much above it
        level_support += on * (weights[i] == _SURE)
        cubes += on * ranges[i] ** 3
    return support, level_support, cubes


@kernel
def _fit_plane(
    points: Array, bands: Array, weights: Array, offset: float
) -> tuple[float, float, float, Array]:
    """Fit z = a x + b y - offset in a band that narrows. Also each point's distance, in bands."""
    a = b = 0.0
    offs = np.empty_like(bands)
    for widening in (2.0, 2.0, 1.5, 1.5, 1.0, 1.0, 1.0, 1.0):
        total, sx, sy, sz, sxx, sxy, syy, sxz, syz = 1e-9, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        for i in range(len(bands)):
            x, y, z = points[0, i], points[1, i], points[2, i]
            off = (z - a * x - b * y + offset) / (widening * bands[i])
            w = weights[i] * _tukey(off)
            total, sx, sy, sz = total + w, sx + w * x, sy + w * y, sz + w * z
            sxx, sxy, syy = sxx + w * x * x, sxy + w * x * y, syy + w * y * y
            sxz, syz = sxz + w * x * z, syz + w * y * z
            offs[i] = off
        x, y, z = sx / total, sy / total, sz / total
        xx, yy = sxx / total - x * x + _STIFFNESS, syy / total - y * y + _STIFFNESS
        xy, xz, yz = sxy / total - x * y, sxz / total - x * z, syz / total - y * z
        a = (xz * yy - yz * xy) / (xx * yy - xy * xy)
        b = (yz * xx - xz * xy) / (xx * yy - xy * xy)
        offset = a * x + b * y - z
    return a, b, offset, offs
