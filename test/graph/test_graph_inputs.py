"""Every cloud layout and every known failure of such nodes, through the running graph."""

import array
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from bilas_ros.msg import FocusArray, View
from diagnostic_msgs.msg import DiagnosticStatus
from drivers import LAYOUTS, OPTICAL, PLAIN, XYZ, Layout, assert_same_places, centres
from rclpy.duration import Duration
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image, PointCloud2
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import Marker, MarkerArray

from bilas_ros.core.geometry import make_pose, transform
from bilas_ros.core.scan import Scan
from bilas_ros.io.files import read_scan
from bilas_ros.io.stamped import SECOND, Header, read_header
from bilas_ros.nodes import tf
from bilas_ros.nodes.base import MESSAGES
from bilas_ros.simulation.scenes import simulate

REAL_SCAN = "scans/rsm1_lab_c.pcd"  # a laser's, with reflectance
DELIVERY = Duration(seconds=30)  # a new publisher's first message may take seconds
STAMPED_OUTPUTS = {
    **dict.fromkeys(("depth", "reflectance", "saliency", "annotated"), Image),
    "view": View,
    "foci": FocusArray,
    "detections": Detection2DArray,
}


@pytest.fixture(scope="module", params=["simulated", "real"])
def scan(request):
    if request.param == "simulated":
        return simulate(0, "solid_state", "office").scan
    return read_scan(request.getfixturevalue("shared") / REAL_SCAN)


@pytest.fixture(scope="module")
def plainly(driver, scan):
    return centres(driver.send(scan))


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_chairs(driver, scan, plainly, name):
    layout = LAYOUTS[name]
    expected = plainly @ OPTICAL.T if layout.optical else plainly
    assert_same_places(centres(driver.send(scan, layout)), expected)


def test_a_realsense_s_infrared_byte_in_a_float_s_place(graph, driver, scan, plainly):
    driver.listen(View, "view")
    cloud = Layout(f"{XYZ} intensity:u1@16", 20, optical=True).cloud(graph.header(), scan)
    cloud.fields[3].datatype = cloud.fields[0].datatype
    assert_same_places(centres(driver.send_cloud(cloud)), plainly @ OPTICAL.T)
    assert graph.received("view", read_header(cloud).stamp).has_reflectance


def test_gazebo_s_camera_is_x_forward_under_an_optical_name(graph, driver, office, chairs):
    result = driver.send(office, LAYOUTS["gazebo"], graph.header("camera_optical_frame"))
    assert result.header.frame_id == "camera_optical_frame"
    assert_same_places(centres(result), chairs)


@pytest.mark.parametrize("row_step", ["zero", "the width", "the whole buffer"])
def test_a_wrong_row_step_is_passed_over(graph, driver, office, chairs, row_step):
    cloud = Layout(rows=50).cloud(graph.header(), office)
    steps = {"zero": 0, "the width": cloud.width, "the whole buffer": len(cloud.data)}
    cloud.row_step = steps[row_step]
    assert_same_places(centres(driver.send_cloud(cloud)), chairs)


def test_a_real_scan_gives_what_bilas_detect_gives(graph, driver, shared):
    command = [sys.executable, "-m", "bilas_ros.cli.main", "detect", "--json", shared / REAL_SCAN]
    offline = json.loads(subprocess.check_output(command))["detections"]
    driver.listen(Detection2DArray, "detections")
    header = graph.header()
    solid = driver.send_cloud(MESSAGES.cloud(header, read_scan(shared / REAL_SCAN))).detections
    flat = graph.received("detections", header.stamp).detections
    assert offline
    for expected, box, rectangle in zip(offline, solid, flat, strict=True):
        centre, pixel = box.bbox.center.position, rectangle.bbox.center.position
        assert box.results[0].hypothesis.class_id == expected["class"]
        assert box.results[0].hypothesis.score == pytest.approx(expected["score"], abs=1e-4)
        assert [centre.x, centre.y, centre.z] == pytest.approx(expected["center"], abs=1e-3)
        bbox = [pixel.x, pixel.y, rectangle.bbox.size_x, rectangle.bbox.size_y]
        assert bbox == pytest.approx(expected["bbox"], abs=0.01)


def test_a_recorded_message_of_unaligned_points(graph, driver, shared):
    recorded = (shared / "formats/ros2/pointcloud2_26byte_points.cdr").read_bytes()
    cloud = deserialize_message(recorded, PointCloud2)
    driver.listen(Image, "depth")
    driver.send_cloud(cloud)
    depth = np.frombuffer(graph.received("depth", read_header(cloud).stamp).data, np.float32)
    assert np.count_nonzero(depth) > 10_000


@pytest.mark.parametrize("fault", ["cut short", "needs the fields x, y and z"])
def test_a_bad_cloud_gives_one_error_and_the_node_carries_on(graph, driver, office, chairs, fault):
    errors = int(graph.status("render")["errors"])
    for _ in range(2):
        cloud = PLAIN.cloud(graph.header(), office)
        if fault == "cut short":
            cloud.data = array.array("B", cloud.data[:-100])
        else:
            cloud.fields = cloud.fields[1:]
        driver.publisher.publish(cloud)
    assert_same_places(centres(driver.send(office)), chairs)
    graph.wait(lambda: int(graph.status("render")["errors"]) == errors + 2)
    assert graph.status("render")["level"] == DiagnosticStatus.ERROR
    assert fault in graph.status("render")["message"]
    assert graph.log("render").count(fault) == 1


NOTHING = {
    "no points": np.zeros((0, 3)),
    "nearly all zeros": np.vstack([np.zeros((5000, 3)), [[2, 0, 0], [2, 1, 0]]]),
    "all NaN": np.full((100, 3), np.nan),
}


@pytest.mark.parametrize("name", NOTHING)
def test_a_cloud_with_nothing_in_it_gives_an_empty_result_on_every_topic(graph, driver, name):
    for topic, kind in STAMPED_OUTPUTS.items():
        driver.listen(kind, topic)
    header = graph.header("some_frame")
    assert not driver.send_cloud(MESSAGES.cloud(header, Scan(NOTHING[name]))).detections
    outputs = {topic: graph.received(topic, header.stamp) for topic in STAMPED_OUTPUTS}
    assert all(read_header(message) == header for message in outputs.values())
    assert outputs["depth"].encoding == "32FC1"
    assert outputs["depth"].width == outputs["reflectance"].width == outputs["view"].width > 0
    assert not outputs["detections"].detections


def test_it_says_once_that_depth_alone_is_used(graph, driver, office):
    for name in ("no reflectance", "constant reflectance", "no reflectance"):
        assert driver.send(office, LAYOUTS[name]).detections
    assert graph.log("render").count("depth alone") == 1


def test_old_markers_are_deleted_and_every_detection_has_a_hypothesis(graph, driver, office):
    markers = driver.listen(MarkerArray, "markers")
    found = driver.send(office).detections
    driver.send_cloud(MESSAGES.cloud(graph.header(), Scan(NOTHING["no points"])))
    graph.wait(lambda: [len(array.markers) > 1 for array in markers[-2:]] == [True, False])
    assert [array.markers[0].action for array in markers[-2:]] == [Marker.DELETEALL] * 2
    assert len(markers[-2].markers) > len(found) > 0
    assert all(0 <= item.results[0].hypothesis.score <= 1 for item in found)


def test_results_go_on_when_stamps_go_backwards(graph, driver, office, chairs):
    for second in (50, 51, 7):
        result = driver.send(office, header=Header(second * SECOND, "sensor"))
        assert_same_places(centres(result), chairs)


def test_accumulate_joins_sparse_clouds_and_forgets_them_in_a_loop(graph, driver, office, chairs):
    assert graph.set("render", accumulate=3).successful
    for part in range(3):
        scan = Scan(office.points[part::3], office.reflectance[part::3])
        joined = driver.send_cloud(MESSAGES.cloud(graph.header("sparse"), scan))
    after_loop = driver.send_cloud(MESSAGES.cloud(Header(1, "sparse"), Scan(NOTHING["no points"])))
    assert graph.set("render", accumulate=1).successful
    assert_same_places(centres(joined), chairs)
    assert not after_loop.detections


@pytest.fixture
def in_odom(graph):
    assert graph.set("render", target_frame="odom").successful
    yield graph.publisher(TFMessage, "/tf", tf.MOVING)
    assert graph.set("render", target_frame="").successful


def test_without_tf_results_are_in_the_cloud_s_own_frame(graph, driver, office, chairs, in_odom):
    result = driver.send(office, header=graph.header("unknown"))
    assert result.header.frame_id == "unknown"
    assert_same_places(centres(result), chairs)
    assert "tf does not connect 'unknown' to 'odom'" in graph.log("render")


def test_a_cloud_that_is_newer_than_tf_is_not_lost(graph, driver, office, chairs, in_odom):
    def place(header, x):
        pose = make_pose((x, 2, 0.5), yaw=0.7)
        in_odom.publish(MESSAGES.transforms([(replace(header, frame="odom"), "lidar", pose)]))
        return transform(pose, chairs)

    first, second, third = (graph.header("lidar") for _ in range(3))
    place(first, 1)
    assert in_odom.wait_for_all_acked(DELIVERY)
    driver.send(office, header=first)
    cloud = PLAIN.cloud(second, office)
    driver.publisher.publish(cloud)
    expected = place(second, 3)
    late = graph.received("detections_3d", second.stamp)
    never = driver.send(office, header=third)
    assert late.header.frame_id == never.header.frame_id == "odom"
    assert_same_places(centres(late), expected)
    assert_same_places(centres(never), expected)


def test_tf_tells_of_a_sensor_that_hangs_upside_down(graph, driver, office, chairs):
    pose = make_pose((0.2, 0, 0.6), roll=np.pi)
    link = Header(0, "base_link"), "hanging_lidar", pose
    static = graph.publisher(TFMessage, "/tf_static", tf.STATIC)
    static.publish(MESSAGES.transforms([link]))
    assert static.wait_for_all_acked(DELIVERY)
    turned = replace(office, points=office.points @ pose[:3, :3])
    result = driver.send(turned, header=graph.header("hanging_lidar"))
    assert_same_places(centres(result), chairs @ pose[:3, :3])
    in_base = replace(office, points=office.points + pose[:3, 3])
    result = driver.send(in_base, header=graph.header("base_link"))
    assert_same_places(centres(result), chairs + pose[:3, 3])
