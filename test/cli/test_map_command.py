"""`bilas simulate --drive` and `bilas detect --map`."""

import cv2
import numpy as np
import pytest

from bilas_ros.core.colours import class_colour
from bilas_ros.io.bags import Bag
from bilas_ros.io.map_file import load_map
from bilas_ros.io.received import read_detections


def test_a_drive_past_ten_chairs_maps_each_where_it_last_stood(bilas, tmp_path):
    bag, file = tmp_path / "drive", tmp_path / "room.json"
    assert bilas("simulate", bag, "--drive").status == 0
    assert bilas("detect", bag, "--map", file).status == 0
    with Bag(bag) as opened:
        first, *_, last = (
            np.array([chair.box.center for chair in read_detections(recorded.message)])
            for recorded in opened.messages(["/labels"])
        )
    assert np.count_nonzero(np.linalg.norm(first - last, axis=1) > 1) == 1
    mapped = load_map(file)
    assert (mapped.frame, len(mapped.objects), len(last)) == ("odom", 10, 10)
    distances = np.linalg.norm(last[:, None] - [item.center for item in mapped.objects], axis=2)
    assert distances.min(axis=1).max() < 0.15
    plan = cv2.imread(str(tmp_path / "room_plan.png"))
    assert (plan == class_colour("chair")[::-1]).all(axis=2).any()


def test_without_tf_no_map_is_written_unless_the_frame_is_named(bilas, office, tmp_path):
    scans, file = [office / "scan_0000.pcd"] * 3, tmp_path / "room.json"
    outcome = bilas("detect", *scans, "--map", file)
    assert outcome.status != 0
    assert "map_frame" in outcome.err
    assert not file.exists()
    for sightings in (3, 6):  # the second run goes on from the first
        assert bilas("detect", *scans, "--map", file, "--map-frame", "scan").status == 0
        assert [item.sightings for item in load_map(file).objects] == [sightings] * 3


@pytest.mark.parametrize("text", ["image: map.pgm\n", '{"format": "bilas_ros object map"}'])
def test_a_file_that_does_not_load_is_never_overwritten(bilas, office, tmp_path, text):
    file = tmp_path / "map.yaml"
    file.write_text(text)
    outcome = bilas("detect", office, "--map", file, "--map-frame", "scan")
    assert outcome.status != 0
    assert "map.yaml" in outcome.err
    assert file.read_text() == text
