"""Our cascades in OpenCV's CascadeClassifier, and the same windows through both evaluators."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from bilas_ros.classifier.cascade import Cascade, score_windows
from bilas_ros.classifier.haar import SHAPES
from bilas_ros.classifier.integrals import STEP, integrate_image
from bilas_ros.core.arrays import Array

Corners = set[tuple[int, int]]


def cascade_xml(cascade: Cascade) -> str:
    stumps = [
        f"<internalNodes>0 -1 {number} {threshold:.9e}</internalNodes>"
        f"<leafValues>{under:.9e} {over:.9e}</leafValues>"
        for number, (threshold, (under, over)) in enumerate(
            zip(cascade.thresholds, cascade.votes, strict=True)
        )
    ]
    starts = [0, *cascade.stage_ends[:-1]]
    stages = (
        f"<stageThreshold>{threshold:.9e}</stageThreshold>"
        f"<weakClassifiers>{_items(stumps[start:end])}</weakClassifiers>"
        for start, end, threshold in zip(
            starts, cascade.stage_ends, cascade.stage_thresholds, strict=True
        )
    )
    features = (f"<rects>{_items(_rectangles(*row))}</rects>" for row in cascade.features.tolist())
    width, height = cascade.window
    return (
        '<?xml version="1.0"?>\n<opencv_storage><cascade>'
        "<stageType>BOOST</stageType><featureType>HAAR</featureType>"
        f"<width>{width}</width><height>{height}</height>"
        "<featureParams><maxCatCount>0</maxCatCount></featureParams>"
        f"<stages>{_items(stages)}</stages><features>{_items(features)}</features>"
        "</cascade></opencv_storage>\n"
    )


def _items(contents: Iterable[str]) -> str:
    return "".join(f"\n<_>{content}</_>" for content in contents)


def _rectangles(shape: int, x: int, y: int, width: int, height: int) -> list[str]:
    """The whole feature with weight -1, and the cells that differ from that."""
    cells = SHAPES[shape]
    rectangles = [f"{x} {y} {width * cells.shape[1]} {height * cells.shape[0]} -1."]
    for row, column in np.argwhere(cells != -1):
        weight = cells[row, column] + 1
        rectangles.append(f"{x + column * width} {y + row * height} {width} {height} {weight}.")
    return rectangles


def in_opencv(cascade: Cascade) -> cv2.CascadeClassifier:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cascade.xml"
        path.write_text(cascade_xml(cascade))
        return cv2.CascadeClassifier(str(path))


def without_skipping(cascade: Cascade) -> Cascade:
    """OpenCV leaves out the window after one that fails the first stage. Let none fail it."""
    return Cascade(
        cascade.window,
        np.concatenate([cascade.features[:1], cascade.features]),
        np.append(0.0, cascade.thresholds),
        np.concatenate([[(1.0, 1.0)], cascade.votes]),
        np.append(0, cascade.stage_ends) + 1,
        np.append(0.0, cascade.stage_thresholds),
    )


def their_raw_hits(classifier: cv2.CascadeClassifier, image: Array) -> Corners:
    """The top left corners of the unscaled windows that pass, at every second row and column.

    Windows that touch the bottom are left out: OpenCV tries them at some image sizes only.
    """
    size = classifier.getOriginalWindowSize()
    found = classifier.detectMultiScale(image, minNeighbors=0, minSize=size, maxSize=size)
    return {(int(x), int(y)) for x, y, _, height in found if y + height < len(image)}


def our_raw_hits(cascade: Cascade, image: Array) -> Corners:
    width, height = cascade.window.tolist()
    integrals, tops = integrate_image(image), np.arange(0, len(image) - height, STEP)
    runs = np.full((len(tops), 2), (image.shape[1] - width) // STEP + 1, np.uint32)
    runs[:, 0] = tops * integrals.layout.row_stride
    margins = score_windows(cascade, integrals, (width, height), runs).reshape(len(tops), -1)
    return {(STEP * x, STEP * y) for y, x in np.argwhere(margins >= 0).tolist()}


def search_each(classifiers: Iterable[cv2.CascadeClassifier], images: Iterable[Array]) -> None:
    for classifier, image in zip(classifiers, images, strict=True):
        classifier.detectMultiScale(image)


def face_cascade() -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
