"""The library against OpenCV, in CPU time on one thread."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmark import opencv
from benchmark.measuring import SWEEP, Row, against, cpu_ms, scans, sweep_views
from bilas_ros.attention.bottom_up import bottom_up_foci, bottom_up_saliency
from bilas_ros.classifier.paper import MODES, mode_grey
from bilas_ros.core.scan import Scan
from bilas_ros.models.files import load_models
from bilas_ros.pipeline import Recognizer

_SENSORS = {
    SWEEP: "721 x 420 sweep",
    "lidar_128": "128 x 1024 lidar",
    "depth_camera_vga": "640 x 480 depth camera",
    "tilting_181x210": "181 x 210 sweep",
}
_CONTRIB = Path(__file__).parents[1] / ".environment/opencv-contrib"


def pipeline_rows() -> Iterator[Row]:
    (chair,) = load_models("chair")
    images = [[mode_grey(view, mode) for mode in MODES] for view in sweep_views()]
    peers = [opencv.in_opencv(c) for c in (chair.depth_cascade, chair.reflectance_cascade)]
    theirs = float(np.median(cpu_ms(partial(opencv.search_each, peers), images, 2)))
    works = [(Recognizer().recognize, scans(sensor)) for sensor in _SENSORS]
    works.append((partial(opencv.search_each, [opencv.face_cascade()] * len(MODES)), images))
    # All take turns, so that a busy spell of the machine falls on all alike.
    turns = [partial(work, room) for work, rooms in works for room in rooms]
    *times, faces = np.split(cpu_ms(lambda turn: turn(), turns, 20), len(works), axis=1)
    for (sensor, name), own in zip(_SENSORS.items(), times, strict=True):
        ours, late = np.percentile(own, [50, 95])
        row = against(f"Cloud to detections, {name}", ours, theirs, 5)
        # Longer cascades make OpenCV slower, which must not make the target easier.
        yield row._replace(target="5 times, and 10 ms", holds=row.holds and ours <= 10)
        if sensor == SWEEP:
            yield against("The same against the face cascade", ours, float(np.median(faces)), 5)
            yield Row("Its 95th percentile", f"{late:.1f} ms", "", "2 medians", late <= 2 * ours)


def cascade_rows() -> Iterator[Row]:
    cascade = load_models("chair")[0].depth_cascade
    images = [mode_grey(view, "depth") for view in sweep_views()]
    ours = partial(opencv.our_raw_hits, cascade)
    theirs = partial(opencv.their_raw_hits, opencv.in_opencv(opencv.without_skipping(cascade)))
    yield against(
        "Depth cascade, 20 x 40 windows",
        cpu_ms(ours, images).mean(),
        cpu_ms(theirs, images).mean(),
        2,
    )
    hits = [(ours(image), theirs(image)) for image in images]
    differing = sum(len(our ^ their) for our, their in hits)
    measured = f"{sum(len(our) for our, _ in hits)}, and {differing} differ"
    yield Row("Its raw hits", measured, str(sum(len(h) for _, h in hits)), "same", not differing)


def attention_rows() -> Iterator[Row]:
    work = "The paper's attention, two modes, five foci"
    ours = cpu_ms(lambda view: bottom_up_foci(view, bottom_up_saliency(view), 5), sweep_views())
    try:
        yield against(work, ours.mean(), _fine_grained_ms(), 10)
    except subprocess.CalledProcessError:
        yield Row(work, f"{ours.mean():.2f} ms", "OpenCV's contrib build would not install or run")


def _fine_grained_ms() -> float:
    if not _CONTRIB.exists():
        wheel = f"opencv-contrib-python-headless=={version('opencv-python-headless')}"
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--target", str(_CONTRIB), wheel], check=True, stdout=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        images = Path(folder) / "images.npz"
        np.savez(images, *(mode_grey(view, mode) for view in sweep_views() for mode in MODES))
        peer = [sys.executable, str(Path(__file__).with_name("saliency_peer.py")), str(images)]
        return float(subprocess.check_output(peer, env=os.environ | {"PYTHONPATH": str(_CONTRIB)}))


def growth_rows() -> Iterator[Row]:
    small, rng = scans(SWEEP)[0], np.random.default_rng(0)
    points = np.repeat(small.points, 10, axis=0)
    points += rng.standard_normal(points.shape, np.float32) * np.float32(0.002)
    large = Scan(points, np.repeat(small.reflectance, 10))
    recognize = Recognizer().recognize
    times, peaks = np.median(cpu_ms(recognize, [small, large]), axis=0), []
    for scan in (small, large):
        tracemalloc.start()
        recognize(scan)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    time, memory = times[1] / times[0], peaks[1] / peaks[0]
    yield Row(
        f"Ten times the points ({len(points) / 1e6:.0f} million)",
        f"{time:.1f} times the time, {memory:.1f} times the memory",
        target="10 times",
        holds=max(time, memory) <= 10,
    )
