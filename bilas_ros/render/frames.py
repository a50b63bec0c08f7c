"""Where the sensor is in the cloud's frame, and which way it is turned."""

from __future__ import annotations

import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.geometry import BODY_IN_OPTICAL, FLOAT32_REACH
from bilas_ros.core.scan import Scan
from bilas_ros.render.rays import as_float32

_GOLDEN = (5**0.5 - 1) / 2  # a stride of this share of a cloud is never in step with its rows
_FARTHEST = 1e8  # metres; beyond any map's coordinates, so a driver's mark for no return
_CAMERA_CONE = 0.7  # the mean cosine of a camera's rays with its axis is more, a lidar dome's less
_OBLONG = 0.6  # the rays' spread along y against x: 0.3 for 180 x 120 degrees, and 1 for a dome


def sample_returns(points: Array, count: int = 1000) -> Array:
    """The returns among `count` points from all over the cloud, or among more if they are rare."""
    if len(points) <= count:
        return _returns(points)
    turns = np.arange(count) * _GOLDEN
    sample = _returns(points.take(((turns - np.floor(turns)) * len(points)).astype(int), axis=0))
    return sample if len(sample) >= 200 else sample_returns(points, 10 * count)


def _returns(points: Array) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):
        points = points.astype(float)
        size = np.abs(points) @ np.ones(3)
        return points.compress((size > 0) & (size < _FARTHEST), axis=0)


def upright_pose(scan: Scan, sample: Array, axes: str) -> Array:
    """The sensor with x forward and z up, as far as its axes and tf tell, in the scan's frame."""
    pose = np.eye(4) if scan.sensor_pose is None else np.array(scan.sensor_pose, float)
    rays = (sample - pose[:3, 3]) @ pose[:3, :3]
    optical = _looks_along_z(rays) if axes == "auto" else axes == "optical"
    body = BODY_IN_OPTICAL[:3, :3] if optical else np.eye(3)
    if scan.up is not None:
        up = np.array(scan.up) @ pose[:3, :3]
        body = body @ level_rotation(up @ body / np.linalg.norm(up))
    pose[:3, :3] = pose[:3, :3] @ body
    return pose


def _looks_along_z(rays: Array) -> bool:
    """Whether they are a camera's cone about z, or a half-turn sweep across x that faces z."""
    rays = rays / (np.linalg.norm(rays, axis=1, keepdims=True) + 1e-9)
    gaze = np.ones(len(rays)) @ rays / max(len(rays), 1)
    if not 2 * abs(gaze[0]) < gaze[2] <= _CAMERA_CONE:
        return bool(gaze[2] > _CAMERA_CONE)
    x, y, z = rays.T
    all_ahead = np.mean(z < -0.1) < 0.01 and np.mean(z > 0.95) > 0.01
    return bool(all_ahead and y @ y < _OBLONG * (x @ x))


def near_origin(points: Array, pose: Array) -> tuple[Array, Array]:
    """The points as float32 and a pose among them, both shifted if that would lose millimetres."""
    pose = pose.copy()
    if points.dtype != np.float32 and np.abs(pose[:3, 3]).max() > FLOAT32_REACH:
        points = points - pose[:3, 3]  # zeros, for no return, are now out of range
        pose[:3, 3] = 0
    return as_float32(points), pose


def level_rotation(up: Array) -> Array:
    """Axes, as columns, with z along the unit vector `up` and x as near to the old x as can be."""
    x, y, z = up
    # A sensor that looks straight down has its top edge forward.
    forward = np.array([1 - x * x, -x * y, -x * z] if abs(x) < 0.999 else [x * z, y * z, z * z - 1])
    a, b, c = forward / np.linalg.norm(forward) * (1 if x > -0.999 else -1)
    return np.array([[a, y * c - z * b, x], [b, z * a - x * c, y], [c, x * b - y * a, z]])
