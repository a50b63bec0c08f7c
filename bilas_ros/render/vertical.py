"""Which way is up: floors, tables and ceilings face along it, and walls across it."""

from __future__ import annotations

import math

import cv2
import numpy as np

from bilas_ros.core.arrays import Array, kernel

_MAX_TILT = math.radians(40)
_VOTERS = 800
_WALL_VOTE = 0.3  # a wall agrees with a whole circle of directions, so it says less
_CEILING_VOTE = 0.3  # many a ceiling slopes
_PITCH_COST, _ROLL_COST = 0.2, 0.8  # they settle ties in favour of an upright sensor
_TOLERANCES = np.sin(np.radians((12, 9, 6, 5)), dtype=np.float32) ** 2


def _candidates(count: int) -> Array:
    """Directions (n, 3) spread evenly over the cone of allowed tilts, on a sunflower's spiral."""
    order = np.arange(count)
    tilt, turn = _MAX_TILT * np.sqrt(order / count), order * math.pi * (3 - math.sqrt(5))
    flat = np.sin(tilt)
    return np.stack([flat * np.cos(turn), flat * np.sin(turn), np.cos(tilt)], 1).astype(np.float32)


_CANDIDATES = _candidates(400)
_PRIOR = 1 - _CANDIDATES**2 @ (_PITCH_COST, _ROLL_COST, 0)
_PRIOR[0] = 1.03  # z itself stays unless the normals speak against it


def find_up(normals: Array) -> Array:
    """The direction near z that most normals (3, n) are parallel or perpendicular to."""
    normals = normals.compress(normals[2] != 0, axis=1)
    voters = np.ascontiguousarray(normals[:, :: 1 + normals.shape[1] // _VOTERS])
    votes = _vote(voters, _CANDIDATES, _TOLERANCES[0])
    up = _CANDIDATES[np.argmax(votes * _PRIOR)]
    for tolerance in _TOLERANCES:
        best = cv2.eigen(_misfit(normals, up, tolerance))[2][-1]
        up = best if best[2] > 0 else -best
    return up.astype(float) / math.hypot(*up)


@kernel
def _vote(normals: Array, candidates: Array, tolerance: np.float32) -> Array:
    votes = np.empty(len(candidates), np.float32)
    zero, one, ceiling = np.float32(0), np.float32(1), np.float32(_CEILING_VOTE)
    for k in range(len(candidates)):
        x, y, z = candidates[k, 0], candidates[k, 1], candidates[k, 2]
        total = zero
        for i in range(normals.shape[1]):
            cosine = x * normals[0, i] + y * normals[1, i] + z * normals[2, i]
            weight = one if cosine > 0 else ceiling
            total += max(tolerance - (one - cosine * cosine), zero) * weight
            total += max(tolerance - cosine * cosine, zero) * np.float32(_WALL_VOTE)
        votes[k] = total
    return votes


@kernel
def _misfit(normals: Array, up: Array, tolerance: np.float32) -> Array:
    """The quadratic form that is least along the best up, with the normals sorted by this one."""
    zero, (x, y, z) = np.float32(0), (up[0], up[1], up[2])
    w = np.float32(-1 - 0.01 * normals.shape[1])  # this up holds what nothing else does
    xx, xy, xz, yy, yz, zz = w * x * x, w * x * y, w * x * z, w * y * y, w * y * z, w * z * z
    for i in range(normals.shape[1]):
        x, y, z = normals[0, i], normals[1, i], normals[2, i]
        cosine = x * up[0] + y * up[1] + z * up[2]
        upright = max(tolerance - cosine * cosine, zero)
        level = max(tolerance - (np.float32(1) - cosine * cosine), zero)
        w = (upright - level) / tolerance
        xx, xy, xz = xx + w * x * x, xy + w * x * y, xz + w * x * z
        yy, yz, zz = yy + w * y * y, yz + w * y * z, zz + w * z * z
    return np.array(((xx, xy, xz), (xy, yy, yz), (xz, yz, zz)))
