"""`map:=true` on the simulated drive."""

import signal
from collections import deque

import numpy as np
from drivers import centres
from harness import Graph
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from bilas_ros.cli.drive import write_drive
from bilas_ros.io.bags import Bag
from bilas_ros.io.received import read_detections
from bilas_ros.io.stamped import read_header
from bilas_ros.nodes.base import LATCHED


def test_a_drive_ends_with_ten_objects_that_outlast_a_kill(tmp_path):
    bag, file = tmp_path / "drive", tmp_path / "room.json"
    write_drive(bag, 2, "depth_camera")
    with Bag(bag) as opened:
        (last,) = deque(opened.messages(["/labels"]), maxlen=1)
    truth = centres(read_detections(last.message))

    with Graph(bag=str(bag), rate=1000, map=True, map_file=str(file), composed=True) as graph:
        maps = graph.listen(Detection3DArray, "objects", LATCHED)
        graph.wait(lambda: maps and read_header(maps[-1]).stamp == last.time, "the last scan")
        final = maps[-1]
        assert (final.header.frame_id, len(final.detections)) == ("odom", 10)
        assert np.linalg.norm(truth[:, None] - centres(final), axis=2).min(axis=1).max() < 0.15
        markers = graph.listen(MarkerArray, "object_markers", LATCHED)
        labels = {marker.text for marker in graph.wait(lambda: markers)[-1].markers}
        assert {f"chair#{item.id}" for item in final.detections} <= labels
        graph.stop("graph", signal.SIGKILL)

    with Graph(only=["map"], map=True, map_file=str(file)) as graph:
        graph.wait(lambda: graph.status("map").get("objects"), "the first publication")
        maps = graph.listen(Detection3DArray, "objects", LATCHED)
        loaded = graph.wait(lambda: maps)[-1]
    assert [item.id for item in loaded.detections] == [item.id for item in final.detections]
    assert np.abs(centres(loaded) - centres(final)).max() < 0.15
