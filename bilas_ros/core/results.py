"""What attention and the classifier find. Pixels are the view's, metres are in the scan's frame."""

from __future__ import annotations

from dataclasses import dataclass

from bilas_ros.core.arrays import Array
from bilas_ros.core.geometry import Box, Vector
from bilas_ros.core.view import View


@dataclass(frozen=True)
class Focus:
    """A focus of attention: an ellipse in the images."""

    center: tuple[float, float]
    size: tuple[float, float]
    saliency: float  # 0 to 1
    position: Vector | None = None  # None where nothing returned, and in plain pictures
    target: str = ""  # the class that drew attention here; empty for a bottom-up focus

    def covers(self, u: float, v: float) -> bool:
        (center_u, center_v), (width, height) = self.center, self.size
        return ((u - center_u) / width) ** 2 + ((v - center_v) / height) ** 2 <= 0.25


@dataclass(frozen=True, eq=False)
class Attended:
    foci: tuple[Focus, ...]  # most salient first
    saliency: Array  # float32, 0 to 1, the size of the images


@dataclass(frozen=True, eq=False)
class Detection:
    class_name: str
    score: float  # 0 to 1
    bbox: tuple[float, float, float, float]  # centre u, centre v, width, height
    box: Box


@dataclass(frozen=True, eq=False)
class Classified:
    detections: tuple[Detection, ...]  # in the order of the foci that led to them
    foci_searched: int  # fewer than all when the deadline came first
    windows: int  # how many the cascades looked at


@dataclass(frozen=True, eq=False)
class Result:
    """One scan through the whole pipeline."""

    view: View
    attended: Attended
    classified: Classified
    ms: dict[str, float]  # "render", "attention" and "classify"

    @property
    def foci(self) -> tuple[Focus, ...]:
        return self.attended.foci

    @property
    def detections(self) -> tuple[Detection, ...]:
        return self.classified.detections
