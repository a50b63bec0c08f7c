"""Our own messages, read back into our types."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.geometry import Box, Vector
from bilas_ros.core.results import Detection, Focus
from bilas_ros.core.view import FloorSource, Projection, View
from bilas_ros.io.stamped import read_pose


def read_view(message: Any, depth: Array, reflectance: Array) -> View:
    if not depth.shape == reflectance.shape == (message.height, message.width):
        raise BilasError("depth, reflectance and view of one stamp differ in size")
    projection = Projection(
        **{field.name: getattr(message, field.name) for field in dataclasses.fields(Projection)}
    )
    return View(
        depth,
        reflectance if message.has_reflectance else None,
        projection,
        read_pose(message.pose.position, message.pose.orientation),
        None if math.isnan(message.floor_z) else message.floor_z,
        FloorSource(message.floor_source),
    )


def read_foci(message: Any) -> tuple[Focus, ...]:
    return tuple(
        Focus(
            (focus.center_u, focus.center_v),
            (focus.size_u, focus.size_v),
            focus.saliency,
            _read_vector(focus.position) if focus.has_position else None,
            focus.target,
        )
        for focus in message.foci
    )


def read_detections(message: Any) -> tuple[Detection, ...]:
    """Those of a Detection3DArray, which has no pixels: each `bbox` is zeros."""
    return tuple(
        Detection(
            item.results[0].hypothesis.class_id,
            item.results[0].hypothesis.score,
            (0.0, 0.0, 0.0, 0.0),
            Box(
                read_pose(item.bbox.center.position, item.bbox.center.orientation),
                _read_vector(item.bbox.size),
            ),
        )
        for item in message.detections
    )


def _read_vector(message: Any) -> Vector:
    return message.x, message.y, message.z
