"""A class of object, and the lengths that follow from its size."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from bilas_ros.core.errors import BilasError
from bilas_ros.core.geometry import Vector

HEIGHTS = (0.15, 3.0)  # m
LONGEST = 4.0


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w -]{0,63}", name):
        raise BilasError(
            f"a class's name is up to 64 letters, digits, spaces, _ and -, not {name!r}"
        )


@dataclass(frozen=True)
class Target:
    name: str
    size: Vector  # a typical one's depth, width and height, m

    def __post_init__(self) -> None:
        check_name(self.name)
        if not (
            HEIGHTS[0] <= self.height <= HEIGHTS[1]
            and all(0 < side <= LONGEST for side in self.size)
        ):
            size = " x ".join(f"{side:.3g}" for side in self.size)
            raise BilasError(
                f"{self.name} measures {size} m (depth, width, height), but a class must be "
                f"{HEIGHTS[0]} to {HEIGHTS[1]} m high and at most {LONGEST} m long"
            )

    @property
    def height(self) -> float:
        return self.size[2]

    @property
    def breadth(self) -> float:
        """The side of a square as large as the footprint."""
        return math.sqrt(self.size[0] * self.size[1])

    @property
    def focus_radius(self) -> float:
        """A focus inhibits the floor this far around it."""
        return max(0.32, 0.7 * self.breadth)

    @property
    def window(self) -> tuple[float, float]:
        """The width and height of a window that holds the object, however turned, with a margin."""
        return 1.2 * max(self.size[:2]) + 0.5, 1.25 * self.height + 0.15

    @property
    def patch_window(self) -> tuple[float, float]:
        """The narrower part of it that the cascade looks at."""
        width, height = self.window
        return 0.8 * width, height
