"""The classifier stage: search the foci in their order, and give each object one label."""

from __future__ import annotations

from collections.abc import Sequence
from time import perf_counter

import numpy as np

from bilas_ros.classifier.guided import GuidedSearch
from bilas_ros.classifier.model import Model
from bilas_ros.classifier.paper import PaperSearch
from bilas_ros.core.results import Classified, Detection, Focus
from bilas_ros.core.settings import ClassifierSettings
from bilas_ros.core.view import View

_SAME_PLACE = 0.08  # m; a centre this near another box's footprint is in it
_SAME_HEIGHT = 1.4  # a ratio; beyond it, two classes in one place are two things: sitter and sofa


def classify(
    view: View, foci: Sequence[Focus], models: Sequence[Model], settings: ClassifierSettings
) -> Classified:
    start = perf_counter()
    search = (
        PaperSearch(view) if settings.method == "paper" else GuidedSearch(view, settings.min_score)
    )
    if settings.exhaustive:
        turns: list[Sequence[Focus] | None] = [None]
    else:
        turns = [[focus] for focus in foci] if settings.deadline_ms else [foci]
    detections, windows, foci_searched = [], 0, 0
    for turn in turns:
        for model in models:
            found, looked_at = search.search(model, turn)
            detections += [d for d in found if d.score >= settings.min_score]
            windows += looked_at
        foci_searched += len(foci if turn is None else turn)
        if 1000 * (perf_counter() - start) >= settings.deadline_ms:
            break
    return Classified(_in_focus_order(one_label_each(detections), foci), foci_searched, windows)


def one_label_each(detections: Sequence[Detection]) -> list[Detection]:
    """Of the detections that claim one object, the best."""
    ranked = sorted(detections, key=lambda detection: -detection.score)
    centers = np.array([detection.box.center for detection in ranked])
    inside = [detection.box.covers(centers, _SAME_PLACE) for detection in ranked]
    kept: list[int] = []
    for i, detection in enumerate(ranked):
        if not any((inside[i][j] or inside[j][i]) and _rivals(detection, ranked[j]) for j in kept):
            kept.append(i)
    return [ranked[i] for i in kept]


def _rivals(one: Detection, other: Detection) -> bool:
    lower, higher = sorted((one.box.size[2], other.box.size[2]))
    return one.class_name == other.class_name or higher < _SAME_HEIGHT * lower


def _in_focus_order(detections: list[Detection], foci: Sequence[Focus]) -> tuple[Detection, ...]:
    """By the first focus that lies on each in the images, then by score."""

    def first_focus(detection: Detection) -> int:
        u, v, width, height = detection.bbox
        for number, focus in enumerate(foci):
            if abs(focus.center[0] - u) <= width / 2 and abs(focus.center[1] - v) <= height / 2:
                return number
        return len(foci)

    return tuple(sorted(detections, key=first_focus))
