"""The `bilas` command as whole processes, in wall time."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import bilas_ros
from benchmark import opencv
from benchmark.measuring import SWEEP, Row, against, cpu_ms, scans, view_of
from bilas_ros.core.grey import depth_to_grey
from bilas_ros.io.files import read_scan
from bilas_ros.io.pcd import write_pcd

_BILAS = (sys.executable, "-u", "-m", "bilas_ros.cli.main")
_ROUNDS = 5


def _bilas(*arguments: object, copy: Path | None = None) -> tuple[float, str]:
    """The seconds that a command takes, and what it writes to stderr."""
    command = [*_BILAS, *map(str, arguments)]
    environment = dict(os.environ)
    if copy:
        command.insert(1, "-S")  # or ./run's environment would import the checkout instead
        paths = os.pathsep.join(sys.path)
        environment |= {
            "PYTHONPATH": paths,
            "XDG_CACHE_HOME": f"{copy}/cache",
            "NUMBA_CACHE_DIR": "",
        }
    start = time.perf_counter()
    done = subprocess.run(
        command, check=True, capture_output=True, text=True, cwd=copy, env=environment
    )
    return time.perf_counter() - start, done.stderr


def _median_seconds(*arguments: object) -> float:
    return float(np.median([_bilas(*arguments)[0] for _ in range(_ROUNDS)]))


def start_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, sweep = Path(name), Path(name, "sweep.pcd")
        _install_read_only(folder)
        write_pcd(sweep, scans(SWEEP)[0])
        (first, notes), (_, second) = (_bilas("detect", sweep, copy=folder) for _ in range(2))
        later, helping = _median_seconds("detect", sweep), _median_seconds("--help")
    yield Row("`bilas detect` on one sweep", f"{later:.2f} s", "", "1.5 s", later <= 1.5)
    yield Row("`bilas --help`", f"{helping:.2f} s", "", "0.3 s", helping <= 0.3)
    once = "Compiling" in notes and "Compiling" not in second
    measured = f"{first:.0f} s; it {'says' if once else 'fails to say'} that it compiles, once"
    yield Row("The first run of a read-only install", measured, "", "30 s", once and first <= 30)


def _install_read_only(folder: Path) -> None:
    """A copy of the package in which not even root can make a cache."""
    copy, source = folder / "bilas_ros", Path(bilas_ros.__file__).parent
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for package in copy.rglob("__init__.py"):
        package.with_name("__pycache__").touch()


def folder_rows(folder: Path) -> Iterator[Row]:
    files = sorted(folder.glob("*.pcd"))
    if len(files) < 2:
        yield Row("`bilas detect` on real scans", f"not measured: no PCD files in {folder}")
        return
    pairs = []
    for view in (view_of(read_scan(file)) for file in files):
        depth = depth_to_grey(view.depth)
        modes = depth, 0 * depth if view.reflectance is None else view.reflectance
        pairs.append([cv2.resize(mode, (300, 300)) for mode in modes])
    faces = partial(opencv.search_each, [opencv.face_cascade()] * 2)
    # In turns, so that a busy spell of the machine falls on both.
    rounds = [(*_ms_a_file(files), cpu_ms(faces, pairs, 1).mean()) for _ in range(_ROUNDS)]
    each, with_start, theirs = np.median(rounds, axis=0)
    work = f"`bilas detect` on {len(files)} real scans, each file after the first"
    yield against(work, each, theirs, 8)
    yield against("The same with a share of the start-up", with_start, theirs, 8)


def _ms_a_file(files: list[Path]) -> tuple[float, float]:
    """From the first result to the last, and from the process's start to its end."""
    start, command = time.perf_counter(), [*_BILAS, "detect", "--json", *files]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        printed = [time.perf_counter() for _ in process.stdout]
    whole = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"`bilas detect` fails on the files in {files[0].parent}")
    return 1000 * np.diff(printed).mean(), 1000 * whole / len(files)
