"""Rendered scans with their objects, packed small enough to keep thousands."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import cv2
import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.plan import REACH
from bilas_ros.core.scan import Label, LabelledScan
from bilas_ros.core.settings import RenderSettings
from bilas_ros.core.view import FloorSource, Projection, View
from bilas_ros.render.projection import project
from bilas_ros.simulation.catalogue import Catalogue
from bilas_ros.simulation.scenes import survey
from bilas_ros.training.workers import spread

Job = tuple[tuple[int, ...], bool]  # a room's seed, and whether to keep its reflectance

SCANS_PER_ROOM = 4
CORES = len(os.sched_getaffinity(0))
_RECOGNISABLE = 0.3  # the visible share, or for long objects metres, that is learned from


@dataclass(frozen=True, eq=False)
class Example:
    millimetres: Array  # the depth image
    reflectance: Array | None
    projection: Projection
    floor_z: float
    labels: tuple[Label, ...]  # of the class to learn, in the level frame

    @staticmethod
    def of(view: View, labels: Iterable[Label], class_name: str) -> Example:
        assert view.floor_z is not None
        to_level = np.linalg.inv(view.pose)
        own = tuple(
            replace(x, box=x.box.moved(to_level)) for x in labels if x.class_name == class_name
        )
        millimetres = (np.minimum(view.depth, 6 * REACH) * 1000 + 0.5).astype(np.uint16)
        return Example(millimetres, view.reflectance, view.projection, view.floor_z, own)

    def view(self) -> View:
        depth = self.millimetres * np.float32(0.001)
        return View(
            depth, self.reflectance, self.projection, np.eye(4), self.floor_z, FloorSource.FITTED
        )

    def rough_floor(self, rng: np.random.Generator) -> float:
        """As a real floor is known: mostly within a centimetre or two, and now and then not."""
        return self.floor_z + float(np.clip(0.02 * rng.standard_t(3), -0.12, 0.12))

    def nearest(self, places: Array) -> tuple[Array, Array]:
        """For each place, the label that it is most inside, and how far outside that is (m)."""
        outside = np.full((len(self.labels) + 1, len(places)), REACH)
        for number, label in enumerate(self.labels):
            local = np.abs((places - label.box.pose[:2, 3]) @ label.box.pose[:2, :2])
            outside[number] = (local - np.maximum(label.box.size[:2], 0.3) / 2).max(axis=1)
        return outside.argmin(axis=0), outside.min(axis=0)

    @property
    def recognisable(self) -> Array:
        """For each label, and then for none."""
        return np.array(
            [*(x.visible * max(1, *x.box.size[:2]) >= _RECOGNISABLE for x in self.labels), False]
        )


def simulate_examples(catalogue: Catalogue, jobs: Sequence[Job]) -> Iterator[list[Example]]:
    """The examples of one room for each job, in order, from all cores."""
    return spread(partial(_room_examples, catalogue), jobs, min(CORES, 8))


def _room_examples(catalogue: Catalogue, job: Job) -> list[Example]:
    cv2.setNumThreads(1)  # the other cores have rooms of their own
    seed, with_reflectance = job
    scans = islice(survey(catalogue, np.random.default_rng(seed)), SCANS_PER_ROOM)
    return [_example(scan, catalogue.featured, with_reflectance) for scan in scans]


def _example(labelled: LabelledScan, class_name: str, with_reflectance: bool) -> Example:
    """Simulated scans are level and know their floor, so they are only projected."""
    scan, limits = labelled.scan, RenderSettings()
    reflectance = scan.reflectance if with_reflectance else None
    images = project(scan.points, reflectance, np.eye(4), limits.min_range, limits.max_range)
    return Example.of(
        View(*images, np.eye(4), labelled.floor_z, FloorSource.FITTED), labelled.labels, class_name
    )
