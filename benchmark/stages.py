"""The library against OpenCV, in CPU time on one thread."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import cv2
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
    peers = [opencv.in_opencv(c) for c in (chair.depth_cascade, chair.reflectance_cascade)]
    theirs = _opencv_ms(peers)
    inputs = [(Recognizer().recognize, scans(sensor)) for sensor in _SENSORS]
    # The sensors take turns, so that a busy spell of the machine falls on all alike.
    turns = [partial(recognize, scan) for recognize, rooms in inputs for scan in rooms]
    times = np.split(cpu_ms(lambda turn: turn(), turns, 20), len(_SENSORS), axis=1)
    for (sensor, name), own in zip(_SENSORS.items(), times, strict=True):
        ours = float(np.median(own.min(axis=0)))
        row = against(f"Cloud to detections, {name}", ours, theirs, 5)
        # Longer cascades make OpenCV slower, which must not make the target easier.
        yield row._replace(target="5 times, and 10 ms", holds=row.holds and ours <= 10)
        if sensor == SWEEP:
            faces = _opencv_ms([opencv.face_cascade()] * len(MODES))
            yield against("The same against the stock face cascade", ours, faces, 5)
            median, late = np.percentile(own, [50, 95])
            work = "The same, median and 95th percentile of all rounds"
            yield Row(work, f"{median:.1f} ms, {late:.1f} ms", "", "2 medians", late <= 2 * median)


def _opencv_ms(cascades: Sequence[cv2.CascadeClassifier]) -> float:
    """For both images of a sweep."""
    times = sum(
        cpu_ms(cascade.detectMultiScale, [mode_grey(view, mode) for view in sweep_views()], 2)
        for cascade, mode in zip(cascades, MODES, strict=True)
    )
    return float(np.median(np.min(times, axis=0)))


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
