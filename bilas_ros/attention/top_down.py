"""Top-down saliency: a class's learned weights over feature maps in metres.

The maps are the paper's operators, applied to the plan. For each band of height there is the cell
itself, its neighbourhood, a centre of the object's size, and on-off and off-on against a surround.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bilas_ros.core.arrays import Array, kernel
from bilas_ros.core.errors import BilasError
from bilas_ros.core.plan import BANDS, CELL, REACH, SIDE, Plan, peaks, places_of
from bilas_ros.core.target import Target

MAPS = 5 * BANDS + 3  # the last three: range, and how far the centre's points lean away and aside
_LANES = 16  # bands are summed side by side, as one vector


@dataclass(frozen=True, eq=False)
class TopDownWeights:
    """Each cue is a rectified, weighted sum of the maps; saliency is a weighted sum of the cues."""

    maps: Array  # (cues, MAPS + 1), the last column a bias
    cues: Array  # (cues + 1,), likewise

    def __post_init__(self) -> None:
        if self.cues.ndim != 1 or self.maps.shape != (len(self.cues) - 1, MAPS + 1):
            raise BilasError("the attention weights do not fit the feature maps")


@dataclass(frozen=True)
class Sought(Target):
    """A class, as attention knows it."""

    top_down: TopDownWeights


def feature_maps(plan: Plan, cells: Array, target: Target) -> Array:
    """(MAPS, cells)."""
    centre = max(2, round(target.breadth / 2 / CELL - 0.5))
    return _feature_maps(plan.grid, cells, centre, 2 * centre + 1)


def plan_saliency(plans: Sequence[Plan], sought: Sought) -> Array:
    """From 0 to 1 for each cell of the flat grid: the best over the guesses at the floor."""
    saliency = np.zeros(SIDE * SIDE, np.float32)
    for plan in plans:
        cells = plan.cells_under(sought.height)
        logits = _weigh(
            feature_maps(plan, cells, sought), sought.top_down.maps, sought.top_down.cues
        )
        saliency[cells] = np.maximum(saliency[cells], 0.5 + 0.5 * np.tanh(logits / 2))
    return saliency


def salient_cells(saliency: Array, target: Target, least: float) -> Array:
    """The peaks above `least`, most salient first. Each inhibits the floor around it."""
    cells = np.flatnonzero(saliency > least)
    return cells[peaks(places_of(cells), saliency[cells], target.focus_radius)]


@kernel
def _feature_maps(grid: Array, cells: Array, centre: int, surround: int) -> Array:
    maps = np.empty((MAPS, len(cells)), np.float32)
    if not len(cells):
        return maps
    xs, ys = cells // SIDE, cells % SIDE
    x0, y0 = xs.min() - surround, ys.min() - surround
    sums = _integral(grid, x0, y0, xs.max() + surround + 1, ys.max() + surround + 1)
    means = np.empty((3, _LANES), np.float32)
    for i in range(len(cells)):
        x, y = xs[i] - x0, ys[i] - y0
        for k, radius in enumerate((1, centre, surround)):
            a, b, c, d = x - radius, x + radius + 1, y - radius, y + radius + 1
            for band in range(_LANES):
                count = sums[b, d, band] - sums[a, d, band] - sums[b, c, band] + sums[a, c, band]
                means[k, band] = np.sqrt(np.float32(np.uint16(count))) / np.float32(2 * radius + 1)
        for band in range(BANDS):
            contrast = 2 * (means[1, band] - means[2, band])
            maps[band, i] = grid[xs[i], ys[i]] >> band & 1
            maps[BANDS + band, i], maps[2 * BANDS + band, i] = means[0, band], means[1, band]
            maps[3 * BANDS + band, i], maps[4 * BANDS + band, i] = (
                max(contrast, 0),
                max(-contrast, 0),
            )
        a, b, c, d = x - centre, x + centre + 1, y - centre, y + centre + 1
        along_x = _count(sums, x + 1, b, c, d) - _count(sums, a, x, c, d)
        along_y = _count(sums, a, b, y + 1, d) - _count(sums, a, b, c, y)
        ahead, left = xs[i] + 0.5 - SIDE / 2, ys[i] + 0.5 - SIDE / 2
        distance = np.sqrt(ahead * ahead + left * left)
        scale = 1 / (distance * centre * (2 * centre + 1))
        maps[-3, i] = distance * CELL / REACH
        maps[-2, i] = (along_x * ahead + along_y * left) * scale
        maps[-1, i] = abs(along_y * ahead - along_x * left) * scale
    return maps


@kernel
def _integral(grid: Array, x0: int, y0: int, x1: int, y1: int) -> Array:
    """Occupied cells summed for each band, and in the last lane for any band."""
    sums = np.zeros((x1 - x0 + 1, y1 - y0 + 1, _LANES), np.uint16)
    running = np.empty(_LANES, np.uint16)
    for x in range(x0, x1):
        running[:] = 0
        for y in range(y0, y1):
            if 0 <= x < SIDE and 0 <= y < SIDE and grid[x, y]:
                for band in range(_LANES):
                    running[band] += (grid[x, y] | 1 << _LANES - 1) >> band & 1
            for band in range(_LANES):
                sums[x - x0 + 1, y - y0 + 1, band] = running[band]
    for x in range(1, len(sums)):
        row, above = sums[x].reshape(-1), sums[x - 1].reshape(-1)
        for i in range(len(row)):
            row[i] += above[i]
    return sums


@kernel
def _count(sums: Array, a: int, b: int, c: int, d: int) -> float:
    return float(np.uint16(sums[b, d, -1] - sums[a, d, -1] - sums[b, c, -1] + sums[a, c, -1]))


@kernel
def _weigh(maps: Array, of_maps: Array, of_cues: Array) -> Array:
    total, cue = np.full(maps.shape[1], of_cues[-1]), np.empty(maps.shape[1], np.float32)
    for k in range(len(of_maps)):
        cue[:] = of_maps[k, -1]
        for m in range(len(maps)):
            for i in range(len(cue)):
                cue[i] += of_maps[k, m] * maps[m, i]
        for i in range(len(cue)):
            total[i] += of_cues[k] * max(cue[i], np.float32(0))
    return total
