"""The paper's bottom-up attention: each mode's saliency alone, then their fusion."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from bilas_ros.attention.feature_maps import INTENSITIES, ORIENTATIONS, feature_maps, to_scale_2
from bilas_ros.attention.foci import select_foci
from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.errors import BilasError
from bilas_ros.core.geometry import transform
from bilas_ros.core.grey import depth_to_grey
from bilas_ros.core.results import Attended, Focus
from bilas_ros.core.view import View

_PEAK_THRESHOLD = 0.5  # local maxima count from this share of a map's highest
_LEAST_RETURNED = 0.5  # of the pixels under one of scale 2, for it to count as seen
_BLANK = 0.01  # less saliency than this, in grey levels, is rounding error


def attend_pictures(images: Sequence[Array], count: int) -> Attended:
    """Attention on uint8 grey pictures of one size, taken as the modes of one view."""
    if not images or any(i.ndim != 2 or i.dtype != np.uint8 or not i.size for i in images):
        raise BilasError("attention needs one or more 8-bit grey pictures")
    if len({image.shape for image in images}) > 1:
        sizes = ", ".join(f"{image.shape[1]} x {image.shape[0]}" for image in images)
        raise BilasError(f"the modes of one view must have one size, not {sizes}")
    saliency = _scaled_to_one(_fuse_modes([to_scale_2(i) for i in images], wraps=False))
    foci = select_foci(saliency, count, images[0].shape, wraps=False)
    return Attended(foci, full_size(saliency, images[0].shape))


def bottom_up_saliency(view: View) -> Array:
    """The saliency map at scale 2: float32, 0 to 1, and 0 where nothing returned."""
    modes = [depth_to_grey(view.depth)]
    if view.reflectance is not None:
        modes.append(view.reflectance)
    share = to_scale_2(cv2.threshold(modes[0], 0, 255, cv2.THRESH_BINARY)[1]) / 255
    returned = share > _LEAST_RETURNED
    if not returned.any():
        return np.zeros_like(share)
    # Blanks take their nearest neighbour's grey, or the rim of the field of view would win.
    nearest = _nearest_true(returned)
    levels = [to_scale_2(mode).take(nearest) / share.take(nearest) for mode in modes]
    return _scaled_to_one(_fuse_modes(levels, view.projection.wraps) * returned)


def bottom_up_foci(view: View, saliency: Array, count: int) -> tuple[Focus, ...]:
    foci = select_foci(saliency, count, view.depth.shape, view.projection.wraps)
    u, v = np.array([focus.center for focus in foci]).reshape(-1, 2).T
    depths = _median_depths(view.depth, u, v)
    points = transform(view.pose, view.projection.directions(u, v) * depths[:, None]).tolist()
    return tuple(
        Focus(focus.center, focus.size, focus.saliency, tuple(point) if depth else None)
        for focus, point, depth in zip(foci, points, depths, strict=True)
    )


def full_size(saliency: Array, image_shape: tuple[int, ...]) -> Array:
    return cv2.resize(saliency, (image_shape[1], image_shape[0]))


def _nearest_true(mask: Array) -> Array:
    """For each pixel, the flat index of the nearest one that is set."""
    _, numbers = cv2.distanceTransformWithLabels(
        (~mask).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.flatnonzero(mask).take(numbers.astype(np.intp) - 1)


def _fuse_modes(levels: Sequence[Array], wraps: bool) -> Array:
    return _weighted_sum([_mode_saliency(level, wraps) for level in levels], wraps)


def _mode_saliency(level: Array, wraps: bool) -> Array:
    maps = feature_maps(level, wraps)
    conspicuities = [_weighted_sum(maps[kind], wraps) for kind in (INTENSITIES, ORIENTATIONS)]
    return _weighted_sum(conspicuities, wraps)


def _weighted_sum(maps: Sequence[Array] | Array, wraps: bool) -> Array:
    """A map with few peaks counts more than one with many."""
    stack = np.ascontiguousarray(maps)
    peaks = [_count_peaks(*pair, wraps) for pair in zip(stack, stack.max(axis=(1, 2)), strict=True)]
    weights = np.array([max(count, 1) ** -0.5 for count in peaks], np.float32)
    return (weights @ stack.reshape(len(stack), -1)).reshape(stack.shape[1:])


@kernel
def _count_peaks(values: Array, maximum: np.float32, wraps: bool) -> int:
    """Local maxima over the threshold. A level ridge counts once, at its first pixel."""
    height, width = values.shape
    peaks, threshold = 0, np.float32(_PEAK_THRESHOLD) * maximum
    for y in range(height):
        for x in range(width):
            value = values[y, x]
            if value <= threshold:
                continue
            highest = True
            for v in range(max(y - 1, 0), min(y + 2, height)):
                for u in range(x - 1, x + 2):
                    if wraps or 0 <= u < width:
                        other = values[v, u if u < width else 0]
                        highest &= other < value if v < y or (v == y and u < x) else other <= value
            peaks += highest
    return peaks


def _scaled_to_one(saliency: Array) -> Array:
    highest = saliency.max()
    return saliency / highest if highest > _BLANK else np.zeros_like(saliency)


def _median_depths(depth: Array, us: Array, vs: Array) -> Array:
    """Of the few pixels under one pixel of the saliency map; 0 where none of them returned."""
    medians = []
    for column, row in zip(map(round, us.tolist()), map(round, vs.tolist()), strict=True):
        near = depth[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
        returned = sorted(filter(None, near.ravel().tolist())) or [0.0]
        medians.append(returned[len(returned) // 2])
    return np.array(medians)
