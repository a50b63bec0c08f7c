"""The default graph, each node a process, from the simulated scanner to what users see."""

import re
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from shutil import which

import cv2
import numpy as np
import pytest
import yaml
from bilas_ros.msg import FocusArray
from drivers import assert_same_places, centres, true_chairs
from harness import Graph
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from vision_msgs.msg import Detection3DArray

from bilas_ros.nodes.base import message_type
from bilas_ros.nodes.transport import config_file

PAGE = (Path(__file__).resolve().parents[2] / "docs/nodes.md").read_text("utf-8")
CHAIRS = np.array([box.center for box in true_chairs(0)])
DISPLAYS = {
    "PointCloud2": "sensor_msgs/msg/PointCloud2",
    "Image": "sensor_msgs/msg/Image",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
}


@pytest.fixture(scope="module")
def graph():
    with Graph(map=True) as running:
        yield running


def test_the_simulated_chairs_come_out_where_they_stand(graph):
    results, foci = (
        graph.listen(Detection3DArray, "detections_3d"),
        graph.listen(FocusArray, "foci"),
    )
    graph.wait(lambda: results and foci)
    assert_same_places(centres(results[-1]), CHAIRS, within=0.2)
    saliencies = [focus.saliency for focus in foci[-1].foci]
    assert len(saliencies) >= len(CHAIRS) and saliencies == sorted(saliencies, reverse=True)
    assert "simulated" in graph.log("scanner")


def test_the_documented_node_reports_the_nearest_chair(graph):
    example = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
    assert len(example.splitlines()) <= 20
    graph.run("example", [sys.executable, "-c", example])
    said = graph.wait(lambda: re.search(r"nearest chair is ([\d.]+) m", graph.log("example")))
    graph.stop("example", signal.SIGKILL)
    assert float(said[1]) == pytest.approx(np.linalg.norm(CHAIRS, axis=1).min(), abs=0.2)


def test_the_documented_topics_are_the_graph_s(graph):
    rows = re.findall(r"^\| (\w+) \| `([\w/]+)` \| (\w+)/(\w+) \|", PAGE, re.MULTILINE)
    documented = {(n, f"/bilas/{t}", f"{p}/msg/{k}") for n, t, p, k in rows if n != "player"}
    graph.ready("render", "attention", "classifier", "map")
    published = {
        (node, topic, kinds[0])
        for node in graph.plan.nodes
        for topic, kinds in graph.node.get_publisher_names_and_types_by_node(node, "/bilas")
        if topic.startswith("/bilas/")
    }
    assert published == documented
    for _, topic, _ in published:
        (offer,) = (info.qos_profile for info in graph.node.get_publishers_info_by_topic(topic))
        assert offer.reliability == ReliabilityPolicy.RELIABLE
        assert (offer.durability == DurabilityPolicy.VOLATILE) == ("object" not in topic)


def test_every_display_of_the_rviz_layout_gets_its_messages(graph):
    layout = yaml.safe_load(config_file("recognize.rviz").read_text())["Visualization Manager"]
    heard = {}
    for display in (display for display in layout["Displays"] if "Topic" in display):
        topic = {
            key: str(value).upper().replace(" ", "_") for key, value in display["Topic"].items()
        }
        qos = QoSProfile(
            depth=int(topic["Depth"]),
            reliability=ReliabilityPolicy[topic["Reliability Policy"]],
            durability=DurabilityPolicy[topic["Durability Policy"]],
        )
        kind = message_type(DISPLAYS[display["Class"].removeprefix("rviz_default_plugins/")])
        heard[display["Name"]] = graph.listen(kind, display["Topic"]["Value"], qos)
    graph.wait(lambda: all(heard.values()), "every display's message")
    assert heard.keys() >= {"Cloud", "Depth", "Reflectance", "Saliency", "Annotated", "Detections"}
    assert heard["Cloud"][0].header.frame_id == layout["Global Options"]["Fixed Frame"]


def test_rviz_opens_in_the_frame_and_namespace_of_the_scans(graph, tmp_path):
    (tmp_path / "rviz2").write_text('#!/bin/sh\necho "rviz2 got: $*"\n')
    (tmp_path / "rviz2").chmod(0o755)
    command = [sys.executable, "-m", "bilas_ros.nodes.main", "viewer", *graph.plan.ros_arguments]
    graph.run("viewer", command, {"PATH": str(tmp_path)})
    assert graph.processes.pop("viewer").wait(60) == 0
    assert "recognize.rviz -f tilt_mount --ros-args -r __ns:=/bilas" in graph.log("viewer")


def test_the_demo_prints_chairs_and_saves_a_picture(tmp_path):
    command = [sys.executable, "-m", "bilas_ros.nodes.main", "demo", "sweeps:=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert done.stdout.count("  chair") == len(CHAIRS)
    assert cv2.imread(str(tmp_path / "demo.png")).std() > 20


needs_launch = pytest.mark.skipif(
    not (find_spec("launch_ros") and which("ros2")),
    reason="launch_ros is absent: it has no wheel, so this runs only in a ROS 2 workspace",
)


@needs_launch
@pytest.mark.parametrize("composed", [False, True])
def test_ros2_launch_starts_the_graph_and_ctrl_c_ends_it(composed):
    with Graph(only=[], namespace="robot") as graph:
        words = ["namespace:=robot", f"composed:={composed}", "max_range:=8", "min_scor:=0.1"]
        graph.run("launch", ["ros2", "launch", "bilas_ros", "recognize.launch.py", *words])
        results = graph.listen(Detection3DArray, "detections_3d")
        graph.wait(lambda: results)
        assert_same_places(centres(results[-1]), CHAIRS, within=0.2)
        assert graph.stop("launch") == 0
        assert "Did you mean min_score" in graph.log()
        assert "process has died" not in graph.log()


@needs_launch
def test_a_launch_that_cannot_work_fails_even_with_respawn(tmp_path):
    with Graph(only=[]) as graph:
        words = [f"bag:={tmp_path}/absent", "use_respawn:=true"]
        graph.run("launch", ["ros2", "launch", "bilas_ros", "recognize.launch.py", *words])
        assert graph.processes.pop("launch").wait(120) == 1
        assert graph.log().count("No such file") == 1
