"""Rooms, and the placing of furniture and sensors in them."""

from __future__ import annotations

import math
from functools import cache

import cv2
import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.geometry import Vector, make_pose, transform
from bilas_ros.simulation.catalogue import Catalogue
from bilas_ros.simulation.groups import Arranger
from bilas_ros.simulation.shapes import Builder, Random, Shape
from bilas_ros.simulation.world import Item, World

_CELL = 0.05
_TRIES = 8


@cache
def _unit_block() -> Shape:
    builder = Builder()
    builder.box((0, 0, 0.5), (1, 1, 1))
    return builder.shape()


def block(size: Vector, rng: Random) -> Item:
    return Item(_unit_block(), np.eye(4), np.array(size), paint=int(rng.integers(2**31)))


class Room:
    """A floor plan from (0, 0) to (length, width) that keeps track of what is still free."""

    def __init__(self, length: float, width: float, rng: Random, walled: bool = True) -> None:
        self.length, self.width, self._rng = length, width, rng
        self.height = rng.uniform(2.4, 3.4)
        self._taken = np.zeros((round(width / _CELL), round(length / _CELL)), np.uint8)
        self._items: list[Item] = []
        self._shell = [block((100, 100, 0.1), rng).at(0, 0, -0.1)]
        if walled:
            self._shell.append(
                block((length, width, self.height + 0.1), rng).at(length / 2, width / 2, -0.1)
            )

    def world(self) -> World:
        return World([*self._items, *self._shell])

    def put(self, group: list[Item], x: float, y: float, yaw: float) -> bool:
        """Place a group there if it fits."""
        return self._put(group, _footprints(group), x, y, yaw)

    def put_anywhere(self, group: list[Item], square: bool = False) -> None:
        rng, footprints = self._rng, _footprints(group)
        for _ in range(_TRIES):
            yaw = rng.integers(4) * math.pi / 2 if square else rng.uniform(0, math.tau)
            if self._put(
                group, footprints, rng.uniform(0, self.length), rng.uniform(0, self.width), yaw
            ):
                return

    def put_at_wall(self, group: list[Item], turn: float = 0.0) -> None:
        """With its back to a wall, give or take `turn` radians."""
        group = [item.at(0, 0, yaw=turn) for item in group]
        footprints = _footprints(group)
        gap = self._rng.choice([0.01, self._rng.uniform(0, 0.25)]) - footprints[..., 0].min()
        for _ in range(_TRIES):
            if self._put(group, footprints, *self._wall_place(gap)):
                return

    def hang(self, item: Item, z: float) -> None:
        x, y, yaw = self._wall_place(item.size[0] / 2)
        self._items.append(item.at(x, y, z, yaw))

    def free_places(self, clearance: float) -> Array:
        """(n, 2) places that are this far from furniture and walls, or else the farthest."""
        free = cv2.copyMakeBorder(1 - self._taken, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=[0])
        room = cv2.distanceTransform(free, cv2.DIST_L2, 3)[1:-1, 1:-1] * _CELL
        return (np.argwhere(room >= min(clearance, room.max()))[:, ::-1] + 0.5) * _CELL

    def _wall_place(self, gap: float) -> tuple[float, float, float]:
        wall, along = int(self._rng.integers(4)), self._rng.random()
        x = (gap, along * self.length, self.length - gap, along * self.length)[wall]
        y = (along * self.width, gap, along * self.width, self.width - gap)[wall]
        return x, y, wall * math.pi / 2

    def _put(self, group: list[Item], footprints: Array, x: float, y: float, yaw: float) -> bool:
        corners = transform(make_pose((x, y, 0), yaw), footprints)[..., :2]
        if corners.min() < 0 or np.any(corners > (self.length, self.width)):
            return False
        wanted = np.zeros_like(self._taken)
        for outline in (corners / _CELL).astype(np.int32):
            cv2.fillConvexPoly(wanted, outline, [1])
        if np.count_nonzero(wanted & self._taken) > 12:  # furniture may touch
            return False
        self._taken |= wanted
        self._items += [item.at(x, y, yaw=yaw) for item in group]
        return True


def _footprints(group: list[Item]) -> Array:
    return np.array([item.box.corners[[0, 1, 3, 2]] for item in group if item.pose[2, 3] < 0.1])


def furnished_room(catalogue: Catalogue, rng: Random) -> Room:
    """A home, office, hall or yard, from bare to crowded."""
    length = rng.uniform(3, 7) if rng.random() < 0.75 else rng.uniform(7, 12)
    indoors = length < 7 or rng.random() < 0.75
    room = Room(length, max(2.2, length * rng.uniform(0.55, 1)), rng, walled=indoors)
    arrange = Arranger(catalogue, rng)
    amount = (room.length * room.width / 22) ** 0.8 * rng.uniform(0.5, 1.4)

    def some(usual: float) -> range:
        return range(rng.poisson(usual * amount))

    for _ in some(0 if indoors else 3):
        room.put_anywhere(arrange.single("outdoor"))
    for _ in some(1.5 if catalogue.featured else 0):
        if rng.random() < 0.45:
            room.put_at_wall(arrange.single(catalogue.featured), rng.normal(0, 0.3))
        else:
            room.put_anywhere(arrange.single(catalogue.featured))
    for _ in some(catalogue.usual("crowd", 0.03)):
        room.put_anywhere(arrange.crowd())
    for _ in some(0.55):
        room.put_at_wall(arrange.single("bed"))
    for _ in some(0.6):
        room.put_anywhere(arrange.dining(), square=rng.random() < 0.7)
    for _ in some(catalogue.usual("lounge", 0.7)):
        room.put_at_wall(arrange.lounge())
    for _ in some(0.9):
        (room.put_at_wall if rng.random() < 0.7 else room.put_anywhere)(arrange.workplace())
    for _ in some(0.2):
        (room.put_at_wall if rng.random() < 0.5 else room.put_anywhere)(arrange.rows())
    for _ in some(0.6):  # partitions, pillars, open doors, kitchen islands
        size = (
            rng.uniform(0.3, 1.6),
            rng.choice([0.05, rng.uniform(0.1, 0.7)]),
            rng.choice([0.9, 1.4, 2.0, room.height]),
        )
        (room.put_at_wall if rng.random() < 0.7 else room.put_anywhere)([block(size, rng)])
    for role, at_walls, elsewhere in (
        ("storage", 5, 0.4),
        ("plumbing", 0.5, 0),
        ("chair", 0.5, 0.4),
        ("table", 0.3, 0.3),
        ("low_table", 0.6, 0.1),
        ("person", 0.1, 0.3),
        ("loose", 5, 2.5),
    ):
        for _ in some(at_walls):
            room.put_at_wall(
                arrange.single(role), rng.normal(0, 0.3) if role in ("chair", "loose") else 0
            )
        for _ in some(elsewhere):
            room.put_anywhere(arrange.single(role))
    for _ in some(4):  # pictures, sills, cupboards, radiators
        size = (
            rng.choice([0.02, rng.uniform(0.03, 0.35)]),
            rng.uniform(0.3, 1.5),
            rng.uniform(0.04, 0.8),
        )
        room.hang(block(size, rng), rng.uniform(1.1 if size[0] > 0.12 else 0.1, 1.7))
    return room
