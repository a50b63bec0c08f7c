"""The attention stage: bottom-up and top-down saliency, fused, and one order of foci."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from bilas_ros.attention.bottom_up import bottom_up_foci, bottom_up_saliency, full_size
from bilas_ros.attention.top_down import Sought, plan_saliency, salient_cells
from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.geometry import transform
from bilas_ros.core.plan import SIDE, places_of, plans_of
from bilas_ros.core.results import Attended, Focus
from bilas_ros.core.settings import AttentionSettings
from bilas_ros.core.view import View

_LEAST_SURFACE = 4  # pixels along each side


def attend(view: View, classes: Sequence[Sought], settings: AttentionSettings) -> Attended:
    if not _shows_a_surface(view.depth):
        return Attended((), np.zeros_like(view.depth))
    coarse = bottom_up_saliency(view)
    if settings.method == "paper" or not plans_of(view):
        return Attended(
            bottom_up_foci(view, coarse, settings.bottom_up_foci),
            full_size(coarse, view.depth.shape),
        )

    coarse *= 1 - settings.top_down
    saliency = full_size(coarse, view.depth.shape)
    foci: list[Focus] = []
    strongest = np.zeros(SIDE * SIDE + 1, np.float32)
    for sought in classes:
        top_down = plan_saliency(plans_of(view), sought)
        foci += _top_down_foci(view, sought, top_down, saliency, settings)
        np.maximum(strongest[:-1], top_down, out=strongest[:-1])
    foci += _uninhibited(bottom_up_foci(view, coarse, settings.bottom_up_foci), foci)
    _add_by_cell(
        saliency, plans_of(view)[0].cell_of_pixel, strongest * np.float32(settings.top_down)
    )
    return Attended(tuple(sorted(foci, key=lambda focus: -focus.saliency)), saliency)


@kernel
def _shows_a_surface(depth: Array) -> bool:
    """Stray points, or one slice of a sweep, hold nothing to attend to."""
    heights = np.zeros(depth.shape[1], np.int64)  # of the returns without a gap, down to this row
    for v in range(depth.shape[0]):
        width = 0
        for u in range(depth.shape[1]):
            heights[u] = heights[u] + 1 if depth[v, u] > 0 else 0
            width = width + 1 if heights[u] >= _LEAST_SURFACE else 0
            if width >= _LEAST_SURFACE:
                return True
    return False


def _top_down_foci(
    view: View, sought: Sought, top_down: Array, bottom_up: Array, settings: AttentionSettings
) -> list[Focus]:
    """Every place that is worth a look. Bottom-up saliency orders them, but can remove none."""
    cells, projection = salient_cells(top_down, sought, settings.min_top_down), view.projection
    points = np.full((len(cells), 3), plans_of(view)[-1].floor_z + sought.height / 2)
    points[:, :2] = places_of(cells)
    centers = projection.pixels(points).clip(0, (projection.width - 1, projection.height - 1))
    distances = np.linalg.norm(points, axis=1, keepdims=True)
    sizes = 2 * np.arctan2([sought.breadth / 2, sought.height / 2], distances)
    sizes /= projection.column_step, projection.row_step
    u, v = centers.round().astype(int).T
    fused = np.minimum(settings.top_down * top_down[cells] + bottom_up[v, u], 1)
    columns = centers, sizes, fused, transform(view.pose, points)
    return [
        Focus(tuple(center), tuple(size), saliency, tuple(position), sought.name)
        for center, size, saliency, position in zip(*(c.tolist() for c in columns), strict=True)
    ]


def _uninhibited(new: Sequence[Focus], taken: Sequence[Focus]) -> list[Focus]:
    return [focus for focus in new if not any(other.covers(*focus.center) for other in taken)]


@kernel
def _add_by_cell(image: Array, cell_of_pixel: Array, values: Array) -> None:
    for v in range(image.shape[0]):
        for u in range(image.shape[1]):
            image[v, u] = min(image[v, u] + values[cell_of_pixel[v, u]], np.float32(1))
