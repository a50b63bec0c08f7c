"""The paper's intensity and orientation maps of one grey image, at scale 2 of its pyramid."""

from __future__ import annotations

import math

import cv2
import numpy as np

from bilas_ros.core.arrays import Array, kernel

INTENSITIES = slice(0, 2)  # on-off and off-on
ORIENTATIONS = slice(2, 6)  # bars at 0, 45, 90 and 135 degrees
_SURROUND_RADII = (3, 7)
_BAR = 7  # the side of the orientation filters
_REACH = 4 * (max(_SURROUND_RADII) + 2)  # of the widest surround at scale 4, in pixels of scale 2


def _bar_filter(degrees: float) -> Array:
    """An even Gabor filter that ignores flat grey. Its gain matches the two surrounds' together."""
    angle = math.radians(90 - degrees)
    gabor = cv2.getGaborKernel((_BAR, _BAR), 1.5, angle, 5.0, 0.6, 0.0)
    envelope = cv2.getGaborKernel((_BAR, _BAR), 1.5, angle, 1e9, 0.6, 0.0)  # no wave
    gabor = gabor - envelope * gabor.sum() / envelope.sum()
    return (len(_SURROUND_RADII) * gabor / gabor.clip(min=0).sum()).astype(np.float32)


_BAR_FILTERS = np.array([_bar_filter(degrees) for degrees in (0, 45, 90, 135)])


def to_scale_2(image: Array) -> Array:
    return _halve(_halve(image)).astype(np.float32)


def feature_maps(level: Array, wraps: bool) -> Array:
    """From a pyramid's scale 2: (6, height, width) float32, each summed over scales 2, 3 and 4."""
    margin = _REACH if wraps else 0
    level = cv2.copyMakeBorder(level, 0, 0, margin, margin, cv2.BORDER_WRAP)
    height, width = level.shape
    maps = _maps_of_level(level)
    for _scale in (3, 4):
        level = _halve(level)
        for total, coarse in zip(maps, _maps_of_level(level), strict=True):
            total += cv2.resize(coarse, (width, height))
    return maps[:, :, margin : width - margin]


def _halve(image: Array) -> Array:
    """The next level of a Gaussian pyramid. Unlike pyrDown's, it is not shifted by half a pixel."""
    height, width = image.shape
    return cv2.resize(cv2.GaussianBlur(image, (3, 3), 0), ((width + 1) // 2, (height + 1) // 2))


def _maps_of_level(level: Array) -> Array:
    surrounds = tuple(cv2.blur(level, (2 * r + 1, 2 * r + 1)) for r in _SURROUND_RADII)
    rim = _BAR // 2
    padded = cv2.copyMakeBorder(level, rim, rim, rim, rim, cv2.BORDER_REFLECT_101)
    maps = np.empty((6, *level.shape), np.float32)
    _contrasts(level, surrounds, maps[INTENSITIES])
    _bars(padded, _BAR_FILTERS, maps[ORIENTATIONS])
    return maps


@kernel
def _contrasts(level: Array, surrounds: tuple[Array, ...], maps: Array) -> None:
    for y in range(level.shape[0]):
        for x in range(level.shape[1]):
            on_off = off_on = zero = np.float32(0)
            for surround in surrounds:
                on_off += max(level[y, x] - surround[y, x], zero)
                off_on += max(surround[y, x] - level[y, x], zero)
            maps[0, y, x], maps[1, y, x] = on_off, off_on


@kernel
def _bars(padded: Array, filters: Array, maps: Array) -> None:
    """Filters the rows as one long one: several times quicker than filter2D on so few pixels."""
    (count, height, width), stride = maps.shape, padded.shape[1]
    for k in range(count):
        sums = np.zeros(height * stride - (_BAR - 1), np.float32)
        for y in range(_BAR):
            pixels = padded.ravel()[y * stride :]
            for i in range(len(sums)):
                total = sums[i]
                for x in range(_BAR):
                    total += filters[k, y, x] * pixels[i + x]
                sums[i] = total
        for y in range(height):
            for x in range(width):
                maps[k, y, x] = abs(sums[np.uint64(y * stride + x)])
