"""Everything else that a user calls, on a small and a large input, in CPU time after start-up."""

from __future__ import annotations

import io
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pypcd4
import trimesh

from benchmark.measuring import SWEEP, Row, cpu_ms, scans
from bilas_ros.cli.main import main
from bilas_ros.core.geometry import make_pose
from bilas_ros.core.scan import Scan
from bilas_ros.io.files import read_scan
from bilas_ros.io.map_file import load_map, save_map
from bilas_ros.mapping.object_map import ObjectMap
from bilas_ros.mapping.objects import MapObject
from bilas_ros.pipeline import Recognizer
from bilas_ros.simulation.catalogue import Catalogue
from bilas_ros.simulation.rooms import Room
from bilas_ros.simulation.scenes import observe
from bilas_ros.simulation.sensors import SENSORS

Work = Callable[[], object]
_SLACK = 1.5  # for noise, and for inputs that outgrow the processor's cache


def workload_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        for rows in (_format_rows, _command_rows, _crowd_rows):
            yield from rows(Path(name))


def _row(work: str, unit: str, sizes: tuple[int, int], prepare: Callable[[int], Work]) -> Row:
    small, large = np.median(cpu_ms(lambda run: run(), [prepare(n) for n in sizes]), axis=0)
    measured = f"{small:,.1f} ms for {sizes[0]:,} {unit}, {large:,.1f} ms for {sizes[1]:,}"
    holds = large / small <= _SLACK * sizes[1] / sizes[0]
    return Row(work, measured, target="in proportion", holds=bool(holds))


def _format_rows(folder: Path) -> Iterator[Row]:
    def pcd(encoding: str, path: Path, points: np.ndarray) -> None:
        # Noise alone would not compress, and be written as plain binary.
        table = np.column_stack([points, np.zeros(len(points), np.float32)])
        pypcd4.PointCloud.from_xyzi_points(table).save(path, pypcd4.Encoding(encoding))

    def ply(encoding: str, path: Path, points: np.ndarray) -> None:
        trimesh.PointCloud(points).export(path, encoding=encoding)

    def reading(suffix: str, write: Callable[..., None], size: int) -> Work:
        path = folder / f"{size}.{suffix}"
        write(path, np.concatenate([scan.points for scan in scans(SWEEP)])[:size])
        return partial(read_scan, path)

    for name, suffix, write in (
        ("binary PCD", "pcd", partial(pcd, "binary")),
        ("compressed PCD", "pcd", partial(pcd, "binary_compressed")),
        ("ASCII PCD", "pcd", partial(pcd, "ascii")),
        ("binary PLY", "ply", partial(ply, "binary")),
        ("ASCII PLY", "ply", partial(ply, "ascii")),
        (".xyz", "xyz", partial(np.savetxt, fmt="%.4f")),
        (".3d", "3d", partial(np.savetxt, fmt="%.4f")),
    ):
        prepare = partial(reading, suffix, write)
        yield _row(f"Reading {name}", "points", (100_000, 1_000_000), prepare)


def _command_rows(folder: Path) -> Iterator[Row]:
    outputs, sizes = count(), (4, 40)

    def bilas(line: str, size: int) -> None:
        """NEW in `line` is a path that is not taken yet."""
        paths = {"ROOMS": f"rooms_{size}", "BAG": f"bag_{size}", "NEW": str(next(outputs))}
        words = [str(folder / paths[word]) if word in paths else word for word in line.split()]
        if words[0] == "simulate":
            words += ["--count", str(size), "--sensor", "lidar_64"]
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
            failed = main(words)
        if failed:
            raise RuntimeError(errors.getvalue())

    for size in sizes:
        bilas("simulate ROOMS", size)
        bilas("simulate BAG --bag", size)
    for line in (
        "detect ROOMS",
        "detect BAG",
        "detect BAG --out NEW",
        "detect BAG --record NEW",
        "detect BAG --map NEW --map-frame sensor",
        "evaluate ROOMS",
        "simulate NEW",
    ):
        yield _row(f"`bilas {line}`", "scans", sizes, partial(partial, bilas, line))


def _crowd_rows(folder: Path) -> Iterator[Row]:
    recognize = Recognizer().recognize
    yield _row("A hall of chairs", "chairs", (5, 50), lambda n: partial(recognize, _hall(n)))
    result = recognize(_hall(5))
    chair = result.detections[0]

    def filled(size: int) -> ObjectMap:
        """One object for each 2 x 2 m, round the sensor."""
        places = (
            2 * math.sqrt(size) * (np.random.default_rng(0).random((size, 3)) - 0.5) * (1, 1, 0)
        )
        objects = [MapObject.sighted(chair, chair.box.moved(make_pose(p)), 3) for p in places]
        for number, item in enumerate(objects, start=1):
            item.id = number
        return ObjectMap("map", objects, size + 1)

    def updating(size: int) -> Work:
        full = filled(size)
        return partial(full.update, result.view, result.detections, np.eye(4), 3)

    def keeping(size: int) -> Work:
        full, path = filled(size), folder / "map.json"
        return lambda: (save_map(path, full), load_map(path))

    yield _row("A scan into the map", "objects", (100, 1000), updating)
    yield _row("Saving and loading the map", "objects", (100, 1000), keeping)


def _hall(chairs: int) -> Scan:
    """Chairs on a spiral from 2 to 6 m round a 128-beam lidar, which sees nearly all."""
    rng, catalogue = np.random.default_rng(0), Catalogue()
    room = Room(16, 16, rng)
    for number in range(chairs):
        place = math.sqrt(4 + 32 * number / chairs) * np.exp(2.4j * number) + 8 + 8j
        room.put([catalogue.draw("table_chair", rng)], place.real, place.imag, rng.uniform(0, 6))
    return observe(room.world(), SENSORS["lidar_128"], make_pose((8, 8, 1.1)), rng, 0.4).scan
