"""Where a room's shapes come from: generators, and whatever meshes there are."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bilas_ros.simulation import chairs, clutter, furniture, outdoors, upholstery
from bilas_ros.simulation.shapes import Random, Shape
from bilas_ros.simulation.world import Item

Generator = Callable[[Random], Shape]

_TABLE_CHAIRS = [chairs.dining_chair] * 5 + [chairs.stacking_chair] * 3 + [chairs.folding_chair]
_EASY_CHAIRS = [upholstery.armchair, chairs.lounge_chair] * 3 + [
    upholstery.recliner,
    upholstery.tub_chair,
]

# A role is a place in a room. Those that are not listed here take no label.
CLASS_OF_ROLE = {
    "chair": "chair",
    "office_chair": "chair",
    "table_chair": "chair",
    "easy_chair": "chair",
    "sofa": "sofa",
    "person": "person",
    "seated_person": "person",
}
GENERATORS: dict[str, Sequence[Generator]] = {
    "office_chair": [chairs.office_chair],
    "table_chair": _TABLE_CHAIRS,
    "easy_chair": _EASY_CHAIRS,
    "chair": [*_TABLE_CHAIRS, *_EASY_CHAIRS, *[chairs.office_chair] * 5, *[chairs.high_chair] * 2],
    "sofa": [upholstery.sofa],
    "person": [clutter.person],
    "seated_person": [clutter.seated_person],
    "table": [furniture.table],
    "desk": [furniture.desk],
    "low_table": [furniture.low_table],
    "bed": [*[upholstery.bed] * 3, furniture.cot],
    "storage": [*[furniture.cabinet, furniture.shelves] * 3, furniture.cabinet, furniture.hanging],
    "plumbing": [furniture.toilet, furniture.toilet, furniture.basin],
    "loose": [
        furniture.stool,
        furniture.low_table,
        furniture.cabinet,
        clutter.boxes,
        clutter.bucket,
        clutter.bag,
        clutter.plant,
        clutter.stand,
        clutter.junk,
        clutter.junk,
        clutter.heap,
        clutter.post,
        furniture.steps,
    ],
    "small": [
        clutter.bag,
        clutter.boxes,
        clutter.screen,
        clutter.plant,
        clutter.stand,
        clutter.junk,
    ],
    "outdoor": [outdoors.car, outdoors.hedge, outdoors.hedge, clutter.post],
    "screen": [clutter.screen],
    "bag": [clutter.bag],
    "coat": [clutter.coat],
}
# The groups in which a class is mostly met, and how many a room gets when it is featured.
_HABITATS = {("person", "crowd"): 0.6, ("sofa", "lounge"): 1.5}
_MESH_SHARE = 0.35


@dataclass(frozen=True)
class Catalogue:
    meshes: Mapping[str, Sequence[Shape]] = field(default_factory=dict)  # by role
    featured: str = ""  # a class that every room gets more of
    featured_meshes: Sequence[Shape] = ()  # the user's own, which then are all of that class

    def usual(self, group: str, otherwise: float) -> float:
        """How many such groups a room of middling size gets."""
        return _HABITATS.get((self.featured, group), otherwise)

    def draw(self, role: str, rng: Random) -> Item:
        """A new item for a role, or of the featured class, at the origin."""
        class_name = CLASS_OF_ROLE.get(role, "")
        if self.featured_meshes and self.featured in (role, class_name):
            class_name, shape = self.featured, _pick(self.featured_meshes, rng)
        elif self.meshes.get(role) and rng.random() < _MESH_SHARE:
            shape = _pick(self.meshes[role], rng)
        else:
            generators = GENERATORS[role]
            shape = generators[rng.integers(len(generators))](rng)
        stretch = rng.uniform(0.95, 1.05) * rng.uniform(0.94, 1.06, 3)
        if role in ("loose", "small", "storage") and not class_name:
            stretch = rng.uniform(0.75, 1.3, 3)  # more shapes that are not the object
        return Item(shape, np.eye(4), stretch, class_name, paint=int(rng.integers(2**31)))


def _pick(shapes: Sequence[Shape], rng: Random) -> Shape:
    return shapes[rng.integers(len(shapes))]
