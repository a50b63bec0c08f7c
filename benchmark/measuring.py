"""Clocks, rows of the table, and the scans that several rows share."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.scan import Scan
from bilas_ros.core.settings import RenderSettings
from bilas_ros.core.view import View
from bilas_ros.render.stage import Renderer
from bilas_ros.simulation.scenes import simulate

Input = TypeVar("Input")
SWEEP = "tilting_721x420"
UNSEEN = 900_000  # the first seed of rooms that are measured on; training draws from other streams
_ROOMS = 12


class Row(NamedTuple):
    work: str
    measured: str
    peer: str = ""
    target: str = ""
    holds: bool | None = None


def cpu_ms(work: Callable[[Input], object], inputs: Sequence[Input], rounds: int = 3) -> Array:
    """(rounds, inputs) times. The inputs take turns, so none finds itself in a cache."""
    for one in inputs:
        work(one)
    times = np.empty((rounds, len(inputs)))
    for turn, index in np.ndindex(times.shape):
        start = time.process_time()
        work(inputs[index])
        times[turn, index] = 1000 * (time.process_time() - start)
    return times


def against(work: str, ours: float, theirs: float, factor: float) -> Row:
    """A row for times in ms, of which ours must be `factor` times less."""
    measured = f"{ours:.2f} ms: {theirs / ours:.1f} times faster"
    return Row(work, measured, f"{theirs:.1f} ms", f"{factor:g} times", theirs >= factor * ours)


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


@cache
def scans(sensor: str) -> list[Scan]:
    """Simulated scans of cluttered rooms."""
    return [simulate(UNSEEN + room, sensor).scan for room in range(_ROOMS)]


def view_of(scan: Scan) -> View:
    return Renderer().render(scan, RenderSettings())


@cache
def sweep_views() -> list[View]:
    return [view_of(scan) for scan in scans(SWEEP)]
