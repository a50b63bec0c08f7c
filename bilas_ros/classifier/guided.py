"""The guided search: windows in metres round the foci, through the cascade, to the verifier.

A window stands on the floor and depth gives its scale, so a place (x, y) is all that is searched.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bilas_ros.classifier.cascade import Cascade, score_patches
from bilas_ros.classifier.model import Model
from bilas_ros.classifier.patches import patches
from bilas_ros.classifier.verifier import Verdicts, verify
from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.geometry import Box, as_vector, make_pose
from bilas_ros.core.plan import CELL, Plan, peaks, places_of, plans_of
from bilas_ros.core.results import Detection, Focus
from bilas_ros.core.target import Target
from bilas_ros.core.view import Projection, View

_SEARCHED = 0.54  # of the focus radius
_SPACING = 0.95  # of the focus radius; the verifier finds the centre from that far
_WIDEST_SPACING = 0.5  # m; a large object is often seen only in part


class GuidedSearch:
    """Searches one view. Called again with further foci, it never repeats a window."""

    def __init__(self, view: View, min_score: float) -> None:
        self._view, self._min_score = view, min_score
        self._unsearched: dict[tuple[str, float], Array] = {}  # places, by class and floor

    def search(self, model: Model, foci: Sequence[Focus] | None) -> tuple[list[Detection], int]:
        """The detections near the foci, or anywhere for None, and the count of windows."""
        detections: list[Detection] = []
        windows = 0
        for plan in plans_of(self._view):
            places, favoured = self._new_places(plan, model, foci)
            windows += len(places)
            cascade, spacing = model.metric_cascade, spacing_for(model)
            places = candidates(self._view, plan.floor_z, places, model, cascade, spacing, favoured)
            verdicts = verify(self._view, plan.floor_z, places, model, model.verifier)
            detections += self._detections(verdicts, plan.floor_z, model)
        return detections, windows

    def _new_places(
        self, plan: Plan, target: Target, foci: Sequence[Focus] | None
    ) -> tuple[Array, Array]:
        """Where windows are yet to stand, and which of them the class's own foci drew."""
        key = target.name, plan.floor_z
        if key not in self._unsearched:
            self._unsearched[key] = places_of(plan.cells_under(target.height))
        places = self._unsearched[key]
        if foci is None:
            favoured, chosen = np.zeros(len(places), bool), np.ones(len(places), bool)
        else:
            radius = max(_SEARCHED * target.focus_radius, 2.1 * CELL)
            favoured = near(places, self._places_of(foci, target.name), radius)
            chosen = favoured | near(places, self._places_of(foci, ""), radius)
        self._unsearched[key] = places.compress(~chosen, axis=0)
        return places.compress(chosen, axis=0), favoured[chosen]

    def _places_of(self, foci: Sequence[Focus], drawn_by: str) -> Array:
        positions = [f.position for f in foci if f.position and f.target == drawn_by]
        pose = self._view.pose
        return (np.array(positions).reshape(-1, 3) - pose[:3, 3]) @ pose[:3, :2]

    def _detections(self, found: Verdicts, floor_z: float, target: Target) -> Iterator[Detection]:
        view = self._view
        # Each further guess at the floor is one more chance to be wrong.
        scores = 0.5 + 0.5 * np.tanh((found.log_odds - math.log(len(plans_of(view)))) / 2)
        for i in np.flatnonzero(scores >= self._min_score):
            (x, y), size = found.centers[i], as_vector(found.sizes[i])
            box = Box(make_pose((x, y, floor_z + size[2] / 2), found.yaws[i]), size)
            box = _part_in_view(box, view.projection)
            bbox = view.projection.bounds(_outline(box))
            yield Detection(target.name, float(scores[i]), bbox, box.moved(view.pose))


def _outline(box: Box) -> Array:
    """Few things fill their box's top corners, which would make the 2D box too tall."""
    corners = box.corners
    corners[4:] = (corners[4:] + (corners[4] + corners[7]) / 2) / 2
    return corners


def _part_in_view(box: Box, projection: Projection) -> Box:
    """An object that is mostly out of view is cut short: the rest would be a guess."""
    if projection.sees(box.pose[:3, 3]):
        return box
    axis, steps = int(box.size[1] > box.size[0]), np.linspace(-0.5, 0.5, 15)
    spine = box.pose[:3, 3] + np.outer(steps * box.size[axis], box.pose[:3, axis])
    seen = np.array([projection.sees(point) for point in spine])
    if not seen.any():
        return box
    pose, size = box.pose.copy(), np.array(box.size)
    pose[:3, 3], size[axis] = spine[seen].mean(axis=0), size[axis] * seen.mean()
    return Box(pose, as_vector(size))


def spacing_for(target: Target) -> float:
    return min(_SPACING * target.focus_radius, _WIDEST_SPACING)


def candidates(
    view: View,
    floor_z: float,
    places: Array,
    target: Target,
    cascade: Cascade,
    spacing: float,
    favoured: Array | bool = False,
) -> Array:
    """Of the places that pass the cascade, the best, at least `spacing` metres apart.

    No other displaces a favoured one, so bottom-up foci, and with them reflectance, can only add.
    """
    margins = score_patches(cascade, patches(view, floor_z, places, target))
    passed = np.isfinite(margins)
    ranks = np.where(favoured, margins + np.float32(1000), margins)
    return places[passed][peaks(places[passed], ranks[passed], spacing)]


@kernel
def near(places: Array, centers: Array, radius: float) -> Array:
    close = np.zeros(len(places), np.bool_)
    for x, y in centers:
        for i in range(len(places)):
            close[i] |= (places[i, 0] - x) ** 2 + (places[i, 1] - y) ** 2 <= radius**2
    return close
