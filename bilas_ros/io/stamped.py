"""Stamps, frames and poses, as ROS messages spell them and as we do."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.scan import Scan

SECOND = 1_000_000_000
Quaternion = tuple[float, float, float, float]  # x, y, z, w


@dataclass(frozen=True)
class Header:
    stamp: int  # nanoseconds
    frame: str
    repeat: int = field(default=0, compare=False)  # see View.msg


@dataclass(frozen=True, eq=False)
class StampedScan:
    header: Header
    scan: Scan
    follows_on: bool = False  # from the scan before: the same sensor, and no earlier in time


def read_header(message: Any) -> Header:
    stamp = message.header.stamp
    nanoseconds = int(stamp.sec) * SECOND + int(stamp.nanosec)
    return Header(nanoseconds, message.header.frame_id, getattr(message, "repeat", 0))


def read_pose(position: Any, rotation: Any) -> Array:
    """A 4 x 4 pose from a Point or Vector3 message and a Quaternion message."""
    return pose_from(
        (position.x, position.y, position.z), (rotation.x, rotation.y, rotation.z, rotation.w)
    )


def pose_from(position: tuple[float, ...], rotation: Quaternion) -> Array:
    length = math.hypot(*rotation)
    if not 0 < length < math.inf or not math.isfinite(sum(position)):
        raise BilasError(f"position {position} with quaternion {rotation} is not a pose")
    x, y, z, w = (part / length for part in rotation)
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), position[0]],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), position[1]],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), position[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def quaternion_of(pose: Array) -> Quaternion:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = pose[:3, :3].tolist()
    # Each row is the quaternion times one of its parts. The largest part's row is the most exact.
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    x, y, z, w = rows[max(range(4), key=lambda part: rows[part][part])]
    length = math.copysign(math.hypot(x, y, z, w), w)
    return x / length, y / length, z / length, w / length
