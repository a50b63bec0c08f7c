"""Bags of every storage, whole and broken, and the messages that we put in them."""

import re
from pathlib import Path

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import get_types_from_msg

from bilas_ros.core.errors import BilasError
from bilas_ros.core.geometry import Box, make_pose
from bilas_ros.core.results import Detection, Focus
from bilas_ros.core.scan import Scan
from bilas_ros.core.view import FloorSource, Projection, View
from bilas_ros.io.bags import CLOUD, Bag
from bilas_ros.io.messages import Messages
from bilas_ros.io.received import read_detections, read_foci, read_view
from bilas_ros.io.recording import BagWriter, make_message, typestore
from bilas_ros.io.settings import StreamSettings
from bilas_ros.io.sources import Source
from bilas_ros.io.stamped import SECOND, Header

BUILD = Messages(make_message)
HEADER = Header(7 * SECOND + 5, "lidar")
CHAIR = Detection("chair", 0.75, (9, 8, 7, 6), Box(make_pose((1, 2, 3), 2.5), (0.5, 0.6, 1)))
FOCI = (Focus((1, 2), (3, 4), 0.5, (5, 6, 7), "chair"), Focus((4, 3), (2, 1), 0.25))


def numbered_cloud(number, points=4):
    scan = Scan(np.full((points, 3), number, np.float32))
    return BUILD.cloud(Header(number * SECOND, "lidar"), scan)


def write_clouds(path, storage, points=4):
    plugin = rosbag2.StoragePlugin[storage]
    with rosbag2.Writer(path, version=9, storage_plugin=plugin) as writer:
        link = writer.add_connection("/points", CLOUD, typestore=typestore())
        for number in range(1, 7):
            data = typestore().serialize_cdr(numbered_cloud(number, points), CLOUD)
            writer.write(link, number * SECOND, data)
    return next(part for part in path.iterdir() if part.suffix != ".yaml")


def read(path, **settings):
    """Each scan's first x, or the error in its place."""
    scans = Source(path, StreamSettings(**settings), print).scans()
    return [str(s) if isinstance(s, BilasError) else s.scan.points[0, 0] for s in scans]


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_a_bag_is_read_as_a_folder_a_bare_file_or_without_its_metadata(tmp_path, storage):
    folder = tmp_path / "run #1?"
    bare = write_clouds(tmp_path / "run", storage).name
    (tmp_path / "run").rename(folder)
    assert read(folder) == read(folder / bare) == [1, 2, 3, 4, 5, 6]
    (folder / "metadata.yaml").unlink()
    with Bag(folder) as bag:
        assert len(list(bag.messages(["/points"]))) == 6


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_a_truncated_bag_gives_the_scans_that_it_has(tmp_path, storage):
    bare = write_clouds(tmp_path / "run", storage, points=100_000)
    size = bare.stat().st_size
    bare.write_bytes(bare.read_bytes()[: size * 3 // 4])
    for path in (bare, bare.parent):
        *scans, error = read(path)
        assert scans == [1, 2, 3, 4]
        assert f"{bare.name} breaks off after 4 messages" in error
        assert storage == "MCAP" or f"{size // 4:,} bytes or more, is missing" in error


def test_a_truncated_ros_1_bag_says_what_is_missing_and_names_the_repair(tmp_path):
    path = tmp_path / "cut.bag"
    with rosbag1.Writer(path) as writer:
        link = writer.add_connection("/points", CLOUD, typestore=typestore())
        writer.write(link, SECOND, bytes(1_000_000))
    path.write_bytes(path.read_bytes()[:200_000])
    (error,) = read(path)
    assert re.search(r"breaks off after 200,000 bytes; the rest, 80\d,\d+ bytes", error)
    assert "rosbag reindex" in error


@pytest.mark.parametrize("name", ["run.db3", "run.mcap", "run.bag"])
def test_a_file_that_is_no_bag_is_named(tmp_path, name):
    (tmp_path / name).write_text("404 Not Found")
    assert f"{name} is cut short, damaged or no bag" in read(tmp_path / name)[0]


def test_a_bad_cloud_does_not_end_the_bag(tmp_path):
    clouds = [numbered_cloud(number) for number in (1, 2, 3)]
    clouds[1].width = 5
    with BagWriter(tmp_path / "run") as bag:
        for time, message in enumerate(clouds):
            bag.write("/points", time, message)
    first, error, last = read(tmp_path / "run")
    assert (first, last) == (1, 3)
    assert "cut short" in error


def test_a_bags_tf_is_used_even_when_it_was_recorded_late(tmp_path):
    def link(seconds, parent, child, x):
        return BUILD.transforms([(Header(seconds * SECOND, parent), child, make_pose((x, 0, 0)))])

    with BagWriter(tmp_path / "run") as bag:
        bag.write("/tf", 0, link(0, "odom", "base_link", 0))
        bag.write("/points", 1, numbered_cloud(1))
        bag.write("/tf", 2, link(2, "odom", "base_link", 20))
        bag.write("/points", 3, numbered_cloud(3))
        bag.write("/tf_static", 4, link(0, "base_link", "lidar", 100))
    assert read(tmp_path / "run", target_frame="odom") == pytest.approx([111, 123])


def test_a_bag_is_never_overwritten(tmp_path):
    with pytest.raises(BilasError, match="never overwritten"):
        BagWriter(tmp_path)


def sent(message):
    return typestore().deserialize_cdr(
        typestore().serialize_cdr(message, message.__msgtype__), message.__msgtype__
    )


@pytest.mark.parametrize("floor_z", [-0.5, None])
def test_a_view_survives_its_message(floor_z):
    depth, projection = np.ones((2, 3), np.float32), Projection(3, 2, 0.3, 0.2, 0.02, 0.01)
    source = FloorSource.FITTED if floor_z else FloorSource.NONE
    view = View(depth, None, projection, make_pose((1, 2, 3), 3, 0.2, -1), floor_z, source)
    back = read_view(sent(BUILD.view(HEADER, view)), depth, np.zeros((2, 3), np.uint8))
    assert (back.projection, back.floor_z, back.floor_source) == (projection, floor_z, source)
    assert back.reflectance is None
    assert np.allclose(back.pose, view.pose)


def test_foci_and_detections_survive_their_messages():
    assert read_foci(sent(BUILD.foci(HEADER, FOCI))) == FOCI
    (back,) = read_detections(sent(BUILD.detections_3d(HEADER, [CHAIR])))
    assert (back.class_name, back.score, back.box.size) == ("chair", 0.75, CHAIR.box.size)
    assert np.allclose(back.box.pose, CHAIR.box.pose)
    (flat,) = sent(BUILD.detections_2d(HEADER, [CHAIR])).detections
    assert (flat.bbox.center.position.y, flat.bbox.size_x, flat.header.stamp.nanosec) == (8, 7, 5)


def test_markers_first_delete_the_last_scans():
    wipe, box, label, dots = sent(BUILD.markers(HEADER, [CHAIR], FOCI)).markers
    assert (wipe.action, box.action) == (wipe.DELETEALL, box.ADD)
    assert (box.type, label.type, dots.type) == (box.CUBE, box.TEXT_VIEW_FACING, box.SPHERE_LIST)
    assert (label.text, len(dots.points)) == ("chair:0.75", 1)


def test_recorded_types_are_the_packages_and_upstreams():
    files = list((Path(__file__).parents[2] / "msg").glob("*.msg"))
    assert files
    for path in files:
        name = f"bilas_ros/msg/{path.stem}"
        assert typestore().fielddefs[name] == get_types_from_msg(path.read_text(), name)[name]
    hashes = [typestore().hash_rihs01(f"vision_msgs/msg/Detection{n}DArray") for n in (2, 3)]
    assert hashes == [
        "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
        "RIHS01_793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018",
    ]
